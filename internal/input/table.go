package input

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/value"
)

// line is a row of a CSV file or a sheet. Blank ones are never passed on.
type line struct {
	number int
	cells  []scalar
}

func (ln line) cell(column int) scalar {
	if column < 0 || column >= len(ln.cells) {
		return scalar{}
	}
	return ln.cells[column]
}

func (ln line) filled() (n int) {
	for _, c := range ln.cells {
		if !c.blank() {
			n++
		}
	}
	return n
}

func (ln line) clone() line {
	cells := slices.Clone(ln.cells)
	for i := range cells {
		cells[i].text = bytes.Clone(cells[i].text)
	}
	return line{ln.number, cells}
}

// lineReader returns the next line, which is valid until the next call, or io.EOF. After a *problem it can go on.
type lineReader func() (line, error)

// gathered has the lines of a file's tables in a temporary file, by document, since those of one need not be adjacent.
type gathered struct {
	data      *scratch
	tables    []*table
	index     map[string]int32
	documents []gatheredDocument
	runs      []run
	packing   []byte
}

type gatheredDocument struct {
	id          string
	first, last int32 // runs
	size        int64
}

// run is adjacent lines of one document.
type run struct {
	offset int64
	size   uint32
	next   int32
}

func (l *loader) newGathered() (*gathered, error) {
	data, err := newScratch(l.TempDir)
	if err != nil {
		return nil, err
	}
	l.closeLater = append(l.closeLater, data)
	return &gathered{data: data, index: map[string]int32{}}, nil
}

// add appends a line of the last table to a document, and returns the document's size so far.
func (g *gathered) add(id string, ln line) (int64, error) {
	b := binary.AppendUvarint(g.packing[:0], uint64(len(g.tables)-1))
	b = binary.AppendUvarint(binary.AppendUvarint(b, uint64(ln.number)), uint64(len(ln.cells)))
	size := 0
	for _, c := range ln.cells {
		b = append(binary.AppendUvarint(b, uint64(len(c.text))<<3|uint64(c.kind)), c.text...)
		size += len(c.text) + 1
	}
	g.packing = b
	at, err := g.data.add(b)
	newRun := int32(len(g.runs))
	i, known := g.index[id]
	if !known {
		i = int32(len(g.documents))
		g.index[id] = i
		g.documents = append(g.documents, gatheredDocument{id: id, first: newRun, last: newRun})
	}
	doc := &g.documents[i]
	if doc.size += int64(size); known && doc.last == newRun-1 {
		g.runs[doc.last].size += at.size
		return doc.size, err
	}
	g.runs = append(g.runs, run{at.offset, at.size, -1})
	if known {
		g.runs[doc.last].next, doc.last = newRun, newRun
	}
	return doc.size, err
}

// nextLine unpacks the line that data starts with into ln, and returns its table and the rest.
func (g *gathered) nextLine(data []byte, ln *line) (*table, []byte) {
	number := func() int {
		v, n := binary.Uvarint(data)
		data = data[n:]
		return int(v)
	}
	t := g.tables[number()]
	ln.number, ln.cells = number(), ln.cells[:0]
	for range number() {
		tag := number()
		ln.cells = append(ln.cells, scalar{record.Kind(tag & 7), data[:tag>>3]})
		data = data[tag>>3:]
	}
	return t, data
}

// gather reads the lines below a table's header.
func (l *loader) gather(g *gathered, t *table, next lineReader) error {
	g.tables = append(g.tables, t)
	var id string
	var idCell []byte
	keep := func(ln line) error {
		if cell := ln.cell(t.id); cell.blank() && (id == "" || !t.continues(ln)) {
			l.fail(t.place(ln, t.id, "").errorf("the id is missing: the column %s is empty", quote(t.headings[t.id])))
			return nil
		} else if !cell.blank() && !bytes.Equal(cell.text, idCell) {
			id, idCell = NormalizeID(string(cell.text)), append(idCell[:0], cell.text...)
		}
		if err := l.observe(t, ln, id); err != nil {
			if isLimit(err) {
				return err
			}
			l.fail(err)
		}
		switch size, err := g.add(id, ln); {
		case size > l.Limits.MaxDocumentBytes:
			return t.place(ln, -1, id).wrap(l.Limits.documentError())
		case g.data.size()/2 > l.Limits.MaxUploadBytes:
			// A workbook can repeat one long text in any number of cells.
			return l.Limits.uploadError()
		default:
			return err
		}
	}
	var totals *line // held back, since it is a line like any other unless it is the last
	for l.ctx.Err() == nil {
		ln, err := next()
		if _, passing := errors.AsType[*problem](err); passing && !isLimit(err) {
			l.fail(err)
			continue
		}
		switch {
		case errors.Is(err, io.EOF):
			if totals != nil {
				l.notes.add(totalsIgnored, t.place(*totals, -1, "").String())
			}
			return nil
		case err != nil:
			return err
		case t.isHeader(ln), len(ln.cells) == 1 && bytes.Equal(ln.cells[0].text, fence):
			continue
		case totals != nil:
			err, totals = keep(*totals), nil
		}
		if id != "" && t.isTotals(ln) {
			totals = new(ln.clone())
		} else if err == nil {
			err = keep(ln)
		}
		if err != nil {
			return err
		}
	}
	return l.ctx.Err()
}

