package main

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
)

var (
	// flagHint matches advice such as: set --id-key to "doc"; set --subset; try --values-at data.
	flagHint = regexp.MustCompile(`(?:set|try) (--[a-z-]+)(?: (?:to )?("(?:[^"\\]|\\.)*")|[;.]| *$| (\S+))`)
	// limitHint matches: --max-depth raises it.
	limitHint = regexp.MustCompile(`(--max-[a-z-]+) raises it`)
)

// hintedFlags returns the first flag that a message advises, with its value.
func hintedFlags(t *testing.T, message string) []string {
	t.Helper()
	message = strings.Join(strings.Fields(message), " ")
	if _, flags, advised := strings.Cut(message, "To make the ids and keys meet, set: "); advised {
		return strings.Fields(flags)
	}
	if limit := limitHint.FindStringSubmatch(message); limit != nil {
		return []string{limit[1], "100000"}
	}
	hint := flagHint.FindStringSubmatch(message)
	if hint == nil {
		t.Fatalf("no flag is advised in: %s", message)
	}
	value, err := strconv.Unquote(hint[2])
	if err != nil {
		value = hint[3]
	}
	return slices.DeleteFunc([]string{hint[1], value}, func(arg string) bool { return arg == "" })
}

// follow runs a command that fails, and adds the flags that its errors advise until it succeeds.
func (u *user) follow(args ...string) string {
	u.t.Helper()
	const mostHints = 3
	for hints := 0; ; hints++ {
		p := u.start(args...)
		err := p.Wait()
		switch {
		case err == nil && hints == 0:
			u.t.Fatalf("%q needs no hint", args)
		case err == nil:
			return p.out.String()
		case hints == mostHints:
			u.t.Fatalf("%q still fails: %s", args, &p.errOut)
		}
		args = append(args, hintedFlags(u.t, p.errOut.String())...)
	}
}

const (
	hintTruth   = `{"id": "a", "values": {"vendor": "Café", "total": 1}}` + "\n" + `{"id": "b", "values": {"vendor": "Elm", "total": 2}}` + "\n"
	allCorrect  = "4 correct, 0 incorrect, 0 missed, 0 extra"
	hintColumns = "id,vendor,total\na,Café,1\nb,Elm,2\n"
)

func swapped(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

func TestFlagsThatErrorsAdviseWork(t *testing.T) {
	t.Parallel()
	server := apptest.Start(t)
	inWindows := func(text string) string { return swapped(text, "é", "\xe9") }
	wide := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(text)
		return encoded
	}
	byID := `{"a": {"vendor": "Café", "total": 1}, "b": {"vendor": "Elm", "total": 2}}`
	for about, c := range map[string]struct {
		truth, predictions string
		flags              []string
	}{
		"another id key":                 {hintTruth, swapped(hintTruth, `"id"`, `"job_id": 7, "file_name"`), nil},
		"another id key in annotations":  {swapped(hintTruth, `"id"`, `"doc"`), hintTruth, nil},
		"two other id keys":              {swapped(hintTruth, `"id"`, `"doc"`), swapped(hintTruth, `"id"`, `"scan_id"`), nil},
		"a misspelt id column":           {hintTruth, swapped(hintColumns, "id,", "Invoice,"), []string{"--id-key", "invoise"}},
		"ids as keys":                    {hintTruth, byID, nil},
		"ids as keys in annotations":     {byID, hintTruth, nil},
		"an envelope":                    {hintTruth, swapped(hintTruth, `"values"`, `"data"`), nil},
		"Windows text":                   {hintTruth, inWindows(hintColumns), nil},
		"Windows text in annotations":    {inWindows(hintColumns), hintTruth, nil},
		"UTF-16 CSV":                     {hintTruth, wide(hintColumns), nil},
		"UTF-16 JSON":                    {hintTruth, wide(hintTruth), nil},
		"UTF-16 JSON in the annotations": {wide(hintTruth), hintTruth, nil},
	} {
		t.Run(about, func(t *testing.T) {
			u := userWith(t, server, map[string]string{"truth": c.truth, "out": c.predictions})
			contains(t, u.follow(append([]string{"eval", "--truth", "truth", "out"}, c.flags...)...), allCorrect)
		})
	}
}

func TestFlagsThatConflictsAdviseWork(t *testing.T) {
	t.Parallel()
	first, _, _ := strings.Cut(hintTruth, "\n")
	u := userWith(t, apptest.Start(t), map[string]string{"truth": hintTruth, "first": first})
	correct := func() { u.run("dataset", "correct", "-n", "n", "a", "total", "5") }
	u.run("eval", "-n", "n", "--truth", "truth", "truth")
	correct()
	contains(t, u.follow("dataset", "add", "-n", "n", "truth"), "1 updated")
	correct()
	contains(t, u.follow("eval", "-n", "n", "--truth", "truth", "truth"), allCorrect)

	partial := []string{"eval", "-n", "n", "--truth", "first", "first"}
	p := u.start(partial...)
	p.exits(1)
	for _, flag := range []string{"--subset", "--replace-dataset"} {
		contains(t, p.errOut.String(), "set "+flag)
		contains(t, u.run(append(partial, flag)...), "2 correct, 0 incorrect, 0 missed")
	}
}

