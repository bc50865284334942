package evaluation

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// withField returns the field set that has one more field.
func (d *nodeEdit) withField(set uint32, field taxonomy.ID) uint32 {
	return d.FieldSet(append(slices.Clone(d.FieldSets[set]), field))
}

// ConfirmMissing ends a field's pending state in documents, or in all if ids is nil.
func (s *Service) ConfirmMissing(ctx context.Context, name, fieldPath string, ids []string) (*DatasetChange, error) {
	return s.editDocuments(ctx, name, ids, model.Edited, new(fmt.Sprintf("Confirmed %.200q as missing", fieldPath)), func(d *nodeEdit) (alter, error) {
		field, err := FindField(d.Definition.Index, fieldPath)
		if err != nil {
			return nil, err
		}
		var mu sync.Mutex
		confirmed := map[uint32]uint32{}
		return func(_ context.Context, _ *reviser, doc *model.Document) error {
			mu.Lock()
			defer mu.Unlock()
			if _, known := confirmed[doc.FieldSet]; !known {
				confirmed[doc.FieldSet] = d.withField(doc.FieldSet, field.ID)
			}
			doc.FieldSet = confirmed[doc.FieldSet]
			return nil
		}, nil
	})
}

// PendingFields returns the fields that are not scored in a document.
func (s *Service) PendingFields(ctx context.Context, node *model.Node, d *model.Document) (fields []*taxonomy.Field, err error) {
	ix := node.Definition.Index
	pending := node.Pending(ix, d.FieldSet)
	if pending == nil {
		return nil, nil
	}
	result, err := s.newScorer(ix).Score(ctx, score.Document{Type: d.TypeIn(ix), Annotated: d.Values, Pending: pending})
	if err != nil {
		return nil, err
	}
	for _, note := range result.Notes {
		if note.Code == score.UnannotatedField {
			fields = append(fields, ix.FieldAt(note.Path))
		}
	}
	return fields, nil
}

// submission gives uploaded documents their field sets. It is safe for concurrent use.
type submission struct {
	edit *nodeEdit
	// all is the set of every field that the taxonomy has.
	all uint32

	mu    sync.Mutex
	known map[resubmitted]uint32
}

type resubmitted struct {
	set     uint32
	pending string
}

func newSubmission(d *nodeEdit) *submission {
	return &submission{edit: d, all: d.FieldSet(model.FieldIDs(d.Definition.Index.Fields)), known: map[resubmitted]uint32{}}
}

// submit ends the pending state of a document's fields, but for those that its record lists, as an exported one does.
func (s *submission) submit(doc *model.Document, paths []string) {
	key := resubmitted{doc.FieldSet, strings.Join(paths, "\n")}
	s.mu.Lock()
	defer s.mu.Unlock()
	set, found := s.known[key]
	if !found {
		set = s.without(doc.FieldSet, paths)
		s.known[key] = set
	}
	doc.FieldSet = set
}

// without returns a set in which just these fields are pending: the given one if it serves, so that nothing changes.
func (s *submission) without(set uint32, paths []string) uint32 {
	ix := s.edit.Definition.Index
	pending := map[taxonomy.ID]bool{}
	for _, path := range paths {
		if field := ix.FieldAt(path); field != nil {
			pending[field.ID] = true
		}
	}
	if maps.Equal(pending, s.edit.Pending(ix, set)) {
		return set
	}
	return s.edit.FieldSet(slices.DeleteFunc(model.FieldIDs(ix.Fields), func(id taxonomy.ID) bool { return pending[id] }))
}
