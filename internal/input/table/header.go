package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

const (
	// headerDepth is how many lines may be searched for the header.
	headerDepth = 50
	// maxColumns bounds the memory that a header takes.
	maxColumns = 1_000_000
)

var errTooWide = fault.New(fault.LimitExceeded, "a line has more than the limit of %s cells; "+
	`a table with the columns "field" and "value" holds any number of fields`, humanize.Comma(maxColumns))

// findColumn returns the position of the first of names that is a heading, or -1.
func findColumn(headings []string, names ...string) int {
	for _, name := range names {
		position := slices.Index(headings, name)
		if position < 0 {
			position = slices.IndexFunc(headings, func(h string) bool { return record.SameName(h, name) })
		}
		if position >= 0 {
			return position
		}
	}
	return -1
}

// findID returns the position of the id column, or -1. If IDKey goes on into its cells, it returns that path too.
func (o *Options) findID(headings []string) (position int, path string) {
	if o.IDKey != "" {
		position = findColumn(headings, o.IDKey)
		if position >= 0 {
			return position, ""
		}
		steps := record.Steps(o.IDKey)
		if len(steps) > 1 && findColumn(headings, steps[0]) >= 0 {
			return findColumn(headings, steps[0]), strings.Join(steps[1:], ".")
		}
	}
	names := reading.IDNames
	if o.hasField("id") || o.longColumns(headings) != nil {
		names = slices.Concat(names[1:], names[:1])
	}
	return findColumn(headings, names...), ""
}

// findHeader returns the position of the header among the first lines of a table, or -1. It is the first line with
// an id column, unless that is much narrower than the table, as is "Document: invoices" in a title.
func (o *Options) findHeader(lines []line) int {
	found := -1
	for i, ln := range lines {
		idColumn, _ := o.findID(ln.headings())
		if idColumn < 0 || o.isData(lines, i, idColumn) {
			continue
		}
		width := ln.filled()
		if !slices.ContainsFunc(lines[i:], func(below line) bool { return below.filled() > width+1 }) {
			return i
		}
		if found < 0 || width > lines[found].filled() {
			found = i
		}
	}
	return found
}

// isData reports whether a line only happens to have a cell that reads like the heading of ids, as "ID" for Idaho does.
// It stands below one that is as wide, and has a number, or a cell that the line below or above it has too.
func (o *Options) isData(lines []line, at, idColumn int) bool {
	ln := lines[at]
	heading := ln.cell(idColumn).Trimmed()
	if heading == "id" || heading == o.IDKey || !slices.ContainsFunc(lines[:at], func(above line) bool { return above.filled() >= ln.filled() }) {
		return false
	}
	neighbours := []line{lines[at-1]}
	if at+1 < len(lines) && !lines[at+1].cell(idColumn).Equal(ln.cell(idColumn)) {
		neighbours = append(neighbours, lines[at+1])
	}
	for position, cell := range ln.cells {
		recurs := slices.ContainsFunc(neighbours, func(other line) bool { return other.cell(position).Equal(cell) })
		if !cell.Blank() && (recurs || isNumber(cell)) {
			return true
		}
	}
	return false
}

// isNumber takes no heading such as "Q1" for one, though a field would read it as an amount with a unit.
func isNumber(cell record.Scalar) bool {
	return !bytes.ContainsFunc(cell.Text, unicode.IsLetter) && value.ReadsAs(value.Number, cell.Text, cell.Kind)
}

// firstLines reads as far as the header may lie, and returns why it stopped sooner.
func firstLines(next lineReader) (lines []line, stopped error) {
	size := 0
	for len(lines) < headerDepth && size < reading.BatchSize {
		ln, err := next()
		if err != nil {
			return lines, err
		}
		lines = append(lines, ln.clone())
		for _, cell := range ln.cells {
			size += len(cell.Text) + 1
		}
	}
	return lines, nil
}

// open reads up to the header and completes t by it. It returns the lines above the header, and a reader of those below.
func (r *Reader) open(t *table, next lineReader) (titles []line, below lineReader, err error) {
	lines, stopped := firstLines(next)
	at := r.findHeader(lines)
	broken := stopped != nil && !errors.Is(stopped, io.EOF)
	switch {
	case at < 0 && broken && (t.sheetName == "" || reading.IsLimit(stopped)):
		return nil, nil, stopped
	case at < 0 && len(lines) == 0:
		return nil, nil, t.place(line{}, wholeLine, "").Errorf("%w: it has no header and no documents", reading.ErrNoID)
	case at < 0:
		widest := slices.MaxFunc(lines, func(a, b line) int { return a.filled() - b.filled() })
		missing := &reading.MissingID{Cause: r.missingID(widest.headings()), Texts: textsBelow(widest, lines), OfTable: true}
		return nil, nil, t.place(widest, wholeLine, "").Wrap(missing)
	}
	if err := r.plan(t, lines[at].headings()); err != nil {
		return nil, nil, t.place(lines[at], wholeLine, "").Wrap(err)
	}
	return lines[:at], resume(lines[at+1:], stopped, next), nil
}

// resume returns a reader of the lines that were read ahead, then of what stopped that, then of the rest.
func resume(ahead []line, stopped error, next lineReader) lineReader {
	return func() (line, error) {
		switch {
		case len(ahead) > 0:
			ln := ahead[0]
			ahead = ahead[1:]
			return ln, nil
		case stopped == nil:
			return next()
		}
		err := stopped
		if !errors.Is(err, io.EOF) {
			stopped = nil
		}
		return line{}, err
	}
}

