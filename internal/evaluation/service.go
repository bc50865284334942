// Package evaluation is what can be done with nodes: editing definitions and datasets, and the life of runs.
// Each change ends in one commit, so a change that fails leaves nothing.
package evaluation

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"os"
	"sync"

	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store"
)

// Limits bound inputs. A limit of 0 takes its default.
type Limits struct {
	input.Limits
	MaxRowPairs int64
}

// Config is what a Service needs besides its store.
type Config struct {
	// TempDir is where the service makes its folder for uploads and spools; empty for the system's.
	TempDir    string
	Extractors []*extractor.Extractor
	Limits     Limits
	Logger     *slog.Logger
}

// Service carries out changes. It is safe for concurrent use.
type Service struct {
	Store *store.Store

	extractors []*extractor.Extractor
	limits     Limits
	tempDir    string
	log        *slog.Logger
	uploads    uploads
	nodeLocks  locks

	// alive ends when the service closes.
	alive context.Context
	stop  context.CancelCauseFunc

	mu       sync.Mutex
	sessions map[uint32]*session // by run id
}

var (
	errInterrupted = fault.New(fault.Unavailable, "interrupted: the server stopped while the run was in progress")
	errBackedUp    = fault.New(fault.Unavailable, "interrupted: the run was in progress when the backup was taken")
)

// New returns a service. Unless the store is read-only, it marks the runs that an earlier server left running as failed.
func New(ctx context.Context, st *store.Store, config Config) (*Service, error) {
	tempDir, err := os.MkdirTemp(config.TempDir, "fieldscore-")
	if err != nil {
		return nil, err
	}
	config.Limits.Limits = config.Limits.WithDefaults()
	s := &Service{
		Store: st, extractors: config.Extractors, limits: config.Limits, tempDir: tempDir,
		log: cmp.Or(config.Logger, slog.Default()), sessions: map[uint32]*session{},
	}
	s.alive, s.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	if err := s.failInterrupted(ctx, errInterrupted); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Service) failInterrupted(ctx context.Context, cause error) error {
	catalog, err := s.Store.Catalog(ctx)
	if err != nil || s.Store.ReadOnly() {
		return err
	}
	for _, node := range catalog {
		for _, run := range node.Runs {
			if run.Status == model.Running && s.session(run.ID) == nil {
				if _, err := s.updateRun(ctx, node.ID, run.Number, endWith(cause)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// Restore loads a backup into an empty store. The runs that were running in it have failed, and can be resumed.
func (s *Service) Restore(ctx context.Context, backup io.Reader) (store.Catalog, error) {
	nodes, err := s.Store.Restore(ctx, backup)
	if err != nil {
		return nil, err
	}
	return nodes, s.failInterrupted(context.WithoutCancel(ctx), errBackedUp)
}

// Close stops the running runs, which keep what they have scored, and removes the temporary files.
func (s *Service) Close() error {
	s.stop(errInterrupted)
	for _, session := range s.openSessions(func(*session) bool { return true }) {
		<-session.ended
	}
	return os.RemoveAll(s.tempDir)
}

// Extractors returns those that the operator has configured.
func (s *Service) Extractors() []*extractor.Extractor { return s.extractors }

// Node returns the node of this name, or an error that suggests another.
func (s *Service) Node(ctx context.Context, name string) (*model.Node, error) {
	catalog, err := s.Store.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	if node := catalog.Named(NormalizeName(name)); node != nil {
		return node, nil
	}
	var names []string
	for _, node := range catalog.Sorted() {
		names = append(names, node.Name)
	}
	return nil, fault.New(fault.NotFound, "there is no node %.200q%s", name, fault.DidYouMean(name, names))
}

// Run returns a run with its node. Number 0 stands for the latest completed full run.
func (s *Service) Run(ctx context.Context, name string, number int) (*model.Node, *model.Run, error) {
	node, err := s.Node(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	if number != 0 {
		run, err := node.FindRun(number)
		return node, run, err
	}
	if run := node.LatestRun((*model.Run).CompletedFull); run != nil {
		return node, run, nil
	}
	return nil, nil, fault.New(fault.NotFound, "node %q has no completed run over all its documents", node.Name)
}

// FindVersion returns a node's version, or an error that says that there is none.
func FindVersion(node *model.Node, number int) (*model.Version, error) {
	if version := node.Version(number); version != nil {
		return version, nil
	}
	return nil, fault.New(fault.NotFound, "node %q has no version %d", node.Name, number)
}
