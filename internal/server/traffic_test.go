package server

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// These run on a fake clock.

func TestQueriesTakeTurnsOnlyBesideAJob(t *testing.T) {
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
			t.Errorf("without a job, a query waited %v", wait)
		}
		defer traffic.beginJob()()
		if wait := waitOfOneTooMany(false); wait != 0 {
			t.Errorf("after quick queries, one waited %v", wait)
		}
		if wait := waitOfOneTooMany(true); wait != turnLength {
			t.Errorf("behind slow queries, one waited %v", wait)
		}
	})
}

func TestIdleWorkGivesWayToJobs(t *testing.T) {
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
		end := traffic.beginJob()
		after(0, false, "as a job begins")
		after(time.Minute+time.Second, false, "during a job")
		end()
		after(quietAfter/2, false, "just after a job")
		after(quietAfter, true, "once it is quiet")
	})
}
