package web

import (
	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/fault"
)

func loadNewNode(v *view) (*view, error) { return v, nil }

func evaluate(f form) (reply, error) {
	// The mutation would add to a node that exists, which nobody who makes a new one means.
	existing, err := client.NodeName(f.ctx, f.api, f.node)
	if err != nil {
		return reply{}, err
	}
	if existing.ExtractNode != nil {
		return reply{}, fault.New(fault.Conflict, "a node named %q exists already: choose another name, or start a run from its page", existing.ExtractNode.Name)
	}
	taxonomy := f.taxonomy()
	predictions := f.records("predictions")
	if predictions == nil {
		data, err := client.CommitAction(f.ctx, f.api, f.node, client.Value(f.records("annotations")), false, true, taxonomy)
		result := sayChange(data.CommitDataset.DatasetChange)
		result.Location = f.Node("/dataset").String()
		return result, err
	}
	data, err := client.Evaluate(f.ctx, f.api, f.node, *predictions, f.records("annotations"), nil, taxonomy, false, f.runOptions())
	return openRun(data.Evaluate.Node.Name, data.Evaluate.Number), err
}
