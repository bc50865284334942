package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Level is what a document's outcomes are counted by.
type Level string

// The levels.
const (
	ByField Level = "field"
	ByGroup Level = "group"
	ByRun   Level = "run"
)

// Alike is a number of documents that have the same counts. Before is zero in a sample of one run.
type Alike struct {
	Before, After metric.Counts
	Documents     int64
}

// words returns the expressions that pack a row's counts of outcomes into as few numbers as hold them. Summing and
// grouping by one number a side is much quicker than by six.
func (m *Sample) words() (words []string) {
	for columns := range slices.Chunk(outcomeColumns, m.perWord()) {
		terms := make([]string, len(columns))
		for i, column := range columns {
			terms[i] = fmt.Sprintf("%s * toUInt64(%d)", column, uint64(1)<<(i*m.width))
		}
		words = append(words, strings.Join(terms, " + "))
	}
	return words
}

func (m *Sample) perWord() int { return 64 / max(m.width, 1) }

// unpack returns the counts of one document.
func (m *Sample) unpack(words []uint64) (c metric.Counts) {
	for i := range outcomeColumns {
		c[i] = int64(words[i/m.perWord()] >> (i % m.perWord() * m.width) & (1<<m.width - 1))
	}
	flags := c[len(outcomeColumns):]
	flags[0], flags[1] = min(c.TotalErrors(), 1), min(c.AnnotatedValues(), 1)
	return c
}

// byDocument returns a query with a row for each item and document, which has the columns item and, for each side
// and value, value_SIDE_N. It folds the values into an array for each block of documents, which takes half the time
// of a hash table with a key for each cell. Hence there are rows of zeros for documents that are not there.
func byDocument(sides []Side, item, from, fold string, values ...string) string {
	const block = 64
	slot := fmt.Sprintf("bitAnd(doc, %d)", block-1)
	if len(sides) > 1 {
		slot += fmt.Sprintf(" + %d * (%s)", block, sides[1].is())
	}
	var folds, parts, names []string
	for i, value := range values {
		folds = append(folds, fmt.Sprintf("%sResample(0, %d, 1)(%s, toUInt8(%s)) AS block%d", fold, block*len(sides), value, slot, i))
		for side := range sides {
			name, start := fmt.Sprintf("value_%d_%d", side, i), 1
			if len(sides) > 1 && sides[side].ID == sides[1].ID { // a run can be its own baseline
				start += block
			}
			parts, names = append(parts, fmt.Sprintf("arraySlice(block%d, %d, %d) AS %s", i, start, block, name)), append(names, name)
		}
	}
	return fmt.Sprintf("(SELECT item, %s FROM (SELECT %s AS item, %s FROM %s GROUP BY item, intDiv(doc, %d)) ARRAY JOIN %s)",
		strings.Join(names, ", "), item, strings.Join(folds, ", "), from, block, strings.Join(parts, ", "))
}

// Histogram returns the distinct counts of the sample's documents for each field or group, or under 0 for the run.
// Groups are the run's on both sides. A document without outcomes there is left out.
func (r *Reader) Histogram(ctx context.Context, m *Sample, level Level) (map[taxonomy.ID][]Alike, error) {
	p := &db.Params{}
	item, from := "field", m.rows(p, cellGrain)
	switch level {
	case ByGroup:
		fields, groups := []taxonomy.ID{0}, []taxonomy.ID{0}
		for _, field := range m.run.Index.Fields {
			fields, groups = append(fields, field.ID), append(groups, field.Group.ID)
		}
		item = fmt.Sprintf("toUInt16(transform(field, %s, %s, 0))", db.Numbers(fields), db.Numbers(groups))
	case ByRun:
		item = "toUInt16(0)"
		from = m.rows(p, documentGrain)
	}
	var names []string
	for side := range m.sides {
		for i := range m.words() {
			names = append(names, fmt.Sprintf("value_%d_%d", side, i))
		}
	}
	rows := byDocument(m.sides, item, from, "sum", m.words()...)
	var (
		id        taxonomy.ID
		documents uint64
		words     = make([]uint64, len(names))
		dest      = []any{&id, &documents}
		// packed has each row's documents and words. An Alike is too large for a list that is still growing.
		packed = map[taxonomy.ID][]uint64{}
	)
	for i := range words {
		dest = append(dest, &words[i])
	}
	// The order is fixed, so that sums of floats made from the result are too.
	err := r.db.Each(ctx, r.grouping("counts by "+string(level), p,
		"SELECT item, sum(documents), %s FROM %s GROUP BY item, %[1]s ORDER BY %[1]s", strings.Join(names, ", "),
		r.shardwise("SELECT item, count() AS documents, %s FROM %s GROUP BY item, %[1]s HAVING (%[3]s)",
			strings.Join(names, ", "), rows, strings.Join(names, " != 0 OR ")+" != 0"),
	), dest, func() error {
		packed[id] = append(append(packed[id], documents), words...)
		return nil
	})
	result := map[taxonomy.ID][]Alike{}
	perSide := len(words) / len(m.sides)
	for id, numbers := range packed {
		list := make([]Alike, 0, len(numbers)/(1+len(words)))
		for row := range slices.Chunk(numbers, 1+len(words)) {
			alike := Alike{Documents: int64(row[0]), After: m.unpack(row[len(row)-perSide:])}
			if len(m.sides) > 1 {
				alike.Before = m.unpack(row[1:])
			}
			list = append(list, alike)
		}
		result[id] = list
	}
	return result, err
}

