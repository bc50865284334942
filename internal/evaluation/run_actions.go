package evaluation

import (
	"cmp"

	"github.com/fieldscore/fieldscore/internal/model"
)

// RunAction is something to do with a run.
type RunAction string

// ActionsOn lists what can be done with a run, as far as the catalog and the configuration tell.
func (s *Service) ActionsOn(node *model.Node, run *model.Run) (actions []RunAction) {
	if run.Status == model.Running {
		return []RunAction{"CANCEL"}
	}
	configured := func(extractor string) bool {
		_, err := s.extractor(extractor)
		return err == nil
	}
	madeBy := node.Version(run.Version).Definition.Model.Extractor
	canResume := run.InBatches
	canRepeat := len(run.Batches) > 0
	if run.Source == model.Extractor {
		canResume = configured(madeBy)
		canRepeat = configured(cmp.Or(node.Definition.Model.Extractor, madeBy))
	}
	if run.Status != model.Completed && (canResume || run.Judging.Open) {
		actions = append(actions, "RESUME")
	}
	if node.Dataset.Documents() == 0 {
		return actions
	}
	if run.Status == model.Completed {
		actions = append(actions, "RESCORE")
	}
	if canRepeat {
		actions = append(actions, "RERUN")
	}
	return actions
}
