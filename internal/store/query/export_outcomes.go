package query

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/db"
)

// The table is sorted by field and an export by document, so it is read and sorted a stretch of documents at a time.
const (
	// bytesPerField keeps a stretch wide enough that most of each granule that it reads is of use.
	bytesPerField = 512 << 10
	fewestBytes   = 24 << 20
	mostBytes     = 64 << 20
	// bytesPerRow is what a row takes besides its texts.
	bytesPerRow      = 64
	documentsPerPlan = 1 << 15
	mostWorkers      = 4
)

// spareWorkers is shared by all exports, each of which has one worker of its own besides. That bounds their memory.
var spareWorkers = semaphore.NewWeighted(int64(min(runtime.GOMAXPROCS(0), 2*mostWorkers)))

// StretchWriter turns a run's stretches into a part of a file, one after the other.
type StretchWriter interface {
	// Prepare runs beside that of other writers.
	Prepare(*Stretch) error
	// Write is called for the stretch that was last prepared, once all before it are written.
	Write() error
}

// ExportOutcomes gives all scored values of the view's run to some writers. No query is open while they write.
func (r *Reader) ExportOutcomes(ctx context.Context, v View, newWriter func() StretchWriter) error {
	group, ctx := errgroup.WithContext(ctx)
	plan := &exportPlan{reader: r, view: v}
	work := func() error { return plan.work(ctx, newWriter()) }
	group.Go(work)
	for workers := 1; workers < mostWorkers && spareWorkers.TryAcquire(1); workers++ {
		group.Go(func() error {
			defer spareWorkers.Release(1)
			return work()
		})
	}
	return group.Wait()
}

// span is the documents of one stretch.
type span struct {
	first uint32
	// ids has those of the documents from first on.
	ids   []string
	bytes int64
	// turn is closed once the span before is written, and written once this one is.
	turn, written chan struct{}
}

// exportPlan hands out the spans of a run in order.
type exportPlan struct {
	reader *Reader
	view   View

	mutex    sync.Mutex
	spans    []*span
	after    uint32 // the last document that has been planned
	complete bool
	written  chan struct{} // of the last span
}

func (plan *exportPlan) work(ctx context.Context, w StretchWriter) error {
	var stretch Stretch
	for {
		part, err := plan.next(ctx)
		if part == nil {
			return err
		}
		if err := stretch.read(ctx, plan.reader, plan.view, part); err != nil {
			return err
		}
		if err := w.Prepare(&stretch); err != nil {
			return err
		}
		if part.turn != nil {
			select {
			case <-part.turn:
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
		if err := w.Write(); err != nil {
			return err
		}
		close(part.written)
	}
}

// next returns nil after the last span.
func (plan *exportPlan) next(ctx context.Context) (*span, error) {
	plan.mutex.Lock()
	defer plan.mutex.Unlock()
	for len(plan.spans) == 0 {
		if plan.complete {
			return nil, nil
		}
		if err := plan.extend(ctx); err != nil {
			plan.spans = nil
			plan.complete = true
			return nil, err
		}
	}
	part := plan.spans[0]
	plan.spans = plan.spans[1:]
	part.turn = plan.written
	part.written = make(chan struct{})
	plan.written = part.written
	return part, nil
}

// extend cuts the next documents into spans by their size in the file. Only a single document can pass the bound.
func (plan *exportPlan) extend(ctx context.Context) error {
	v := plan.view
	first := plan.after + 1
	ids, err := plan.nextIDs(ctx)
	if err != nil || len(ids) == 0 {
		return err
	}
	longestPath := 0
	for _, f := range v.Index.Fields {
		longestPath = max(longestPath, len(f.Path))
	}
	var (
		p          = &db.Params{}
		bound      = min(max(bytesPerField*int64(len(v.Index.Fields)), fewestBytes), mostBytes)
		last       *span
		doc        uint32
		rows, text int64
	)
	return plan.reader.db.Each(ctx, db.Statement{Name: "export sizes", Bulk: true, Params: p, SQL: fmt.Sprintf(
		`SELECT doc, toInt64(count()), toInt64(sum(length(annotated) + if(length(predicted) = 0, length(annotated), length(predicted))))
		FROM %s GROUP BY doc ORDER BY doc`, v.outcomesBetween(p, first, plan.after),
	)}, []any{&doc, &rows, &text}, func() error {
		id := ids[doc]
		bytes := text + rows*int64(bytesPerRow+longestPath+len(id))
		if last == nil || last.bytes+bytes > bound || doc-last.first > math.MaxUint16 {
			last = &span{first: doc}
			plan.spans = append(plan.spans, last)
		}
		skipped := int(doc-last.first) - len(last.ids)
		last.ids = append(append(last.ids, make([]string, skipped)...), id)
		last.bytes += bytes
		return nil
	})
}

func (plan *exportPlan) nextIDs(ctx context.Context) (map[uint32]string, error) {
	p := &db.Params{}
	ids := map[uint32]string{}
	var id string
	err := plan.reader.db.Each(ctx, db.Statement{Name: "export document ids", Bulk: true, Params: p, SQL: fmt.Sprintf(
		"SELECT doc, id FROM %s AND doc > %d ORDER BY doc LIMIT %d", plan.view.rows(p, documentGrain), plan.after, documentsPerPlan,
	)}, []any{&plan.after, &id}, func() error {
		ids[plan.after] = id
		return nil
	})
	plan.complete = len(ids) < documentsPerPlan
	return ids, err
}

func (v View) outcomesBetween(p *db.Params, first, last uint32) string {
	return fmt.Sprintf("%s AND field IN %s AND doc BETWEEN %d AND %d", v.rows(p, valueGrain), db.Numbers(model.FieldIDs(v.Index.Fields)), first, last)
}
