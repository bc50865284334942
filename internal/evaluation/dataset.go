package evaluation

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Merge says how uploaded annotations meet the dataset.
type Merge struct {
	// Replace deletes the documents that the upload lacks, and implies OverwriteCorrections.
	Replace              bool
	OverwriteCorrections bool
	// requireAll refuses an upload that lacks documents of the dataset.
	requireAll bool
}

// CommitDataset adds and updates a node's documents.
func (s *Service) CommitDataset(ctx context.Context, name string, in Records, merge Merge) (*DatasetChange, error) {
	defer s.DiscardUpload(in.Upload)
	var change *DatasetChange
	node, err := s.edit(ctx, name, func(d *draft) error {
		m := s.track(d, in.Upload)
		annotations, seen, err := s.loadAndFit(ctx, d, in, input.Annotations, m, true)
		if err != nil {
			return err
		}
		defer annotations.close()
		if change, err = s.mergeAnnotations(ctx, d, annotations, merge, m); err != nil {
			return err
		}
		change.Notices = slices.Concat(annotations.Notices(), unknownKeys(d.Definition.Index, seen))
		return nil
	})
	if err != nil {
		return nil, err
	}
	change.Node = node
	return change, nil
}

// loadAndFit reads records and fits the draft's taxonomy to them. With survey, or while the taxonomy is
// inferred, it also returns the paths that they have.
func (s *Service) loadAndFit(ctx context.Context, d *draft, in Records, role input.Role, m *meter, survey bool) (*loaded, []taxonomy.Seen, error) {
	ix := d.Definition.Index
	inferences := []*taxonomy.Inference{taxonomy.NewInference(ix)}
	var visit func() func(*record.Record)
	if survey || d.InfersTaxonomy {
		visit = func() func(*record.Record) {
			inference := taxonomy.NewInference(ix)
			inferences = append(inferences, inference)
			return func(r *record.Record) { inference.Add(r.Values) }
		}
	}
	annotations, err := s.load(ctx, in, role, ix, m, visit)
	if err != nil {
		return nil, nil, err
	}
	for _, other := range inferences[1:] {
		inferences[0].Merge(other)
	}
	if d.InfersTaxonomy {
		err = s.setTaxonomy(d, inferences[0].Taxonomy())
	} else if d.Dataset.LastDoc == 0 {
		err = s.fitToLists(d, annotations)
	}
	if err != nil {
		annotations.close()
		return nil, nil, err
	}
	return annotations, inferences[0].Paths(), nil
}

// fitToLists makes a taxonomy of one row serve documents that are lists of rows.
func (s *Service) fitToLists(d *draft, records *loaded) error {
	var r record.Record
	reader := records.Reader()
	for i := 0; i < records.Len() && r.Values == nil; i++ {
		if _, err := reader.Read(i, &r); err != nil {
			return err
		}
	}
	current := d.Definition.Index.Taxonomy
	if !taxonomy.IsList(r.Values) || taxonomy.Same(current, current.ForLists()) {
		return nil
	}
	return s.setTaxonomy(d, current.ForLists().WithoutIDs())
}

func unknownKeys(ix *taxonomy.Index, seen []taxonomy.Seen) []string {
	var warnings model.Warnings
	for _, path := range seen {
		if path.Values > 0 && ix.FieldAt(path.Path) == nil {
			warnings.Note("", score.Note{Code: score.UnknownField, Path: path.Path, Count: path.Values})
		}
	}
	if warnings == nil {
		return nil
	}
	return []string{warnings[0].Message(ix.FieldPaths())}
}

