package evaluation

import (
	"bytes"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

// aspect is what of a document is undone as one.
type aspect struct {
	same func(a, b *model.Document) bool
	take func(to, from *model.Document)
}

var annotationAspect = aspect{
	same: func(a, b *model.Document) bool {
		return a.Annotation == b.Annotation && a.DocumentType == b.DocumentType && a.FieldSet == b.FieldSet &&
			bytes.Equal(a.Values, b.Values) && reflect.DeepEqual(a.Review, b.Review)
	},
	take: func(to, from *model.Document) {
		to.Annotation = from.Annotation
		to.DocumentType = from.DocumentType
		to.FieldSet = from.FieldSet
		to.Values = from.Values
		to.Hash = from.Hash
		to.Review = from.Review
		to.Corrected = from.Corrected
	},
}

var aspects = []aspect{
	annotationAspect,
	{func(a, b *model.Document) bool { return slices.Equal(a.Tags, b.Tags) }, func(to, from *model.Document) { to.Tags = from.Tags }},
	{func(a, b *model.Document) bool { return bytes.Equal(a.Extra, b.Extra) }, func(to, from *model.Document) { to.Extra = from.Extra }},
	{func(a, b *model.Document) bool { return a.Text == b.Text }, func(to, from *model.Document) { to.Text = from.Text }},
	{func(a, b *model.Document) bool { return a.URI == b.URI }, func(to, from *model.Document) { to.URI = from.URI }},
}

// undoing takes back one batch of a dataset.
type undoing struct {
	// before and after are the dataset around the batch.
	before, after model.Dataset
	// overtaken are the documents in which later changes stand in the way, and sources those whose file it replaced.
	overtaken, sources sample
}

// UndoChange takes back a change, in all of its documents or in some. It refuses if that would lose later work.
func (s *Service) UndoChange(ctx context.Context, name string, batch uint32, ids []string, mayDelete bool) (*DatasetChange, error) {
	var change *DatasetChange
	node, err := s.edit(ctx, name, func(d *nodeEdit) error {
		touched, err := s.touchedBy(ctx, d, batch, ids)
		if err != nil {
			return err
		}
		var docs []uint32
		for _, t := range touched {
			if !t.Deleted && !t.Gone {
				docs = append(docs, t.Doc)
			}
		}
		if docs == nil {
			return fault.New(fault.Conflict, "the documents of change %d are deleted, and a deletion erases; upload them again", batch)
		}
		r, err := s.beginRevision(ctx, d, model.Undone, fmt.Sprintf("Undid change %d", batch))
		if err != nil {
			return err
		}
		u := &undoing{before: d.Dataset.Until(batch - 1), after: d.Dataset.Until(batch)}
		err = reviseInChunks(ctx, r, docs, func(ctx context.Context, w *reviser, chunk []uint32) error { return u.undo(ctx, r, w, chunk) })
		if err == nil && u.overtaken.count > 0 {
			return fault.New(fault.Conflict, "change %d cannot be undone, since later ones changed the same in %s (%s); undo those first, or leave these documents out",
				batch, format.Plural(u.overtaken.count, "document"), &u.overtaken)
		}
		change = r.finish()
		if err == nil && change.Deleted > 0 && !mayDelete {
			return fault.New(fault.Conflict, "undoing change %d deletes the %s that it added, so it needs `delete`", batch, format.Plural(change.Deleted, "document"))
		}
		if erased := len(touched) - len(docs); erased > 0 {
			change.Notices = append(change.Notices, fmt.Sprintf("A deletion erases, so these stay deleted: %s.", format.Plural(erased, "document")))
		}
		if u.sources.count > 0 {
			change.Notices = append(change.Notices, fmt.Sprintf("Replaced source files are not kept, so these keep their new ones: %s (%s).", format.Plural(u.sources.count, "document"), &u.sources))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	change.Node = node
	return change, nil
}

func (s *Service) touchedBy(ctx context.Context, d *nodeEdit, batch uint32, ids []string) ([]query.Touched, error) {
	touched, err := s.Store.TouchedBy(ctx, d.Dataset, batch)
	if err == nil && ids != nil {
		var chosen []uint32
		chosen, err = s.numbersOf(ctx, &d.Node, ids)
		touched = slices.DeleteFunc(touched, func(t query.Touched) bool { _, found := slices.BinarySearch(chosen, t.Doc); return !found })
	}
	switch {
	case err != nil:
		return nil, err
	case len(touched) == 0:
		return nil, fault.New(fault.NotFound, "node %q has no change %d of these documents", d.Name, batch)
	case touched[0].Kind == "":
		return nil, fault.New(fault.Conflict, "change %d is from before changes were kept, so what stood before it is not known", batch)
	}
	return touched, nil
}

// undo works on few documents at a time, since it holds three states of each.
func (u *undoing) undo(ctx context.Context, r *revision, w *reviser, docs []uint32) error {
	const together = 1000
	for some := range slices.Chunk(docs, together) {
		before, err := r.store.Documents(ctx, u.before, some)
		if err != nil {
			return err
		}
		after, err := r.store.Documents(ctx, u.after, some)
		if err != nil {
			return err
		}
		err = r.store.EachDocument(ctx, r.edit.Dataset, some, func(current *model.Document) error {
			return w.put(ctx, current, u.undone(ctx, before[current.Doc], after[current.Doc], *current))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// undone returns a document without the change from before, which is nil if the change added it, to after.
func (u *undoing) undone(ctx context.Context, before, after *model.Document, now model.Document) *model.Document {
	if before == nil {
		if !sameFile(after, &now) || slices.ContainsFunc(aspects, func(a aspect) bool { return !a.same(after, &now) }) {
			u.overtaken.add(now.ID)
		}
		_ = remove(ctx, nil, &now)
		return &now
	}
	for _, a := range aspects {
		switch {
		case a.same(before, after) || a.same(before, &now):
		case a.same(after, &now):
			a.take(&now, before)
		default:
			u.overtaken.add(now.ID)
			return &now
		}
	}
	if before.File == nil && sameFile(after, &now) {
		now.File = nil
	} else if !sameFile(before, after) {
		u.sources.add(now.ID)
	}
	return &now
}

// RestoreAnnotation gives a document the annotation that it had after one of its changes.
func (s *Service) RestoreAnnotation(ctx context.Context, name, id string, batch uint32) (*DatasetChange, error) {
	note := fmt.Sprintf("Restored the annotation of change %d", batch)
	return s.editDocuments(ctx, name, []string{id}, model.Undone, &note, func(d *nodeEdit) (alter, error) {
		return func(ctx context.Context, _ *reviser, doc *model.Document) error {
			earlier, err := s.Store.DocumentAt(ctx, d.Dataset, doc.Doc, batch)
			if err != nil {
				return err
			}
			if earlier == nil {
				return fault.New(fault.NotFound, "document %.200q has no change %d", doc.ID, batch)
			}
			// It is a person's choice, which an upload must not undo unasked.
			chosen := earlier.Hash != doc.Hash && earlier.Annotation != record.None
			annotationAspect.take(doc, earlier)
			doc.Corrected = doc.Corrected || chosen
			return nil
		}, nil
	})
}
