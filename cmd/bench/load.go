package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"
)

// baseline times the Python scorer and returns its counts.
func (b *bench) baseline(in files) (took time.Duration, counts map[string]float64) {
	took = timed(func() { check(json.Unmarshal(b.script("baseline.py", in.truth(), in.run(1)), &counts)) })
	return took, counts
}

// load times scoring and storing. It fails unless fieldscore finds as many correct values as the baseline.
func (b *bench) load() {
	large := b.invoices(b.documents, 10)
	s := b.newServer()
	defer s.close()
	var counts map[string]float64
	measures := append([]func() time.Duration{func() (took time.Duration) {
		took, counts = b.baseline(large)
		return took
	}}, s.loads(large, &counts)...)
	if b.earlier != "" {
		earlier := *b
		earlier.program = b.earlier
		other := earlier.newServer()
		defer other.close()
		measures = append(measures, other.loads(large, &counts)...)
	}
	times := b.medians(measures...)
	heading("Scoring and storing", "Work", "Time", "Times the baseline's speed", "Times that of the earlier build")
	row("`baseline.py`, which stores nothing", times[0], 1.0, "")
	for i, name := range loadNames {
		var gain any = ""
		if b.earlier != "" {
			gain = ratio(times[1+len(loadNames)+i], times[1+i])
		}
		row(name, times[1+i], ratio(times[0], times[1+i]), gain)
	}
	if b.cord != "" {
		in := files{b.cord, ".jsonl"}
		row("`eval` of CORD, whole process", b.medians(func() time.Duration {
			return timed(func() {
				b.execute(b.program, "eval", "--truth", in.truth(), "--taxonomy", filepath.Join(b.cord, "taxonomy.yaml"), filepath.Join(b.cord, "qwen-vl-72b.jsonl"))
			})
		})[0], "", "")
	}

	heading("Bytes on disk for each value", "Table", "Bytes")
	rows := must(s.sql.Query(b.ctx, `SELECT table, sum(bytes_on_disk) / if(table = 'documents', ?, (SELECT count() FROM outcomes)) AS bytes
		FROM system.parts WHERE active AND database = currentDatabase() GROUP BY table HAVING bytes > 0.01 ORDER BY table`, 60*b.documents))
	defer rows.Close()
	for rows.Next() {
		var table string
		var bytes float64
		check(rows.Scan(&table, &bytes))
		row("`"+table+"`", bytes)
	}
	check(rows.Err())
}

var loadNames = []string{
	"`eval --node` of both files into an empty data folder, whole process",
	"A further run against the stored dataset, server running",
	"The same, uploaded with `--server`",
}

// loads stores a dataset, and returns a measure for each of loadNames.
func (s *server) loads(in files, counts *map[string]float64) []func() time.Duration {
	s.evaluate("large", in)
	s.settle()
	further := func(command func(...string) time.Duration) func() time.Duration {
		return func() time.Duration {
			defer s.settle()
			return command("eval", "--node", "large", in.run(2))
		}
	}
	return []func() time.Duration{func() time.Duration { return s.firstEvaluation(in, *counts) }, further(s.command), further(s.remote)}
}

func (b *bench) firstEvaluation(in files, want map[string]float64) time.Duration {
	data := must(os.MkdirTemp(b.work, "data-"))
	defer os.RemoveAll(data)
	var report struct {
		Run struct{ Metrics map[string]float64 }
	}
	took := timed(func() {
		check(json.Unmarshal(b.execute(b.program, "eval", "--data", data, "--node", "n", "--truth", in.truth(), "--format", "json", in.run(1)), &report))
	})
	if got := report.Run.Metrics["correctValues"]; want != nil && got != want["correctValues"] {
		check(fmt.Errorf("%s has %v correct values, and %v by the baseline", in.dir, got, want["correctValues"]))
	}
	return took
}

// alone scores and stores some inputs on new servers, and returns the median time and the last peaks of memory.
func (b *bench) alone(in files, args ...string) (took time.Duration, fieldscore, engine string) {
	took = b.medians(func() time.Duration {
		s := b.newServer()
		defer s.close()
		defer func() { fieldscore, engine = s.peaks() }()
		return s.evaluate("n", in, args...)
	})[0]
	return took, fieldscore, engine
}

