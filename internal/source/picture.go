package source

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	_ "image/gif" // each registers its format
	"image/jpeg"
	_ "image/png"

	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/webp"

	"github.com/fieldscore/fieldscore/internal/fault"
)

const (
	// maxPixels allows a page of A3 at 600 dpi.
	maxPixels = 70_000_000
	// maxCheckedPixels bounds the memory of checking a picture, which is up to 20 bytes for each.
	maxCheckedPixels = 16_000_000
)

func pixels(size image.Config) float64 { return float64(size.Width) * float64(size.Height) }

// picture is an image that browsers show, and so is sent as it is.
type picture struct {
	mediaType     string
	width, height float64
}

func openPicture(data []byte) (*picture, error) {
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err == nil && pixels(size) > maxPixels {
		return nil, fault.New(fault.LimitExceeded, "the image has %d by %d pixels, and the limit is %d million", size.Width, size.Height, maxPixels/1_000_000)
	}
	if err == nil && pixels(size) <= maxCheckedPixels {
		_, _, err = image.Decode(bytes.NewReader(data))
	}
	// Browsers read more kinds of JPEG than Go does.
	if pixels(size) == 0 || err != nil && !errors.As(err, new(jpeg.UnsupportedError)) {
		return nil, fault.Wrap(err, fault.BadInput, "the image is damaged, or is not a PNG, JPEG, WebP, GIF, BMP or TIFF")
	}
	p := &picture{"image/" + format, float64(size.Width), float64(size.Height)}
	if format == "jpeg" && exif(data).onItsSide() {
		p.width = float64(size.Height)
		p.height = float64(size.Width)
	}
	return p, nil
}

// exif returns what a camera noted in a JPEG, which has the form of a TIFF.
func exif(data []byte) tiffPage {
	for rest := data[2:]; len(rest) >= 4 && rest[0] == 0xFF; {
		end := min(max(4, 2+int(binary.BigEndian.Uint16(rest[2:]))), len(rest))
		if note, found := bytes.CutPrefix(rest[4:end], []byte("Exif\x00\x00")); found {
			pages, _ := tiffPages(note)
			return append(pages, tiffPage{})[0]
		}
		rest = rest[end:]
	}
	return tiffPage{}
}

func (p *picture) Pages() int { return 1 }

func (p *picture) Close() {}

func (p *picture) Size(int) (width, height float64, err error) {
	return p.width, p.height, nil
}
