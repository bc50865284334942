package input

import (
	"encoding/csv"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// cellOf is a scalar of a document, with the rows that it lies in.
type cellOf struct {
	path string // with [] after each table
	rows []string
	record.View
}

func cellsOf(v record.View, path string, rows []string) (cells []cellOf) {
	if v.IsAnyOf() {
		return []cellOf{{path, rows, record.TextView(string(v.JSON()))}}
	}
	for key, member := range v.Members() {
		cells = append(cells, cellsOf(member, taxonomy.Join(path, string(key)), rows)...)
	}
	for i, item := range v.Items() {
		if item.Is(record.Object) {
			cells = append(cells, cellsOf(item, path+"[]", append(slices.Clip(rows), fmt.Sprint(i+1)))...)
		} else {
			cells = append(cells, cellsOf(item, path, rows)...)
		}
	}
	if !v.Is(record.Object) && !v.Is(record.Array) {
		cells = append(cells, cellOf{path, rows, v})
	}
	return cells
}

// longRows writes records with a line for each value, leaving it to the reader to tell which groups repeat.
func longRows(all []*record.Record) [][]string {
	rows := [][]string{{"document", "field", "row", "value"}}
	for _, r := range all {
		for _, c := range cellsOf(r.Values.View(), "", nil) {
			rows = append(rows, []string{r.ID, strings.ReplaceAll(c.path, "[]", ""), strings.Join(c.rows, "."), c.String()})
		}
	}
	return rows
}

// wideRows writes records that have no table in a table. The values of a list get a column each.
func wideRows(all []*record.Record) [][]string {
	rows := [][]string{{"id"}}
	for _, r := range all {
		first, lists := len(rows), map[string]int{}
		for _, c := range cellsOf(r.Values.View(), "", nil) {
			line := first
			if len(c.rows) > 0 {
				must(fmt.Sscan(c.rows[0], &line))
				line += first - 1
			}
			key := fmt.Sprint(c.path, c.rows)
			if lists[key]++; lists[key] > 1 {
				c.path += fmt.Sprintf("[%d]", lists[key])
			}
			if !slices.Contains(rows[0], c.path) {
				rows[0] = append(rows[0], c.path)
			}
			for len(rows) <= line {
				rows = append(rows, []string{r.ID})
			}
			column := slices.Index(rows[0], c.path)
			rows[line] = append(rows[line], make([]string, max(0, column+1-len(rows[line])))...)
			rows[line][column] = c.String()
		}
	}
	return rows
}

func asCSV(rows [][]string, separator rune) string {
	var out strings.Builder
	w := csv.NewWriter(&out)
	w.Comma = separator
	must(0, w.WriteAll(rows))
	return out.String()
}

func asWorkbook(rows [][]string) string {
	cells := make([][]any, len(rows))
	for i, row := range rows {
		for _, text := range row {
			cells[i] = append(cells[i], text)
		}
	}
	return workbookOf(cells)
}

// inEveryForm writes records as files, by name.
func inEveryForm(all []*record.Record) map[string]string {
	var lines []string
	files := map[string]string{}
	for _, r := range all {
		lines = append(lines, string(r.AppendJSON(nil)))
		files[r.ID+".json"] = string(r.Values.JSON())
	}
	return map[string]string{
		"lines.jsonl": strings.Join(lines, "\n"), "list.json.gz": gzipped("[" + strings.Join(lines, ",\n") + "]"), "folder.zip": zipped(files),
		"long.csv": asCSV(longRows(all), ','), "long.xlsx": asWorkbook(longRows(all)),
		"wide.csv": asCSV(wideRows(all), ';'), "wide.tsv": asCSV(wideRows(all), '\t'), "wide.xlsx": asWorkbook(wideRows(all)),
		"long.parquet": asParquet(longRows(all)), "wide.parquet": asParquet(wideRows(all)),
	}
}

func randomRecords(random *rand.Rand) (all []*record.Record) {
	pieces := []string{"bolt", "id", "total", "007", "é", "請求", "😀", ",", ";", "\t", "|", `"`, "\n", " ", "=1+1", "[", "{", `\`, "'"}
	var b record.Builder
	fields := func(names ...string) {
		random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		for _, name := range names[:1+random.IntN(len(names))] {
			b.Key([]byte(name))
			text := ""
			for range random.IntN(4) {
				text += pieces[random.IntN(len(pieces))]
			}
			if random.IntN(10) > 0 {
				b.String([]byte(text))
				continue
			}
			b.BeginObject()
			b.Key([]byte(record.AnyOf))
			b.BeginArray()
			b.String([]byte(text + "x"))
			b.Null()
			b.End()
			b.End()
		}
	}
	for id := range 1 + random.IntN(6) {
		b.BeginObject()
		fields("number", "Due date", "größe")
		b.Key([]byte("vendor"))
		b.BeginObject()
		fields("name", "city")
		b.End()
		for _, table := range []string{"items", "taxes"} {
			b.Key([]byte(table))
			b.BeginArray()
			for range random.IntN(4) {
				b.BeginObject()
				fields("name", "qty", "id")
				b.End()
			}
			b.End()
		}
		b.End()
		all = append(all, &record.Record{ID: fmt.Sprint("doc ", id), Values: b.Finish(nil)})
	}
	return all
}

func TestEveryFormGivesTheSameRecords(t *testing.T) {
	for seed := range uint64(40) {
		all := randomRecords(rand.New(rand.NewPCG(seed, 0)))
		forms := inEveryForm(all)
		for _, name := range slices.Sorted(maps.Keys(forms)) {
			spool, err := upload(t, name, forms[name], Options{})
			if err != nil || spool.Len() != len(all) {
				t.Fatalf("seed %d, %s: %v\n%s", seed, name, err, forms[name])
			}
			for i, got := range records(spool) {
				if want := all[i]; got.ID != want.ID || got.Values.Hash() != want.Values.Hash() {
					t.Fatalf("seed %d, %s: got\n%s\nwant\n%s", seed, name, got.AppendJSON(nil), want.AppendJSON(nil))
				}
			}
			spool.Close()
		}
	}
}