var invoiceLike = shape{fields: 10, rows: 10, wrong: 10, form: ".jsonl"}

func (s shape) with(documents int, change func(*shape)) shape {
	if s.documents = documents; change != nil {
		change(&s)
	}
	return s
}

func (b *bench) million() {
	heading("Ten times the documents", "Documents", "Whole process", "Time for each, against the first",
		"On a ClickHouse that merges meanwhile", "Peak of fieldscore", "Peak of the engine")
	inputs := []files{b.shaped(invoiceLike.with(b.documents, nil)), b.shaped(invoiceLike.with(10*b.documents, nil))}
	times := b.medians(
		func() time.Duration { return b.firstEvaluation(inputs[0], nil) },
		func() time.Duration { return b.firstEvaluation(inputs[1], nil) },
	)
	once := *b
	once.rounds = 1
	for i, factor := range []int{1, 10} {
		merging, fieldscore, engine := once.alone(inputs[i])
		row(humanize.Comma(int64(factor*b.documents)), times[i], ratio(times[i], times[0])/float64(factor), merging, fieldscore, engine)
	}
}

func (b *bench) tables() {
	heading("One long table", "Rows", "Time", "Baseline", "Peak of fieldscore")
	in := b.invoices(1, 5000)
	var counts map[string]float64
	times := b.medians(func() (took time.Duration) {
		took, counts = b.baseline(in)
		return took
	}, func() time.Duration { return b.firstEvaluation(in, counts) })
	row("5,000, 10% of cells wrong, whole process", times[1], times[0], "")
	long := shape{documents: 1, rows: 20_000, wrong: 10, form: ".jsonl"}
	for _, table := range []struct {
		name string
		in   files
	}{
		{"20,000, 10% of cells wrong", b.invoices(1, 20_000)},
		{"20,000 that repeat: 3 values in each column", b.shaped(long.with(1, func(s *shape) { s.choices = 3 }))},
		{"20,000 of which no cell is right", b.shaped(long.with(1, func(s *shape) { s.wrong = 100 }))},
	} {
		took, fieldscore, _ := b.alone(table.in)
		row(table.name, took, "", fieldscore)
	}
}

func (b *bench) shapes() {
	fuzzy := filepath.Join(b.work, "fuzzy.yaml")
	check(os.WriteFile(fuzzy, []byte(`{defaults: {similarity: 0.9, ignoreCase: true, tolerance: 0.1},
		groups: [{name: items, repeating: true, fields: [{name: c0}, {name: c1, type: number}, {name: c2, type: date}, {name: c3}, {name: c4, type: number}]}]}`), 0o600))
	heading("Other shapes", "Input", "Values", "Time", "Time for each, against the first", "Peak of fieldscore", "Peak of the engine")
	var first float64
	n := b.documents
	for i, input := range []struct {
		name string
		shape
		args []string
	}{
		{"Like the invoices", invoiceLike.with(n, nil), nil},
		{"With confidences", invoiceLike.with(n, func(s *shape) { s.confidence = true }), nil},
		{"Wrong half the time", invoiceLike.with(n, func(s *shape) { s.wrong = 50 }), nil},
		{"500 fields", invoiceLike.with(n*60/500, func(s *shape) { s.fields, s.rows = 500, 0 }), nil},
		{"Texts of 1,000 characters", invoiceLike.with(n/10, func(s *shape) { s.words = 190 }), nil},
		{"Tables of 4 rows in each of 10", invoiceLike.with(n*60/260, func(s *shape) { s.innerRows = 4 }), nil},
		{"Similarity and tolerance", invoiceLike.with(n, func(s *shape) { s.fields, s.typos = 0, true }), []string{"--taxonomy", fuzzy}},
		{"CSV", invoiceLike.with(n, func(s *shape) { s.form = ".csv" }), nil},
		{"A file for each document", invoiceLike.with(n, func(s *shape) { s.form = "" }), nil},
	} {
		took, fieldscore, engine := b.alone(b.shaped(input.shape), input.args...)
		each := took.Seconds() / float64(input.size())
		if i == 0 {
			first = each
		}
		row(input.name, humanize.Comma(int64(input.size())), took, each/first, fieldscore, engine)
	}
}
