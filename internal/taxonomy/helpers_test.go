package taxonomy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/record"
)

func parse(t testing.TB, text string) *Taxonomy {
	t.Helper()
	parsed, err := Parse("t.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func tree(t testing.TB, text string) record.Tree {
	t.Helper()
	values, err := record.FromJSON([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return values
}

// outline writes a taxonomy on one line: name:type for fields, name{…} for groups, name[…] for tables, #id after a name.
func outline(t *Taxonomy) string { return outlineGroup(&t.Group) }

func outlineGroup(g *Group) string {
	var parts []string
	for _, m := range g.children() {
		part := m.name
		if *m.id != 0 {
			part += fmt.Sprintf("#%d", *m.id)
		}
		switch {
		case m.field != nil && m.field.Untyped:
			part += ":?"
		case m.field != nil:
			part += ":" + m.shape()
		case m.group.Repeating:
			part += "[" + outlineGroup(m.group) + "]"
		default:
			part += "{" + outlineGroup(m.group) + "}"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

func wantError(t *testing.T, err error, code fault.Code, parts ...string) {
	t.Helper()
	if !fault.Is(err, code) {
		t.Fatalf("got %v, want an error with the code %s", err, code)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q lacks %q", err, part)
		}
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %v\nwant %v", got, want)
	}
}
