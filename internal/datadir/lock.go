package datadir

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"
)

// Lock is a lock file that is open. Close releases it.
type Lock struct{ *os.File }

func (f Folder) openLock(name string) (Lock, error) {
	file, err := os.OpenFile(f.file(name), os.O_CREATE|os.O_RDWR, 0o600)
	return Lock{file}, err
}

// ServerLock opens the lock that the folder's one server takes.
func (f Folder) ServerLock() (Lock, error) { return f.openLock(serverLock) }

// ClientsLock opens the lock that the commands at work share.
func (f Folder) ClientsLock() (Lock, error) { return f.openLock(clientsLock) }

// TryTake takes the lock for this process alone. It gives false if another is in the way.
func (l Lock) TryTake() (bool, error) { return l.try(syscall.LOCK_EX) }

// TryShare takes the lock together with others. It gives false if another process has it alone.
func (l Lock) TryShare() (bool, error) { return l.try(syscall.LOCK_SH) }

func (l Lock) try(how int) (bool, error) {
	err := syscall.Flock(int(l.Fd()), how|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, os.NewSyscallError("flock "+l.Name(), err)
}

// TakeWhenFree returns at once, and calls taken when this process has the lock alone.
func (l Lock) TakeWhenFree(taken func()) {
	fd := int(l.Fd())
	go func() {
		for errors.Is(syscall.Flock(fd, syscall.LOCK_EX), syscall.EINTR) {
			continue
		}
		taken()
	}()
}

// Want asks a sweep that has the folder to give way, until the lock is closed.
func (f Folder) Want() (Lock, error) {
	lock, err := f.openLock(wantedLock)
	if err != nil {
		return Lock{}, err
	}
	if err := Poll(context.Background(), lock.TryShare); err != nil {
		return Lock{}, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// Wanted reports whether a server waits for the folder, or the folder is gone.
func (f Folder) Wanted() bool {
	file, err := os.Open(f.file(wantedLock))
	if err != nil {
		return true
	}
	defer file.Close()
	free, _ := Lock{file}.TryTake()
	return !free
}

// Poll calls try until it succeeds or fails.
func Poll(ctx context.Context, try func() (bool, error)) error {
	for pause := time.Millisecond; ; pause = min(pause+pause/4, 50*time.Millisecond) {
		if done, err := try(); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}
