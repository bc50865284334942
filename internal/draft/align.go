package draft

import (
	"context"
	"slices"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// align returns the rows of a table that belong together, with at most one of each voter in each set. The sets are in
// the order of the first voter's rows, and any other follows the set of the row before it.
func (d *Drafter) align(ctx context.Context, table *taxonomy.Group, voters []*row) (sets [][]*row, err error) {
	for _, voter := range voters {
		rows := voter.tables[table]
		partners, err := d.partners(ctx, table, sets, rows)
		if err != nil {
			return nil, err
		}
		following := make([][][]*row, len(sets)+1) // by the set before, from 1
		before := 0
		for i, r := range rows {
			if partners[i] == 0 {
				following[before] = append(following[before], append(make([]*row, 0, len(voters)), r))
				continue
			}
			before = partners[i]
			sets[before-1] = append(sets[before-1], r)
		}
		all := slices.Grow(following[0], len(sets))
		for i, set := range sets {
			all = append(append(all, set), following[i+1]...)
		}
		sets = all
	}
	return sets, nil
}

// partners returns the set of each row, from 1, or 0. Rows are paired as scoring pairs them.
func (d *Drafter) partners(ctx context.Context, table *taxonomy.Group, sets [][]*row, rows []*row) ([]int, error) {
	partners := make([]int, len(rows))
	if len(sets) == 0 || len(rows) == 0 {
		return partners, nil
	}
	firsts := make([]*row, len(sets))
	for i, set := range sets {
		firsts[i] = set[0]
	}
	result, err := d.scorerOf(table).Score(ctx, score.Document{Annotated: d.asDocument(table, firsts), Predicted: d.asDocument(table, rows)})
	if err != nil {
		return nil, err
	}
	// Pairs come depth first, so each nested one belongs to the last outermost one.
	outermost := make([]score.Pair, len(result.Pairs))
	for i, pair := range result.Pairs {
		outermost[i] = pair
		if len(pair.AnnotatedParents)+len(pair.PredictedParents) > 0 {
			outermost[i] = outermost[i-1]
		}
	}
	for _, o := range result.Outcomes {
		const fewCells = 2 // too few to tell that rows without a common value are different ones
		pair := outermost[o.Pair]
		if pair.AnnotatedRow == 0 || pair.PredictedRow == 0 {
			continue
		}
		if o.Kind == score.Correct || max(firsts[pair.AnnotatedRow-1].filled, rows[pair.PredictedRow-1].filled) <= fewCells {
			partners[pair.PredictedRow-1] = int(pair.AnnotatedRow)
		}
	}
	return partners, nil
}

// scorerOf returns one for documents that are just a table.
func (d *Drafter) scorerOf(table *taxonomy.Group) *score.Scorer {
	if d.scorers[table] == nil {
		alone := &taxonomy.Taxonomy{Group: taxonomy.Group{Groups: []*taxonomy.Group{table}}, Defaults: d.ix.Taxonomy.Defaults}
		d.scorers[table] = score.NewScorer(taxonomy.NewIndex(alone.Clone()), d.limits)
	}
	return d.scorers[table]
}

func (d *Drafter) asDocument(table *taxonomy.Group, rows []*row) record.Tree {
	b := &d.builder
	b.BeginObject()
	b.Key([]byte(table.Name))
	d.writeRows(table, rows)
	b.End()
	return b.Finish(nil)
}
