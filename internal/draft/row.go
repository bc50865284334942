package draft

import (
	"strconv"

	"github.com/fieldscore/fieldscore/internal/annotate"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// row is the document, or a row of a table, as one run has it or as it is drafted.
type row struct {
	run int
	// cells are by the slots of their fields. filled counts those that are not nil.
	cells  []*cell
	filled int
	tables map[*taxonomy.Group][]*row
}

// cell has at least one value.
type cell struct {
	values []record.View
	// confidence is the lowest that its values have, and 1 without any.
	confidence float64
	// first is the memory of values, while there is only one.
	first [1]record.View
}

// newRow returns one of a table, or for nil the document.
func (d *Drafter) newRow(run int, table *taxonomy.Group) *row {
	return &row{run: run, cells: make([]*cell, d.widths[table])}
}

func (r *row) empty() bool { return r.filled+len(r.tables) == 0 }

func (r *row) add(table *taxonomy.Group, inner *row) {
	if r.tables == nil {
		r.tables = map[*taxonomy.Group][]*row{}
	}
	r.tables[table] = append(r.tables[table], inner)
}

// newCell returns one that is valid until the next document.
func (d *Drafter) newCell() *cell {
	if len(d.cells) == cap(d.cells) {
		d.cells = make([]cell, 0, 2*cap(d.cells)+64)
	}
	d.cells = append(d.cells, cell{confidence: 1})
	c := &d.cells[len(d.cells)-1]
	c.values = c.first[:0]
	return c
}

func (d *Drafter) read(p Prediction) *row {
	r := d.newRow(p.Run, nil)
	var confidence record.View
	if p.Confidence != nil {
		confidence = annotate.Canonical(p.Confidence, d.ix).View()
	}
	if p.Values != nil {
		d.readObject(r, d.ix.Groups[0], annotate.Canonical(p.Values, d.ix).View(), confidence)
	}
	return r
}

func (d *Drafter) readObject(into *row, g *taxonomy.Group, object, confidence record.View) {
	confidences := confidence.Companion()
	for key, member := range object.Members() {
		own := confidences.Member(key)
		switch target := d.ix.Resolve(g.Path, string(key)); {
		case target.Field != nil && target.Field.Group == g:
			column := d.columns[target.Field]
			eachItem(member, own, func(value, confidence record.View) { d.readValue(into, column, value, confidence) })
		case target.Group != nil && target.Group.Parent == g:
			eachItem(member, own, func(item, confidence record.View) { d.readGroup(into, target.Group, item, confidence) })
		}
	}
}

// eachItem flattens lists. Anything else is a list of itself.
func eachItem(v, confidence record.View, visit func(item, confidence record.View)) {
	if !v.Is(record.Array) {
		visit(v, confidence)
		return
	}
	confidences := confidence.Companion()
	for _, item := range v.Items() {
		eachItem(item, confidences.NextItem(), visit)
	}
}

func (d *Drafter) readGroup(into *row, g *taxonomy.Group, object, confidence record.View) {
	if !g.Repeating {
		d.readObject(into, g, object, confidence)
		return
	}
	inner := d.newRow(into.run, g)
	d.readObject(inner, g, object, confidence)
	if !inner.empty() {
		into.add(g, inner)
	}
}

func (d *Drafter) readValue(into *row, column *column, value, confidence record.View) {
	d.scratch.Reset()
	if value.Text() == nil || d.parse(column, value).Key == 0 {
		return
	}
	if into.cells[column.slot] == nil {
		into.cells[column.slot] = d.newCell()
		into.filled++
	}
	c := into.cells[column.slot]
	c.values = append(c.values, value)
	if confidence.Text() == nil {
		return
	}
	if given, err := strconv.ParseFloat(confidence.String(), 64); err == nil && given >= 0 {
		c.confidence = min(c.confidence, given)
	}
}

func (d *Drafter) tree(r *row, g *taxonomy.Group) record.Tree {
	d.write(r, g)
	return d.builder.Finish(nil)
}

// write gives an empty cell null, which says that it was looked for.
func (d *Drafter) write(r *row, g *taxonomy.Group) {
	b := &d.builder
	b.BeginObject()
	for _, field := range g.Fields {
		column := d.columns[field]
		b.Key(column.name)
		r.cells[column.slot].write(b)
	}
	for _, child := range g.Groups {
		b.Key([]byte(child.Name))
		if child.Repeating {
			d.writeRows(child, r.tables[child])
		} else {
			d.write(r, child)
		}
	}
	b.End()
}

func (d *Drafter) writeRows(table *taxonomy.Group, rows []*row) {
	d.builder.BeginArray()
	for _, r := range rows {
		d.write(r, table)
	}
	d.builder.End()
}

func (c *cell) write(b *record.Builder) {
	switch {
	case c == nil:
		b.Null()
	case len(c.values) == 1:
		b.Add(c.values[0])
	default:
		b.BeginArray()
		for _, value := range c.values {
			b.Add(value)
		}
		b.End()
	}
}

func (c *cell) json() []byte {
	if c == nil {
		return nil
	}
	if len(c.values) == 1 {
		return c.values[0].JSON()
	}
	var b record.Builder
	c.write(&b)
	return b.Finish(nil).JSON()
}

// start returns enough of the text to tell how near it is to another.
func (c *cell) start() string { return format.Clip(200, string(c.json())) }
