package score

import (
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/fieldscore/fieldscore/internal/record"
)

func TestAConfidenceIsReadAsStrconvReadsIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`0\.[0-9]{0,10}(e-1|x)?`).Draw(t, "text")
		want, err := strconv.ParseFloat(text, 32)
		if err != nil {
			want = NoConfidence
		}
		if got := parseConfidence(record.TextView(text).Node); got != float32(want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
