package graph

import "context"

func (s subscription) TemporaryNode(ctx context.Context, name string) (<-chan bool, error) {
	if err := s.service.HoldTemporary(ctx, name); err != nil {
		return nil, err
	}
	held := make(chan bool, 1)
	held <- true
	context.AfterFunc(ctx, func() { close(held) })
	return held, nil
}
