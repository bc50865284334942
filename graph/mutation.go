package graph

import (
	"context"
	"encoding/json"

	"github.com/fieldscore/fieldscore/graph/object"
	"github.com/fieldscore/fieldscore/internal/evaluation"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// The helpers node, run and change take a call's results as they come.

func (m mutation) node(node *model.Node, err error) (*object.ExtractNode, error) {
	if err != nil {
		return nil, err
	}
	return object.NewNode(m.service, node), nil
}

func (m mutation) run(node *model.Node, run *model.Run, err error) (*object.Run, error) {
	if err != nil {
		return nil, err
	}
	return object.NewNode(m.service, node).RunOf(run), nil
}

func (m mutation) change(change *evaluation.DatasetChange, err error) (*object.DatasetChange, error) {
	if err != nil {
		return nil, err
	}
	return &object.DatasetChange{DatasetChange: change, Node: object.NewNode(m.service, change.Node)}, nil
}

func (m mutation) version(node *model.Node, number int, err error) (*object.Version, error) {
	if err != nil {
		return nil, err
	}
	return object.NewNode(m.service, node).VersionAt(number), nil
}

func (m mutation) document(change *evaluation.DatasetChange, err error) (*object.Document, error) {
	if err != nil {
		return nil, err
	}
	return object.NewNode(m.service, change.Node).DocumentOf(change.Document), nil
}

func (m mutation) CreateExtractNode(ctx context.Context, name string, file *evaluation.TaxonomyFile, change *evaluation.ModelChange) (*object.ExtractNode, error) {
	return m.node(m.service.CreateNode(ctx, name, file, object.Or(change)))
}

func (m mutation) RenameExtractNode(ctx context.Context, node, name string) (*object.ExtractNode, error) {
	return m.node(m.service.RenameNode(ctx, node, name))
}

func (m mutation) DeleteExtractNode(ctx context.Context, node string) (bool, error) {
	return true, m.service.DeleteNode(ctx, node)
}

func (m mutation) SetTaxonomy(ctx context.Context, node string, file evaluation.TaxonomyFile, basedOn *string) (*object.ExtractNode, error) {
	return m.node(m.service.SetTaxonomy(ctx, node, file, basedOn))
}

func (m mutation) EditTaxonomy(ctx context.Context, node string, edits []*taxonomy.Edit, basedOn *string) (*object.ExtractNode, error) {
	return m.node(m.service.EditTaxonomy(ctx, node, values(edits), basedOn))
}

func values[T any](pointers []*T) []T {
	list := make([]T, len(pointers))
	for i, pointer := range pointers {
		list[i] = *pointer
	}
	return list
}

func (m mutation) SetModelConfiguration(ctx context.Context, node string, change evaluation.ModelChange) (*object.ExtractNode, error) {
	return m.node(m.service.SetModel(ctx, node, change))
}

func (m mutation) SetPrices(ctx context.Context, node, name string, prices *model.Prices) (*object.ExtractNode, error) {
	return m.node(m.service.SetPrices(ctx, node, name, prices))
}

func (m mutation) CommitDataset(ctx context.Context, node string, annotations evaluation.Records, replace, overwriteCorrections, create bool,
	file *evaluation.TaxonomyFile,
) (*object.DatasetChange, error) {
	return advised(ctx, m, evaluation.Inputs{Node: &node, Annotations: &annotations, Taxonomy: file}, func() (*object.DatasetChange, error) {
		merge := evaluation.Merge{Replace: replace, OverwriteCorrections: overwriteCorrections, Create: create, Taxonomy: file}
		return m.change(m.service.CommitDataset(ctx, node, annotations, merge))
	})
}

func (m mutation) TagDocuments(ctx context.Context, node string, ids, add, remove []string) (*object.DatasetChange, error) {
	return m.change(m.service.TagDocuments(ctx, node, ids, add, remove))
}

func (m mutation) DeleteDocuments(ctx context.Context, node string, ids []string) (*object.DatasetChange, error) {
	return m.change(m.service.DeleteDocuments(ctx, node, ids))
}

func (m mutation) SetAnnotationState(ctx context.Context, node string, ids []string, state record.Annotation) (*object.DatasetChange, error) {
	return m.change(m.service.SetAnnotationState(ctx, node, ids, state))
}

func (m mutation) AttachSource(ctx context.Context, node, id, upload string) (*object.Document, error) {
	return m.document(m.service.AttachSource(ctx, node, id, upload))
}

func place(node, id, path string, rows []int, basedOn *string) evaluation.Place {
	return evaluation.Place{Node: node, Document: id, Path: path, Rows: rows, BasedOn: basedOn}
}

func (m mutation) CorrectAnnotation(ctx context.Context, node, id, path string, rows []int, value json.RawMessage, alsoAccept bool, basedOn *string,
) (*object.Document, error) {
	return m.document(m.service.CorrectAnnotation(ctx, place(node, id, path, rows, basedOn), value, alsoAccept))
}

func (m mutation) AddRow(ctx context.Context, node, id, path string, rows []int, cells []*evaluation.Cell, at *int, basedOn *string) (*object.Document, error) {
	return m.document(m.service.AddRow(ctx, place(node, id, path, rows, basedOn), values(cells), at))
}

func (m mutation) ChangeRow(ctx context.Context, node, id, path string, rows []int, cells []*evaluation.Cell, basedOn *string) (*object.Document, error) {
	return m.document(m.service.ChangeRow(ctx, place(node, id, path, rows, basedOn), values(cells)))
}

func (m mutation) RemoveRow(ctx context.Context, node, id, path string, rows []int, basedOn *string) (*object.Document, error) {
	return m.document(m.service.RemoveRow(ctx, place(node, id, path, rows, basedOn)))
}

func (m mutation) ConfirmMissing(ctx context.Context, node, path string, ids []string) (*object.DatasetChange, error) {
	return m.change(m.service.ConfirmMissing(ctx, node, path, ids))
}

func (m mutation) Evaluate(ctx context.Context, node string, predictions evaluation.Records, annotations *evaluation.Records,
	replaceDataset bool, baseline *evaluation.Records, file *evaluation.TaxonomyFile, options *evaluation.RunOptions,
) (*object.Run, error) {
	return advised(ctx, m, evaluation.Inputs{Node: &node, Annotations: annotations, Predictions: &predictions, Taxonomy: file}, func() (*object.Run, error) {
		return m.run(m.service.Evaluate(ctx, node, evaluation.Evaluation{
			Predictions: predictions, Annotations: annotations, ReplaceDataset: replaceDataset, Baseline: baseline, Taxonomy: file, Options: object.Or(options),
		}))
	})
}

func (m mutation) StartRun(ctx context.Context, node string, predictions *evaluation.Records, batches bool, extractor *string,
	options *evaluation.RunOptions,
) (*object.Run, error) {
	return advised(ctx, m, evaluation.Inputs{Node: &node, Predictions: predictions}, func() (*object.Run, error) {
		return m.run(m.service.StartRun(ctx, node, evaluation.Start{
			Predictions: predictions, Batches: batches, Extractor: extractor, Options: object.Or(options),
		}))
	})
}

func (m mutation) AddPredictions(ctx context.Context, node string, number int, predictions evaluation.Records) (*object.Run, error) {
	return advised(ctx, m, evaluation.Inputs{Node: &node, Predictions: &predictions}, func() (*object.Run, error) {
		return m.run(m.service.AddPredictions(ctx, node, number, predictions))
	})
}

func (m mutation) FinishRun(ctx context.Context, node string, number int) (*object.Run, error) {
	return m.run(m.service.FinishRun(ctx, node, number))
}

func (m mutation) CancelRun(ctx context.Context, node string, number int) (*object.Run, error) {
	return m.run(m.service.CancelRun(ctx, node, number))
}

func (m mutation) ResumeRun(ctx context.Context, node string, number int) (*object.Run, error) {
	return m.run(m.service.ResumeRun(ctx, node, number))
}

func (m mutation) Rerun(ctx context.Context, node string, number int, gated bool) (*object.Run, error) {
	return m.run(m.service.Rerun(ctx, node, number, gated))
}

func (m mutation) DeleteRun(ctx context.Context, node string, number int) (bool, error) {
	return true, m.service.DeleteRun(ctx, node, number)
}

func (m mutation) StarVersion(ctx context.Context, node string, number int, starred bool) (*object.Version, error) {
	changed, err := m.service.StarVersion(ctx, node, number, starred)
	return m.version(changed, number, err)
}

func (m mutation) PublishVersion(ctx context.Context, node string, number int, tag model.VersionTag) (*object.Version, error) {
	changed, err := m.service.PublishVersion(ctx, node, number, tag)
	return m.version(changed, number, err)
}

func (m mutation) Unpublish(ctx context.Context, node string, tag model.VersionTag) (*object.ExtractNode, error) {
	return m.node(m.service.Unpublish(ctx, node, tag))
}

func (m mutation) RevertToVersion(ctx context.Context, node string, number int, basedOn *string) (*object.ExtractNode, error) {
	return m.node(m.service.Revert(ctx, node, number, basedOn))
}
