// Package datadir is the data folder, where the processes that share a store find each other. They do so through
// flock, which the system releases however a process ends.
package datadir

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/fieldscore/fieldscore/internal/engine"
	"github.com/fieldscore/fieldscore/internal/fault"
)

// The files of a folder.
const (
	// serverLock is held by the one server.
	serverLock = "server.lock"
	// wantedLock is shared by the servers that wait for serverLock.
	wantedLock = "wanted.lock"
	// clientsLock is shared by the commands at work. A server that a command started stops when it can take it.
	clientsLock = "clients.lock"
	// serverFile says how to reach the server, and counts only while the server holds a lock on it.
	serverFile = "server.json"
)

// Folder is a data folder.
type Folder struct {
	// Path is absolute.
	Path string
	// run holds the locks and all else that needs no keeping.
	run string
}

// Open prepares a data folder; an empty path is the user's. Each external database gets locks of its own in it.
func Open(path string, external *clickhouse.Options) (Folder, error) {
	if path == "" {
		var err error
		path, err = defaultPath()
		if err != nil {
			return Folder{}, err
		}
	}
	// A folder that holds other things keeps its permissions. What we put in it is private all the same.
	if entries, _ := os.ReadDir(path); len(entries) == 0 {
		if _, err := engine.PrivateDir(path); err != nil {
			return Folder{}, err
		}
	}
	name := "fieldscore.run"
	if external != nil {
		name += fmt.Sprintf("-%.8x", sha256.Sum256(fmt.Append(nil, external.Addr, external.Auth.Database)))
	}
	run, err := engine.PrivateDir(filepath.Join(path, name))
	return Folder{Path: filepath.Dir(run), run: run}, err
}

// defaultPath is the place for programs' data that the platform gives each user.
func defaultPath() (string, error) {
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "fieldscore"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fault.New(fault.BadInput, "there is no home folder (%v); name a data folder with `data`", err)
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "fieldscore"), nil
	}
	return filepath.Join(home, ".local", "share", "fieldscore"), nil
}

// EngineDir holds the embedded engine's tables.
func (f Folder) EngineDir() string { return filepath.Join(f.Path, "fieldscore.db") }

// TempDir holds the temporary files of the folder's server.
func (f Folder) TempDir() string { return f.file("tmp") }

// SessionDir holds the sessions of browsers.
func (f Folder) SessionDir() string { return f.file("sessions") }

// LogFile is the log of the servers that commands start.
func (f Folder) LogFile() string { return f.file("server.log") }

func (f Folder) file(name string) string { return filepath.Join(f.run, name) }
