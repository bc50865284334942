package table

import (
	"bufio"
	"encoding/binary"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/format"
)

type parquetPage struct {
	format.PageHeader
	codec compress.Codec
	leaf  *parquetLeaf
}

func (p *parquetPage) values() int64 {
	return int64(max(p.DataPageHeader.V.NumValues, p.DataPageHeaderV2.V.NumValues, p.DictionaryPageHeader.V.NumValues, 0))
}

func (p *parquetPage) encoding() format.Encoding {
	switch p.Type {
	case format.DataPageV2:
		return p.DataPageHeaderV2.V.Encoding
	case format.DictionaryPage:
		return p.DictionaryPageHeader.V.Encoding
	}
	return p.DataPageHeader.V.Encoding
}

// pass goes past the page's content, and returns what that expands to beyond its declared size. Only the encodings
// by differences can: they count their values themselves, and one repeats the start of each text in the next.
func (p *parquetPage) pass(pages *bufio.Reader) (expanded int64, sound bool) {
	encoding := p.encoding()
	if encoding != format.DeltaBinaryPacked && encoding != format.DeltaLengthByteArray && encoding != format.DeltaByteArray {
		_, err := pages.Discard(int(p.CompressedPageSize))
		return 0, err == nil
	}
	content, err := io.ReadAll(io.LimitReader(pages, int64(p.CompressedPageSize)))
	if err != nil {
		return 0, false
	}
	data, err := p.encodedValues(content)
	if err != nil {
		return 0, false
	}
	rest, sound := skipDifferences(data, p.values())
	if !sound || encoding != format.DeltaByteArray {
		return 0, sound
	}
	if _, sound := skipDifferences(rest, p.values()); !sound {
		return 0, false
	}
	return int64(parquet.DeltaByteArray.EstimateDecodeByteArraySize(data)), true
}

// encodedValues unpacks a page and passes over its levels. Like the library, it may panic on a damaged one.
func (p *parquetPage) encodedValues(content []byte) ([]byte, error) {
	space := make([]byte, p.UncompressedPageSize)
	if p.Type == format.DataPageV2 {
		header := p.DataPageHeaderV2.V
		content = content[header.RepetitionLevelsByteLength+header.DefinitionLevelsByteLength:]
		if len(content) == 0 || header.IsCompressed.Valid && !header.IsCompressed.V {
			return content, nil
		}
		return p.codec.Decode(space, content)
	}
	data, err := p.codec.Decode(space, content)
	if err != nil || p.Type == format.DictionaryPage {
		return data, err
	}
	for range p.leaf.kindsOfLevel {
		data = data[4+binary.LittleEndian.Uint32(data):]
	}
	return data, nil
}

// skipDifferences returns what follows a run of numbers in the encoding DELTA_BINARY_PACKED, if it has no more than most.
func skipDifferences(data []byte, most int64) (rest []byte, sound bool) {
	if len(data) == 0 {
		return nil, true
	}
	sound = true
	number := func() uint64 {
		v, n := binary.Uvarint(data)
		sound = sound && n > 0
		data = data[max(n, 0):]
		return v
	}
	perBlock := number()
	groups := number()
	left := number()
	number() // the first value
	const largestBlock = 1 << 20
	if !sound || left > uint64(most) || groups == 0 || groups > perBlock || perBlock > largestBlock {
		return nil, false
	}
	perGroup := perBlock / groups
	for left > 1 && sound {
		number() // the least difference
		if uint64(len(data)) < groups {
			return nil, false
		}
		widths := data[:groups]
		data = data[groups:]
		for i := 0; i < len(widths) && left > 1; i++ {
			data = data[min(uint64(len(data)), perGroup*uint64(widths[i])/8):]
			left -= min(perGroup, left-1)
		}
	}
	return data, sound
}
