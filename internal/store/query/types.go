package query

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// The dimensions of document types.
const (
	DocumentType  = "document type"
	PredictedType = "predicted type"
)

// typeName returns the name that the first of the taxonomies has for a type of any of them.
func (ts taxonomies) typeName(documentType *taxonomy.Group) string {
	if documentType == nil {
		return ""
	}
	for _, ix := range ts {
		if named := ix.Group(documentType.ID); named != nil {
			return named.Name
		}
	}
	return documentType.Name
}

// spellType takes any text as a type where the documents' types need not be those of a taxonomy.
func (ts taxonomies) spellType(name string, anyText bool) (string, error) {
	name = reading.Normalize(name)
	for _, ix := range ts {
		if documentType := ix.Type(name); documentType != nil {
			return ts.typeName(documentType), nil
		}
	}
	if anyText {
		return name, nil
	}
	return "", fault.New(fault.BadInput, "there is no document type %.200q%s", name, fault.DidYouMean(name, ts[0].Whole().TypeNames()))
}

func bindType(s *Scope, d *Dimension) {
	ts := s.taxonomies
	stored := d.SQL
	anyText := d.Name == PredictedType || s.views == nil || slices.ContainsFunc(s.views, func(v View) bool { return len(v.Index.Whole().Types) == 0 })
	d.Spell = func(name string) (string, error) { return ts.spellType(name, anyText) }
	if d.Name == DocumentType {
		d.typeName = ts.typeName
	}
	d.column = func(p *db.Params, vs Views) string {
		var earlier, later []string
		for _, v := range vs {
			for _, documentType := range v.Index.Whole().Types {
				if name := ts.typeName(documentType); name != documentType.Name {
					earlier = append(earlier, documentType.Name)
					later = append(later, name)
				}
			}
		}
		if earlier == nil {
			return "nullIf(" + stored + ", '')"
		}
		return fmt.Sprintf("nullIf(transform(%s, %s, %s, %[1]s), '')", stored, p.Bind(earlier), p.Bind(later))
	}
}

// loadTypes completes the dimension in the scope of a dataset, where the taxonomy has a say in a document's type.
func loadTypes(ctx context.Context, s *Scope, d *Dimension) error {
	if s.views != nil {
		return nil
	}
	d.column = nil
	d.SQL = "doc"
	d.Members = []metric.Member{}
	return s.reader.EachHead(ctx, DatasetView{Dataset: s.dataset}, nil, func(h Head) {
		var doc model.Document
		doc.ID = h.ID
		doc.DocumentType = h.DocumentType
		if name := doc.TypeNameIn(s.taxonomies[0]); name != "" && !h.Deleted {
			d.Members = append(d.Members, member(h.Doc, name))
		}
	})
}

// OfType returns the condition that a document has a type, or with "" none.
func (s *Scope) OfType(dimension, name string) *metric.Filter {
	term := &s.fixed(dimension).Term
	if name == "" {
		return metric.Test(term, metric.IsNull)
	}
	return metric.Test(term, metric.Equal, metric.Value{Text: name})
}

// among returns a taxonomy without the types that a condition rules out, so that their fields are not listed as empty.
func among(ix *taxonomy.Index, only *metric.Filter) *taxonomy.Index {
	for _, part := range only.Parts() {
		terms := part.Terms()
		if slices.ContainsFunc(terms, func(t *metric.Term) bool { return dimensionOf(t) == nil || dimensionOf(t).typeName == nil }) {
			continue
		}
		ix = ix.Among(func(documentType *taxonomy.Group) bool {
			return part.HoldsFor(func(t *metric.Term) []metric.Value { return TextOrNull(dimensionOf(t).typeName(documentType)) })
		})
	}
	return ix
}

// TextOrNull returns the values of a term whose text is empty for null.
func TextOrNull(text string) []metric.Value {
	if text == "" {
		return nil
	}
	return []metric.Value{{Text: text}}
}

// part returns the SQL for the entry of Parts that a row of document_totals was scored by.
func (s Side) part(p *db.Params) string {
	names := slices.Sorted(maps.Keys(s.Parts))
	if len(names) < 2 {
		return fmt.Sprint(s.Parts[""])
	}
	var keys []taxonomy.ID
	for _, name := range names {
		keys = append(keys, s.Parts[name])
	}
	return fmt.Sprintf("transform(document_type, %s, %s, 0)", p.Bind(names), db.Numbers(keys))
}

// TypeTotal is the documents of one type in a run. The name is empty for those without one.
type TypeTotal struct {
	Name      string
	Documents int64
	Counts    metric.Counts
}

// TypeTotals returns those of the view's run, by their names.
func (r *Reader) TypeTotals(ctx context.Context, v View) (map[string]TypeTotal, error) {
	return Cached(ctx, r, "type totals "+v.Key(), func(ctx context.Context) (totals map[string]TypeTotal, size int, err error) {
		p := &db.Params{}
		totals = map[string]TypeTotal{}
		var row TypeTotal
		err = r.db.Each(ctx, db.Statement{Name: "totals of types", Params: p, SQL: fmt.Sprintf(
			"SELECT document_type, toInt64(count()), %s FROM %s GROUP BY document_type", eachColumn("toInt64(sum(%s))", metric.Columns[:]), v.rows(p, documentGrain),
		)}, countsDest(&row.Counts, &row.Name, &row.Documents), func() error {
			totals[row.Name] = row
			size += 128 + len(row.Name)
			return nil
		})
		return totals, size, err
	})
}

// Confusion is a number of documents of one type that were given the same types. Those are empty where none was
// predicted, and Before in a sample of one run.
type Confusion struct {
	Annotated, Before, After string
	Documents                int64
}

// Confusions counts the sample's documents that have a type, in the order of the names.
func (r *Reader) Confusions(ctx context.Context, m *Sample) ([]Confusion, error) {
	return Cached(ctx, r, "confusions "+m.Key(), func(ctx context.Context) (all []Confusion, size int, err error) {
		p := &db.Params{}
		from := fmt.Sprintf("document_totals WHERE %s AND %s", m.whole().committed(), m.hasDocument(p))
		documents := "(SELECT document_type AS annotated, '' AS before, predicted_type AS after FROM " + from + ")"
		if len(m.sides) > 1 {
			documents = r.shardwise("SELECT anyIf(document_type, %s) AS annotated, anyIf(predicted_type, %s) AS before, anyIf(predicted_type, %[1]s) AS after FROM %[3]s GROUP BY doc",
				m.sides[1].is(), m.sides[0].is(), from)
		}
		var row Confusion
		err = r.db.Each(ctx, r.grouping("confusions of types", p,
			"SELECT annotated, before, after, toInt64(count()) FROM %s WHERE annotated != '' GROUP BY annotated, before, after ORDER BY annotated, after, before", documents,
		), []any{&row.Annotated, &row.Before, &row.After, &row.Documents}, func() error {
			all = append(all, row)
			size += 64 + len(row.Annotated) + len(row.Before) + len(row.After)
			return nil
		})
		return all, size, err
	})
}