func TestFlagsThatLimitsAdviseWork(t *testing.T) {
	t.Parallel()
	for limit, value := range map[string]string{"--max-document-size": "20", "--max-upload-size": "20", "--max-depth": "1"} {
		u := newUser(t)
		u.writeAll(map[string]string{"truth": swapped(hintTruth, "1}", "[1]}")})
		contains(t, u.follow("check", limit, value, "truth"), "2 (a, b)")
	}
}

// Each case has a part of the message about its predictions, and the change or the flags that this asks for.
func TestChangesThatMessagesAdviseWork(t *testing.T) {
	t.Parallel()
	server := apptest.Start(t)
	const rows = `{"id": "a", "items": [{"qty": 1}, {"qty": 2}]}` + "\n" + `{"id": "b", "items": [{"qty": 3}, {"qty": 4}]}`
	shard := func(index, field, value string) string {
		return `{"shardInfo": {"shardIndex": ` + index + `, "shardCount": 2}, "entities": [{"type": "` + field + `", "mentionText": "` + value + `"}]}`
	}
	const expense = `{"ExpenseDocuments": [{"SummaryFields": [{"Type": {"Text": "vendor"}, "ValueDetection": {"Text": "Café"}}]}]}`
	type files = map[string]string
	for _, c := range []struct {
		truth   string
		files   files
		hint    string
		changes []string
		flags   []string
	}{
		{truth: rows, files: files{"out": "id,qty\na,1\nb,3\na,2\nb,4\n"}, hint: "head each of its columns like items[].qty", changes: []string{"qty", "items[].qty"}},
		{truth: rows, files: files{"out": "id,field,value\na,items.qty,1\na,items.qty,2\nb,items.qty,3\nb,items.qty,4\n"}, hint: `a column headed "row"`,
			changes: []string{"value", "value,row", "1\n", "1,1\n", "2\n", "2,2\n", "3\n", "3,1\n", "4\n", "4,2\n"}},
		{truth: swapped(hintTruth, "Elm", `5\" bolt`), files: files{"out": swapped(hintColumns, "Elm", `5" bolt`)}, hint: `"5"" bolt"`, changes: []string{`5" bolt`, `"5"" bolt"`}},
		{truth: swapped(hintTruth, "Elm", "Elm, Co"), files: files{"out": swapped(hintColumns, "Elm", "Elm, Co")}, hint: "needs double quotes", changes: []string{"Elm, Co", `"Elm, Co"`}},
		{truth: hintTruth, files: files{"out": swapped(hintColumns, "\n", "\r")}, hint: `save it as "CSV UTF-8"`, changes: []string{"\r", "\r\n", "id,", "\ufeffid,"}},
		{truth: hintTruth, files: files{"out": swapped(hintColumns, "id,", "ref,")}, hint: "--id-key names the one with the ids", flags: []string{"--id-key", "ref"}},
		{truth: hintTruth, files: files{"out": swapped(hintTruth, "1}", `1, "x": NaN}`)}, hint: "write null", changes: []string{"NaN", "null"}},
		{truth: hintTruth, files: files{"out": swapped(hintTruth, "1}", "1,}")}, hint: "remove the trailing comma", changes: []string{",}", "}"}},
		{truth: hintTruth, files: files{"out/x.json": `{"id": "a", "vendor": "Café", "total": 1}`, "out/b.json": `{"vendor": "Elm", "total": 2}`},
			hint: `set --id-key to "id"`, flags: []string{"--id-key", "id"}},
		{truth: `{"id": "a", "vendor": "Café"}`, files: files{"out": expense + "\n" + expense}, hint: `add an "id" key`, changes: []string{`{"Expense`, `{"id": "a", "Expense`}},
		{truth: `{"id": "a", "vendor": "Café", "total": 1}`, files: files{"out/a-0.json": shard("0", "vendor", "Café"), "out/a-1.json": shard("1", "total", "1")},
			hint: "--id-pattern", flags: []string{"--id-pattern", "^(.*)-[0-9]+[.]json"}},
	} {
		t.Run(c.hint, func(t *testing.T) {
			u := userWith(t, server, c.files)
			u.writeAll(files{"truth": c.truth})
			args := []string{"eval", "--truth", "truth", "out"}
			p := u.start(args...)
			_ = p.Wait() // a note comes with a run that succeeds
			contains(t, strings.Join(strings.Fields(p.errOut.String()), " "), c.hint)
			changed := maps.Clone(c.files)
			for name, content := range changed {
				changed[name] = swapped(content, c.changes...)
			}
			u.writeAll(changed)
			contains(t, u.run(append(args, c.flags...)...), " correct, 0 incorrect, 0 missed, 0 extra")
		})
	}
}
