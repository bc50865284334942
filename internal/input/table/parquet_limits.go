package table

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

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
	var unpacked int64
	for _, group := range p.file.Metadata().RowGroups {
		var memory int64
		for _, leaf := range p.leaves {
			size, err := p.measure(&group.Columns[leaf.index].MetaData, leaf)
			if err != nil {
				return err
			}
			unpacked += size.unpacked
			memory += size.dictionaries + size.largestPage
		}
		if unpacked > p.Limits.MaxUploadBytes {
			return p.Limits.UploadError()
		}
		if memory > p.pageMemory() {
			return p.Limits.DocumentError()
		}
	}
	return nil
}

// chunkSize is what one column of one row group takes, in bytes.
type chunkSize struct{ unpacked, dictionaries, largestPage int64 }

// pageMemory is what the pages that are open at one time may take.
func (p *parquetFile) pageMemory() int64 {
	const documents = 8
	return documents * max(p.Limits.MaxDocumentBytes, reading.DefaultMaxDocumentBytes)
}

// measure reads the headers of a column's pages.
func (p *parquetFile) measure(chunk *format.ColumnMetaData, leaf *parquetLeaf) (size chunkSize, err error) {
	known := slices.IndexFunc(boundedCodecs, func(c compress.Codec) bool { return c.CompressionCodec() == chunk.Codec })
	if known < 0 {
		return size, fmt.Errorf("the column %s is compressed with %s, which is not read; save the file again with Snappy or Zstandard",
			reading.Quote(leaf.path), chunk.Codec)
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
		page := parquetPage{codec: boundedCodecs[known], leaf: leaf}
		if decoder.Decode(&page.PageHeader) != nil || page.CompressedPageSize < 0 || page.UncompressedPageSize < 0 {
			return size, errDamagedParquet
		}
		const bytesPerValue = 16 // its levels, and itself or its offset
		unpacked := int64(max(page.UncompressedPageSize, page.CompressedPageSize))
		if unpacked+bytesPerValue*page.values() > p.pageMemory() {
			return size, p.Limits.DocumentError()
		}
		expanded, sound := page.pass(pages)
		if !sound {
			return size, errDamagedParquet
		}
		p.hasVersion2 = p.hasVersion2 || page.Type == format.DataPageV2
		unpacked += expanded
		size.unpacked += unpacked + page.values()
		memory := unpacked + bytesPerValue*page.values()
		if page.Type == format.DictionaryPage {
			size.dictionaries += memory
		} else {
			size.largestPage = max(size.largestPage, memory)
		}
	}
	return size, p.ctx.Err()
}
