package evaluation

import (
	"context"
	"slices"

	"github.com/fieldscore/fieldscore/internal/analysis"
	"github.com/fieldscore/fieldscore/internal/annotate"
	"github.com/fieldscore/fieldscore/internal/draft"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// PredictedCell is what one run has for a cell of an annotation.
type PredictedCell struct {
	Run *model.Run
	// Value is nil for none.
	Value   record.Tree
	Matches bool
}

// Predicted returns what runs have for a cell of a document as it is now, leaving out those without a prediction.
// Without numbers, they are the runs that drafted it and the latest of each of a few models.
func (s *Service) Predicted(ctx context.Context, node *model.Node, doc *model.Document, path string, rows, numbers []int) (cells []PredictedCell, err error) {
	field, err := FieldOf(node.Definition.Index, doc, path)
	if err != nil {
		return nil, err
	}
	if len(rows) != len(field.Group.Tables()) {
		return nil, fault.New(fault.BadInput, "the field %.200q needs a position in each of the %d tables around it", path, len(field.Group.Tables()))
	}
	if len(numbers) > analysis.MaxRuns {
		return nil, fault.New(fault.LimitExceeded, "name at most %d runs", analysis.MaxRuns)
	}
	if len(numbers) == 0 {
		numbers = usualRuns(node, doc)
	}
	ix := doc.PartOf(node.Definition.Index)
	scorer := s.newScorer(ix)
	annotated := annotate.Get(doc.Values, ix, field, rows)
	for _, number := range numbers {
		run, err := node.FindRun(number)
		if err != nil {
			return nil, err
		}
		prediction, err := s.Store.PredictionOf(ctx, run, doc.ID)
		if err != nil {
			return nil, err
		}
		if prediction == nil || prediction.Error != "" {
			continue
		}
		partner, err := partnerOf(ctx, scorer, score.Document{Annotated: doc.Values, Predicted: prediction.Values}, field, rows)
		if err != nil {
			return nil, err
		}
		value := annotate.Get(prediction.Values, ix, field, partner)
		cells = append(cells, PredictedCell{run, value, draft.Accepts(ix, field, annotated, value)})
	}
	return cells, nil
}

func usualRuns(node *model.Node, doc *model.Document) (numbers []int) {
	const latest = 6
	models := map[string]bool{}
	for _, drafter := range doc.Review.DraftedBy {
		if run := node.Run(drafter.Run); run != nil {
			numbers = append(numbers, run.Number)
			models[node.ModelOf(run)] = true
		}
	}
	for _, run := range slices.Backward(node.Runs) {
		if len(models) < latest && len(run.Batches) > 0 && !models[node.ModelOf(run)] {
			numbers = append(numbers, run.Number)
			models[node.ModelOf(run)] = true
		}
	}
	return numbers
}

// partnerOf returns the positions of the predicted row that scoring pairs with an annotated one, as far as there is one.
func partnerOf(ctx context.Context, scorer *score.Scorer, doc score.Document, field *taxonomy.Field, rows []int) ([]int, error) {
	if len(rows) == 0 {
		return nil, nil
	}
	result, err := scorer.Score(ctx, doc)
	if err != nil {
		return nil, err
	}
	for _, o := range result.Outcomes {
		pair := result.Pairs[o.Pair]
		if o.Field == field.ID && slices.Equal(rows, query.Positions(nil, len(rows), string(pair.AnnotatedParents), pair.AnnotatedRow)) {
			return query.Positions(nil, len(rows), string(pair.PredictedParents), pair.PredictedRow), nil
		}
	}
	return nil, nil
}
