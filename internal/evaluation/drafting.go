package evaluation

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/fieldscore/fieldscore/internal/analysis"
	"github.com/fieldscore/fieldscore/internal/draft"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// drafting makes the drafts of one call.
type drafting struct {
	edit   *nodeEdit
	voters []voter
	// docs are those that may be drafted and have a prediction. types has the type that each states, by its id.
	docs   []uint32
	types  map[string]string
	fields uint32

	unpredicted, unfit, taken sample
}

// voter is a run with its predictions for the documents that may be drafted.
type voter struct {
	model.Drafter
	predictions *input.Spool
}

// DraftAnnotations drafts, from what some runs predict, the chosen documents that no person has worked on.
func (s *Service) DraftAnnotations(ctx context.Context, name string, runs []int, choice query.Choice) (*DatasetChange, error) {
	var change *DatasetChange
	node, err := s.edit(ctx, name, func(d *nodeEdit) error {
		x := &drafting{edit: d}
		defer x.close()
		if err := s.prepareDrafts(ctx, x, runs, choice); err != nil {
			return err
		}
		r, err := s.beginRevision(ctx, d, model.Drafted, "Drafted from "+x.describeRuns())
		if err != nil {
			return err
		}
		err = r.revise(ctx, x.docs, func(ctx context.Context, w *reviser, doc *model.Document) error { return s.draft(ctx, x, w, doc) })
		change = r.finish()
		change.Notices = x.notices()
		return err
	})
	if err != nil {
		return nil, err
	}
	change.Node = node
	return change, nil
}

func (x *drafting) close() {
	for _, v := range x.voters {
		_ = v.predictions.Close()
	}
}

func (s *Service) prepareDrafts(ctx context.Context, x *drafting, runs []int, choice query.Choice) error {
	d := x.edit
	if len(runs) == 0 || len(runs) > analysis.MaxRuns {
		return fault.New(fault.BadInput, "name from 1 to %d runs to draft from", analysis.MaxRuns)
	}
	if len(choice.IDs) > 0 {
		if _, err := s.numbersOf(ctx, &d.Node, choice.IDs); err != nil {
			return err
		}
	}
	only, err := s.Store.DatasetScope(d.Dataset, d.Definition.Index).Only(ctx, choice)
	if err != nil {
		return err
	}
	var heads []query.Head
	x.types = map[string]string{}
	err = s.Store.EachHead(ctx, query.DatasetView{Dataset: d.Dataset, Only: only}, nil, func(h query.Head) {
		if !h.Deleted && h.Chosen && (h.Annotation == record.None || h.Annotation == record.Draft) {
			heads = append(heads, h)
			x.types[h.ID] = h.DocumentType
		}
	})
	if err != nil {
		return err
	}
	if heads == nil {
		return fault.New(fault.BadInput, "there is nothing to draft: no chosen document is without an annotation, or a draft")
	}
	for _, number := range runs {
		if err := s.addVoter(x, number); err != nil {
			return err
		}
	}
	if err := s.loadVotes(ctx, x); err != nil {
		return err
	}
	for _, h := range heads {
		if slices.ContainsFunc(x.voters, func(v voter) bool { _, found := v.predictions.Find(h.ID); return found }) {
			x.docs = append(x.docs, h.Doc)
		} else {
			x.unpredicted.add(h.ID)
		}
	}
	if x.docs == nil {
		return fault.New(fault.BadInput, "%s predicted none of the documents that could be drafted (%s); a run of an extractor covers them with `unannotated`",
			x.describeRuns(), &x.unpredicted)
	}
	if err := s.inferFromPredictions(x); err != nil {
		return err
	}
	x.fields = d.FieldSet(model.FieldIDs(d.Definition.Index.Fields))
	return nil
}

func (s *Service) addVoter(x *drafting, number int) error {
	run, err := x.edit.FindRun(number)
	switch {
	case err != nil:
		return err
	case run.Status == model.Running:
		return fault.New(fault.Conflict, "run %d is still running", number)
	case slices.ContainsFunc(x.voters, func(v voter) bool { return x.edit.Run(v.Run).Original() == run.Original() }):
		return fault.New(fault.BadInput, "the predictions of run %d are named twice, and would agree with themselves", number)
	}
	spool, err := input.NewSpool(s.tempDir)
	if err != nil {
		return err
	}
	x.voters = append(x.voters, voter{model.Drafter{Run: number, Model: x.edit.ModelOf(run)}, spool})
	return nil
}

func (s *Service) loadVotes(ctx context.Context, x *drafting) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, v := range x.voters {
		group.Go(func() error {
			return s.Store.EachPrediction(ctx, x.edit.Run(v.Run), func(prediction *record.Record) error {
				if _, wanted := x.types[prediction.ID]; !wanted || prediction.Error != "" {
					return nil
				}
				return v.predictions.Add(prediction)
			})
		})
	}
	return diskFault(group.Wait())
}

