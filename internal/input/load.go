package input

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/record"
)

// Load reads a file or folder, on all cores and in bounded memory. Any problem in it is an error, which lists the
// first 20. The caller closes the spool.
func Load(ctx context.Context, path string, opts Options) (*Spool, error) {
	opts.Name = cmp.Or(opts.Name, filepath.Base(path))
	spool, seen, err := load(ctx, path, opts)
	if err == nil && seen[valuesAbsent] != nil && seen[valuesFound] == nil {
		spool.Close()
		keys := seen.names(valuesAbsent)
		if opts.Role == Predictions {
			return nil, report(place{file: opts.Name}.errorf("no record has anything at %s, where --values-at points; their keys are %s%s",
				quote(opts.ValuesAt), list(keys), fault.DidYouMean(opts.ValuesAt, keys)))
		}
		// One command reads both inputs, and often only the predictions come in an envelope.
		at := opts.ValuesAt
		opts.ValuesAt = ""
		if spool, seen, err = load(ctx, path, opts); err == nil {
			seen.add(placeUnused, at)
		}
	}
	if err != nil {
		return nil, err
	}
	for from := range opts.Map {
		if opts.Role == Predictions && !seen[nameMapped][from] {
			seen.add(mapUnused, from)
		}
	}
	spool.form, spool.notices = strings.Join(seen.names(formRead), ", "), seen.sentences()
	if err := visit(ctx, spool, opts.Visit); err != nil {
		spool.Close()
		return nil, err
	}
	return spool, nil
}

// workers is how many goroutines parse. One reads and one writes for them all, so more would only wait.
func workers() int { return min(runtime.GOMAXPROCS(0), 16) }

