package server

import (
	"bytes"
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// Limits bounds GraphQL requests. A zero takes the default.
type Limits struct {
	BodyBytes int64
	// Tokens counts the names, values and punctuation of a query.
	Tokens int
	// Depth is how far selections nest. ValueDepth is the same for lists and objects in arguments and variables.
	Depth, ValueDepth int
	Aliases           int
	// Cost is about how many values an answer may hold.
	Cost int64
	// QueryTime bounds a query, the reading of a mutation's result, and each answer of a subscription.
	QueryTime time.Duration
	// Memory is how many bytes the server's memory may grow by during one of those.
	Memory int64
	// StallTime is how long a client may leave a response unread.
	StallTime time.Duration
}

// DefaultQueryTime is the default of Limits.QueryTime.
const DefaultQueryTime = time.Minute

func (l Limits) withDefaults() Limits {
	return Limits{
		BodyBytes:  cmp.Or(l.BodyBytes, 8<<20),
		Tokens:     cmp.Or(l.Tokens, 10_000),
		Depth:      cmp.Or(l.Depth, 20),
		ValueDepth: cmp.Or(l.ValueDepth, 64),
		Aliases:    cmp.Or(l.Aliases, 100),
		Cost:       min(cmp.Or(l.Cost, 1_000_000), 1<<40), // leaves room to multiply it
		QueryTime:  cmp.Or(l.QueryTime, DefaultQueryTime),
		Memory:     cmp.Or(l.Memory, 2<<30),
		StallTime:  cmp.Or(l.StallTime, 10*time.Minute),
	}
}

// These bound the work of validation, which is worse than linear in each of them.
const (
	maxQueryBytes  = 256 << 10
	maxDefinitions = 200
	maxSelections  = 20_000 // with fragments written out
	maxRepeats     = 50     // of one field in one place
	maxValues      = 250_000
)

var errTooManyValues = exceeded("the arguments and variables hold more than %d values; send large inputs to /uploads", maxValues)

func exceeded(format string, args ...any) error {
	return fault.New(fault.LimitExceeded, format, args...)
}

// stopped is a limit that ends an operation under way. It counts as a cancellation, so that another request
// which shares a load with that operation tries again, and does not fail for a limit that it kept.
func stopped(format string, args ...any) error {
	return fault.Wrap(context.Canceled, fault.LimitExceeded, format, args...)
}

// checkJSON refuses text with too many values before it is decoded, which takes fifty times its size if they are tiny.
// Mistakes in it are left for decoding to name.
func checkJSON(text []byte) error {
	tokens := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for range 3 * maxValues { // a value has at most a name and two brackets
		if _, err := tokens.ReadToken(); err != nil {
			return nil //nolint:nilerr // the end, or a mistake
		}
	}
	return errTooManyValues
}

// checkShape refuses a request that is too large to validate. Mistakes in it are left for validation to name.
func (l Limits) checkShape(query string, variables map[string]any) error {
	if len(query) > maxQueryBytes {
		return exceeded("the query is longer than %d KiB; pass long values as variables", maxQueryBytes>>10)
	}
	s := shape{limits: l, spreading: map[string]bool{}}
	if err := s.value(variables, 0); err != nil {
		return err
	}
	var err error
	s.doc, err = parser.ParseQueryWithTokenLimit(&ast.Source{Input: query}, l.Tokens)
	if err != nil {
		switch {
		case strings.Contains(err.Error(), "exceeded token limit"):
			return exceeded("the query has more than %d tokens (`maxQueryTokens`)", l.Tokens)
		case strings.Contains(err.Error(), "exceeded maximum nesting depth"):
			return s.tooDeep()
		}
		return nil
	}
	if len(s.doc.Operations)+len(s.doc.Fragments) > maxDefinitions {
		return exceeded("the query has more than %d operations and fragments", maxDefinitions)
	}
	var roots []ast.SelectionSet
	for _, operation := range s.doc.Operations {
		roots = append(roots, operation.SelectionSet)
	}
	for _, fragment := range s.doc.Fragments {
		roots = append(roots, fragment.SelectionSet)
	}
	for _, root := range roots {
		s.aliases = 0
		if err := s.selections(root, &place{}, 1); err != nil {
			return err
		}
	}
	return nil
}

// shape measures a request in a bounded number of steps, however its fragments multiply.
type shape struct {
	limits                 Limits
	doc                    *ast.QueryDocument
	spreading              map[string]bool
	steps, aliases, values int
}

// place is a key of the response, with the number of selections that ask for it.
type place struct {
	repeats int
	inner   map[string]*place
}

func (p *place) enter(key string) *place {
	if p.inner == nil {
		p.inner = map[string]*place{}
	}
	p.inner[key] = cmp.Or(p.inner[key], &place{})
	p.inner[key].repeats++
	return p.inner[key]
}

func (s *shape) tooDeep() error {
	return exceeded("the query nests more than %d deep (`maxQueryDepth`)", s.limits.Depth)
}

func (s *shape) selections(set ast.SelectionSet, at *place, depth int) error {
	for _, selection := range set {
		s.steps++
		if s.steps > maxSelections {
			return exceeded("the query has more than %d selections once its fragments are written out", maxSelections)
		}
		var err error
		switch selection := selection.(type) {
		case *ast.Field:
			err = s.field(selection, at.enter(selection.Alias), depth)
		case *ast.InlineFragment:
			err = s.selections(selection.SelectionSet, at, depth)
		case *ast.FragmentSpread:
			if fragment := s.doc.Fragments.ForName(selection.Name); fragment != nil && !s.spreading[fragment.Name] {
				s.spreading[fragment.Name] = true
				err = s.selections(fragment.SelectionSet, at, depth)
				delete(s.spreading, fragment.Name)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *shape) field(field *ast.Field, at *place, depth int) error {
	if field.Alias != field.Name {
		s.aliases++
	}
	switch {
	case depth > s.limits.Depth:
		return s.tooDeep()
	case s.aliases > s.limits.Aliases:
		return exceeded("the query has more than %d aliases (`maxQueryAliases`)", s.limits.Aliases)
	case at.repeats > maxRepeats:
		return exceeded("the query selects %.100q more than %d times in one place", field.Alias, maxRepeats)
	}
	for _, argument := range field.Arguments {
		if err := s.value(argument.Value, 1); err != nil {
			return err
		}
	}
	return s.selections(field.SelectionSet, at, depth+1)
}

// value measures a literal, or a variable as JSON decodes it.
func (s *shape) value(v any, depth int) error {
	if depth > s.limits.ValueDepth {
		return exceeded("an argument or variable nests more than %d deep", s.limits.ValueDepth)
	}
	s.values++
	if s.values > maxValues {
		return errTooManyValues
	}
	var members []any
	switch v := v.(type) {
	case []any:
		members = v
	case map[string]any:
		for _, member := range v {
			members = append(members, member)
		}
	case *ast.Value:
		for _, child := range v.Children {
			members = append(members, child.Value)
		}
	}
	for _, member := range members {
		if err := s.value(member, depth+1); err != nil {
			return err
		}
	}
	return nil
}
