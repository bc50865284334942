package record

import (
	"cmp"
	"slices"

	"github.com/go-faster/jx"
)

// Collector gathers the values of a document that come in no particular order, as those of a table do.
// It reuses the memory of one document for the next. The zero value is ready.
type Collector struct {
	slots     []*Slot
	used      int
	confident bool
	key       []byte
}

// Root starts a document, and ends the life of all earlier slots.
func (c *Collector) Root() *Slot {
	c.used = 0
	c.confident = false
	return c.newSlot()
}

// HasConfidences reports whether any value of the document has a confidence.
func (c *Collector) HasConfidences() bool { return c.confident }

func (c *Collector) newSlot() *Slot {
	if c.used == len(c.slots) {
		c.slots = append(c.slots, &Slot{})
	}
	s := c.slots[c.used]
	c.used++
	*s = Slot{collector: c, values: s.values[:0], members: s.members[:0], rows: s.rows[:0]}
	return s
}

// Slot is a place in a document. It holds values, members or rows.
type Slot struct {
	collector *Collector
	key       string // as a member
	number    int    // as a row, for its order
	values    []collected
	members   []*Slot
	rows      []*Slot
	isList    bool

	nextNumber int              // above that of every row
	byKey      map[string]*Slot // once there are many members
	byNumber   map[int]*Slot    // once rows have come out of order
}

type collected struct {
	Scalar
	confidence []byte
}

// Member returns the member with this key, adding it if need be.
func (s *Slot) Member(key string) *Slot {
	if s.byKey == nil {
		for _, m := range s.members {
			if m.key == key {
				return m
			}
		}
	} else if m := s.byKey[key]; m != nil {
		return m
	}
	m := s.collector.newSlot()
	m.key = key
	s.members = append(s.members, m)
	const many = 32
	switch {
	case s.byKey != nil:
		s.byKey[key] = m
	case len(s.members) > many:
		s.byKey = map[string]*Slot{}
		for _, m := range s.members {
			s.byKey[m.key] = m
		}
	}
	return m
}

// Row returns the row with this number, adding it if need be. Numbers give the order, and may have gaps.
func (s *Slot) Row(number int) *Slot {
	last := s.LastRow()
	if last != nil && last.number == number {
		return last
	}
	if last != nil && number < last.number && s.byNumber == nil {
		s.byNumber = map[int]*Slot{}
		for _, row := range s.rows {
			s.byNumber[row.number] = row
		}
	}
	row := s.byNumber[number]
	if row != nil {
		return row
	}
	row = s.collector.newSlot()
	row.number = number
	s.rows = append(s.rows, row)
	s.isList = true
	s.nextNumber = max(s.nextNumber, number+1)
	if s.byNumber != nil {
		s.byNumber[number] = row
	}
	return row
}

// NewRow adds a row after all others.
func (s *Slot) NewRow() *Slot { return s.Row(s.nextNumber) }

// LastRow returns the row that was added last, or nil.
func (s *Slot) LastRow() *Slot {
	if len(s.rows) == 0 {
		return nil
	}
	return s.rows[len(s.rows)-1]
}

// MakeList has the slot written as a list, however few values it gets.
func (s *Slot) MakeList() { s.isList = true }

// Len returns the number of values.
func (s *Slot) Len() int { return len(s.values) }

// First returns the first value, which is blank if there is none.
func (s *Slot) First() Scalar {
	if len(s.values) == 0 {
		return Scalar{}
	}
	return s.values[0].Scalar
}

// Add adds a value, unless it is blank. Its confidence is text as the input has it, or empty.
func (s *Slot) Add(value Scalar, confidence []byte) {
	if value.Blank() {
		return
	}
	s.values = append(s.values, collected{Scalar: value})
	if len(confidence) > 0 {
		s.SetConfidence(len(s.values)-1, confidence)
	}
}

// SetConfidence replaces that of the value at a position.
func (s *Slot) SetConfidence(position int, confidence []byte) {
	s.values[position].confidence = confidence
	s.collector.confident = true
}

// EachMember visits the members. Where one has both values and members, as with the columns "total" and
// "total.tax", the latter follow it under dotted keys. The key is valid until visit writes the member.
func (s *Slot) EachMember(visit func(key []byte, member *Slot)) { s.eachMember("", visit) }

func (s *Slot) eachMember(prefix string, visit func([]byte, *Slot)) {
	c := s.collector
	for _, m := range s.members {
		c.key = append(append(c.key[:0], prefix...), m.key...)
		visit(c.key, m)
		if len(m.members) > 0 && (m.isList || len(m.values) > 0) {
			m.eachMember(prefix+m.key+".", visit)
		}
	}
}

// SlotWriter packs slots: their values, or their confidences in the same shape.
type SlotWriter struct {
	*Builder
	Confidences bool
	MaxDepth    int
	// TooDeep is set once more than MaxDepth containers were open.
	TooDeep bool
}

func (w *SlotWriter) begin(kind Kind) {
	if w.Depth() >= w.MaxDepth {
		w.TooDeep = true
	}
	w.Builder.begin(kind)
}

// Object adds the members of a slot as an object.
func (w *SlotWriter) Object(s *Slot) {
	w.begin(Object)
	s.EachMember(func(key []byte, member *Slot) {
		w.Key(key)
		w.Value(member)
	})
	w.End()
}

// Value adds what a slot holds, or null.
func (w *SlotWriter) Value(s *Slot) {
	switch {
	case s.isList || len(s.values) > 1:
		w.list(s)
	case len(s.values) == 1:
		w.value(&s.values[0])
	case len(s.members) > 0:
		w.Object(s)
	default:
		w.Null()
	}
}

func (w *SlotWriter) list(s *Slot) {
	if s.byNumber != nil {
		slices.SortFunc(s.rows, func(a, b *Slot) int { return cmp.Compare(a.number, b.number) })
	}
	w.begin(Array)
	for _, row := range s.rows {
		if len(row.members) > 0 {
			w.Object(row)
		}
		if row.isList || len(row.members)+len(row.values) == 0 {
			w.Value(row)
			continue
		}
		for i := range row.values {
			w.value(&row.values[i])
		}
	}
	for i := range s.values {
		w.value(&s.values[i])
	}
	w.End()
}

func (w *SlotWriter) value(v *collected) {
	switch {
	case w.Confidences:
		w.confidence(v.confidence)
	case v.Kind == String:
		w.String(v.Text)
	case v.Kind == Number:
		w.Number(v.Text)
	case v.Kind == Object:
		err := w.JSON(jx.DecodeBytes(v.Text), w.MaxDepth)
		w.TooDeep = w.TooDeep || err != nil // the text is valid, so nothing else can fail
	default:
		w.Bool(v.Kind == True)
	}
}

func (w *SlotWriter) confidence(text []byte) {
	switch {
	case len(text) == 0:
		w.Null()
	case '0' <= text[0] && text[0] <= '9' && jx.Valid(text):
		w.Number(text)
	default:
		w.String(text)
	}
}
