// Bench times fieldscore through its command line, API, dashboard and exports, against yardsticks that it times in
// the same run. It prints the tables of docs/performance.md.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/fieldscore/fieldscore/internal/engine"
)

// bench is one run of the command.
type bench struct {
	ctx                  context.Context
	program, python      string
	earlier, duckdb      string
	inputs, work, cord   string
	documents, smallRuns int
	rounds               int
}

var sections = []struct {
	name string
	run  func(*bench)
}{
	{"load", (*bench).load}, {"queries", (*bench).queries}, {"stored", (*bench).stored}, {"questions", (*bench).besideDuckDB},
	{"clients", (*bench).clients}, {"exports", (*bench).exports}, {"million", (*bench).million}, {"tables", (*bench).tables}, {"shapes", (*bench).shapes},
	{"similar", (*bench).similar},
}

func main() {
	engine.RunIfChild()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	var b bench
	var names []string
	for _, section := range sections {
		names = append(names, section.name)
	}
	// The section stored has all that queries has.
	only := flag.String("only", "load,stored,questions,clients,exports,million,tables,shapes,similar", "the `sections` to run, of "+strings.Join(names, ", "))
	flag.StringVar(&b.program, "program", "", "the fieldscore `binary` (default: built from this checkout)")
	flag.StringVar(&b.earlier, "earlier", "", "another fieldscore `binary`, whose loading is timed in turns with this one's")
	flag.StringVar(&b.python, "python", "python3", "a Python `interpreter` that has numpy and scipy")
	flag.StringVar(&b.duckdb, "duckdb", "duckdb", "DuckDB's `binary`")
	flag.StringVar(&b.inputs, "inputs", "", "a `folder` that keeps the generated inputs for the next time")
	flag.StringVar(&b.cord, "cord", "", "a `folder` with CORD's truth.jsonl, taxonomy.yaml and qwen-vl-72b.jsonl")
	flag.IntVar(&b.documents, "documents", 100_000, "the `number` of invoices in a large run")
	flag.IntVar(&b.smallRuns, "small-runs", 2000, "the `number` of small runs to store")
	flag.IntVar(&b.rounds, "rounds", 5, "how many `times` to take each time; the median is printed")
	flag.Parse()
	chosen := strings.Split(*only, ",")
	if i := slices.IndexFunc(chosen, func(name string) bool { return !slices.Contains(names, name) }); i >= 0 {
		return fmt.Errorf("there is no section %q", chosen[i])
	}

	var stop context.CancelFunc
	b.ctx, stop = signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	b.work = must(os.MkdirTemp("", "fieldscore-bench-"))
	defer os.RemoveAll(b.work)
	b.inputs = cmp.Or(b.inputs, filepath.Join(b.work, "inputs"))
	if b.program == "" {
		b.program = filepath.Join(b.work, "fieldscore")
		b.execute("go", "build", "-o", b.program, "github.com/fieldscore/fieldscore/cmd/fieldscore")
	}
	must(engine.Library(b.ctx, os.Stderr))
	for _, section := range sections {
		if slices.Contains(chosen, section.name) {
			section.run(&b)
		}
	}
	return nil
}

// failure ends the benchmark: no figure is worth printing after an error.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

// percentile is by nearest rank.
func percentile(times []time.Duration, percent int) time.Duration {
	return slices.Sorted(slices.Values(times))[(percent*len(times)+99)/100-1]
}

// medians takes turns between the measures, so that a machine whose speed drifts treats them alike.
func (b *bench) medians(measures ...func() time.Duration) []time.Duration {
	times := make([][]time.Duration, len(measures))
	for range b.rounds {
		for i, measure := range measures {
			times[i] = append(times[i], measure())
		}
	}
	result := make([]time.Duration, len(measures))
	for i := range result {
		result[i] = percentile(times[i], 50)
	}
	return result
}

func ratio(a, b time.Duration) float64 { return a.Seconds() / b.Seconds() }

// heading starts a Markdown table.
func heading(title string, columns ...any) {
	fmt.Printf("\n### %s\n\n", title)
	row(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

func row(cells ...any) {
	for _, cell := range cells {
		switch value := cell.(type) {
		case time.Duration:
			if cell = fmt.Sprintf("%.2f s", value.Seconds()); value < time.Second {
				cell = fmt.Sprintf("%.0f ms", value.Seconds()*1000)
			}
		case float64:
			cell = fmt.Sprintf("%.2f", value)
		}
		fmt.Printf("| %v ", cell)
	}
	fmt.Println("|")
}
