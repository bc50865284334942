package app_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/pdf/pdftest"
)

// startLlama runs llama.cpp's server on a port of its own choice, and returns its address once the model is loaded.
func startLlama(t *testing.T, dir string) string {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	server := exec.CommandContext(t.Context(), filepath.Join(dir, "bin", "llama-server"),
		"--model", filepath.Join(dir, "tiny.gguf"), "--host", "127.0.0.1", "--port", "0", "--ctx-size", "8192", "--parallel", "2", "--threads", "1")
	server.Stdout, server.Stderr = log, log
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // it is killed as the test ends
	listening := regexp.MustCompile(`http://127\.0\.0\.1:[1-9]\d*`)
	var written []byte
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		written, _ = os.ReadFile(log.Name())
		address := string(listening.Find(written))
		if response, err := http.Get(address + "/health"); err == nil {
			_ = response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return address
			}
		}
	}
	t.Fatalf("the server did not start:\n%s", written)
	return ""
}

// The model's weights are random, so its values are wrong. But the server holds it to the schema.
func TestTextAndPDFDocumentsOnLlamaCpp(t *testing.T) {
	dir := os.Getenv("FIELDSCORE_LLAMA")
	if dir == "" {
		t.Skip("FIELDSCORE_LLAMA is not set; .ci/llama.sh makes the folder for it")
	}
	l := startLoop(t, extractor.KindOpenAI)
	llama := extractor.Config{Name: "llama", Kind: extractor.KindOpenAI, URL: startLlama(t, dir) + "/v1", Model: "tiny", Concurrency: 2}
	l.Restart(t, apptest.With(func(c *config.Server) { c.Extractors = []extractor.Config{llama} }))
	l.mutate(`setModelConfiguration(node: "bills", model: {extractor: "llama", settings: {seed: 1, max_tokens: 2000}}) { name }`, `{"name": "bills"}`)
	l.attachPDF("short", pdftest.New("Vendor: Initech"))
	l.attachPDF("long", pdftest.New(slices.Repeat([]string{strings.Repeat("Vendor: Initech\n", 30)}, 20)...))

	l.mutate(`startRun(node: "bills") { number }`, `{"number": 1}`)
	l.awaitStatus(1, "COMPLETED")
	l.expect(`run { documentCount pdfForm warnings { code count } }`,
		`{"run": {"documentCount": 22, "pdfForm": "TEXT", "warnings": [{"code": "FAILED_EXTRACTION", "count": 1}]}}`)
	for id, status := range map[string]string{"d0": "PREDICTED", "short": "PREDICTED", "long": "FAILED_EXTRACTION"} {
		l.expect(fmt.Sprintf(`run { document(id: %q) { status } }`, id), fmt.Sprintf(`{"run": {"document": {"status": %q}}}`, status))
	}
}
