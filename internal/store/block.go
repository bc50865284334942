package store

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/ClickHouse/ch-go/proto"
)

// The sizes at which a writer sends a block of outcomes, one of records or files, and one of cells.
const (
	outcomeBlockBytes = 32 << 20
	recordBlockBytes  = 16 << 20
	cellBlockRows     = 1 << 19
)

// wire is a column's values in the form in which the native protocol carries them, so that sending is one copy.
type wire []byte

func (w *wire) text(v []byte) {
	// Most values are short. Copying a fixed size spares a call whose branches are hard to predict.
	const short = 31
	at := len(*w)
	if len(v) <= short && cap(v) >= short && cap(*w)-at > short {
		room := (*[1 + short]byte)((*w)[at : at+1+short])
		room[0] = byte(len(v))
		*(*[short]byte)(room[1:]) = [short]byte(v[:short])
		*w = (*w)[:at+1+len(v)]
		return
	}
	if need := len(v) + binary.MaxVarintLen32; cap(*w)-at < need {
		*w = enlarged(*w, need)
	}
	*w = append(binary.AppendUvarint(*w, uint64(len(v))), v...)
}

func (w *wire) empty() { *w = append(*w, 0) }

func bit(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}

// enlarged returns a copy with room for at least n more. Memory costs time only once it is touched, so it takes much
// at a time, and by make: append would clear all of it.
//
//go:noinline
func enlarged[S ~[]T, T any](s S, n int) S {
	const mostSpare = recordBlockBytes * 3 / 4
	return append(make(S, 0, len(s)+max(n, min(3*len(s), mostSpare))), s...)
}

// blobs is a String column for long values. proto.ColStr grows by a quarter, which copies such a block five times.
type blobs struct {
	rows int
	data wire
}

func (c *blobs) add(v []byte) {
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

// extend lengthens a buffer by n bytes, which the caller sets.
func extend(b *proto.Buffer, n int) []byte {
	start := len(b.Buf)
	b.Buf = slices.Grow(b.Buf, n)[:start+n]
	return b.Buf[start:]
}

// repeat appends a value's bytes n times.
func repeat(b *proto.Buffer, value wire, n int) {
	added := extend(b, n*len(value))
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
	if err := s.countBlock(ctx, batch, table, rows); err != nil {
		return err
	}
	return s.db.Insert(ctx, table, append(proto.Input{constant(ownerColumn, owner, rows), constant("batch", batch, rows)}, columns...), nil)
}
