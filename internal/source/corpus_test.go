package source

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/annotate"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

const longList = "longlist/sources/ifta_return_schedule_001.pdf"

// annotated returns a source file of the corpus and the cells of its annotation that have a value, but for booleans.
func annotated(t testing.TB, name string) (*record.Source, []Cell) {
	corpus := os.Getenv("FIELDSCORE_CORPUS")
	if corpus == "" {
		t.Skip("FIELDSCORE_CORPUS is not set")
	}
	read := func(name string) []byte { return must(os.ReadFile(filepath.Join(corpus, name))) }
	beside := func(folder string) []byte {
		return read(strings.Replace(strings.TrimSuffix(name, filepath.Ext(name)), "sources", folder, 1) + ".json")
	}
	var ix *taxonomy.Index
	var annotation record.Tree
	if name == longList {
		annotation = must(record.FromJSON([]byte(`{"rows": ` + string(beside("truth")) + `}`)))
		inference := taxonomy.NewInference(nil)
		inference.Add(annotation)
		ix = taxonomy.NewIndex(inference.Taxonomy())
	} else {
		annotation = must(record.FromJSON(beside("labels")))
		ix = indexOf(t, "schema.json", beside("schemas"))
	}
	values := annotate.Canonical(annotation, ix).View()
	var cells []Cell
	var add func(field *taxonomy.Field, rows []int)
	add = func(field *taxonomy.Field, rows []int) {
		if tables := field.Group.Tables(); len(rows) < len(tables) {
			table := tables[len(rows)]
			for i := range groupAt(values, table.Parent, rows).Member(table.Name).Items() {
				add(field, append(slices.Clone(rows), i))
			}
		} else if groupAt(values, field.Group, rows).Member(field.Name).HasValue() && field.Type != value.Boolean {
			cells = append(cells, Cell{Index: ix, Annotation: annotation, Field: field, Rows: rows})
		}
	}
	for _, field := range ix.Fields {
		add(field, nil)
	}
	return fileOf(name, read(name)), cells
}

func TestMostAnnotatedValuesOfRealDocumentsAreFound(t *testing.T) {
	for name, least := range map[string]float64{
		"docubench/sources/1ZVqiyJZ.pdf": 1, "docubench/sources/BnftpXVQ.pdf": 1, "docubench/sources/ENoM9faK.pdf": 0.98,
		"docubench/sources/GW7i2xbM.pdf": 1, "docubench/sources/SkD8Lz8o.pdf": 1, "docubench/sources/C7fe2lau.xml": 1,
		"docubench/sources/ZN6HbuKp.csv": 0.7, // its labels have sums that it does not print, and debits without their minus
	} {
		file, cells := annotated(t, name)
		found := 0
		for _, cell := range cells {
			if len(must(Locate(t.Context(), file, "", cell)).Marks) > 0 {
				found++
			} else {
				t.Logf("%s %v: %s", cell.Field.Path, cell.Rows, annotate.Get(cell.Annotation, cell.Index, cell.Field, cell.Rows).JSON())
			}
		}
		t.Logf("%s: %d of %d", name, found, len(cells))
		if len(cells) == 0 || float64(found) < least*float64(len(cells)) {
			t.Errorf("%s: %d of %d values are found", name, found, len(cells))
		}
	}
}

// The list has a line for each row and the columns in the order of the fields, so the likeliest marks must be in that order.
func TestTheCellsOfALongListAreFoundInTheirPlaces(t *testing.T) {
	file, cells := annotated(t, longList)
	cells = slices.DeleteFunc(cells, func(c Cell) bool { return c.Field.Name == "schedule" || c.Rows[0]%7 != 0 }) // printed once a page
	slices.SortStableFunc(cells, func(a, b Cell) int { return a.Rows[0] - b.Rows[0] })
	var last Box
	lastRow := -1
	misplaced := 0
	for _, cell := range cells {
		marks := must(Locate(t.Context(), file, "", cell)).Marks
		if len(marks) == 0 {
			t.Fatalf("%s %v is not found", cell.Field.Path, cell.Rows)
		}
		box := marks[0].Boxes[0]
		box.Top += float64(*marks[0].Page)
		inPlace := box.Top > last.Top+last.Height
		if cell.Rows[0] == lastRow {
			inPlace = math.Abs(box.Top-last.Top) < box.Height && box.Left > last.Left
		}
		if !inPlace {
			t.Logf("%s %v is at %v, after %v", cell.Field.Path, cell.Rows, box, last)
			misplaced++
		}
		last = box
		lastRow = cell.Rows[0]
	}
	t.Logf("%d of %d cells are misplaced", misplaced, len(cells))
	if misplaced > len(cells)/100 {
		t.Fail()
	}
}

func BenchmarkLongList(b *testing.B) {
	file, cells := annotated(b, longList)
	image := func(page, side int) { must(PageImage(b.Context(), file, page, side)) }
	locate := func(i int) { must(Locate(b.Context(), file, "", cells[i*997%len(cells)])) }
	pages := len(must(Pages(b.Context(), file)))
	for name, do := range map[string]func(i int){
		"first page":   func(int) { forget(); image(1, DefaultSide) },
		"another page": func(i int) { image(1+i%pages, DefaultSide+i/pages) },
		"first value":  func(i int) { forget(); locate(i) },
		"next value":   locate,
	} {
		b.Run(name, func(b *testing.B) {
			do(0)
			for i := 1; b.Loop(); i++ {
				do(i)
			}
		})
	}
}
