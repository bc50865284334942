package query

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/value"
)

// scores returns a query for the score of some rows, or if ids is nil of all.
func (b *Breakdown) scores(p *db.Params, ids []uint64) string {
	from := b.Views.rows(p, max(b.grain(), cellGrain))
	if b.grain() < valueGrain && b.Views.only() == nil && !slices.ContainsFunc(b.By, (*Grouping).ofDocuments) {
		from = "(SELECT *, item AS field FROM " + b.Views.items(p, ItemQuery{}) + ")"
	}
	summed := eachColumn("sum(%[1]s) AS %[1]s", outcomeColumns)
	return fmt.Sprintf("SELECT id, %s AS figure FROM (SELECT id, %s FROM %s GROUP BY id, field) GROUP BY id", mean(metric.F1.SQL("")), summed,
		b.reader.shardwise("SELECT %s AS id, field, %s FROM (%s) WHERE %s GROUP BY id, field", b.id(), summed, b.facts(p, b.Views, from), b.among(ids)))
}

// Scores returns the mean of the fields' F1 in each of some rows.
func (b *Breakdown) Scores(ctx context.Context, ids []uint64) (map[uint64]*float64, error) {
	p := &db.Params{}
	result := map[uint64]*float64{}
	var id uint64
	var score *float64
	return result, b.reader.db.Each(ctx, b.reader.grouping("scores of rows", p, "%s", b.scores(p, ids)), []any{&id, &score}, func() error {
		result[id] = take(&score)
		return nil
	})
}

// measured returns a table expression with the columns id and x: a row for each value that a dimension has in some rows.
func (b *Breakdown) measured(p *db.Params, d *Dimension, ids []uint64) string {
	measured := groupingOf(d)
	finer := *b
	finer.By = append(slices.Clip(b.By), measured)
	var rows string
	if d.Of == OfValue {
		rows = finer.facts(p, b.Views, b.Views.rows(p, valueGrain))
	} else {
		rows = finer.documents(p)
	}
	code := fmt.Sprint("c", len(b.By))
	id := b.id()
	among := b.among(ids)
	if len(b.By) == 0 {
		id = "cityHash64(toUInt8(0))"
		among = db.All()
	}
	return b.reader.shardwise("SELECT %s AS id, assumeNotNull(%s) AS x FROM (%s) WHERE %s != 0 AND %s", id, measured.key(code, ""), rows, code, among)
}

// Measure sums up a numeric dimension. Its percentiles are exact, by nearest rank.
type Measure struct {
	Count                                   int64
	Sum, Mean, Min, P50, P90, P95, P99, Max float64
}

// Measures returns that of a dimension in each of some rows that has a value of it.
func (b *Breakdown) Measures(ctx context.Context, name string, ids []uint64) (map[uint64]*Measure, error) {
	d, err := b.scope.Dimension(ctx, metric.UnquoteName(strings.TrimSpace(name)))
	if err == nil {
		err = d.Need("a measure", value.Number)
	}
	if err != nil {
		return nil, err
	}
	var (
		p      = &db.Params{}
		result = map[uint64]*Measure{}
		id     uint64
		count  int64
		sum    float64
		ranked []float64
	)
	return result, b.reader.db.Each(ctx, b.reader.grouping("measures of rows", p,
		"WITH arraySort(groupArray(x)) AS sorted SELECT id, toInt64(count()), sumKahan(x), arrayPushFront(%s, min(x)) FROM %s GROUP BY id",
		nearestRanks("sorted"), b.measured(p, d, ids),
	), []any{&id, &count, &sum, &ranked}, func() error {
		if math.IsInf(sum, 0) || math.IsNaN(sum) {
			return fault.New(fault.LimitExceeded, "the values of %.200q are too large to add up", d.Name)
		}
		result[id] = &Measure{
			Count: count, Sum: value.WithoutNoise(sum), Mean: value.WithoutNoise(sum / float64(count)),
			Min: ranked[0], P50: ranked[1], P90: ranked[2], P95: ranked[3], P99: ranked[4], Max: ranked[5],
		}
		return nil
	})
}

// Histograms returns the distinct counts of the documents of some rows, or if ids is nil of all. The runs that a row
// pools are summed within each document. With samples, each of one run and its baseline, it has those documents
// alone, and a baseline's document has the keys that it has in the run.
func (b *Breakdown) Histograms(ctx context.Context, ids []uint64, samples []*Sample) (map[uint64][]Alike, error) {
	p := &db.Params{}
	parts := []string{"SELECT *, false AS in_before, true AS in_after FROM (" + b.documents(p) + ")"}
	if samples != nil {
		parts = nil
	}
	for _, m := range samples {
		sides := fmt.Sprintf("(SELECT * EXCEPT run, toUInt32(%d) AS run FROM (SELECT *, %s AS in_before, %s AS in_after FROM %s))",
			m.run.ID, m.sides[0].is(), m.sides[1].is(), m.rows(p, b.grain()))
		parts = append(parts, b.perDocument(b.facts(p, Views{m.run}, sides), ", in_before, in_after"))
	}
	var (
		result = map[uint64][]Alike{}
		id     uint64
		alike  Alike
		names  = eachColumn("before_%s", metric.Columns[:]) + ", " + eachColumn("after_%s", metric.Columns[:])
	)
	perDocument := fmt.Sprintf("SELECT %s AS id, %s, %s FROM (%s) WHERE %s GROUP BY id, doc", b.id(),
		eachColumn("toInt64(sum(%[1]s * in_before)) AS before_%[1]s", metric.Columns[:]),
		eachColumn("toInt64(sum(%[1]s * in_after)) AS after_%[1]s", metric.Columns[:]), strings.Join(parts, " UNION ALL "), b.among(ids))
	counted := fmt.Sprintf("SELECT id, count() AS documents, %s FROM (%s) GROUP BY id, %[1]s", names, perDocument)
	if samples == nil && !b.pools() {
		counted = fmt.Sprintf("SELECT %s AS id, count() AS documents, %s, %s FROM (%s) GROUP BY %s, %s HAVING %s", b.id(),
			eachColumn("toInt64(0) AS before_%s", metric.Columns[:]), eachColumn("toInt64(%[1]s) AS after_%[1]s", metric.Columns[:]),
			b.documents(p), b.codes(), countColumns, b.among(ids))
	}
	// The order is fixed, so that sums of floats made from the result are too.
	return result, b.reader.db.Each(ctx, b.reader.grouping("counts by row", p,
		"SELECT id, toInt64(sum(documents)), %s FROM %s GROUP BY id, %[1]s ORDER BY %[1]s", names,
		b.reader.shardwise("%s", counted),
	), countsDest(&alike.After, countsDest(&alike.Before, &id, &alike.Documents)...), func() error {
		result[id] = append(result[id], alike)
		return nil
	})
}
