package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

func (b *bench) exports() {
	s := b.newServer()
	defer s.close()
	s.evaluate("large", b.invoices(b.documents, 10))
	s.settle()
	rows := filepath.Join(s.dir, "rows.parquet")
	s.command("export", "--node", "large", "--output", rows)
	file := filepath.Join(s.dir, "export")
	heading("Exports of a large run", "Format", "Time", "Size", "Peak of fieldscore", "DuckDB", "Times DuckDB's speed")
	for _, format := range []string{"json", "documents", "results", "parquet", "xlsx", "dataset"} {
		var size int64
		export := func() time.Duration {
			s.restart()
			took := s.command("export", "--node", "large", "--format", format, "--output", file)
			size = must(os.Stat(file)).Size()
			check(os.Remove(file))
			return took
		}
		var took time.Duration
		beside := []any{"", ""}
		if duckFormat := map[string]string{"results": "csv", "parquet": "parquet"}[format]; duckFormat == "" {
			took = export()
		} else {
			times := b.medians(export, func() time.Duration { return b.duckWrites(rows, file, duckFormat) })
			took = times[0]
			beside = []any{times[1], ratio(times[1], took)}
		}
		fieldscore, _ := s.peaks()
		row(append([]any{"`" + format + "`", took, humanize.IBytes(uint64(size)), fieldscore}, beside...)...)
	}
}

// duckWrites returns the time in which DuckDB writes the rows of a Parquet file from a table in its memory. Unlike
// an export, it does not sync the file to disk.
func (b *bench) duckWrites(rows, file, format string) time.Duration {
	defer os.Remove(file)
	output := b.execute(b.duckdb, "-c", fmt.Sprintf("CREATE TABLE t AS FROM '%s'", rows), "-c", ".timer on", "-c", fmt.Sprintf("COPY t TO '%s' (FORMAT %s)", file, format))
	_, timer, _ := strings.Cut(string(output), "Run Time (s): real ")
	return must(time.ParseDuration(strings.Fields(timer)[0] + "s"))
}
