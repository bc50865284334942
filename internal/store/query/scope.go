package query

import (
	"context"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Scope says what the names of dimensions mean: in some runs of a node, or in its dataset.
type Scope struct {
	reader  *Reader
	node    *model.Node
	dataset model.Dataset
	// views is nil in the scope of a dataset.
	views      Views
	taxonomies taxonomies
}

// ScopeOf returns the scope of some runs, oldest first. Tags and metadata are those of today's dataset, and fields
// have the names that the last run gives them.
func (r *Reader) ScopeOf(node *model.Node, vs Views) *Scope {
	s := &Scope{reader: r, node: node, dataset: node.Dataset, views: append(Views{}, vs...)}
	add := func(ix *taxonomy.Index) {
		if !slices.Contains(s.taxonomies, ix) {
			s.taxonomies = append(s.taxonomies, ix)
		}
	}
	for _, v := range slices.Backward(vs) {
		add(v.Index.Whole())
	}
	add(node.Definition.Index)
	for _, version := range slices.Backward(node.Versions) {
		add(version.Definition.Index)
	}
	return s
}

// DatasetScope returns the scope of a revision of a dataset, whose annotations are read by a taxonomy.
func (r *Reader) DatasetScope(ds model.Dataset, ix *taxonomy.Index) *Scope {
	return &Scope{reader: r, dataset: ds, taxonomies: taxonomies{ix}}
}

// prefix returns what the names of a family start with.
func (d *Dimension) prefix() string { return d.Name[:strings.IndexByte(d.Name, '.')+1] }

// declared returns a copy of the declaration that a name falls under, and the rest of the name for one of a family.
func declared(name string) (d Dimension, rest string, found bool) {
	for _, d := range Dimensions {
		prefix := d.prefix()
		if prefix == "" && metric.Fold(name) == metric.Fold(d.Name) {
			return d, "", true
		}
		if prefix != "" && len(name) > len(prefix) && strings.EqualFold(name[:len(prefix)], prefix) {
			return d, name[len(prefix):], true
		}
	}
	return Dimension{}, "", false
}

// NotInRows returns the error for a filter that names a dimension which its rows do not have, or nil for another name.
func NotInRows(name string) error {
	if _, _, found := declared(name); !found {
		return nil
	}
	return fault.New(fault.BadInput, "these rows have no %.200q; to count only some documents or values, use `only`", name)
}

func (s *Scope) has(d *Dimension) bool { return s.views != nil || d.Of == OfDocument }

func (s *Scope) bound(d Dimension) *Dimension {
	if d.bind != nil {
		d.bind(s, &d)
	}
	return ready(d)
}

// fixed returns a dimension that is of no family.
func (s *Scope) fixed(name string) *Dimension {
	d, _, _ := declared(name)
	return s.bound(d)
}

// Dimension returns the one of a name, or an error that says what may have been meant.
func (s *Scope) Dimension(ctx context.Context, name string) (*Dimension, error) {
	d, rest, found := declared(name)
	switch {
	case !found:
		return nil, s.unknown(ctx, name)
	case !s.has(&d):
		return nil, fault.New(fault.BadInput, "%.200q needs a run; here a condition can use only the documents' ids, types, tags, metadata and annotated values", name)
	case d.family != nil:
		return d.family.find(ctx, s, d, d.prefix(), rest)
	}
	if d.load == nil {
		return s.bound(d), nil
	}
	complete := s.bound(d)
	return complete, d.load(ctx, s, complete)
}

func (s *Scope) unknown(ctx context.Context, name string) error {
	if metric.Terms.Find(name) != nil {
		return fault.New(fault.BadInput, "%q is a metric and no dimension; to pick rows by their figures, use `filter`", name)
	}
	all, err := s.Dimensions(ctx)
	if err != nil {
		return err
	}
	var terms metric.Vocabulary
	for _, d := range all {
		terms = append(terms, &d.Term)
	}
	return fault.New(fault.BadInput, "no dimension is called %.200q%s", name, terms.Suggest(name))
}

// Dimensions lists those of some subjects, or of all.
func (s *Scope) Dimensions(ctx context.Context, of ...Subject) (all []*Dimension, err error) {
	for _, d := range Dimensions {
		switch {
		case !s.has(&d) || of != nil && !slices.Contains(of, d.Of):
		case d.family == nil:
			all = append(all, s.bound(d))
		default:
			members, err := d.family.all(ctx, s, d, d.prefix())
			if err != nil {
				return nil, err
			}
			all = append(all, members...)
		}
	}
	return all, nil
}

// Choice is the ways to choose documents and values. All that are given must hold, and an empty list chooses all.
type Choice struct {
	Only      *string
	OnlyWhere *metric.Typed
	Tags, IDs []string
}

// Only returns the condition of a choice, which is nil if it chooses all.
func (s *Scope) Only(ctx context.Context, c Choice) (*metric.Filter, error) {
	language := metric.Language{Argument: "`only`", Lookup: func(name string) (*metric.Term, error) {
		d, err := s.Dimension(ctx, name)
		if err != nil {
			return nil, err
		}
		return &d.Term, nil
	}}
	only, err := language.Compile(c.Only, map[string]any{"typed": c.OnlyWhere})
	oneOf := func(name string, texts []string) *metric.Filter {
		texts = slices.Clone(texts)
		for i, text := range texts {
			texts[i] = reading.Normalize(text)
		}
		return metric.OneOf(&s.fixed(name).Term, texts)
	}
	return metric.And(only, oneOf(TagKey, c.Tags), oneOf("document", c.IDs)), err
}

// DocumentLanguage is that of filters on documents: some figures, and all dimensions of a document.
func (s *Scope) DocumentLanguage(ctx context.Context, figures metric.Vocabulary) metric.Language {
	return metric.Language{Terms: figures, Lookup: func(name string) (*metric.Term, error) {
		if d, _, found := declared(name); !found || d.Of == OfValue {
			return nil, NotInRows(name)
		}
		d, err := s.Dimension(ctx, name)
		if err != nil {
			return nil, err
		}
		return &d.Term, nil
	}}
}
