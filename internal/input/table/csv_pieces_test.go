package table

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/fieldscore/fieldscore/internal/input/reading"
)

// untilAProblem describes each line, and then the first error.
func untilAProblem(next lineReader) (all []string) {
	for {
		ln, err := next()
		if errors.Is(err, io.EOF) {
			return all
		}
		if err != nil {
			return append(all, err.Error())
		}
		all = append(all, fmt.Sprintf("%d %q", ln.number, ln.cells))
	}
}

func TestPiecesReadAsTheWholeFileDoes(t *testing.T) {
	defer func(size int) { pieceSize = size }(pieceSize)
	cells := []string{"", "a", " b", "é", `"x,y"`, "\"two\nlines\"", `"5"" bolt"`, `""`, "\"\n\n\"", ` "spaced"`, strings.Repeat("long", 9)}
	faults := []string{`5" bolt`, `"open`, `"closed"early`}
	options := &Options{Limits: reading.Limits{MaxDocumentBytes: 1 << 20}}
	open := func(text io.Reader) *csvFile {
		return options.newCSVFile("f", text, ',', func([]byte) error { return nil })
	}
	rapid.Check(t, func(t *rapid.T) {
		pieceSize = rapid.IntRange(1, 200).Draw(t, "piece")
		var text strings.Builder
		for range rapid.IntRange(0, 80).Draw(t, "lines") {
			ln := rapid.SliceOfN(rapid.SampledFrom(cells), 0, 4).Draw(t, "cells")
			if rapid.IntRange(0, 99).Draw(t, "fault") == 50 {
				ln = append(ln, rapid.SampledFrom(faults).Draw(t, "which"))
			}
			text.WriteString(strings.Join(ln, ",") + rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "end"))
		}
		text.WriteString(rapid.SampledFrom(cells).Draw(t, "last"))
		pieces := csvPieces{text: strings.NewReader(text.String()), open: open}
		if diff := cmp.Diff(untilAProblem(open(strings.NewReader(text.String())).next), untilAProblem(pieces.next)); diff != "" {
			t.Fatal(diff)
		}
	})
}
