package server

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const sessionLifetime = 30 * 24 * time.Hour

// sessions is a folder with an empty file for each browser that has signed in, so that a restart neither ends a
// session nor brings one back. A file's name is made from the cookie and the token, and reveals neither.
type sessions struct{ dir string }

func (s sessions) path(cookie string, token digest) string {
	mac := hmac.New(sha256.New, token[:])
	mac.Write([]byte(cookie))
	return filepath.Join(s.dir, hex.EncodeToString(mac.Sum(nil)))
}

// begin returns the cookie of a new session.
func (s sessions) begin(token digest) (string, error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return "", err
	}
	s.removeExpired()
	cookie := rand.Text()
	return cookie, os.WriteFile(s.path(cookie, token), nil, 0o600)
}

func (s sessions) has(cookie string, token digest) bool {
	info, err := os.Stat(s.path(cookie, token))
	return err == nil && !expired(info)
}

// end returns once a crash could not undo it.
func (s sessions) end(cookie string, token digest) error {
	err := os.Remove(s.path(cookie, token))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	dir, err := os.Open(s.dir)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}

func (s sessions) removeExpired() {
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && expired(info) {
			_ = os.Remove(filepath.Join(s.dir, entry.Name()))
		}
	}
}

func expired(session fs.FileInfo) bool { return time.Since(session.ModTime()) > sessionLifetime }
