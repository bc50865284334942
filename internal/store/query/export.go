package query

import (
	"context"
	"fmt"
	"math"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/fieldscore/fieldscore/internal/metric"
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

// The table is sorted by field and an export by document, so it is sorted a stretch of documents at a time.
const (
	// rowsPerField keeps a stretch wide enough that most of each granule that it reads is of use.
	rowsPerField     = 8192
	fewestRowsSorted = 1 << 17
	mostRowsSorted   = 1 << 21
	// mostBytesSorted sends the sort to disk where values are long.
	mostBytesSorted  = 256 << 20
	documentsPerRead = 1 << 15
	// A stretch sorts in half the time as one block. bytesPerRow is what a row takes besides its values.
	bytesPerBlock = 32 << 20
	bytesPerRow   = 64
)

// stretch is consecutive documents of a run.
type stretch struct {
	docs []uint32
	ids  []string
	rows int64
	// bytes is known once it is read.
	bytes int64
}

// EachOutcome calls visit for every scored value of the view's run: by document, and in reading order within each.
// The outcome is visit's to keep only if it is copied.
func (r *Reader) EachOutcome(ctx context.Context, v View, visit func(*Outcome) error) error {
	rows := min(max(rowsPerField*int64(len(v.Index.Fields)), fewestRowsSorted), mostRowsSorted)
	blockRows := int64(rowsPerField) // until a stretch shows how long the values are
	for after := uint32(0); ; {
		stretches, err := r.stretches(ctx, v, after, rows)
		if err != nil || len(stretches) == 0 {
			return err
		}
		for _, part := range stretches {
			if err := r.eachOutcomeIn(ctx, v, part, blockRows, visit); err != nil {
				return err
			}
			if after = part.docs[len(part.docs)-1]; part.bytes > 0 {
				blockRows = max(1, min(bytesPerBlock*part.rows/part.bytes, 2*rows))
			}
		}
	}
}

// stretches cuts the next documents into stretches of about so many outcomes.
func (r *Reader) stretches(ctx context.Context, v View, after uint32, rows int64) ([]*stretch, error) {
	var (
		p      = &db.Params{}
		result []*stretch
		last   *stretch
		doc    uint32
		id     string
		count  int64
	)
	outcomes := metric.TotalErrors.SQL("") + " + " + metric.CorrectValues.SQL("") + " + " + metric.CorrectMissing.SQL("")
	err := r.db.Each(ctx, db.Statement{Name: "export document ids", Bulk: true, Params: p, SQL: fmt.Sprintf(
		"SELECT doc, id, toInt64(%s) FROM %s AND doc > %d ORDER BY doc LIMIT %d", outcomes, v.rows(p, documentGrain), after, documentsPerRead,
	)}, []any{&doc, &id, &count}, func() error {
		if last == nil || last.rows >= rows || doc-last.docs[0] > math.MaxUint16 {
			last = &stretch{}
			result = append(result, last)
		}
		last.docs, last.ids, last.rows = append(last.docs, doc), append(last.ids, id), last.rows+count
		return nil
	})
	return result, err
}

func (r *Reader) eachOutcomeIn(ctx context.Context, v View, part *stretch, blockRows int64, visit func(*Outcome) error) error {
	p, fields := &db.Params{}, model.FieldIDs(v.Index.Fields)
	first, last := part.docs[0], part.docs[len(part.docs)-1]
	// One number sorts faster than three: the document within the stretch, the pair of rows and the field's place.
	order := fmt.Sprintf("bitShiftLeft(toUInt64(doc - %d), 48) + bitShiftLeft(toUInt64(pair), 16) + %s", first, placeOf("field", fields))
	var outcome Outcome
	at := 0
	return r.db.Each(ctx, db.Statement{
		Name: "export outcomes", Bulk: true, Params: p,
		Settings: clickhouse.Settings{
			"max_bytes_before_external_sort": mostBytesSorted, "max_threads": 1,
			"max_block_size": blockRows, "preferred_block_size_bytes": bytesPerBlock,
		},
		SQL: fmt.Sprintf("SELECT %s FROM %s AND field IN %s AND doc BETWEEN %d AND %d ORDER BY %s, %s",
			outcomeRow, v.rows(p, valueGrain), db.Numbers(fields), first, last, order, withinCell),
	}, outcome.dest(), func() error {
		for part.docs[at] < outcome.Doc {
			at++
		}
		outcome.DocumentID = part.ids[at]
		part.bytes += int64(bytesPerRow + len(outcome.Annotated) + len(outcome.Predicted))
		return visit(&outcome)
	})
}
