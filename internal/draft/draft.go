// Package draft makes an annotation of what most of some runs predict, and lists what a person should look at.
package draft

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/agnivade/levenshtein"

	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

const (
	// LowConfidence is the mean confidence below which a cell needs a look, though all runs agree on it.
	LowConfidence = 0.7
	// MaxLot is the share of the agreed cells that are kept for spot checks.
	MaxLot = 0.1
)

// Prediction is what one run has for a document.
type Prediction struct {
	Run                int
	Values, Confidence record.Tree
}

// Drafter drafts the documents of one part of a taxonomy. It serves one goroutine.
type Drafter struct {
	ix       *taxonomy.Index
	limits   score.Limits
	matchers map[*taxonomy.Field]*value.Matcher
	scorers  map[*taxonomy.Group]*score.Scorer
	scratch  value.Scratch

	// These are of the document that is being drafted.
	lots   *rand.Rand
	review model.Review
}

// New returns a drafter.
func New(ix *taxonomy.Index, limits score.Limits) *Drafter {
	d := &Drafter{ix: ix, limits: limits, matchers: map[*taxonomy.Field]*value.Matcher{}, scorers: map[*taxonomy.Group]*score.Scorer{}}
	for i, matcher := range ix.Matchers() {
		d.matchers[ix.Fields[i]] = matcher
	}
	return d
}

// Draft returns a document's annotation and its tasks. The earlier prediction wins where nothing else decides. The seed draws the spot checks.
func (d *Drafter) Draft(ctx context.Context, predictions []Prediction, seed uint64) (record.Tree, model.Review, error) {
	d.lots = rand.New(rand.NewPCG(seed, 0))
	d.review = model.Review{}
	voters := make([]*row, len(predictions))
	for i, p := range predictions {
		voters[i] = d.read(p)
	}
	drafted := newRow(0)
	if err := d.vote(ctx, drafted, d.ix.Groups[0], voters, nil); err != nil {
		return nil, model.Review{}, err
	}
	return drafted.tree(d.ix.Groups[0]), d.review, nil
}

// vote fills in a group of the row at some positions.
func (d *Drafter) vote(ctx context.Context, into *row, g *taxonomy.Group, voters []*row, rows []int) error {
	for _, field := range g.Fields {
		if c := d.voteOnCell(field, voters, rows); c != nil {
			into.cells[field] = c
		}
	}
	for _, child := range g.Groups {
		vote := d.vote
		if child.Repeating {
			vote = d.voteOnTable
		}
		if err := vote(ctx, into, child, voters, rows); err != nil {
			return err
		}
	}
	return nil
}

// voteOnTable keeps the rows that at least half of the voters have.
func (d *Drafter) voteOnTable(ctx context.Context, into *row, table *taxonomy.Group, voters []*row, outer []int) error {
	sets, err := d.align(ctx, table, voters)
	if err != nil {
		return err
	}
	for _, set := range sets {
		rows := append(slices.Clip(outer), len(into.tables[table]))
		kept := 2*len(set) >= len(voters)
		if len(set) < len(voters) {
			with := model.Candidate{Value: set[0].tree(table).JSON(), Runs: runsOf(set)}
			without := model.Candidate{Runs: slices.DeleteFunc(runsOf(voters), func(run int) bool { return slices.Contains(with.Runs, run) })}
			task := model.Task{Kind: model.Disputed, Item: table.ID, Rows: rows, Absent: !kept, Candidates: []model.Candidate{with, without}}
			if !kept {
				slices.Reverse(task.Candidates)
			}
			d.add(task)
		}
		if !kept {
			continue
		}
		drafted := newRow(0)
		if err := d.vote(ctx, drafted, table, set, rows); err != nil {
			return err
		}
		into.tables[table] = append(into.tables[table], drafted)
	}
	return nil
}

func runsOf(rows []*row) []int {
	runs := make([]int, len(rows))
	for i, r := range rows {
		runs[i] = r.run
	}
	return runs
}

func (d *Drafter) add(task model.Task) {
	task.Number = d.lots.Uint32()
	d.review.Tasks = append(d.review.Tasks, task)
}

