package main

import (
	"strconv"
	"testing"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/client"
)

// dataset runs a command of that group on the node "n".
func (u *user) dataset(args ...string) *process {
	u.t.Helper()
	return u.start(append([]string{"dataset", "-n", "n"}, args...)...)
}

func (u *user) tasks(kind client.TaskKind) (ids []string) {
	u.t.Helper()
	for _, task := range decode[[]client.ListedTask](u.t, u.dataset("queue", "--limit", "0", "--format", "json").exits(0)) {
		if task.Kind == kind {
			ids = append(ids, task.TaskId)
		}
	}
	return ids
}

func (u *user) lastChange() string {
	u.t.Helper()
	return strconv.Itoa(decode[[]client.ListedChange](u.t, u.dataset("history", "--format", "json").exits(0))[0].ChangeId)
}

func TestUndoAndRestore(t *testing.T) {
	t.Parallel()
	u := newUser(t, "FIELDSCORE_SERVER="+apptest.Start(t).URL)
	u.dataset("add", "truth.jsonl").exits(0)
	upload := u.lastChange()
	u.dataset("correct", "d1", "total", "5").exits(0)
	correction := u.lastChange()
	contains(t, u.dataset("history", "d1").exits(0), `Changed "total" from "59.50" to "5"`, `Uploaded "truth.jsonl"`)
	contains(t, u.dataset("show", "d1", "--as-of", upload).exits(0), `"59.50"`)
	u.dataset("show", "d2", "--as-of", correction).exits(1)

	overtaken := u.dataset("undo", upload, "--yes")
	overtaken.exits(1)
	contains(t, overtaken.errOut.String(), `1 document ("d1")`)
	u.dataset("restore", "d1", upload).exits(0)
	contains(t, u.dataset("show", "d1").exits(0), `"59.50"`)
	u.dataset("undo", u.lastChange()).exits(0)
	contains(t, u.dataset("show", "d1").exits(0), `"5"`)
	contains(t, u.dataset("undo", correction).exits(0), "12 documents: 1 updated")

	unconfirmed := u.dataset("undo", upload)
	unconfirmed.exits(1)
	contains(t, unconfirmed.errOut.String(), "deletes the 12 documents", "--yes")
	contains(t, u.dataset("undo", upload, "--yes").exits(0), "0 documents: 12 deleted")
}

func TestSettlingASuspect(t *testing.T) {
	t.Parallel()
	u := newUser(t, "FIELDSCORE_SERVER="+apptest.Start(t).URL)
	u.run("eval", "-n", "n", "--truth", "truth.jsonl", "run1.jsonl")
	u.run("eval", "-n", "n", "run2.jsonl")
	contains(t, u.dataset("queue").exits(0), "1 suspect", "suspect: d7, vendor", `1  "Elm Hardware"  (run1, run2)`)
	suspect := u.tasks(client.TaskKindSuspect)[0]
	u.dataset("settle", "maybe", suspect).exits(2)
	for decision, score := range map[string]string{"keep": "96.38", "accept": "98.05", "also-accept": "98.05"} {
		u.dataset("settle", decision, suspect).exits(0)
		u.dataset("settle", decision, suspect).exits(1)
		if left := u.tasks(client.TaskKindSuspect); left != nil {
			t.Errorf("after %s, the queue has %v", decision, left)
		}
		rescored := decode[exported](t, u.run("runs", "rescore", "-n", "n", "1", "--format", "json")).Run
		if got := strconv.FormatFloat(rescored.Score, 'f', 2, 64); got != score {
			t.Errorf("after %s, the score is %s, want %s", decision, got, score)
		}
		u.run("runs", "delete", "-n", "n", strconv.Itoa(rescored.Number))
		u.dataset("undo", u.lastChange()).exits(0)
	}
}
