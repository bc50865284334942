package evaluation

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
)

// RunOptions are the name, model and documents of a new run.
type RunOptions struct {
	Name          string
	Model         *string
	Tags, IDs     []string
	Only          string
	OnlyWhere     *metric.Typed
	PredictedOnly bool
	Unannotated   bool
	Gated         bool
}

// Evaluation is all that one call of Evaluate takes.
type Evaluation struct {
	Predictions Records
	Annotations *Records
	// Baseline is predictions to score first, as a run of their own.
	Baseline       *Records
	ReplaceDataset bool
	Taxonomy       *TaxonomyFile
	Options        RunOptions
}

// Evaluate creates the node if need be, updates its taxonomy and dataset, and scores the predictions, all in one commit.
func (s *Service) Evaluate(ctx context.Context, name string, e Evaluation) (*model.Node, *model.Run, error) {
	defer s.DiscardUpload(e.Predictions.Upload)
	for _, records := range []*Records{e.Annotations, e.Baseline} {
		if records != nil {
			defer s.DiscardUpload(records.Upload)
		}
	}
	if _, err := s.Node(ctx, name); e.Annotations == nil && fault.Is(err, fault.NotFound) {
		return nil, nil, fault.Wrap(err, fault.NotFound, "%s (a new node needs `annotations`)", fault.From(err).Message)
	}
	started := time.Now()
	var made []*model.Run
	node, err := s.editOrCreate(ctx, name, e.Annotations != nil, func(d *nodeEdit) error {
		m := s.track(d, e.Predictions.Upload)
		if err := s.giveTaxonomy(d, e.Taxonomy); err != nil {
			return err
		}
		notices, err := s.takeAnnotations(ctx, d, e, m)
		if err != nil {
			return err
		}
		if err := s.configureForRun(d, ModelChange{Name: e.Options.Model}); err != nil {
			return err
		}
		n, err := s.describe(ctx, d, e.Options)
		if err != nil {
			return err
		}
		if e.Baseline != nil {
			// Nothing says which model made these predictions.
			baseline := newRun{subset: n.subset, definition: model.Definition{Index: d.Definition.Index}, keptModel: true}
			run, err := s.addScoredRun(ctx, d, baseline, *e.Baseline, m, started)
			if err != nil {
				return err
			}
			made = append(made, run)
			started = time.Now()
		}
		run, err := s.addScoredRun(ctx, d, n, e.Predictions, m, started)
		if err != nil {
			return err
		}
		made = append(made, run)
		run.Notices = slices.Concat(notices, run.Notices)
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	run := made[len(made)-1]
	if run.Judging.Open {
		return s.awaitJudges(ctx, name, made...)
	}
	s.prepareComparisons(ctx, node, run)
	return node, run, nil
}

// addScoredRun scores predictions and puts their run in the edit. It is completed, unless it waits for judges.
func (s *Service) addScoredRun(ctx context.Context, d *nodeEdit, n newRun, predictions Records, m *meter, started time.Time) (run *model.Run, err error) {
	if n.predictions, err = s.loadPredictions(ctx, d, predictions, m); err != nil {
		return nil, err
	}
	defer n.predictions.close()
	run, sc, err := s.beginRun(ctx, d, n, m)
	if err != nil {
		return nil, err
	}
	batch, err := s.Store.BeginBatch(ctx, run.ID)
	if err != nil {
		return nil, err
	}
	d.afterwards(func(error) { s.Store.EndBatch(batch) })
	all := sc.plan(n.predictions.Spool, func(string) bool { return false }, true)
	all.uploaded = d.uploaded
	if run, err = sc.batch(ctx, *run, batch, all); err != nil {
		return nil, err
	}
	run.StartedAt = started.UTC().Truncate(time.Millisecond)
	run.DurationMs = time.Since(started).Milliseconds()
	if run.Judging.Open = len(sc.judges) > 0; run.Judging.Open {
		return run, s.openSession(d, run, sc, n.definition.Model, nil)
	}
	run.Status = model.Completed
	d.changedRuns = append(d.changedRuns, run)
	return run, nil
}

func (s *Service) takeAnnotations(ctx context.Context, d *nodeEdit, e Evaluation, m *meter) (notices []string, err error) {
	if e.Annotations == nil {
		return nil, nil
	}
	annotations, _, err := s.loadAndFit(ctx, d, *e.Annotations, input.Annotations, m, fitting{replace: e.ReplaceDataset})
	if err != nil {
		return nil, err
	}
	d.afterwards(func(error) { annotations.close() })
	_, err = s.mergeAnnotations(ctx, d, annotations, Merge{Replace: e.ReplaceDataset, requireAll: !e.Options.narrows(), scored: true}, m)
	return annotations.Notices(), err
}

// newRun describes a run to add. predictions is nil where they are still to come.
type newRun struct {
	name             string
	subset           *model.Subset
	definition       model.Definition
	source           model.Source
	predictions      *loaded
	gated, keptModel bool
	// unannotated has an extractor asked about documents that cannot be scored too.
	unannotated  bool
	rescoredFrom int
}

// describe returns the run that options ask for, whose ids the dataset must have.
func (s *Service) describe(ctx context.Context, d *nodeEdit, options RunOptions) (n newRun, err error) {
	subset, err := s.subset(ctx, d, options)
	if err == nil && len(options.IDs) > 0 {
		_, err = s.numbersOf(ctx, &d.Node, options.IDs)
	}
	return newRun{name: options.Name, subset: subset, definition: d.Definition, gated: options.Gated, unannotated: options.Unannotated}, err
}

// beginRun checks that a run can be scored, and gives it its number and version.
func (s *Service) beginRun(ctx context.Context, d *nodeEdit, n newRun, m *meter) (*model.Run, *scoring, error) {
	run := &model.Run{
		Number: d.LastRun + 1, Name: strings.TrimSpace(n.name), Source: cmp.Or(n.source, model.Upload),
		Dataset: d.Dataset, Subset: n.subset, Status: model.Running, StartedAt: now(), KeptModel: n.keptModel, RescoredFrom: n.rescoredFrom,
	}
	if n.gated {
		run.Gate = model.GatePending
	}
	run.InBatches = run.Source == model.Upload && n.predictions == nil
	if run.Name != "" {
		if err := checkName("run's name", run.Name); err != nil {
			return nil, nil, err
		}
	}
	var spool *input.Spool
	if n.predictions != nil {
		spool, run.Notices = n.predictions.Spool, n.predictions.Notices()
		run.Name = cmp.Or(run.Name, runName(n.predictions.name))
	} else if n.subset != nil && n.subset.PredictedOnly {
		return nil, nil, fault.New(fault.BadInput, "`predictedOnly` needs all predictions at the start; choose the documents by ids or tags instead")
	}
	r, err := s.cover(ctx, d, n, run, spool)
	if err != nil {
		return nil, nil, err
	}
	unmatched, err := s.unmatched(ctx, d.Dataset, n.subset, r)
	if err != nil {
		return nil, nil, err
	}
	run.Notices = append(run.Notices, unmatched...)
	hasFields := len(n.definition.Index.Fields) > 0
	if !hasFields && (len(r.docs) > 0 || run.Source == model.Extractor) {
		return nil, nil, fault.New(fault.BadInput, "node %q has no fields to score; give it a taxonomy, or annotations that have values", d.Name)
	}
	sc := s.newScoring(&d.Node, n.definition.Index, r, m)
	if err := s.checkJudges(sc.index, sc.judges); err != nil {
		return nil, nil, err
	}
	if n.predictions != nil && hasFields {
		n.predictions.storedTypes = r.types
		if err := sc.checkFields(ctx, n.predictions); err != nil {
			return nil, nil, err
		}
	}
	if run.ID, err = s.Store.NewID(ctx); err != nil {
		return nil, nil, err
	}
	run.Name = cmp.Or(run.Name, defaultName(n.definition.Model, run.Number))
	run.Version, run.Covered = d.snapshot(n.definition), int64(len(r.docs))
	d.LastRun = run.Number
	sc.model = d.ModelOf(run)
	m.begin("Scoring", 0, run.Covered)
	return run, sc, nil
}

// cover chooses a new run's documents. One that has nothing to score is made all the same if it keeps predictions.
func (s *Service) cover(ctx context.Context, d *nodeEdit, n newRun, run *model.Run, predictions *input.Spool) (*roster, error) {
	r, err := s.newRoster(ctx, d.Dataset, n.definition.Index, n.subset, predictions)
	if err != nil {
		return nil, err
	}
	switch {
	case predictions == nil && run.Source == model.Extractor && (n.unannotated || len(r.docs) == 0):
		run.Unannotated = int64(len(r.unannotated))
	case predictions != nil && r.onlyUnannotated(predictions) && len(r.docs) > 0:
		subset := *cmp.Or(n.subset, &model.Subset{})
		subset.PredictedOnly = true
		n.subset = &subset
		run.Subset = &subset
		return s.cover(ctx, d, n, run, predictions)
	case predictions != nil && d.Dataset.Documents() > 0:
		if err := r.checkDocuments(n.predictions, len(r.docs) > 0); err != nil {
			return nil, err
		}
	}
	switch {
	case len(r.docs) > 0:
	case len(r.unannotated) == 0 || predictions != nil && !r.onlyUnannotated(predictions):
		return nil, s.noneCovered(ctx, &d.Node, n.subset)
	default:
		run.Notices = append(run.Notices, "None of the run's documents is fully annotated, so it has no score. Its predictions are kept: "+
			"draft annotations from them, confirm those, and score it again.")
	}
	return r, nil
}

func defaultName(config model.Configuration, number int) string {
	return cmp.Or(config.Name, config.Extractor, "Run "+strconv.Itoa(number))
}

// runName returns a file's name without its folder and endings.
func runName(file string) string {
	name := strings.TrimSuffix(path.Base(file), ".gz")
	if name = strings.TrimSuffix(name, path.Ext(name)); name == "-" || name == "records" || checkName("name", name) != nil {
		return ""
	}
	return name
}

// Start is all that one call of StartRun takes.
type Start struct {
	Predictions *Records
	Batches     bool
	Extractor   *string
	Options     RunOptions
}

// StartRun commits a running run, which goes on by itself or waits for batches.
func (s *Service) StartRun(ctx context.Context, name string, start Start) (*model.Node, *model.Run, error) {
	ways := 0
	for _, given := range []bool{start.Predictions != nil, start.Batches, start.Extractor != nil} {
		if given {
			ways++
		}
	}
	if start.Predictions != nil {
		defer s.DiscardUpload(start.Predictions.Upload)
	}
	if ways > 1 {
		return nil, nil, fault.New(fault.BadInput, "give only one of predictions, batches and extractor")
	}
	return s.launch(ctx, name, func(d *nodeEdit) (n newRun, err error) {
		if err := s.configureForRun(d, ModelChange{Name: start.Options.Model, Extractor: start.Extractor}); err != nil {
			return n, err
		}
		if n, err = s.describe(ctx, d, start.Options); err != nil {
			return n, err
		}
		if start.Predictions != nil {
			n.predictions, err = s.loadPredictions(ctx, d, *start.Predictions, s.track(d, start.Predictions.Upload))
		} else if !start.Batches {
			n.source = model.Extractor
		}
		return n, err
	})
}

// Rerun starts a run like an earlier one, against the current definition and annotations.
func (s *Service) Rerun(ctx context.Context, name string, number int, gated bool) (*model.Node, *model.Run, error) {
	return s.launch(ctx, name, func(d *nodeEdit) (n newRun, err error) {
		earlier, err := d.FindRun(number)
		if err != nil {
			return n, err
		}
		n = newRun{name: earlier.Name, subset: earlier.Subset, definition: d.Definition, source: earlier.Source, gated: gated, unannotated: earlier.Unannotated > 0}
		madeBy := d.Version(earlier.Version).Definition.Model
		if n.name == defaultName(madeBy, number) {
			n.name = "" // it would name the wrong model or number
		}
		if earlier.Source == model.Extractor {
			n.keptModel = n.definition.Model.Extractor == ""
			n.definition.Model.Extractor = cmp.Or(n.definition.Model.Extractor, madeBy.Extractor)
			return n, nil
		}
		if earlier.Status == model.Running {
			return n, fault.New(fault.Conflict, "run %d is still running", number)
		}
		if len(earlier.Batches) == 0 {
			return n, errNothingStored(number)
		}
		n.definition.Model = madeBy // the predictions are that model's, whichever the node has now
		n.keptModel = true
		n.name = cmp.Or(n.name, defaultName(madeBy, d.LastRun+1))
		n.rescoredFrom = earlier.Original()
		n.predictions, err = s.storedPredictions(ctx, earlier)
		return n, err
	})
}

// launch commits the run that describe gives and opens its session.
func (s *Service) launch(ctx context.Context, name string, describe func(*nodeEdit) (newRun, error)) (*model.Node, *model.Run, error) {
	var run *model.Run
	node, err := s.edit(ctx, name, func(d *nodeEdit) error {
		n, err := describe(d)
		if n.predictions != nil {
			d.afterwards(func(err error) {
				if err != nil {
					n.predictions.close()
				}
			})
		}
		if err != nil {
			return err
		}
		var sc *scoring
		if run, sc, err = s.beginRun(ctx, d, n, &meter{}); err != nil {
			return err
		}
		return s.openSession(d, run, sc, n.definition.Model, n.predictions)
	})
	return node, run, err
}
