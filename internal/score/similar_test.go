package score

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// prose draws texts from a vocabulary, and copies of them with typos.
type prose struct {
	*rand.Rand
	words []string
}

func newProse(seed uint64, vocabulary int) *prose {
	p := &prose{Rand: rand.New(rand.NewPCG(seed, 1))}
	for range vocabulary {
		word := make([]byte, 3+p.IntN(6))
		for i := range word {
			word[i] = byte('a' + p.IntN(26))
		}
		p.words = append(p.words, string(word))
	}
	return p
}

func (p *prose) text(length int) string {
	var text strings.Builder
	for text.Len() < length {
		text.WriteString(pick(p.Rand, p.words...) + " ")
	}
	return strings.TrimSpace(text.String())
}

func (p *prose) mistyped(text string, share float64) string {
	var typed []byte
	for _, c := range []byte(text) {
		if p.Float64() >= share {
			typed = append(typed, c)
		} else {
			typed = append(typed, pick(p.Rand, []byte{}, []byte{'x'}, []byte{c, 'q'})...)
		}
	}
	return string(typed)
}

// table has a column of texts. Most are predicted with typos, and a tenth is predicted as another text.
func (p *prose) table(rows int, text func() string, others ...column) Document {
	var a, b []any
	for range rows {
		row := object{"text": text()}
		guess := object{"text": p.mistyped(row["text"].(string), 0.04)}
		if p.IntN(10) == 0 {
			guess["text"] = text()
		}
		for _, c := range others {
			row[c.name] = c.draw(p.Rand)
			guess[c.name] = pick(p.Rand, append(slices.Repeat([]any{row[c.name]}, 9), c.draw(p.Rand))...)
		}
		a = append(a, row)
		b = append(b, guess)
	}
	w := world{Rand: p.Rand}
	return Document{Annotated: w.tree(object{"items": a}), Predicted: w.tree(object{"items": b})}
}

func similarRows(similarity float64) string {
	return fmt.Sprintf(`groups: [{name: items, repeating: true, fields: [{name: text, type: text, similarity: %v},
		{name: qty, type: number}, {name: price, type: number}]}]`, similarity)
}

func (p *prose) pair(a, b string) Document {
	w := world{Rand: p.Rand}
	return Document{Annotated: w.tree(object{"text": a}), Predicted: w.tree(object{"text": b})}
}

func similarText(similarity float64) string {
	return fmt.Sprintf("fields: [{name: text, type: text, similarity: %v}]", similarity)
}

func TestSimilarRowsAreAlignedAsByWeighingAll(t *testing.T) {
	for seed := range uint64(24) {
		p := newProse(seed, []int{3, 16, 2000}[seed%3])
		start := pick(p.Rand, "", "hex bolt with nut and washer, ")
		length := pick(p.Rand, 1, 20, 90)
		doc := p.table(70+p.IntN(40), func() string { return start + p.text(length) }, lineColumns[2:2+p.IntN(3)]...)
		ix := indexOf(t, similarRows(pick(p.Rand, 0.6, 0.8, 0.9)))
		var want tally
		withSolver(math.MaxInt, 1, func() { want = tallyOf(mustScore(t, NewScorer(ix, Limits{}), doc)) })
		if got := tallyOf(mustScore(t, NewScorer(ix, Limits{}), doc)); got != want {
			t.Errorf("seed %d: got %+v, want %+v", seed, got, want)
		}
	}
}

func TestTheLimitOnComparingTexts(t *testing.T) {
	defer func(before int64) { stepsPerRowPair = before }(stepsPerRowPair)
	stepsPerRowPair = 1
	p := newProse(1, 16)
	long := p.text(500_000)
	for _, c := range []struct {
		name, taxonomy string
		doc            Document
		refused        string
	}{
		{"a similar text", similarText(0.5), p.pair(long, p.mistyped(long, 0.1)), ""},
		{"an unrelated text", similarText(0.5), p.pair(long, p.text(len(long))), `the texts of "text" are too long`},
		{"rows of few words", similarRows(0.6), p.table(1500, func() string { return p.text(300) }), `the texts of "items.text" are too long`},
	} {
		s := NewScorer(indexOf(t, c.taxonomy), Limits{})
		result, err := s.Score(t.Context(), c.doc)
		if c.refused == "" && (err != nil || countsOf(result)[Correct] != 1) {
			t.Errorf("%s is not correct: %v", c.name, err)
		}
		if c.refused != "" && (!fault.Is(err, fault.LimitExceeded) || !strings.Contains(err.Error(), c.refused)) {
			t.Errorf("%s: got %v", c.name, err)
		}
		if s.scratch.Work > s.mostTextWork()/4 {
			t.Errorf("%s took %d steps of %d", c.name, s.scratch.Work, s.mostTextWork())
		}
		// The next document has the whole allowance again.
		mustScore(t, s, p.table(70, func() string { return p.text(30) }))
	}
}

// BenchmarkSimilarRows times a table that a column of similar texts must align, at two sizes.
func BenchmarkSimilarRows(b *testing.B) {
	for _, c := range []struct {
		name, prefix       string
		vocabulary, length int
		similarity         float64
		others             []column
	}{
		{"short", "", 5000, 20, 0.8, nil},
		{"sentences", "", 5000, 80, 0.8, nil},
		{"paragraphs", "", 5000, 400, 0.85, nil},
		{"few-words", "", 16, 50, 0.8, nil},
		{"few-words-strict", "", 16, 50, 0.9, nil},
		{"few-words-and-columns", "", 16, 50, 0.8, lineColumns[2:4]},
		{"loose", "", 5000, 40, 0.6, nil},
		{"common-start", "stainless steel hex bolt with nut and washer, ", 5000, 20, 0.8, nil},
		{"near-duplicates", "stainless steel hex bolt with nut and washer, ", 5000, 1, 0.8, nil},
	} {
		for _, rows := range []int{200, 2000} {
			b.Run(fmt.Sprint(c.name, "-", rows), func(b *testing.B) {
				p := newProse(1, c.vocabulary)
				run(b, indexOf(b, similarRows(c.similarity)), []Document{p.table(rows, func() string { return c.prefix + p.text(c.length) }, c.others...)})
			})
		}
	}
}

// BenchmarkSimilarText times one long text, at two sizes.
func BenchmarkSimilarText(b *testing.B) {
	for _, c := range []struct {
		name       string
		vocabulary int
		predict    func(p *prose, text string) string
	}{
		{"typos", 5000, func(p *prose, text string) string { return p.mistyped(text, 0.05) }},
		{"typos-few-words", 16, func(p *prose, text string) string { return p.mistyped(text, 0.09) }},
		{"typos-one-word", 1, func(p *prose, text string) string { return p.mistyped(text, 0.05) }},
		{"passage-left-out", 5000, func(p *prose, text string) string {
			return p.mistyped(text[:len(text)/2]+text[len(text)*11/20:], 0.03)
		}},
		{"too-many-typos", 5000, func(p *prose, text string) string { return p.mistyped(text, 0.15) }},
		{"unrelated", 5000, func(p *prose, text string) string { return p.text(len(text)) }},
		{"unrelated-few-words", 16, func(p *prose, text string) string { return p.text(len(text)) }},
	} {
		for _, length := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprint(c.name, "-", length), func(b *testing.B) {
				p := newProse(1, c.vocabulary)
				text := p.text(length)
				run(b, indexOf(b, similarText(0.9)), []Document{p.pair(text, c.predict(p, text))})
			})
		}
	}
}
