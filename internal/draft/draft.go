// Package draft makes an annotation of what most of some runs predict, and lists what a person should look at.
package draft

import (
	"bytes"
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
	ix      *taxonomy.Index
	limits  score.Limits
	columns map[*taxonomy.Field]*column
	// widths has the number of slots in the rows of each table, and under nil in the document.
	widths  map[*taxonomy.Group]int
	scorers map[*taxonomy.Group]*score.Scorer
	scratch value.Scratch
	builder record.Builder
	parties []party

	// These are of the document that is being drafted.
	lots   *rand.Rand
	review model.Review
	cells  []cell
}

// column is what drafting needs of a field.
type column struct {
	id      taxonomy.ID
	name    []byte
	matcher *value.Matcher
	slot    int
}

// New returns a drafter.
func New(ix *taxonomy.Index, limits score.Limits) *Drafter {
	d := &Drafter{
		ix: ix, limits: limits, columns: map[*taxonomy.Field]*column{}, widths: map[*taxonomy.Group]int{}, scorers: map[*taxonomy.Group]*score.Scorer{},
	}
	for i, matcher := range ix.Matchers() {
		field := ix.Fields[i]
		table := field.Group.Table()
		d.columns[field] = &column{field.ID, []byte(field.Name), matcher, d.widths[table]}
		d.widths[table]++
	}
	return d
}

// Draft returns a document's annotation and its tasks. The earlier prediction wins where nothing else decides. The seed draws the spot checks.
func (d *Drafter) Draft(ctx context.Context, predictions []Prediction, seed uint64) (record.Tree, model.Review, error) {
	d.lots = rand.New(rand.NewPCG(seed, 0))
	d.review = model.Review{}
	d.cells = d.cells[:0]
	voters := make([]*row, len(predictions))
	for i, p := range predictions {
		voters[i] = d.read(p)
	}
	drafted := d.newRow(0, nil)
	if err := d.vote(ctx, drafted, d.ix.Groups[0], voters, nil); err != nil {
		return nil, model.Review{}, err
	}
	return d.tree(drafted, d.ix.Groups[0]), d.review, nil
}

// vote fills in a group of the row at some positions.
func (d *Drafter) vote(ctx context.Context, into *row, g *taxonomy.Group, voters []*row, rows []int) error {
	for _, field := range g.Fields {
		column := d.columns[field]
		into.cells[column.slot] = d.voteOnCell(column, voters, rows)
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
			with := model.Candidate{Value: d.tree(set[0], table).JSON(), Runs: runsOf(set)}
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
		drafted := d.newRow(0, table)
		if err := d.vote(ctx, drafted, table, set, rows); err != nil {
			return err
		}
		into.add(table, drafted)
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
func rank(parties []party) {
	for i := range parties {
		p := &parties[i]
		ties := slices.ContainsFunc(parties, func(other party) bool { return other.cell != p.cell && other.weight() == p.weight() })
		for _, other := range parties {
			if ties && p.cell != other.cell && p.cell != nil && other.cell != nil {
				p.distance += len(other.runs) * levenshtein.ComputeDistance(p.cell.start(), other.cell.start())
			}
		}
	}
	slices.SortStableFunc(parties, func(a, b party) int {
		return cmp.Or(cmp.Compare(b.weight(), a.weight()), cmp.Compare(a.distance, b.distance))
	})
}

func (p party) weight() int {
	if p.cell == nil {
		return 2 * len(p.runs)
	}
	return 2*len(p.runs) + 1
}

// gather returns the parties of a cell, which are valid until the next, and its mean confidence.
func (d *Drafter) gather(field *column, voters []*row) (parties []party, confidence float64) {
	d.parties = slices.Grow(d.parties[:0], len(voters))
	parties = d.parties
	for _, voter := range voters {
		c := voter.cells[field.slot]
		i := slices.IndexFunc(parties, func(p party) bool { return d.match(field, p.cell, c) })
		if i < 0 {
			i = len(parties)
			parties = parties[:i+1]
			parties[i] = party{cell: c, runs: parties[i].runs[:0]}
		}
		parties[i].runs = append(parties[i].runs, voter.run)
		own := 1.0
		if c != nil {
			own = c.confidence
		}
		confidence += own / float64(len(voters))
	}
	return parties, confidence
}

func (d *Drafter) voteOnCell(field *column, voters []*row, rows []int) *cell {
	parties, confidence := d.gather(field, voters)
	rank(parties)
	if 2*len(parties[0].runs) <= len(voters) && slices.ContainsFunc(parties, func(p party) bool { return p.cell != nil && len(p.cell.values) > 1 }) {
		common := d.commonValues(field, voters)
		if common != nil && !d.match(field, common, parties[0].cell) {
			parties = append([]party{{cell: common}}, parties...)
		}
	}
	task := model.Task{Item: field.id, Rows: rows}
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
			task.Candidates = append(task.Candidates, model.Candidate{Value: p.cell.json(), Runs: slices.Clone(p.runs)})
		}
		d.add(task)
	}
	return parties[0].cell
}

func (d *Drafter) parse(field *column, v record.View) value.Value {
	return field.matcher.Parse(&d.scratch, v.Text(), v.Kind())
}

func (d *Drafter) match(field *column, a, b *cell) bool {
	d.scratch.Reset()
	switch {
	case a == nil || b == nil:
		return a == b
	case len(a.values) == 1 && len(b.values) == 1:
		return bytes.Equal(a.values[0].Node, b.values[0].Node) ||
			field.matcher.Match(&d.scratch, d.parse(field, a.values[0]), d.parse(field, b.values[0]))
	}
	return slices.Equal(slices.Sorted(slices.Values(d.keys(field, a))), slices.Sorted(slices.Values(d.keys(field, b))))
}

func (d *Drafter) keys(field *column, c *cell) []uint64 {
	keys := make([]uint64, len(c.values))
	for i, v := range c.values {
		keys[i] = d.parse(field, v).Key
	}
	return keys
}

// commonValues returns the values that at least half of the voters list, as often as they do, or nil.
func (d *Drafter) commonValues(field *column, voters []*row) (common *cell) {
	type occurrence struct {
		key uint64
		nth int
	}
	votes := map[occurrence]int{}
	for _, voter := range voters {
		c := cmp.Or(voter.cells[field.slot], &cell{})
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
