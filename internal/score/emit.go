package score

import (
	"fmt"
	"strconv"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/value"
)

// rowPair is a row of one group on both sides, where either may be none.
type rowPair struct {
	rows [2]int32
	// annotated is also set for a group that does not repeat and is absent from an annotated row.
	annotated bool
	pair      uint32
	// scope is the innermost annotated row of a table here or above, else the document.
	scope int32
	// path has the positions of the rows of tables down to here, as Pair's Parents do.
	path [2][]byte
}

func (s *Scorer) emitRow(g *group, at rowPair) {
	a, p := &s.documents[annotated], &s.documents[predicted]
	var cellsA, cellsP []cell
	if at.rows[annotated] != none {
		cellsA = a.cellsOf(&a.rows[at.rows[annotated]])
	}
	if at.rows[predicted] != none {
		cellsP = p.cellsOf(&p.rows[at.rows[predicted]])
	}
	for slot, f := range g.fields {
		var x, y cell
		if cellsA != nil {
			x = cellsA[slot]
		}
		if cellsP != nil {
			y = cellsP[slot]
		}
		switch {
		case x.count > 1 || y.count > 1:
			s.emitList(f, x, y, &at)
		case x.count == 1 && y.count == 1:
			leafA, leafP := &a.leaves[x.first], &p.leaves[y.first]
			if leafA.Value == leafP.Value && string(leafA.text) == string(leafP.text) {
				s.emit(f, Correct, at.pair, leafA.text, leafP.text, leafP.confidence).Match = value.MatchExact
			} else if f.matcher.Match(&s.scratch, leafA.Value, leafP.Value) {
				s.emitCorrect(f, leafA, leafP, &at)
			} else {
				s.emitIncorrect(f, leafA, leafP, &at)
			}
		case x.count == 1:
			s.emitMissed(f, &a.leaves[x.first], &at)
		case y.count == 1:
			s.emitExtra(f, &p.leaves[y.first], at.annotated, &at)
		case at.annotated && !f.pending:
			s.emit(f, CorrectMissing, at.pair, nil, nil, NoConfidence).AnnotatedAsMissing = true
		}
	}
	for _, child := range g.groups {
		s.emitGroup(child, &at)
	}
}

func (s *Scorer) emit(f *field, kind Kind, pair uint32, textA, textP []byte, confidence float32) *Outcome {
	at := len(s.result.Outcomes)
	if at == cap(s.result.Outcomes) {
		s.result.Outcomes = doubled(s.result.Outcomes)
	}
	s.result.Outcomes = s.result.Outcomes[:at+1]
	o := &s.result.Outcomes[at]
	o.Field = f.ID
	o.Kind = kind
	o.AnnotatedAsMissing = false
	o.Match = value.MatchNone
	o.Reason = value.ReasonNone
	o.OtherField = 0
	o.Pair = pair
	o.Annotated = textA
	o.Predicted = textP
	o.Confidence = confidence
	return o
}

func (s *Scorer) emitCorrect(f *field, a, p *leaf, at *rowPair) {
	s.emit(f, Correct, at.pair, a.text, p.text, p.confidence).Match = s.how(f, a, p)
}

// emitMissed is for an annotated value that has no partner.
func (s *Scorer) emitMissed(f *field, a *leaf, at *rowPair) {
	if a.optional {
		s.emit(f, CorrectMissing, at.pair, a.text, nil, NoConfidence).AnnotatedAsMissing = true
		return
	}
	s.errors++
	s.emit(f, Missed, at.pair, a.text, nil, NoConfidence)
}

func (s *Scorer) emitExtra(f *field, p *leaf, asMissing bool, at *rowPair) {
	s.errors++
	o := s.emit(f, Extra, at.pair, nil, p.text, p.confidence)
	o.AnnotatedAsMissing = asMissing
	o.Reason = value.ReasonOther
	s.lookForInOtherFields(f, p, at.scope)
}

var warningOfDoubt = [...]Code{value.DoubtSeparator: AmbiguousNumber, value.DoubtDateOrder: AmbiguousDate, value.DoubtDayNumber: SpreadsheetDate}

