package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/fieldscore/fieldscore/graph/object"
)

// metadata returns a table of ten keys for the invoices, which with their tags and ten header fields makes 22
// dimensions. The key "serial" is different in each.
func (b *bench) metadata() string {
	return b.generated(fmt.Sprint("metadata-", b.documents), ".csv", func(f files) {
		r := rand.New(rand.NewPCG(1, 2))
		table := []byte("id" + strings.ReplaceAll(" serial pages dpi received signed site scanner clerk country batch\n", " ", ",metadata."))
		for i := range b.documents {
			table = fmt.Appendf(table, "d%d,scan-%x,%d,%d,2025-%02d-%02d,%v,site %d,scanner %d,clerk %d,country %d,batch %d\n", i, r.Uint64(),
				1+r.IntN(30), 100*(1+r.IntN(6)), 1+r.IntN(12), 1+r.IntN(28), r.IntN(2) == 0, r.IntN(5), r.IntN(12), r.IntN(50), r.IntN(30), r.IntN(1000))
		}
		check(os.WriteFile(f.truth(), table, 0o600))
	}).truth()
}

// question is a request whose list is called "answer", with the SQL that gives DuckDB's first page and total of the same.
type question struct {
	request
	sql string
}

func (b *bench) questions() []question {
	asked := func(name, field, selection, sql string) question {
		return question{request{name: name, text: `{ extractNode(name: "large") { answer: ` + field + ` { totalCount items { ` + selection + ` } } } }`}, sql}
	}
	const (
		row     = `keys documentCount metrics { f1 totalErrors }`
		byField = `SELECT count(*) OVER () AS total, key, field, count_if(outcome IN ('INCORRECT', 'MISSED', 'EXTRA')) AS errors,
			2 * count_if(outcome = 'CORRECT') / (count(annotated) + count(predicted)) AS f1
			FROM 'run.parquet' JOIN (%s) USING (documentId) GROUP BY key, field ORDER BY f1 LIMIT 50`
		search = `SELECT count(*) OVER () AS total, documentId, field, annotated, predicted FROM 'run.parquet'
			WHERE %s contains(lower(predicted), 'valve') ORDER BY field, documentId LIMIT 50`
		value = `documentId field { path } annotated predicted`
	)
	return []question{
		asked("Breakdown by metadata and field", `breakdown(runs: 2, by: ["metadata.clerk", "field"], orderBy: {metric: F1}, first: 50)`, row,
			fmt.Sprintf(byField, `SELECT id AS documentId, "metadata.clerk" AS key FROM 'metadata.parquet'`)),
		asked("Breakdown by annotated value and field", `breakdown(runs: 2, by: ["annotated.vendor", "field"], orderBy: {metric: F1}, first: 50)`, row,
			fmt.Sprintf(byField, `SELECT documentId, annotated AS key FROM 'run.parquet' WHERE field = 'vendor'`)),
		asked("Search of wrong values", `values(runs: 2, only: "outcome = incorrect and predicted contains 'valve'", first: 50)`, value,
			fmt.Sprintf(search, "outcome = 'INCORRECT' AND")),
		asked("Search of all values", `values(runs: 2, only: "predicted contains 'valve'", first: 50)`, value, fmt.Sprintf(search, "")),
		asked("Breakdown with a row for each document, a deep page",
			fmt.Sprintf(`breakdown(runs: 2, by: "metadata.serial", orderBy: {metric: F1}, first: 50, after: %q)`, object.Cursor(b.documents/2)), row+" score", ""),
		{request: request{name: "Weak slices", text: onRun(`weakSlices { only }`)}},
		{request: request{name: "Weak slices of a comparison", text: onRun(`comparison(baseline: 1) { weakSlices { only } }`)}},
	}
}

// duck runs SQL in a folder. It returns the time that DuckDB gives for it, which leaves out its start, and the first row's total.
func (b *bench) duck(dir, sql string) (took time.Duration, total int) {
	output := string(b.execute(b.duckdb, "-json", "-c", ".cd "+dir, "-c", ".timer on", "-c", sql))
	table, timer, _ := strings.Cut(output, "Run Time (s): real ")
	var rows []struct{ Total int }
	check(json.Unmarshal([]byte(table), &rows))
	return must(time.ParseDuration(strings.Fields(timer)[0] + "s")), rows[0].Total
}

// besideDuckDB times the questions as first requests. It fails unless both find as many rows.
func (b *bench) besideDuckDB() {
	s, _ := b.loadedServer()
	defer s.close()
	s.command("export", "--node", "large", "--run", "2", "--format", "parquet", "--output", filepath.Join(s.dir, "run.parquet"))
	b.execute(b.duckdb, "-c", fmt.Sprintf("COPY (FROM '%s') TO '%s/metadata.parquet'", b.metadata(), s.dir))
	s.restart("--read-only") // which prepares nothing, as DuckDB does not
	check(s.sql.Exec(s.ctx, "TRUNCATE TABLE prepared"))
	s.settle()
	heading("Questions", "Question", "Time", "Field scans", "DuckDB", "Times DuckDB's speed", "Peak of fieldscore")
	for _, q := range b.questions() {
		var answer struct {
			ExtractNode struct{ Answer struct{ TotalCount int } }
		}
		measures := []func() time.Duration{s.yardstick(fieldScan), func() time.Duration {
			s.restart("--read-only")
			return timed(func() { check(s.api.Do(s.ctx, q.text, nil, &answer)) })
		}}
		if q.sql != "" {
			measures = append(measures, func() time.Duration {
				took, total := b.duck(s.dir, q.sql)
				if own := answer.ExtractNode.Answer.TotalCount; own != total {
					check(fmt.Errorf("%s: fieldscore finds %d rows and DuckDB %d", q.name, own, total))
				}
				return took
			})
		}
		times := b.medians(measures...)
		peak, _ := s.peaks()
		cells := []any{q.name, times[1], ratio(times[1], times[0]), "", "", peak}
		if q.sql != "" {
			cells[3] = times[2]
			cells[4] = ratio(times[2], times[1])
		}
		row(cells...)
	}
}
