package evaluation

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

const (
	// DefaultMaxJudgedPairs is how many new pairs judges may be asked about for one run.
	DefaultMaxJudgedPairs = 5000
	// longestJudged is the most bytes that the two values of a pair may have.
	longestJudged = 20_000
)

// judge is an extractor with a rule.
type judge struct{ name, rule string }

// judges has that of each field that has one.
type judges map[taxonomy.ID]judge

func judgesOf(ix *taxonomy.Index) judges {
	all := judges{}
	for _, field := range ix.Fields {
		if name, rule := ix.Rule(field).Judge(); name != "" {
			all[field.ID] = judge{name, rule}
		}
	}
	return all
}

// checkJudges refuses a run whose judges could not be asked, before anything is paid for.
func (s *Service) checkJudges(ix *taxonomy.Index, all judges) error {
	for _, id := range slices.Sorted(maps.Keys(all)) {
		e, err := s.extractor(all[id].name)
		if err == nil {
			err = e.CheckJudge()
		}
		if err != nil {
			return fault.Wrap(err, fault.From(err).Code, "the judge of the field %.200q: %s", ix.Field(id).Path, fault.From(err).Message)
		}
	}
	return nil
}

// by returns what a scorer asks, which is whether the pair of an id is the same.
func (j judges) by(same func(pair model.PairID, field taxonomy.ID, annotated, predicted []byte) bool) score.Judge {
	return func(field taxonomy.ID, annotated, predicted []byte) bool {
		own, judged := j[field]
		return judged && same(model.PairOf(own.name, own.rule, annotated, predicted), field, annotated, predicted)
	}
}

// trial gets the verdicts on some documents of a run, and stores them with it.
type trial struct {
	*scoring
	node *model.Node
	run  *model.Run

	known map[model.PairID]query.KnownVerdict
	// same has the verdict on each pair that has been met, and false for one that has none yet.
	same map[model.PairID]bool
	// open are the pairs to ask about, and unsaved the verdicts that the run does not have yet.
	open     map[judge][]model.Verdict
	opened   int64
	unsaved  []model.Verdict
	spent    model.Judging
	overlong int
}

// judge gives the scoring the verdicts on the incorrect values of some work. Those that the node has are used again.
func (sc *scoring) judge(ctx context.Context, nodeID uint32, run *model.Run, w *work) (*trial, error) {
	s := sc.service
	// Two runs at once could otherwise get two verdicts on one pair.
	unlock, err := s.trials.lock(ctx, fmt.Sprint(nodeID))
	if err != nil {
		return nil, err
	}
	defer unlock()
	t := &trial{scoring: sc, node: s.Store.LastCatalog()[nodeID], run: run, same: map[model.PairID]bool{}, open: map[judge][]model.Verdict{}}
	if t.node == nil {
		return nil, errCancelled
	}
	if t.known, err = s.Store.KnownVerdicts(ctx, t.node, run); err != nil {
		return nil, err
	}
	if err := t.findPairs(ctx, w); err != nil {
		return nil, err
	}
	sc.meter.begin("Judging", 0, t.opened)
	for own, pairs := range t.open {
		if err == nil {
			err = t.ask(ctx, own, pairs)
		}
	}
	// What is paid for is kept, whatever stopped the rest.
	if err = cmp.Or(err, t.save(context.WithoutCancel(ctx))); err != nil {
		return nil, err
	}
	for pair := range t.same {
		if overruling, given := t.node.Overrulings[pair.String()]; given {
			t.same[pair] = overruling.Same
		}
	}
	sc.verdicts = sc.judges.by(func(pair model.PairID, _ taxonomy.ID, _, _ []byte) bool { return t.same[pair] })
	return t, nil
}

