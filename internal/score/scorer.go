package score

import (
	"context"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// The limits of the zero Limits.
const (
	DefaultMaxRowPairs = 100_000_000
	DefaultMaxCells    = 2_000_000
)

// Limits bound the work that one document can cause.
type Limits struct {
	// MaxRowPairs is how many pairs of rows may be left to compare in one table.
	MaxRowPairs int64
	// MaxCells is how many cells an annotation or a prediction may have: the rows of each group times its fields.
	MaxCells int64
}

// Document is the two sides of one document.
type Document struct {
	// Type is one of the taxonomy's document types, or nil.
	Type *taxonomy.Group
	// Predicted is nil for an empty prediction. Confidence has the shape of Predicted, or is nil.
	Annotated, Predicted, Confidence record.Tree
	// Pending are the fields added after the document was submitted. They are not scored, unless the annotation
	// mentions their key, even with null.
	Pending map[taxonomy.ID]bool
}

// The sides of a document, as indexes.
const (
	annotated = 0
	predicted = 1
)

// Judge reports whether two values of a field are the same after all.
type Judge func(field taxonomy.ID, annotated, predicted []byte) bool

// Scorer scores documents by one taxonomy. It reuses its memory, so each goroutine needs its own.
type Scorer struct {
	// Judge, if set, is asked about each incorrect value once the rows are aligned.
	Judge Judge

	// layout is that of the document's type.
	*layout
	taxonomy  *taxonomy.Index
	layouts   map[*taxonomy.Group]*layout
	limits    Limits
	scratch   value.Scratch
	reader    reader
	documents [2]flatDocument
	others    otherFields
	lists     listMemory

	result  Result
	notes   map[noteKey]int
	parents []byte // holds the Parents of Pairs
	errors  int    // so far in this document

	ctx  context.Context
	err  error // once set, all work returns early with results that mean nothing
	work int   // since the context was last checked
}

// NewScorer returns a scorer for the taxonomy.
func NewScorer(ix *taxonomy.Index, limits Limits) *Scorer {
	if limits.MaxRowPairs <= 0 {
		limits.MaxRowPairs = DefaultMaxRowPairs
	}
	if limits.MaxCells <= 0 {
		limits.MaxCells = DefaultMaxCells
	}
	limits.MaxCells = min(limits.MaxCells, math.MaxInt32/2) // positions have 32 bits
	s := &Scorer{taxonomy: ix, layouts: map[*taxonomy.Group]*layout{}, limits: limits, notes: map[noteKey]int{}}
	s.reader.Scorer = s
	s.scratch.Stop = func() bool { return s.stopped(workPerCheck) }
	s.scratch.Refuse = s.refuseText
	return s
}

// Score gives every value of the document its outcome. It fails only at a limit, or with the context's error.
// The result points into the document's trees.
func (s *Scorer) Score(ctx context.Context, doc Document) (*Result, error) {
	s.begin(ctx, doc)
	s.reader.read(annotated, doc.Annotated, nil)
	s.reader.read(predicted, doc.Predicted, doc.Confidence)
	if s.err == nil {
		s.result.Pairs = append(s.result.Pairs, Pair{})
		s.emitRow(s.groups[0], rowPair{rows: [2]int32{0, 0}, annotated: true})
		s.findOtherFields()
		s.finish(doc)
	}
	if s.err != nil {
		return nil, s.err
	}
	return &s.result, nil
}

func (s *Scorer) useType(documentType *taxonomy.Group) {
	if s.layout != nil && s.documentType == documentType {
		return
	}
	if s.layouts[documentType] == nil {
		s.layouts[documentType] = newLayout(s.taxonomy.Part(documentType), documentType)
	}
	s.layout = s.layouts[documentType]
}

func (s *Scorer) begin(ctx context.Context, doc Document) {
	s.useType(doc.Type)
	s.ctx = ctx
	s.err = ctx.Err()
	s.errors = 0
	s.scratch.Reset()
	s.scratch.Work = 0
	s.scratch.MostWork = s.mostTextWork()
	s.forgetRareKeys()
	if len(s.result.Notes) > 0 {
		clear(s.notes)
	}
	r := &s.result
	r.Outcomes, r.Pairs, r.Rows, r.Notes = r.Outcomes[:0], r.Pairs[:0], r.Rows[:0], r.Notes[:0]
	s.parents, s.others.wrong = s.parents[:0], s.others.wrong[:0]
	for _, g := range s.groups {
		g.rows, g.trialPairs = Rows{Group: g.ID}, 0
	}
	if len(doc.Pending) > 0 || s.anyPending {
		s.anyPending = len(doc.Pending) > 0
		for _, f := range s.fields {
			f.pending, f.unscored = doc.Pending[f.ID], 0
		}
	}
}

func (s *Scorer) finish(doc Document) {
	for _, g := range s.groups {
		if g.Repeating && g.rows != (Rows{Group: g.ID}) {
			s.result.Rows = append(s.result.Rows, g.rows)
		}
	}
	if len(doc.Pending) == 0 {
		return
	}
	for _, f := range s.fields {
		if f.pending {
			s.note(UnannotatedField, f.Path, predicted, max(1, f.unscored))
		}
	}
}

const workPerCheck = 1 << 14

// stopped counts work, in steps of about one comparison, and reports whether to give up.
func (s *Scorer) stopped(work int) bool {
	s.work += work
	if s.work >= workPerCheck {
		s.checkContext()
	}
	return s.err != nil
}

func (s *Scorer) checkContext() {
	s.work = 0
	if s.err == nil {
		s.err = s.ctx.Err()
	}
}

// withinPairs reports whether so many pairs of g's rows may be compared, and fails the document if not.
func (s *Scorer) withinPairs(g *group, pairs int64) bool {
	if pairs > s.limits.MaxRowPairs && s.err == nil {
		s.err = fault.New(fault.LimitExceeded, "aligning %q needs more than the limit of %s pairs of rows; `maxRowPairs` raises it",
			s.wholePath(g.Path), humanize.Comma(s.limits.MaxRowPairs))
	}
	return s.err == nil
}

// withinCells is the like for a side's cells, once g's rows are among them. Empty cells count, since each has an outcome.
func (s *Scorer) withinCells(g *group, cells int64) bool {
	if cells > s.limits.MaxCells {
		s.refuseCells(g)
	}
	return s.err == nil
}

func (s *Scorer) refuseCells(g *group) {
	if s.err != nil {
		return
	}
	cause := "its fields and rows"
	if g.parent != nil {
		cause = fmt.Sprintf("the rows of %q, of %s cells each", s.wholePath(g.Path), humanize.Comma(g.width))
	}
	s.err = fault.New(fault.LimitExceeded, "with %s, the document passes the limit of %s cells (rows times fields); `maxCells` raises it",
		cause, humanize.Comma(s.limits.MaxCells))
}

type noteKey struct {
	code Code
	path string
	side int
}

// note counts values under a warning. It returns the note if it is new, so that the caller can give it a Detail.
func (s *Scorer) note(code Code, path string, side, count int) *Note {
	key := noteKey{code, path, side}
	if i, known := s.notes[key]; known {
		s.result.Notes[i].Count += count
		return nil
	}
	s.notes[key] = len(s.result.Notes)
	s.result.Notes = append(s.result.Notes, Note{Code: code, Path: s.wholePath(path), InAnnotation: side == annotated, Count: count})
	return &s.result.Notes[len(s.result.Notes)-1]
}

// excerpt returns the start of a value, for a Detail.
func excerpt(text []byte) string {
	const longest = 80
	if runes := []rune(string(text[:min(len(text), 4*longest+4)])); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return string(text)
}
