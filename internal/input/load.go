package input

import (
	"cmp"
	"context"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

// Load reads a file or folder, on all cores and in bounded memory. Any problem in it is an error, which lists the
// first 20. The caller closes the spool.
func Load(ctx context.Context, path string, opts Options) (*Spool, error) {
	opts.Name = cmp.Or(opts.Name, filepath.Base(path))
	l, err := loadSettled(ctx, path, opts)
	if err != nil {
		return nil, err
	}
	for from := range opts.Map {
		if opts.Role == Predictions && !l.notes[reading.NameMapped][from] {
			l.notes.Add(mapUnused, from)
		}
	}
	for _, given := range l.rowPaths {
		if !l.notes[rowPathFound][given] {
			l.notes.Add(rowPathUnused, given)
		}
	}
	spool := l.spool
	if len(spool.sources) == 0 {
		_ = spool.closeInput() // it was only read, and its room can serve again
	}
	spool.form = strings.Join(l.notes.Names(reading.FormRead), ", ")
	spool.notices = l.notes.Sentences()
	spool.used = l.used()
	return spool, nil
}

// loadSettled reads an input, and reads it again if only all of it could show that it must be read another way.
func loadSettled(ctx context.Context, path string, opts Options) (*loader, error) {
	l, err := load(ctx, path, opts, scaleUnknown)
	if err != nil {
		return nil, err
	}
	nothingAtPlace := l.notes[valuesAbsent] != nil && l.notes[valuesFound] == nil
	switch {
	case nothingAtPlace && opts.Role == Predictions:
		l.spool.Close()
		keys := l.notes.Names(valuesAbsent)
		return nil, reading.Report(reading.Place{File: opts.Name}.Errorf("no record has anything at %s, where `valuesAt` points; their keys are %s%s",
			reading.Quote(opts.ValuesAt), reading.List(keys), fault.DidYouMean(opts.ValuesAt, keys)))
	case nothingAtPlace:
		// One command reads both inputs, and often only the predictions come in an envelope.
		l.spool.Close()
		place := opts.ValuesAt
		opts.ValuesAt = ""
		l, err = load(ctx, path, opts, scaleUnknown)
		if err == nil {
			l.notes.Add(placeUnused, place)
		}
	case l.confidences.mixed():
		l.spool.Close()
		l, err = load(ctx, path, opts, l.confidences.scale())
	}
	return l, err
}

// workers is how many goroutines parse. One reads and one writes for them all, so more would only wait.
func workers() int { return min(runtime.GOMAXPROCS(0), 16) }

// Visit calls newVisitor once for each worker, one call at a time. Each record goes to one of its results, and is
// valid only during that call.
func (s *Spool) Visit(ctx context.Context, newVisitor func() func(*record.Record)) error {
	group, ctx := errgroup.WithContext(ctx)
	n := min(workers(), s.Len())
	for w := range n {
		visitor := newVisitor()
		group.Go(func() error {
			var r record.Record
			reader := s.Reader()
			end := (w + 1) * s.Len() / n
			for i := w * s.Len() / n; i < end && ctx.Err() == nil; i++ {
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
