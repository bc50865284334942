package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/db"
)

// EachDocumentResult calls visit for every document of the view's run, with its tags in a dataset, in the order in
// which they were added.
func (r *Reader) EachDocumentResult(ctx context.Context, v View, ds model.Dataset, visit func(d *DocumentResult, tags []string) error) error {
	const documentsPerBlock = 8192
	var block []*DocumentResult
	flush := func() error {
		docs := make([]uint32, len(block))
		for i, d := range block {
			docs[i] = d.Doc
		}
		tags, err := r.TagsOf(ctx, ds, docs)
		for i := 0; i < len(block) && err == nil; i++ {
			err = visit(block[i], tags[docs[i]])
		}
		block = block[:0]
		return err
	}
	p := &db.Params{}
	dest, item := documentResultScanner()
	err := r.db.Each(ctx, db.Statement{Name: "export documents", Bulk: true, Params: p, Settings: clickhouse.Settings{"max_block_size": documentsPerBlock}, SQL: fmt.Sprintf(
		"SELECT %s FROM %s ORDER BY doc", Views{v}.documentResultColumns(p), v.rows(p, documentGrain),
	)}, dest, func() error {
		block = append(block, item())
		if len(block) < documentsPerBlock {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}

// mostBytesSorted sends a sort to disk where rows are many or long.
const mostBytesSorted = 256 << 20

// ExportDocuments is EachDocument for a reader that may stall. ClickHouse bounds an ordered result only by its rows,
// so each query asks for a bounded number of bytes.
func (r *Reader) ExportDocuments(ctx context.Context, ds model.Dataset, docs []uint32, visit func(*model.Document) error) error {
	if len(docs) == 0 {
		return nil
	}
	const bytesPerQuery = 16 << 20
	var (
		ends       []int // in docs
		doc        uint32
		size, held uint64
	)
	err := r.db.Each(ctx, db.Statement{Name: "export document sizes", Bulk: true, SQL: fmt.Sprintf(
		"SELECT doc, argMax(length(record) + length(review), batch) FROM documents WHERE node = %d AND %s AND doc BETWEEN %d AND %d GROUP BY doc ORDER BY doc",
		ds.Node, db.InBatches(ds.Batches), docs[0], docs[len(docs)-1],
	)}, []any{&doc, &size}, func() error {
		at, chosen := slices.BinarySearch(docs, doc)
		if !chosen {
			return nil
		}
		held += size
		if held > bytesPerQuery {
			ends = append(ends, at)
			held = size
		}
		return nil
	})
	start := 0
	for _, end := range append(ends, len(docs)) {
		if err == nil {
			err = r.EachDocument(ctx, ds, docs[start:end], visit)
		}
		start = end
	}
	return err
}
