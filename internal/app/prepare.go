package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/fieldscore/fieldscore/internal/analysis"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/server"
	"github.com/fieldscore/fieldscore/internal/store"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

const (
	// A run is prepared if it has leastPrepared annotations, and is among the latest preparedRuns of its node.
	leastPrepared = 200_000
	preparedRuns  = 20
	// preparedFields is how many of its fields, those with most errors, have their pages prepared.
	preparedFields = 20
	// refreshRest keeps a dataset that is being edited from taking more than a tenth of the server's time.
	refreshRest = 10
)

var preparedPages = []string{"/run", "/run/compare", "/run/insights", "/run/documents", "/run/matches", "/run/automation"}

// preparer opens the pages of large runs before anyone does, and stores the results of their queries.
type preparer struct {
	store *store.Store
	log   *slog.Logger
	// tried has the stamp for which each run needs no more work, if only because that failed.
	tried       map[uint32]string
	nextRefresh time.Time
}

// work prepares all that is due, the latest runs first.
func (p *preparer) work(ctx context.Context, visit server.Visit) {
	for ctx.Err() == nil && p.prepareNext(ctx, visit) {
	}
}

func (p *preparer) prepareNext(ctx context.Context, visit server.Visit) bool {
	defer p.store.Hold()()
	job, found := p.next(ctx)
	if !found {
		return false
	}
	began := time.Now()
	err := p.prepare(ctx, job, visit)
	if job.refresh {
		p.nextRefresh = time.Now().Add(refreshRest * time.Since(began))
	}
	if ctx.Err() != nil {
		return false
	}
	p.tried[job.Run] = job.Stamp
	if err != nil {
		p.log.Warn("a run could not be prepared, so its pages are slower at first", "run", job.run.Number, "error", err)
	} else {
		p.log.Debug("prepared a run", "run", job.run.Number, "duration", time.Since(began))
	}
	return true
}

// preparation is a run that is due.
type preparation struct {
	db.Prepared
	node *model.Node
	run  *model.Run
	// refresh says that it is prepared, but for an earlier revision of the dataset.
	refresh bool
}

// next returns the latest run that is due. Tags and metadata are today's, so a change to the dataset outdates some
// results of every run. Only those of the node's latest run are then made again.
func (p *preparer) next(ctx context.Context) (job preparation, found bool) {
	for _, node := range p.store.LastCatalog() {
		runs := largeRuns(node)
		for i, run := range slices.Backward(runs) {
			if run.ID < job.Run {
				break
			}
			due := preparation{node: node, run: run}
			due.Run = run.ID
			key := db.Build() + query.ViewOf(node, run).Key()
			if previous := node.PreviousRun(run); previous != nil {
				due.Baseline = previous.ID
				key += query.ViewOf(node, previous).Key()
			}
			ofRuns := fmt.Sprintf("%x ", xxh3.HashString(key))
			due.Stamp = fmt.Sprint(ofRuns, node.Dataset.Revision)
			if p.tried[run.ID] == due.Stamp {
				continue
			}
			stored, err := p.stampOf(ctx, run)
			if err != nil {
				return job, false
			}
			due.refresh = strings.HasPrefix(stored, ofRuns)
			if stored == due.Stamp || due.refresh && i < len(runs)-1 {
				p.tried[run.ID] = due.Stamp
			} else if !due.refresh || time.Now().After(p.nextRefresh) {
				job = due
			}
		}
	}
	return job, job.run != nil
}

func largeRuns(node *model.Node) (runs []*model.Run) {
	for _, run := range node.Runs[max(len(node.Runs)-preparedRuns, 0):] {
		if run.Status == model.Completed && run.Summary.Counts.TotalAnnotations() >= leastPrepared && !node.Temporary {
			runs = append(runs, run)
		}
	}
	return runs
}

func (p *preparer) stampOf(ctx context.Context, run *model.Run) (string, error) {
	prepared, err := p.store.PreparedRuns(ctx)
	if i := slices.IndexFunc(prepared, func(of db.Prepared) bool { return of.Run == run.ID }); i >= 0 {
		return prepared[i].Stamp, nil
	}
	return "", err
}

var errPageFailed = errors.New("one of its pages failed")

// prepare stores the main pages first, without a stamp, so that they are kept even if the rest is interrupted.
func (p *preparer) prepare(ctx context.Context, job preparation, visit server.Visit) error {
	ctx, results := db.Prepare(ctx)
	address := url.Values{"node": {job.node.Name}, "run": {strconv.Itoa(job.run.Number)}}
	complete := true
	for _, path := range preparedPages {
		complete = visit(ctx, path+"?"+address.Encode()) && complete
	}
	if !job.refresh {
		if err := p.store.SavePrepared(ctx, db.Prepared{Run: job.Run, Baseline: job.Baseline}, results); err != nil {
			return err
		}
	}
	view := query.ViewOf(job.node, job.run)
	byRun, err := analysis.FieldTotals(ctx, p.store.Reader, query.Views{view})
	if err != nil {
		return err
	}
	fields := slices.SortedStableFunc(slices.Values(view.Index.Fields), func(a, b *taxonomy.Field) int {
		return cmp.Compare(byRun[job.Run][b.ID].TotalErrors(), byRun[job.Run][a.ID].TotalErrors())
	})
	for _, field := range fields[:min(len(fields), preparedFields)] {
		address.Set("field", field.Path)
		complete = complete && visit(ctx, "/field?"+address.Encode())
	}
	if !complete {
		return errPageFailed
	}
	return p.store.SavePrepared(ctx, job.Prepared, results)
}
