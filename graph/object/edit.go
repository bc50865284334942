package object

import (
	"context"
	"encoding/json"

	"github.com/fieldscore/fieldscore/internal/annotate"
	"github.com/fieldscore/fieldscore/internal/evaluation"
	"github.com/fieldscore/fieldscore/internal/record"
)

// Fingerprint identifies its state, for edits.
func (t *Taxonomy) Fingerprint() string { return evaluation.TaxonomyFingerprint(t.tree) }

// Fingerprint identifies the state of a cell or a row, for edits.
func (d *Document) Fingerprint(path string, rows []int) (string, error) {
	return evaluation.Fingerprint(d.Document, d.node.Node.Definition.Index, path, rows)
}

// PredictedValues returns the prediction as it was given, under the keys of the run's taxonomy.
func (d *DocumentResult) PredictedValues(ctx context.Context) (values json.RawMessage, err error) {
	err = d.run.reader().PredictionsAt(ctx, d.run.Run, []uint32{d.Doc}, func(r *record.Record) error {
		if r.Values != nil {
			values = annotate.Canonical(r.Values, d.run.Index.Part(d.run.Index.Type(d.DocumentResult.DocumentType))).JSON()
		}
		return nil
	})
	return values, err
}

// CurrentRows returns where the annotated row stands in the dataset now, or nil.
func (r *AlignedRow) CurrentRows(ctx context.Context) ([]int, error) {
	d, first := r.document, r.Predictions[0]
	node := d.run.Node.Node
	switch {
	case len(first.AnnotatedRows) == 0:
		return []int{}, nil
	case d.run.Dataset.Revision == node.Dataset.Revision:
		return first.AnnotatedRows, nil
	}
	table := node.Definition.Index.Group(first.Field.Group.Table().ID)
	if table == nil || len(table.Tables()) != len(first.Field.Group.Tables()) {
		return nil, nil
	}
	follower, err := d.follower(ctx)
	if follower == nil {
		return nil, err
	}
	return follower.Follow(table.Tables(), first.AnnotatedRows), nil
}

// follower is nil if the document has been deleted.
func (d *DocumentResult) follower(ctx context.Context) (*annotate.Follower, error) {
	return shared(d.siblings, []any{"follower", d.Doc}, func([]*DocumentResult) (*annotate.Follower, error) {
		current, err := d.Document(ctx)
		if current == nil {
			return nil, err
		}
		scored, err := d.run.reader().Documents(ctx, d.run.Dataset, []uint32{d.Doc})
		if scored[d.Doc] == nil {
			return nil, err
		}
		ix := current.PartOf(d.run.Node.Node.Definition.Index)
		return annotate.NewFollower(annotate.StateOf(scored[d.Doc].Values, ix), annotate.StateOf(current.Document.Values, ix)), nil
	})
}
