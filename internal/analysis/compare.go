package analysis

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/stats"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Comparison is a run beside its baseline.
type Comparison struct {
	Run, Baseline *Run
	*Overlap
	// DocumentsRescored counts those in which the baseline was scored again, against the run's annotations.
	DocumentsRescored int64
}

// Overlap is what two runs have in common, and what they do not.
type Overlap struct {
	*query.Sample
	AddedFields, RemovedFields, FieldsWithOtherRules []*taxonomy.Field
	// shared are the fields that both scored.
	shared []*taxonomy.Field
}

// BaselineOf returns the run with the number, or a version's, or with neither the previous completed one or nil.
func (r *Run) BaselineOf(number, version *int) (*model.Run, error) {
	switch {
	case number != nil && version != nil:
		return nil, fault.New(fault.BadInput, "give either baseline or version")
	case number != nil:
		return r.node.FindRun(*number)
	case version == nil:
		return r.node.PreviousRun(r.Run), nil
	}
	run := r.node.LatestRun(func(o *model.Run) bool { return o.Version == *version && o.CompletedFull() && o.ID != r.ID })
	if run == nil {
		return nil, fault.New(fault.NotFound, "node %q has no other completed full run of version %d", r.node.Name, *version)
	}
	return run, nil
}

// Compare returns nil if baseline is nil, or if either run has no figures.
func (r *Run) Compare(ctx context.Context, baseline *model.Run) (*Comparison, error) {
	if baseline == nil || !baseline.HasFigures() || !r.HasFigures() {
		return nil, nil
	}
	asStored, err := r.compare(ctx, baseline, 0)
	// A running run would need a new rescoring with each batch.
	if err != nil || asStored.AnnotationsChanged == 0 || r.Status == model.Running || baseline.Status == model.Running {
		return asStored, err
	}
	whole, err := r.whole().compare(ctx, baseline, 0)
	if err != nil {
		return nil, err
	}
	batch, err := r.rescore(ctx, r.node, baseline, r.Run, whole.Changed())
	if err != nil || batch == 0 {
		return asStored, err
	}
	c, err := r.compare(ctx, baseline, batch)
	c.DocumentsRescored = asStored.AnnotationsChanged
	return c, err
}

// compare takes the baseline's documents from a rescored batch where that has them.
func (r *Run) compare(ctx context.Context, baseline *model.Run, rescored uint32) (c *Comparison, err error) {
	c = &Comparison{Run: r, Baseline: r.sibling(baseline)}
	key := fmt.Sprint("overlap ", r.Key(), "|", c.Baseline.Key(), "|", rescored)
	c.Overlap, err = query.Cached(ctx, r.reader, key, func(ctx context.Context) (*Overlap, int, error) { return c.overlap(ctx, rescored) })
	return c, err
}

// side returns the run as a side of a sample, and its fields but for those that were pending in all its documents.
func (r *Run) side(ctx context.Context) (side query.Side, scored map[taxonomy.ID]bool, err error) {
	side, scored = query.Side{View: r.View}, map[taxonomy.ID]bool{}
	for _, field := range r.Index.Fields {
		scored[field.ID] = true
	}
	warning := r.warning(score.UnannotatedField)
	if warning == nil {
		return side, scored, nil
	}
	unnamed := warning.Count // a warning names only so many paths
	for _, count := range warning.Paths {
		unnamed -= count
	}
	totals, err := r.whole().totals(ctx, query.ByField)
	for _, field := range r.Index.Fields {
		switch {
		case unnamed == 0 && warning.Paths[field.Path] == 0:
		case totals[field.ID] == metric.Counts{}:
			delete(scored, field.ID)
		default:
			side.Pending = append(side.Pending, field.ID)
		}
	}
	return side, scored, err
}

func (r *Run) warning(code score.Code) *model.Warning {
	if i := slices.IndexFunc(r.Warnings, func(w *model.Warning) bool { return w.Code == code }); i >= 0 {
		return r.Warnings[i]
	}
	return nil
}

