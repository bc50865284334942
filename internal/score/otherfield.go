package score

import (
	"github.com/zeebo/xxh3"

	"github.com/fieldscore/fieldscore/internal/value"
)

// otherFields finds the wrong predictions that are the annotated value of another field.
type otherFields struct {
	wrong []wrongValue
	// wanted holds the fingerprints of the wrong values; found numbers those that occur, joined with a scope.
	wanted, found numbering
	occurrences   []occurrence
	holders       []holders
}

type wrongValue struct {
	outcome int
	field   *field
	scope   int32
	// fingerprints are of the meaning and of the spelling, which is what fields of different types can share.
	fingerprints [2]uint64
}

type occurrence struct {
	fingerprint uint64
	leaf        int32
}

// holders are the first few fields, by path, that have a value in a scope. One may be the wrong value's own.
type holders [6]*field

// anywhere is the scope of all of a document's values.
const anywhere = none

// lookForInOtherFields notes the prediction of the latest outcome for findOtherFields.
func (s *Scorer) lookForInOtherFields(f *field, p *leaf, scope int32) {
	fingerprints := [2]uint64{s.scratch.FirstReading(p.Value).Sense(), xxh3.Hash(p.text)}
	s.others.wrong = append(s.others.wrong, wrongValue{len(s.result.Outcomes) - 1, f, scope, fingerprints})
}

func inScope(fingerprint uint64, scope int32) uint64 {
	return value.Mix(fingerprint + uint64(scope)<<32)
}

// bitFilter is a set of small numbers, which rules out most values before any look-up.
type bitFilter [16]uint64

func (v *bitFilter) add(n uint64) { v[n/64%16] |= 1 << (n % 64) }

func (v *bitFilter) has(n uint64) bool { return v[n/64%16]&(1<<(n%64)) != 0 }

// cheapHash spares hashing most of those that no one wants.
func cheapHash(text []byte) uint64 {
	return uint64(len(text))*411 + uint64(text[0])*101 + uint64(text[len(text)/2])*10 + uint64(text[len(text)-1])
}

// findOtherFields looks in the wrong value's own row, then in those that enclose it, then in the whole document.
func (s *Scorer) findOtherFields() {
	o, d := &s.others, &s.documents[annotated]
	if len(o.wrong) == 0 || !s.findWrongValues() {
		return
	}
	o.found.reset(2 * len(o.occurrences))
	o.holders = o.holders[:0]
	for _, seen := range o.occurrences {
		l := &d.leaves[seen.leaf]
		r := &d.rows[l.row]
		for _, scope := range [...]int32{d.scopeOf(l.row), anywhere} {
			at := o.found.add(inScope(seen.fingerprint, scope))
			o.holders = extend(o.holders, o.found.len()-len(o.holders))
			o.holders[at].add(r.group.fields[l.cell-r.cells])
		}
	}
	for i := range o.wrong {
		w := &o.wrong[i]
		scope := w.scope
		other := o.holder(w, scope)
		for other == nil && scope != anywhere {
			scope = d.scopeOf(d.rows[scope].parent)
			other = o.holder(w, scope)
		}
		if other != nil {
			outcome := &s.result.Outcomes[w.outcome]
			outcome.Reason, outcome.OtherField = value.ReasonOtherField, other.ID
		}
	}
}

// findWrongValues lists the annotated values that equal a wrong one, and reports whether there are any.
func (s *Scorer) findWrongValues() bool {
	o, leaves := &s.others, s.documents[annotated].leaves
	o.wanted.reset(2 * len(o.wrong))
	var senses, spellings bitFilter
	for _, w := range o.wrong {
		o.wanted.add(w.fingerprints[0])
		o.wanted.add(w.fingerprints[1])
		senses.add(w.fingerprints[0])
		senses.add(w.fingerprints[1])
		spellings.add(cheapHash(s.result.Outcomes[w.outcome].Predicted))
	}
	o.occurrences = o.occurrences[:0]
	for i := range leaves {
		l := &leaves[i]
		sense := l.Sense()
		if senses.has(sense) && o.wanted.find(sense) != none {
			o.occurrences = append(o.occurrences, occurrence{sense, int32(i)})
		}
		if spellings.has(cheapHash(l.text)) {
			if spelling := xxh3.Hash(l.text); spelling != sense && o.wanted.find(spelling) != none {
				o.occurrences = append(o.occurrences, occurrence{spelling, int32(i)})
			}
		}
	}
	for i := 0; s.scratch.HasReadings() && i < len(leaves); i++ {
		if !leaves[i].Several() {
			continue
		}
		for _, reading := range s.scratch.Readings(leaves[i].Value) {
			if o.wanted.find(reading.Sense()) != none {
				o.occurrences = append(o.occurrences, occurrence{reading.Sense(), int32(i)})
			}
		}
	}
	return len(o.occurrences) > 0
}

// scopeOf returns the innermost row of a table at or above a row, else the document. Above that is anywhere.
func (d *flatDocument) scopeOf(at int32) int32 {
	for at > 0 && !d.rows[at].group.Repeating {
		at = d.rows[at].parent
	}
	return at
}

func (d *holders) add(f *field) {
	for i := 0; i < len(d) && f != nil && f != d[i]; i++ {
		if d[i] == nil || f.Path < d[i].Path {
			d[i], f = f, d[i]
		}
	}
}

// holder returns the field in a scope that has a wrong value. Of several, the likeliest to have been confused with
// the value's own field is the one named most alike: total_price, not cash_price, for subtotal_price.
func (o *otherFields) holder(w *wrongValue, scope int32) (best *field) {
	most := -1
	for _, fingerprint := range w.fingerprints {
		at := o.found.find(inScope(fingerprint, scope))
		if at == none {
			continue
		}
		for _, f := range &o.holders[at] {
			if f == nil || f == w.field {
				continue
			}
			if alike := likeness(f.Name, w.field.Name); alike > most || alike == most && f.Path < best.Path {
				best, most = f, alike
			}
		}
	}
	return best
}

// likeness is the length of the start and the end that two names share.
func likeness(a, b string) int {
	start, end, shorter := 0, 0, min(len(a), len(b))
	for start < shorter && a[start] == b[start] {
		start++
	}
	for start+end < shorter && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start + end
}