// mergeAnnotations writes the next revision of the draft's dataset.
func (s *Service) mergeAnnotations(ctx context.Context, d *draft, in *loaded, merge Merge, m *meter) (*DatasetChange, error) {
	m.begin("Storing annotations", 0, int64(in.Len()))
	var (
		numbers    = make([]uint32, in.Len())
		stored     = make([]bool, in.Len())
		present    []uint32
		absent     []uint32
		absentIDs  sample
		overwrites sample
	)
	err := s.Store.EachHead(ctx, d.Dataset, nil, nil, func(h store.Head) {
		switch i, found := in.Find(h.ID); {
		case found:
			if numbers[i], stored[i] = h.Doc, !h.Deleted; !h.Deleted {
				present = append(present, h.Doc)
			}
		case !h.Deleted:
			absent = append(absent, h.Doc)
			absentIDs.add(h.ID)
		}
	})
	if err != nil {
		return nil, err
	}
	if merge.requireAll && !merge.Replace && len(absent) > 0 {
		return nil, fault.New(fault.Conflict, "%s lacks %s of the dataset's %d (%s). To score only what the predictions name, use --subset; "+
			"to delete the others, use --replace-dataset", in.name, model.Plural(len(absent), "document"), d.Dataset.Documents(), &absentIDs)
	}
	var added []int
	for i := range numbers {
		if numbers[i] == 0 {
			d.Dataset.LastDoc++
			numbers[i] = d.Dataset.LastDoc
		}
		if !stored[i] {
			added = append(added, i)
		}
	}

	r, err := s.beginRevision(ctx, d)
	if err != nil {
		return nil, err
	}
	u := &uploaded{in: in, meter: m, fields: newSubmission(d)}
	err = r.revise(ctx, present, func(ctx context.Context, w *reviser, doc *model.Document) error {
		before := *doc
		i, _ := in.Find(doc.ID)
		err := u.apply(ctx, w, i, doc)
		if before.Corrected && (before.Hash != doc.Hash || before.Annotation != doc.Annotation) {
			overwrites.add(doc.ID)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if overwrites.count > 0 && !merge.Replace && !merge.OverwriteCorrections {
		return nil, fault.New(fault.Conflict, "%s would undo later corrections in %s (%s). Export the dataset to keep them, "+
			"or overwrite them: --replace-dataset, or overwriteCorrections in the API", in.name, model.Plural(overwrites.count, "document"), &overwrites)
	}
	err = reviseInChunks(ctx, r, added, func(ctx context.Context, w *reviser, chunk []int) error {
		for _, i := range chunk {
			doc := model.Document{Doc: numbers[i], FieldSet: u.fields.all}
			if err := u.apply(ctx, w, i, &doc); err != nil {
				return err
			}
			if err := w.put(ctx, nil, &doc); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && merge.Replace {
		err = r.revise(ctx, absent, remove)
	}
	return r.finish(), err
}

// uploaded turns the records of an upload into documents.
type uploaded struct {
	in     *loaded
	meter  *meter
	fields *submission
}

// apply makes a document that of record i, but for what the record leaves out.
func (u *uploaded) apply(ctx context.Context, w *reviser, i int, d *model.Document) (err error) {
	kept := d.Record
	if w.upload == nil {
		w.upload = u.in.Reader()
	}
	if _, err := w.upload.Read(i, &d.Record); err != nil {
		return err
	}
	if d.Tags == nil {
		d.Tags = kept.Tags
	}
	d.Text, d.URI = cmp.Or(d.Text, kept.Text), cmp.Or(d.URI, kept.URI)
	d.Hash, d.Corrected = d.Values.Hash(), false
	u.fields.submit(d)
	if d.Source != nil {
		d.File, err = w.AddSource(ctx, d, d.Source)
	}
	u.meter.done.Add(1)
	return err
}

// sample counts ids and keeps the first few, for a message. It is safe for concurrent use.
type sample struct {
	mu    sync.Mutex
	count int
	ids   []string
}

func (s *sample) add(id string) {
	const size = 3
	s.mu.Lock()
	defer s.mu.Unlock()
	s.count++
	if len(s.ids) < size {
		s.ids = append(s.ids, fmt.Sprintf("%.100q", id))
	}
}

func (s *sample) String() string {
	if s.count > len(s.ids) {
		return strings.Join(s.ids, ", ") + ", …"
	}
	return strings.Join(s.ids, ", ")
}
