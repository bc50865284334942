package metric

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/value"
)

// Language is the names that the conditions of one argument can use.
type Language struct {
	Terms Vocabulary
	// Lookup finds the names that depend on the data, and is asked first. It returns nil for any other. It may be nil.
	Lookup func(name string) (*Term, error)
	// Argument names the argument in messages, unless that is a filter.
	Argument string
	// About is the metric that a name such as "regressed" or "delta" is of, where it names none. It may be nil.
	About *Metric
}

// Parse reads a filter that has only the vocabulary's terms.
func (v Vocabulary) Parse(text string) (*Filter, error) { return Language{Terms: v}.Parse(text) }

// Compile is Language.Compile with only the vocabulary's terms.
func (v Vocabulary) Compile(text *string, where map[string]any) (*Filter, error) {
	return Language{Terms: v}.Compile(text, where)
}

func (l Language) argument() string { return cmp.Or(l.Argument, "filter") }

func mistake(format string, args ...any) error { return fault.New(fault.BadInput, format, args...) }

// ofComparison matches the folded names that only a comparison has. Its groups are what must then be a metric.
var ofComparison = regexp.MustCompile(`^(?:scoredelta|baseline(.+)|(.*?)(?:delta|before|after|regressed|improved|unchanged|withinvariability|toofewdocuments|notcomparable|pvalue))$`)

// NeedsBaseline ends the message about such a name where nothing is compared.
const NeedsBaseline = "needs a baseline to compare with"

// Term returns the term of a name, or an error that says what may have been meant.
func (l Language) Term(name string) (*Term, error) {
	if l.About != nil && ofComparison.MatchString(Fold(name)) {
		if term := l.Terms.Find(l.About.Name + name); term != nil {
			return term, nil
		}
	}
	if l.Lookup != nil {
		term, err := l.Lookup(name)
		if term != nil || err != nil {
			return term, err
		}
	}
	if term := l.Terms.Find(name); term != nil {
		return term, nil
	}
	parts := ofComparison.FindStringSubmatch(Fold(name))
	if parts != nil && l.Terms.Find("regressed") == nil && (parts[1]+parts[2] == "" || Terms.Find(parts[1]+parts[2]) != nil) {
		return nil, mistake("%q %s", name, NeedsBaseline)
	}
	return nil, mistake("no metric is called %.200q%s", name, l.Terms.Suggest(name))
}

// Suggest returns the end of a message that names the term which a name misspells or is part of, or "" if none is near.
func (v Vocabulary) Suggest(name string) string {
	labels := make([]string, len(v))
	for i, term := range v {
		labels[i] = cmp.Or(term.Label, term.Name)
	}
	nearest := fault.Nearest(name, labels)
	whole := slices.IndexFunc(labels, func(label string) bool { return strings.HasSuffix(Fold(label), "."+Fold(name)) })
	if whole < 0 {
		whole = slices.IndexFunc(labels, func(label string) bool { return strings.Contains(Fold(label), Fold(name)) })
	}
	if nearest == "" && whole >= 0 && len(name) > 2 {
		nearest = labels[whole]
	}
	if nearest == "" {
		return ""
	}
	return fmt.Sprintf("; the nearest is %q", nearest)
}

// Need returns an error unless the term is of one of some kinds. what says what asks for them.
func (t *Term) Need(what string, kinds ...value.Type) error {
	kind := cmp.Or(t.Kind, value.Number)
	if slices.Contains(kinds, kind) {
		return nil
	}
	names := map[value.Type]string{value.Text: "text", value.Number: "a number", value.Date: "a date", value.Boolean: "true or false"}
	why := ""
	if t.WhyText != "" {
		why = fmt.Sprintf(", since it has the value %.80q", t.WhyText)
	}
	return mistake("%s needs %s, and %q is %s%s", what, names[kinds[0]], t.Name, names[kind], why)
}

// allows returns an error unless the term can be put to a test.
func (t *Term) allows(op Op) error {
	switch op {
	case Contains, StartsWith:
		return t.Need(strconv.Quote(string(op)), value.Text)
	case Less, LessOrEqual, Greater, GreaterOrEqual:
		return t.Need(strconv.Quote(string(op)), value.Number, value.Date)
	}
	return nil
}

// read returns what a text means in a test of the term.
func (t *Term) read(op Op, text string) (v Value, err error) {
	switch {
	case t.Kind == value.Boolean:
		v.Text = strings.ToLower(text)
		if v.Text != "true" && v.Text != "false" {
			err = mistake("expected true or false, found %.80q", text)
		}
	case t.Kind == value.Text && op == Equal && t.Spell != nil:
		v.Text, err = t.Spell(text)
	case t.Kind == value.Text:
		v.Text = text
	case t.Kind == value.Date:
		day, invalid := time.Parse(time.DateOnly, text)
		v.Number = float64(day.Unix() / secondsPerDay)
		if invalid != nil {
			err = mistake(`expected a date such as "2025-03-31", found %.80q`, text)
		}
	default:
		v.Number, err = strconv.ParseFloat(strings.Replace(text, "−", "-", 1), 64)
		if err != nil || !numberStart.MatchString(text) || math.IsInf(v.Number, 0) {
			err = mistake("expected a number such as 50 or 12.5, found %.80q", text)
		}
	}
	return v, err
}
