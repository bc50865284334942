package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/value"
)

// Suggestion is a value of a dimension, to complete a condition with.
type Suggestion struct {
	Text, Only    string
	DocumentCount int64
}

// Suggest returns the values of a dimension that contain a text, those of most documents first.
func (s *Scope) Suggest(ctx context.Context, name, search string, limit int) ([]Suggestion, error) {
	d, err := s.Dimension(ctx, name)
	if err != nil {
		return nil, err
	}
	g := groupingOf(d)
	var rows []*Row
	switch {
	case s.views != nil:
		rows, err = s.suggestInRuns(ctx, g, search, limit)
	case d.Members != nil:
		rows = suggestMembers(g, search)
	default:
		rows, err = s.suggestInDataset(ctx, g, search, limit)
	}
	var suggestions []Suggestion
	for _, row := range rows[:min(len(rows), limit)] {
		suggestions = append(suggestions, Suggestion{*g.Label(row.Keys[0]), g.Only(row.Keys[0]).String(), row.Documents})
	}
	return suggestions, err
}

// searchIn returns the condition that a key, as it is shown, contains a text.
func searchIn(g *Grouping, key, search string) *metric.Filter {
	term := g.keyTerm(key)
	switch {
	case g.Kind == value.Date:
		term.SQL = "toString(addDays(toDate32('1970-01-01'), toInt32(" + key + ")))"
	case !g.Textual():
		term.SQL = "toString(" + key + ")"
	}
	return metric.Test(term, metric.Contains, metric.Value{Text: search})
}

func (s *Scope) suggestInRuns(ctx context.Context, g *Grouping, search string, limit int) ([]*Row, error) {
	if g.Of != OfValue || !g.Textual() || g.Members != nil {
		return commonest(ctx, s.Breakdown(nil, g), search, limit)
	}
	// There are millions of such texts, so those to count are chosen first: by the search, or in the first documents.
	b := s.Breakdown(metric.Test(&g.Term, metric.Contains, metric.Value{Text: search}), g)
	const firstDocuments = 2000
	if search != "" || !slices.ContainsFunc(s.views, func(v View) bool { return v.Summary.Documents > firstDocuments }) {
		return commonest(ctx, b, search, limit)
	}
	for i, v := range b.Views {
		b.Views[i].within = fmt.Sprintf(" AND doc IN (SELECT doc FROM document_totals WHERE %s ORDER BY doc LIMIT %d)", v.committed(), firstDocuments)
	}
	rows, err := commonest(ctx, b, search, limit)
	if len(rows) == 0 {
		return nil, err
	}
	var texts []string
	for _, row := range rows {
		texts = append(texts, row.Keys[0].Text)
	}
	return commonest(ctx, s.Breakdown(metric.OneOf(&g.Term, texts), g), search, limit)
}

func commonest(ctx context.Context, b *Breakdown, search string, limit int) ([]*Row, error) {
	page, err := b.Rows(ctx, RowQuery{
		Filter: searchIn(b.By[0], "k0", search), Order: Order{Term: RowTerms.Find("documents"), Descending: true}, Window: Window{Limit: limit},
	})
	if err != nil {
		return nil, err
	}
	return page.Items, nil
}

func suggestMembers(g *Grouping, search string) []*Row {
	rows := make([]*Row, len(g.ranked))
	for i := range rows {
		rows[i] = &Row{Keys: []*metric.Value{&g.ranked[i]}}
	}
	for _, rank := range g.ranks {
		rows[rank-1].Documents++
	}
	slices.SortStableFunc(rows, func(a, b *Row) int { return cmp.Compare(b.Documents, a.Documents) })
	return slices.DeleteFunc(rows, func(row *Row) bool {
		return !strings.Contains(strings.ToLower(*g.Label(row.Keys[0])), strings.ToLower(search))
	})
}

func (s *Scope) suggestInDataset(ctx context.Context, g *Grouping, search string, limit int) (rows []*Row, err error) {
	p := &db.Params{}
	from, _ := present(p, []DatasetView{{Dataset: s.dataset}})
	lists := "SELECT [id] AS list FROM " + from
	if g.lists != nil {
		lists = "SELECT list FROM (" + g.listsOf(p, nil) + ") WHERE doc IN (SELECT doc FROM " + from + ")"
	}
	dest, key := g.scanner()
	var documents int64
	err = s.reader.db.Each(ctx, s.reader.grouping("values of a dimension", p,
		"SELECT toNullable(v), toInt64(count()) AS documents FROM (%s) ARRAY JOIN arrayDistinct(list) AS v WHERE %s GROUP BY v ORDER BY documents DESC, v LIMIT %d",
		lists, searchIn(g, "v", search).SQL(p.Bind), limit,
	), []any{dest, &documents}, func() error {
		rows = append(rows, &Row{Keys: []*metric.Value{key()}, Documents: documents})
		return nil
	})
	return rows, err
}
