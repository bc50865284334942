package graph

import (
	"context"

	"github.com/fieldscore/fieldscore/graph/object"
	"github.com/fieldscore/fieldscore/internal/evaluation"
	storequery "github.com/fieldscore/fieldscore/internal/store/query"
)

func (m mutation) DraftAnnotations(ctx context.Context, node string, runs []int, ids []string, only *string) (*object.DatasetChange, error) {
	return m.change(m.service.DraftAnnotations(ctx, node, runs, storequery.Choice{IDs: ids, Only: only}))
}

func (m mutation) SettleTask(ctx context.Context, node, task string, decision evaluation.Decision, candidate int) (*object.Document, error) {
	return m.document(m.service.SettleTask(ctx, node, task, decision, candidate))
}

func (m mutation) MoveRow(ctx context.Context, node, id, path string, rows []int, to int, basedOn *string) (*object.Document, error) {
	return m.document(m.service.MoveRow(ctx, place(node, id, path, rows, basedOn), to))
}

func (m mutation) UndoChange(ctx context.Context, node string, change int64, ids []string, mayDelete bool) (*object.DatasetChange, error) {
	return m.change(m.service.UndoChange(ctx, node, object.BatchOf(change), ids, mayDelete))
}

func (m mutation) RestoreAnnotation(ctx context.Context, node, id string, change int64) (*object.Document, error) {
	return m.document(m.service.RestoreAnnotation(ctx, node, id, object.BatchOf(change)))
}

func (m mutation) RescoreRun(ctx context.Context, node string, number int, gated bool) (*object.Run, error) {
	return m.run(m.service.Rescore(ctx, node, number, gated))
}
