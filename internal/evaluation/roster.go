package evaluation

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// roster lists a dataset's documents, and which of them a run covers.
type roster struct {
	byID map[string]rosterEntry
	// docs and ids are those that are covered, in order.
	docs []uint32
	ids  []string
	// unannotated are the chosen documents that are not fully annotated, by their ids.
	unannotated map[string]uint32
	// types has the type that each document states. It is nil if the taxonomy has none.
	types map[string]string
}

type rosterEntry struct {
	doc     uint32
	covered bool
}

// newRoster chooses the fully annotated documents of a subset, which may be nil. So may predictions, unless the
// subset is to be of them.
func (s *Service) newRoster(ctx context.Context, ds model.Dataset, ix *taxonomy.Index, subset *model.Subset, predictions *input.Spool) (*roster, error) {
	if subset == nil {
		subset = &model.Subset{}
	}
	only, err := s.Store.DatasetScope(ds, ix).Only(ctx, query.Choice{Only: &subset.Only, Tags: subset.Tags, IDs: subset.IDs})
	if err != nil {
		return nil, err
	}
	r := &roster{byID: make(map[string]rosterEntry, ds.Documents()), unannotated: map[string]uint32{}}
	if len(ix.Types) > 0 {
		r.types = make(map[string]string, ds.Documents())
	}
	var unfit error
	err = s.Store.EachHead(ctx, query.DatasetView{Dataset: ds, Only: only}, nil, func(h query.Head) {
		if h.Deleted {
			return
		}
		covered := h.Annotation == record.Full && h.Chosen
		if covered && subset.PredictedOnly && predictions != nil {
			_, covered = predictions.Find(h.ID)
		}
		if r.byID[h.ID] = (rosterEntry{h.Doc, covered}); covered {
			r.docs, r.ids = append(r.docs, h.Doc), append(r.ids, h.ID)
		}
		if h.Chosen && h.Annotation != record.Full {
			r.unannotated[h.ID] = h.Doc
		}
		if r.types != nil {
			r.types[h.ID] = h.DocumentType
		}
		if covered && unfit == nil {
			unfit = ix.CheckType(h.ID, h.DocumentType)
		}
	})
	return r, cmp.Or(err, unfit)
}

// onlyUnannotated reports whether some predictions are for chosen documents without a full annotation, and none for a covered one.
func (r *roster) onlyUnannotated(predictions *input.Spool) (found bool) {
	for i := 0; len(r.unannotated) > 0 && i < predictions.Len(); i++ {
		if r.byID[predictions.ID(i)].covered {
			return false
		}
		found = found || r.unannotated[predictions.ID(i)] != 0
	}
	return found
}

// noneCovered explains why a run would have no documents.
func (s *Service) noneCovered(ctx context.Context, node *model.Node, subset *model.Subset) error {
	if node.Dataset.Documents() == 0 {
		return fault.New(fault.BadInput, "node %q has no fully annotated document to score against; add annotations first", node.Name)
	}
	hint := ""
	if subset != nil && len(subset.Tags) > 0 {
		pages, err := s.Store.Tags(ctx, []query.DatasetView{{Dataset: node.Dataset}}, query.Window{Limit: 1000})
		if err != nil {
			return err
		}
		var tags []string
		for _, tag := range pages[node.ID].Items {
			tags = append(tags, tag.Tag)
		}
		if i := slices.IndexFunc(subset.Tags, func(tag string) bool { return !slices.Contains(tags, tag) }); i >= 0 {
			hint = fmt.Sprintf(": no document has the tag %.200q%s", subset.Tags[i], fault.DidYouMean(subset.Tags[i], tags))
		}
	}
	return fault.New(fault.BadInput, "no fully annotated document is in the chosen subset%s", hint)
}

// checkDocuments refuses predictions none of which is for a document of the roster.
func (r *roster) checkDocuments(in *loaded, covered bool) error {
	var predicted, known sample
	for i := range in.Len() {
		if entry, found := r.byID[in.ID(i)]; found && (entry.covered || !covered) {
			return nil
		}
		predicted.add(in.ID(i))
	}
	if in.Len() == 0 {
		return fault.New(fault.BadInput, "%s has no predictions", in.name)
	}
	ids := r.ids
	if len(ids) == 0 {
		ids = slices.Sorted(maps.Keys(r.byID))
	}
	for _, id := range ids {
		known.add(id)
	}
	return fault.Wrap(errUnpaired, fault.BadInput, "%s: no prediction matches a document to be scored. Its ids are %s, and the documents' are %s%s "+
		"(`idKey` and `idPattern` say where ids come from)", in.name, &predicted, &known, fault.DidYouMean(in.ID(0), ids))
}

// checkFields refuses predictions that have values, but none of any field.
func (sc *scoring) checkFields(ctx context.Context, in *loaded) error {
	var (
		scorer     = sc.service.newScorer(sc.index)
		warnings   model.Warnings
		prediction record.Record
		reader     = in.Reader()
	)
	for i := range in.Len() {
		if _, err := reader.Read(i, &prediction); err != nil {
			return err
		}
		documentType := in.typeIn(sc.index, &prediction)
		result, err := scorer.Score(ctx, score.Document{Type: documentType, Predicted: prediction.Values})
		if err != nil {
			return err
		}
		if slices.ContainsFunc(result.Outcomes, func(o score.Outcome) bool { return o.Kind == score.Extra }) {
			return nil
		}
		for _, note := range result.Notes {
			warnings.Note(prediction.ID, note)
		}
	}
	if len(warnings) == 0 {
		return nil
	}
	return fault.Wrap(errUnpaired, fault.BadInput, "%s: no predicted value matches any field. %s "+
		"Use `valuesAt` if the values lie under a key, or `map` (from=to) if the fields have other names.", in.name, warnings[0].Message(sc.index.FieldPaths()))
}
