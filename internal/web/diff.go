package web

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
)

// span is a stretch of a value.
type span struct {
	Text    string
	Differs bool // whether the value that it is compared with lacks it
	Ours    bool // whether it is our wording between accepted answers
}

// markedPair is two values for showing side by side. A side that has no value has no spans.
type markedPair struct {
	Left, Right []span
	Cut         bool
}

// markDifferences compares two values, each a string or a *string, and shows about limit characters of each,
// from shortly before they first differ.
func markDifferences(limit int, leftValue, rightValue any) markedPair {
	left := textOf(leftValue)
	right := textOf(rightValue)
	if left == "" || right == "" || left == right || isAnyOf(left) {
		return unmarked(limit, left, right)
	}
	var pair markedPair
	if skip := farPrefix(left, right, limit); skip > 0 {
		left = "…" + left[skip:]
		right = "…" + right[skip:]
		pair.Cut = true
	}
	// Comparing more than is shown keeps the cut itself from looking like a difference.
	leftSpans, rightSpans := diff(format.Clip(3*limit, left), format.Clip(3*limit, right))
	pair.add(&pair.Left, leftSpans, limit)
	pair.add(&pair.Right, rightSpans, limit)
	return pair
}

func unmarked(limit int, left, right string) (pair markedPair) {
	pair.add(&pair.Left, annotationSpans(left), limit)
	pair.add(&pair.Right, []span{{Text: right}}, limit)
	return pair
}

func isAnyOf(annotated string) bool {
	return !slices.Equal(format.Answers(annotated), []string{annotated})
}

// annotationSpans shows an annotation, and an anyOf as its answers.
func annotationSpans(annotated string) (spans []span) {
	for i, answer := range format.Answers(annotated) {
		if i > 0 {
			spans = append(spans, span{Text: " or ", Ours: true})
		}
		if answer == "" && annotated != "" {
			spans = append(spans, span{Text: format.NoValue, Ours: true})
		} else {
			spans = append(spans, span{Text: answer})
		}
	}
	return spans
}

func (p *markedPair) add(side *[]span, spans []span, limit int) {
	for _, s := range spans {
		length := utf8.RuneCountInString(s.Text)
		if length > limit {
			s.Text = format.Clip(limit, s.Text)
			*side = append(*side, s)
			p.Cut = true
			return
		}
		if length > 0 {
			*side = append(*side, s)
		}
		limit -= length
	}
}

// farPrefix returns how many bytes to leave out so that the first difference of long values comes into view.
func farPrefix(left, right string, limit int) int {
	common := 0
	for common < min(len(left), len(right)) && left[common] == right[common] {
		common++
	}
	for common > 0 && common < len(left) && !utf8.RuneStart(left[common]) {
		common--
	}
	if utf8.RuneCountInString(left[:common]) <= limit*3/4 || max(utf8.RuneCountInString(left), utf8.RuneCountInString(right)) <= limit {
		return 0
	}
	for range limit / 4 {
		_, size := utf8.DecodeLastRuneInString(left[:common])
		common -= size
	}
	return common
}

// diff compares by whole characters as people see them, so that no mark parts a letter from its accent.
func diff(left, right string) (leftSpans, rightSpans []span) {
	const firstCode = 0x10000 // above the surrogates, so that every code survives in a string
	var characters []string
	codes := map[string]rune{}
	encode := func(text string) (encoded []rune) {
		for graphemes := uniseg.NewGraphemes(text); graphemes.Next(); {
			character := graphemes.Str()
			if _, known := codes[character]; !known {
				codes[character] = firstCode + rune(len(characters))
				characters = append(characters, character)
			}
			encoded = append(encoded, codes[character])
		}
		return encoded
	}
	for _, d := range editScript(encode(left), encode(right)) {
		var text strings.Builder
		for _, code := range d.Text {
			text.WriteString(characters[code-firstCode])
		}
		s := span{Text: text.String(), Differs: d.Type != diffmatchpatch.DiffEqual}
		if d.Type != diffmatchpatch.DiffInsert {
			leftSpans = append(leftSpans, s)
		}
		if d.Type != diffmatchpatch.DiffDelete {
			rightSpans = append(rightSpans, s)
		}
	}
	return leftSpans, rightSpans
}

// editScript leaves out what two values that are mostly unlike share by chance, and keeps only their common ends.
func editScript(left, right []rune) []diffmatchpatch.Diff {
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 20 * time.Millisecond // after which the marks are coarser
	script := differ.DiffMainRunes(left, right, false)
	if len(script) > 5 { // a few edits are shown as they are, and many joined into stretches
		script = differ.DiffCleanupSemantic(script)
	}
	common := 0
	for _, d := range script {
		if d.Type == diffmatchpatch.DiffEqual {
			common += utf8.RuneCountInString(d.Text)
		}
	}
	if 2*common > min(len(left), len(right)) {
		return script
	}
	return differ.DiffCleanupMerge([]diffmatchpatch.Diff{
		{Type: diffmatchpatch.DiffDelete, Text: string(left)}, {Type: diffmatchpatch.DiffInsert, Text: string(right)},
	})
}

// markedChange is an annotation with the predictions of two runs.
type markedChange struct{ Annotated, Before, After []span }

// markChange marks a changed value against the run that has it wrong. A run that has the annotation letter for
// letter shows the same stretch of it.
func markChange(v client.ChangedValue) markedChange {
	const limit = 120
	before := markDifferences(limit, v.Annotated, v.Before)
	after := markDifferences(limit, v.Annotated, v.After)
	marked := markedChange{Annotated: after.Left, Before: before.Right, After: after.Right}
	if v.Kind == client.PredictionChangeFixed {
		marked.Annotated = before.Left
	}
	switch textOf(v.Annotated) {
	case textOf(v.Before):
		marked.Before = marked.Annotated
	case textOf(v.After):
		marked.After = marked.Annotated
	}
	return marked
}
