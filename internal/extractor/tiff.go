package extractor

import (
	"bytes"
	"context"
	"encoding/binary"
	"image"
	"slices"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
	"golang.org/x/image/tiff"
	"golang.org/x/sync/semaphore"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// maxTIFFPixels allows a page of A3 at 600 dpi.
const maxTIFFPixels = 70_000_000

// tiffTurns bounds the memory of the pages that are being decoded.
var tiffTurns = semaphore.NewWeighted(2)

func tiffImages(ctx context.Context, data []byte) ([]object, error) {
	if err := tiffTurns.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer tiffTurns.Release(1)
	links := tiffLinks(data)
	if len(links) == 0 {
		return nil, fault.New(fault.BadInput, "the file is damaged, or is not a TIFF")
	}
	file := slices.Clone(data)
	return pageImages(len(links), func(page int) (image.Image, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		// The decoder reads only the page that the header links to.
		copy(file[4:], links[page-1])
		size, err := tiff.DecodeConfig(bytes.NewReader(file))
		if err == nil && float64(size.Width)*float64(size.Height) > maxTIFFPixels {
			return nil, fault.New(fault.LimitExceeded, "page %d of the TIFF has %d by %d pixels, and the limit is %d million", page, size.Width, size.Height, maxTIFFPixels/1_000_000)
		}
		scan, err := tiff.Decode(bytes.NewReader(file))
		if err != nil {
			return nil, fault.New(fault.BadInput, "page %d of the TIFF cannot be read (%v); save the file as a PDF", page, err)
		}
		return onPaper(scan), nil
	})
}

// tiffLinks returns the offset of each page's directory, as the file writes it. It stops once there are too many.
func tiffLinks(data []byte) (links [][]byte) {
	const entrySize = 12
	var order binary.ByteOrder = binary.LittleEndian
	if bytes.HasPrefix(data, []byte("MM\x00*")) {
		order = binary.BigEndian
	} else if !bytes.HasPrefix(data, []byte("II*\x00")) {
		return nil
	}
	for at := 4; len(links) <= maxImages; {
		if at+4 > len(data) {
			return nil
		}
		directory := int(order.Uint32(data[at:]))
		if directory == 0 {
			break
		}
		if directory+2 > len(data) {
			return nil
		}
		links = append(links, data[at:at+4])
		at = directory + 2 + entrySize*int(order.Uint16(data[directory:]))
	}
	return links
}

// onPaper draws a scan on white, and shrinks it if it is larger than imageSide.
func onPaper(scan image.Image) image.Image {
	size := scan.Bounds().Size()
	scale := min(1, imageSide/float64(max(size.X, size.Y)))
	paper := image.NewRGBA(image.Rect(0, 0, max(1, int(float64(size.X)*scale+0.5)), max(1, int(float64(size.Y)*scale+0.5))))
	draw.Draw(paper, paper.Rect, image.White, image.Point{}, draw.Src)
	// Unlike Scale, Transform needs no buffer.
	draw.BiLinear.Transform(paper, f64.Aff3{scale, 0, 0, 0, scale, 0}, scan, scan.Bounds(), draw.Over, nil)
	return paper
}
