package main

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFalseAndZeroWinOverTheConfigFile(t *testing.T) {
	t.Parallel()
	const file = "readOnly: true\nlimits: {maxQueryAliases: 1, maxBodySize: 10, maxQueryTime: 1ns}\n"
	u := newUser(t, "FIELDSCORE_CONFIG=fieldscore.yaml", "FIELDSCORE_READ_ONLY=false")
	if err := os.WriteFile(filepath.Join(u.dir, "fieldscore.yaml"), []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	server := u.command(program, "serve", "--listen", "127.0.0.1:0", "--max-query-aliases", "0", "--max-body-size", "0", "--max-query-time", "0")
	server.Stdout = nil
	out, err := server.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	server.start()
	if !bufio.NewScanner(out).Scan() {
		server.exits(0)
	}
	if got := u.run("query", "{ a: readOnly b: readOnly }"); strings.Count(got, "false") != 2 {
		t.Errorf("got %s", got)
	}
	server.signal(os.Interrupt).exits(0)

	if err := os.WriteFile(filepath.Join(u.dir, "fieldscore.yaml"), []byte("limits: {maxFields: 1}"), 0o600); err != nil {
		t.Fatal(err)
	}
	refused := u.start("eval", "--truth", "truth.jsonl", "run1.jsonl")
	refused.exits(exitError)
	contains(t, refused.errOut.String(), "--max-fields")
	u.run("eval", "--max-fields", "0", "--truth", "truth.jsonl", "run1.jsonl")
}
