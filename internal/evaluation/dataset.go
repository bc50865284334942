package evaluation

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Merge says how uploaded annotations meet the dataset.
type Merge struct {
	// Replace deletes the documents that the upload lacks, and implies OverwriteCorrections.
	Replace              bool
	OverwriteCorrections bool
	// Create makes the node if there is none, and Taxonomy replaces its own first.
	Create   bool
	Taxonomy *TaxonomyFile
	// requireAll refuses an upload that lacks documents of the dataset.
	requireAll bool
	// alone says that the mutation takes only annotations, and so has the setting overwriteCorrections.
	alone bool
	// scored says that a run follows in the same edit, until whose end the upload stays open.
	scored bool
}

// CommitDataset adds and updates a node's documents.
func (s *Service) CommitDataset(ctx context.Context, name string, in Records, merge Merge) (*DatasetChange, error) {
	defer s.DiscardUpload(in.Upload)
	in.alone = true
	merge.alone = true
	var change *DatasetChange
	node, err := s.editOrCreate(ctx, name, merge.Create, func(d *nodeEdit) error {
		m := s.track(d, in.Upload)
		if err := s.giveTaxonomy(d, merge.Taxonomy); err != nil {
			return err
		}
		annotations, seen, err := s.loadAndFit(ctx, d, in, input.Annotations, m, fitting{survey: true, replace: merge.Replace})
		if err != nil {
			return err
		}
		defer annotations.close()
		change, err = s.mergeAnnotations(ctx, d, annotations, merge, m)
		if err != nil {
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

// overlap is how the documents of an upload and those of the dataset meet.
type overlap struct {
	numbers   []uint32 // of the upload's documents, by position
	added     []int    // positions in the upload
	present   []uint32 // stored documents that the upload has
	absent    []uint32 // and those that it lacks
	absentIDs sample
}

// overlapOf also gives the new documents their numbers.
func (s *Service) overlapOf(ctx context.Context, d *nodeEdit, in *loaded) (*overlap, error) {
	o := &overlap{numbers: make([]uint32, in.Len())}
	stored := make([]bool, in.Len())
	err := s.Store.EachHead(ctx, query.DatasetView{Dataset: d.Dataset}, nil, func(h query.Head) {
		i, uploaded := in.Find(h.ID)
		if uploaded {
			o.numbers[i] = h.Doc
			stored[i] = !h.Deleted
		}
		switch {
		case h.Deleted:
		case uploaded:
			o.present = append(o.present, h.Doc)
		default:
			o.absent = append(o.absent, h.Doc)
			o.absentIDs.add(h.ID)
		}
	})
	if err != nil {
		return nil, err
	}
	for i := range o.numbers {
		if o.numbers[i] == 0 {
			d.Dataset.LastDoc++
			o.numbers[i] = d.Dataset.LastDoc
		}
		if !stored[i] {
			o.added = append(o.added, i)
		}
	}
	return o, nil
}

// mergeAnnotations writes the next revision of the edited node's dataset.
func (s *Service) mergeAnnotations(ctx context.Context, d *nodeEdit, in *loaded, merge Merge, m *meter) (*DatasetChange, error) {
	m.begin("Storing annotations", 0, int64(in.Len()))
	o, err := s.overlapOf(ctx, d, in)
	if err != nil {
		return nil, err
	}
	if merge.requireAll && !merge.Replace && len(o.absent) > 0 {
		return nil, fault.New(fault.Conflict, "%s lacks %s of the dataset's %d (%s). To score only what the predictions name, set `predictedOnly`; "+
			"to delete the others, set `replaceDataset`", in.name, format.Plural(len(o.absent), "document"), d.Dataset.Documents(), &o.absentIDs)
	}
	r, err := s.beginRevision(ctx, d, model.Uploaded, in.changeNote())
	if err != nil {
		return nil, err
	}
	if merge.scored {
		d.uploaded = newUploaded(in.Spool, d.Dataset)
	}
	u := &updater{in: in, ix: d.Definition.Index, meter: m, fields: newSubmission(d), uploaded: d.uploaded}
	if err := r.revise(ctx, o.present, u.update); err != nil {
		return nil, err
	}
	if err := u.checkLosses(merge); err != nil {
		return nil, err
	}
	err = reviseInChunks(ctx, r, o.added, func(ctx context.Context, w *reviser, chunk []int) error {
		for _, i := range chunk {
			if err := u.add(ctx, w, i, o.numbers[i]); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && merge.Replace {
		err = r.revise(ctx, o.absent, remove)
	}
	return r.finish(), err
}

// changeNote says in the history what an upload did. The API sets a type by a record that states nothing else.
func (l *loaded) changeNote() string {
	onlyTypes := l.name == inPlaceName && len(l.Types()) == 1
	name := ""
	if onlyTypes {
		_ = l.each(l.spread(l.Len()), func(r *record.Record) {
			name = r.DocumentType
			onlyTypes = onlyTypes && name != "" && r.Given == record.ValuesLeftOut && r.Tags == nil && r.Extra == nil
		})
	}
	if onlyTypes {
		return fmt.Sprintf("Set the type to %.200q", name)
	}
	return fmt.Sprintf("Uploaded %.200q", path.Base(l.name))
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
