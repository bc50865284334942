package reading

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Topic is a kind of thing that a reader noticed. Users are told of those that end with a full stop. Such a one has
// %s in the place of its names, if it lists them.
type Topic string

// The topics that several readers have.
const (
	// FormRead names what an input was read as.
	FormRead Topic = "form"
	// NameMapped has the names of the setting `map` that the input has.
	NameMapped Topic = "mapped"
	// IDKeyFound says that the input has what the setting `idKey` names.
	IDKeyFound Topic = "id key found"
)

// Notes has the names that each topic concerns. It is for one goroutine.
type Notes map[Topic]map[string]bool

// Add notes a name under a topic.
func (n Notes) Add(t Topic, name string) {
	if n[t] == nil {
		n[t] = map[string]bool{}
	}
	const most = 100_000
	if !n[t][name] && len(n[t]) < most {
		n[t][name] = true
	}
}

// Merge adds other notes.
func (n Notes) Merge(other Notes) {
	for t, names := range other {
		for name := range names {
			n.Add(t, name)
		}
	}
}

// Names returns those of a topic, sorted.
func (n Notes) Names(t Topic) []string { return slices.Sorted(maps.Keys(n[t])) }

// Sentences returns what users are told.
func (n Notes) Sentences() []string {
	var sentences []string
	for _, t := range slices.Sorted(maps.Keys(n)) {
		if strings.HasSuffix(string(t), ".") {
			sentences = append(sentences, strings.Replace(string(t), "%s", List(n.Names(t)), 1))
		}
	}
	return sentences
}

// Quote shows a user's text in a message, at a length that can be read.
func Quote(text string) string {
	const longest = 120
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return fmt.Sprintf("%q", text)
}

// List quotes the first few names and counts the rest.
func List(names []string) string {
	const shown = 10
	var quoted []string
	for _, name := range names[:min(len(names), shown)] {
		quoted = append(quoted, Quote(name))
	}
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-shown)
	}
	return strings.Join(quoted, ", ")
}
