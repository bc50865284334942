package query

import (
	"context"
	"fmt"
	"strings"

	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// verdictsOf returns the table of some runs' verdicts, with its WHERE.
func verdictsOf(runs ...*model.Run) string {
	own := []string{"false"}
	for _, run := range runs {
		if len(run.Judging.Batches) > 0 {
			own = append(own, fmt.Sprintf("run = %d AND %s", run.ID, db.InBatches(run.Judging.Batches)))
		}
	}
	return "verdicts WHERE (" + strings.Join(own, " OR ") + ")"
}

// KnownVerdict is one that some run of a node has.
type KnownVerdict struct {
	Same   bool
	Reason string
	// Own says that the run in question has it.
	Own bool
}

// KnownVerdicts returns all of a node's.
func (r *Reader) KnownVerdicts(ctx context.Context, node *model.Node, run *model.Run) (map[model.PairID]KnownVerdict, error) {
	known := map[model.PairID]KnownVerdict{}
	var pair uint64
	var v KnownVerdict
	return known, r.db.Each(ctx, db.Statement{Name: "known verdicts", Bulk: true, SQL: fmt.Sprintf(
		"SELECT pair, any(same), any(reason), toBool(max(run = %d)) FROM %s GROUP BY pair", run.ID, verdictsOf(node.Runs...),
	)}, []any{&pair, &v.Same, &v.Reason, &v.Own}, func() error {
		known[model.PairID(pair)] = v
		return nil
	})
}

// VerdictQuery chooses verdicts. What is nil keeps all.
type VerdictQuery struct {
	Same   *bool
	Pair   *model.PairID
	Window Window
}

// Verdicts returns a page of those of some runs, by field and then by the annotated value.
func (r *Reader) Verdicts(ctx context.Context, runs []*model.Run, q VerdictQuery) (*Page[model.Verdict], error) {
	from := verdictsOf(runs...)
	if q.Same != nil {
		from += fmt.Sprint(" AND same = ", *q.Same)
	}
	if q.Pair != nil {
		from += fmt.Sprintf(" AND pair = %d", uint64(*q.Pair))
	}
	var v model.Verdict
	var field uint32
	result, err := pages(ctx, r, listing{
		name: "verdicts", columns: "pair, field, annotated, predicted, same, reason", from: from,
		owner: "0", owners: []uint32{0}, order: "field, annotated, predicted, pair", params: &db.Params{},
	}, q.Window, []any{(*uint64)(&v.Pair), &field, &v.Annotated, &v.Predicted, &v.Same, &v.Reason}, func() model.Verdict {
		v.Field = taxonomy.ID(field)
		return v
	})
	return result[0], err
}
