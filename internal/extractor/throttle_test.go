package extractor

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

// fill starts calls until the throttle lets no more in, and returns their number.
func fill(t *testing.T, calls *throttle) (entered int) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	for calls.enter(ctx) == nil {
		entered++
	}
	return entered
}

func TestALimitHalvesTheCallsOnceAndAnswersRestoreThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls := newThrottle(8)
		round := func(f *failure) int {
			started := time.Now()
			entered := fill(t, calls)
			for range entered {
				calls.leave(started, f, time.Hour)
			}
			time.Sleep(time.Second)
			return entered
		}
		for _, want := range []int{8, 4, 2, 1, 1} {
			if got := round(&failure{kind: rateLimited}); got != want {
				t.Errorf("%d calls at once, want %d", got, want)
			}
		}
		for range 20 {
			round(nil)
		}
		if got := round(nil); got != 8 {
			t.Errorf("%d calls at once after many answers", got)
		}
	})
}

func TestANamedWaitHoldsBackEveryCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for wait, want := range map[time.Duration]time.Duration{30 * time.Second: 30 * time.Second, time.Hour: 0} {
			calls := newThrottle(8)
			started := time.Now()
			first := calls.enter(t.Context())
			calls.leave(started, &failure{kind: rateLimited, wait: wait}, time.Minute)
			if err := errors.Join(first, calls.enter(t.Context())); err != nil || time.Since(started) != want {
				t.Errorf("told to wait %s, the next call began after %s, with the error %v", wait, time.Since(started), err)
			}
		}
	})
}
