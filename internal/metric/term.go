package metric

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fieldscore/fieldscore/internal/value"
)

// Term is a name that conditions can use: a figure, a flag or a dimension.
type Term struct {
	// Name and Label are both accepted, in any case and with or without spaces.
	Name, Label string
	SQL         string
	// Kind is that of its values: text, number, date or boolean. It is empty for a figure, which is a number.
	Kind value.Type
	// Flag marks a condition that stands alone, such as "regressed", rather than a figure to compare.
	Flag bool
	// Metric is set where the term is one.
	Metric *Metric
	// Members has all of its values, where they are known beforehand. SQL then gives a member's code.
	Members []Member
	// Spell returns a text as the term's values have it, or says why none can be equal to it. It may be nil.
	Spell func(text string) (string, error)
	// Words says that its values need no quotes.
	Words bool
	// WhyText names a value that keeps its kind from being another, for messages.
	WhyText string
	// Source is what the package that made the term needs to find its values.
	Source any
}

// Textual reports whether the term's values are texts rather than numbers.
func (t *Term) Textual() bool { return t.Kind == value.Text || t.Kind == value.Boolean }

// Value is a Text, or a Number, by the kind of its term. A date is a number of days from 1970.
type Value struct {
	Text   string
	Number float64
}

// Member is a value with the code that stands for it in SQL. A code that has no member is null.
type Member struct {
	Code uint64
	Value
}

const secondsPerDay = 24 * 3600

// Format returns one of the term's values as text.
func (t *Term) Format(v Value) string {
	switch {
	case t.Textual():
		return v.Text
	case t.Kind == value.Date:
		return time.Unix(int64(v.Number)*secondsPerDay, 0).UTC().Format(time.DateOnly)
	}
	return strconv.FormatFloat(v.Number, 'f', -1, 64)
}

// Vocabulary is the terms that the filters of one kind of table can use.
type Vocabulary []*Term

// Terms is the vocabulary of the metrics, which every table has.
var Terms = func() (terms Vocabulary) {
	for _, m := range All {
		terms = append(terms, &Term{Name: m.Name, Label: m.Label, SQL: m.SQL(""), Metric: m})
	}
	return terms
}()

// With returns the vocabulary with more terms.
func (v Vocabulary) With(terms ...*Term) Vocabulary { return slices.Concat(v, terms) }

// Find returns the term of this name, label or enum value, or nil.
func (v Vocabulary) Find(name string) *Term {
	name = Fold(name)
	for _, term := range v {
		if name != "" && (Fold(term.Name) == name || Fold(term.Label) == name) {
			return term
		}
	}
	return nil
}

var folder = strings.NewReplacer(" ", "", "_", "", "%", "percent", "f1 score", "f1")

// Fold returns the spelling that a name shares with all that mean the same.
func Fold(name string) string { return folder.Replace(strings.ToLower(name)) }
