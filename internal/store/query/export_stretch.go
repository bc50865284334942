package query

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// Stretch is the scored values of consecutive documents: by document, and in reading order within each.
type Stretch struct {
	*span
	texts  [len(packedTexts)]string
	values []packedOutcome
	// order has the indexes of the values. The others are the memory of its sort.
	order, spare, keys []uint32
}

// The driver takes longer to scan a value than all the rest of an export does. So a stretch comes as one row,
// with each column packed into one string: the state of groupArray, which is a count and then the values as
// the native protocol has them. Without materialize, a column that is stored sparsely would have its defaults last.
var (
	packedNumbers = [...]struct {
		column string
		width  int
	}{
		{"doc", 4}, {"pair", 4}, {"annotated_row", 4}, {"predicted_row", 4}, {"confidence", 4},
		{"field", 2}, {"other_field", 2}, {"toUInt8(outcome)", 1}, {"reason", 1}, {"match", 1},
	}
	packedTexts = [...]string{"annotated", "predicted", "annotated_parents", "predicted_parents"}

	errPacked = errors.New("ClickHouse has packed the values of an export in an unknown way")
)

// packedOutcome has no pointers, so the collector need not look at it.
type packedOutcome struct {
	doc, pair, annotatedRow, predictedRow uint32
	confidence                            float32
	// texts says where each lies in those of the stretch.
	texts             [len(packedTexts)]struct{ start, end uint32 }
	field, otherField taxonomy.ID
	kind              score.Kind
	reason            value.Reason
	match             value.Match
}

// Len returns the number of values.
func (s *Stretch) Len() int { return len(s.order) }

// Bytes returns more than the values usually take as text.
func (s *Stretch) Bytes() int { return int(s.bytes) }

// FirstDoc returns the number of the first document. No other is more than 65,535 higher.
func (s *Stretch) FirstDoc() uint32 { return s.first }

// Get sets o to the value at a position.
func (s *Stretch) Get(position int, o *Outcome) {
	v := &s.values[s.order[position]]
	o.Doc = v.doc
	o.DocumentID = s.ids[v.doc-s.first]
	o.Field = v.field
	o.OtherField = v.otherField
	o.Pair = v.pair
	o.AnnotatedRow = v.annotatedRow
	o.PredictedRow = v.predictedRow
	o.Kind = v.kind
	o.Reason = v.reason
	o.Match = v.match
	o.Confidence = v.confidence
	o.Annotated = s.text(v, 0)
	o.Predicted = s.text(v, 1)
	o.AnnotatedParents = s.text(v, 2)
	o.PredictedParents = s.text(v, 3)
	if o.Kind == score.Correct && o.Predicted == "" {
		o.Predicted = o.Annotated
	}
}

func (s *Stretch) read(ctx context.Context, r *Reader, v View, part *span) error {
	s.span = part
	clear(s.texts[:])
	var (
		p       = &db.Params{}
		numbers [len(packedNumbers)]string
		columns []string
		dest    []any
	)
	for i, number := range packedNumbers {
		columns = append(columns, number.column)
		dest = append(dest, &numbers[i])
	}
	// Only tables within tables have parents.
	nested := slices.ContainsFunc(v.Index.Fields, func(f *taxonomy.Field) bool { return len(f.Group.Tables()) > 1 })
	for i, column := range packedTexts {
		if nested || !strings.HasSuffix(column, "_parents") {
			columns = append(columns, column)
			dest = append(dest, &s.texts[i])
		}
	}
	err := r.db.One(ctx, db.Statement{
		Name: "export outcomes", Bulk: true, Params: p, Settings: clickhouse.Settings{"max_threads": 1},
		SQL: fmt.Sprintf("SELECT %s FROM %s", eachColumn("toString(groupArrayState(materialize(%s)))", columns),
			v.outcomesBetween(p, part.first, part.first+uint32(len(part.ids))-1)),
	}, dest...)
	if err == nil {
		err = s.unpack(numbers)
	}
	if err == nil {
		s.sort(model.FieldIDs(v.Index.Fields))
	}
	return err
}

