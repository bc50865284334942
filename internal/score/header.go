package score

import (
	"context"
	"slices"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// HeaderCell is one side of a field outside tables, as the field's rule reads it.
type HeaderCell struct {
	Field     taxonomy.ID
	Predicted bool
	// Values leaves out those that the rule cannot read. An anyOf is its first answer.
	Values []value.Canonical
}

// Header returns the cells outside tables that have a value, in the document that was last scored or read. Unless all
// are asked for, it leaves out those that have one value, whose text in the outcomes is canonical already.
func (s *Scorer) Header(all bool) (cells []HeaderCell) {
	for side := range s.documents {
		cells = s.appendHeader(cells, side, s.groups[0], []int32{0}, all)
	}
	return cells
}

// Read is Score for a caller that wants only the Header.
func (s *Scorer) Read(ctx context.Context, doc Document) error {
	s.begin(ctx, doc)
	s.reader.read(annotated, doc.Annotated, nil)
	s.reader.read(predicted, doc.Predicted, doc.Confidence)
	return s.err
}

// appendHeader takes the rows of a group that does not repeat, of which a misshapen input can have several.
func (s *Scorer) appendHeader(cells []HeaderCell, side int, g *group, rows []int32, all bool) []HeaderCell {
	d := &s.documents[side]
	for slot, f := range g.fields {
		leaves := d.valuesOf(d.cells[int(d.rows[rows[0]].cells)+slot])
		for _, row := range rows[1:] {
			leaves = append(slices.Clip(leaves), d.valuesOf(d.cellsOf(&d.rows[row])[slot])...)
		}
		if len(leaves) == 0 || !all && len(leaves) == 1 && leaves[0].kind != record.Object && f.matcher.IsCanonical(&s.scratch, leaves[0].text) {
			continue
		}
		cells = append(cells, HeaderCell{Field: f.ID, Predicted: side == predicted, Values: s.canonical(d, f, leaves)})
	}
	for _, child := range g.groups {
		if child.Repeating {
			continue
		}
		var inner []int32
		for _, row := range rows {
			inner = d.appendRows(inner, *d.tableOf(row, child))
		}
		if inner != nil {
			cells = s.appendHeader(cells, side, child, inner, all)
		}
	}
	return cells
}

func (s *Scorer) canonical(d *flatDocument, f *field, leaves []leaf) (values []value.Canonical) {
	for _, l := range leaves {
		if answers := d.alternatives[l.order]; answers != nil {
			l = answers[0]
		}
		if c, ok := f.matcher.Canonical(&s.scratch, l.raw()); ok {
			values = append(values, c)
		}
	}
	return values
}
