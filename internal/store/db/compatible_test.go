package db

import (
	"strings"
	"testing"

	"github.com/ClickHouse/clickhouse-go/v2/lib/proto"
)

func TestAnOldClickHouseIsRefusedByItsVersion(t *testing.T) {
	for version, accepted := range map[string]bool{"18.16.1": false, "24.8.14": false, "24.11.1": true, "25.3.2": true, "27.1.0": true} {
		err := checkVersion(proto.ParseVersion(version))
		if (err == nil) != accepted || err != nil && !strings.Contains(err.Error(), version) {
			t.Errorf("%s: %v", version, err)
		}
	}
}
