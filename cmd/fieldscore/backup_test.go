package main

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/gofrs/flock"
)

func TestBackupAndRestore(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run("eval", "--node", "invoices", "--truth", "truth.jsonl", "run1.jsonl")
	u.run("backup", "whole.tar.zst")
	whole, err := os.ReadFile(filepath.Join(u.dir, "whole.tar.zst"))
	if err != nil {
		t.Fatal(err)
	}
	cut := u.command(program, "restore", "--data", "copy", "-")
	cut.Stdin = bytes.NewReader(whole[:len(whole)-1])
	cut.start().exits(exitError)
	contains(t, cut.errOut.String(), "cut short")

	contains(t, u.command("sh", "-c", "fieldscore backup - | fieldscore restore --data copy -").start().exits(0), "Restored 1 node with 1 run.")
	export := []string{"export", "--node", "invoices", "--format", "results"}
	if original, restored := u.run(export...), u.run(append(export, "--data", "copy")...); original != restored {
		t.Errorf("the original has\n%s\nand the copy\n%s", original, restored)
	}
	again := u.start("restore", "whole.tar.zst")
	again.exits(exitError)
	contains(t, again.errOut.String(), "already has 1 node")
}

func TestWrittenFilesArePrivate(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run("eval", "--node", "invoices", "--truth", "truth.jsonl", "run1.jsonl")
	u.command("sh", "-ec", `umask 0
		touch old.tar.zst old.jsonl linked.csv
		ln -s linked.csv link.csv
		for file in new.tar.zst old.tar.zst; do fieldscore backup $file; done
		for file in new.xlsx link.csv; do fieldscore export --node invoices --output $file; done
		fieldscore export --node invoices --format dataset --output old.jsonl`).start().exits(0)
	for _, name := range []string{"new.tar.zst", "old.tar.zst", "new.xlsx", "linked.csv", "old.jsonl"} {
		info, err := os.Lstat(filepath.Join(u.dir, name))
		if err != nil {
			t.Fatal(err)
		}
		if info.Mode() != 0o600 || info.Size() == 0 {
			t.Errorf("%s has the mode %v and %d bytes", name, info.Mode(), info.Size())
		}
	}
}

func TestSpaceIsFreedWithoutAServer(t *testing.T) {
	t.Parallel()
	const large = 4 << 20
	u := newUser(t)
	text := make([]byte, large/2)
	_, _ = rand.Read(text)
	if err := os.WriteFile(filepath.Join(u.dir, "large.jsonl"), fmt.Appendf(nil, `{"id": "a", "value": "%x"}`, text), 0o600); err != nil {
		t.Fatal(err)
	}
	used := func() (size int64) {
		_ = filepath.WalkDir(u.data, func(path string, _ fs.DirEntry, _ error) error {
			if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
				size += info.Size()
			}
			return nil
		})
		return size
	}
	u.run("eval", "--node", "large", "--truth", "large.jsonl", "large.jsonl")
	if used() < large {
		t.Fatalf("the node takes only %d bytes", used())
	}
	u.run("query", `mutation { deleteExtractNode(node: "large") }`)
	u.run("node", "list") // which takes the folder from the sweep, and leaves it to another
	eventually(t, "the space is free", func() bool { return used() < large/8 })
	lock := flock.New(filepath.Join(u.data, "fieldscore.run", "server.lock"))
	defer lock.Close()
	eventually(t, "the sweep has ended", func() bool {
		free, _ := lock.TryLock()
		return free
	})
}

func TestAStoppedServerLeavesNoEngine(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		u := newUser(t)
		p := u.command(program, "serve", "--listen", "127.0.0.1:0")
		p.Stdout = nil
		out, err := p.StdoutPipe()
		if err != nil {
			t.Fatal(err)
		}
		if p.start(); !bufio.NewScanner(out).Scan() {
			p.exits(0)
		}
		var engine int
		status, _ := os.ReadFile(filepath.Join(u.data, "fieldscore.db", "status"))
		if _, err := fmt.Sscanf(string(status), "PID: %d", &engine); err != nil || syscall.Kill(engine, 0) != nil {
			t.Fatalf("no engine runs: %q", status)
		}
		p.signal(signal).exits(0)
		if err := syscall.Kill(engine, 0); !errors.Is(err, syscall.ESRCH) {
			t.Errorf("after %v the engine is still there: %v", signal, err)
		}
	}
}