func (c *Comparison) overlap(ctx context.Context, rescored uint32) (*Overlap, int, error) {
	before, scoredBefore, err := c.Baseline.side(ctx)
	if err != nil {
		return nil, 0, err
	}
	before.Rescored = rescored
	after, scoredAfter, err := c.Run.side(ctx)
	if err != nil {
		return nil, 0, err
	}
	before.Parts = sharedParts(before.Index, after.Index)
	after.Parts = sharedParts(after.Index, before.Index)
	o := &Overlap{}
	for _, field := range after.Index.Fields {
		switch {
		case !scoredAfter[field.ID]:
		case !scoredBefore[field.ID]:
			o.AddedFields = append(o.AddedFields, field)
		default:
			o.shared = append(o.shared, field)
			if !reflect.DeepEqual(after.Index.Rule(field), before.Index.Rule(before.Index.Field(field.ID))) {
				o.FieldsWithOtherRules = append(o.FieldsWithOtherRules, field)
			}
		}
	}
	for _, field := range before.Index.Fields {
		if scoredBefore[field.ID] && !scoredAfter[field.ID] {
			o.RemovedFields = append(o.RemovedFields, field)
		}
	}
	var fields []taxonomy.ID
	if len(o.AddedFields)+len(o.RemovedFields) > 0 {
		fields = model.FieldIDs(o.shared)
	}
	if o.Sample, err = c.Run.reader.Pair(ctx, before, after, fields); err != nil {
		return nil, 0, err
	}
	return o, o.Size() + 8*len(after.Index.Fields), nil
}

// level is the like-for-like figures of all fields, of all groups, or of the run.
type level struct {
	Items map[taxonomy.ID]*paired
	// F1 and DocumentErrorRate are those of the run.
	F1, DocumentErrorRate stats.Paired
}

func (c *Comparison) level(ctx context.Context, by query.Level) (*level, error) {
	return query.Remembered(ctx, c.Run.reader, "paired "+string(by)+c.Key(), func(ctx context.Context) (*level, error) {
		histogram, err := c.Run.reader.Histogram(ctx, c.Sample, by)
		l := &level{Items: map[taxonomy.ID]*paired{}}
		for _, field := range c.shared {
			id := map[query.Level]taxonomy.ID{query.ByField: field.ID, query.ByGroup: field.Group.ID}[by]
			if c.Documents > 0 && l.Items[id] == nil {
				l.Items[id] = pair(histogram[id])
			}
		}
		if by == query.ByRun {
			l.F1 = pairRates(histogram[0], metric.F1)
			l.DocumentErrorRate = pairsOf(histogram[0], documentErrorRate)
		}
		return l, err
	})
}

// documentErrorRate is a document's part of the mean of the documents' error rates.
func documentErrorRate(c metric.Counts) stats.Ratio {
	if rate := c.ErrorRate(); rate != nil {
		return stats.Ratio{Num: *rate / 100, Den: 1}
	}
	return stats.Ratio{}
}

// ChangesBy returns the changes of each of the run's fields or groups, or under 0 those of the run.
func (c *Comparison) ChangesBy(ctx context.Context, by query.Level) (map[taxonomy.ID]Changes, error) {
	now, err := c.Run.totals(ctx, by)
	if err != nil {
		return nil, err
	}
	was, err := c.Baseline.totals(ctx, by)
	if err != nil {
		return nil, err
	}
	l, err := c.level(ctx, by)
	if err != nil {
		return nil, err
	}
	result := make(map[taxonomy.ID]Changes, len(now))
	for id, counts := range now {
		changes := Changes{Now: counts, paired: l.Items[id]}
		if counts, found := was[id]; found {
			changes.Was = &counts
		}
		result[id] = changes
	}
	return result, nil
}

// overall returns the change of a figure that is no metric.
func (c *Comparison) overall(ctx context.Context, p stats.Paired, better metric.Direction, own func(*model.Summary) *float64) (*Change, error) {
	now, err := c.Run.summary(ctx)
	if err != nil {
		return nil, err
	}
	was, err := c.Baseline.summary(ctx)
	if err != nil {
		return nil, err
	}
	return overall(p, better, own(now), own(was)), nil
}

func overall(p stats.Paired, better metric.Direction, value, baseline *float64) *Change {
	change := &Change{Value: value, Baseline: baseline, Test: p.Test(scaleOf(better)), better: better}
	change.setPaired(orNil(p.Before), orNil(p.After))
	return change
}

