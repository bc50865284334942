package value

import (
	"testing"

	"github.com/fieldscore/fieldscore/internal/record"
)

func TestMetadataIsTextUnlessItCanOnlyBeSomethingElse(t *testing.T) {
	for text, want := range map[string]Type{
		"12": Number, "-0.5": Number, "1,234.5": Number, "TRUE": Boolean, "2025-03-31": Date, "2025-03-31T10:00:00Z": Date, "31/03/2025": Date, "3 March 2025": Date,
		"007": Text, "1,250": Text, "$5": Text, "5 kg": Text, "yes": Text, "03/04/2025": Text, "1.2.3": Text, "12345678901234567890": Text, "May": Text, "-": Text,
	} {
		if got := Guess(new(Scratch), record.Scalar{Kind: record.String, Text: []byte(text)}); got.Kind != want || got.Text != text {
			t.Errorf("%q is read as %+v, want %s", text, got, want)
		}
	}
}
