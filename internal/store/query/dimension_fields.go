package query

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
	"github.com/zeebo/xxh3"
)

// knownField is a field as the first of some taxonomies that has it defines it.
type knownField struct {
	*taxonomy.Field
	index *taxonomy.Index
}

// taxonomies finds fields and groups by any name that they have had. The first names them.
type taxonomies []*taxonomy.Index

func (ts taxonomies) fields() (fields []knownField) {
	seen := map[taxonomy.ID]bool{}
	for _, ix := range ts {
		for _, field := range ix.Fields {
			if !seen[field.ID] {
				fields = append(fields, knownField{field, ix})
				seen[field.ID] = true
			}
		}
	}
	return fields
}

func (ts taxonomies) fieldAt(path string) (knownField, error) {
	for _, naming := range ts {
		if named := naming.FieldAt(path); named != nil {
			ix := ts[slices.IndexFunc(ts, func(ix *taxonomy.Index) bool { return ix.Field(named.ID) != nil })]
			return knownField{ix.Field(named.ID), ix}, nil
		}
	}
	return knownField{}, fault.New(fault.BadInput, "there is no field %.200q%s", path, fault.DidYouMean(path, ts[0].FieldPaths()))
}

func (ts taxonomies) spellField(path string) (string, error) {
	field, err := ts.fieldAt(path)
	if err != nil {
		return "", err
	}
	return field.Path, nil
}

func (ts taxonomies) spellGroup(path string) (string, error) {
	for _, naming := range ts {
		if named := naming.GroupAt(path); named != nil {
			ix := ts[slices.IndexFunc(ts, func(ix *taxonomy.Index) bool { return ix.Group(named.ID) != nil })]
			return ix.Group(named.ID).Path, nil
		}
	}
	return "", fault.New(fault.BadInput, "there is no group %.200q%s", path, fault.DidYouMean(path, ts[0].GroupPaths()))
}

func bindFields(s *Scope, d *Dimension) {
	d.Spell = s.taxonomies.spellField
	d.Members = []metric.Member{}
	for _, field := range s.taxonomies.fields() {
		d.Members = append(d.Members, member(field.ID, field.Path))
	}
}

func bindGroups(s *Scope, d *Dimension) {
	d.Spell = s.taxonomies.spellGroup
	d.Members = []metric.Member{}
	for _, field := range s.taxonomies.fields() {
		d.Members = append(d.Members, member(field.ID, field.Group.Path))
	}
}

// HeaderKey returns the key in run_attributes of one side of a field outside tables.
func HeaderKey(field taxonomy.ID, predicted bool) string {
	if predicted {
		return "p" + strconv.Itoa(int(field))
	}
	return "a" + strconv.Itoa(int(field))
}

// headerFamily is one side of the fields outside tables.
type headerFamily struct{ predicted bool }

func (f headerFamily) find(ctx context.Context, s *Scope, pattern Dimension, prefix, path string) (*Dimension, error) {
	field, err := s.taxonomies.fieldAt(path)
	if err != nil {
		return nil, err
	}
	if field.Group.Table() != nil {
		return nil, fault.New(fault.BadInput, "%.200q is in a table, so it describes no document; write field = %[1]q and test %q", field.Path, prefix[:len(prefix)-1])
	}
	d := f.dimension(s, pattern, prefix, field)
	if s.views == nil {
		d.Members, err = s.annotations(ctx, field)
	}
	return d, err
}

func (f headerFamily) all(_ context.Context, s *Scope, pattern Dimension, prefix string) (all []*Dimension, _ error) {
	for _, field := range s.taxonomies[0].Fields {
		if field.Group.Table() == nil {
			all = append(all, f.dimension(s, pattern, prefix, knownField{field, s.taxonomies[0]}))
		}
	}
	return all, nil
}

func (f headerFamily) dimension(s *Scope, d Dimension, prefix string, field knownField) *Dimension {
	d.Name = prefix + field.Path
	d.Kind = field.index.Rule(field.Field).Kind()
	d.Spell = func(text string) (string, error) { return value.Normalize(text), nil }
	if s.views == nil {
		d.SQL = "doc"
		return ready(d)
	}
	d.perRun = true
	d.lists = func(_ *db.Params, vs Views) []string { return f.lists(vs, field.ID, d.Kind) }
	return ready(d)
}

// plainLists reads a text of which value.Matcher.IsCanonical holds. That of a run in which the field had another type may fail.
var plainLists = map[value.Type]string{
	value.Text:    "[%s]",
	value.Number:  "arrayFilter(v -> isFinite(v), [ifNull(toFloat64OrNull(%s), nan)])",
	value.Date:    "arrayFilter(v -> isFinite(v), [ifNull(toFloat64(toInt32(toDate32OrNull(%s))), nan)])",
	value.Boolean: "arrayFilter(v -> v IN ('true', 'false'), [%s])",
}

