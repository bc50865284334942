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
	run    int
	cells  map[*taxonomy.Field]*cell
	tables map[*taxonomy.Group][]*row
}

// cell has at least one value.
type cell struct {
	values []record.View
	// confidence is the lowest that its values have, and 1 without any.
	confidence float64
}

func newRow(run int) *row {
	return &row{run: run, cells: map[*taxonomy.Field]*cell{}, tables: map[*taxonomy.Group][]*row{}}
}

func (r *row) empty() bool { return len(r.cells)+len(r.tables) == 0 }

func (d *Drafter) read(p Prediction) *row {
	r := newRow(p.Run)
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
			eachItem(member, own, func(value, confidence record.View) { d.readValue(into, target.Field, value, confidence) })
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
	inner := newRow(into.run)
	d.readObject(inner, g, object, confidence)
	if !inner.empty() {
		into.tables[g] = append(into.tables[g], inner)
	}
}

func (d *Drafter) readValue(into *row, field *taxonomy.Field, value, confidence record.View) {
	d.scratch.Reset()
	if value.Text() == nil || d.parse(field, value).Key == 0 {
		return
	}
	if into.cells[field] == nil {
		into.cells[field] = &cell{confidence: 1}
	}
	c := into.cells[field]
	c.values = append(c.values, value)
	if given, err := strconv.ParseFloat(confidence.String(), 64); err == nil && given >= 0 {
		c.confidence = min(c.confidence, given)
	}
}

func (r *row) tree(g *taxonomy.Group) record.Tree {
	var b record.Builder
	r.write(&b, g)
	return b.Finish(nil)
}

// write gives an empty cell null, which says that it was looked for.
func (r *row) write(b *record.Builder, g *taxonomy.Group) {
	b.BeginObject()
	for _, field := range g.Fields {
		b.Key([]byte(field.Name))
		r.cells[field].write(b)
	}
	for _, child := range g.Groups {
		b.Key([]byte(child.Name))
		if child.Repeating {
			writeRows(b, child, r.tables[child])
		} else {
			r.write(b, child)
		}
	}
	b.End()
}

func writeRows(b *record.Builder, table *taxonomy.Group, rows []*row) {
	b.BeginArray()
	for _, r := range rows {
		r.write(b, table)
	}
	b.End()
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
	var b record.Builder
	c.write(&b)
	return b.Finish(nil).JSON()
}

// start returns enough of the text to tell how near it is to another.
func (c *cell) start() string { return format.Clip(200, string(c.json())) }
