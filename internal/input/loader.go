package input

import (
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/input/table"
	"github.com/fieldscore/fieldscore/internal/record"
)

// loader reads an input once. One goroutine cuts it into batches, the workers parse those, and one
// goroutine adds their records to the spool in input order.
type loader struct {
	*settings
	ctx         context.Context
	spool       *Spool
	notes       reading.Notes // of the goroutine that cuts, and in the end of all
	confidences confidenceTally

	free, work, ordered chan *batch
	unpacked            atomic.Int64
	done, total         int64  // for Progress
	sources             []file // of a folder: what documents may have been extracted from
	hasMembers          bool   // the input is a folder or zip
	tables              *table.Reader
	parts               heldParts
}

// batch is a piece of work and its results.
type batch struct {
	input  []byte // for run to read
	run    func(*parser, *batch)
	ready  chan struct{}
	at     reading.Place // of the document being parsed
	packed []byte
	items  []item
}

// item is a packed record, which ends at end, or a problem.
type item struct {
	id, documentType string
	end              int
	origin           record.Origin
	isPart           bool // of a service's response, to be read with the others
	err              error
}

func (b *batch) add(r *record.Record) {
	b.packed = r.Pack(b.packed)
	b.items = append(b.items, item{id: r.ID, documentType: r.DocumentType, end: len(b.packed), origin: record.Origin{File: b.at.File, Line: b.at.Line}})
}

func (b *batch) addPart(r *record.Record) {
	b.add(r)
	b.items[len(b.items)-1].isPart = true
}

func (b *batch) fail(err error) { b.items = append(b.items, item{err: err}) }

// errEnough ends the reading once there are problems enough to report.
var errEnough = errors.New("enough problems")

// load returns a loader that has ended. The caller closes its spool.
func load(ctx context.Context, path string, opts Options, scale confidenceScale) (*loader, error) {
	s, err := newSettings(opts, scale)
	if err != nil {
		return nil, err
	}
	spool, err := NewSpool(opts.TempDir)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	batches := 2*workers() + 2
	l := &loader{
		settings: s, ctx: ctx, spool: spool, notes: reading.Notes{},
		free: make(chan *batch, batches), work: make(chan *batch, batches), ordered: make(chan *batch, batches),
	}
	for range batches {
		l.free <- &batch{}
	}
	if err := l.conclude(l.run(path, stop)); err != nil {
		spool.Close()
		return nil, err
	}
	return l, nil
}

// run reads all of the input, or until there are problems enough, and returns those.
func (l *loader) run(path string, stop context.CancelCauseFunc) (problems []error) {
	var running sync.WaitGroup
	parsers := make([]*parser, workers())
	for i := range parsers {
		parsers[i] = newParser(l.settings)
		running.Go(func() { l.parseBatches(parsers[i]) })
	}
	running.Go(func() { problems = l.commit(stop) })
	err := l.readPath(path)
	if err == nil {
		err = l.assembleTables()
	}
	if err == nil {
		err = l.joinParts()
	}
	if err != nil {
		l.fail(reading.Place{File: l.Name}.Wrap(err))
	}
	close(l.work)
	close(l.ordered)
	running.Wait()
	if l.tables != nil {
		l.tables.Close()
	}
	l.parts.close()
	for _, p := range parsers {
		l.notes.Merge(p.notes)
		l.confidences.add(p.confidences)
	}
	return problems
}

func (l *loader) conclude(problems []error) error {
	cause := context.Cause(l.ctx)
	if cause != nil && !errors.Is(cause, errEnough) {
		return cause
	}
	if len(problems) > 0 {
		return l.report(problems...)
	}
	if err := l.attachSources(); err != nil {
		return err
	}
	if l.spool.Len() == 0 {
		return reading.Report(reading.Place{File: l.Name}.Errorf("it has no documents"))
	}
	l.advance(l.total - l.done)
	return nil
}

