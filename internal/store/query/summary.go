package query

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/value"
)

// mean averages what is not null. It sums decimals, so that the result does not depend on the order of the rows,
// and drops the last digits, so that a mean that is exactly on a rating's threshold is not a hair below it.
func mean(expression string) string {
	return fmt.Sprintf("round(toFloat64(sum(toDecimal128(ifNull(%s, 0), 18))) / nullIf(count(%[1]s), 0), 12)", expression)
}

// nearestRanks picks p50, p90, p95, p99 and the largest from a sorted array. ClickHouse's exact quantiles take other ranks.
func nearestRanks(sorted string) string {
	return fmt.Sprintf("[%s]", eachColumn(sorted+"[intDiv(%s * length("+sorted+") + 99, 100)]", []string{"50", "90", "95", "99", "100"}))
}

// Summaries computes the overall figures of each view.
func (r *Reader) Summaries(ctx context.Context, vs Views) (map[uint32]*model.Summary, error) {
	result := map[uint32]*model.Summary{}
	for _, run := range vs {
		result[run.ID] = &model.Summary{}
	}
	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() error { return r.summarizeFields(ctx, vs, result) })
	g.Go(func() error { return r.summarizeDocuments(ctx, vs, result) })
	return result, g.Wait()
}

func (r *Reader) summarizeFields(ctx context.Context, vs Views, result map[uint32]*model.Summary) error {
	var (
		p                = &db.Params{}
		f1               = metric.F1.SQL("")
		supportedF1      = fmt.Sprintf("if(%s >= %d, %s, NULL)", metric.AnnotatedValues.SQL(""), metric.EnoughValues, f1)
		run              uint32
		score, supported *float64
		warnings         []int64
	)
	return r.db.Each(ctx, db.Statement{Name: "summary of fields", Params: p, SQL: fmt.Sprintf(
		"SELECT run, %s, %s, %s FROM %s GROUP BY run",
		mean(f1), mean(supportedF1), countEach(p, metric.FieldWarnings), vs.items(p, ItemQuery{}),
	)}, []any{&run, &score, &supported, &warnings}, func() error {
		summary := result[run]
		summary.Score, summary.SupportedScore, summary.FieldWarnings = take(&score), take(&supported), map[string]int64{}
		for i, count := range warnings {
			if count > 0 {
				summary.FieldWarnings[metric.FieldWarnings[i].Kind] = count
			}
		}
		return nil
	})
}

func (r *Reader) summarizeDocuments(ctx context.Context, vs Views, result map[uint32]*model.Summary) error {
	var (
		p           = &db.Params{}
		run         uint32
		row         model.Summary
		meanLatency *float64
		ranked      []float64
	)
	spent := &row.Spending
	return r.db.Each(ctx, db.Statement{Name: "summary of documents", Params: p, SQL: fmt.Sprintf(`
		WITH arraySort(groupArray(latency_ms)) AS latencies
		SELECT run, toInt64(count()), %s, toInt64(sum(input_tokens)), toInt64(sum(output_tokens)), %s,
			%s, toInt64(countIf(status = 'PREDICTED' AND isNull(cost) AND input_tokens + output_tokens = 0)),
			sumKahan(ifNull(cost, 0)), toInt64(count(cost)), toInt64(sumIf(input_tokens, isNull(cost))), toInt64(sumIf(output_tokens, isNull(cost))),
			toInt64(countIf(isNull(cost) AND input_tokens + output_tokens > 0)),
			toInt64(countIf(document_type != '')), toInt64(countIf(predicted_type != '')), %s
		FROM %s GROUP BY run`,
		mean(metric.ErrorRate.SQL("")), mean("latency_ms"), nearestRanks("latencies"), eachColumn("toInt64(sum(%s))", metric.Columns[:]), vs.rows(p, documentGrain),
	)}, countsDest(&row.Counts, &run, &row.Documents, &row.DocumentErrorRate, &row.InputTokens, &row.OutputTokens, &meanLatency, &ranked,
		&spent.SilentDocuments, &spent.Stated, &spent.StatedDocuments, &spent.InputTokens, &spent.OutputTokens, &spent.TokenDocuments,
		&row.Typed, &row.Classified), func() error {
		spent.Stated = value.WithoutNoise(spent.Stated)
		summary := result[run]
		summary.Documents, summary.Counts, summary.DocumentErrorRate = row.Documents, row.Counts, take(&row.DocumentErrorRate)
		summary.InputTokens, summary.OutputTokens = row.InputTokens, row.OutputTokens
		if spent.StatedDocuments+spent.TokenDocuments > 0 {
			summary.Spending = row.Spending
		}
		summary.Typed = row.Typed
		summary.Classified = row.Classified
		if mean := take(&meanLatency); mean != nil {
			summary.Latency = &model.Latency{Mean: *mean, P50: ranked[0], P90: ranked[1], P95: ranked[2], P99: ranked[3], Max: ranked[4]}
		}
		return nil
	})
}

// take returns a scanned nullable value and clears its destination for the next row.
func take[T any](dest **T) *T {
	value := *dest
	*dest = nil
	return value
}
