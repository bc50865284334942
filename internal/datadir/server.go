package datadir

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/fieldscore/fieldscore/internal/config"
)

// Server is what a running server tells the commands on its data folder.
type Server struct {
	URL, Token string
	// Lasting is true if the server outlives its clients.
	Lasting bool
	Limits  config.Limits
	// Extractors is a digest of their configuration.
	Extractors string

	lock Lock
}

// Publish makes a server with these settings known, until the result is closed.
func (f Folder) Publish(s Server, settings config.Server) (*Server, error) {
	const unfinished = serverFile + ".new"
	lock, err := f.openLock(unfinished)
	if err != nil {
		return nil, err
	}
	s.lock = lock
	s.Limits = settings.Limits
	s.Extractors = extractorsDigest(settings)
	_, err = lock.TryTake()
	err = errors.Join(err, lock.Truncate(0), json.NewEncoder(lock).Encode(s))
	if err == nil {
		err = os.Rename(f.file(unfinished), f.file(serverFile))
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return &s, nil
}

// Unpublish keeps new commands from finding the folder's server.
func (f Folder) Unpublish() { _ = os.Remove(f.file(serverFile)) }

// Running returns the folder's server, or nil if none is ready. The caller closes it.
func (f Folder) Running() *Server {
	file, err := os.Open(f.file(serverFile))
	if err != nil {
		return nil
	}
	s := &Server{lock: Lock{file}}
	if stopped, _ := s.Stopped(); stopped || json.NewDecoder(file).Decode(s) != nil {
		_ = file.Close()
		return nil
	}
	return s
}

// Stopped reports whether the server has stopped, and its engine with it.
func (s *Server) Stopped() (bool, error) { return s.lock.TryShare() }

// Has reports whether the server runs with every limit and extractor that wanted sets.
func (s *Server) Has(wanted config.Server) bool {
	sameExtractors := len(wanted.Extractors) == 0 || extractorsDigest(wanted) == s.Extractors
	return sameExtractors && wanted.Limits.Or(s.Limits) == s.Limits
}

// Close lets go of the server's file.
func (s *Server) Close() error { return s.lock.Close() }

func extractorsDigest(settings config.Server) string {
	text, _ := json.Marshal(settings.Extractors)
	return fmt.Sprintf("%x", sha256.Sum256(text))
}