func (r *Reader) noteTitles(titles []line) {
	for _, title := range titles {
		text := strings.Join(strings.Fields(strings.Join(title.headings(), " ")), " ")
		if !strings.HasPrefix(text, "sep=") {
			r.notes.Add(linesIgnored, text)
		}
	}
}

// textsBelow returns what some lines have under each heading of a header among them.
func textsBelow(header line, lines []line) map[string][]string {
	texts := map[string][]string{}
	headings := header.headings()
	for _, ln := range lines {
		for position, text := range ln.headings()[:min(len(ln.cells), len(headings))] {
			if ln.number > header.number && text != "" {
				texts[headings[position]] = append(texts[headings[position]], text)
			}
		}
	}
	return texts
}

func (o *Options) missingID(headings []string) error {
	wanted := `"id" or "document"`
	likeliest := ""
	if o.IDKey != "" {
		wanted = reading.Quote(o.IDKey)
		likeliest = fault.Nearest(o.IDKey, headings)
	}
	cure := "`idKey` names the one with the ids; if there is none, add a column \"id\" that names each line's document"
	if likeliest != "" {
		cure = "if the ids are in " + reading.Quote(likeliest) + ", set `idKey` to " + reading.Quote(likeliest)
	}
	return fmt.Errorf("%w: no column is headed %s; the columns are %s, and %s", reading.ErrNoID, wanted, listHeadings(headings), cure)
}

// indexHeadings are those that a data frame gives its index when it has no name.
var indexHeadings = []string{"Unnamed: 0", "__index_level_0__"}

// plan gives each column its meaning.
func (r *Reader) plan(t *table, headings []string) error {
	t.headings = headings
	t.idColumn, t.idPath = r.findID(headings)
	t.long = r.longColumns(headings)
	t.unused = make([]bool, len(headings))
	t.columns = make([]*column, len(headings))
	t.sparse = len(headings) > r.NullColumns
	if err := checkRepeats(headings); err != nil {
		return err
	}
	if r.IDKey != "" && (t.idPath != "" || record.SameName(headings[t.idColumn], r.IDKey)) {
		r.notes.Add(reading.IDKeyFound, "")
	}
	for i, heading := range headings {
		name := r.canonicalHeading(heading)
		switch {
		case i == t.idColumn && t.idPath == "", t.long != nil && t.long.uses(i):
		case heading == "", slices.Contains(indexHeadings, heading), t.long != nil && (!r.ofDocument(name) || name == "id"):
			t.unused[i] = true
		default:
			c, err := r.newColumn(name)
			if err != nil {
				return err
			}
			r.noteMapped(c)
			c.position = i
			c.ofDocument = r.ofDocument(name)
			t.columns[i] = c
		}
	}
	t.arrange()
	if r.mayHaveRows(t) {
		t.rows = &rowEvidence{}
	}
	return nil
}

// checkRepeats names the headings that several columns have.
func checkRepeats(headings []string) error {
	columns := map[string]int{}
	var repeated []string
	for _, heading := range headings {
		columns[heading]++
		// A list is the one thing that several columns can fill.
		if columns[heading] == 2 && heading != "" && !strings.HasSuffix(heading, "[]") {
			repeated = append(repeated, heading)
		}
	}
	if repeated == nil {
		return nil
	}
	return fmt.Errorf("two columns are headed %s", listHeadings(repeated))
}

// listHeadings quotes all that a sheet for people has, so that they can be mended in one go.
func listHeadings(headings []string) string {
	const shown = 100
	var quoted []string
	for _, heading := range headings[:min(len(headings), shown)] {
		quoted = append(quoted, reading.Quote(heading))
	}
	if len(headings) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(headings)-shown)
	}
	return strings.Join(quoted, ", ")
}

func (r *Reader) noteMapped(c *column) {
	if c.mapEntry != "" {
		r.notes.Add(reading.NameMapped, c.mapEntry)
	}
}

// ofDocument reports whether a heading is of a column that says something about the document, and has no field.
func (o *Options) ofDocument(name string) bool {
	if o.Predictions {
		return reading.IsRecordKey(name) || reading.IsCost(name) && o.Taxonomy != nil && !o.hasField(name) && !o.hasColumn(name)
	}
	return reading.IsRecordKey(name) || reading.IsMetadata(name) && !o.hasField(name)
}

// hasColumn reports whether a table of the taxonomy has a field of this name.
func (o *Options) hasColumn(name string) bool {
	return slices.ContainsFunc(o.Taxonomy.Groups, func(g *taxonomy.Group) bool { return g.Repeating && o.Taxonomy.Resolve(g.Path, name).Field != nil })
}

// canonicalHeading spells a heading that stands for a key of a record as that key.
func (o *Options) canonicalHeading(heading string) string {
	if o.ValuesAt != "" && record.SameName(heading, o.ValuesAt) {
		return o.ValuesAt
	}
	name := strings.TrimSuffix(heading, "[]")
	for _, key := range reading.RecordKeys {
		if record.SameName(name, key) && !o.hasField(key) {
			return key + heading[len(name):]
		}
	}
	return heading
}

// fieldAt returns the taxonomy's field at a path, or nil.
func (o *Options) fieldAt(path string) *taxonomy.Field {
	if o.Taxonomy == nil {
		return nil
	}
	return o.Taxonomy.FieldAt(path)
}

// groupAt returns the taxonomy's group at a path, or nil.
func (o *Options) groupAt(path string) *taxonomy.Group {
	if o.Taxonomy == nil || path == "" {
		return nil
	}
	return o.Taxonomy.GroupAt(path)
}

func (o *Options) hasField(path string) bool { return o.fieldAt(path) != nil || o.groupAt(path) != nil }
