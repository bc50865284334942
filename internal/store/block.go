package store

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/ClickHouse/ch-go/proto"
)

// blockBytes is the size at which a writer sends its block.
const blockBytes = 32 << 20

// wire is a column's values in the form in which the native protocol carries them, so that sending is one copy.
type wire []byte

func (w *wire) uint8(v uint8)   { *w = append(*w, v) }
func (w *wire) uint16(v uint16) { *w = binary.LittleEndian.AppendUint16(*w, v) }
func (w *wire) uint32(v uint32) { *w = binary.LittleEndian.AppendUint32(*w, v) }

func (w *wire) float32(v float32) { w.uint32(math.Float32bits(v)) }

func (w *wire) bool(v bool) {
	if v {
		w.uint8(1)
	} else {
		w.uint8(0)
	}
}

func (w *wire) text(v []byte) {
	if len(v) < 0x80 {
		*w = append(append(*w, byte(len(v))), v...)
	} else {
		*w = append(binary.AppendUvarint(*w, uint64(len(v))), v...)
	}
}

// encoded is a column that its function writes.
type encoded struct {
	kind   proto.ColumnType
	rows   int
	encode func(*proto.Buffer)
}

func (c encoded) Type() proto.ColumnType       { return c.kind }
func (c encoded) Rows() int                    { return c.rows }
func (c encoded) EncodeColumn(b *proto.Buffer) { c.encode(b) }
func (c encoded) WriteColumn(w *proto.Writer)  { w.ChainBuffer(c.encode) }

// repeat appends a value's bytes n times.
func repeat(b *proto.Buffer, value wire, n int) {
	start := len(b.Buf)
	b.Buf = slices.Grow(b.Buf, n*len(value))[:start+n*len(value)]
	added := b.Buf[start:]
	for done := copy(added, value); done < len(added); {
		done += copy(added[done:], added[:done])
	}
}

// constant returns a UInt32 column with one value in all rows.
func constant(name string, value uint32, rows int) proto.InputColumn {
	return proto.InputColumn{Name: name, Data: encoded{proto.ColumnTypeUInt32, rows, func(b *proto.Buffer) {
		repeat(b, binary.LittleEndian.AppendUint32(nil, value), rows)
	}}}
}

// flush inserts the columns, if they have rows, under their owner and batch, and empties them.
func (s *Store) flush(ctx context.Context, table, ownerColumn string, owner, batch uint32, columns proto.Input) error {
	rows := columns[0].Data.Rows()
	if rows == 0 {
		return nil
	}
	defer columns.Reset()
	return s.insert(ctx, table, append(proto.Input{constant(ownerColumn, owner, rows), constant("batch", batch, rows)}, columns...))
}
