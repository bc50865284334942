package query

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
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
			return ts.known(named.ID), nil
		}
	}
	return knownField{}, fault.New(fault.BadInput, "there is no field %.200q%s", path, ts[0].SuggestField(path))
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

// FieldName is the dimension of a field's path within its document type.
const FieldName = "field name"

// fieldsNamed returns the fields that a path names within any type, or else the one that it names whole.
func (ts taxonomies) fieldsNamed(path string) (fields []knownField, err error) {
	for _, naming := range ts {
		for _, named := range naming.Whole().FieldsNamed(path) {
			fields = append(fields, ts.known(named.ID))
		}
		if fields != nil {
			return fields, nil
		}
	}
	field, err := ts.fieldAt(path)
	return []knownField{field}, err
}

func (ts taxonomies) known(id taxonomy.ID) knownField {
	ix := ts[slices.IndexFunc(ts, func(ix *taxonomy.Index) bool { return ix.Field(id) != nil })]
	return knownField{ix.Field(id), ix}
}

// spellFieldName keeps a name that some type has in just that spelling.
func (ts taxonomies) spellFieldName(path string) (string, error) {
	fields, err := ts.fieldsNamed(path)
	if err != nil || slices.ContainsFunc(fields, func(f knownField) bool { return f.LocalPath() == path }) {
		return path, err
	}
	return fields[0].LocalPath(), nil
}

