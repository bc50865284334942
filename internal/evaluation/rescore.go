package evaluation

import (
	"context"
	"strconv"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Rescore starts a run of an earlier one's predictions, against today's annotations and matching rules. It keeps the
// model and the instructions that made them.
func (s *Service) Rescore(ctx context.Context, name string, number int, gated bool) (*model.Node, *model.Run, error) {
	return s.launch(ctx, name, func(d *nodeEdit) (n newRun, err error) {
		earlier, err := d.FindRun(number)
		if err != nil {
			return n, err
		}
		if earlier.Status != model.Completed {
			return n, fault.New(fault.Conflict, "run %d has not completed, so it lacks predictions; resume or finish it first", number)
		}
		madeBy := d.Version(earlier.Version).Definition
		n = newRun{
			name: earlier.Name, subset: earlier.Subset, gated: gated, keptModel: true, rescoredFrom: earlier.Original(),
			definition: model.Definition{Index: withInstructions(d.Definition.Index, madeBy.Index), Model: madeBy.Model},
		}
		n.predictions, err = s.storedPredictions(ctx, earlier)
		return n, err
	})
}

// storedPredictions returns a run's as an input, which the caller closes.
func (s *Service) storedPredictions(ctx context.Context, run *model.Run) (*loaded, error) {
	spool, err := input.NewSpool(s.tempDir)
	if err != nil {
		return nil, err
	}
	if err := s.Store.EachPrediction(ctx, run, spool.Add); err != nil {
		_ = spool.Close()
		return nil, diskFault(err)
	}
	return &loaded{Spool: spool, role: input.Predictions, name: "run " + strconv.Itoa(run.Number)}, nil
}

// withInstructions returns a taxonomy with the instructions of another, for all that the other has too.
func withInstructions(ix, from *taxonomy.Index) *taxonomy.Index {
	both := taxonomy.NewIndex(ix.Taxonomy.Clone())
	for _, field := range both.Fields {
		if earlier := from.Field(field.ID); earlier != nil {
			field.Instructions = earlier.Instructions
		}
	}
	for _, group := range both.Groups {
		if earlier := from.Group(group.ID); earlier != nil {
			group.Instructions = earlier.Instructions
		}
	}
	return both
}