// findPairs scores the work without storing it.
func (t *trial) findPairs(ctx context.Context, w *work) error {
	limit := cmp.Or(t.service.limits.MaxJudgedPairs, DefaultMaxJudgedPairs)
	scorer := t.service.newScorer(t.index)
	scorer.Judge = t.judges.by(t.meet)
	reader := w.predictions.Reader()
	var prediction record.Record
	return t.service.Store.EachDocument(ctx, t.run.Dataset, w.docs, func(d *model.Document) error {
		position, found := w.predictions.Find(d.ID)
		if !found {
			return nil
		}
		if _, err := reader.Read(position, &prediction); err != nil || prediction.Error != "" {
			return err
		}
		_, err := scorer.Score(ctx, score.Document{Type: d.TypeIn(t.index), Annotated: d.Values, Pending: t.pending[d.FieldSet], Predicted: prediction.Values})
		if t.opened > limit {
			return fault.New(fault.LimitExceeded, "the run has more than %s for its judges to decide, so none was asked; `maxJudgedPairs` raises the limit",
				format.Plural(limit, "new pair"))
		}
		return err
	})
}

func (t *trial) meet(pair model.PairID, field taxonomy.ID, annotated, predicted []byte) bool {
	if _, met := t.same[pair]; met {
		return false
	}
	known, isKnown := t.known[pair]
	t.same[pair] = known.Same
	if len(annotated)+len(predicted) > longestJudged {
		t.overlong++
		return false
	}
	verdict := model.Verdict{Pair: pair, Field: field, Annotated: string(annotated), Predicted: string(predicted), Same: known.Same, Reason: known.Reason}
	if !isKnown {
		t.open[t.judges[field]] = append(t.open[t.judges[field]], verdict)
		t.opened++
	} else if !known.Own {
		t.unsaved = append(t.unsaved, verdict)
	}
	return false
}

func (t *trial) ask(ctx context.Context, own judge, open []model.Verdict) error {
	e, err := t.service.extractor(own.name)
	if err != nil {
		return err
	}
	pairs := make([]extractor.Pair, len(open))
	for i, v := range open {
		pairs[i] = extractor.Pair{Expected: score.Alternatives(v.Annotated), Given: v.Predicted}
	}
	saved := time.Now()
	return e.Judge(ctx, own.rule, pairs, func(h extractor.Hearing) error {
		for _, given := range h.Verdicts {
			verdict := open[given.Pair]
			verdict.Same = given.Same
			verdict.Reason = given.Reason
			t.same[verdict.Pair] = given.Same
			t.unsaved = append(t.unsaved, verdict)
		}
		t.meter.done.Add(int64(len(h.Verdicts)))
		t.spent.Asked += int64(len(h.Verdicts))
		t.spent.InputTokens += int64(h.InputTokens)
		t.spent.OutputTokens += int64(h.OutputTokens)
		if time.Since(saved) < batchInterval {
			return nil
		}
		saved = time.Now()
		return t.save(context.WithoutCancel(ctx))
	})
}

func (t *trial) save(ctx context.Context) error {
	if len(t.unsaved) == 0 && t.spent.InputTokens == 0 {
		return nil
	}
	st := t.service.Store
	batch, err := st.BeginBatch(ctx, t.run.ID)
	if err != nil {
		return err
	}
	defer st.EndBatch(batch)
	verdicts, spent := t.unsaved, t.spent
	// A commit that fails may have landed, so none is tried twice.
	t.unsaved, t.spent = nil, model.Judging{}
	if err := st.WriteVerdicts(ctx, t.run.ID, batch, verdicts); err != nil {
		return err
	}
	_, err = t.service.updateRun(ctx, t.node.ID, t.run.Number, func(run *model.Run) {
		run.Judging.Batches = run.Judging.Batches.With(batch)
		run.Judging.Asked += spent.Asked
		run.Judging.InputTokens += spent.InputTokens
		run.Judging.OutputTokens += spent.OutputTokens
	})
	return err
}

// changesAny reports whether a verdict makes a value correct.
func (t *trial) changesAny() bool { return slices.Contains(slices.Collect(maps.Values(t.same)), true) }

func (t *trial) notices() []string {
	if t.overlong == 0 {
		return nil
	}
	return []string{fmt.Sprintf("No judge was asked about %s of more than %s bytes, which stay incorrect.", format.Plural(t.overlong, "pair"), format.Count(longestJudged))}
}