func (s *Stretch) unpack(numbers [len(packedNumbers)]string) error {
	count, start := uvarint(numbers[0], 0)
	for i, number := range packedNumbers {
		if len(numbers[i]) != start+count*number.width {
			return errPacked
		}
		numbers[i] = numbers[i][start:]
	}
	word := func(column, i int) uint32 { return binary.LittleEndian.Uint32([]byte(numbers[column][4*i : 4*i+4])) }
	id := func(column, i int) taxonomy.ID {
		return binary.LittleEndian.Uint16([]byte(numbers[column][2*i : 2*i+2]))
	}
	values := slices.Grow(s.values[:0], count)[:count]
	s.values = values
	for i := range values {
		values[i] = packedOutcome{
			doc: word(0, i), pair: word(1, i), annotatedRow: word(2, i), predictedRow: word(3, i), confidence: math.Float32frombits(word(4, i)),
			field: id(5, i), otherField: id(6, i), kind: score.Kind(numbers[7][i]), reason: value.Reason(numbers[8][i]), match: value.Match(numbers[9][i]),
		}
	}
	for column, packed := range s.texts {
		if len(packed) <= start+count {
			continue // all are empty
		}
		at := start
		for i := range values {
			var size int
			size, at = uvarint(packed, at)
			values[i].texts[column].start = uint32(at)
			at += size
			values[i].texts[column].end = uint32(at)
		}
		if at != len(packed) {
			return errPacked
		}
	}
	return nil
}

// uvarint returns the number at an offset, and the offset after it.
func uvarint(packed string, at int) (number, next int) {
	for shift := 0; at < len(packed); shift += 7 {
		b := packed[at]
		at++
		number |= int(b&0x7f) << shift
		if b < 0x80 {
			break
		}
	}
	return number, at
}

// sort orders by the fields, by pair of rows and then by document, each time keeping the order of equals.
func (s *Stretch) sort(fields []taxonomy.ID) {
	places := make([]uint32, int(slices.Max(fields))+1)
	for place, id := range fields {
		places[id] = uint32(place)
	}
	n := len(s.values)
	s.order = slices.Grow(s.order[:0], n)[:n]
	s.spare = slices.Grow(s.spare[:0], n)[:n]
	s.keys = slices.Grow(s.keys[:0], n)[:n]
	for i := range s.order {
		s.order[i] = uint32(i)
	}
	s.sortBy(func(v *packedOutcome) uint32 { return places[v.field] })
	s.sortBy(func(v *packedOutcome) uint32 { return v.pair })
	s.sortBy(func(v *packedOutcome) uint32 { return v.doc - s.first })
	for rest := s.order; len(rest) > 0; {
		size := 1
		for size < len(rest) && s.values[rest[0]].sharesCell(&s.values[rest[size]]) {
			size++
		}
		if size > 1 {
			slices.SortFunc(rest[:size], s.compareInCell)
		}
		rest = rest[size:]
	}
}

// sortBy is a counting sort, for small keys.
func (s *Stretch) sortBy(keyOf func(*packedOutcome) uint32) {
	var highest uint32
	for i := range s.values {
		s.keys[i] = keyOf(&s.values[i])
		highest = max(highest, s.keys[i])
	}
	starts := make([]uint32, highest+2)
	for _, key := range s.keys {
		starts[key+1]++
	}
	for key := range highest {
		starts[key+1] += starts[key]
	}
	for _, i := range s.order {
		start := &starts[s.keys[i]]
		s.spare[*start] = i
		*start++
	}
	s.order, s.spare = s.spare, s.order
}

func (v *packedOutcome) sharesCell(other *packedOutcome) bool {
	return v.field == other.field && v.pair == other.pair && v.doc == other.doc
}

// compareInCell orders as withinCell does, which takes a prediction as it is stored.
func (s *Stretch) compareInCell(i, j uint32) int {
	a := &s.values[i]
	b := &s.values[j]
	return cmp.Or(cmp.Compare(a.kind, b.kind), strings.Compare(s.text(a, 0), s.text(b, 0)), strings.Compare(s.text(a, 1), s.text(b, 1)),
		cmp.Compare(a.confidence, b.confidence))
}

func (s *Stretch) text(v *packedOutcome, column int) string {
	return s.texts[column][v.texts[column].start:v.texts[column].end]
}
