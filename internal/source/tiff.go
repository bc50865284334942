package source

import (
	"bytes"
	"encoding/binary"
	"image"
	"math"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
	"golang.org/x/image/tiff"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// tiffFile is an open TIFF. It writes to its data.
type tiffFile struct {
	data  []byte
	pages []tiffPage
}

type tiffPage struct {
	// link is the offset of the page's directory, as the file writes it.
	link          [4]byte
	width, height uint32
	// orientation is how the stored pixels are turned, from 1 to 8.
	orientation uint32
	// stretch is a pixel's height over its width, which is about 2 in a fax.
	stretch float64
	// negative marks a fax-coded page whose zero is black, which the decoder gets the wrong way round.
	negative bool
}

func openTIFF(data []byte) (*tiffFile, error) {
	pages, whole := tiffPages(data)
	if !whole || len(pages) == 0 {
		return nil, fault.New(fault.BadInput, "the file is damaged, or is not a TIFF")
	}
	return &tiffFile{data, pages}, nil
}

// tiffPages follows a file's chain of directories, until there are too many.
func tiffPages(data []byte) (pages []tiffPage, whole bool) {
	const entrySize, maxEntries = 12, 1000
	var order binary.ByteOrder = binary.LittleEndian
	if bytes.HasPrefix(data, []byte("MM\x00*")) {
		order = binary.BigEndian
	} else if !bytes.HasPrefix(data, []byte("II*\x00")) {
		return nil, false
	}
	for at := 4; len(pages) <= maxPages; {
		if at+4 > len(data) {
			return pages, false
		}
		link := [4]byte(data[at:])
		directory := int(order.Uint32(link[:]))
		if directory == 0 {
			break
		}
		if directory+2 > len(data) || order.Uint16(data[directory:]) > maxEntries {
			return pages, false
		}
		at = directory + 2 + entrySize*int(order.Uint16(data[directory:]))
		tags := map[uint16]float64{}
		for entry := directory + 2; entry+entrySize <= min(at, len(data)); entry += entrySize {
			tags[order.Uint16(data[entry:])] = tagValue(data, order, data[entry:])
		}
		pages = append(pages, newTIFFPage(link, tags))
	}
	return pages, true
}

// tagValue returns the number in a directory's entry, or 0.
func tagValue(data []byte, order binary.ByteOrder, entry []byte) float64 {
	const short, long, rational = 3, 4, 5
	switch order.Uint16(entry[2:]) {
	case short:
		return float64(order.Uint16(entry[8:]))
	case long:
		return float64(order.Uint32(entry[8:]))
	case rational:
		if at := int(order.Uint32(entry[8:])); at+8 <= len(data) {
			return float64(order.Uint32(data[at:])) / float64(order.Uint32(data[at+4:]))
		}
	}
	return 0
}

func newTIFFPage(link [4]byte, tags map[uint16]float64) tiffPage {
	const (
		widthTag, heightTag, orientationTag = 256, 257, 274
		compressionTag, group3, group4      = 259, 3, 4
		photometricTag, blackIsZero         = 262, 1
		xResolutionTag, yResolutionTag      = 282, 283
	)
	fax := tags[compressionTag] == group3 || tags[compressionTag] == group4
	page := tiffPage{
		link: link, width: uint32(tags[widthTag]), height: uint32(tags[heightTag]), orientation: uint32(tags[orientationTag]),
		stretch: 1, negative: fax && tags[photometricTag] == blackIsZero,
	}
	if stretch := tags[xResolutionTag] / tags[yResolutionTag]; stretch >= 0.25 && stretch <= 4 {
		page.stretch = stretch
	}
	return page
}

func (p tiffPage) onItsSide() bool { return p.orientation >= 5 && p.orientation <= 8 }

func (t *tiffFile) Pages() int { return len(t.pages) }

func (t *tiffFile) Close() {}

func (t *tiffFile) Size(number int) (width, height float64, err error) {
	page := t.pages[number-1]
	if page.width == 0 || page.height == 0 {
		return 0, 0, fault.New(fault.BadInput, "page %d of the TIFF cannot be read (it has no size); save the file as a PDF", number)
	}
	width = float64(page.width)
	height = float64(page.height) * page.stretch
	if page.onItsSide() {
		return height, width, nil
	}
	return width, height, nil
}

// Image draws a page upright on white, and shrinks it if it is larger than side.
func (t *tiffFile) Image(number, side int) (image.Image, error) {
	width, height, err := t.Size(number)
	if err != nil {
		return nil, err
	}
	scan, err := t.decode(number)
	if err != nil {
		return nil, err
	}
	scale := min(1, float64(side)/max(width, height))
	paper := image.NewRGBA(image.Rect(0, 0, max(1, int(math.Round(width*scale))), max(1, int(math.Round(height*scale)))))
	draw.Draw(paper, paper.Rect, image.White, image.Point{}, draw.Src)
	// Unlike Scale, Transform needs no buffer.
	draw.BiLinear.Transform(paper, upright(t.pages[number-1], scan.Bounds().Size(), paper.Rect.Size()), scan, scan.Bounds(), draw.Over, nil)
	return paper, nil
}

func (t *tiffFile) decode(number int) (image.Image, error) {
	// The decoder reads only the page that the header links to.
	copy(t.data[4:], t.pages[number-1].link[:])
	size, err := tiff.DecodeConfig(bytes.NewReader(t.data))
	if err == nil && pixels(size) > maxPixels {
		return nil, fault.New(fault.LimitExceeded, "page %d of the TIFF has %d by %d pixels, and the limit is %d million", number, size.Width, size.Height, maxPixels/1_000_000)
	}
	scan, err := tiff.Decode(bytes.NewReader(t.data))
	if err != nil {
		return nil, fault.New(fault.BadInput, "page %d of the TIFF cannot be read (%v); save the file as a PDF", number, err)
	}
	if grey, ok := scan.(*image.Gray); ok && t.pages[number-1].negative {
		for i := range grey.Pix {
			grey.Pix[i] ^= 0xFF
		}
	}
	return scan, nil
}

// upright maps a page's stored pixels onto the paper.
func upright(page tiffPage, scan, paper image.Point) f64.Aff3 {
	width := float64(paper.X)
	height := float64(paper.Y)
	m := f64.Aff3{width / float64(scan.X), 0, 0, 0, height / float64(scan.Y), 0}
	if page.onItsSide() {
		m = f64.Aff3{0, width / float64(scan.Y), 0, height / float64(scan.X), 0, 0}
	}
	switch page.orientation {
	case 2, 3, 6, 7:
		m = f64.Aff3{-m[0], -m[1], width, m[3], m[4], m[5]}
	}
	switch page.orientation {
	case 3, 4, 7, 8:
		m = f64.Aff3{m[0], m[1], m[2], -m[3], -m[4], height}
	}
	return m
}
