package query

import (
	"context"
	"fmt"

	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// ErrorCount is a number of a field's errors that are alike.
type ErrorCount struct {
	Kind       score.Kind
	Reason     value.Reason
	OtherField taxonomy.ID
	// Unpaired is set if they lie in rows that have no partner, and Unanswered if in documents that have no prediction.
	Unpaired, Unanswered bool
	Count                int64
}

// ErrorCounts returns the errors of each field of the view's run. Each shard gives its own counts.
func (r *Reader) ErrorCounts(ctx context.Context, v View) (map[taxonomy.ID][]ErrorCount, error) {
	return Cached(ctx, r, "errors "+v.Key(), func(ctx context.Context) (map[taxonomy.ID][]ErrorCount, int, error) {
		var (
			p      = &db.Params{}
			result = map[taxonomy.ID][]ErrorCount{}
			field  taxonomy.ID
			row    ErrorCount
			size   int
		)
		err := r.db.Each(ctx, db.Statement{Name: "count errors", Params: p, SQL: "SELECT * FROM " + r.shardwise(`
			SELECT field, toUInt8(outcome) AS kind, reason, other_field, toBool((annotated_row = 0) != (predicted_row = 0)) AS unpaired,
				toBool(doc IN (SELECT doc FROM document_totals WHERE %s AND status != 'PREDICTED')) AS unanswered, toInt64(count()) AS errors
			FROM %s AND %s GROUP BY field, outcome, reason, other_field, unpaired, unanswered`, v.committed(), v.rows(p, valueGrain), isError,
		)}, []any{&field, (*uint8)(&row.Kind), (*uint8)(&row.Reason), &row.OtherField, &row.Unpaired, &row.Unanswered, &row.Count}, func() error {
			result[field], size = append(result[field], row), size+32
			return nil
		})
		return result, size, err
	})
}

// WrongPair is an annotation, empty for an extra value, and a wrong prediction, empty for a missed one.
type WrongPair struct {
	Annotated, Predicted string
	Reason               value.Reason
	Count                int64
}

// WrongPairsKept is how many pairs WrongPairs gives of a field for each kind of error: enough for a mapping
// of all states or currencies.
const WrongPairsKept = 100

// WrongPairs returns the most frequent wrong pairs of some fields of the view's run.
func (r *Reader) WrongPairs(ctx context.Context, v View, fields []taxonomy.ID) (map[taxonomy.ID][]WrongPair, error) {
	return Cached(ctx, r, fmt.Sprint("wrong pairs ", v.Key(), fields), func(ctx context.Context) (map[taxonomy.ID][]WrongPair, int, error) {
		var (
			p      = &db.Params{}
			result = map[taxonomy.ID][]WrongPair{}
			field  taxonomy.ID
			row    WrongPair
			size   int
		)
		// The pairs are ranked by 40 bits of a hash, so that only the texts of the first are grouped and sorted. Ties go
		// by hash too: that is a fair sample of the pairs that occur once, where the alphabet's first are not.
		const hash = "bitShiftRight(cityHash64(field, annotated, predicted), 24)"
		from := fmt.Sprintf("%s AND field IN %s AND %s", v.rows(p, valueGrain), db.Numbers(fields), isError)
		err := r.db.Each(ctx, r.grouping("wrong pairs", p, `
			SELECT field, annotated, predicted, min(reason), toInt64(count()) AS n FROM %[1]s AND %[2]s IN (
				SELECT bitAnd(arrayJoin(groupArraySorted(%[3]d)(bitShiftLeft(bitNot(toUInt64(least(uses, 0xFFFFFF))), 40) + hash)), 0xFFFFFFFFFF)
				FROM (SELECT field, outcome, %[2]s AS hash, count() AS uses FROM %[1]s GROUP BY field, outcome, hash) GROUP BY field, outcome)
			GROUP BY field, annotated, predicted ORDER BY field, n DESC, %[2]s, annotated, predicted`, from, hash, WrongPairsKept,
		), []any{&field, &row.Annotated, &row.Predicted, (*uint8)(&row.Reason), &row.Count}, func() error {
			result[field], size = append(result[field], row), size+64+len(row.Annotated)+len(row.Predicted)
			return nil
		})
		return result, size, err
	})
}

// FieldText is a text in one field.
type FieldText struct {
	Field taxonomy.ID
	Text  string
}

// TextUses counts how often each text is annotated, or predicted for some annotation, in its field of the view's run.
func (r *Reader) TextUses(ctx context.Context, v View, wanted []FieldText) (map[FieldText]int64, error) {
	result := map[FieldText]int64{}
	if len(wanted) == 0 {
		return result, nil
	}
	fields, texts := make([]taxonomy.ID, len(wanted)), make([]string, len(wanted))
	for i, w := range wanted {
		fields[i], texts[i] = w.Field, w.Text
	}
	var (
		p    = &db.Params{}
		at   FieldText
		uses int64
	)
	return result, r.db.Each(ctx, db.Statement{Name: "uses of texts", Params: p, SQL: fmt.Sprintf(`
		SELECT field, text, toInt64(count()) FROM (SELECT field, annotated, predicted FROM %s AND field IN %s AND annotated != '')
		ARRAY JOIN [annotated, predicted] AS text WHERE %s GROUP BY field, text`, v.rows(p, valueGrain), db.Numbers(fields), db.OneOf(p, "text", texts),
	)}, []any{&at.Field, &at.Text, &uses}, func() error {
		result[at] = uses
		return nil
	})
}
