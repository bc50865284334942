package taxonomy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/fault"
)

const soundFile = `fields:
  - name: total
    type: money
    instructions: |
      The amount: "due
      with tax.
  - name: status
    choices: [paid,
      open]
groups:
  - name: items
    instructions: "One row
      for each item"
    fields:
      - {name: qty, instructions: "How many"}`

// Each mistake is put before each field and group of a sound file, and after the last.
func TestAnErrorNamesTheLineOfItsMistake(t *testing.T) {
	lines := strings.Split(soundFile, "\n")
	indents := map[int]string{6: "  ", 9: "  ", 15: "      "} // by the number of lines before the mistake
	for _, mistake := range []string{
		"- {name: x", "- {name: x]", "- [x", `- {name: "x}`, `- name: 'x`, `- name: "x" y`, "- name: x: y", "name: x", "- name: @x",
		"- name: *x", `- name: "\q"`, "- name: \x01", "- {name: x, type: cash}", "- {name: x, tolerance: -1}", "- {nme: x}",
	} {
		for before, indent := range indents {
			for _, lineEnd := range []string{"\n", "\r\n"} {
				text := strings.Join(slices.Insert(slices.Clone(lines), before, indent+mistake), lineEnd)
				_, err := Parse("t", []byte(text))
				if want := fmt.Sprintf("t, line %d: ", before+1); err == nil || !strings.HasPrefix(err.Error(), want) {
					t.Errorf("%q after line %d: %v", mistake, before, err)
				}
			}
		}
	}
}

func TestLinesOfOtherMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"fields: [a, b\ngroups: []":                        "line 1: not valid YAML",
		"fields:\n  - name: a\n    type: text\n   id: 3\n": "line 4: not valid YAML",
		"fields:\n  - name: \"a\n  - name: b\n":            "line 2: not valid YAML: a quote is not closed",
		"fields: [a]\n\ndefaults: {similarity: 7}":         "line 3: defaults",
		"\ufefffields: [a]\n\n\n]":                         "line 4: not valid YAML",
		"@":                                                "line 1: not valid YAML",
	} {
		_, err := Parse("t", []byte(text))
		wantError(t, err, fault.BadInput, want)
	}
}
