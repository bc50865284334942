package connect_test

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
	"github.com/fieldscore/fieldscore/internal/fault"
)

func TestMain(m *testing.M) {
	if os.Getenv(commandVariable) != "" {
		actAsCommand()
	}
	enginetest.Main(m)
}

func create(t *testing.T, s *apptest.Server, node string) {
	t.Helper()
	s.Query(t, `mutation($n: String!) { createExtractNode(name: $n) { name } }`, map[string]any{"n": node}, nil)
}

func wantNodes(t *testing.T, s *apptest.Server, want int) {
	t.Helper()
	var data struct{ ExtractNodes struct{ TotalCount int } }
	if s.Query(t, `{ extractNodes { totalCount } }`, nil, &data); data.ExtractNodes.TotalCount != want {
		t.Errorf("%d nodes, want %d", data.ExtractNodes.TotalCount, want)
	}
}

func wantFault(t *testing.T, err error, code fault.Code, mention string) {
	t.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), mention) {
		t.Fatalf("got %v, want %s with %q", err, code, mention)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

func writeConfig(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "fieldscore.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func listens(url string) bool {
	conn, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}
