package store

import (
	"encoding/binary"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// fieldBlock keeps each field's rows apart. One field after the other, they are in the order of the table's key,
// which spares ClickHouse the sorting. A row is a few words, which become columns only as they are sent: filling every
// column of every field at once would miss the processor's cache at each value.
type fieldBlock struct {
	width  int         // of a row, in words
	fields []fieldRows // by id
	rows   int
}

type fieldRows struct {
	words []uint32
	texts [2]wire
}

func newFieldBlock(ix *taxonomy.Index, width int) fieldBlock {
	return fieldBlock{width: width, fields: make([]fieldRows, idsOf(ix))}
}

// idsOf returns the length of a list that has a place for each id of a field or group.
func idsOf(ix *taxonomy.Index) int {
	var last taxonomy.ID
	for _, f := range ix.Fields {
		last = max(last, f.ID)
	}
	for _, g := range ix.Groups {
		last = max(last, g.ID)
	}
	return int(last) + 1
}

// add returns the words of a new row, all of which the caller sets. The caller also counts it in the block's rows.
func (f *fieldRows) add(width int) []uint32 {
	at := len(f.words)
	if cap(f.words)-at < width {
		f.words = enlarged(f.words, width)
	}
	f.words = f.words[:at+width]
	return f.words[at:]
}

func (b *fieldBlock) reset() {
	for id := range b.fields {
		f := &b.fields[id]
		f.words = f.words[:0]
		f.texts[0] = f.texts[0][:0]
		f.texts[1] = f.texts[1][:0]
	}
	b.rows = 0
}

func (b *fieldBlock) column(name string, kind proto.ColumnType, encode func(*proto.Buffer)) proto.InputColumn {
	return proto.InputColumn{Name: name, Data: encoded{kind, b.rows, encode}}
}

func (b *fieldBlock) fieldColumn() proto.InputColumn {
	return b.column("field", proto.ColumnTypeUInt16, func(out *proto.Buffer) {
		for id, f := range b.fields {
			repeat(out, binary.LittleEndian.AppendUint16(nil, uint16(id)), len(f.words)/b.width)
		}
	})
}

// fixedColumn has fill write values of one size, given a field's rows from the wanted word on.
func (b *fieldBlock) fixedColumn(name string, kind proto.ColumnType, size, word int, fill func(dst []byte, words []uint32, width int)) proto.InputColumn {
	return b.column(name, kind, func(out *proto.Buffer) {
		rest := extend(out, size*b.rows)
		for _, f := range b.fields {
			if n := size * len(f.words) / b.width; n > 0 {
				fill(rest[:n], f.words[word:], b.width)
				rest = rest[n:]
			}
		}
	})
}

func (b *fieldBlock) wordColumn(name string, kind proto.ColumnType, word int) proto.InputColumn {
	return b.fixedColumn(name, kind, 4, word, func(dst []byte, words []uint32, width int) {
		for at := 0; len(dst) >= 4; at, dst = at+width, dst[4:] {
			binary.LittleEndian.PutUint32(dst, words[at])
		}
	})
}

// bitsColumn has the bits of a word that a mask selects after a shift.
func (b *fieldBlock) bitsColumn(name string, kind proto.ColumnType, word int, shift uint, mask byte) proto.InputColumn {
	return b.fixedColumn(name, kind, 1, word, func(dst []byte, words []uint32, width int) {
		for i := range dst {
			dst[i] = byte(words[i*width]>>(shift%32)) & mask
		}
	})
}

// lookUpColumn has the values to which a word is an index.
func (b *fieldBlock) lookUpColumn(name string, word int, values []uint32) proto.InputColumn {
	return b.fixedColumn(name, proto.ColumnTypeUInt32, 4, word, func(dst []byte, words []uint32, width int) {
		for at := 0; len(dst) >= 4; at, dst = at+width, dst[4:] {
			binary.LittleEndian.PutUint32(dst, values[words[at]])
		}
	})
}

func (b *fieldBlock) textColumn(name string, which int) proto.InputColumn {
	return b.column(name, proto.ColumnTypeString, func(out *proto.Buffer) {
		size := 0
		for _, f := range b.fields {
			size += len(f.texts[which])
		}
		rest := extend(out, size)
		for _, f := range b.fields {
			rest = rest[copy(rest, f.texts[which]):]
		}
	})
}
