package metric

import (
	"maps"
	"math"
	"slices"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// MaxConditions bounds the comparisons, and the nesting, of one filter.
const MaxConditions = 100

var errTooLarge = fault.New(fault.LimitExceeded, "the filter has more than %d conditions or levels", MaxConditions)

// Bounds is the typed form of comparisons with one term.
type Bounds struct{ Lt, Lte, Gt, Gte, Eq, Ne *float64 }

// Compile returns the filter that holds where both the text and the typed input do. Either may be nil.
// The keys of where are "and", "or", "not" and names of terms, whose values are *Bounds, or *bool for flags.
func (v Vocabulary) Compile(text *string, where map[string]any) (*Filter, error) {
	var parsed *Filter
	if text != nil {
		var err error
		if parsed, err = v.Parse(*text); err != nil {
			return nil, err
		}
	}
	c := compiler{vocabulary: v}
	typed := c.object(where)
	return And(parsed, typed), c.err
}

type compiler struct {
	vocabulary Vocabulary
	size       int
	err        error
}

func (c *compiler) grow() bool {
	if c.size++; c.size > 2*MaxConditions { // each condition is an object and a bound
		c.err = errTooLarge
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
			all = append(all, c.list(key, member))
		case map[string]any:
			if member != nil {
				all = append(all, not(c.object(member)))
			}
		case *Bounds:
			if member != nil {
				all = append(all, c.bounds(c.term(key), member))
			}
		case *bool:
			if member != nil && c.grow() {
				flag := &Filter{Op: OpFlag, Term: c.term(key)}
				if !*member {
					flag = not(flag)
				}
				all = append(all, flag)
			}
		}
	}
	return And(all...)
}

func (c *compiler) list(key string, members []map[string]any) *Filter {
	if members == nil {
		return nil
	}
	operands := make([]*Filter, len(members))
	for i, member := range members {
		operands[i] = c.object(member)
	}
	switch {
	case key == "and":
		return And(operands...)
	case len(operands) == 0: // none of no alternatives holds
		return not(nil)
	case slices.Contains(operands, nil): // an empty alternative always holds
		return nil
	}
	return Or(operands...)
}

func (c *compiler) term(name string) *Term {
	term := c.vocabulary.Find(name)
	if term == nil {
		c.err = fault.New(fault.BadInput, "this table cannot be filtered by %q", name)
	}
	return term
}

func (c *compiler) bounds(term *Term, b *Bounds) *Filter {
	var all []*Filter
	ops := []Op{Less, LessOrEqual, Greater, GreaterOrEqual, Equal, NotEqual}
	for i, bound := range []*float64{b.Lt, b.Lte, b.Gt, b.Gte, b.Eq, b.Ne} {
		if bound == nil || !c.grow() {
			continue
		}
		if math.IsNaN(*bound) || math.IsInf(*bound, 0) {
			c.err = fault.New(fault.BadInput, "a bound must be a finite number")
		}
		all = append(all, &Filter{Op: ops[i], Term: term, Value: *bound})
	}
	return And(all...)
}
