package table

import (
	"bytes"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/pierrec/lz4/v4"
)

// boundedCodec unpacks a page into the space that its header declares, and fails where the library would take more.
type boundedCodec struct {
	compress.Codec
	decode func(dst, src []byte) ([]byte, error)
}

func (c boundedCodec) Decode(dst, src []byte) ([]byte, error) { return c.decode(dst, src) }

var boundedCodecs = []compress.Codec{
	&parquet.Uncompressed,
	boundedCodec{&parquet.Snappy, decodeSnappy},
	boundedCodec{&parquet.Gzip, decodeGzip},
	boundedCodec{&parquet.Zstd, func(dst, src []byte) ([]byte, error) { return zstdDecoder.DecodeAll(src, dst[:0]) }},
	boundedCodec{&parquet.Brotli, func(dst, src []byte) ([]byte, error) { return fill(dst, brotli.NewReader(bytes.NewReader(src))) }},
	boundedCodec{&parquet.Lz4Raw, decodeLZ4},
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
