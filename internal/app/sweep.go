package app

import (
	"context"
	"time"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/store"
)

const (
	// quietTime is how long the data folder must go unused before a sweep starts an engine on it.
	quietTime = 2 * time.Second
	// longestSweep ends one that gets nowhere. The next goes on from what it has done.
	longestSweep = time.Hour
)

// sweep reclaims space after a server that commands started has closed, if there is any to reclaim. No command waits
// for it: it stops as soon as another server wants the folder, and that one then takes over the task.
func (a *App) sweep(ctx context.Context) error {
	if a.config.Temporary || !a.store.ReclaimDue() {
		return nil
	}
	lock, err := a.folder.ServerLock()
	if err != nil {
		return nil // the folder has been removed
	}
	defer lock.Close()
	if free, err := lock.TryTake(); !free {
		return err
	}
	ctx, giveWay := context.WithTimeout(ctx, longestSweep)
	defer giveWay()
	go func() {
		defer giveWay()
		for tick := time.Tick(5 * time.Millisecond); ctx.Err() == nil && !a.folder.Wanted(); <-tick {
			continue
		}
	}()
	select {
	case <-ctx.Done():
		return nil
	case <-time.After(quietTime):
	}
	sweeper := &App{config: a.config, logger: a.logger, folder: a.folder}
	defer sweeper.Close()
	// A conflict is a server on another folder that writes to the same database.
	if err := sweeper.reclaim(ctx); ctx.Err() == nil && !fault.Is(err, fault.Conflict) {
		return err
	}
	return nil
}

func (a *App) reclaim(ctx context.Context) error {
	database, err := a.config.ExternalDatabase()
	if err != nil {
		return err
	}
	finish := func(context.Context) error { return nil }
	if database == nil {
		database, err = a.startEngine(ctx)
		if err != nil {
			return err
		}
		finish = a.engine.AwaitIdle
	}
	st, err := store.Open(ctx, store.Config{Options: database, Cluster: a.config.Cluster, Yielding: true, Logger: a.logger})
	if err != nil {
		return err
	}
	a.onClose(st.Close)
	return st.Reclaim(ctx, finish)
}