// DocumentErrorRate returns the change of the mean of the documents' error rates.
func (c *Comparison) DocumentErrorRate(ctx context.Context) (*Change, error) {
	run, err := c.level(ctx, query.ByRun)
	if err != nil {
		return nil, err
	}
	return c.overall(ctx, run.DocumentErrorRate, metric.Lower, func(s *model.Summary) *float64 { return s.DocumentErrorRate })
}

// likeForLike returns the counts of each field within the sample.
func (c *Comparison) likeForLike(ctx context.Context) (before, after Totals, err error) {
	if c.Complete() {
		if before, err = c.Baseline.totals(ctx, query.ByField); err == nil {
			after, err = c.Run.totals(ctx, query.ByField)
		}
		return before, after, err
	}
	fields, err := c.level(ctx, query.ByField)
	if err != nil {
		return nil, nil, err
	}
	before, after = Totals{}, Totals{}
	for id, field := range fields.Items {
		before[id], after[id] = field.Before, field.After
	}
	return before, after, nil
}

// Score returns the change of the score on the fields that both runs scored.
func (c *Comparison) Score(ctx context.Context) (*Change, error) {
	p, err := c.pairedScore(ctx)
	if err != nil {
		return nil, err
	}
	return c.overall(ctx, p, metric.Higher, func(s *model.Summary) *float64 { return s.Score })
}

func (c *Comparison) pairedScore(ctx context.Context) (stats.Paired, error) {
	return query.Cached(ctx, c.Run.reader, "paired score "+c.Key(), func(ctx context.Context) (p stats.Paired, _ int, err error) {
		before, after, err := c.likeForLike(ctx)
		if err != nil {
			return p, 0, err
		}
		p.Before, _ = meanF1(c.shared, before)
		p.After, _ = meanF1(c.shared, after)
		spread, err := c.Run.reader.ScoreSpread(ctx, c.Sample, before, after)
		p.Variance, p.Documents, p.Differing = stats.Jackknife(spread.Variance, spread.Documents), spread.Documents, spread.Differing
		if err != nil || !p.Steady() {
			return p, 0, err
		}
		run, err := c.level(ctx, query.ByRun) // the sign test goes by each document's own F1
		if err == nil {
			p.Up, p.Down = run.F1.Up, run.F1.Down
		}
		return p, 0, err
	})
}

// Notes says in words what the deltas leave out or may owe to something other than the model.
func (c *Comparison) Notes() []string { return plainAll(c.notes()) }

func (c *Comparison) notes() (notes []sentence) {
	for _, part := range []struct {
		documents int64
		why       sentence
	}{
		{c.OnlyInRun, say("that only run %d scored", c.Run.Number)},
		{c.OnlyInBaseline, say("that only run %d scored", c.Baseline.Number)},
		{c.AnnotationsChanged, say("whose annotations changed between the runs")},
	} {
		if part.documents > 0 {
			notes = append(notes, say("The changes leave out %s %s.", format.Plural(part.documents, "document"), part.why))
		}
	}
	if c.DocumentsRescored > 0 {
		notes = append(notes, say("The annotations of %s changed between the runs. There, the predictions of run %d are judged by the annotations of run %d.",
			format.Plural(c.DocumentsRescored, "document"), c.Baseline.Number, c.Run.Number))
	}
	if len(c.AddedFields) > 0 {
		notes = append(notes, say("The changes leave out what only run %d scored: %s.", c.Run.Number, paths(c.AddedFields)))
	}
	if len(c.RemovedFields) > 0 {
		notes = append(notes, say("The changes leave out what only run %d scored: %s.", c.Baseline.Number, paths(c.RemovedFields)))
	}
	if before, after := c.Baseline.Judging, c.Run.Judging; before.Overrulings != after.Overrulings && len(before.Batches) > 0 && len(after.Batches) > 0 {
		notes = append(notes, say("A person overruled a judge between the runs, so a change need not be the model's. Score run %d again to compare like for like.",
			min(c.Baseline.Number, c.Run.Number)))
	}
	if len(c.FieldsWithOtherRules) > 0 {
		notes = append(notes, say("Matched by other rules than in run %d, so a change need not be the model's: %s.", c.Baseline.Number, paths(c.FieldsWithOtherRules)))
	}
	return notes
}
