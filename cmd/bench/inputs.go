package main

import (
	"bufio"
	"embed"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/input"
)

//go:embed *.py
var scripts embed.FS

func (b *bench) script(name string, args ...string) []byte {
	return b.execute(b.python, slices.Concat([]string{"-c", string(must(scripts.ReadFile(name)))}, args)...)
}

// files is a folder with annotations and runs.
type files struct{ dir, suffix string }

func (f files) truth() string    { return filepath.Join(f.dir, "truth"+f.suffix) }
func (f files) run(n int) string { return filepath.Join(f.dir, "run"+strconv.Itoa(n)+f.suffix) }

// generated returns a folder of inputs, which write fills unless it is there.
func (b *bench) generated(name, suffix string, write func(files)) files {
	f := files{filepath.Join(b.inputs, name), suffix}
	if _, err := os.Stat(f.dir); err != nil {
		unfinished := files{f.dir + ".unfinished", suffix}
		check(os.MkdirAll(unfinished.dir, 0o700))
		write(unfinished)
		check(os.Rename(unfinished.dir, f.dir))
	}
	// Whoever reads them first must not pay for the disk.
	for _, name := range must(input.Files(f.dir)) {
		file := must(os.Open(filepath.Join(f.dir, name)))
		must(io.Copy(io.Discard, file))
		check(file.Close())
	}
	return f
}

// invoices are the inputs that the baseline reads, with two runs.
func (b *bench) invoices(documents, rows int) files {
	return b.generated(fmt.Sprintf("invoices-%d-%d", documents, rows), ".jsonl", func(f files) {
		b.script("invoices.py", f.dir, strconv.Itoa(documents), strconv.Itoa(rows), "2")
	})
}

// shape describes other inputs, with one run. A table has five columns.
type shape struct {
	documents, fields, rows, innerRows int
	// words is the length of texts, and choices the number of values that a cell can have; 0 is no bound.
	words, choices int
	// wrong is the percentage of cells that are wrong. With typos they differ by a letter.
	wrong             int
	typos, confidence bool
	// form is ".jsonl", ".csv" or "" for a folder.
	form string
}

func (s shape) size() int { return s.documents * (s.fields + 5*s.rows*(1+s.innerRows)) }

type values = map[string]any

func (b *bench) shaped(s shape) files {
	return b.generated(strings.ReplaceAll(strings.Trim(fmt.Sprint(s), "{ }"), " ", "-"), s.form, func(f files) {
		g := generator{s, rand.New(rand.NewPCG(1, 1))}
		truth, closeTruth := s.open(f.truth())
		defer closeTruth()
		run, closeRun := s.open(f.run(1))
		defer closeRun()
		for i := range s.documents {
			id := "d" + strconv.Itoa(i)
			annotated, predicted := g.object("f", s.fields, s.rows, s.innerRows)
			truth(id, annotated)
			run(id, predicted)
		}
	})
}

// open returns a function that writes a document in the shape's form.
func (s shape) open(path string) (write func(id string, document values), done func()) {
	if s.form == "" {
		check(os.MkdirAll(path, 0o700))
		return func(id string, document values) {
			check(os.WriteFile(filepath.Join(path, id+".json"), must(json.Marshal(document)), 0o600))
		}, func() {}
	}
	file := must(os.Create(path))
	out := bufio.NewWriter(file)
	done = func() {
		check(out.Flush())
		check(file.Close())
	}
	if s.form == ".jsonl" {
		lines := json.NewEncoder(out)
		return func(id string, document values) { check(lines.Encode(values{"id": id, "values": document})) }, done
	}
	table, line := csv.NewWriter(out), []string{"id"} // shares out's buffer
	for i := range s.fields {
		line = append(line, key("f", i))
	}
	for i := range 5 {
		line = append(line, "items[]."+key("c", i))
	}
	check(table.Write(line))
	return func(id string, document values) {
		for _, item := range document["items"].([]values) {
			line = append(line[:0], id)
			for i := range s.fields {
				line = append(line, document[key("f", i)].(string))
			}
			for i := range 5 {
				line = append(line, item[key("c", i)].(string))
			}
			check(table.Write(line))
		}
	}, done
}

func key(prefix string, i int) string { return prefix + strconv.Itoa(i) }

type generator struct {
	shape
	random *rand.Rand
}

// object returns an annotation and its prediction, whose rows are shuffled.
func (g generator) object(prefix string, fields, rows, innerRows int) (annotated, predicted values) {
	annotated, predicted = values{}, values{}
	for i := range fields {
		value := g.value(i)
		guess, sure := value, 1.0
		if g.random.IntN(100) < g.wrong {
			if guess, sure = "1"+g.value(i), 0.7; g.typos {
				guess = value[:len(value)-1] + "1"
			} else if g.wrong < 100 {
				guess = guess[1:]
			}
		}
		annotated[key(prefix, i)], predicted[key(prefix, i)] = value, guess
		if g.confidence {
			predicted[key(prefix, i)] = values{"value": guess, "confidence": float64(int(1000*sure)-g.random.IntN(400)) / 1000}
		}
	}
	if rows > 0 {
		a, p := make([]values, rows), make([]values, rows)
		for i, place := range g.random.Perm(rows) {
			a[i], p[place] = g.object("c", 5, innerRows, 0)
		}
		annotated["items"], predicted["items"] = a, p
	}
	return annotated, predicted
}

var words = strings.Fields("oak pine iron slate linen glass clamp rivet shelf spool latch tile wick lens cork dial")

// value returns a text, an amount or a date, by the field's number.
func (g generator) value(field int) string {
	r := g.random
	switch {
	case g.choices > 0:
		return "x" + strconv.Itoa(r.IntN(g.choices))
	case field%3 == 1:
		return fmt.Sprintf("%d.%02d", 1+r.IntN(9999), r.IntN(100))
	case field%3 == 2 && g.wrong < 100:
		return fmt.Sprintf("20%d-%02d-%02d", 10+r.IntN(20), 1+r.IntN(12), 1+r.IntN(28))
	}
	var text strings.Builder
	for range max(g.words, 2) {
		text.WriteString(words[r.IntN(len(words))] + " ")
	}
	return text.String() + strconv.Itoa(r.IntN(100))
}
