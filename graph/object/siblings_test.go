package object

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
)

func TestCancelledLoadFailsOnlyItsCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		list := &siblings[int]{members: []int{1, 2}}
		key := []any{"count"}
		cancelled := make(chan struct{})
		go func() {
			_, err := shared(list, key, func([]int) (int, error) {
				<-cancelled
				return 0, context.Canceled
			})
			if !errors.Is(err, context.Canceled) {
				t.Errorf("the caller that cancelled got %v", err)
			}
		}()
		synctest.Wait()
		go close(cancelled)
		loads := 0
		for range 2 {
			count, err := shared(list, key, func(members []int) (int, error) {
				loads++
				return len(members), nil
			})
			if count != 2 || err != nil || loads != 1 {
				t.Errorf("got %d and %v, after %d loads", count, err, loads)
			}
		}
	})
}
