package pairing

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// Names finds the fields that an input's unknown keys stand for. It goes by the values that they have in the same
// documents, and by their spelling only where the values leave a doubt.
type Names struct {
	unknown []*key
	lacking []*taxonomy.Field

	annotated, given *Keys
	// ofField and ofKey count values, by path.
	ofField, ofKey map[string]int
	shared         map[renaming]*agreement
	dates          *value.Matcher
	scratch        value.Scratch
}

type renaming struct{ from, to string }

// agreement is what a key and a field have in common.
type agreement struct {
	values int
	// different are the first few of them that differ.
	different []string
}

// enoughDifferent is how many different values do not agree by chance, as those of two columns of yes and no do.
const enoughDifferent = 3

// NewNames starts from the keys of an input. It returns nil if none of them could be renamed.
func NewNames(keys *Keys) *Names {
	n := &Names{
		lacking: keys.lacking(), annotated: NewKeys(), given: NewKeys(), dates: value.NewMatcher(value.Rule{Type: value.Date}),
		ofField: map[string]int{}, ofKey: map[string]int{}, shared: map[renaming]*agreement{},
	}
	for _, key := range keys.all {
		if key.isUnknown() && isUsable(key.path) {
			n.unknown = append(n.unknown, key)
		}
	}
	n.lacking = slices.DeleteFunc(n.lacking, func(f *taxonomy.Field) bool { return !isUsable(f.Path) })
	const mostPairs = 250_000
	pairs := len(n.unknown) * len(n.lacking)
	if pairs == 0 || pairs > mostPairs {
		return nil
	}
	return n
}

// Add takes in a document's annotation, and what the input has for it.
func (n *Names) Add(part *taxonomy.Index, annotated, given record.Tree) {
	holders := map[string]map[string]int{} // by value, how often each field has it
	n.annotated.visit = func(k *key, v record.View) {
		if k.target.Field == nil {
			return
		}
		text := n.normal(v)
		if holders[text] == nil {
			holders[text] = map[string]int{}
		}
		holders[text][k.target.Field.Path]++
		n.ofField[k.target.Field.Path]++
	}
	n.annotated.Add(part, annotated)
	type keyValue struct{ path, text string }
	times := map[keyValue]int{}
	n.given.visit = func(k *key, v record.View) {
		if k.target.Field != nil {
			return
		}
		text := n.normal(v)
		n.ofKey[k.path]++
		times[keyValue{k.path, text}]++
		const mostHolders = 50 // a value that more fields have tells them not apart
		if len(holders[text]) > mostHolders {
			return
		}
		for field, count := range holders[text] {
			if times[keyValue{k.path, text}] <= count {
				n.agree(renaming{k.path, field}, text)
			}
		}
	}
	n.given.Add(part, given)
}

func (n *Names) agree(r renaming, text string) {
	if n.shared[r] == nil {
		n.shared[r] = &agreement{}
	}
	a := n.shared[r]
	a.values++
	if len(a.different) < enoughDifferent && !slices.Contains(a.different, text) {
		a.different = append(a.different, text)
	}
}

// normal returns what the spellings of a value share: "$3,141.50" and 3141.5 give the same.
func (n *Names) normal(v record.View) string {
	// Digits alone would pass for a spreadsheet's date.
	if v.Is(record.String) && bytes.ContainsAny(v.Text(), "-/. ") && value.ReadsAs(value.Date, v.Text(), record.String) {
		n.scratch.Reset()
		return "day " + strconv.FormatUint(n.dates.Parse(&n.scratch, v.Text(), record.String).Sense(), 36)
	}
	return strings.Trim(lettersAndDigits(v.String()), "0")
}

func lettersAndDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// Entries returns those of the setting `map`, in the order of the input's keys.
func (n *Names) Entries() (entries []string) {
	type candidate struct {
		renaming
		merit float64
	}
	var candidates []candidate
	for _, key := range n.unknown {
		for _, field := range n.lacking {
			// A value cannot move into a row, or out of one.
			if key.part.FieldAt(field.Path) != field || key.inRows != (field.Group.Table() != nil) {
				continue
			}
			r := renaming{key.path, field.Path}
			if merit := n.merit(r); merit > 0 {
				candidates = append(candidates, candidate{r, merit})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.merit, a.merit) })
	chosen := map[string]string{}
	taken := map[string]bool{}
	for _, c := range candidates {
		if chosen[c.from] == "" && !taken[c.to] {
			chosen[c.from] = c.to
			taken[c.to] = true
		}
	}
	for _, key := range n.unknown {
		if chosen[key.path] != "" {
			entries = append(entries, key.path+"="+chosen[key.path])
		}
	}
	return distinct(entries)
}

// merit is above 0 if a key seems to be a field, and the higher the surer that is.
func (n *Names) merit(r renaming) float64 {
	alike := likeness(r.from, r.to)
	compared := n.ofKey[r.from] > 0 && n.ofField[r.to] > 0
	if !compared && alike >= 0.8 {
		return alike / 10
	}
	a := n.shared[r]
	if a == nil {
		return 0
	}
	share := 2 * float64(a.values) / float64(n.ofKey[r.from]+n.ofField[r.to])
	const telling = 6 // characters
	varied := len(a.different) == enoughDifferent || len(strings.Join(a.different, "")) >= telling && !slices.Contains(a.different, "false")
	if share < 0.5 || !varied && alike < 0.3 {
		return 0
	}
	return share + alike/50
}

// likeness is the share of pairs of letters that two paths have in common, below the groups that they share.
func likeness(a, b string) float64 {
	group, _, nested := strings.Cut(a, ".")
	if nested && strings.HasPrefix(b, group+".") {
		return likeness(a[len(group)+1:], b[len(group)+1:])
	}
	x := []rune(" " + lettersAndDigits(a) + " ")
	y := []rune(" " + lettersAndDigits(b) + " ")
	used := make([]bool, len(y))
	common := 0
	for i := 1; i < len(x); i++ {
		for j := 1; j < len(y); j++ {
			if !used[j] && x[i-1] == y[j-1] && x[i] == y[j] {
				used[j] = true
				common++
				break
			}
		}
	}
	return 2 * float64(common) / float64(len(x)+len(y)-2)
}
