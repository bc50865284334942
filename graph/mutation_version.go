package graph

import (
	"context"

	"github.com/fieldscore/fieldscore/graph/object"
)

func (m mutation) NameVersion(ctx context.Context, node string, number int, name, note *string) (*object.Version, error) {
	changed, err := m.service.NameVersion(ctx, node, number, name, note)
	return m.version(changed, number, err)
}