// report is for problems that may lie in a member of a folder or zip, whose name alone would not say of which.
func (l *loader) report(problems ...error) error {
	for _, err := range problems {
		if p, placed := errors.AsType[*reading.Problem](err); placed && l.hasMembers && p.At.File != l.Name {
			p.At.File = l.Name + "/" + p.At.File
		}
	}
	return reading.Report(problems...)
}

// standardInput is what messages call the input named "-".
const standardInput = "standard input"

func (l *loader) readPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return reading.Unreadable(err)
	}
	l.spool.closers = append(l.spool.closers, file)
	info, err := file.Stat()
	if err != nil {
		return reading.Unreadable(err)
	}
	if info.IsDir() {
		return l.readFolder(path)
	}
	l.total = info.Size()
	if l.total > l.Limits.MaxUploadBytes {
		return l.Limits.UploadError()
	}
	in := stream{name: l.Name, Reader: &progressReader{file, l}, size: l.total}
	if l.Name == "-" {
		in.name = standardInput
	}
	if info.Mode().IsRegular() {
		in.random = file
	}
	if (isScan(in.name) || l.SourcesOnly && mediaRank(in.name) >= 0) && in.random != nil {
		return l.readSource(in)
	}
	return l.readStream(in)
}

func (l *loader) advance(bytes int64) {
	l.done += bytes
	if l.Progress != nil {
		l.Progress(min(l.done, l.total), l.total)
	}
}

// next returns an empty batch, which must be submitted, or an error once reading is to stop.
func (l *loader) next() (*batch, error) {
	if err := l.ctx.Err(); err != nil {
		return nil, err
	}
	b := <-l.free
	if cap(b.input)+cap(b.packed) > 16*reading.BatchSize {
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

// submitEach has the workers parse items, in batches by their size.
func submitEach[T any](l *loader, items []T, size func(T) int64, parse func(*parser, *batch, T)) error {
	for len(items) > 0 {
		n := 0
		for taken := int64(0); n < len(items) && taken < reading.BatchSize; n++ {
			taken += size(items[n])
		}
		b, err := l.next()
		if err != nil {
			return err
		}
		own := items[:n]
		items = items[n:]
		l.submit(b, func(p *parser, b *batch) {
			for _, it := range own {
				parse(p, b, it)
			}
		})
	}
	return nil
}

// await returns once all that was submitted has been committed.
func (l *loader) await() {
	idle := make([]*batch, cap(l.free))
	for i := range idle {
		idle[i] = <-l.free
	}
	for _, b := range idle {
		l.free <- b
	}
}

// fail reports a problem, in its order among the batches.
func (l *loader) fail(problem error) {
	b, err := l.next()
	if err == nil {
		b.fail(problem)
		l.submit(b, nil)
	}
}

func (l *loader) parseBatches(p *parser) {
	for b := range l.work {
		if b.run != nil && l.ctx.Err() == nil {
			p.at = &b.at
			p.emit = b.add
			p.hold = b.addPart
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
			err := it.err
			if err == nil {
				err = l.keep(it, b.packed[start:it.end])
				start = it.end
			}
			if err == nil {
				continue
			}
			if failure, ours := errors.AsType[reading.TempError](err); ours {
				stop(failure)
				continue
			}
			problems = append(problems, err)
			if len(problems) > reading.MaxProblems || reading.IsLimit(err) {
				stop(errEnough)
			}
		}
		l.free <- b
	}
	return problems
}

func (l *loader) keep(it item, packed []byte) error {
	if it.isPart {
		return l.parts.add(l.settings, it, packed)
	}
	l.spool.countType(it.documentType)
	err := l.spool.add(it.id, packed, it.origin, nil)
	if duplicate, is := errors.AsType[*reading.Problem](err); is && l.pattern != nil {
		return duplicate.At.Errorf("%w; note that `idPattern` shortens every id that it matches", duplicate.Unwrap())
	}
	return err
}
