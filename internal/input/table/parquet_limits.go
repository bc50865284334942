package table

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/fieldscore/fieldscore/internal/input/reading"
)

// The library allocates what a file declares, so the declared sizes are checked first, and then held to.

// checkFooter refuses a description of the columns that is larger than a document.
func (r *Reader) checkFooter(content io.ReaderAt, size int64) error {
	var trailer [8]byte
	if _, err := content.ReadAt(trailer[:], size-int64(len(trailer))); err != nil {
		return errDamagedParquet
	}
	footer := int64(binary.LittleEndian.Uint32(trailer[:]))
	if footer > size {
		return errDamagedParquet
	}
	if footer > max(r.Limits.MaxDocumentBytes, reading.DefaultMaxDocumentBytes) {
		return r.Limits.DocumentError()
	}
	return nil
}

// checkPages refuses a file that unpacks past the upload limit, or that needs too much memory for one page of each column.
func (p *parquetFile) checkPages() error {
	const documentsInMemory = 8
	var unpacked int64
	for _, group := range p.file.Metadata().RowGroups {
		var memory int64
		for _, leaf := range p.leaves {
			size, err := p.measure(&group.Columns[leaf.index].MetaData, leaf.path)
			if err != nil {
				return err
			}
			unpacked += size.unpacked
			memory += size.dictionaries + size.largestPage
		}
		if unpacked > p.Limits.MaxUploadBytes {
			return p.Limits.UploadError()
		}
		if memory > documentsInMemory*max(p.Limits.MaxDocumentBytes, reading.DefaultMaxDocumentBytes) {
			return p.Limits.DocumentError()
		}
	}
	return nil
}

// chunkSize is what one column of one row group takes, in bytes.
type chunkSize struct{ unpacked, dictionaries, largestPage int64 }

// measure reads the headers of a column's pages.
func (p *parquetFile) measure(chunk *format.ColumnMetaData, path string) (size chunkSize, err error) {
	if chunk.Codec == format.Lz4 || chunk.Codec == format.LZO {
		return size, unusualStorage(path, chunk.Codec)
	}
	start := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		start = chunk.DictionaryPageOffset
	}
	pages := bufio.NewReader(io.NewSectionReader(p.file, start, chunk.TotalCompressedSize))
	decoder := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(pages))
	for p.ctx.Err() == nil {
		if _, err := pages.Peek(1); errors.Is(err, io.EOF) {
			return size, nil
		}
		var header format.PageHeader
		if err := decoder.Decode(&header); err != nil {
			return size, errDamagedParquet
		}
		if _, err := pages.Discard(int(header.CompressedPageSize)); err != nil {
			return size, errDamagedParquet
		}
		plain := header.DataPageHeader.V
		v2 := header.DataPageHeaderV2.V
		values := int64(max(plain.NumValues, v2.NumValues, header.DictionaryPageHeader.V.NumValues, 0))
		unpacked := int64(max(header.UncompressedPageSize, header.CompressedPageSize))
		const bytesPerValue = 16 // its levels, and itself or its offset
		memory := unpacked + bytesPerValue*values
		// There each text repeats a part of the last, so that a small page can be any number of times its size.
		sharesPrefixes := plain.Encoding == format.DeltaByteArray || v2.Encoding == format.DeltaByteArray
		if sharesPrefixes && values*unpacked > reading.DefaultMaxDocumentBytes {
			return size, unusualStorage(path, format.DeltaByteArray)
		}
		size.unpacked += unpacked + values
		if header.Type == format.DictionaryPage {
			size.dictionaries += memory
		} else {
			size.largestPage = max(size.largestPage, memory)
		}
	}
	return size, p.ctx.Err()
}

func unusualStorage(path string, how fmt.Stringer) error {
	return fmt.Errorf("the column %s is stored as %s, which is not read; save the file again with the defaults of pandas or pyarrow", reading.Quote(path), how)
}

// boundedCodec unpacks a page into the space that its header declares, and fails where the library would take more.
type boundedCodec struct {
	compress.Codec
	decode func(dst, src []byte) ([]byte, error)
}

func (c boundedCodec) Decode(dst, src []byte) ([]byte, error) { return c.decode(dst, src) }

func boundedCodecs() []compress.Codec {
	return []compress.Codec{
		boundedCodec{&parquet.Snappy, decodeSnappy},
		boundedCodec{&parquet.Gzip, decodeGzip},
		boundedCodec{&parquet.Zstd, func(dst, src []byte) ([]byte, error) { return zstdDecoder.DecodeAll(src, dst[:0]) }},
		boundedCodec{&parquet.Brotli, func(dst, src []byte) ([]byte, error) { return fill(dst, brotli.NewReader(bytes.NewReader(src))) }},
		boundedCodec{&parquet.Lz4Raw, decodeLZ4},
	}
}

var zstdDecoder, _ = zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true)) // it fails only for a wrong option

func decodeSnappy(dst, src []byte) ([]byte, error) {
	size, err := snappy.DecodedLen(src)
	if err != nil || size > len(dst) {
		return nil, errDamagedParquet
	}
	return snappy.Decode(dst, src)
}

func decodeGzip(dst, src []byte) ([]byte, error) {
	content, err := gzip.NewReader(bytes.NewReader(src))
	if err != nil {
		return nil, err
	}
	return fill(dst, content)
}

func decodeLZ4(dst, src []byte) ([]byte, error) {
	n, err := lz4.UncompressBlock(src, dst)
	return dst[:n], err
}

// fill reads all of content into dst, which may be too long but not too short.
func fill(dst []byte, content io.Reader) ([]byte, error) {
	out := bytes.NewBuffer(dst[:0])
	n, err := io.Copy(struct{ io.Writer }{out}, io.LimitReader(content, int64(len(dst))+1))
	if n > int64(len(dst)) {
		return nil, errDamagedParquet
	}
	return out.Bytes(), err
}