// party is the voters whose cells match.
type party struct {
	cell *cell
	runs []int
	// distance is that of its text from those of the other voters.
	distance int
}

// rank puts the largest party first. In a tie a value beats none, since a wrong value is easier to see than a missing
// one, and then the one nearest to the others wins, since each voter misreads in its own way.
func rank(parties []*party) {
	for _, p := range parties {
		for _, other := range parties {
			if p != other && p.cell != nil && other.cell != nil {
				p.distance += len(other.runs) * levenshtein.ComputeDistance(p.cell.start(), other.cell.start())
			}
		}
	}
	weight := func(p *party) int { return 2*len(p.runs) + min(1, len(cmp.Or(p.cell, &cell{}).values)) }
	slices.SortStableFunc(parties, func(a, b *party) int {
		return cmp.Or(cmp.Compare(weight(b), weight(a)), cmp.Compare(a.distance, b.distance))
	})
}

func (d *Drafter) voteOnCell(field *taxonomy.Field, voters []*row, rows []int) *cell {
	var parties []*party
	var confidence float64
	for _, voter := range voters {
		c := voter.cells[field]
		i := slices.IndexFunc(parties, func(p *party) bool { return d.match(field, p.cell, c) })
		if i < 0 {
			i = len(parties)
			parties = append(parties, &party{cell: c})
		}
		parties[i].runs = append(parties[i].runs, voter.run)
		confidence += cmp.Or(c, &cell{confidence: 1}).confidence / float64(len(voters))
	}
	rank(parties)
	if 2*len(parties[0].runs) <= len(voters) && slices.ContainsFunc(parties, func(p *party) bool { return p.cell != nil && len(p.cell.values) > 1 }) {
		common := d.commonValues(field, voters)
		if common != nil && !d.match(field, common, parties[0].cell) {
			parties = slices.Insert(parties, 0, &party{cell: common})
		}
	}
	task := model.Task{Item: field.ID, Rows: rows}
	d.review.Cells++
	switch {
	case len(parties) > 1:
		task.Kind = model.Disputed
	case confidence < LowConfidence:
		task.Kind = model.LowConfidence
	default:
		d.review.Agreed++
		task.Kind = model.SpotCheck
		task.Lot = d.lots.Float32()
	}
	if task.Lot < MaxLot {
		for _, p := range parties {
			task.Candidates = append(task.Candidates, model.Candidate{Value: p.cell.json(), Runs: p.runs})
		}
		d.add(task)
	}
	return parties[0].cell
}

func (d *Drafter) parse(field *taxonomy.Field, v record.View) value.Value {
	return d.matchers[field].Parse(&d.scratch, v.Text(), v.Kind())
}

func (d *Drafter) match(field *taxonomy.Field, a, b *cell) bool {
	d.scratch.Reset()
	switch {
	case a == nil || b == nil:
		return a == b
	case len(a.values) == 1 && len(b.values) == 1:
		return d.matchers[field].Match(&d.scratch, d.parse(field, a.values[0]), d.parse(field, b.values[0]))
	}
	return slices.Equal(slices.Sorted(slices.Values(d.keys(field, a))), slices.Sorted(slices.Values(d.keys(field, b))))
}

func (d *Drafter) keys(field *taxonomy.Field, c *cell) []uint64 {
	keys := make([]uint64, len(c.values))
	for i, v := range c.values {
		keys[i] = d.parse(field, v).Key
	}
	return keys
}

// commonValues returns the values that at least half of the voters list, as often as they do, or nil.
func (d *Drafter) commonValues(field *taxonomy.Field, voters []*row) (common *cell) {
	type occurrence struct {
		key uint64
		nth int
	}
	votes := map[occurrence]int{}
	for _, voter := range voters {
		c := cmp.Or(voter.cells[field], &cell{})
		d.scratch.Reset()
		seen := map[uint64]int{}
		for i, key := range d.keys(field, c) {
			seen[key]++
			at := occurrence{key, seen[key]}
			votes[at]++
			if votes[at] == (len(voters)+1)/2 {
				common = cmp.Or(common, &cell{})
				common.values = append(common.values, c.values[i])
			}
		}
	}
	return common
}
