package evaluation

import (
	"context"
	"maps"
	"slices"

	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/model"
)

// Preview is what a run of an extractor would ask.
type Preview struct {
	Extractor, Model string
	// Calls is the number of documents, and DocumentID the one of the request.
	Calls      int64
	DocumentID string
	*extractor.Request
	// Judged says that judges are asked afterwards.
	Judged bool
}

// PreviewRun returns what StartRun would send for a document, or for its first one. It calls and stores nothing.
func (s *Service) PreviewRun(ctx context.Context, node *model.Node, name *string, options RunOptions, id *string) (*Preview, error) {
	d := &nodeEdit{Node: *node}
	if err := s.configure(d, ModelChange{Name: options.Model, Extractor: name}); err != nil {
		return nil, err
	}
	e, job, err := s.jobOf(d.Definition.Model)
	if err != nil {
		return nil, err
	}
	n, err := s.describe(ctx, d, options)
	if err != nil {
		return nil, err
	}
	run := &model.Run{Source: model.Extractor}
	r, err := s.cover(ctx, d, n, run, nil)
	if err != nil {
		return nil, err
	}
	docs := r.docs
	if run.Unannotated > 0 {
		docs = slices.AppendSeq(slices.Clip(docs), maps.Values(r.unannotated))
	}
	ix := d.Definition.Index
	p := &Preview{Extractor: e.Name(), Model: job.Model, Calls: int64(len(docs)), Judged: len(judgesOf(ix)) > 0}
	shown := []uint32{slices.Min(docs)}
	if id != nil {
		if shown, err = s.numbersOf(ctx, node, []string{*id}); err != nil {
			return nil, err
		}
	}
	found, err := s.Store.Documents(ctx, node.Dataset, shown)
	if err != nil {
		return nil, err
	}
	doc := found[shown[0]]
	if err := ix.CheckType(doc.ID, doc.DocumentType); err != nil {
		return nil, err
	}
	if len(doc.PartOf(ix).Fields) == 0 {
		return nil, fault.New(fault.BadInput, "the taxonomy has no fields to ask document %.200q for", doc.ID)
	}
	p.DocumentID = doc.ID
	p.Request, err = e.Preview(ctx, job, s.toExtract(ctx, node.ID, doc, ix))
	return p, err
}
