package web

import (
	"slices"
	"testing"

	"github.com/fieldscore/fieldscore/internal/fault/faulttest"
)

func TestEverySettingHasALabel(t *testing.T) {
	withoutLabel := slices.Concat(
		[]string{"decimalSeparator"}, // the taxonomy's editor spells it so
		// No form or page can cause the messages with these.
		[]string{"first", "records", "upload", "replaceDataset", "baseline", "all", "metric", "name", "eq", "isNull", "delete", "side"},
		// These stop a server from starting, or a request before it comes to the dashboard.
		[]string{"data", "clickhouse", "cluster", "listen", "server", "readOnly", "token", "allowedHosts", "allowedOrigins", "authors"},
		// The config file spells an extractor's so.
		[]string{"kind", "url", "keyEnv", "keyHeader", "concurrency", "timeout", "retries", "retryDelay", "responseFormat", "pdf", "allowSettings"},
	)
	for setting, place := range faulttest.Settings(t, "../..") {
		if (settingWords(setting) == "") != slices.Contains(withoutLabel, setting) {
			t.Errorf("the setting %s of %s is called %q", setting, place, settingWords(setting))
		}
	}
}
