package spreadsheet

import (
	"bytes"
	"compress/flate"
	"encoding/csv"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestLinesAreThoseOfEncodingCSV(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"a", "Z", "7", "é", ",", `"`, "'", ";", "\t", "\r", "\n", " ", "\u00a0", "=", "-", "@", "＝", `\.`, "`", "[", "\xff"}
	for range 20_000 {
		var text strings.Builder
		for range random.IntN(4) {
			text.WriteString(parts[random.IntN(len(parts))])
		}
		var want bytes.Buffer
		if err := csv.NewWriter(&want).WriteAll([][]string{{"12", SafeCSV(text.String()), "3"}}); err != nil {
			t.Fatal(err)
		}
		if got := AppendCSV(nil, []Cell{Count(12), Text(text.String()), Count(3)}); string(got) != want.String() {
			t.Fatalf("%q is written as %q, want %q", text.String(), got, want.String())
		}
	}
}

func TestDeflatedPiecesAreOneStream(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{0, 1, pieceBytes, piecesAtOnce * pieceBytes, (piecesAtOnce+2)*pieceBytes + 5} {
		plain := make([]byte, size)
		for i := 0; i < size; i += 1 + random.IntN(50) {
			plain[i] = byte(i)
		}
		var compressed bytes.Buffer
		d := &deflater{out: &compressed}
		if _, err := io.Copy(d, struct{ io.Reader }{bytes.NewReader(plain)}); err != nil {
			t.Fatal(err)
		}
		if err := d.Close(); err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(flate.NewReader(&compressed)); err != nil || !bytes.Equal(got, plain) {
			t.Errorf("%d bytes come back as %d: %v", size, len(got), err)
		}
	}
}