func visit(ctx context.Context, spool *Spool, newVisitor func() func(*record.Record)) error {
	if newVisitor == nil {
		return nil
	}
	group, ctx := errgroup.WithContext(ctx)
	n := min(workers(), spool.Len())
	for w := range n {
		visitor := newVisitor()
		group.Go(func() error {
			var r record.Record
			reader := spool.Reader()
			for i, end := w*spool.Len()/n, (w+1)*spool.Len()/n; i < end && ctx.Err() == nil; i++ {
				if _, err := reader.Read(i, &r); err != nil {
					return err
				}
				visitor(&r)
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// loader reads one input. One goroutine cuts it into batches, the workers parse those, and one
// goroutine adds their records to the spool in input order.
type loader struct {
	*settings
	ctx   context.Context
	spool *Spool
	notes notes // of the goroutine that cuts

	free, work, ordered chan *batch
	unpacked            atomic.Int64
	done, total         int64  // for Progress
	sources             []file // of a folder: what documents may have been extracted from
	hasMembers          bool   // the input is a folder or zip
	closeLater          []*scratch
}

// batch is a piece of work and its results.
type batch struct {
	input  []byte // for run to read
	run    func(*parser, *batch)
	ready  chan struct{}
	at     place // of the document being parsed
	packed []byte
	items  []item
}

// item is a packed record, which ends at end, or a problem.
type item struct {
	id     string
	end    int
	origin record.Origin
	err    error
}

// batchSize is about how many bytes of input a batch takes.
const batchSize = 256 << 10

func (b *batch) add(r *record.Record) {
	b.packed = r.Pack(b.packed)
	b.items = append(b.items, item{id: r.ID, end: len(b.packed), origin: record.Origin{File: b.at.file, Line: b.at.line}})
}

func (b *batch) fail(err error) { b.items = append(b.items, item{err: err}) }

// errEnough ends the reading once there are problems enough to report.
var errEnough = errors.New("enough problems")

func load(ctx context.Context, path string, opts Options) (*Spool, notes, error) {
	s, err := newSettings(opts)
	if err != nil {
		return nil, nil, err
	}
	spool, err := NewSpool(opts.TempDir)
	if err != nil {
		return nil, nil, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	batches := 2*workers() + 2
	l := &loader{settings: s, ctx: ctx, spool: spool, notes: notes{},
		free: make(chan *batch, batches), work: make(chan *batch, batches), ordered: make(chan *batch, batches)}
	for range batches {
		l.free <- &batch{}
	}
	var running sync.WaitGroup
	parsers := make([]*parser, workers())
	for i := range parsers {
		parsers[i] = newParser(s)
		running.Go(func() { l.parseBatches(parsers[i]) })
	}
	var problems []error
	running.Go(func() { problems = l.commit(stop) })
	if err := l.readPath(path); err != nil {
		l.fail(place{file: opts.Name}.wrap(err))
	}
	close(l.work)
	close(l.ordered)
	running.Wait()
	for _, file := range l.closeLater {
		file.Close()
	}
	for _, p := range parsers {
		l.notes.merge(p.notes)
	}
	if err := l.conclude(problems); err != nil {
		spool.Close()
		return nil, nil, err
	}
	return spool, l.notes, nil
}

func (l *loader) conclude(problems []error) error {
	if cause := context.Cause(l.ctx); cause != nil && !errors.Is(cause, errEnough) {
		return cause
	}
	if len(problems) > 0 {
		return l.report(problems...)
	}
	if err := l.attachSources(); err != nil {
		return err
	}
	if l.spool.Len() == 0 {
		return report(place{file: l.Name}.errorf("it has no documents"))
	}
	l.advance(l.total - l.done)
	return nil
}

// report is for problems that may lie in a member of a folder or zip, whose name alone would not say of which.
func (l *loader) report(problems ...error) error {
	for _, err := range problems {
		if p, placed := errors.AsType[*problem](err); placed && l.hasMembers && p.at.file != l.Name {
			p.at.file = l.Name + "/" + p.at.file
		}
	}
	return report(problems...)
}

func (l *loader) readPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return unreadable(err)
	}
	l.spool.closers = append(l.spool.closers, file)
	info, err := file.Stat()
	if err != nil {
		return unreadable(err)
	}
	if info.IsDir() {
		return l.readFolder(path)
	}
	if l.total = info.Size(); l.total > l.Limits.MaxUploadBytes {
		return l.Limits.uploadError()
	}
	in := stream{name: l.Name, Reader: &progressReader{file, l}, size: l.total}
	if l.Name == "-" {
		in.name = standardInput
	}
	if info.Mode().IsRegular() {
		in.random = file
	}
	return l.readStream(in)
}

// standardInput is what messages call the input named "-".
const standardInput = "standard input"

func (l *loader) advance(bytes int64) {
	if l.done += bytes; l.Progress != nil {
		l.Progress(min(l.done, l.total), l.total)
	}
}

// next returns an empty batch, which must be submitted, or an error once reading is to stop.
func (l *loader) next() (*batch, error) {
	if err := l.ctx.Err(); err != nil {
		return nil, err
	}
	b := <-l.free
	if cap(b.input)+cap(b.packed) > 16*batchSize {
		b = &batch{}
	}
	*b = batch{input: b.input[:0], packed: b.packed[:0], items: b.items[:0], ready: make(chan struct{})}
	return b, nil
}

// submit has a worker run the batch; run may be nil.
func (l *loader) submit(b *batch, run func(*parser, *batch)) {
	b.run = run
	l.ordered <- b
	l.work <- b
}

// fail reports a problem, in its order among the batches.
func (l *loader) fail(problem error) {
	if b, err := l.next(); err == nil {
		b.fail(problem)
		l.submit(b, nil)
	}
}

func (l *loader) parseBatches(p *parser) {
	for b := range l.work {
		if b.run != nil && l.ctx.Err() == nil {
			p.emit = b.add
			b.run(p, b)
		}
		close(b.ready)
	}
}

// commit adds the records of each batch to the spool, and returns the problems.
func (l *loader) commit(stop context.CancelCauseFunc) (problems []error) {
	for b := range l.ordered {
		<-b.ready
		start := 0
		for _, it := range b.items {
			if l.ctx.Err() != nil {
				break
			}
			if it.err == nil {
				it.err, start = l.spool.add(it.id, b.packed[start:it.end], it.origin, nil), it.end
			}
			if it.err == nil {
				continue
			}
			if failure, ours := errors.AsType[tempError](it.err); ours {
				stop(failure)
			} else if problems = append(problems, it.err); len(problems) > maxProblems || isLimit(it.err) {
				stop(errEnough)
			}
		}
		l.free <- b
	}
	return problems
}
