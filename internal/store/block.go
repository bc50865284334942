package store

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/ClickHouse/ch-go/proto"
)

// The sizes at which a writer sends a block of outcomes, and one of records or files.
const (
	outcomeBlockBytes = 32 << 20
	recordBlockBytes  = 16 << 20
)

// wire is a column's values in the form in which the native protocol carries them, so that sending is one copy.
type wire []byte

// Only an append that is written out updates a slice in place, without storing its pointer again.
func (w *wire) uint8(v uint8)   { *w = append(*w, v) }
func (w *wire) uint16(v uint16) { *w = append(*w, byte(v), byte(v>>8)) }
func (w *wire) uint32(v uint32) { *w = append(*w, byte(v), byte(v>>8), byte(v>>16), byte(v>>24)) }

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
		w.uint8(byte(len(v)))
	} else {
		*w = binary.AppendUvarint(*w, uint64(len(v)))
	}
	if len(v) > 0 {
		*w = append(*w, v...)
	}
}

// blobs is a String column for long values. proto.ColStr grows by a quarter, which copies such a block five times.
type blobs struct {
	rows int
	data wire
}

func (c *blobs) add(v []byte) {
	if need := len(v) + binary.MaxVarintLen32; cap(c.data)-len(c.data) < need {
		c.data = slices.Grow(c.data, max(need, min(7*len(c.data), recordBlockBytes-len(c.data)+need)))
	}
	c.data.text(v)
	c.rows++
}

func (c *blobs) Type() proto.ColumnType       { return proto.ColumnTypeString }
func (c *blobs) Rows() int                    { return c.rows }
func (c *blobs) EncodeColumn(b *proto.Buffer) { b.PutRaw(c.data) }
func (c *blobs) WriteColumn(w *proto.Writer)  { w.ChainWrite(c.data) }
func (c *blobs) Reset()                       { c.rows, c.data = 0, c.data[:0] }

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
	return s.db.Insert(ctx, table, append(proto.Input{constant(ownerColumn, owner, rows), constant("batch", batch, rows)}, columns...), nil)
}
