package value

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/fieldscore/fieldscore/internal/record"
)

// writer makes texts of words, and copies with typos and with passages that are left out, added or moved.
type writer struct {
	*rand.Rand
	letters []rune
	words   []string
}

func newWriter(r *rand.Rand) *writer {
	w := &writer{Rand: r, letters: []rune(pick(r, "ab", "abcdefghijklmnopqrstuvwxyz", "aä東京😀😁áš"))}
	for range pick(r, 1, 5, 300) {
		var word strings.Builder
		for range 1 + r.IntN(7) {
			word.WriteRune(pick(r, w.letters...))
		}
		w.words = append(w.words, word.String())
	}
	return w
}

func (w *writer) text(length int) (text []rune) {
	for len(text) < length {
		text = append(text, []rune(pick(w.Rand, w.words...)+"-")...)
	}
	return text[:length]
}

func (w *writer) copyOf(original []rune) []rune {
	text := slices.Clone(original)
	for range w.IntN(3) {
		from := w.IntN(len(text) + 1)
		to := min(len(text), from+w.IntN(1+len(text)/8))
		passage := pick(w.Rand, nil, w.text(to-from), slices.Clone(text[from:to]))
		text = slices.Delete(text, from, pick(w.Rand, from, to))
		text = slices.Insert(text, w.IntN(len(text)+1), passage...)
	}
	for range w.IntN(1 + len(text)/pick(w.Rand, 3, 10, 50)) {
		at := w.IntN(len(text) + 1)
		text = slices.Replace(text, at, min(len(text), at+w.IntN(2)), []rune{pick(w.Rand, w.letters...)}[:w.IntN(2)]...)
	}
	return text
}

func TestBoundsOfTheEditDistanceHold(t *testing.T) {
	defer func(before int) { wideBand = before }(wideBand)
	r := rand.New(rand.NewPCG(2, 1))
	s := new(Scratch)
	var fitted, exceeded int
	for range 600 {
		wideBand = pick(r, 16, 128, 4096)
		w := newWriter(r)
		a := w.text(1 + r.IntN(pick(r, 100, 1500)))
		b := pick(r, w.copyOf(a), w.copyOf(a), w.text(len(a)))
		distance := levenshtein.ComputeDistance(string(a), string(b))
		for _, limit := range []int{distance, max(0, distance-1), 2 * distance, distance / 2, distance / 5} {
			if got := s.withinEdits([]byte(string(a)), []byte(string(b)), limit); got != (distance <= limit) {
				t.Fatalf("%q and %q are %d edits apart, but within %d is %v", string(a), string(b), distance, limit, got)
			}
			c := newComparison(s, a, b, 1<<62)
			if len(c.short) == 0 || limit < len(c.long)-len(c.short) {
				continue
			}
			s.editor.makeRoom(utf8.MaxRune)
			fits, _ := c.fitsRoughly(limit)
			exceeds := c.surelyExceeds(limit)
			if fits && distance > limit || exceeds && distance <= limit {
				t.Fatalf("%q and %q are %d edits apart; for %d the bounds say %v and %v", string(a), string(b), distance, limit, fits, exceeds)
			}
			if fits {
				fitted++
			}
			if exceeds {
				exceeded++
			}
		}
	}
	if fitted < 500 || exceeded < 100 {
		t.Errorf("the bounds decide only %d and %d cases", fitted, exceeded)
	}
}

func TestNeighboursAreTheTextsThatMatch(t *testing.T) {
	defer func(before int) { fewestIndexed = before }(fewestIndexed)
	r := rand.New(rand.NewPCG(3, 1))
	matches := 0
	for range 150 {
		fewestIndexed = pick(r, 1, 1, 1000)
		similarity := pick(r, 0.3, 0.6, 0.75, 0.8, 0.85, 0.9, 0.97)
		m := NewMatcher(with(Text, Options{Similarity: &similarity}))
		s := new(Scratch)
		w := newWriter(r)
		start := w.text(pick(r, 0, 0, 20))
		end := w.text(pick(r, 0, 0, 20))
		longest := pick(r, 12, 40, 130)
		var texts []string
		var values []Value
		for len(texts) < 24 {
			text := slices.Concat(start, w.text(1+r.IntN(longest)), end)
			for _, text := range [][]rune{text, append(w.copyOf(text), 'a'), append([]rune{'a'}, w.copyOf(text)...)} {
				texts = append(texts, string(text))
				values = append(values, m.Parse(s, []byte(string(text)), record.String))
			}
		}
		n := m.Neighbourhood(s, values)
		for i, v := range values {
			var want []int32
			for j, other := range texts {
				length := max(utf8.RuneCountInString(texts[i]), utf8.RuneCountInString(other))
				if levenshtein.ComputeDistance(texts[i], other) <= allowedEdits(similarity, length) {
					want = append(want, int32(j))
				}
			}
			matches += len(want) - 1
			if got := slices.Sorted(slices.Values(n.Find(nil, v))); !slices.Equal(got, want) {
				t.Fatalf("by %v, %q has the neighbours %v among %q, want %v", similarity, texts[i], got, texts, want)
			}
		}
	}
	if matches < 3000 {
		t.Errorf("only %d pairs match", matches)
	}
}