// isTotals reports whether a line sums those above it: it is of no document, says "Total", and has only numbers besides.
func (t *table) isTotals(ln line) bool {
	isWord := func(c scalar) bool {
		word := bytes.TrimRight(bytes.TrimSpace(c.text), ":")
		return slices.ContainsFunc(totalWords, func(w string) bool { return sameName(word, w) })
	}
	if id := ln.cell(t.id); !isWord(id) && (!id.blank() || t.long != nil) {
		return false
	}
	words := 0
	for _, c := range ln.cells {
		if isWord(c) {
			words++
		} else if !c.blank() && !value.ReadsAs(value.Number, c.text, c.kind) {
			return false
		}
	}
	return words == 1
}

var totalWords = []string{"total", "totals", "grand total", "sum"}

// observe checks a line's cells against the header, and notes what can only be told from all lines.
func (l *loader) observe(t *table, ln line, id string) error {
	for column := len(t.headings); column < len(ln.cells); column++ {
		if !ln.cells[column].blank() && t.sheet == "" {
			return t.place(ln, -1, id).errorf("the line has %d cells and the header %d; a value that has the separator in it needs double quotes", len(ln.cells), len(t.headings))
		}
	}
	for column, c := range ln.cells {
		if (column >= len(t.headings) || t.unused[column]) && !c.blank() {
			l.notes.add(columnsIgnored, t.columnName(column))
		}
	}
	if t.long != nil {
		return t.place(ln, t.long.field, id).wrap(l.observeLong(t, ln))
	}
	for i, c := range t.columns {
		if c == nil {
			continue
		}
		if err := l.observeCell(t, c, ln.cell(i)); err != nil {
			return t.place(ln, i, id).wrap(err)
		}
	}
	return nil
}

// assemble has the workers make a record of each document's lines.
func (l *loader) assemble(g *gathered) error {
	if err := g.data.flush(); err != nil {
		return err
	}
	for _, t := range g.tables {
		l.settleDecimals(t)
	}
	g.index = nil
	for documents := g.documents; len(documents) > 0; {
		n := 0
		for size := int64(0); n < len(documents) && size < batchSize; n++ {
			size += documents[n].size + 64
		}
		b, err := l.next()
		if err != nil {
			return err
		}
		own := documents[:n]
		documents = documents[n:]
		l.submit(b, func(p *parser, b *batch) {
			var ln line
			for _, doc := range own {
				if err := p.assembleDocument(g, doc, b, &ln); err != nil {
					b.fail(located(b.at, nil, err))
				}
			}
		})
	}
	return nil
}

func (p *parser) assembleDocument(g *gathered, doc gatheredDocument, b *batch, ln *line) (err error) {
	b.input = b.input[:0]
	for i := doc.first; i >= 0; i = g.runs[i].next {
		if b.input, err = g.data.read(b.input, extent{g.runs[i].offset, g.runs[i].size}); err != nil {
			return err
		}
	}
	root := p.drafts.root()
	for rest := b.input; len(rest) > 0; {
		first := len(rest) == len(b.input)
		var t *table
		if t, rest = g.nextLine(rest, ln); first {
			b.at = place{file: t.place(*ln, -1, "").file, line: ln.number, document: doc.id}
		}
		column, err := t.top.fill(root, *ln)
		if err == nil && t.long != nil {
			column, err = t.long.fill(root, *ln)
		}
		if err != nil {
			return t.place(*ln, column, doc.id).wrap(err)
		}
	}
	p.begin()
	w := draftWriter{}
	var write func(d *draft, prefix string)
	write = func(d *draft, prefix string) {
		for _, m := range d.members {
			w.key = append(append(w.key[:0], prefix...), m.key...)
			w.Builder, w.maxDepth = p.route(w.key)
			if w.value(m); len(m.members) > 0 && (m.isList || len(m.values) > 0) {
				write(m, prefix+m.key+".")
			}
		}
	}
	if write(root, ""); p.drafts.confident && p.Role == Predictions {
		w.Builder, w.maxDepth = p.route([]byte("confidence"))
		w.confidences = true
		w.object(root.member("values"))
	}
	if w.err != nil {
		return p.Limits.depthError()
	}
	return p.interpret(naming{id: doc.id, fromColumn: true})
}

// place returns that of a cell, or of the line if column is negative.
func (t *table) place(ln line, column int, id string) place {
	at := place{file: t.file, line: ln.number, document: id}
	if t.sheet != "" {
		at.file = fmt.Sprintf("%s, sheet %s", t.file, quote(t.sheet))
		if column >= 0 {
			at.cell = fmt.Sprint(columnLetters(column), ln.number)
		}
	}
	return at
}

func (t *table) columnName(column int) string {
	if column < len(t.headings) && t.headings[column] != "" {
		return t.headings[column]
	}
	return "column " + columnLetters(column)
}

// isHeader reports whether a line repeats the header, as where files were joined.
func (t *table) isHeader(ln line) bool {
	for i, heading := range t.headings {
		if text := bytes.TrimPrefix(bytes.TrimSpace(ln.cell(i).text), []byte(byteOrderMark)); string(text) != heading {
			return false
		}
	}
	return true
}

// formName returns the name of a table's form, such as "wide CSV".
func (t *table) formName(format string) string {
	if t.long != nil {
		return "long " + format
	}
	return "wide " + format
}
