package config_test

import (
	"net"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/extractor"
)

func writeConfig(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "fieldscore.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFlagsWinOverTheConfigFile(t *testing.T) {
	path := writeConfig(t, `
data: store
listen: 127.0.0.1:1
readOnly: true
writeTokenEnv: [TEAM_TOKEN]
limits: {maxDepth: 5, maxFields: 6, maxDocumentSize: 2MiB, maxUploadSize: 1000, maxQueryTime: 90s}
extractors:
  - {name: local, kind: http, url: "http://127.0.0.1:1/", timeout: 5s}
`)
	got, err := config.Server{Listen: "127.0.0.1:2", Limits: config.Limits{MaxDepth: 7}}.WithFile(path)
	want := config.Server{
		Data: filepath.Join(filepath.Dir(path), "store"), Listen: "127.0.0.1:2", ReadOnly: true, WriteTokenEnv: []string{"TEAM_TOKEN"},
		Limits:     config.Limits{MaxDepth: 7, MaxFields: 6, MaxDocumentSize: 2 << 20, MaxUploadSize: 1000, MaxQueryTime: 90 * time.Second},
		Extractors: []extractor.Config{{Name: "local", Kind: "http", URL: "http://127.0.0.1:1/", Timeout: 5 * time.Second}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestConfigFileAsPeopleSaveIt(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "# nothing yet\n": "", "\ufeffcluster: main\r\nreadOnly: true\r\n": "main",
		"\xff\xfec\x00l\x00u\x00s\x00t\x00e\x00r\x00:\x00 \x00a\x00": "a", // UTF-16
		"# caf\xe9\ncluster: a": "a", // Windows-1252
	} {
		if got, err := (config.Server{}).WithFile(writeConfig(t, text)); err != nil || got.Cluster != want {
			t.Errorf("%q: got %q, %v", text, got.Cluster, err)
		}
	}
}

func TestFalseAndZeroWinOnlyIfGiven(t *testing.T) {
	path := writeConfig(t, "readOnly: true\ndata: /store\nlimits: {maxDepth: 5, maxCells: 6}")
	got, err := config.Server{Given: []string{"readOnly", "maxDepth", "data"}}.WithFile(path)
	if err != nil || got.ReadOnly || got.Data != "/store" || got.Limits != (config.Limits{MaxCells: 6}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestMistakesAreNamedByLineWithoutSecrets(t *testing.T) {
	const secret = "s3cret"
	for text, want := range map[string]string{
		"listn: " + secret:                                          `line 2: unknown key "listn"`,
		"listen: " + secret:                                         "line 2: the key is already at line 1",
		"limits: {maxBodySize: " + secret + "}":                     "line 2: expected a size",
		"limits: {maxBodySize: [1]}":                                "line 2: expected a size",
		"limits: {maxQueryTime: 30}":                                "line 2: expected a time",
		"limits:\n  maxDepth: " + secret:                            "line 3: expected a whole number",
		"limits: " + secret:                                         "line 2: expected keys with values",
		"readOnly: " + secret:                                       "line 2: expected true or false",
		"writeTokenEnv: " + secret:                                  "line 2: expected a list",
		"clickhouse://u:" + secret + "@host: x":                     "line 2: unknown key",
		"clickhouse:clickhouse://u:" + secret + "@host\ncluster: a": "line 2: could not find expected ':'",
		"clickhouse: \"" + secret:                                   "line 2: found unexpected end",
		"clickhouse: *" + secret:                                    "line 2: a value starts with *",
		"clickhouse: !!int " + secret:                               "line 2: cannot decode",
		"limits:\n    maxDepth: 1\n  maxFields: 2\ncluster: a":      "line 4: did not find expected key",
		"limits: {maxDepth: 1\ncluster: a":                          "line 2: did not find expected ',' or '}'",
		"clickhouse: {{" + secret + ": a}}":                         "line 2: expected one text",
	} {
		_, err := config.Server{}.WithFile(writeConfig(t, "listen: a\n"+text))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret) {
			t.Errorf("%s\ngot %v, want %q", text, err, want)
		}
	}
}

func TestDefaultAddressIsLoopback(t *testing.T) {
	if address, err := net.ResolveTCPAddr("tcp", config.DefaultListen); err != nil || !address.IP.IsLoopback() {
		t.Errorf("%v, %v", address, err)
	}
}
