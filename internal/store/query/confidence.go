package query

import (
	"context"
	"fmt"

	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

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

// ConfidenceCounts returns the levels in use, lowest first, for each of some fields of the view's run, or under 0
// for the run if fields is nil. It is empty if none of them has a confidence.
func (r *Reader) ConfidenceCounts(ctx context.Context, v View, fields []taxonomy.ID) (map[taxonomy.ID][]ConfidenceCount, error) {
	return Cached(ctx, r, fmt.Sprint("confidence ", v.Key(), fields), func(ctx context.Context) (map[taxonomy.ID][]ConfidenceCount, int, error) {
		p := &db.Params{}
		item, from := "toUInt16(0)", v.rows(p, valueGrain)+" AND outcome != 'CORRECT_MISSING'"
		if fields != nil {
			item, from = "field", from+" AND field IN "+db.Numbers(fields)
		}
		confident, err := r.anyConfidence(ctx, p, from)
		if err != nil || !confident {
			return nil, 0, err
		}
		level := confidenceLevel("confidence")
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
		err = r.db.Each(ctx, db.Statement{Name: "confidence of values", Params: p, SQL: fmt.Sprintf(`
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
		doubts := byDocument([]Side{{View: v}}, item, from, "max", fmt.Sprintf("toInt16(if(outcome = 'MISSED', 1, %d - %s))", ConfidenceLevels+2, level),
			"toUInt8(outcome != 'CORRECT')")
		err = r.db.Each(ctx, r.grouping("confidence of documents", p,
			"SELECT item, toInt16(if(doubt = 1, -1, %d - doubt)) AS lowest, toInt64(sum(documents)), toInt64(sum(wrong)) FROM %s GROUP BY item, lowest",
			ConfidenceLevels+2,
			r.shardwise("SELECT item, value_0_0 AS doubt, count() AS documents, sum(value_0_1) AS wrong FROM %s WHERE doubt > 0 GROUP BY item, doubt", doubts),
		), []any{&id, &row.Level, &row.Documents, &row.WrongDocuments}, func() error {
			count := &result[id][positions[place{id, row.Level}]]
			count.Documents = row.Documents
			count.WrongDocuments = row.WrongDocuments
			return nil
		})
		return result, 64 * len(positions), err
	})
}

// anyConfidence is quick, since the table has an index for it.
func (r *Reader) anyConfidence(ctx context.Context, p *db.Params, outcomes string) (found bool, err error) {
	err = r.db.One(ctx, db.Statement{Name: "any confidence", Params: p, SQL: "SELECT true FROM " + outcomes + " AND confidence >= 0 LIMIT 1"}, &found)
	return found, err
}

// confidenceLevel has a small addend that undoes the rounding of a Float32, in which 0.9 is a little less.
func confidenceLevel(confidence string) string {
	return fmt.Sprintf("toInt16(greatest(floor(%s * %d + 0.002), -1))", confidence, ConfidenceLevels)
}

// DocumentLevels returns the documents whose predicted values all have a confidence, by the lowest of those, highest
// first. Values and Correct count all their predicted values.
func (r *Reader) DocumentLevels(ctx context.Context, v View) ([]ConfidenceCount, error) {
	return Cached(ctx, r, "document levels "+v.Key(), func(ctx context.Context) (levels []ConfidenceCount, _ int, err error) {
		p := &db.Params{}
		from := v.rows(p, valueGrain)
		if confident, err := r.anyConfidence(ctx, p, from); err != nil || !confident {
			return nil, 0, err
		}
		var row ConfidenceCount
		err = r.db.Each(ctx, r.grouping("lowest confidences", p,
			"SELECT level, toInt64(sum(given)), toInt64(sum(right)), toInt64(count()), toInt64(sum(wrong)) FROM %s GROUP BY level ORDER BY level DESC",
			r.shardwise(`SELECT %s AS level, countIf(%s) AS given, countIf(outcome = 'CORRECT') AS right, max(%s) AS wrong FROM %s GROUP BY doc HAVING given > 0 AND level >= 0`,
				confidenceLevel("minIf(confidence, "+isPredicted+")"), isPredicted, isError, from),
		), []any{&row.Level, &row.Values, &row.Correct, &row.Documents, &row.WrongDocuments}, func() error {
			levels = append(levels, row)
			return nil
		})
		return levels, 40 * len(levels), err
	})
}
