package query

import (
	"context"
	"fmt"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Slice is the documents that have one tag.
type Slice struct {
	Tag           string
	DocumentCount int64
	Metrics       metric.Counts
}

// Rating returns that of the slice's F1.
func (s *Slice) Rating() *metric.Rating { return metric.Rate(s.Metrics.F1()) }

// Slices returns a page of slices for each of some fields of the view's run, or under 0 for the run if fields is nil.
// The query searches their tags.
func (r *Reader) Slices(ctx context.Context, v View, fields []taxonomy.ID, q DocumentQuery) (map[uint32]*Page[*Slice], error) {
	p := &db.Params{}
	tagged := "document_totals WHERE notEmpty(tags) AND " + v.documents(p)
	rows, owners := fmt.Sprintf("SELECT 0 AS field, tags, %s FROM %s", countColumns, tagged), []uint32{0}
	if fields != nil {
		rows, owners = fmt.Sprintf("SELECT field, tags, %s FROM (SELECT * FROM cells WHERE %s AND field IN %s) AS c JOIN (SELECT doc, tags FROM %s) AS d USING doc",
			countColumns, v.committed(), db.Numbers(fields), tagged), widen(fields)
	}
	conditions := []string{q.Filter.SQL(p.Bind)}
	if q.Search != "" {
		conditions = append(conditions, db.Contains(p, "tag", q.Search))
	}
	var row Slice
	return pages(ctx, r, listing{
		name: "slices", columns: "tag, documents, " + countsForGo, owner: "field", owners: owners, order: q.Order.then("tag"), params: p,
		from: fmt.Sprintf("(SELECT field, tag, toInt64(sum(documents)) AS documents, %s FROM %s ARRAY JOIN arrayDistinct(tags) AS tag GROUP BY field, tag) WHERE %s",
			summedCounts, r.shardwise("SELECT field, tags, count() AS documents, %s FROM (%s) GROUP BY field, tags", summedCounts, rows), db.All(conditions...)),
	}, q.Window, countsDest(&row.Metrics, &row.Tag, &row.DocumentCount), func() *Slice { return new(row) })
}