func (f headerFamily) lists(vs Views, id taxonomy.ID, kind value.Type) []string {
	committed := slices.DeleteFunc(slices.Clone(vs), func(v View) bool {
		field := v.Index.Field(id)
		return field == nil || field.Group.Table() != nil
	}).committed()
	written := "annotated"
	if f.predicted {
		written = predictedText
	}
	others := fmt.Sprintf("run_attributes WHERE %s AND key = '%s'", committed, HeaderKey(id, f.predicted))
	return []string{
		fmt.Sprintf("SELECT run, doc, %s AS list FROM outcomes WHERE %s AND field = %d AND %s != '' AND run * 4294967296 + doc NOT IN (SELECT run * 4294967296 + doc FROM %s)",
			fmt.Sprintf(plainLists[kind], written), committed, id, written, others),
		fmt.Sprintf("SELECT run, doc, %s AS list FROM %s", listOf(kind), others),
	}
}

// annotations returns the values of a field in the dataset, by document. No run has put them in a table, so they are
// read from the records.
func (s *Scope) annotations(ctx context.Context, field knownField) ([]metric.Member, error) {
	defined, err := json.Marshal(field.index.Taxonomy)
	if err != nil {
		return nil, err
	}
	key := fmt.Sprint("annotations ", s.dataset.Node, s.dataset.Batches, field.ID, xxh3.Hash(defined))
	return Cached(ctx, s.reader, key, func(ctx context.Context) (members []metric.Member, size int, err error) {
		members = []metric.Member{}
		scorer := score.NewScorer(field.index, score.Limits{MaxCells: math.MaxInt32})
		err = s.reader.EachDocument(ctx, s.dataset, s.dataset.Docs(), func(d *model.Document) error {
			if err := scorer.Read(ctx, score.Document{Annotated: d.Values}); err != nil {
				return err
			}
			for _, cell := range scorer.Header(true) {
				for _, v := range cell.Values {
					if cell.Field == field.ID {
						members = append(members, metric.Member{Code: uint64(d.Doc), Value: valueOf(v)})
						size += 32 + len(v.Text)
					}
				}
			}
			return nil
		})
		return members, size, err
	})
}

func valueOf(c value.Canonical) metric.Value {
	if c.Kind == value.Number || c.Kind == value.Date {
		return metric.Value{Number: c.Number}
	}
	return metric.Value{Text: c.Text}
}

// itemTerm returns the term for the path of each row's field or group, in a table of the views' fields or groups.
// It is nil for any other name.
func (vs Views) itemTerm(name string, groups bool) *metric.Term {
	var ts taxonomies
	term := text(metric.Fold(name), "run * 65536 + item")
	term.Members = []metric.Member{}
	for _, v := range vs {
		ts = append(ts, v.Index)
	}
	switch {
	case term.Name == "group" && groups:
		for _, v := range vs {
			for _, group := range v.Index.Groups {
				term.Members = append(term.Members, member(itemKey(v.ID, group.ID), group.Path))
			}
		}
	case !groups && (term.Name == "field" || term.Name == "group"):
		for _, v := range vs {
			for _, field := range v.Index.Fields {
				term.Members = append(term.Members, member(itemKey(v.ID, field.ID), PathOf(field, &term)))
			}
		}
	default:
		return nil
	}
	if len(ts) == 1 { // else a path may be of just some runs, or of several nodes
		term.Spell = PathTerm(term.Name, ts[0]).Spell
	}
	return &term
}

// ItemLanguage is that of filters on the views' fields, or on their groups.
func (vs Views) ItemLanguage(groups bool) metric.Language {
	return metric.Language{Terms: metric.Terms, Lookup: func(name string) (*metric.Term, error) {
		if term := vs.itemTerm(name, groups); term != nil {
			return term, nil
		}
		return nil, NotInRows(name)
	}}
}

// PathTerm returns the term "field" or "group" for a filter that is evaluated in Go, or nil for another name. It
// checks paths against a taxonomy, unless that is nil.
func PathTerm(name string, ix *taxonomy.Index) *metric.Term {
	term := text(metric.Fold(name), "")
	switch {
	case term.Name != "field" && term.Name != "group":
		return nil
	case ix == nil:
	case term.Name == "field":
		term.Spell = taxonomies{ix}.spellField
	default:
		term.Spell = taxonomies{ix}.spellGroup
	}
	return &term
}

// PathOf returns the value that the term "field" or "group" has for a field.
func PathOf(field *taxonomy.Field, term *metric.Term) string {
	if term.Name == "group" {
		return field.Group.Path
	}
	return field.Path
}
