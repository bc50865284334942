package app

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/fieldscore/fieldscore/internal/engine"
)

// folder is where the processes that share a store meet. They do so through flock, which the system
// releases however a process ends:
//
//   - server.lock is held by the one server;
//   - server.json says how to reach that server, and counts only while the server holds its lock;
//   - clients.lock is shared by the commands at work. A server that a command started stops when it can take it.
type folder struct {
	data, run string
}

// openFolder prepares a data folder. Each external database gets a meeting place of its own in it.
func openFolder(data string, external *clickhouse.Options) (f folder, err error) {
	if data == "" {
		if data, err = defaultData(); err != nil {
			return f, err
		}
	}
	// A folder that holds other things keeps its permissions. What we put in it is private all the same.
	if entries, _ := os.ReadDir(data); len(entries) == 0 {
		if _, err = engine.PrivateDir(data); err != nil {
			return f, err
		}
	}
	name := "fieldscore.run"
	if external != nil {
		name += fmt.Sprintf("-%.8x", sha256.Sum256(fmt.Append(nil, external.Addr, external.Auth.Database)))
	}
	f.run, err = engine.PrivateDir(filepath.Join(data, name))
	f.data = filepath.Dir(f.run)
	return f, err
}

func (f folder) engineDir() string { return filepath.Join(f.data, "fieldscore.db") }

func (f folder) path(name string) string { return filepath.Join(f.run, name) }

func (f folder) open(name string) (*os.File, error) {
	return os.OpenFile(f.path(name), os.O_CREATE|os.O_RDWR, 0o600)
}

const (
	serverLock  = "server.lock"
	clientsLock = "clients.lock"
	advertFile  = "server.json"
	logFile     = "server.log"
)

// tryLock takes a lock, or changes one that the file holds. It gives false if another process is in the way.
func tryLock(file *os.File, how int) (bool, error) {
	err := syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, os.NewSyscallError("flock "+file.Name(), err)
}

// poll calls try until it succeeds or fails.
func poll(ctx context.Context, try func() (bool, error)) error {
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

// advert is what a running server tells the commands on its data folder.
type advert struct {
	Connection
	Limits Limits
	// Extractors is a digest of their configuration.
	Extractors string

	file *os.File
}

// publish makes the advert visible, until its file is closed.
func (f folder) publish(a *advert) (err error) {
	const draft = advertFile + ".new"
	if a.file, err = f.open(draft); err != nil {
		return err
	}
	_, err = tryLock(a.file, syscall.LOCK_EX)
	if err = errors.Join(err, a.file.Truncate(0), json.NewEncoder(a.file).Encode(a)); err != nil {
		return err
	}
	return os.Rename(f.path(draft), f.path(advertFile))
}

// running returns the advert of the folder's server, or nil if none is ready. The caller closes its file.
func (f folder) running() *advert {
	file, err := os.Open(f.path(advertFile))
	if err != nil {
		return nil
	}
	a := &advert{file: file}
	if stale, _ := a.withdrawn(); stale || json.NewDecoder(file).Decode(a) != nil {
		_ = file.Close()
		return nil
	}
	return a
}

// withdrawn reports whether the server has stopped, and its engine with it.
func (a *advert) withdrawn() (bool, error) { return tryLock(a.file, syscall.LOCK_SH) }