func bindFieldNames(s *Scope, d *Dimension) {
	d.Spell = s.taxonomies.spellFieldName
	d.Members = []metric.Member{}
	for _, field := range s.taxonomies.fields() {
		d.Members = append(d.Members, member(field.ID, field.LocalPath()))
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

// headerFamily is one side of the fields outside tables. Those of one name in several document types are one dimension.
type headerFamily struct{ predicted bool }

func inTable(field knownField) bool { return field.Group.Table() != nil }

func (f headerFamily) find(ctx context.Context, s *Scope, pattern Dimension, prefix, path string) (*Dimension, error) {
	named, err := s.taxonomies.fieldsNamed(path)
	if err != nil {
		return nil, err
	}
	fields := slices.DeleteFunc(slices.Clone(named), inTable)
	if len(fields) == 0 {
		return nil, fault.New(fault.BadInput, "%.200q is in a table, so it describes no document; write field = %[1]q and test %q", named[0].Path, prefix[:len(prefix)-1])
	}
	name := fields[0].LocalPath()
	if len(fields[0].index.FieldsNamed(path)) == 0 && fields[0].index.FieldAt(path) != nil {
		name = fields[0].Path
	}
	d := f.dimension(s, pattern, prefix+name, fields)
	if s.views == nil {
		d.Members, err = s.annotations(ctx, fields, d.Kind)
	}
	return d, err
}

func (f headerFamily) all(_ context.Context, s *Scope, pattern Dimension, prefix string) (all []*Dimension, _ error) {
	ix := s.taxonomies[0]
	listed := map[string]bool{}
	for _, field := range ix.Fields {
		name := field.LocalPath()
		if field.Group.Table() != nil || listed[name] {
			continue
		}
		listed[name] = true
		fields := []knownField{{field, ix}}
		if len(ix.Types) > 0 {
			named, _ := s.taxonomies.fieldsNamed(name)
			fields = slices.DeleteFunc(named, inTable)
		}
		all = append(all, f.dimension(s, pattern, prefix+name, fields))
	}
	return all, nil
}

func (f headerFamily) dimension(s *Scope, d Dimension, name string, fields []knownField) *Dimension {
	d.Name = name
	d.Kind = fields[0].index.Rule(fields[0].Field).Kind()
	var ids []taxonomy.ID
	for _, field := range fields {
		ids = append(ids, field.ID)
		if field.index.Rule(field.Field).Kind() != d.Kind {
			d.Kind = value.Text
		}
	}
	d.Spell = func(text string) (string, error) { return value.Normalize(text), nil }
	if s.views == nil {
		d.SQL = "doc"
		return ready(d)
	}
	d.perRun = true
	d.lists = func(_ *db.Params, vs Views) []string { return f.lists(vs, ids, d.Kind) }
	return ready(d)
}

// plainLists reads a text of which value.Matcher.IsCanonical holds. That of a run in which the field had another type may fail.
var plainLists = map[value.Type]string{
	value.Text:    "[%s]",
	value.Number:  "arrayFilter(v -> isFinite(v), [ifNull(toFloat64OrNull(%s), nan)])",
	value.Date:    "arrayFilter(v -> isFinite(v), [ifNull(toFloat64(toInt32(toDate32OrNull(%s))), nan)])",
	value.Boolean: "arrayFilter(v -> v IN ('true', 'false'), [%s])",
}

func (f headerFamily) lists(vs Views, ids []taxonomy.ID, kind value.Type) []string {
	committed := slices.DeleteFunc(slices.Clone(vs), func(v View) bool {
		return !slices.ContainsFunc(ids, func(id taxonomy.ID) bool { return v.Index.Field(id) != nil && v.Index.Field(id).Group.Table() == nil })
	}).committed()
	var keys []string
	for _, id := range ids {
		keys = append(keys, HeaderKey(id, f.predicted))
	}
	written := "annotated"
	if f.predicted {
		written = predictedText
	}
	others := fmt.Sprintf("run_attributes WHERE %s AND key IN ('%s')", committed, strings.Join(keys, "', '"))
	return []string{
		fmt.Sprintf("SELECT run, doc, %s AS list FROM outcomes WHERE %s AND field IN %s AND %s != '' AND run * 4294967296 + doc NOT IN (SELECT run * 4294967296 + doc FROM %s)",
			fmt.Sprintf(plainLists[kind], written), committed, db.Numbers(ids), written, others),
		fmt.Sprintf("SELECT run, doc, %s AS list FROM %s", listOf(kind), others),
	}
}

// annotations returns the values of some fields in the dataset, by document. No run has put them in a table, so they are
// read from the records.
func (s *Scope) annotations(ctx context.Context, fields []knownField, kind value.Type) ([]metric.Member, error) {
	ix := fields[0].index
	var ids []taxonomy.ID
	for _, field := range fields {
		ids = append(ids, field.ID)
	}
	defined, err := json.Marshal(ix.Taxonomy)
	if err != nil {
		return nil, err
	}
	key := fmt.Sprint("annotations ", s.dataset.Node, s.dataset.Batches, ids, xxh3.Hash(defined))
	return Cached(ctx, s.reader, key, func(ctx context.Context) (members []metric.Member, size int, err error) {
		members = []metric.Member{}
		scorer := score.NewScorer(ix, score.Limits{MaxCells: math.MaxInt32})
		err = s.reader.EachDocument(ctx, s.dataset, s.dataset.Docs(), func(d *model.Document) error {
			if err := scorer.Read(ctx, score.Document{Type: d.TypeIn(ix), Annotated: d.Values}); err != nil {
				return err
			}
			for _, cell := range scorer.Header(true) {
				for _, v := range cell.Values {
					if slices.Contains(ids, cell.Field) {
						members = append(members, metric.Member{Code: uint64(d.Doc), Value: valueOf(v, kind)})
						size += 32 + len(v.Text)
					}
				}
			}
			return nil
		})
		return members, size, err
	})
}

func valueOf(c value.Canonical, kind value.Type) metric.Value {
	if kind == value.Number || kind == value.Date {
		return metric.Value{Number: c.Number}
	}
	return metric.Value{Text: c.Text}
}

// fieldTerm is a text that a row about a field has.
type fieldTerm struct {
	name  string
	of    func(*taxonomy.Field) string
	spell func(taxonomies, string) (string, error)
}

var fieldTerms = []fieldTerm{
	{"field", func(f *taxonomy.Field) string { return f.Path }, taxonomies.spellField},
	{"group", func(f *taxonomy.Field) string { return f.Group.Path }, taxonomies.spellGroup},
	{FieldName, (*taxonomy.Field).LocalPath, taxonomies.spellFieldName},
	{
		DocumentType, func(f *taxonomy.Field) string { return taxonomy.TypeName(f.Group.DocumentType()) },
		func(ts taxonomies, name string) (string, error) { return ts.spellType(name, false) },
	},
}

func findFieldTerm(name string) *fieldTerm {
	if i := slices.IndexFunc(fieldTerms, func(t fieldTerm) bool { return metric.Fold(t.name) == metric.Fold(name) }); i >= 0 {
		return &fieldTerms[i]
	}
	return nil
}

// itemTerm returns the term for a text of each row's field or group, in a table of the views' fields or groups.
// It is nil for any other name.
func (vs Views) itemTerm(name string, groups bool) *metric.Term {
	term := PathTerm(name, nil)
	if term == nil || groups && term.Name != "group" && term.Name != DocumentType {
		return nil
	}
	if len(vs) == 1 { // else a path may be of just some runs, or of several nodes
		term = PathTerm(name, vs[0].Index)
	}
	term.SQL = "run * 65536 + item"
	term.Members = []metric.Member{}
	add := func(v View, item taxonomy.ID, field *taxonomy.Field) {
		for _, text := range PathOf(field, term) {
			term.Members = append(term.Members, member(itemKey(v.ID, item), text.Text))
		}
	}
	for _, v := range vs {
		if groups {
			for _, group := range v.Index.Groups {
				add(v, group.ID, &taxonomy.Field{Group: group})
			}
			continue
		}
		for _, field := range v.Index.Fields {
			add(v, field.ID, field)
		}
	}
	return term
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

// PathTerms returns every PathTerm, unchecked.
func PathTerms() (terms []*metric.Term) {
	for _, t := range fieldTerms {
		terms = append(terms, PathTerm(t.name, nil))
	}
	return terms
}

// PathTerm returns the term for a text of a field, such as "group", in a filter that is evaluated in Go, or nil for
// another name. It checks texts against a taxonomy, unless that is nil.
func PathTerm(name string, ix *taxonomy.Index) *metric.Term {
	found := findFieldTerm(name)
	if found == nil {
		return nil
	}
	term := text(found.name, "")
	if ix != nil {
		term.Spell = func(given string) (string, error) { return found.spell(taxonomies{ix}, given) }
	}
	return &term
}

// PathOf returns the values that a PathTerm has for a field.
func PathOf(field *taxonomy.Field, term *metric.Term) []metric.Value {
	text := findFieldTerm(term.Name).of(field)
	if term.Name == DocumentType {
		return TextOrNull(text)
	}
	return []metric.Value{{Text: text}}
}
