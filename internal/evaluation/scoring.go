package evaluation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// scoring turns predictions into the batches of one run.
type scoring struct {
	service *Service
	// index has the ids of the run's version, and the aliases by which the stored documents are read.
	index *taxonomy.Index
	// pending has the fields that are not scored, for each field set.
	pending []map[taxonomy.ID]bool
	roster  *roster
	meter   *meter
	mixture *mixture
	// model is the name of the run's. It is empty in a rescoring.
	model  string
	judges judges
	// verdicts is nil until the judges have been asked.
	verdicts score.Judge
}

func (s *Service) newScoring(node *model.Node, ix *taxonomy.Index, r *roster, m *meter) *scoring {
	sc := &scoring{service: s, index: ix, roster: r, meter: m, mixture: newMixture(ix, r), judges: judgesOf(ix)}
	for set := range node.FieldSets {
		sc.pending = append(sc.pending, node.Pending(ix, uint32(set)))
	}
	return sc
}

func (s *Service) newScorer(ix *taxonomy.Index) *score.Scorer {
	return score.NewScorer(ix, s.scoreLimits())
}

func (s *Service) scoreLimits() score.Limits {
	return score.Limits{MaxRowPairs: s.limits.MaxRowPairs, MaxCells: s.limits.MaxCells}
}

// work is what one batch has to do.
type work struct {
	predictions *input.Spool
	uploaded    *uploaded
	// docs are the documents to score, with a prediction or without. unscored are predictions that are only kept.
	docs     []uint32
	unscored []int
	// kept counts those of them whose documents the dataset has.
	kept     int64
	warnings model.Warnings
	last     bool
}

// plan sorts out predictions, leaving out the documents that earlier batches had. The last batch also takes all
// documents that are left.
func (sc *scoring) plan(predictions *input.Spool, earlier func(id string) bool, last bool) *work {
	w := &work{predictions: predictions, last: last}
	var unknown []string
	for i := range predictions.Len() {
		id := predictions.ID(i)
		if earlier(id) {
			continue
		}
		switch entry, known := sc.roster.byID[id]; {
		case !entry.covered:
			if w.unscored = append(w.unscored, i); !known {
				unknown = append(unknown, id)
			}
		case !last:
			w.docs = append(w.docs, entry.doc)
		}
	}
	var unpredicted []string
	if last {
		for i, id := range sc.roster.ids {
			if earlier(id) {
				continue
			}
			w.docs = append(w.docs, sc.roster.docs[i])
			if len(unknown) > 0 {
				if _, found := predictions.Find(id); !found {
					unpredicted = append(unpredicted, id)
				}
			}
		}
	}
	slices.Sort(w.docs)
	w.kept = int64(len(w.unscored) - len(unknown))
	for _, id := range unknown {
		w.warnings.Note(id, score.Note{Code: score.UnknownDocument})
	}
	for _, warning := range w.warnings {
		for i, example := range warning.Examples {
			if nearest := fault.Nearest(example.DocumentID, unpredicted); nearest != "" {
				warning.Examples[i].Detail = fmt.Sprintf("did you mean %q?", nearest)
			}
		}
	}
	return w
}

// addKeptUsage counts the calls for documents without annotations, which are paid for like any other.
func (w *work) addKeptUsage(run *model.Run) error {
	if run.Unannotated == 0 {
		return nil
	}
	var (
		prediction record.Record
		scratch    value.Scratch
		reader     = w.predictions.Reader()
	)
	for _, position := range w.unscored {
		if _, err := reader.Read(position, &prediction); err != nil {
			return err
		}
		scratch.Reset()
		run.KeptUsage.Add(model.UsageOf(&prediction, &scratch), prediction.Error != "")
	}
	return nil
}

// batch does the work under a batch of its own, and returns the run as it is once that is committed.
func (sc *scoring) batch(ctx context.Context, run model.Run, batch model.Batch, w *work) (*model.Run, error) {
	warnings, err := sc.write(ctx, &run, batch, w)
	if err != nil {
		return nil, err
	}
	expected := run.Summary.Documents + int64(len(w.docs))
	run.Batches = run.Batches.With(batch)
	run.Warnings = warnings
	run.Kept += w.kept
	if err := w.addKeptUsage(&run); err != nil {
		return nil, err
	}
	summaries, err := sc.service.Store.Summaries(ctx, query.Views{{Run: &run, Index: sc.index}})
	if err != nil {
		return nil, err
	}
	run.Summary = *summaries[run.ID]
	run.KeptUsage.AddTo(&run.Summary)
	if run.Summary.Documents != expected {
		return nil, fmt.Errorf("run %d has %d documents in the store instead of %d", run.ID, run.Summary.Documents, expected)
	}
	if w.last {
		sc.mixture.warn(sc.index, &run.Warnings)
		return &run, checkBelongs(&run)
	}
	return &run, nil
}

