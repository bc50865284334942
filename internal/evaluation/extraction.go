package evaluation

import (
	"cmp"
	"context"
	"iter"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

const (
	// batchInterval is how often answers are scored and committed, and so the most that a crash can lose.
	batchInterval = 500 * time.Millisecond
	// documentsAhead is how many documents are read at once. No query stays open while the model works.
	documentsAhead = 64
)

// extraction drives a session whose predictions come from an extractor.
type extraction struct {
	*session
	extractor *extractor.Extractor
	job       extractor.Job
	dataset   model.Dataset
	// unannotated are the further documents to ask about, by their ids.
	unannotated  map[string]uint32
	resumed      bool
	recordedForm extractor.PDFForm

	answersMu sync.Mutex
	answers   []*record.Record // not yet committed
	sentForm  extractor.PDFForm
}

func (s *Service) newExtraction(n *session, run *model.Run, config model.Configuration) (*extraction, error) {
	if config.Extractor == "" {
		return nil, fault.New(fault.BadInput, "the run needs predictions or an extractor, and the node names none")
	}
	e, err := s.extractor(config.Extractor)
	if err != nil {
		return nil, err
	}
	settings, err := parseSettings(config.Settings)
	if err != nil {
		return nil, err
	}
	x := &extraction{session: n, extractor: e, dataset: run.Dataset, resumed: run.DurationMs > 0, recordedForm: extractor.PDFForm(run.PDFForm)}
	x.job = extractor.Job{Model: config.Name, Settings: settings, PDF: x.recordedForm, SentPDF: func(form extractor.PDFForm) {
		x.answersMu.Lock()
		defer x.answersMu.Unlock()
		x.sentForm = form
	}}
	if run.Unannotated > 0 {
		x.unannotated = n.roster.unannotated
	}
	for id := range x.unannotated {
		if err := n.index.CheckType(id, n.roster.types[id]); err != nil {
			return nil, err
		}
	}
	var parts []*taxonomy.Index
	for _, documentType := range n.index.Parts() {
		if part := n.index.Part(documentType); len(part.Fields) > 0 {
			parts = append(parts, part)
		}
	}
	return x, e.Check(x.job, parts...)
}

func (x *extraction) drive() error {
	docs, err := x.remaining()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(x.ctx)
	defer stop(nil)
	extracted := make(chan error, 1)
	go func() {
		extracted <- x.extractor.Run(ctx, x.job, x.documents(ctx, docs), func(answer *record.Record) error {
			x.answersMu.Lock()
			defer x.answersMu.Unlock()
			x.answers = append(x.answers, answer)
			return nil
		})
	}()
	ticker := time.NewTicker(batchInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			if err := x.commit(false); err != nil {
				stop(err)
			}
		case err := <-extracted:
			err = cmp.Or(context.Cause(ctx), err)
			stored := x.commit(err == nil)
			return cmp.Or(err, stored)
		}
	}
}

// commit scores the answers so far. They are paid for, so it goes on even if the run is cancelled.
func (x *extraction) commit(last bool) error {
	x.answersMu.Lock()
	answers := slices.Clone(x.answers)
	form := x.sentForm
	x.answersMu.Unlock()
	if len(answers) == 0 && !last {
		return nil
	}
	if err := x.recordForm(form); err != nil {
		return err
	}
	if err := x.addRecords(context.WithoutCancel(x.ctx), answers, last); err != nil {
		return err
	}
	x.answersMu.Lock()
	defer x.answersMu.Unlock()
	x.answers = slices.Delete(x.answers, 0, len(answers))
	return nil
}

// recordForm stores how PDFs were sent, ahead of their answers, so that a resumed run sends the rest alike.
func (x *extraction) recordForm(form extractor.PDFForm) error {
	if form == "" || form == x.recordedForm {
		return nil
	}
	_, err := x.service.updateRun(context.WithoutCancel(x.ctx), x.node, x.number, func(run *model.Run) {
		run.PDFForm = string(form)
		run.Notices = addNotices(run.Notices, []string{"PDFs were sent to the model as " + form.Describe() + "."})
	})
	if err == nil {
		x.recordedForm = form
	}
	return err
}

// remaining returns the documents that have no committed answer.
func (x *extraction) remaining() (docs []uint32, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if _, err := x.committed(x.ctx); err != nil {
		return nil, err
	}
	for i, id := range x.roster.ids {
		if _, answered := x.seen[id]; !answered {
			docs = append(docs, x.roster.docs[i])
		}
	}
	for id, doc := range x.unannotated {
		if _, answered := x.seen[id]; !answered {
			docs = append(docs, doc)
		}
	}
	slices.Sort(docs)
	return docs, nil
}

// documents yields what the extractor may see of each document, which is never its annotations.
func (x *extraction) documents(ctx context.Context, docs []uint32) iter.Seq2[extractor.Document, error] {
	st := x.service.Store
	return func(yield func(extractor.Document, error) bool) {
		// Documents that always fail would otherwise stop every resumption at the same place.
		if x.resumed {
			shuffle(docs)
		}
		for chunk := range slices.Chunk(docs, documentsAhead) {
			var ahead []extractor.Document
			slices.Sort(chunk)
			err := st.EachDocument(ctx, x.dataset, chunk, func(d *model.Document) error {
				ahead = append(ahead, extractor.Document{ID: d.ID, Text: d.Text, URI: d.URI, Source: st.Source(ctx, x.node, d), Taxonomy: d.PartOf(x.index)})
				return nil
			})
			if err != nil {
				yield(extractor.Document{}, err)
				return
			}
			if x.resumed {
				shuffle(ahead)
			}
			for _, document := range ahead {
				if !yield(document, nil) {
					return
				}
			}
		}
	}
}

func shuffle[T any](list []T) {
	rand.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
}
