package graph

import (
	"context"

	"github.com/fieldscore/fieldscore/graph/object"
	"github.com/fieldscore/fieldscore/internal/analysis"
)

func (queries) ValidGateRules(_ context.Context, rules analysis.Rules) (bool, error) {
	return true, rules.Validate()
}

func (m mutation) CheckGate(ctx context.Context, name string, number int, rules analysis.Rules) (*object.Gate, error) {
	node, gate, err := m.service.CheckGate(ctx, name, number, rules)
	if err != nil {
		return nil, err
	}
	return object.NewNode(m.service, node).RunOf(node.Run(number)).GateOf(gate), nil
}
