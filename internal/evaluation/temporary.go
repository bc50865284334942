package evaluation

import (
	"context"
	"strings"

	"github.com/cenkalti/backoff/v5"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// temporaryPrefix starts the name of a node that lasts only while a client holds it.
const temporaryPrefix = "temporary/"

// HoldTemporary lets a temporary node of this name be created, and deletes it when ctx ends.
func (s *Service) HoldTemporary(ctx context.Context, name string) error {
	name = NormalizeName(name)
	if !strings.HasPrefix(name, temporaryPrefix) {
		return fault.New(fault.BadInput, "the name of a temporary node starts with %q", temporaryPrefix)
	}
	if err := s.Store.Writable(ctx); err != nil {
		return err
	}
	if _, err := s.Node(ctx, name); !fault.Is(err, fault.NotFound) {
		return fault.Wrap(err, fault.Conflict, "there is already a node called %.200q", name)
	}
	if _, taken := s.heldNames.LoadOrStore(name, true); taken {
		return fault.New(fault.Conflict, "another client holds the name %.200q", name)
	}
	if !s.beginBackground() {
		return errInterrupted
	}
	go func() {
		defer s.background.Done()
		select {
		case <-ctx.Done():
		case <-s.alive.Done():
		}
		// From here on, a request of the client that is still on its way cannot create the node.
		s.heldNames.Delete(name)
		_, err := backoff.Retry(s.alive, func() (bool, error) {
			if err := s.DeleteNode(context.WithoutCancel(ctx), name); !fault.Is(err, fault.NotFound) {
				return true, err
			}
			return true, nil
		})
		if err != nil {
			s.log.Warn("a temporary node will be deleted at the next start", "error", err)
		}
	}()
	return nil
}

// checkTemporary reports whether a new node of this name is temporary, and refuses one that nobody holds.
func (s *Service) checkTemporary(name string) (bool, error) {
	_, held := s.heldNames.Load(name)
	if !held && strings.HasPrefix(name, temporaryPrefix) {
		return false, fault.New(fault.BadInput, "names that start with %q are for nodes that the subscription temporaryNode holds", temporaryPrefix)
	}
	return held, nil
}
