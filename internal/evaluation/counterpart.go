package evaluation

import (
	"context"
	"maps"
	"slices"

	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/pairing"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// counterpart is what an input has to meet: a node's taxonomy and documents, and annotations that are not stored yet.
type counterpart struct {
	service  *Service
	ix       *taxonomy.Index
	dataset  model.Dataset
	readings []model.RememberedReading
	uploaded *loaded // may be nil

	// docs has the number of each document, which is 0 for an uploaded one. It is nil until list has run, and so is ids.
	docs map[string]uint32
	ids  []string
	// types has the type that each document states. It is nil if the taxonomy has none.
	types map[string]string
}

func (s *Service) counterpartOf(node *model.State) *counterpart {
	return &counterpart{service: s, ix: node.Definition.Index, dataset: node.Dataset, readings: node.Readings}
}

// list looks up the documents, once. An input that is read as it stands does without.
func (c *counterpart) list(ctx context.Context) error {
	if c.docs != nil {
		return nil
	}
	c.docs = make(map[string]uint32, c.dataset.Documents())
	err := c.service.Store.EachHead(ctx, query.DatasetView{Dataset: c.dataset}, nil, func(h query.Head) {
		if !h.Deleted {
			c.docs[h.ID] = h.Doc
			c.ids = append(c.ids, h.ID)
		}
	})
	for i := 0; c.uploaded != nil && i < c.uploaded.Len(); i++ {
		id := c.uploaded.ID(i)
		if !c.has(id) {
			c.ids = append(c.ids, id)
		}
		c.docs[id] = 0
	}
	return err
}

// listTypes looks up the types of the documents, unless they are at hand or not in play.
func (c *counterpart) listTypes(ctx context.Context) (err error) {
	if c.types != nil || len(c.ix.Types) == 0 {
		return nil
	}
	c.types, err = c.service.storedTypes(ctx, c.dataset)
	if err != nil || c.uploaded == nil {
		return err
	}
	return c.uploaded.each(c.uploaded.spread(c.uploaded.Len()), func(r *record.Record) {
		if r.DocumentType != "" {
			c.types[r.ID] = r.DocumentType
		}
	})
}

func (c *counterpart) has(id string) bool {
	_, found := c.docs[id]
	return found
}

func (c *counterpart) known() pairing.Known {
	return pairing.Known{Has: c.has, Some: c.ids[:min(len(c.ids), 100)]}
}

// eachAnnotation calls visit with the values of some documents that it has.
func (c *counterpart) eachAnnotation(ctx context.Context, ids []string, visit func(id string, values record.Tree) error) error {
	stored := map[uint32]bool{}
	for _, id := range ids {
		if c.docs[id] != 0 {
			stored[c.docs[id]] = true
			continue
		}
		var r record.Record
		position, _ := c.uploaded.Find(id)
		if _, err := c.uploaded.Reader().Read(position, &r); err != nil {
			return err
		}
		if err := visit(id, r.Values); err != nil {
			return err
		}
	}
	return c.service.Store.EachDocument(ctx, c.dataset, slices.Sorted(maps.Keys(stored)), func(d *model.Document) error { return visit(d.ID, d.Values) })
}