// ScoreSpread describes the score, or its change, with each document left out in turn.
type ScoreSpread struct {
	// Variance is that of the population of those values. It is NaN if one of them is null.
	Variance float64
	// Documents have a value on some side. Differing ones have another numerator or denominator of some field's F1.
	Documents, Differing int64
}

// ScoreSpread takes the sums of each field over the sample, one map for each side, the baseline's first.
func (r *Reader) ScoreSpread(ctx context.Context, m *Sample, totals ...map[taxonomy.ID]metric.Counts) (spread ScoreSpread, err error) {
	var slots int
	for _, side := range totals {
		for id := range side {
			slots = max(slots, int(id))
		}
	}
	numerators, denominators := make([]uint64, slots*len(totals)), make([]uint64, slots*len(totals))
	var moves []string
	for i, side := range totals {
		var fields int
		var score float64
		for id := range slots {
			counts := side[taxonomy.ID(id+1)]
			numerators[i*slots+id], denominators[i*slots+id] = uint64(metric.F1.Numerator.Of(counts)), uint64(metric.F1.Denominator.Of(counts))
			if f1 := counts.F1(); f1 != nil {
				fields, score = fields+1, score+*f1
			}
		}
		if fields == 0 {
			return spread, nil
		}
		// Without the document, the F1 of its fields sum to value 0 more, and some of them are null.
		lost := fmt.Sprintf("bitAnd(value_%d_1, 65535)", i)
		moves = append(moves, fmt.Sprintf("if(%s = %d, nan, (value_%d_0 + %[1]s * %[4]v) / (%[2]d - %[1]s))", lost, fields, i, score/float64(fields)))
	}
	p, last := &db.Params{}, len(totals)-1
	slices.Reverse(moves)
	cells := fmt.Sprintf(`(SELECT run, doc, field, toUInt64%s AS num, %s AS den, field + %d * (%s) AS slot,
			toFloat64(%s[slot]) AS all_num, toFloat64(%s[slot]) AS all_den, all_den - den AS rest
		FROM %s AND den > 0)`,
		metric.F1.Numerator.SQL(""), metric.F1.Denominator.SQL(""), slots*last, m.sides[last].is(), db.Numbers(numerators), db.Numbers(denominators), m.rows(p, cellGrain))
	// The second value counts the fields that become null in its low 16 bits. The others tell documents' counts apart.
	documents := byDocument(m.sides, "toUInt8(0)", cells, "sum", "100 * (if(rest > 0, (all_num - num) / rest, 0) - all_num / all_den)",
		"bitShiftLeft(intHash64(bitShiftLeft(toUInt64(field), 48) + bitShiftLeft(num, 24) + den), 16) + (rest = 0)")
	err = r.db.One(ctx, r.grouping("spread of the score", p, "SELECT varPopStable(move), toInt64(count()), toInt64(countIf(differs)) FROM %s", r.shardwise(
		"SELECT %s AS move, bitShiftRight(bitXor(value_0_1, value_%d_1), 16) != 0 AS differs FROM %s WHERE bitOr(value_0_1, value_%[2]d_1) != 0",
		strings.Join(moves, " - "), last, documents),
	), &spread.Variance, &spread.Documents, &spread.Differing)
	return spread, err
}
