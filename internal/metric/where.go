package metric

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// MaxConditions bounds the comparisons, and the nesting, of one filter.
const MaxConditions = 100

var errTooLarge = fault.New(fault.LimitExceeded, "the filter has more than %d conditions or levels", MaxConditions)

// Bounds is the typed form of comparisons with one figure.
type Bounds struct{ Lt, Lte, Gt, Gte, Eq, Ne *float64 }

// Typed is the typed form of any condition. All that it has must hold.
type Typed struct {
	And, Or []*Typed
	Not     *Typed
	// Name is that of the term which the rest tests.
	Name                     *string
	Eq, Ne, Lt, Lte, Gt, Gte json.RawMessage
	In                       []json.RawMessage
	Contains, StartsWith     *string
	IsNull                   *bool
}

// Compile returns the filter that holds where both the text and the typed input do. Either may be nil.
// The keys of where are "and", "or", "not", names of figures with their *Bounds, and any key with a *Typed.
func (l Language) Compile(text *string, where map[string]any) (*Filter, error) {
	var parsed *Filter
	if text != nil {
		var err error
		parsed, err = l.Parse(*text)
		if err != nil {
			return nil, err
		}
	}
	c := compiler{Language: l}
	typed := c.object(where)
	return And(parsed, typed), c.err
}

type compiler struct {
	Language
	size int
	err  error
}

func (c *compiler) fail(err error) { c.err = cmp.Or(c.err, err) }

func (c *compiler) grow() bool {
	c.size++
	if c.size > 2*MaxConditions { // each condition is an object and a bound
		c.fail(errTooLarge)
	}
	return c.err == nil
}

func (c *compiler) object(where map[string]any) *Filter {
	if !c.grow() {
		return nil
	}
	var all []*Filter
	for _, key := range slices.Sorted(maps.Keys(where)) {
		switch member := where[key].(type) {
		case []map[string]any:
			all = append(all, list(Op(key), member, c.object))
		case map[string]any:
			if member != nil {
				all = append(all, Not(c.object(member)))
			}
		case *Bounds:
			if member != nil {
				all = append(all, c.bounds(c.term(key), member))
			}
		case *Typed:
			all = append(all, c.typed(member))
		}
	}
	return And(all...)
}

func list[T any](op Op, members []T, compile func(T) *Filter) *Filter {
	if members == nil {
		return nil
	}
	operands := make([]*Filter, len(members))
	for i, member := range members {
		operands[i] = compile(member)
	}
	switch {
	case op == OpAnd:
		return And(operands...)
	case len(operands) == 0: // none of no alternatives holds
		return Not(nil)
	case slices.Contains(operands, nil): // an empty alternative always holds
		return nil
	}
	return Or(operands...)
}

func (c *compiler) term(name string) *Term {
	term, err := c.Term(name)
	c.fail(err)
	return cmp.Or(term, &Term{})
}

var comparisons = []Op{Less, LessOrEqual, Greater, GreaterOrEqual, Equal, notEqual}

func (c *compiler) bounds(term *Term, b *Bounds) *Filter {
	var tests []*Filter
	for i, bound := range []*float64{b.Lt, b.Lte, b.Gt, b.Gte, b.Eq, b.Ne} {
		if bound == nil {
			continue
		}
		if math.IsNaN(*bound) || math.IsInf(*bound, 0) {
			c.fail(mistake("a bound must be a finite number"))
		}
		tests = append(tests, c.test(term, comparisons[i], (&Term{}).Format(Value{Number: *bound})))
	}
	return And(tests...)
}

func (c *compiler) test(term *Term, op Op, texts ...string) *Filter {
	if op == notEqual {
		return Not(c.test(term, Equal, texts...))
	}
	c.grow()
	c.fail(term.allows(op))
	test := Test(term, op)
	for _, text := range texts {
		v, err := term.read(op, text)
		c.fail(err)
		test.Values = append(test.Values, v)
	}
	return test
}

func (c *compiler) typed(t *Typed) *Filter {
	if t == nil || !c.grow() {
		return nil
	}
	all := []*Filter{list(OpAnd, t.And, c.typed), list(OpOr, t.Or, c.typed)}
	if t.Not != nil {
		all = append(all, Not(c.typed(t.Not)))
	}
	term := &Term{}
	if t.Name != nil {
		term = c.term(UnquoteName(*t.Name))
	}
	earlier := c.err
	tests := c.tests(term, t)
	switch {
	case t.Name == nil && tests != nil:
		c.err = cmp.Or(earlier, mistake("a typed condition that has a test needs the `name` of what to test"))
	case term.Flag:
		tests = Test(term, OpFlag)
	case t.Name != nil && tests == nil:
		c.fail(mistake("the typed condition on %.200q has no test, such as `eq` or `isNull`", *t.Name))
	}
	return And(And(all...), tests)
}

func (c *compiler) tests(term *Term, t *Typed) *Filter {
	var tests [6]*Filter
	for i, given := range []json.RawMessage{t.Lt, t.Lte, t.Gt, t.Gte, t.Eq, t.Ne} {
		if given != nil {
			tests[i] = c.test(term, comparisons[i], c.text(given))
		}
	}
	// The two ends of a range are for the same value.
	for high := range 2 {
		low := cmp.Or(tests[2], tests[3])
		if low != nil && low.Also == nil {
			low.Also = tests[high]
			tests[high] = nil
		}
	}
	all := tests[:]
	if len(t.In) > 0 {
		texts := make([]string, len(t.In))
		for i, given := range t.In {
			texts[i] = c.text(given)
		}
		all = append(all, c.test(term, Equal, texts...))
	} else if t.In != nil {
		all = append(all, Not(nil))
	}
	if t.Contains != nil {
		all = append(all, c.test(term, Contains, *t.Contains))
	}
	if t.StartsWith != nil {
		all = append(all, c.test(term, StartsWith, *t.StartsWith))
	}
	if t.IsNull != nil && *t.IsNull {
		all = append(all, Test(term, IsNull))
	} else if t.IsNull != nil {
		all = append(all, Not(Test(term, IsNull)))
	}
	return And(all...)
}

// text returns a JSON scalar as a condition would spell it.
func (c *compiler) text(given json.RawMessage) string {
	text := string(given)
	switch given[0] {
	case '"':
		c.fail(json.Unmarshal(given, &text))
	case '[', '{', 'n':
		c.fail(mistake("a typed condition compares with text, a number or a boolean, and not with %.80s", given))
	}
	return text
}
