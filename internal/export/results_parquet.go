package export

import (
	"context"
	"io"

	"github.com/fieldscore/fieldscore/internal/export/columnar"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

var parquetFields = []columnar.Field{
	{Name: "documentId", Type: columnar.Names},
	{Name: "field", Type: columnar.Names},
	{Name: "outcome", Type: columnar.Names},
	{Name: "annotated", Type: columnar.Text, Optional: true},
	{Name: "predicted", Type: columnar.Text, Optional: true},
	{Name: "confidence", Type: columnar.Double, Optional: true},
	{Name: "reason", Type: columnar.Names, Optional: true},
	{Name: "otherField", Type: columnar.Names, Optional: true},
	{Name: "annotatedRow", Type: columnar.Counts, Optional: true},
	{Name: "predictedRow", Type: columnar.Counts, Optional: true},
	{Name: "annotatedParents", Type: columnar.Text, Optional: true},
	{Name: "predictedParents", Type: columnar.Text, Optional: true},
	{Name: "alignedRow", Type: columnar.Counts},
	{Name: "match", Type: columnar.Names, Optional: true},
}

func (e *export) parquet(ctx context.Context, w io.Writer) error {
	file, err := columnar.NewFile(w, "result", parquetFields)
	if err != nil {
		return err
	}
	if err := e.store.ExportOutcomes(ctx, e.run, func() query.StretchWriter {
		return &groupWriter{results: newResultReader(e.run), file: file, group: file.NewRowGroup()}
	}); err != nil {
		return err
	}
	return file.Close()
}

// groupWriter makes a row group of each stretch.
type groupWriter struct {
	results *resultReader
	file    *columnar.File
	group   *columnar.RowGroup
}

func (g *groupWriter) Prepare(s *query.Stretch) error {
	c := g.group.Columns[:len(parquetFields)]
	for i := range s.Len() {
		r := g.results.read(s, i)
		c[0].Coded(int(r.Doc-s.FirstDoc()), r.DocumentID)
		c[1].Coded(int(r.Field), r.field)
		c[2].Coded(int(r.Kind), r.Kind.String())
		c[3].Text(r.Annotated)
		c[4].Text(r.Predicted)
		if r.confidence == nil {
			c[5].Null()
		} else {
			c[5].Double(*r.confidence)
		}
		c[6].Coded(int(r.Reason), r.reason)
		c[7].Coded(int(r.OtherField), r.otherField)
		c[8].Count(r.annotatedAt.row)
		c[9].Count(r.predictedAt.row)
		c[10].Text(r.annotatedAt.parents)
		c[11].Text(r.predictedAt.parents)
		c[12].Count(int32(r.Pair))
		c[13].Coded(int(r.Match), r.match)
	}
	return g.group.Encode()
}

func (g *groupWriter) Write() error { return g.file.Write(g.group) }
