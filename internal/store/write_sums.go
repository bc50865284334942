package store

import (
	"github.com/ClickHouse/ch-go/proto"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// The words of a cell: the counts of outcomes, a bit for each count of documents, and the document.
const (
	flagsWord = metric.OutcomeCounts + iota
	docWord
	cellWords
)

// sums counts outcomes while they are at hand, for the tables cells, document_totals and totals.
type sums struct {
	index   *taxonomy.Index
	items   []itemSums // by the id of a field or group
	touched []taxonomy.ID

	cells     fieldBlock
	documents [len(metric.Columns)]proto.ColUInt32
}

type itemSums struct {
	group           taxonomy.ID // of a field
	document, total metric.Counts
	inDocument      bool
	rows            [4]uint64 // in the order of query.RowColumns
}

func newSums(ix *taxonomy.Index) sums {
	s := sums{index: ix, items: make([]itemSums, idsOf(ix)), cells: newFieldBlock(ix, cellWords)}
	for _, f := range ix.Fields {
		s.items[f.ID].group = f.Group.ID
	}
	return s
}

// inDocument returns an item's counts in the present document.
func (s *sums) inDocument(id taxonomy.ID) *metric.Counts {
	item := &s.items[id]
	if !item.inDocument {
		item.inDocument = true
		s.touched = append(s.touched, id)
	}
	return &item.document
}

func (s *sums) add(doc uint32, result *score.Result) {
	s.touched = s.touched[:0]
	for i := range result.Outcomes {
		o := &result.Outcomes[i]
		s.inDocument(o.Field).Count(int(o.Kind), o.AnnotatedAsMissing)
	}
	fields := len(s.touched)
	for _, id := range s.touched[:fields] {
		s.inDocument(s.items[id].group).Include(&s.items[id].document)
	}
	var whole metric.Counts
	for i, id := range s.touched {
		item := &s.items[id]
		item.document.CountDocument()
		item.total.Include(&item.document)
		if i < fields {
			s.addCell(id, doc, &item.document)
		} else {
			whole.Include(&item.document)
		}
		item.document = metric.Counts{}
		item.inDocument = false
	}
	whole.CountDocument()
	for i, count := range whole {
		s.documents[i].Append(uint32(count))
	}
	for _, table := range result.Rows {
		for i, count := range [...]uint32{table.Paired, table.Exact, table.Missed, table.Extra} {
			s.items[table.Group].rows[i] += uint64(count)
		}
	}
}

func (s *sums) addCell(field taxonomy.ID, doc uint32, counts *metric.Counts) {
	row := s.cells.fields[field].add(cellWords)
	s.cells.rows++
	row[docWord] = doc
	row[flagsWord] = uint32(counts[metric.OutcomeCounts] | counts[metric.OutcomeCounts+1]<<1)
	for i := range metric.OutcomeCounts {
		row[i] = uint32(counts[i])
	}
}

func (s *sums) cellColumns() proto.Input {
	input := proto.Input{s.cells.fieldColumn(), s.cells.wordColumn("doc", proto.ColumnTypeUInt32, docWord)}
	for i, name := range metric.Columns {
		if i < metric.OutcomeCounts {
			input = append(input, s.cells.wordColumn(name, proto.ColumnTypeUInt32, i))
		} else {
			input = append(input, s.cells.bitsColumn(name, proto.ColumnTypeUInt8, flagsWord, uint(i-metric.OutcomeCounts), 1))
		}
	}
	return input
}

func (s *sums) documentColumns() (input proto.Input) {
	for i, name := range metric.Columns {
		input = append(input, proto.InputColumn{Name: name, Data: &s.documents[i]})
	}
	return input
}

// takeTotals returns a row for each field and group, even if it has no outcomes, and starts the totals anew.
func (s *sums) takeTotals() proto.Input {
	var ids proto.ColUInt16
	for _, f := range s.index.Fields {
		ids.Append(f.ID)
	}
	for _, g := range s.index.Groups {
		ids.Append(g.ID)
	}
	input := proto.Input{{Name: "item", Data: &ids}}
	add := func(name string, of func(*itemSums) uint64) {
		var column proto.ColUInt64
		for _, id := range ids {
			column.Append(of(&s.items[id]))
		}
		input = append(input, proto.InputColumn{Name: name, Data: &column})
	}
	for i, name := range metric.Columns {
		add(name, func(item *itemSums) uint64 { return uint64(item.total[i]) })
	}
	for i, name := range query.RowColumns {
		add(name, func(item *itemSums) uint64 { return item.rows[i] })
	}
	for _, id := range ids {
		s.items[id] = itemSums{group: s.items[id].group}
	}
	return input
}