// inferFromPredictions gives fields to the parts of an inferred taxonomy that have none yet.
func (s *Service) inferFromPredictions(x *drafting) error {
	if !x.edit.InfersTaxonomy {
		return nil
	}
	ix := x.edit.Definition.Index
	f := &inference{ix: ix, parts: partInferences{}}
	var r record.Record
	for _, v := range x.voters {
		reader := v.predictions.Reader()
		for i := range v.predictions.Len() {
			id := v.predictions.ID(i)
			documentType := ix.TypeOf(id, x.types[id])
			if len(ix.Part(documentType).Fields) > 0 || documentType == nil && len(ix.Types) > 0 {
				continue
			}
			if _, err := reader.Read(i, &r); err != nil {
				return err
			}
			f.parts.of(ix, documentType).Add(r.Values)
		}
	}
	if len(f.parts) == 0 {
		return nil
	}
	return s.setTaxonomy(x.edit, f.taxonomy(false))
}

func (s *Service) draft(ctx context.Context, x *drafting, w *reviser, doc *model.Document) error {
	isOwnDraft := doc.Annotation == record.Draft && doc.Review.Cells > 0
	if doc.Corrected || doc.Review.Worked || !isOwnDraft && doc.Values.Hash() != 0 {
		x.taken.add(doc.ID)
		return nil
	}
	predictions, drafters, types, err := x.votesOn(doc.ID)
	if err != nil {
		return err
	}
	ix := x.edit.Definition.Index
	stated := doc.DocumentType
	if stated == "" && doc.TypeIn(ix) == nil {
		stated = commonestType(ix, types)
	}
	part := ix.Part(ix.TypeOf(doc.ID, stated))
	if fits := ix.CheckType(doc.ID, stated) == nil && len(part.Fields) > 0; !fits {
		x.unfit.add(doc.ID)
		return nil
	}
	if w.drafters[part] == nil {
		w.drafters[part] = draft.New(part, s.scoreLimits())
	}
	values, review, err := w.drafters[part].Draft(ctx, predictions, rand.Uint64())
	if err != nil {
		return fault.Wrap(err, fault.From(err).Code, "document %.200q: %s", doc.ID, fault.From(err).Message)
	}
	review.DraftedBy = drafters
	review.Seen = doc.Review.Seen
	doc.DocumentType = stated
	doc.Values = values
	doc.Hash = values.Hash()
	doc.Annotation = record.Draft
	doc.FieldSet = x.fields
	doc.Review = review
	return nil
}

func (x *drafting) votesOn(id string) (predictions []draft.Prediction, drafters []model.Drafter, types []string, err error) {
	for _, v := range x.voters {
		position, found := v.predictions.Find(id)
		if !found {
			continue
		}
		var r record.Record
		if _, err := v.predictions.Reader().Read(position, &r); err != nil {
			return nil, nil, nil, err
		}
		predictions = append(predictions, draft.Prediction{Run: v.Run, Values: r.Values, Confidence: r.Confidence})
		drafters = append(drafters, v.Drafter)
		types = append(types, r.DocumentType)
	}
	return predictions, drafters, types, nil
}

// commonestType returns the name of the taxonomy's type that most of some names stand for, or "".
func commonestType(ix *taxonomy.Index, names []string) (commonest string) {
	votes := map[string]int{}
	for _, name := range names {
		if documentType := ix.Type(name); documentType != nil {
			votes[documentType.Name]++
			if votes[documentType.Name] > votes[commonest] {
				commonest = documentType.Name
			}
		}
	}
	return commonest
}

func (x *drafting) describeRuns() string {
	var numbers []string
	for _, v := range x.voters {
		numbers = append(numbers, strconv.Itoa(v.Run))
	}
	if len(numbers) == 1 {
		return "run " + numbers[0]
	}
	return "runs " + strings.Join(numbers, ", ")
}

func (x *drafting) notices() (notices []string) {
	for _, left := range []struct {
		documents *sample
		why       string
	}{
		{&x.taken, "a person has worked on them, or they came with values"},
		{&x.unpredicted, "none of the runs has a prediction for them"},
		{&x.unfit, `the taxonomy has no fields for them; give them a "documentType" that it has`},
	} {
		if left.documents.count > 0 {
			notices = append(notices, fmt.Sprintf("Not drafted, since %s: %s (%s).", left.why, format.Plural(left.documents.count, "document"), left.documents))
		}
	}
	if len(x.voters) == 1 {
		notices = append(notices, "One run has nothing to disagree with, so nothing is disputed. Two or three of different models show where to look.")
	}
	return notices
}
