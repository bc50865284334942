package taxonomy

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/value"
)

// Keys are taken for data if they look like dates or ids, there are many, and few of the objects have each.
const (
	manyKeys = 20
	// fewDates is enough where the objects have different ones.
	fewDates = 5
	// Inference refuses keys that would make refusedFields fields and refusedCells cells, nine in ten of them empty.
	refusedFields = 1000
	refusedCells  = 1_000_000
)

var (
	// period matches a year, a month, a quarter or a week: 2024, 2024-03, Q1 2024, Mar 2024.
	period = regexp.MustCompile(`^(?:(?:\pL{1,9}\d?|\d\d?)[-/._ ]?)?(?:19|20)\d\d(?:[-/._ ]?[QqHhWw]?\d\d?)?$`)
	// numberedField matches the names of a form's or a generated table's fields: box12, line_7a, f103.
	numberedField = regexp.MustCompile(`(?i)^(?:[cf]|col|var|attr)[-_. ]?\d|^q[-_. ]?\d+(?:[-_.]?[a-z]+|[-_.]\d\d?)?$|(?:^|[^a-z])(?:box|line|part|page)[-_. ]?\d|field|column|question|section|attribute|feature`)
)

// dataKeys are the keys of one object that are data rather than names of fields.
type dataKeys struct {
	path     string
	examples []string
	keys     int
	// fields is how many the keys would make, and mentions how often they occur in so many objects.
	fields, mentions, objects int
}

func (k dataKeys) String() string {
	place, path := fmt.Sprintf("of %.200q", k.path), k.path
	if path == "" {
		place, path = "at the top level", "."
	}
	return fmt.Sprintf("the keys %s look like data, not like names of fields: %s different ones, such as %.40q and %.40q; read it as a table with `keysAsRows` %.200q",
		place, humanize.Comma(int64(k.keys)), k.examples[0], k.examples[1], path)
}

// tooCostly reports whether scoring would spend its time on empty cells, ever more of them for each document.
func (k dataKeys) tooCostly() bool {
	return k.fields >= refusedFields && k.fields*k.objects >= refusedCells && 10*k.mentions <= k.keys*k.objects
}

func (k dataKeys) refusal() error {
	return fault.New(fault.LimitExceeded, "%v, or give a taxonomy; as fields they would make %s cells, nearly all empty",
		k, humanize.Comma(int64(k.fields*k.objects)))
}

// Notices returns what people should know of the annotations: the objects whose new keys look like data.
func (in *Inference) Notices() []string {
	const most = 5
	var notices []string
	for _, found := range in.dataKeys() {
		if len(notices) < most {
			notices = append(notices, found.String())
		}
	}
	return notices
}

// dataKeys finds the objects whose keys are data, those with the most fields first. It looks at each key once.
func (in *Inference) dataKeys() (found []dataKeys) {
	var visit func(u *usage, path string)
	visit = func(u *usage, path string) {
		if keys, ok := u.dataKeys(path); ok {
			found = append(found, keys)
			return
		}
		for name, child := range u.children {
			if len(child.children) > 0 {
				visit(child, Join(path, name))
			}
		}
	}
	visit(in.root, "")
	slices.SortFunc(found, func(a, b dataKeys) int { return cmp.Or(cmp.Compare(b.fields, a.fields), cmp.Compare(a.path, b.path)) })
	return found
}

func (u *usage) dataKeys(path string) (dataKeys, bool) {
	k := dataKeys{path: path, objects: u.objects}
	if len(u.children) < fewDates {
		return k, false
	}
	var newKeys, dates, codes int
	for _, name := range slices.Sorted(maps.Keys(u.children)) {
		child := u.children[name]
		if child.inBase {
			continue
		}
		newKeys++
		switch {
		case !strings.ContainsAny(name, "0123456789"):
			continue
		case isDateKey(name):
			dates++
		case numberedField.MatchString(name):
			continue
		case name == strings.ToUpper(name):
			codes++
		}
		k.keys++
		k.fields += child.fields()
		k.mentions += child.mentions
		if len(k.examples) < 2 {
			k.examples = append(k.examples, name)
		}
	}
	// inOneOf reports whether the mean key is in at most one object of n.
	inOneOf := func(n int) bool { return n*k.mentions <= k.keys*k.objects }
	switch {
	case 2*k.keys < newKeys || k.keys < fewDates:
		return k, false
	case 10*dates >= 9*k.keys:
		return k, k.keys >= manyKeys || inOneOf(2)
	}
	// The names of fields recur, and have words in lower case.
	seldomRecur := k.mentions <= 2*k.keys && inOneOf(4)
	return k, k.keys >= manyKeys && (seldomRecur || 10*codes >= 9*k.keys && inOneOf(100))
}

func isDateKey(name string) bool {
	const longest = 40
	if len(name) > longest {
		return false
	}
	// A date field would read five digits as a spreadsheet's day, but as a key they are an id.
	isDayNumber := len(name) == 5
	return period.MatchString(name) && !numberedField.MatchString(name) || !isDayNumber && value.ReadsAs(value.Date, []byte(name), record.String)
}

// fields returns how many fields a key would make.
func (u *usage) fields() (count int) {
	for _, child := range u.children {
		count += child.fields()
	}
	return max(count, 1)
}