// checkBelongs refuses predictions that share only some ids with the dataset. Their score of 0 would say nothing
// about the model.
func checkBelongs(run *model.Run) error {
	var unpredicted int64
	for _, warning := range run.Warnings {
		if warning.Code == score.MissingPrediction {
			unpredicted = warning.Count
		}
	}
	counts := run.Summary.Counts
	if counts.CorrectValues() > 0 || counts.AnnotatedValues() == 0 || 2*unpredicted <= run.Covered {
		return nil
	}
	return fault.New(fault.BadInput, "no predicted value is correct, and %s of the %s have no prediction. The predictions are most likely for "+
		"another dataset, whose ids overlap. If they are meant for just some of these documents, choose a subset",
		format.Count(unpredicted), format.Plural(run.Covered, "document"))
}

// write scores the work and stores its rows. It returns the run's warnings with the work's added.
func (sc *scoring) write(ctx context.Context, run *model.Run, batch model.Batch, w *work) (model.Warnings, error) {
	st := sc.service.Store
	var mu sync.Mutex
	var warnings model.Warnings
	warnings.Merge(run.Warnings)
	warnings.Merge(w.warnings)
	err := spread(ctx, w.docs, func(ctx context.Context, chunks iter.Seq[[]uint32]) error {
		worker := &worker{
			scoring: sc, reader: w.predictions.Reader(), extracted: run.Source == model.Extractor,
			scorer: sc.service.newScorer(sc.index), out: st.NewResultWriter(run.ID, batch, sc.index),
		}
		worker.scorer.Judge = sc.verdicts
		visit := func(d *model.Document) error { return worker.score(ctx, d) }
		for chunk := range chunks {
			var err error
			if w.uploaded.has(chunk) {
				err = w.uploaded.each(ctx, chunk, visit)
			} else {
				err = st.EachDocument(ctx, run.Dataset, chunk, visit)
			}
			if err != nil {
				return err
			}
		}
		mu.Lock()
		warnings.Merge(worker.warnings)
		mu.Unlock()
		return worker.out.Flush(ctx)
	})
	if err != nil {
		return nil, err
	}
	return warnings, keepUnscored(ctx, st.NewResultWriter(run.ID, batch, sc.index), w)
}

func keepUnscored(ctx context.Context, out *store.ResultWriter, w *work) error {
	var prediction record.Record
	reader := w.predictions.Reader()
	for _, i := range w.unscored {
		packed, err := reader.Read(i, &prediction)
		if err != nil {
			return err
		}
		if err := out.AddUnscored(ctx, &prediction, packed); err != nil {
			return err
		}
	}
	return out.Flush(ctx)
}

// worker is one goroutine's share of a batch.
type worker struct {
	*scoring
	reader     *input.Reader
	scorer     *score.Scorer
	out        *store.ResultWriter
	warnings   model.Warnings
	prediction record.Record
	extracted  bool
}

func (w *worker) score(ctx context.Context, d *model.Document) (err error) {
	var packed []byte
	w.prediction = record.Record{}
	i, found := w.reader.Find(d.ID)
	if found {
		if packed, err = w.reader.Read(i, &w.prediction); err != nil {
			return err
		}
	}
	annotated := score.Document{Type: d.TypeIn(w.index), Annotated: d.Values, Pending: w.pending[d.FieldSet]}
	document := annotated
	if w.prediction.Error == "" {
		document.Predicted, document.Confidence = w.prediction.Values, w.prediction.Confidence
	}
	result, err := w.scorer.Score(ctx, document)
	// A model's answer that is too large to score fails its document, not the run that has paid for the others.
	if w.extracted && fault.Is(err, fault.LimitExceeded) {
		w.prediction.Error = "the answer is too large to score: " + fault.From(err).Message
		packed = w.prediction.Pack(nil)
		result, err = w.scorer.Score(ctx, annotated)
	}
	status := model.Predicted
	if !found {
		status = model.MissingPrediction
		w.warnings.Note(d.ID, score.Note{Code: score.MissingPrediction})
	} else if w.prediction.Error != "" {
		status = model.FailedExtraction
		w.warnings.Note(d.ID, score.Note{Code: score.FailedExtraction, Detail: w.prediction.Error})
	}
	if coded, ok := errors.AsType[*fault.Error](err); ok {
		return fault.Wrap(err, coded.Code, "document %.200q: %s", d.ID, coded.Message)
	} else if err != nil {
		return err
	}
	for _, note := range result.Notes {
		w.warnings.Note(d.ID, note)
	}
	if slices.ContainsFunc(d.Review.DraftedBy, func(by model.Drafter) bool { return by.Model == w.model }) {
		w.warnings.Note(d.ID, score.Note{Code: score.DraftedByModel})
	}
	w.mixture.offer(d, result)
	w.meter.done.Add(1)
	typeName := cmp.Or(taxonomy.TypeName(annotated.Type), d.DocumentType)
	return w.out.Add(ctx, store.Scored{
		Document: d, Status: status, Prediction: &w.prediction, Packed: packed, Result: result, Header: w.scorer.Header(false),
		TypeName: typeName, PredictedType: w.predictedType(typeName),
	})
}

// predictedType spells that of the prediction as the taxonomy does or, without one for it, as its document does.
func (w *worker) predictedType(annotated string) string {
	given := w.prediction.DocumentType
	if documentType := w.index.Type(given); documentType != nil {
		return documentType.Name
	}
	if given != annotated && taxonomy.Fold(given) == taxonomy.Fold(annotated) && annotated != "" {
		return annotated
	}
	return given
}
