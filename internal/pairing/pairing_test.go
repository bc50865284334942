package pairing_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/pairing"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

func tree(t *testing.T, text string) record.Tree {
	t.Helper()
	parsed, err := record.FromJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func index(t *testing.T, yaml string) *taxonomy.Index {
	t.Helper()
	parsed, err := taxonomy.Parse("taxonomy", []byte(yaml))
	if err != nil {
		t.Fatal(err)
	}
	return taxonomy.NewIndex(parsed)
}

func TestIDPatterns(t *testing.T) {
	known := pairing.KnownOf([]string{"inv_1", "inv_1_b", "größe 2"})
	for form, want := range map[string]string{
		"%s_ocr_gpt5_predicted.json": `^(.*)_ocr_`,
		"out/%s.pdf.json":            `^(.*)\.pdf\.`,
		"pred-%s.json":               `^pred-(.*)\.json$`,
		"run/%s/result.json":         `([^/]+)/result\.json$`,
		"%s.json":                    ``,
	} {
		clues := &input.Clues{}
		for _, id := range known.Some {
			clues.Files = append(clues.Files, fmt.Sprintf(form, id))
		}
		got, found := pairing.IDs(clues, known)
		if !found || got.IDPattern != want {
			t.Errorf("%s: got %q, want %q", form, got.IDPattern, want)
		}
	}
	for _, ids := range [][]string{{"receipt-1", "xinv_1"}, {"inv_1 page 1", "inv_1 page 2"}} {
		got, found := pairing.IDs(&input.Clues{IDs: ids}, known)
		ofText, _ := input.IDFinder(got.IDPattern)
		if found && ofText(ids[0]) == ofText(ids[1]) || found && ids[0] == "receipt-1" {
			t.Errorf("%q gave %+v", ids, got)
		}
	}
}

func TestAProposedPatternGivesBackEveryID(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 300 {
		stem := pick("inv-", "doc_", "a.b", "請求 ", "(x)")
		before := pick("", "gpt_", "a+b.", "[v2] ", "s3:")
		after := pick("", "_out", ".pdf", " (1)", "_ocr_m-4.1", "$x")
		var ids []string
		clues := &input.Clues{}
		for i := range 2 + random.IntN(20) {
			ids = append(ids, fmt.Sprint(stem, 100+i))
			clues.IDs = append(clues.IDs, before+ids[i]+after)
		}
		got, _ := pairing.IDs(clues, pairing.KnownOf(ids))
		ofText, _ := input.IDFinder(got.IDPattern)
		for i, id := range ids {
			if ofText(clues.IDs[i]) != id || ofText(id) != id {
				t.Fatalf("%q does not take %q from %q, or changes it", got.IDPattern, id, clues.IDs[i])
			}
		}
	}
}

func proposeNames(t *testing.T, ix *taxonomy.Index, documents ...[2]string) []string {
	t.Helper()
	keys := pairing.NewKeys()
	for _, d := range documents {
		keys.Add(ix, tree(t, d[1]))
	}
	names := pairing.NewNames(keys)
	if names == nil {
		return nil
	}
	for _, d := range documents {
		names.Add(ix, tree(t, d[0]), tree(t, d[1]))
	}
	return names.Entries()
}

func TestNamesGoByValues(t *testing.T) {
	ix := index(t, "fields: [total, net, due, paid, pages, vendor name]\ngroups: [{name: items, repeating: true, fields: [miles]}]")
	const annotated = `{"total": %d.5, "net": %d, "due": "2024-03-1%d", "paid": true, "pages": 1, "items": [{"miles": "2473%[3]d"}]}`
	const given = `{"net sum": "$%d.50", "Brutto": "%d,00", "date": "March 1%d, 2024", "signed": true, "version": 1, "vendor names": "Elm", "lines": [{"km": "24,73%[3]d"}]}`
	var documents [][2]string
	for i := range 4 {
		documents = append(documents, [2]string{fmt.Sprintf(annotated, 11+i, 71+i, i), fmt.Sprintf(given, 11+i, 71+i, i)})
	}
	want := []string{"net sum=total", "Brutto=net", "date=due", "vendor names=vendor name", "lines.km=items.miles"}
	if got := proposeNames(t, ix, documents...); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestShuffledColumnsAreFoundDespiteErrors(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	ix := index(t, "fields: [f0, f1, f2, f3, f4, f5]")
	for range 50 {
		order := random.Perm(6)
		var documents [][2]string
		for range 40 {
			var annotated, given []string
			for column, field := range order {
				value := random.IntN(500)
				annotated = append(annotated, fmt.Sprintf(`"f%d": %d`, field, value))
				if random.IntN(6) == 0 {
					value = random.IntN(500)
				}
				given = append(given, fmt.Sprintf(`"column %d": %d`, column, value))
			}
			documents = append(documents, [2]string{"{" + strings.Join(annotated, ",") + "}", "{" + strings.Join(given, ",") + "}"})
		}
		var want []string
		for column, field := range order {
			want = append(want, fmt.Sprintf("column %d=f%d", column, field))
		}
		if got := proposeNames(t, ix, documents...); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestPlaces(t *testing.T) {
	ix := index(t, "fields: [total, status]\ngroups: [{name: rows, repeating: true, fields: [qty]}]")
	for values, want := range map[string]string{
		`{"meta": {"status": "ok"}, "result": {"fields": {"total": 1, "status": 2}}}`: "result.fields",
		`{"choices": [{"message": {"content": "Here: {\"total\": 1}"}}]}`:             "choices[0].message.content",
		`{"messages": [{"content": "Extract"}, {"content": "{\"total\": 1}"}]}`:       "messages[-1].content",
		`{"data": [{"qty": 1}, {"qty": 2}]}`:                                          "data",
		`{"other": {"key": 1}}`:                                                       "",
	} {
		var places pairing.Places
		places.Add(ix, &record.Record{Values: tree(t, values)})
		if got := places.Best(); got != want {
			t.Errorf("%s: got %q, want %q", values, got, want)
		}
	}
}
