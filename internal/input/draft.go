package input

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/go-faster/jx"

	"github.com/fieldscore/fieldscore/internal/record"
)

// scalar is a cell or a value. The kind Object stands for JSON text of any shape.
type scalar struct {
	kind record.Kind
	text []byte
}

func textValue(text string) scalar { return scalar{record.String, []byte(text)} }

func (s scalar) blank() bool { return len(bytes.TrimSpace(s.text)) == 0 }

func (s scalar) trimmed() string { return string(bytes.TrimSpace(s.text)) }

func (s scalar) equal(other scalar) bool {
	return bytes.Equal(bytes.TrimSpace(s.text), bytes.TrimSpace(other.text))
}

// draft is a value under construction, for forms that give a document's values in no particular order.
type draft struct {
	pool    *drafts
	key     string // as a member
	label   int    // as a row, for its order
	values  []draftValue
	members []*draft
	rows    []*draft
	isList  bool

	nextLabel int // above that of every row

	byKey   map[string]*draft // once there are many members
	byLabel map[int]*draft    // once rows have come out of order
}

type draftValue struct {
	scalar
	confidence float64
}

// drafts reuses the drafts of one document for the next.
type drafts struct {
	all       []*draft
	used      int
	confident bool // some value has a confidence
}

// root returns an empty draft, and ends the life of all earlier ones.
func (p *drafts) root() *draft {
	p.used, p.confident = 0, false
	return p.new()
}

func (p *drafts) new() *draft {
	if p.used == len(p.all) {
		p.all = append(p.all, &draft{})
	}
	d := p.all[p.used]
	p.used++
	*d = draft{pool: p, values: d.values[:0], members: d.members[:0], rows: d.rows[:0]}
	return d
}

// member returns the member with this key, adding it if need be.
func (d *draft) member(key string) *draft {
	const many = 32
	if d.byKey == nil {
		for _, m := range d.members {
			if m.key == key {
				return m
			}
		}
	} else if m := d.byKey[key]; m != nil {
		return m
	}
	m := d.pool.new()
	m.key, d.members = key, append(d.members, m)
	if d.byKey != nil {
		d.byKey[key] = m
	} else if len(d.members) > many {
		d.byKey = map[string]*draft{}
		for _, m := range d.members {
			d.byKey[m.key] = m
		}
	}
	return m
}

// row returns the row with this label, adding it if need be.
func (d *draft) row(label int) *draft {
	if last := len(d.rows) - 1; last >= 0 && d.rows[last].label == label {
		return d.rows[last]
	} else if last >= 0 && label < d.rows[last].label && d.byLabel == nil {
		d.byLabel = map[int]*draft{}
		for _, r := range d.rows {
			d.byLabel[r.label] = r
		}
	}
	r := d.byLabel[label]
	if r == nil {
		r = d.pool.new()
		r.label, d.rows, d.isList = label, append(d.rows, r), true
		d.nextLabel = max(d.nextLabel, label+1)
		if d.byLabel != nil {
			d.byLabel[label] = r
		}
	}
	return r
}

// newRow adds a row after all others.
func (d *draft) newRow() *draft { return d.row(d.nextLabel) }

// add adds a value, unless it is blank.
func (d *draft) add(s scalar, confidence float64) {
	if !s.blank() {
		d.values = append(d.values, draftValue{s, confidence})
		d.pool.confident = d.pool.confident || confidence >= 0
	}
}

// addOnce is add for a value that a document may show several times, such as on every page.
func (d *draft) addOnce(s scalar, confidence float64) {
	const recent = 256 // keeps a long list linear
	for i := max(0, len(d.values)-recent); i < len(d.values); i++ {
		if d.values[i].equal(s) {
			d.values[i].confidence = max(d.values[i].confidence, confidence)
			return
		}
	}
	d.add(s, confidence)
}

// draftWriter packs drafts: their values, or their confidences in the same shape.
type draftWriter struct {
	*record.Builder
	confidences bool
	maxDepth    int
	key         []byte
	err         error
}

func (w *draftWriter) open(begin func()) {
	if w.Depth() >= w.maxDepth {
		w.err = record.ErrTooDeep
	}
	begin()
}

func (w *draftWriter) object(d *draft) {
	w.open(w.BeginObject)
	w.members(d, "")
	w.End()
}

// members adds those of d. One that has both values and members, as with the columns "total" and
// "total.tax", keeps the latter under dotted keys.
func (w *draftWriter) members(d *draft, prefix string) {
	for _, m := range d.members {
		w.key = append(append(w.key[:0], prefix...), m.key...)
		w.Key(w.key)
		if w.value(m); len(m.members) > 0 && (m.isList || len(m.values) > 0) {
			w.members(m, prefix+m.key+".")
		}
	}
}

func (w *draftWriter) value(d *draft) {
	switch {
	case d.isList || len(d.values) > 1:
		if d.byLabel != nil {
			slices.SortFunc(d.rows, func(a, b *draft) int { return cmp.Compare(a.label, b.label) })
		}
		w.open(w.BeginArray)
		for _, row := range d.rows {
			if len(row.members) > 0 {
				w.object(row)
			}
			if row.isList || len(row.members)+len(row.values) == 0 {
				w.value(row)
				continue
			}
			for _, v := range row.values {
				w.scalar(v)
			}
		}
		for _, v := range d.values {
			w.scalar(v)
		}
		w.End()
	case len(d.values) == 1:
		w.scalar(d.values[0])
	case len(d.members) > 0:
		w.object(d)
	default:
		w.Null()
	}
}

func (w *draftWriter) scalar(v draftValue) {
	switch {
	case w.confidences:
		addConfidence(w.Builder, v.confidence)
	case v.kind == record.String:
		w.String(v.text)
	case v.kind == record.Number:
		w.Number(v.text)
	case v.kind == record.Object:
		w.err = cmp.Or(w.err, w.JSON(jx.DecodeBytes(v.text), w.maxDepth))
	default:
		w.Bool(v.kind == record.True)
	}
}
