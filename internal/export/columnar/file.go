// Package columnar writes flat Parquet files whose row groups are encoded side by side. The encodings and the metadata
// are parquet-go's. Its writer takes each value through an interface and a hash table, which is several times slower.
package columnar

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

const magic = "PAR1"

var physicalTypes = [...]format.Type{Text: format.ByteArray, Names: format.ByteArray, Counts: format.Int32, Double: format.Double}

// File is a Parquet file that is being written.
type File struct {
	out      io.Writer
	fields   []Field
	offset   int64
	metadata format.FileMetaData
}

// NewFile starts a file, which Close completes.
func NewFile(w io.Writer, name string, fields []Field) (*File, error) {
	f := &File{out: w, fields: fields, offset: int64(len(magic)), metadata: format.FileMetaData{Version: 1, CreatedBy: "fieldscore"}}
	f.metadata.Schema = append(f.metadata.Schema, format.SchemaElement{Name: name, NumChildren: thrift.New(int32(len(fields)))})
	for _, field := range fields {
		element := format.SchemaElement{Name: field.Name, Type: thrift.New(physicalTypes[field.Type]), RepetitionType: thrift.New(format.Required)}
		if field.Optional {
			element.RepetitionType.Set(format.Optional)
		}
		if physicalTypes[field.Type] == format.ByteArray {
			element.ConvertedType.Set(deprecated.UTF8)
			element.LogicalType.Value = &format.StringType{}
		}
		f.metadata.Schema = append(f.metadata.Schema, element)
		f.metadata.ColumnOrders = append(f.metadata.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
	}
	_, err := io.WriteString(w, magic)
	return f, err
}

// Write adds a row group that has been encoded.
func (f *File) Write(g *RowGroup) error {
	for i := range g.metadata.Columns {
		chunk := &g.metadata.Columns[i].MetaData
		chunk.DataPageOffset += f.offset
		if f.fields[i].hasDictionary() {
			chunk.DictionaryPageOffset += f.offset
		}
	}
	g.metadata.FileOffset = f.offset
	g.metadata.Ordinal = int16(len(f.metadata.RowGroups))
	f.metadata.RowGroups = append(f.metadata.RowGroups, g.metadata)
	f.metadata.NumRows += g.metadata.NumRows
	f.offset += int64(len(g.pages))
	_, err := f.out.Write(g.pages)
	return err
}

// Close writes the footer.
func (f *File) Close() error {
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &f.metadata)
	if err == nil {
		_, err = f.out.Write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...))
	}
	return err
}

// RowGroup collects and encodes some rows, again and again.
type RowGroup struct {
	// Columns are in the order of the file's fields.
	Columns  []Column
	pages    []byte
	metadata format.RowGroup
	// The rest is memory for one page.
	encoded, page, compressed []byte
}

// NewRowGroup is safe for concurrent use.
func (f *File) NewRowGroup() *RowGroup {
	g := &RowGroup{}
	for _, field := range f.fields {
		g.Columns = append(g.Columns, Column{Field: field})
	}
	return g
}

// Encode makes one page of each column's values, and empties the columns.
func (g *RowGroup) Encode() error {
	g.pages = g.pages[:0]
	g.metadata = format.RowGroup{NumRows: int64(len(g.Columns[0].defined))}
	for i := range g.Columns {
		chunk, err := g.encodeColumn(&g.Columns[i])
		if err != nil {
			return err
		}
		g.Columns[i].reset()
		g.metadata.Columns = append(g.metadata.Columns, format.ColumnChunk{MetaData: chunk})
		g.metadata.TotalByteSize += chunk.TotalUncompressedSize
		g.metadata.TotalCompressedSize += chunk.TotalCompressedSize
	}
	return nil
}

func (g *RowGroup) encodeColumn(c *Column) (chunk format.ColumnMetaData, err error) {
	chunk = format.ColumnMetaData{
		Type: physicalTypes[c.Type], PathInSchema: []string{c.Name}, Encoding: []format.Encoding{format.Plain, format.RLE}, Codec: format.Snappy,
		NumValues: int64(len(c.defined)), Statistics: format.Statistics{NullCount: int64(bytes.Count(c.defined, []byte{0}))},
	}
	if len(c.names) > 0 {
		chunk.Statistics.MinValue = []byte(slices.Min(c.names))
		chunk.Statistics.MaxValue = []byte(slices.Max(c.names))
	}
	header := format.DataPageHeader{
		NumValues: int32(len(c.defined)), Encoding: format.Plain, Statistics: chunk.Statistics,
		DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
	}
	g.page = g.page[:0]
	if c.Optional {
		g.encoded, err = (&rle.Encoding{BitWidth: 1}).EncodeLevels(g.encoded, c.defined)
		g.page = append(binary.LittleEndian.AppendUint32(g.page, uint32(len(g.encoded))), g.encoded...)
	}
	values := c.plain
	if c.hasDictionary() && err == nil {
		header.Encoding = format.RLEDictionary
		chunk.Encoding = append(chunk.Encoding, header.Encoding)
		chunk.DictionaryPageOffset = int64(len(g.pages))
		dictionary := format.DictionaryPageHeader{NumValues: c.entries, Encoding: format.Plain}
		g.encoded, err = new(rle.DictionaryEncoding).EncodeInt32(g.encoded, c.codes)
		err = errors.Join(err, g.addPage(&chunk, format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(dictionary)}, c.plain))
		values = g.encoded
	}
	g.page = append(g.page, values...)
	chunk.DataPageOffset = int64(len(g.pages))
	return chunk, errors.Join(err, g.addPage(&chunk, format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(header)}, g.page))
}

func (g *RowGroup) addPage(chunk *format.ColumnMetaData, header format.PageHeader, content []byte) error {
	g.compressed = s2.EncodeSnappy(g.compressed[:cap(g.compressed)], content)
	header.UncompressedPageSize = int32(len(content))
	header.CompressedPageSize = int32(len(g.compressed))
	header.CRC = int32(crc32.ChecksumIEEE(g.compressed))
	start, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	g.pages = append(append(g.pages, start...), g.compressed...)
	chunk.TotalUncompressedSize += int64(len(start) + len(content))
	chunk.TotalCompressedSize += int64(len(start) + len(g.compressed))
	return err
}
