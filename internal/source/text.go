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

// excerpt is the start of a text.
type excerpt struct {
	text  string
	whole bool
}

func isText(file *record.Source) bool {
	return strings.HasPrefix(file.MediaType, "text/") || file.MediaType == "message/rfc822"
}

// Text returns the start of a text file, or nil for any other.
func Text(ctx context.Context, file *record.Source) (*string, error) {
	if !isText(file) {
		return nil, nil
	}
	content, err := readText(ctx, file)
	return &content.text, err
}

func readText(ctx context.Context, file *record.Source) (excerpt, error) {
	return cached(ctx, keyOf(file)+" text", func() (excerpt, int, error) {
		data, err := read(file, maxTextBytes)
		text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD").Replace(decode(data))
		return excerpt{text, len(data) < maxTextBytes}, len(text), err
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
