package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// prose draws texts from a vocabulary.
type prose struct {
	*rand.Rand
	words []string
}

func newProse(vocabulary int) prose {
	p := prose{Rand: rand.New(rand.NewPCG(1, 1))}
	for range vocabulary {
		word := make([]byte, 3+p.IntN(6))
		for i := range word {
			word[i] = byte('a' + p.IntN(26))
		}
		p.words = append(p.words, string(word))
	}
	return p
}

func (p prose) text(length int) string {
	var text strings.Builder
	for text.Len() < length {
		text.WriteString(p.words[p.IntN(len(p.words))] + " ")
	}
	return strings.TrimSpace(text.String())
}

// mistyped drops, changes or doubles one letter in 25.
func (p prose) mistyped(text string) string {
	var typed []byte
	for _, c := range []byte(text) {
		if p.IntN(25) > 0 {
			typed = append(typed, c)
		} else {
			typed = append(typed, [][]byte{{}, {'x'}, {c, c}}[p.IntN(3)]...)
		}
	}
	return string(typed)
}

// similarRows is a table that one column of texts must align. A tenth of them are predicted as another text.
func similarRows(start string, length int) func(prose, int) (annotated, predicted values) {
	return func(p prose, times int) (annotated, predicted values) {
		a := make([]values, 200*times)
		b := make([]values, len(a))
		for i, place := range p.Perm(len(a)) {
			text := start + p.text(length)
			a[i] = values{"name": text}
			if p.IntN(10) == 0 {
				text = start + p.text(length)
			}
			b[place] = values{"name": p.mistyped(text)}
		}
		return values{"items": a}, values{"items": b}
	}
}

func longText(related bool) func(prose, int) (annotated, predicted values) {
	return func(p prose, times int) (annotated, predicted values) {
		text := p.text(100_000 * times)
		if related {
			return values{"text": text}, values{"text": p.mistyped(text)}
		}
		return values{"text": text}, values{"text": p.text(len(text))}
	}
}

// similar times one document whose texts match by similarity, at two sizes.
func (b *bench) similar() {
	taxonomy := filepath.Join(b.work, "similar.yaml")
	check(os.WriteFile(taxonomy, []byte(`{fields: [{name: text, type: text, similarity: 0.9}],
		groups: [{name: items, repeating: true, fields: [{name: name, type: text, similarity: 0.8}]}]}`), 0o600))
	s := b.newServer()
	defer s.close()
	nodes := 0
	heading("Similar texts", "Document", "Time", "Ten times as large", "Times the time")
	for i, input := range []struct {
		name       string
		vocabulary int
		draw       func(p prose, times int) (annotated, predicted values)
	}{
		{"200 rows of 80 letters", 5000, similarRows("", 80)},
		{"200 rows of 50 letters, from 16 words", 16, similarRows("", 50)},
		{"200 rows that differ in their last word", 5000, similarRows("stainless steel hex bolt with nut and washer, ", 1)},
		{"A text of 100 KB, with typos", 5000, longText(true)},
		{"A text of 100 KB, unrelated", 5000, longText(false)},
		{"A text of 100 KB from 16 words, unrelated", 16, longText(false)},
	} {
		measure := func(times int) func() time.Duration {
			in := b.generated(fmt.Sprint("similar-", i, "-", times), invoiceLike.form, func(f files) {
				annotated, predicted := input.draw(newProse(input.vocabulary), times)
				for path, document := range map[string]values{f.truth(): annotated, f.run(1): predicted} {
					write, done := invoiceLike.open(path)
					write("d", document)
					done()
				}
			})
			return func() time.Duration {
				nodes++
				return s.evaluate(fmt.Sprint("n", nodes), in, "--taxonomy", taxonomy)
			}
		}
		times := b.medians(measure(1), measure(10))
		row(input.name, times[0], times[1], ratio(times[1], times[0]))
	}
}
