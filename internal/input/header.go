package input

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// table is what the header of a CSV file or a sheet says about the lines below it.
type table struct {
	file, sheet string
	semicolons  bool // the separator of spreadsheets that write decimal commas

	headings []string
	id       int
	unused   []bool
	columns  []*column // by position; nil where a column holds no field
	top      scope
	long     *longLayout // nil in a wide table
}

// idHeadings are those that an id column is known by, the likeliest first.
var idHeadings = []string{"id", "document id", "doc id", "document", "doc", "document name", "file name", "file"}

func isIDHeading(name string) bool {
	return slices.ContainsFunc(idHeadings, func(h string) bool { return sameName(name, h) })
}

// findColumn returns the position of the first of names that is a heading, or -1.
func findColumn(headings []string, names ...string) int {
	for _, name := range names {
		if i := slices.Index(headings, name); i >= 0 {
			return i
		}
		if i := slices.IndexFunc(headings, func(h string) bool { return sameName(h, name) }); i >= 0 {
			return i
		}
	}
	return -1
}

func headingsOf(ln line) []string {
	headings := make([]string, len(ln.cells))
	for i, c := range ln.cells {
		headings[i] = NormalizeID(string(c.text))
	}
	return headings
}

func (s *settings) idColumn(headings []string) int {
	var names []string
	if s.IDKey != "" {
		names = append(names, s.IDKey)
	}
	if s.hasField("id") || s.longColumns(headings) != nil {
		return findColumn(headings, slices.Concat(names, idHeadings[1:], idHeadings[:1])...)
	}
	return findColumn(headings, append(names, idHeadings...)...)
}

// headerDepth is how many lines may be searched for the header.
const headerDepth = 50

// findHeader returns the position of the header among the first lines of a table, or -1. It is the first line with
// an id column, unless that is much narrower than the table, as is "Document: invoices" in a title.
func (s *settings) findHeader(lines []line) int {
	found := -1
	for i, ln := range lines {
		if s.idColumn(headingsOf(ln)) < 0 {
			continue
		}
		if !slices.ContainsFunc(lines[i:], func(below line) bool { return below.filled() > ln.filled()+1 }) {
			return i
		}
		if found < 0 || ln.filled() > lines[found].filled() {
			found = i
		}
	}
	return found
}

// openTable reads up to the header and completes t by it. The reader that it returns goes on below the header.
func (l *loader) openTable(t *table, next lineReader) (lineReader, error) {
	var lines []line
	var stopped error
	for size := 0; len(lines) < headerDepth && size < batchSize && stopped == nil; {
		var ln line
		if ln, stopped = next(); stopped == nil {
			lines = append(lines, ln.clone())
			for _, c := range ln.cells {
				size += len(c.text)
			}
		}
	}
	at := l.findHeader(lines)
	switch {
	case at < 0 && stopped != nil && !errors.Is(stopped, io.EOF) && (t.sheet == "" || isLimit(stopped)):
		return nil, stopped
	case at < 0 && len(lines) == 0:
		return nil, t.place(line{}, -1, "").errorf("%w: it has no header and no documents", errNoID)
	case at < 0:
		widest := slices.MaxFunc(lines, func(a, b line) int { return a.filled() - b.filled() })
		headings, wanted := headingsOf(widest), `"id" or "document"`
		if l.IDKey != "" {
			wanted = quote(l.IDKey)
		}
		return nil, t.place(widest, -1, "").errorf("%w: no column is headed %s; the columns are %s, and --id-key names the one with the ids%s",
			errNoID, wanted, list(headings), fault.DidYouMean(l.IDKey, headings))
	}
	header := lines[at]
	if err := l.plan(t, headingsOf(header)); err != nil {
		return nil, t.place(header, -1, "").wrap(err)
	}
	for _, title := range lines[:at] {
		if text := strings.Join(strings.Fields(strings.Join(headingsOf(title), " ")), " "); !strings.HasPrefix(text, "sep=") {
			l.notes.add(linesIgnored, text)
		}
	}
	lines = lines[at+1:]
	return func() (ln line, err error) {
		switch {
		case len(lines) > 0:
			ln, lines = lines[0], lines[1:]
		case stopped == nil:
			return next()
		case errors.Is(stopped, io.EOF):
			err = stopped
		default:
			err, stopped = stopped, nil
		}
		return ln, err
	}, nil
}

// plan gives each column its meaning.
func (l *loader) plan(t *table, headings []string) error {
	t.headings, t.id, t.long = headings, l.idColumn(headings), l.longColumns(headings)
	t.unused, t.columns = make([]bool, len(headings)), make([]*column, len(headings))
	seen, fields := map[string]bool{}, 0
	for i, heading := range headings {
		// A list is the one thing that several columns can fill.
		if seen[heading] && heading != "" && !strings.HasSuffix(heading, "[]") {
			return fmt.Errorf("two columns are headed %s", quote(heading))
		}
		seen[heading] = true
		name := l.canonicalHeading(heading)
		switch {
		case i == t.id || t.long != nil && t.long.uses(i):
			continue
		case heading == "" || i == 0 && heading == "Unnamed: 0", t.long != nil && (!isRecordKey([]byte(name)) || name == "id"):
			t.unused[i] = true
			continue
		}
		c, err := l.newColumn(name)
		if err != nil {
			return err
		}
		if c.steps[len(c.steps)-1].label < 0 && !isRecordKey([]byte(name)) && !slices.ContainsFunc(c.steps, func(s step) bool { return s.label > 0 }) {
			if fields++; fields > l.Limits.MaxFields {
				return l.Limits.fieldsError()
			}
		}
		c.position, t.columns[i] = i, c
		t.top.insert(c, c.steps)
	}
	return nil
}

// canonicalHeading spells a heading that stands for a key of a record as that key.
func (s *settings) canonicalHeading(heading string) string {
	if s.ValuesAt != "" && sameName(heading, s.ValuesAt) {
		return s.ValuesAt
	}
	for _, key := range recordKeys {
		if name := strings.TrimSuffix(heading, "[]"); sameName(name, key) && !s.hasField(key) {
			return key + heading[len(name):]
		}
	}
	return heading
}

// continues reports whether a line without an id can belong to the document above: it adds only to its rows.
func (t *table) continues(ln line) bool {
	return !slices.ContainsFunc(t.top.columns, func(c *column) bool { return !ln.cell(c.position).blank() })
}

// fieldAt returns the taxonomy's field at a path, or nil.
func (s *settings) fieldAt(path string) *taxonomy.Field {
	if s.Taxonomy == nil {
		return nil
	}
	return s.Taxonomy.FieldAt(path)
}
