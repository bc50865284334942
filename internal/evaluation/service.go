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

	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store"
)

// Limits bound inputs. A limit of 0 takes its default.
type Limits struct {
	input.Limits
	MaxRowPairs, MaxCells, MaxJudgedPairs int64
}

// Config is what a Service needs besides its store.
type Config struct {
	// TempDir is where the service makes its folder for uploads and spools: a private one, or empty for the system's.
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
	// linkDir is where commands put links for LinkUpload. It is empty if others could write there.
	linkDir           string
	log               *slog.Logger
	uploads           uploads
	nodeLocks, trials locks
	// heldNames are those under which a temporary node may be made.
	heldNames sync.Map

	rescorings    singleflight.Group
	rescoringTurn *semaphore.Weighted

	// alive ends when the service closes.
	alive context.Context
	stop  context.CancelCauseFunc

	background sync.WaitGroup

	mu       sync.Mutex
	sessions map[uint32]*session // by run id
}

var (
	errInterrupted = fault.New(fault.Unavailable, "interrupted: the server stopped while the run was in progress")
	errBackedUp    = fault.New(fault.Unavailable, "interrupted: the run was in progress when the backup was taken")
)

// New returns a service. Unless the store is read-only, it clears up after the server before it.
func New(ctx context.Context, st *store.Store, config Config) (*Service, error) {
	tempDir, err := os.MkdirTemp(config.TempDir, "fieldscore-")
	if err != nil {
		return nil, err
	}
	config.Limits.Limits = config.Limits.WithDefaults()
	s := &Service{
		Store: st, extractors: config.Extractors, limits: config.Limits, tempDir: tempDir, linkDir: config.TempDir,
		log: cmp.Or(config.Logger, slog.Default()), sessions: map[uint32]*session{}, rescoringTurn: semaphore.NewWeighted(1),
	}
	s.alive, s.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	if err := s.clearUp(ctx); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

// clearUp deletes temporary nodes, and marks the runs that were left running as failed.
func (s *Service) clearUp(ctx context.Context) error {
	catalog, err := s.Store.Catalog(ctx)
	if err != nil || s.Store.ReadOnly() {
		return err
	}
	for _, node := range catalog {
		if node.Temporary {
			err = s.Store.DeleteNode(ctx, node.ID)
		} else if node.LatestRun(func(run *model.Run) bool { return run.Status == model.Running }) != nil {
			_, err = s.Store.Update(ctx, node.ID, func(node *model.Node) error {
				failRunning(node, errInterrupted)
				return nil
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func failRunning(node *model.Node, cause error) {
	for _, run := range node.Runs {
		if run.Status == model.Running {
			failed := *run
			endWith(cause)(&failed)
			node.PutRun(&failed)
		}
	}
}

// Restore loads a backup into an empty store. The runs that were running in it have failed, and can be resumed.
func (s *Service) Restore(ctx context.Context, backup io.Reader) (store.Catalog, error) {
	return s.Store.Restore(ctx, backup, func(node *model.Node) { failRunning(node, errBackedUp) })
}

// beginBackground adds to the work that Close waits for, unless it is too late.
func (s *Service) beginBackground() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.alive.Err() != nil {
		return false
	}
	s.background.Add(1)
	return true
}

// Close stops the running runs, which keep what they have scored, and removes the temporary files.
func (s *Service) Close() error {
	s.stop(errInterrupted)
	for _, session := range s.openSessions(func(*session) bool { return true }) {
		<-session.ended
	}
	s.background.Wait()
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
