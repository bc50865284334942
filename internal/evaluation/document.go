package evaluation

import (
	"context"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

func normalizeAll(ids []string) []string {
	if ids == nil {
		return nil
	}
	normal := make([]string, len(ids))
	for i, id := range ids {
		normal[i] = input.NormalizeID(id)
	}
	return normal
}

// numbersOf returns the numbers of documents, all of which the dataset must have. Nil ids stand for all documents.
func (s *Service) numbersOf(ctx context.Context, node *model.Node, ids []string) (docs []uint32, err error) {
	ids = normalizeAll(ids)
	found := map[string]bool{}
	err = s.Store.EachHead(ctx, query.DatasetView{Dataset: node.Dataset}, ids, func(h query.Head) {
		if !h.Deleted {
			if docs = append(docs, h.Doc); ids != nil {
				found[h.ID] = true
			}
		}
	})
	missing := slices.IndexFunc(ids, func(id string) bool { return !found[id] })
	if err != nil || missing < 0 {
		return docs, err
	}
	var known []string
	if err := s.Store.EachHead(ctx, query.DatasetView{Dataset: node.Dataset}, nil, func(h query.Head) {
		if !h.Deleted {
			known = append(known, h.ID)
		}
	}); err != nil {
		return nil, err
	}
	return nil, fault.New(fault.NotFound, "node %q has no document %.200q%s", node.Name, ids[missing], fault.DidYouMean(ids[missing], known))
}

// editDocuments commits a revision in which some documents are altered. prepare sees the edit first. The alteration
// of a single document may write the note.
func (s *Service) editDocuments(ctx context.Context, name string, ids []string, kind model.ChangeKind, note *string, prepare func(*nodeEdit) (alter, error),
) (*DatasetChange, error) {
	var change *DatasetChange
	node, err := s.edit(ctx, name, func(d *nodeEdit) error {
		alteration, err := prepare(d)
		if err != nil {
			return err
		}
		docs, err := s.numbersOf(ctx, &d.Node, ids)
		if err != nil {
			return err
		}
		r, err := s.beginRevision(ctx, d, kind, *note)
		if err != nil {
			return err
		}
		err = r.revise(ctx, docs, func(ctx context.Context, w *reviser, doc *model.Document) error {
			if len(docs) == 1 {
				r.change.Document = doc
			}
			err := alteration(ctx, w, doc)
			w.Change.Note = *note
			return err
		})
		change = r.finish()
		return err
	})
	if err != nil {
		return nil, err
	}
	change.Node = node
	return change, nil
}

func always(alteration alter) func(*nodeEdit) (alter, error) {
	return func(*nodeEdit) (alter, error) { return alteration, nil }
}

// listed keeps an empty list of ids from standing for all documents.
func listed(ids []string) []string { return append([]string{}, ids...) }

// TagDocuments adds tags to documents and removes others.
func (s *Service) TagDocuments(ctx context.Context, name string, ids, add, drop []string) (*DatasetChange, error) {
	add, drop = normalizeAll(add), normalizeAll(drop)
	for _, tag := range add {
		if err := checkName("tag", tag); err != nil {
			return nil, err
		}
	}
	return s.editDocuments(ctx, name, listed(ids), model.Edited, new("Changed tags"), always(func(_ context.Context, _ *reviser, d *model.Document) error {
		d.Tags = slices.DeleteFunc(slices.Clone(d.Tags), func(tag string) bool { return slices.Contains(drop, tag) })
		for _, tag := range add {
			if !slices.Contains(d.Tags, tag) {
				d.Tags = append(d.Tags, tag)
			}
		}
		return nil
	}))
}

// DeleteDocuments takes documents out of the dataset.
func (s *Service) DeleteDocuments(ctx context.Context, name string, ids []string) (*DatasetChange, error) {
	return s.editDocuments(ctx, name, listed(ids), model.Edited, new("Deleted"), always(remove))
}

// SetAnnotationState marks documents as fully, partly or not annotated.
func (s *Service) SetAnnotationState(ctx context.Context, name string, ids []string, state record.Annotation) (*DatasetChange, error) {
	note := map[record.Annotation]string{
		record.Full: "Marked as fully annotated", record.Partial: "Marked as partly annotated", record.Draft: "Marked as a draft", record.None: "Marked as not annotated",
	}[state]
	return s.editDocuments(ctx, name, listed(ids), model.Edited, &note, always(func(_ context.Context, _ *reviser, d *model.Document) error {
		if state == record.Full {
			d.Review = withoutDoubts(d.Review)
		}
		d.Corrected = d.Corrected || d.Annotation != state
		d.Annotation = state
		return nil
	}))
}

// AttachSource makes an upload a document's source file.
func (s *Service) AttachSource(ctx context.Context, name, id, uploadID string) (*DatasetChange, error) {
	u, err := s.uploads.take(uploadID)
	if err != nil {
		return nil, err
	}
	defer s.uploads.discard(u)
	if u.size > s.limits.MaxDocumentBytes {
		return nil, fault.New(fault.LimitExceeded, "%s: a source file has at most %d bytes; `maxDocumentSize` raises the limit", u.name, s.limits.MaxDocumentBytes)
	}
	source := &record.Source{
		Name: path.Base(strings.ReplaceAll(u.name, `\`, "/")), MediaType: input.MediaType(u.name),
		Open: func() (io.ReadCloser, error) { return os.Open(u.path) },
	}
	return s.editDocuments(ctx, name, []string{id}, model.Edited, new("Attached a source file"), always(func(ctx context.Context, w *reviser, d *model.Document) (err error) {
		d.File, err = w.AddSource(ctx, d, source)
		return err
	}))
}

// OpenSource returns a document's source file.
func (s *Service) OpenSource(ctx context.Context, name, id string) (*record.Source, error) {
	node, err := s.Node(ctx, name)
	if err != nil {
		return nil, err
	}
	d, err := s.Store.Document(ctx, node.Dataset, input.NormalizeID(id))
	if err != nil {
		return nil, err
	}
	if d == nil || d.File == nil {
		return nil, fault.New(fault.NotFound, "node %q has no source file for document %.200q", node.Name, id)
	}
	return s.Store.Source(ctx, node.ID, d), nil
}
