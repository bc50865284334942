package evaluation

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// mixture draws documents of a run whose taxonomy has no types, to see whether they are of several all the same.
// It is safe for concurrent use, and a nil one does nothing.
type mixture struct {
	every uint64

	mu    sync.Mutex
	drawn map[uint32]score.Filled // a batch that failed may come again
}

func newMixture(ix *taxonomy.Index, r *roster) *mixture {
	const size = 500
	if r == nil || len(ix.Types) > 0 {
		return nil
	}
	return &mixture{every: uint64(1 + len(r.docs)/size), drawn: map[uint32]score.Filled{}}
}

func (m *mixture) offer(d *model.Document, result *score.Result) {
	if m == nil || value.Mix(uint64(d.Doc))%m.every != 0 {
		return
	}
	filled := score.Filled{Document: d.ID, Fields: result.FilledFields()}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.drawn[d.Doc] = filled
}

func (m *mixture) warn(ix *taxonomy.Index, warnings *model.Warnings) {
	const (
		// Outside the largest set, fewer than one document in so many are strays.
		strays      = 50
		shownFields = 3
	)
	if m == nil {
		return
	}
	var documents []score.Filled
	for _, filled := range m.drawn {
		if len(filled.Fields) > 0 {
			documents = append(documents, filled)
		}
	}
	slices.SortFunc(documents, func(a, b score.Filled) int { return cmp.Compare(a.Document, b.Document) })
	sets := score.SeparateSets(documents)
	if sets == nil || strays*(len(documents)-sets[0].Documents) < len(documents) {
		return
	}
	for _, set := range sets {
		var paths []string
		for _, id := range set.OwnFields[:min(len(set.OwnFields), shownFields)] {
			paths = append(paths, ix.Field(id).Path)
		}
		share := format.Percent(new(100 * float64(set.Documents) / float64(len(documents))))
		warnings.Note(set.Example, score.Note{Code: score.MixedTypes, Detail: fmt.Sprintf("%s are like it, with %s", share, reading.List(paths))})
	}
}
