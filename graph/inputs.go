package graph

import (
	"context"

	"github.com/fieldscore/fieldscore/graph/object"
	"github.com/fieldscore/fieldscore/internal/evaluation"
)

// advised runs a mutation whose refusal of inputs that do not pair gives the settings under which they would.
func advised[T any](ctx context.Context, m mutation, in evaluation.Inputs, mutate func() (*T, error)) (result *T, err error) {
	err = m.service.Advise(ctx, in, func() error {
		result, err = mutate()
		return err
	})
	return result, err
}

func (m mutation) CheckRecords(ctx context.Context, records evaluation.Records, predictions bool, file *evaluation.TaxonomyFile, node *string) (*object.InputReport, error) {
	in := evaluation.Inputs{Node: node, Annotations: &records, Taxonomy: file}
	if predictions {
		in = evaluation.Inputs{Node: node, Predictions: &records, Taxonomy: file}
	}
	return advised(ctx, m, in, func() (*object.InputReport, error) {
		report, err := m.service.CheckRecords(ctx, evaluation.Check{Records: records, Predictions: predictions, Taxonomy: file, Node: node})
		if err != nil {
			return nil, err
		}
		return &object.InputReport{Report: report}, nil
	})
}

func (m mutation) CheckInputs(ctx context.Context, annotations, predictions *evaluation.Records, file *evaluation.TaxonomyFile, node *string,
) (*evaluation.InputsReport, error) {
	return m.service.CheckInputs(ctx, evaluation.Inputs{Node: node, Annotations: annotations, Predictions: predictions, Taxonomy: file})
}

func (m mutation) ForgetReadings(ctx context.Context, node string, id *string) (*object.ExtractNode, error) {
	return m.node(m.service.ForgetReadings(ctx, node, id))
}
