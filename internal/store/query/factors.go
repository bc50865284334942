package query

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/db"
)

// MaxSearchedDocuments bounds the documents among which weak slices are sought. Of more, about so many are drawn.
const MaxSearchedDocuments = 200_000

// drawn returns the condition that a document is among those.
func (m *Sample) drawn() string {
	return fmt.Sprintf("intHash32(doc) %% %d = 0", 1+(m.Documents-1)/MaxSearchedDocuments)
}

// pack selects an array as one string. The driver would scan it by reflection, many times slower.
func pack(array string) string { return "formatRow('RowBinary', " + array + ")" }

func unpackArray[T uint32 | float64](packed string) []T {
	data := []byte(packed)
	length, start := binary.Uvarint(data)
	list := make([]T, length)
	_, _ = binary.Decode(data[start:], binary.LittleEndian, list) // it has that length
	return list
}

// DocumentErrors has the errors and the annotations of documents, on each side of a sample.
type DocumentErrors struct {
	Docs                []uint32
	Errors, Annotations [][]uint32
}

// DocumentErrors returns those of the sample's documents that are searched for weak slices.
func (r *Reader) DocumentErrors(ctx context.Context, m *Sample) (DocumentErrors, error) {
	p := &db.Params{}
	var docs string
	var errors, annotations [2]string
	sums, arrays, dest := "doc", pack("groupArray(doc)"), []any{&docs}
	for i, side := range m.sides {
		sums += fmt.Sprintf(", toUInt32(sumIf(%s, %s)) AS e%d, toUInt32(sumIf(%s, %[2]s)) AS a%[3]d", metric.TotalErrors.SQL(""), side.is(), i, metric.TotalAnnotations.SQL(""))
		arrays += fmt.Sprintf(", "+pack("groupArray(e%d)")+", "+pack("groupArray(a%[1]d)"), i)
		dest = append(dest, &errors[i], &annotations[i])
	}
	err := r.db.One(ctx, r.grouping("errors of documents", p, "SELECT %s FROM (SELECT * FROM %s ORDER BY doc)", arrays,
		r.shardwise("SELECT %s FROM %s AND %s GROUP BY doc", sums, m.rows(p, documentGrain), m.drawn())), dest...)
	result := DocumentErrors{Docs: unpackArray[uint32](docs)}
	for i := range m.sides {
		result.Errors = append(result.Errors, unpackArray[uint32](errors[i]))
		result.Annotations = append(result.Annotations, unpackArray[uint32](annotations[i]))
	}
	return result, err
}

// Posting is the documents that have one value of a dimension.
type Posting struct {
	// Value is nil for the documents of all values that are too rare to be listed.
	Value *metric.Value
	Docs  []uint32
}

// Postings returns the values that at least so many of the searched documents have in the sample's run, in order.
func (r *Reader) Postings(ctx context.Context, m *Sample, d *Dimension, least int) (postings []Posting, err error) {
	p := &db.Params{}
	dest, key := groupingOf(d).scanner()
	var docs string
	err = r.db.Each(ctx, r.searching("documents by value", p, `
		SELECT if(length(docs) < %d, NULL, v) AS listed, %s FROM (SELECT v, groupArray(doc) AS docs FROM %s GROUP BY v) GROUP BY listed ORDER BY listed`,
		least, pack("groupArrayArray(docs)"), r.searchedValues(p, m, d),
	), []any{dest, &docs}, func() error {
		postings = append(postings, Posting{key(), unpackArray[uint32](docs)})
		return nil
	})
	return postings, err
}

// Numbers returns each value of a numeric dimension with its document, for the searched documents.
func (r *Reader) Numbers(ctx context.Context, m *Sample, d *Dimension) ([]uint32, []float64, error) {
	p := &db.Params{}
	var docs, numbers string
	err := r.db.One(ctx, r.searching("numbers of documents", p,
		"SELECT %s, %s FROM %s", pack("groupArray(doc)"), pack("groupArray(toFloat64(v))"), r.searchedValues(p, m, d),
	), &docs, &numbers)
	return unpackArray[uint32](docs), unpackArray[float64](numbers), err
}

func (r *Reader) searchedValues(p *db.Params, m *Sample, d *Dimension) string {
	return r.shardwise("SELECT doc, v FROM (%s) ARRAY JOIN arrayDistinct(list) AS v WHERE %s", d.listsOf(p, Views{m.run}), m.drawn())
}

// searching is a statement about one dimension. Several run at once, so threads would only add the work of merging.
func (r *Reader) searching(name string, p *db.Params, format string, args ...any) db.Statement {
	st := r.grouping(name, p, format, args...)
	st.Settings["max_threads"] = 1
	return st
}
