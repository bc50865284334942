package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// choice is a flag that takes one of a few words, in any case.
type choice struct {
	value string
	words []string
}

func (c *choice) Type() string   { return "WORD" }
func (c *choice) String() string { return c.value }

func (c *choice) Set(text string) error {
	c.value = strings.ToLower(text)
	if !slices.Contains(c.words, c.value) {
		return fmt.Errorf("it must be %s", alternatives(c.words))
	}
	return nil
}

// choiceFlag adds a flag that takes one of words, and returns where its value will be.
func choiceFlag(cmd *cobra.Command, name, initial, usage string, words ...string) *string {
	c := &choice{initial, words}
	cmd.Flags().Var(c, name, usage+": "+alternatives(words))
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
	return &c.value
}

// checked is a flag whose text must pass a check.
type checked struct {
	pflag.Value
	check func(string) error
}

func (c checked) Set(text string) error {
	if text != "" {
		if err := c.check(text); err != nil {
			return err
		}
	}
	return c.Value.Set(text)
}

// checkFlag makes a mistake in a flag's text wrong usage, found before a server is started or a file is sent.
func checkFlag(cmd *cobra.Command, name string, check func(string) error) {
	flag := cmd.Flag(name)
	flag.Value = checked{flag.Value, check}
}

// parses makes a check of a parser.
func parses[T any](parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		_, err := parse(text)
		return err
	}
}

// names is a flag that can be repeated, and takes several names with commas between them.
type names []string

func (n *names) Type() string   { return "NAMES" }
func (n *names) String() string { return strings.Join(*n, ",") }

// oneName takes in the commas within brackets and backquotes, as in bins(metadata.pages, 1, 5).
var oneName = regexp.MustCompile("(?:`[^`]*`|\\((?:`[^`]*`|[^)])*\\)?|[^,])*")

func (n *names) Set(text string) error {
	for _, name := range oneName.FindAllString(text, -1) {
		name = strings.TrimSpace(name)
		if name == "" {
			return errors.New("a name is empty")
		}
		*n = append(*n, name)
	}
	return nil
}

func namesFlag(cmd *cobra.Command, name, usage string) *[]string {
	var given []string
	cmd.Flags().Var((*names)(&given), name, usage)
	return &given
}

// runsFlag adds the --run of a command that reads several.
func runsFlag(cmd *cobra.Command) *[]string {
	return namesFlag(cmd, "run", "a `RUN`: a number, a version such as v2, live or staging; repeatable; by default the latest full run")
}

// allFormatsFlag is formatFlag for a command that also prints CSV and Markdown.
func allFormatsFlag(cmd *cobra.Command) *string {
	return choiceFlag(cmd, "format", "table", "how to print", "table", "json", "csv", "markdown")
}

// formatFlag adds the --format of a command that prints a table or, for programs, the API's JSON.
func formatFlag(cmd *cobra.Command) *string {
	return choiceFlag(cmd, "format", "table", "how to print", "table", "json")
}

func alternatives(words []string) string {
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

// given returns the text of a flag that is on the command line, even if empty, and else nil.
func given(cmd *cobra.Command, name string) *string {
	if !cmd.Flags().Changed(name) {
		return nil
	}
	return new(cmd.Flag(name).Value.String())
}

// ifGiven returns where a flag's value is if the flag is on the command line, and else nil.
func ifGiven[T any](cmd *cobra.Command, name string, value *T) *T {
	if !cmd.Flags().Changed(name) {
		return nil
	}
	return value
}

// argument returns the argument at i, or "" if there are fewer.
func argument(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}

// assignment reads NAME=VALUE, where the value is JSON or else plain text.
func assignment(flag, text string) (name string, value any, err error) {
	name, raw, ok := strings.Cut(text, "=")
	switch {
	case !ok || name == "":
		return "", nil, usageError("--%s %q must have the form NAME=VALUE", flag, text)
	case json.Valid([]byte(raw)):
		return name, json.RawMessage(raw), nil
	case strings.IndexAny(raw, `{["`) == 0:
		return "", nil, usageError("--%s %s: %s is not valid JSON", flag, name, raw)
	}
	return name, raw, nil
}

// number reads the number of a run or a version.
func number(what, text string) (int, error) {
	digits := text
	if what == "version" {
		digits = strings.TrimPrefix(text, "v")
	}
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil || n < 1 {
		return 0, usageError("%q is not the number of a %s", text, what)
	}
	return int(n), nil
}
