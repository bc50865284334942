// Package reading has what the readers of all forms of input share: limits, problems with their places, notes for
// the user, and temporary files.
package reading

import (
	"cmp"
	"errors"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// Limits bound an input. A limit of 0 takes its default.
type Limits struct {
	MaxDocumentBytes int64
	MaxUploadBytes   int64 // unpacked
	MaxDepth         int
	MaxFields        int // of a taxonomy; an input may have any number of other keys
}

// The default limits.
const (
	DefaultMaxDocumentBytes = 64 << 20
	DefaultMaxUploadBytes   = 8 << 30
	DefaultMaxDepth         = 32
	DefaultMaxFields        = 10_000
)

// WithDefaults returns the limits in force.
func (l Limits) WithDefaults() Limits {
	const largestDocument = 1 << 30 // a tree's offsets have 32 bits
	return Limits{
		MaxDocumentBytes: min(cmp.Or(l.MaxDocumentBytes, DefaultMaxDocumentBytes), largestDocument),
		MaxUploadBytes:   cmp.Or(l.MaxUploadBytes, DefaultMaxUploadBytes),
		MaxDepth:         cmp.Or(l.MaxDepth, DefaultMaxDepth),
		MaxFields:        cmp.Or(l.MaxFields, DefaultMaxFields),
	}
}

// IsLimit reports whether an error is that of a limit, after which reading stops.
func IsLimit(err error) bool { return fault.Is(err, fault.LimitExceeded) }

// DocumentError refuses a document for its size.
func (l Limits) DocumentError() error {
	return fault.New(fault.LimitExceeded, "a document is larger than the document size limit of %s; `maxDocumentSize` raises it",
		humanize.IBytes(uint64(l.MaxDocumentBytes)))
}

// UploadError refuses an input for its size.
func (l Limits) UploadError() error {
	return fault.New(fault.LimitExceeded, "the input, unpacked, is larger than the upload size limit of %s; `maxUploadSize` raises it",
		humanize.IBytes(uint64(l.MaxUploadBytes)))
}

// DepthError refuses a document for its nesting.
func (l Limits) DepthError() error {
	return fault.New(fault.LimitExceeded, "values nest deeper than the depth limit of %d; `maxDepth` raises it", l.MaxDepth)
}

// BatchSize is about how many bytes of input are read, or handed to a worker, at a time.
const BatchSize = 256 << 10

// Guard is a reader that fails once more than a document has been read since Mark.
type Guard struct {
	io.Reader
	Limits Limits
	// Slack is allowed on top of the limit, for markup.
	Slack int64
	// Mark is the offset at which the last document ended. The guard's user moves it.
	Mark int64
	// Err is why reading failed. Decoders hide it behind errors of their own.
	Err error

	read int64
}

func (g *Guard) Read(p []byte) (int, error) {
	const between = 64 << 10 // for what lies between documents; their exact size is checked later
	if g.read-g.Mark > g.Limits.MaxDocumentBytes+g.Slack+between {
		g.Err = g.Limits.DocumentError()
		return 0, g.Err
	}
	n, err := g.Reader.Read(p[:min(len(p), BatchSize)])
	g.read += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		g.Err = Unreadable(err)
	}
	return n, err
}
