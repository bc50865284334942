package store

import (
	"context"
	"fmt"

	"github.com/fieldscore/fieldscore/internal/metric"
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

// Slices returns a page of slices for each of some fields of the view's one run, or under 0 for the run if fields is nil.
// The query searches their tags.
func (s *Store) Slices(ctx context.Context, v View, fields []taxonomy.ID, q DocumentQuery) (map[uint32]*Page[*Slice], error) {
	p := &params{}
	tagged := "document_totals WHERE notEmpty(tags) AND " + v.documents(p)
	rows, owners := fmt.Sprintf("SELECT 0 AS field, tags, %s FROM %s", countColumns, tagged), []uint32{0}
	if fields != nil {
		rows, owners = fmt.Sprintf("SELECT field, tags, %s FROM (SELECT * FROM cells WHERE %s AND field IN %s) AS c JOIN (SELECT doc, tags FROM %s) AS d USING doc",
			countColumns, v.committed(), numbers(fields), tagged), widen(fields)
	}
	conditions := []string{q.Filter.SQL(p.bind)}
	if q.Search != "" {
		conditions = append(conditions, contains(p, "tag", q.Search))
	}
	var row Slice
	return pages(ctx, s, listing{
		name: "slices", columns: "tag, documents, " + countsForGo, owner: "field", owners: owners, order: q.Order.then("tag"), params: p,
		from: fmt.Sprintf("(SELECT field, tag, toInt64(sum(documents)) AS documents, %s FROM %s ARRAY JOIN arrayDistinct(tags) AS tag GROUP BY field, tag) WHERE %s",
			summedCounts, s.shardwise("SELECT field, tags, count() AS documents, %s FROM (%s) GROUP BY field, tags", summedCounts, rows), all(conditions...)),
	}, q.Window, countsDest(&row.Metrics, &row.Tag, &row.DocumentCount), func() *Slice { return new(row) })
}

// ConfidenceLevels is the level of a confidence of 1. Others are rounded down to a whole level, and none is -1.
const ConfidenceLevels = 10_000

// ConfidenceCount is what has one level of confidence.
type ConfidenceCount struct {
	Level int16
	// Values are predicted, and some of them Correct.
	Values, Correct int64
	// Documents have no predicted value at a lower level. At level -1 are also those with annotated values alone.
	Documents int64
	// WrongDocuments are those of them that have an error, a missed value included.
	WrongDocuments int64
}

// ConfidenceCounts returns the levels in use, lowest first, for each of some fields of the view's one run, or under 0
// for the run if fields is nil. It is empty if none of them has a confidence.
func (s *Store) ConfidenceCounts(ctx context.Context, v View, fields []taxonomy.ID) (map[taxonomy.ID][]ConfidenceCount, error) {
	return Cached(ctx, s, fmt.Sprint("confidence ", v.Key(), fields), func(ctx context.Context) (map[taxonomy.ID][]ConfidenceCount, int, error) {
		p := &params{}
		item, from := "toUInt16(0)", "outcomes WHERE outcome != 'CORRECT_MISSING' AND "+v.where(p)
		if fields != nil {
			item, from = "field", from+" AND field IN "+numbers(fields)
		}
		var confident bool
		err := s.one(ctx, statement{name: "any confidence", params: p, sql: "SELECT true FROM " + from + " AND confidence >= 0 LIMIT 1"}, &confident)
		if err != nil || !confident {
			return nil, 0, err
		}
		// The small addend undoes the rounding of a Float32, in which 0.9 is a little less.
		level := fmt.Sprintf("toInt16(greatest(floor(confidence * %d + 0.002), -1))", ConfidenceLevels)
		type place struct {
			item  taxonomy.ID
			level int16
		}
		var (
			result    = map[taxonomy.ID][]ConfidenceCount{}
			positions = map[place]int{}
			id        taxonomy.ID
			row       ConfidenceCount
		)
		err = s.each(ctx, statement{name: "confidence of values", params: p, sql: fmt.Sprintf(`
			SELECT %s AS item, if(outcome = 'MISSED', -1, %s) AS level, toInt64(countIf(outcome != 'MISSED')), toInt64(countIf(outcome = 'CORRECT'))
			FROM %s GROUP BY item, level ORDER BY level`, item, level, from,
		)}, []any{&id, &row.Level, &row.Values, &row.Correct}, func() error {
			positions[place{id, row.Level}] = len(result[id])
			result[id] = append(result[id], row)
			return nil
		})
		if err != nil {
			return nil, 0, err
		}
		// Doubt is 1 for a missed value, and from 2 up as a predicted value's level falls.
		doubts := byDocument([]Side{{Scored: v.Runs[0]}}, item, from, "max", fmt.Sprintf("toInt16(if(outcome = 'MISSED', 1, %d - %s))", ConfidenceLevels+2, level),
			"toUInt8(outcome != 'CORRECT')")
		err = s.each(ctx, s.grouping("confidence of documents", p,
			"SELECT item, toInt16(if(doubt = 1, -1, %d - doubt)) AS lowest, toInt64(sum(documents)), toInt64(sum(wrong)) FROM %s GROUP BY item, lowest",
			ConfidenceLevels+2,
			s.shardwise("SELECT item, value_0_0 AS doubt, count() AS documents, sum(value_0_1) AS wrong FROM %s WHERE doubt > 0 GROUP BY item, doubt", doubts),
		), []any{&id, &row.Level, &row.Documents, &row.WrongDocuments}, func() error {
			count := &result[id][positions[place{id, row.Level}]]
			count.Documents = row.Documents
			count.WrongDocuments = row.WrongDocuments
			return nil
		})
		return result, 64 * len(positions), err
	})
}