func (s *Scorer) emitIncorrect(f *field, a, p *leaf, at *rowPair) {
	if s.Judge != nil && p.kind != record.Object && s.Judge(f.ID, a.text, p.text) {
		s.emit(f, Correct, at.pair, a.text, p.text, p.confidence).Match = value.MatchJudge
		return
	}
	s.errors++
	reason, doubt := s.explain(f, a, p)
	s.emit(f, Incorrect, at.pair, a.text, p.text, p.confidence).Reason = reason
	if reason == value.ReasonOther {
		s.lookForInOtherFields(f, p, at.scope)
	}
	if doubt == value.NoDoubt {
		return
	}
	if note := s.note(warningOfDoubt[doubt], f.Path, predicted, 1); note != nil {
		note.Detail = fmt.Sprintf("annotated %q, predicted %q", excerpt(a.text), excerpt(p.text))
	}
}

// emitGroup aligns and scores the rows of g within a pair of its parent's rows.
func (s *Scorer) emitGroup(g *group, parent *rowPair) {
	var tables [2]table
	for side, row := range parent.rows {
		if row != none {
			tables[side] = *s.documents[side].tableOf(row, g)
		}
	}
	countA, countP := tables[annotated].count, tables[predicted].count
	if !g.Repeating && countA <= 1 && countP <= 1 {
		at := *parent
		for side, t := range tables {
			at.rows[side] = none
			if t.count == 1 {
				at.rows[side] = t.first
			}
		}
		if at.annotated || countP == 1 {
			s.emitRow(g, at)
		}
		return
	}
	if countA+countP == 0 {
		return
	}
	al := s.alignerOf(g).load(tables)
	al.align(true)
	rowsA, rowsP := al.rows[annotated], al.rows[predicted]
	if s.err != nil {
		return
	}
	if !g.Repeating && countA == 0 && parent.annotated {
		// The group's one annotated row is empty, so any predicted row fits it as well as another.
		chosen := al.byContent(predicted)[0]
		al.partners[predicted][chosen] = 0
		s.emitPair(g, parent, none, rowsP[chosen], true)
	}
	for i, row := range rowsA {
		partner := al.partners[annotated][i]
		if partner != none {
			partner = rowsP[partner]
		}
		s.emitPair(g, parent, row, partner, true)
	}
	for j, row := range rowsP {
		if al.partners[predicted][j] == none {
			s.emitPair(g, parent, none, row, false)
		}
	}
}

func (s *Scorer) emitPair(g *group, parent *rowPair, rowA, rowP int32, isAnnotated bool) {
	if s.stopped(len(g.fields)) {
		return
	}
	at := rowPair{rows: [2]int32{rowA, rowP}, annotated: isAnnotated, pair: uint32(len(s.result.Pairs)), scope: parent.scope}
	var positions [2]uint32
	var parents [2][]byte
	for side, row := range at.rows {
		switch {
		case row != none:
			positions[side] = s.documents[side].rows[row].position
		case side == annotated && isAnnotated:
			positions[side] = 1
		default:
			continue
		}
		parents[side] = parent.path[side]
		at.path[side] = parent.path[side]
		if g.Repeating && len(g.groups) > 0 {
			at.path[side] = s.extendPath(parent.path[side], positions[side])
		}
	}
	if g.Repeating && rowA != none {
		at.scope = rowA
	}
	s.result.Pairs = append(s.result.Pairs, Pair{positions[annotated], positions[predicted], parents[annotated], parents[predicted]})
	errors, first := s.errors, len(s.result.Outcomes)
	s.emitRow(g, at)
	switch {
	case rowA == none:
		g.rows.Extra++
	case rowP == none:
		if s.errors > errors { // else all of its values were optional
			g.rows.Missed++
		}
	case s.errors == errors:
		g.rows.Exact++
		g.rows.Paired++
	case s.areUnrelated(at.rows, s.result.Outcomes[first:]):
		g.rows.Missed++
		g.rows.Extra++
	default:
		g.rows.Paired++
	}
}

// areUnrelated reports whether two rows with these outcomes share no value, though one has enough values to tell.
func (s *Scorer) areUnrelated(rows [2]int32, outcomes []Outcome) bool {
	const enoughValues = 3
	for i := range outcomes {
		if outcomes[i].Kind == Correct {
			return false
		}
	}
	return max(s.documents[annotated].rows[rows[annotated]].values, s.documents[predicted].rows[rows[predicted]].values) >= enoughValues
}

func (s *Scorer) extendPath(path []byte, position uint32) []byte {
	start := len(s.parents)
	if len(path) > 0 {
		s.parents = append(append(s.parents, path...), '.')
	}
	s.parents = strconv.AppendUint(s.parents, uint64(position), 10)
	return s.parents[start:len(s.parents):len(s.parents)]
}
