package graph

import (
	"context"

	"github.com/fieldscore/fieldscore/graph/object"
	"github.com/fieldscore/fieldscore/internal/analysis"
)

func (query) ValidGateRules(_ context.Context, rules analysis.Rules) (bool, error) {
	return true, rules.Validate()
}

func (m mutation) CheckGate(ctx context.Context, node string, number int, rules analysis.Rules) (*object.Gate, error) {
	run, err := m.run(m.service.Run(ctx, node, number))
	if err != nil {
		return nil, err
	}
	gate, err := run.Gate(ctx, rules)
	// A run that is still going has failed nothing yet.
	if err != nil || gate.Passed() || run.GateFailed || run.Partial() {
		return gate, err
	}
	changed, err := m.service.SetGateFailed(ctx, run.Node.Node, run.Number, true)
	if err != nil {
		return nil, err
	}
	gate.Run = object.NewNode(m.service, changed).RunOf(changed.Run(run.Number))
	return gate, nil
}
