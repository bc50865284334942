package source

import (
	"context"
	"image"
	"slices"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/semaphore"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/pdf"
	"github.com/fieldscore/fieldscore/internal/record"
)

const (
	maxBytes = 128 << 20
	// keptFor is how long a file stays open for the next request.
	keptFor = time.Minute
)

var (
	// longestTurn bounds one piece of work on a PDF, and longestWait the wait for it.
	longestTurn = 20 * time.Second
	longestWait = 30 * time.Second

	errBusy    = fault.New(fault.Unavailable, "the server is busy with other pages; try again")
	errTooSlow = fault.New(fault.LimitExceeded, "a page of the PDF takes more than %.0f seconds to read", longestTurn.Seconds())

	// turns bounds the memory of the files that are being worked on.
	turns = semaphore.NewWeighted(2)
	// files has a lock for each, so that requests share one open copy and a slow file takes only one turn.
	files locks
)

// document is an open file. Its pages count from 1.
type document interface {
	Pages() int
	Size(page int) (width, height float64, err error)
	Close()
}

type drawable interface {
	Image(page, side int) (image.Image, error)
}

type pdfFile struct{ *pdf.Document }

func (p pdfFile) Pages() int { return p.Document.Pages }

// opened is a document that outlives the request which opened it.
type opened struct {
	document
	key   string
	until time.Time
	stop  context.CancelCauseFunc
}

// kept is the file that was used last. It is only one, so that extractors always find a sandbox.
var kept struct {
	sync.Mutex
	file *opened
}

// takeKept returns the kept file if it is the wanted one, and nil otherwise.
func takeKept(wanted func(*opened) bool) *opened {
	kept.Lock()
	defer kept.Unlock()
	file := kept.file
	if file == nil || !wanted(file) {
		return nil
	}
	kept.file = nil
	return file
}

func (o *opened) keep() {
	kept.Lock()
	defer kept.Unlock()
	kept.file.close()
	kept.file = o
	if time.Now().After(o.until) {
		o.close()
		kept.file = nil
	}
}

func (o *opened) close() {
	if o != nil && o.document != nil {
		o.Close()
		o.document = nil // its timer would hold the memory
	}
}

// withOpen waits for a turn, and does some work on a PDF or an image.
func withOpen(ctx context.Context, file *record.Source, work func(document) error) error {
	if file.MediaType == pdfType {
		pdf.Prepare()
	}
	ctx, cancel := context.WithTimeoutCause(ctx, longestWait, errBusy)
	defer cancel()
	key := keyOf(file)
	unlock, err := files.lock(ctx, key)
	if err != nil {
		return err
	}
	defer unlock()
	if turns.Acquire(ctx, 1) != nil {
		return context.Cause(ctx)
	}
	defer turns.Release(1)

	o := takeKept(func(o *opened) bool { return o.key == key })
	if o == nil {
		o, err = open(ctx, file)
		if err != nil {
			return err
		}
	}
	finish := o.close
	defer func() { finish() }()
	timer := time.AfterFunc(longestTurn, func() { o.stop(errTooSlow) })
	err = work(o.document)
	if timer.Stop() && err == nil {
		finish = o.keep
	}
	return err
}

func open(ctx context.Context, file *record.Source) (*opened, error) {
	data, err := read(file, maxBytes+1)
	if err != nil {
		return nil, err
	}
	if len(data) > maxBytes {
		return nil, fault.New(fault.LimitExceeded, "the file is larger than %s, which is the most that is shown", humanize.IBytes(maxBytes))
	}
	o := &opened{key: keyOf(file), stop: func(error) {}}
	pages, _ := tiffPages(data)
	switch {
	case file.MediaType == pdfType:
		err = o.openPDF(ctx, data)
	case len(pages) > 0:
		o.document, err = openTIFF(data)
	default:
		o.document, err = openPicture(data)
	}
	if err != nil {
		return nil, err
	}
	if o.Pages() > maxPages {
		o.close()
		return nil, fault.New(fault.LimitExceeded, "the file has more than %s pages, which is the most that are shown", humanize.Comma(maxPages))
	}
	o.until = time.Now().Add(keptFor)
	time.AfterFunc(keptFor, func() { takeKept(func(other *opened) bool { return other == o }).close() })
	return o, nil
}

// openPDF gives up when ctx ends, but the open PDF does not end with it.
func (o *opened) openPDF(ctx context.Context, data []byte) error {
	var life context.Context
	life, o.stop = context.WithCancelCause(context.Background())
	sandbox, err := pdf.Reserve(ctx)
	if err != nil {
		return err
	}
	defer time.AfterFunc(longestTurn, func() { o.stop(errTooSlow) }).Stop()
	doc, err := sandbox.Open(life, data)
	o.document = pdfFile{doc}
	return err
}

// WithTIFF waits for a turn, and passes use the number of a TIFF's pages and a function that draws one.
func WithTIFF(ctx context.Context, data []byte, use func(pages int, draw func(page, side int) (image.Image, error)) error) error {
	if err := turns.Acquire(ctx, 1); err != nil {
		return err
	}
	defer turns.Release(1)
	file, err := openTIFF(slices.Clone(data))
	if err != nil {
		return err
	}
	return use(file.Pages(), file.Image)
}
