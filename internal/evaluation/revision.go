package evaluation

import (
	"bytes"
	"context"
	"iter"
	"reflect"
	"slices"
	"sync"

	"github.com/fieldscore/fieldscore/internal/draft"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/store"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// DatasetChange says what a mutation did to a dataset.
type DatasetChange struct {
	Node                               *model.Node
	Added, Updated, Unchanged, Deleted int64
	Notices                            []string
	// Document is the result of an edit of one document. Reading it back could fail, after a change that was made.
	Document *model.Document
}

// revision is the next state of a edited node's dataset, while it is being written.
type revision struct {
	store *store.Store
	edit  *nodeEdit
	batch model.Batch
	about model.Change

	mu      sync.Mutex
	change  DatasetChange
	tally   model.Tally
	written bool
}

func (s *Service) beginRevision(ctx context.Context, d *nodeEdit, kind model.ChangeKind, note string) (*revision, error) {
	batch, err := s.Store.BeginBatch(ctx, d.ID)
	if err != nil {
		return nil, err
	}
	d.afterwards(func(error) { s.Store.EndBatch(batch) })
	return &revision{store: s.Store, edit: d, batch: batch, about: model.Change{Kind: kind, Note: note, Author: authorOf(ctx), At: now()}}, nil
}

// finish makes the revision the edited node's dataset, unless nothing was written.
func (r *revision) finish() *DatasetChange {
	ds := &r.edit.Dataset
	if r.written {
		ds.Batches = ds.Batches.With(r.batch)
		ds.Add(r.tally)
	}
	if r.change.Added+r.change.Updated+r.change.Deleted > 0 {
		ds.Revision++
	}
	return &r.change
}

// reviser is one goroutine's share of a revision.
type reviser struct {
	*store.DocumentWriter
	change  DatasetChange
	tally   model.Tally
	written bool
	// upload reads the annotations that are being merged, if any are.
	upload *input.Reader
	// drafters has one for each part of the taxonomy that drafts have been made in.
	drafters map[*taxonomy.Index]*draft.Drafter
	// Buffers for packed records.
	before, after []byte
}

// put writes a document unless it is as it was. before is nil for a new one.
func (w *reviser) put(ctx context.Context, before, after *model.Document) error {
	switch {
	case before == nil:
		w.change.Added++
	case after.Deleted:
		w.change.Deleted++
	case !w.same(before, after):
		w.change.Updated++
	default:
		if w.change.Unchanged++; before.Corrected == after.Corrected {
			return nil
		}
	}
	w.tally.Replace(before, after)
	w.written = true
	return w.Add(ctx, before, after)
}

func (w *reviser) same(a, b *model.Document) bool {
	w.before, w.after = a.Pack(w.before[:0]), b.Pack(w.after[:0])
	sameReview := a.Review.IsZero() && b.Review.IsZero() || reflect.DeepEqual(a.Review, b.Review)
	return sameFile(a, b) && sameReview && a.FieldSet == b.FieldSet && bytes.Equal(w.before, w.after)
}

func sameFile(a, b *model.Document) bool {
	return a.File == b.File || (a.File != nil && b.File != nil && *a.File == *b.File)
}

// reviseInChunks hands items to revisers on all cores.
func reviseInChunks[T any](ctx context.Context, r *revision, items []T, revise func(context.Context, *reviser, []T) error) error {
	return spread(ctx, items, func(ctx context.Context, chunks iter.Seq[[]T]) error {
		w := &reviser{DocumentWriter: r.store.NewDocumentWriter(r.edit.ID, r.batch), drafters: map[*taxonomy.Index]*draft.Drafter{}}
		w.Change = r.about
		for chunk := range chunks {
			if err := revise(ctx, w, chunk); err != nil {
				return err
			}
		}
		r.mu.Lock()
		r.tally.Add(w.tally)
		r.written = r.written || w.written
		r.change.Added += w.change.Added
		r.change.Updated += w.change.Updated
		r.change.Unchanged += w.change.Unchanged
		r.change.Deleted += w.change.Deleted
		r.mu.Unlock()
		return w.Flush(ctx)
	})
}

// alter is a change to a copy of a stored document. It may be called from several goroutines.
type alter func(ctx context.Context, w *reviser, d *model.Document) error

// revise alters the stored documents with these numbers.
func (r *revision) revise(ctx context.Context, docs []uint32, change alter) error {
	slices.Sort(docs)
	return reviseInChunks(ctx, r, docs, func(ctx context.Context, w *reviser, chunk []uint32) error {
		return r.store.EachDocument(ctx, r.edit.Dataset, chunk, func(before *model.Document) error {
			after := *before
			if err := change(ctx, w, &after); err != nil {
				return err
			}
			return w.put(ctx, before, &after)
		})
	})
}

func remove(_ context.Context, _ *reviser, d *model.Document) error {
	*d = model.Document{Record: record.Record{ID: d.ID, Annotation: record.None}, Doc: d.Doc, Deleted: true}
	return nil
}
