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
		wait := func(operation string) time.Duration {
			began := time.Now()
			traffic.beginQuery(t.Context(), operation)()
			return time.Since(began)
		}
		takeAllTurns := func() {
			for range cap(traffic.turns) {
				traffic.beginQuery(t.Context(), "never ends")
			}
		}
		takeAllTurns()
		if got := wait("quick"); got != 0 {
			t.Errorf("without a job, a query waited %v", got)
		}
		defer traffic.beginJob()()
		takeAllTurns()
		if got := wait("quick"); got != 0 {
			t.Errorf("behind slow queries, a quick one waited %v", got)
		}
		if got := wait("new"); got != turnLength {
			t.Errorf("behind slow queries, a new one waited %v", got)
		}
		if got := wait("another"); got != 0 {
			t.Errorf("after the others' turns had ended, a query waited %v", got)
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
