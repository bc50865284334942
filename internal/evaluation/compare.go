package evaluation

import (
	"context"
	"fmt"
	"slices"

	"github.com/fieldscore/fieldscore/internal/analysis"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// Ask returns a node for questions, comparisons and diagnoses.
func (s *Service) Ask(node *model.Node) analysis.Node {
	return analysis.NewNode(s.Store.Reader, s.rescore, node)
}

// CheckGate checks a run against rules and records the result, which decides whether it can be a later gate's
// baseline. A run that has not completed is recorded as waiting for its gate.
func (s *Service) CheckGate(ctx context.Context, name string, number int, rules analysis.Rules) (*model.Node, *analysis.Gate, error) {
	node, err := s.Node(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	run, err := node.FindRun(number)
	if err != nil {
		return nil, nil, err
	}
	gate, err := s.Ask(node).Analyse(query.ViewOf(node, run)).Gate(ctx, rules)
	if err != nil {
		return nil, nil, err
	}
	status := model.GateFailed
	switch {
	case !rules.Any():
		return node, gate, nil
	case run.Status != model.Completed:
		status = model.GatePending
	case gate.Passed():
		status = model.GatePassed
	}
	if status != run.Gate {
		node, err = s.updateRun(ctx, node.ID, number, func(run *model.Run) { run.Gate = status })
	}
	return node, gate, err
}

// prepareComparisons makes the rescorings that a completed run's usual comparisons need, which a read-only server
// cannot. The run is stored whatever comes of it, and a comparison tries again.
func (s *Service) prepareComparisons(ctx context.Context, node *model.Node, run *model.Run) {
	for _, baseline := range []*model.Run{node.PreviousRun(run), node.GateBaseline(run)} {
		if baseline == nil || baseline.Dataset.Digest == run.Dataset.Digest {
			continue
		}
		if _, err := s.Ask(node).Analyse(query.ViewOf(node, run)).Compare(ctx, baseline); err != nil && ctx.Err() == nil {
			s.log.Warn("the run's comparison could not be prepared", "run", run.Number, "error", err)
		}
	}
}

// rescore is an analysis.Rescorer. The work outlasts a request that gives up on it, so that the next one finds it done.
func (s *Service) rescore(ctx context.Context, node *model.Node, baseline, run *model.Run, docs []uint32) (uint32, error) {
	if batch := run.RescoredBatch(baseline); batch != 0 || s.Store.ReadOnly() {
		return batch, nil
	}
	key := fmt.Sprint(baseline.ID, baseline.Batches, run.ID, run.Batches)
	finished := s.rescorings.DoChan(key, func() (any, error) {
		if !s.beginBackground() {
			return uint32(0), errInterrupted
		}
		defer s.background.Done()
		defer s.Store.Hold()()
		return s.writeRescoring(s.alive, node, baseline, run, docs)
	})
	select {
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	case result := <-finished:
		// Reading goes on where nothing can be written.
		if slices.Contains([]fault.Code{fault.StorageFull, fault.Conflict}, fault.From(diskFault(result.Err)).Code) {
			return 0, nil
		}
		return result.Val.(uint32), result.Err
	}
}

func (s *Service) writeRescoring(ctx context.Context, node *model.Node, baseline, run *model.Run, docs []uint32) (uint32, error) {
	// One at a time bounds the memory that queries can claim.
	if err := s.rescoringTurn.Acquire(ctx, 1); err != nil {
		return 0, err
	}
	defer s.rescoringTurn.Release(1)
	latest := s.Store.LastCatalog()[node.ID]
	if latest == nil || latest.Run(baseline.Number) == nil || latest.Run(run.Number) == nil {
		return 0, fault.New(fault.NotFound, "one of the runs has just been deleted")
	}
	asSeen := *run
	asSeen.Rescorings = latest.Run(run.Number).Rescorings
	if batch := asSeen.RescoredBatch(baseline); batch != 0 {
		return batch, nil
	}

	predictions, err := input.NewSpool(s.tempDir)
	if err != nil {
		return 0, err
	}
	defer predictions.Close()
	if err := s.Store.PredictionsAt(ctx, baseline, docs, predictions.Add); err != nil {
		return 0, err
	}
	rescored := *baseline
	rescored.Dataset = run.Dataset
	sc := s.newScoring(node, rescoringIndex(node.Index(baseline), node.Index(run)), nil, &meter{})
	w := &work{predictions: predictions, docs: docs}
	if len(sc.judges) > 0 {
		if _, err := sc.judge(ctx, node.ID, &rescored, w); err != nil {
			// Without verdicts the baseline would look worse than it is, so the comparison leaves these documents out.
			s.log.Warn("a baseline could not be judged again", "run", baseline.Number, "error", err)
			return 0, nil
		}
	}
	batch, err := s.Store.BeginBatch(ctx, baseline.ID)
	if err != nil {
		return 0, err
	}
	defer s.Store.EndBatch(batch)
	if _, err := sc.write(ctx, &rescored, batch, w); err != nil {
		return 0, err
	}
	_, err = s.updateRun(ctx, node.ID, run.Number, func(stored *model.Run) {
		asSeen.Rescorings = stored.Rescorings
		asSeen.AddRescoring(baseline, batch.ID)
		stored.Rescorings = asSeen.Rescorings
	})
	return batch.ID, err
}

// rescoringIndex returns a taxonomy that has the run's document types, each with the baseline's part for it.
func rescoringIndex(baseline, run *taxonomy.Index) *taxonomy.Index {
	both := run.Taxonomy.Clone()
	both.Defaults = value.Options{}
	own := slices.Concat([]*taxonomy.Group{nil}, both.Types())
	for i, documentType := range run.Parts() {
		later := run.Part(documentType)
		part := &taxonomy.Taxonomy{}
		if shared := slices.IndexFunc(later.Fields, func(f *taxonomy.Field) bool { return baseline.Field(f.ID) != nil }); shared >= 0 {
			part = rescoringPart(baseline.Part(baseline.Field(later.Fields[shared].ID).Group.DocumentType()), later)
		}
		both.SetPart(own[i], part)
		if documentType != nil {
			own[i].TypeDefaults = value.Options{}
		}
	}
	return taxonomy.NewIndex(both)
}

// rescoringPart returns the baseline's part, so that its rules hold in all of its documents, with the further paths
// by which the run reads the annotations.
func rescoringPart(baseline, run *taxonomy.Index) *taxonomy.Taxonomy {
	both := taxonomy.NewIndex(baseline.Taxonomy.Clone())
	for _, field := range both.Fields {
		field.Options = both.Rule(field).Options
		if later := run.Field(field.ID); later != nil {
			field.Aliases = append(field.Aliases, later.Aliases...)
			field.Former = slices.Concat(field.Former, later.Former, []string{later.Path})
		}
	}
	for _, group := range both.Groups[1:] {
		if later := run.Group(group.ID); later != nil {
			group.Aliases = append(group.Aliases, later.Aliases...)
			group.Former = slices.Concat(group.Former, later.Former, []string{later.Path})
		}
	}
	return both.Taxonomy
}
