package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// Breakdown is the values of some runs, counted in a row for each combination of keys that they have.
type Breakdown struct {
	reader *Reader
	scope  *Scope
	Views  Views
	By     []*Grouping
}

// Breakdown returns that of the scope's runs, narrowed by a condition.
func (s *Scope) Breakdown(only *metric.Filter, by ...*Grouping) *Breakdown {
	return &Breakdown{reader: s.reader, scope: s, Views: s.views.Narrow(only), By: by}
}

// Row is one row of a breakdown.
type Row struct {
	// ID tells it from the others.
	ID uint64
	// Keys has one for each grouping; nil for null.
	Keys []*metric.Value
	// Documents counts a document once for each of the row's runs.
	Documents int64
	Counts    metric.Counts
	// Figures has those that the query asked for.
	Figures []*float64
}

// PercentPerfect returns the share of its documents that have no error.
func (r *Row) PercentPerfect() float64 {
	return float64(100*(r.Documents-r.Counts.DocumentsWithErrors())) / float64(r.Documents)
}

// RowQuery asks for rows. Its terms are those of the breakdown's Language.
type RowQuery struct {
	Filter  *metric.Filter
	Order   Order
	Window  Window
	Figures []*metric.Term
}

// joined is the Source of a figure that takes a query of its own, which has the columns id and figure.
type joined func(*Breakdown, *db.Params) string

// statistics has the SQL of each figure of a measure, on its values x.
var statistics = map[string]string{
	"count": "toFloat64(count())", "sum": "sumKahan(x)", "mean": "sumKahan(x) / count()", "min": "min(x)", "max": "max(x)",
	"p50": percentile(50), "p90": percentile(90), "p95": percentile(95), "p99": percentile(99),
}

func percentile(rank int) string {
	return fmt.Sprintf("arraySort(groupArray(x))[intDiv(%d * count() + 99, 100)]", rank)
}

func measureTerm(name, statistic string, dimension func(*Scope) *Dimension) *metric.Term {
	return &metric.Term{Name: name, SQL: fmt.Sprintf("row_%x", xxh3.HashString(name)), Source: joined(func(b *Breakdown, p *db.Params) string {
		return "SELECT id, toNullable(" + statistics[statistic] + ") AS figure FROM " + b.measured(p, dimension(b.scope), nil) + " GROUP BY id"
	})}
}

func fixed(name string) func(*Scope) *Dimension {
	return func(s *Scope) *Dimension { return s.fixed(name) }
}

// namedMeasure returns the term for a name such as "latency p95" or "total input tokens", or nil for another name.
func (b *Breakdown) namedMeasure(ctx context.Context, name string) *metric.Term {
	of, statistic, said := metric.CutMeasure(name)
	if !said || RowTerms.Find(name) != nil {
		return nil
	}
	d, err := b.scope.Dimension(ctx, of)
	if err != nil || d.Kind != value.Number {
		return nil
	}
	return measureTerm(name, statistic, func(*Scope) *Dimension { return d })
}

// Figure returns the term of a column: one of RowTerms, a measure, or a numeric dimension for its mean.
func (b *Breakdown) Figure(ctx context.Context, name string) (*metric.Term, error) {
	if term := cmp.Or(RowTerms.Find(name), b.namedMeasure(ctx, name), b.namedMeasure(ctx, name+" mean")); term != nil {
		return term, nil
	}
	return nil, fault.New(fault.BadInput, "the column %.200q is no metric, and no measure of a numeric dimension%s", name, RowTerms.Suggest(name))
}

// RowTerms is the vocabulary of filters on the rows of a breakdown, besides their keys.
var RowTerms = metric.Terms.With(
	&metric.Term{Name: "documentCount", Label: "Documents", SQL: "documents"},
	&metric.Term{Name: "percentPerfectDocuments", Label: "% perfect documents", SQL: "(100 * (documents - documents_with_errors) / documents)"},
	&metric.Term{Name: "score", Label: "Score", SQL: "row_score", Source: joined(func(b *Breakdown, p *db.Params) string { return b.scores(p, nil) })},
	measureTerm("cost", "mean", fixed("cost")),
	measureTerm("total cost", "sum", fixed("cost")),
	measureTerm("latency", "mean", fixed("latency")),
)

// Language is that of filters on the rows. more finds further terms, and may be nil.
func (b *Breakdown) Language(ctx context.Context, more func(name string) (*metric.Term, error)) metric.Language {
	return metric.Language{Terms: RowTerms, Lookup: func(name string) (*metric.Term, error) {
		if NotInRows(name) == nil && more != nil {
			if term, err := more(name); term != nil || err != nil {
				return term, err
			}
		}
		own := slices.IndexFunc(b.By, func(g *Grouping) bool { return g.Heading == name })
		if measure := b.namedMeasure(ctx, name); own < 0 && measure != nil {
			return measure, nil
		}
		if own < 0 && NotInRows(name) != nil {
			d, err := b.scope.Dimension(ctx, name)
			if err != nil {
				return nil, err
			}
			own = slices.IndexFunc(b.By, func(g *Grouping) bool { return g.Name == d.Name })
		}
		switch {
		case own >= 0:
			return b.By[own].keyTerm(fmt.Sprint("k", own)), nil
		case RowTerms.Find(name) != nil:
			return nil, nil
		}
		return nil, NotInRows(name)
	}}
}

