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
	pages := tiffPages(data)
	if len(pages) == 0 {
		return nil, fault.New(fault.BadInput, "the file is damaged, or is not a TIFF")
	}
	file := slices.Clone(data)
	return pageImages(len(pages), func(page int) (image.Image, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		// The decoder reads only the page that the header links to.
		copy(file[4:], pages[page-1].link)
		size, err := tiff.DecodeConfig(bytes.NewReader(file))
		if err == nil && float64(size.Width)*float64(size.Height) > maxTIFFPixels {
			return nil, fault.New(fault.LimitExceeded, "page %d of the TIFF has %d by %d pixels, and the limit is %d million", page, size.Width, size.Height, maxTIFFPixels/1_000_000)
		}
		scan, err := tiff.Decode(bytes.NewReader(file))
		if err != nil {
			return nil, fault.New(fault.BadInput, "page %d of the TIFF cannot be read (%v); save the file as a PDF", page, err)
		}
		if grey, ok := scan.(*image.Gray); ok && pages[page-1].negative {
			for i := range grey.Pix {
				grey.Pix[i] ^= 0xFF
			}
		}
		return onPaper(scan), nil
	})
}

type tiffPage struct {
	// link is the offset of the page's directory, as the file writes it.
	link []byte
	// negative marks a fax-coded page whose zero is black, which the decoder gets the wrong way round.
	negative bool
}

// tiffPages follows a file's chain of directories, until there are too many. It returns none if the chain is broken.
func tiffPages(data []byte) (pages []tiffPage) {
	const (
		entrySize                      = 12
		compressionTag, group3, group4 = 259, 3, 4
		photometricTag, blackIsZero    = 262, 1
	)
	var order binary.ByteOrder = binary.LittleEndian
	if bytes.HasPrefix(data, []byte("MM\x00*")) {
		order = binary.BigEndian
	} else if !bytes.HasPrefix(data, []byte("II*\x00")) {
		return nil
	}
	for at := 4; len(pages) <= maxImages; {
		if at+4 > len(data) {
			return nil
		}
		link := data[at : at+4]
		directory := int(order.Uint32(link))
		if directory == 0 {
			break
		}
		if directory+2 > len(data) {
			return nil
		}
		at = directory + 2 + entrySize*int(order.Uint16(data[directory:]))
		shorts := map[uint16]uint16{}
		for entry := directory + 2; entry+entrySize <= min(at, len(data)); entry += entrySize {
			shorts[order.Uint16(data[entry:])] = order.Uint16(data[entry+8:])
		}
		fax := shorts[compressionTag] == group3 || shorts[compressionTag] == group4
		pages = append(pages, tiffPage{link: link, negative: fax && shorts[photometricTag] == blackIsZero})
	}
	return pages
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
