package server

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// These run on a fake clock.

func TestQueriesTakeTurnsOnlyBesideAChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		traffic := newTraffic()
		waitOfOneTooMany := func(slow bool) time.Duration {
			began := time.Now()
			for range cap(traffic.turns) + 1 {
				end := traffic.beginQuery(t.Context())
				if slow {
					defer end()
				} else {
					end()
				}
			}
			return time.Since(began)
		}
		if wait := waitOfOneTooMany(true); wait != 0 {
			t.Errorf("without a change, a query waited %v", wait)
		}
		defer traffic.beginChange()()
		if wait := waitOfOneTooMany(false); wait != 0 {
			t.Errorf("after quick queries, one waited %v", wait)
		}
		if wait := waitOfOneTooMany(true); wait != turnLength {
			t.Errorf("behind slow queries, one waited %v", wait)
		}
	})
}

func TestIdleWorkGivesWayToChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		traffic := newTraffic()
		var working atomic.Bool
		go traffic.whileIdle(t.Context(), func(ctx context.Context) {
			working.Store(true)
			<-ctx.Done()
			working.Store(false)
		})
		after := func(wait time.Duration, want bool, when string) {
			time.Sleep(wait)
			synctest.Wait()
			if working.Load() != want {
				t.Errorf("%s: working is %v", when, !want)
			}
		}
		after(quietAfter, true, "at the start")
		end := traffic.beginChange()
		after(0, false, "as a change begins")
		after(time.Minute+time.Second, false, "during a change")
		end()
		after(quietAfter/2, false, "just after a change")
		after(quietAfter, true, "once it is quiet")
	})
}