// Given returns a term whose figures were worked out in Go, by the id of the row. The other rows have null.
func Given(of *metric.Term, figures map[uint64]float64) *metric.Term { return given("id", of, figures) }

func given(id string, of *metric.Term, figures map[uint64]float64) *metric.Term {
	ids, values := []uint64{0}, []string{"nan"}
	for id, figure := range figures {
		ids = append(ids, id)
		values = append(values, strconv.FormatFloat(figure, 'e', -1, 64))
	}
	term := *of
	term.SQL = fmt.Sprintf("ifNotFinite(transform(%s, %s, [%s], nan), NULL)", id, db.Numbers(ids), strings.Join(values, ","))
	if term.Flag {
		term.SQL += " != 0"
	}
	return &term
}

// numbered joins a format's texts for the numbers from 0 to under n.
func numbered(format string, n int) string {
	list := make([]string, n)
	for i := range list {
		list[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(list, ", ")
}

// codes lists the columns that hold the codes of a row's keys. Without groupings there is one, which is constant.
func (b *Breakdown) codes() string { return numbered("c%d", max(len(b.By), 1)) }

func (b *Breakdown) id() string { return "cityHash64(" + b.codes() + ")" }

// among returns the condition that a row has one of some ids, or if they are nil any.
func (b *Breakdown) among(ids []uint64) string {
	if ids == nil {
		return db.All()
	}
	return b.id() + " IN " + db.Numbers(ids)
}

func (b *Breakdown) grain() (finest grain) {
	for _, g := range b.By {
		finest = max(finest, g.grain)
	}
	return finest
}

// facts returns a query for the rows of a table expression, each with the codes of its keys. A row of a document that has
// several values of a dimension comes once for each.
func (b *Breakdown) facts(p *db.Params, vs Views, from string) string {
	columns := []string{"*"}
	if len(b.By) == 0 {
		columns = append(columns, "toUInt8(0) AS c0")
	}
	for i, g := range b.By {
		if !g.ofDocuments() {
			columns = append(columns, fmt.Sprintf("%s AS c%d", g.code(p, g.sql(p, vs)), i))
		}
	}
	if b.grain() == valueGrain {
		columns = append(columns, countsOfOutcome)
	}
	sql := "SELECT " + strings.Join(columns, ", ") + " FROM " + from
	for i, g := range b.By {
		if g.ofDocuments() {
			sql = fmt.Sprintf("SELECT * FROM (%s) AS f LEFT JOIN (SELECT %s, c%d FROM (%s) ARRAY JOIN arrayDistinct(arrayMap(v -> %s, list)) AS c%[3]d) AS d USING (%[2]s)",
				sql, g.joinKey(vs), i, g.listsOf(p, vs), g.code(p, "v"))
		}
	}
	return sql
}

// perDocument returns a query with the counts of each row, run and document. keys has more columns to keep apart by.
func (b *Breakdown) perDocument(facts, keys string) string {
	return fmt.Sprintf("SELECT %s, run, doc%s, %s, %s FROM (%s) GROUP BY %[1]s, run, doc%[2]s",
		b.codes(), keys, eachColumn("sum(%[1]s) AS %[1]s", outcomeColumns), documentFlags, facts)
}

// documents is perDocument for the breakdown's own runs.
func (b *Breakdown) documents(p *db.Params) string {
	facts := b.facts(p, b.Views, b.Views.rows(p, b.grain()))
	byField := slices.ContainsFunc(b.By, func(g *Grouping) bool { return g.Name == "field" && len(g.ranked) == len(g.Members) })
	if b.grain() == documentGrain || b.grain() == cellGrain && byField {
		return facts
	}
	return b.perDocument(facts, "")
}

// listing returns the list of rows, the destinations of its columns, and a function that gives the scanned row.
func (b *Breakdown) listing(q RowQuery) (listing, []any, func() *Row) {
	p := &db.Params{}
	from := fmt.Sprintf("SELECT %s, %s AS id, toInt64(sum(documents)) AS documents, %s FROM %s GROUP BY %[1]s", b.codes(), b.id(), summedCounts,
		b.reader.shardwise("SELECT %s, count() AS documents, %s FROM (%s) GROUP BY %[1]s", b.codes(), summedCounts, b.documents(p)))
	join := func(query, key string) {
		from = fmt.Sprintf("SELECT * FROM (%s) AS r LEFT JOIN (%s) AS j USING (%s)", from, query, key)
	}
	var row Row
	var keys []func() *metric.Value
	dest := countsDest(&row.Counts, &row.ID, &row.Documents)
	columns := "id, documents, " + countsForGo
	selected := "*"
	for i, g := range b.By {
		code, text := fmt.Sprint("c", i), fmt.Sprint("t", i)
		if g.hashed() {
			join(fmt.Sprintf("SELECT %s AS %s, any(v) AS %s FROM (%s) ARRAY JOIN list AS v GROUP BY %[2]s", g.code(p, "v"), code, text, g.listsOf(p, b.Views)), code)
		}
		selected += fmt.Sprintf(", %s AS k%d", g.key(code, text), i)
		columns += fmt.Sprint(", k", i)
		into, scanned := g.scanner()
		dest = append(dest, into)
		keys = append(keys, scanned)
	}
	has := map[string]bool{}
	for _, term := range slices.Concat(q.Filter.Terms(), q.Figures, []*metric.Term{q.Order.Term}) {
		if term == nil || has[term.SQL] {
			continue
		}
		if query, isJoined := term.Source.(joined); isJoined {
			join(fmt.Sprintf("SELECT id, figure AS %s FROM (%s)", term.SQL, query(b, p)), "id")
			has[term.SQL] = true
		}
	}
	figures := make([]*float64, len(q.Figures))
	for i, term := range q.Figures {
		columns += ", toNullable(toFloat64(" + term.SQL + "))"
		dest = append(dest, &figures[i])
	}
	l := listing{
		name: "breakdown", columns: columns, owner: "0", owners: []uint32{0}, params: p, groups: true,
		from:  fmt.Sprintf("(SELECT %s FROM (%s)) WHERE %s", selected, from, q.Filter.SQL(p.Bind)),
		order: q.Order.then(cmp.Or(numbered("k%d", len(b.By)), "id")),
	}
	return l, dest, func() *Row {
		scanned := row
		for _, key := range keys {
			scanned.Keys = append(scanned.Keys, key())
		}
		scanned.Figures = slices.Clone(figures)
		clear(figures)
		return &scanned
	}
}

// Rows returns a page of rows.
func (b *Breakdown) Rows(ctx context.Context, q RowQuery) (*Page[*Row], error) {
	l, dest, row := b.listing(q)
	result, err := pages(ctx, b.reader, l, q.Window, dest, row)
	return result[0], err
}

// EachRow calls visit for all rows, whatever the query's window.
func (b *Breakdown) EachRow(ctx context.Context, q RowQuery, visit func(*Row) error) error {
	l, dest, row := b.listing(q)
	st := b.reader.grouping("export a breakdown", l.params, "SELECT %s FROM %s ORDER BY %s", l.columns, l.from, l.order)
	st.Bulk = true
	st.Settings["max_bytes_before_external_sort"] = mostBytesSorted
	return b.reader.db.Each(ctx, st, dest, func() error { return visit(row()) })
}

// RowsByField returns a page of rows for each of some fields. The first grouping must be by field.
func (b *Breakdown) RowsByField(ctx context.Context, fields []taxonomy.ID, q RowQuery) (map[uint32]*Page[*Row], error) {
	l, dest, row := b.listing(q)
	ids := make([]uint64, len(b.By[0].ranked))
	for i, m := range slices.Backward(b.By[0].Members) {
		ids[b.By[0].ranks[i]-1] = m.Code
	}
	l.owner = db.Numbers(ids) + "[c0]"
	l.owners = widen(fields)
	l.from += " AND " + l.owner + " IN " + db.Numbers(fields)
	return pages(ctx, b.reader, l, q.Window, dest, row)
}

// Labels returns a row's keys as text.
func (b *Breakdown) Labels(row *Row) []*string {
	labels := make([]*string, len(b.By))
	for i, g := range b.By {
		labels[i] = g.Label(row.Keys[i])
	}
	return labels
}

// Only returns the condition that selects a row among those of the breakdown's runs.
func (b *Breakdown) Only(row *Row) *metric.Filter {
	only := b.Views.only()
	for i, g := range b.By {
		only = metric.And(only, g.Only(row.Keys[i]))
	}
	return only
}

// ofRun returns the value that a dimension of runs has in one.
func (b *Breakdown) ofRun(v View, dimension string) metric.Value {
	return map[string]metric.Value{
		"run": {Number: float64(v.Number)}, "version": {Number: float64(v.Version)}, "model": {Text: b.scope.node.ModelOf(v.Run)},
	}[dimension]
}

// pools reports whether a row may have several runs.
func (b *Breakdown) pools() bool {
	return len(b.Views) > 1 && !slices.ContainsFunc(b.By, func(g *Grouping) bool {
		distinct := map[metric.Value]bool{}
		for _, v := range b.Views {
			distinct[b.ofRun(v, g.Name)] = true
		}
		return g.edges == nil && len(distinct) == len(b.Views)
	})
}

// RunsOf returns the views that a row pools.
func (b *Breakdown) RunsOf(row *Row) Views {
	return slices.DeleteFunc(slices.Clone(b.Views), func(v View) bool {
		for i, g := range b.By {
			if g.Of == OfRun && !g.Only(row.Keys[i]).HoldsFor(func(t *metric.Term) []metric.Value { return []metric.Value{b.ofRun(v, t.Name)} }) {
				return true
			}
		}
		return false
	})
}
