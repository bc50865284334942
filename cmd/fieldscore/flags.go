package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/metric"
)

// choice is a flag that takes one of a few words, in any case.
type choice struct {
	value string
	words []string
}

func (c *choice) Type() string   { return "WORD" }
func (c *choice) String() string { return c.value }

func (c *choice) Set(text string) error {
	if c.value = strings.ToLower(text); !slices.Contains(c.words, c.value) {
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

// filterFlag adds a --filter that may use these terms.
func filterFlag(cmd *cobra.Command, terms metric.Vocabulary, usage string) *string {
	filter := cmd.Flags().String("filter", "", usage)
	checkFlag(cmd, "filter", parses(terms.Parse))
	return filter
}

// formatFlag adds the --format of a command that prints a table or, for programs, the API's JSON.
func formatFlag(cmd *cobra.Command) *string {
	return choiceFlag(cmd, "format", "table", "how to print", "table", "json")
}

func alternatives(words []string) string {
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

// enum spells a word as the API does: still-wrong is STILL_WRONG.
func enum(word string) string { return strings.ToUpper(strings.ReplaceAll(word, "-", "_")) }

// enums spells words that spaces part as a list for the API, which is null if there are none.
func enums(words string) any {
	if words == "" {
		return nil
	}
	return strings.Fields(enum(words))
}

// words spells one of the API's enum values for people.
func words(value string) string { return strings.ToLower(strings.ReplaceAll(value, "_", " ")) }

// optional is null in place of a zero value, which the API takes for an argument that was left out.
func optional[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

// given returns those of the named text flags that are on the command line, even if empty, as members of an input.
func given(cmd *cobra.Command, names ...string) client.Vars {
	input := client.Vars{}
	for _, name := range names {
		if flag := cmd.Flag(name); flag != nil && flag.Changed {
			input[name] = flag.Value.String()
		}
	}
	return input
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
