package score

import (
	"fmt"
	"math"
	"slices"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/value"
)

// stepsPerRowPair turns the limit on pairs of rows into one on the steps of comparing texts. Tests lower it.
var stepsPerRowPair int64 = 64

// mostTextWork is what one document may spend on similarity. A lower limit on pairs of rows does not lower it.
func (s *Scorer) mostTextWork() int64 {
	return stepsPerRowPair * min(max(s.limits.MaxRowPairs, DefaultMaxRowPairs), math.MaxInt64>>16)
}

// refuseText fails the document over one of its values.
func (s *Scorer) refuseText(refused value.Value) {
	if s.err != nil {
		return
	}
	texts := "its texts"
	for side := range s.documents {
		s.documents[side].digest(0, func(f *field, l *leaf) uint64 {
			if l.Value == refused || l.Several() && slices.Contains(s.scratch.Readings(l.Value), refused) {
				texts = fmt.Sprintf("the texts of %q", s.wholePath(f.Path))
			}
			return 0
		})
	}
	s.err = fault.New(fault.LimitExceeded, "%s are too long or too many to compare by similarity within the limit; "+
		"give the field a higher similarity or none, or raise `maxRowPairs`", texts)
}

// paceTexts allows the source rows or classes up to one that begins little more than their share of the work on texts.
// Their order is a fair sample, so a table that is on course to pass the limit is refused early.
func (sp *sparseAligner) paceTexts(node int32) {
	const (
		leastSample = 32
		leastShare  = 1.0 / 16
	)
	of := sp.sourceClasses
	if node >= sp.sourceClasses {
		node -= sp.sourceClasses
		of = sp.sinkClasses - sp.sourceClasses
	}
	sp.share = max(sp.share, min(1, leastShare+float64(node+leastSample)/float64(of)))
	sp.s.scratch.MostWork = sp.workBefore + int64(sp.share*float64(sp.mostWork-sp.workBefore))
}
