package query

import (
	"fmt"
	"strings"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/value"
)

// table says what a condition is on. Those of documents have the columns that describe one.
type table bool

const (
	ofDocuments table = true
	ofValues    table = false
)

// condition returns a filter as SQL on the views' rows in a table. That of a dataset has no views.
func (vs Views) condition(p *db.Params, f *metric.Filter, on table) string {
	return f.SQLBy(func(test *metric.Filter, negated bool) string {
		d := dimensionOf(test.Term)
		switch {
		case d == nil:
			return test.SQLOn(test.Term.SQL, negated, p.Bind)
		case d.lists != nil:
			return vs.listCondition(p, d, test, negated)
		case d.Of == OfValue && d.Kind == value.Text && d.Members == nil:
			return textCondition(p, d.SQL, test, negated)
		case d.ofDocuments() && on == ofValues:
			return fmt.Sprintf("(%s) IN (SELECT %[1]s FROM document_totals WHERE %s AND %s)",
				d.joinKey(vs), vs.committed(), test.SQLOn(d.sql(p, vs), negated, p.Bind))
		}
		return test.SQLOn(d.sql(p, vs), negated, p.Bind)
	})
}

// textCondition tests a text that is empty where it is null.
func textCondition(p *db.Params, text string, test *metric.Filter, negated bool) string {
	switch {
	case test.Op == metric.IsNull && negated:
		return text + " != ''"
	case test.Op == metric.IsNull:
		return text + " = ''"
	}
	return text + " != '' AND " + test.SQLOn(text, negated, p.Bind)
}

func (vs Views) listCondition(p *db.Params, d *Dimension, test *metric.Filter, negated bool) string {
	passes := "notEmpty(list)"
	if test.Op == metric.IsNull {
		negated = !negated
	} else {
		passes = "arrayExists(v -> " + test.SQLOn("v", false, p.Bind) + ", list)"
	}
	not := ""
	if negated && (d.complete || test.Op == metric.IsNull) {
		not = "NOT "
	} else if negated {
		passes = "notEmpty(list) AND NOT " + passes
	}
	var tests []string
	for _, lists := range d.lists(p, vs) { // ClickHouse refuses a union of sharded tables in an IN
		tests = append(tests, fmt.Sprintf("(%s) IN (SELECT %[1]s FROM (%s) WHERE %s)", d.joinKey(vs), lists, passes))
	}
	return not + "(" + strings.Join(tests, " OR ") + ")"
}

// grainOf returns the finest grain of the dimensions that a filter names.
func grainOf(f *metric.Filter) (finest grain) {
	for _, term := range f.Terms() {
		if d := dimensionOf(term); d != nil {
			finest = max(finest, d.grain)
		}
	}
	return finest
}

// split returns the part of a condition that chooses documents, and the part that chooses among their values.
func split(only *metric.Filter) (documents, values *metric.Filter) {
	for _, part := range only.Parts() {
		if grainOf(part) == documentGrain {
			documents = metric.And(documents, part)
		} else {
			values = metric.And(values, part)
		}
	}
	return documents, values
}
