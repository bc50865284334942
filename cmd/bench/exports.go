package main

import (
	"os"

	"github.com/dustin/go-humanize"
)

func (b *bench) exports() {
	s := b.newServer()
	defer s.close()
	s.evaluate("large", b.invoices(b.documents, 10))
	heading("Exports of a large run", "Format", "Time", "Size", "Peak of fieldscore")
	for _, format := range []string{"json", "documents", "results", "parquet", "xlsx", "dataset"} {
		s.restart()
		file := s.dir + "/export"
		took := s.command("export", "--node", "large", "--format", format, "--output", file)
		fieldscore, _ := s.peaks()
		row("`"+format+"`", took, humanize.IBytes(uint64(must(os.Stat(file)).Size())), fieldscore)
		check(os.Remove(file))
	}
}
