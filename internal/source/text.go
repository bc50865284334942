package source

import (
	"context"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fieldscore/fieldscore/internal/record"
)

const maxTextBytes = 1 << 20

// Text returns the start of a text file, or nil for any other.
func Text(ctx context.Context, file *record.Source) (*string, error) {
	if !strings.HasPrefix(file.MediaType, "text/") && file.MediaType != "message/rfc822" {
		return nil, nil
	}
	return cached(ctx, file, "text", func() (*string, int, error) {
		data, err := read(file, maxTextBytes)
		if err != nil {
			return nil, 0, err
		}
		text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD").Replace(decode(data))
		return &text, len(text), nil
	})
}

// decode reads UTF-8, UTF-16 with its mark, or else Windows-1252.
func decode(data []byte) string {
	fallback := charmap.Windows1252.NewDecoder()
	// The limit may have cut the last character.
	for cut := range utf8.UTFMax {
		if (cut == 0 || len(data) == maxTextBytes) && utf8.Valid(data[:len(data)-cut]) {
			data = data[:len(data)-cut]
			fallback = unicode.UTF8.NewDecoder()
			break
		}
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(fallback), data) // decoders replace what they cannot read
	return string(text)
}
