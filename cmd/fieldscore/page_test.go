package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the expected output in the docs and in testdata where it differs")

// block is a fenced block of a Markdown file. Its marks are the words after the language.
type block struct {
	place, language, text string
	marks                 []string
}

var fence = regexp.MustCompile("(?ms)^( *)```(.*?)\n(.*?)^ *```$")

// eachBlock visits a page's blocks in order. With -update, what visit leaves in a block's text goes back to the page.
func eachBlock(t *testing.T, path string, visit func(*block)) {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	page, copied := string(content), 0
	var rewritten strings.Builder
	for _, at := range fence.FindAllStringSubmatchIndex(page, -1) {
		indent := page[at[2]:at[3]]
		language, marks, _ := strings.Cut(page[at[4]:at[5]], " ")
		text := regexp.MustCompile("(?m)^"+indent).ReplaceAllString(page[at[6]:at[7]], "")
		b := block{fmt.Sprintf("%s:%d", filepath.Base(path), 1+strings.Count(page[:at[0]], "\n")), language, text, strings.Fields(marks)}
		if visit(&b); *update && b.text != text {
			rewritten.WriteString(page[copied:at[6]] + regexp.MustCompile("(?m)^.").ReplaceAllString(b.text, indent+"$0"))
			copied = at[7]
		}
	}
	if copied > 0 {
		if err := os.WriteFile(path, []byte(rewritten.String()+page[copied:]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// save writes a block that is marked file=NAME to that file.
func (u *user) save(b *block) {
	u.t.Helper()
	for _, mark := range b.marks {
		if name, ok := strings.CutPrefix(mark, "file="); ok {
			u.write(name, b.text)
		}
	}
}

func (u *user) write(name, text string) {
	u.t.Helper()
	path := filepath.Join(u.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		u.t.Fatal(err)
	}
}

// fromCheckout is how the README starts the program.
const fromCheckout = "go run ./cmd/fieldscore"

var (
	// step is a command, which goes on after a backslash or within single quotes, and then its output.
	step = regexp.MustCompile(`(?s)\A((?:\\.|"[^"]*"|'[^']*'|[^\n])*)\n?(.*)`)
	// varying is what differs between two runs of one example: times, durations with their padding, and ids.
	varying = regexp.MustCompile(listedID.String() + `|\d{4}-\d\d-\d\d \d\d:\d\d| *\b[\d.]+ m?s\b`)
	// listedID is the id of a task, or that of a change with its time.
	listedID = regexp.MustCompile(`(?m:^ *([ds](?:\.\d+){2,}|\d+  \d{4}-\d\d-\d\d \d\d:\d\d))`)
)

// replay runs the commands of a console block on a screen of 80 columns, and compares what they print. In the block,
// "..." stands for any text, and a command that fails is followed by `echo $?`. prepare may change a command.
func (u *user) replay(b *block, prepare func(command string) string) {
	u.t.Helper()
	steps := strings.Split("\n"+strings.TrimRight(b.text, "\n"), "\n$ ")
	if steps[0] != "" {
		u.t.Fatalf(`%s: a console block starts with "$ "`, b.place)
	}
	for i := 1; i < len(steps); i++ {
		parts, this, status := step.FindStringSubmatch(steps[i]), i, 0
		command, want := parts[1], strings.TrimRight(parts[2], "\n")
		if i+1 < len(steps) && strings.HasPrefix(steps[i+1], "echo $?\n") {
			i++
			status, _ = strconv.Atoi(strings.Fields(steps[i])[2])
		}
		local := shellWord.ReplaceAllStringFunc(command, func(word string) string { return cmp.Or(u.ids[word], word) })
		p := u.command("sh", "-c", prepare(strings.ReplaceAll(local, fromCheckout, "fieldscore")))
		p.Env, p.Stderr = slices.Concat(p.Env, []string{"COLUMNS=80"}), p.Stdout
		got := strings.TrimRight(p.start().exits(status), "\n")
		listed := listedID.FindAllString(got, -1)
		for i, id := range listedID.FindAllString(want, len(listed)) {
			u.ids[strings.Fields(id)[0]] = strings.Fields(listed[i])[0]
		}
		pattern := strings.ReplaceAll(regexp.QuoteMeta(varying.ReplaceAllString(want, "...")), `\.\.\.`, ".*")
		switch {
		case regexp.MustCompile("(?s)^" + pattern + "$").MatchString(got):
		case *update:
			steps[this] = strings.TrimRight(command+"\n"+got, "\n")
		default:
			u.t.Errorf("%s: the page has other output than this:\n$ %s\n%s", b.place, command, got)
		}
	}
	b.text = strings.Join(steps, "\n$ ")[1:] + "\n"
}

var (
	// invocation is a call of the program, up to a pipe, a redirection or a comment.
	invocation = regexp.MustCompile(`(?m)(?:^|[(|&;])\s*(?:\w+=(?:\$\(.*?\)|\S*) +)*fieldscore +((?:\\\n|"[^"]*"|'[^']*'|[^\n|<>#&;)])*)`)
	shellWord  = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|[^\s\\])+`)
	quoted     = regexp.MustCompile(`"([^"]*)"|'([^']*)'`)
)

// checkUsage checks the commands, flags and arguments in a script that cannot be run, and returns how many calls it has.
func checkUsage(t *testing.T, place, script string) int {
	t.Helper()
	calls := invocation.FindAllStringSubmatch(strings.ReplaceAll(script, fromCheckout, "fieldscore"), -1)
	for _, call := range calls {
		args := shellWord.FindAllString(call[1], -1)
		for i, arg := range args {
			args[i] = quoted.ReplaceAllString(arg, "$1$2")
		}
		cmd, rest, err := rootCommand().Find(args)
		if err == nil {
			cmd.InitDefaultHelpFlag()
			err = cmd.ParseFlags(rest)
		}
		if err == nil && !cmd.Flags().Changed("help") {
			err = errors.Join(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		}
		if err != nil {
			t.Errorf("%s: fieldscore %s: %v", place, call[1], err)
		}
	}
	return len(calls)
}
