package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/terminal"
)

// filterFlag adds a --filter whose names do not depend on what is stored, so that it is checked at once.
func filterFlag(cmd *cobra.Command, language metric.Language, usage string) *string {
	filter := cmd.Flags().String("filter", "", usage)
	checkFlag(cmd, "filter", func(text string) error {
		_, err := language.Parse(text)
		return pointAt(text, err)
	})
	return filter
}

const conditionNote = "condition"

// conditionFlag adds a condition that only the server can check. A mistake in it is wrong usage all the same.
func conditionFlag(cmd *cobra.Command, name, usage string) *string {
	condition := cmd.Flags().String(name, "", usage)
	cmd.Flag(name).Annotations = map[string][]string{conditionNote: {}}
	return condition
}

// onlyFlag adds the --only of a command that reads runs.
func onlyFlag(cmd *cobra.Command) *string {
	return conditionFlag(cmd, "only", "count only documents and values that meet `EXPR`, such as 'metadata.pages > 5'")
}

// mistakeAt is how a message about a condition starts.
var mistakeAt = regexp.MustCompile(`^(?:--)?(only|filter), position (\d+): `)

// blameFlag makes wrong usage of a mistake that the server found in a conditionFlag.
func blameFlag(cmd *cobra.Command, err error) error {
	if err == nil {
		return nil
	}
	if found := mistakeAt.FindStringSubmatch(err.Error()); found != nil {
		if flag := cmd.Flag(found[1]); flag != nil && flag.Annotations[conditionNote] != nil {
			return wrongUsage{pointAt(flag.Value.String(), err)}
		}
	}
	return err
}

// pointAt adds the part of a condition around its mistake to the error, with a mark under the place.
func pointAt(condition string, err error) error {
	const context = 35
	if err == nil {
		return nil
	}
	found := mistakeAt.FindStringSubmatch(err.Error())
	if found == nil {
		return err
	}
	letters := []rune(terminal.Line(condition))
	position, _ := strconv.Atoi(found[2])
	at := min(position-1, len(letters))
	from := max(0, at-2*context)
	to := min(len(letters), max(at+context, from+2*context))
	return fmt.Errorf("%w\n  %s\n  %s^", err, string(letters[from:to]), strings.Repeat(" ", terminal.Width(string(letters[from:at]))))
}
