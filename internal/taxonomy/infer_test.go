package taxonomy

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/record"
)

func infer(t *testing.T, base *Taxonomy, documents ...string) *Inference {
	t.Helper()
	in := NewInference(nil)
	if base != nil {
		in = NewInference(NewIndex(base))
	}
	for _, document := range documents {
		in.Add(tree(t, document))
	}
	return in
}

func TestInference(t *testing.T) {
	for _, c := range []struct{ name, documents, want string }{
		{"types", `{"z": "x", "n": "12.5", "m": "$3", "d": "2024-01-31", "b": true, "zip": "01234", "l": [1, 2]}`,
			"z:text n:number m:money d:date b:boolean zip:text l:number"},
		{"no values", `{"a": null, "b": " ", "c": [], "d": {}, "g": {"e": null}}`, "a:? b:? c:? d:? g{e:?}"},
		{"null, then a table", `{"t": null} | {"t": []} | {"t": [{"a": 1}]}`, "t[a:number]"},
		{"object and list", `{"t": {"a": 1}} | {"t": [{"b": 1}]}`, "t[a:number b:number]"},
		{"lists of lists", `{"t": [[{"a": 1}], [{"a": 2}]], "v": [[1], [2]]}`, "v:number t[a:number]"},
		{"stray scalar", `{"g": "none"} | {"g": {"a": 1}}`, "g{a:number}"},
		{"stray object", `{"g": "x"} | {"g": "y"} | {"g": {"a": 1}}`, "g:text g.a:number"},
		{"stray rows", `{"g": "x"} | {"g": "y"} | {"g": [{"a": 1}]}`, "g:text"},
		{"dots", `{"g.a": 1, "g.b": 2} | {"g": {"a": 3, "G.c": 4}}`, "g{a:number b:number c:number}"},
		{"dots of prose", `{"No.": 1, "Amt. due": 2, "tax": 3, "tax.rate": 4}`, "No.:number Amt. due:number tax:number tax.rate:number"},
		{"spellings", `{"Due Date": 1} | {"due_date": 2} | {"due_date": 3}`, "due_date:number"},
		{"spellings of groups", `{"G": {"A": 1}} | {"g": {"a": 1}} | {"g": {"a": 1}}`, "g{a:number}"},
		{"spellings side by side", `{"a": 1, "A": "x"}`, "a:number A:text"},
		{"anyOf", `{"v": {"anyOf": ["a", "b"]}, "d": {"anyOf": [null, "2024-01-31"]}, "n": {"anyOf": []}, "t": [{"q": [{"anyOf": [1, 2]}]}]}`,
			"v:text d:date n:? t[q:number]"},
		{"anyOf beside another key", `{"g": {"anyOf": [1], "b": 1}}`, "g{anyOf:number b:number}"},
		{"blank keys", `{"": 1, "a": 1, "g": {" ": 1}}`, "a:number g:?"},
		{"sparse order", `{"z": 1, "y": 1, "x": 1, "w": 1} | {"w": 1} | {"w": 1, "z": 1} | {"z": 1, "new": 1, "w": 1}`,
			"z:number y:number new:number x:number w:number"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := infer(t, nil, strings.Split(c.documents, "|")...).Taxonomy()
			equal(t, outline(got), c.want)
			equal(t, got.Validate(0), nil)
		})
	}
}

func TestLaterUploadsOnlyAdd(t *testing.T) {
	var n node
	n.must(t, infer(t, nil, `{"a": "x", "later": null, "t": [], "g": {"b": 1}}`).Taxonomy())
	n.edit(t, Edit{ChangeField: &ChangeField{Path: "a", Name: new("first")}})
	in := infer(t, n.current, `{"A": 5, "Later": "31.01.2024", "t": [{"c": 1}], "G": [{"b": {"x": 1}, "d": true}], "e": 1, "a.f": 1}`)
	n.must(t, in.Taxonomy())
	equal(t, outline(n.current), "first#1:text later#2:date e#6:number a.f#7:number g#4{b#5:number d#8:boolean} t#9[c#10:number]")
	equal(t, fmt.Sprint(in.Paths()), "[{first 1 true} {later 1 true} {t.c 1 false} {g.b 0 true} {g.d 1 false} {e 1 false} {a.f 1 false}]")
}

func TestTooManyKeys(t *testing.T) {
	in, merged := NewInference(nil), NewInference(nil)
	var b record.Builder
	for i := range 2 * maxKeys {
		b.BeginObject()
		b.Key(fmt.Append(nil, "field", i))
		b.Null()
		b.End()
		in.Add(b.Finish(nil))
	}
	equal(t, len(in.root.children), maxKeys)
	merged.Merge(in)
	wantError(t, merged.Taxonomy().Validate(0), fault.LimitExceeded, "`maxFields`")
}

func randomJSON(random *rand.Rand, depth int) string {
	keys := []string{"a", "A", "b", "c", "a.b", "b.c.a", "B_", "c.", ".a", "a. b", "d"}
	scalars := []string{`null`, `1`, `"x"`, `""`, `true`, `"2024-01-31"`, `"1,50"`, `"$2"`}
	var parts []string
	switch shape := random.IntN(4); {
	case depth > 0 && (shape < 2 || depth > 3):
		return scalars[random.IntN(len(scalars))]
	case depth > 0 && shape == 2:
		for range random.IntN(3) {
			parts = append(parts, randomJSON(random, depth+1))
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	for _, i := range random.Perm(len(keys))[:random.IntN(4)] {
		parts = append(parts, fmt.Sprintf("%q:%s", keys[i], randomJSON(random, depth+1)))
	}
	return "{" + strings.Join(parts, ",") + "}"
}

func TestInferenceIgnoresOrderAndSharing(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		var n node
		for range 2 {
			documents := make([]string, 1+random.IntN(6))
			for i := range documents {
				documents[i] = randomJSON(random, 0)
			}
			want := infer(t, n.current, documents...).Taxonomy()
			random.Shuffle(len(documents), func(i, j int) { documents[i], documents[j] = documents[j], documents[i] })
			cut := random.IntN(len(documents))
			in := infer(t, n.current, documents[:cut]...)
			in.Merge(infer(t, n.current, documents[cut:]...))
			if got := in.Taxonomy(); string(got.YAML()) != string(want.YAML()) {
				t.Fatalf("seed %d: %s\n got %s\nwant %s", seed, documents, outline(got), outline(want))
			}
			before := n.current
			if err := n.set(want); err != nil {
				t.Fatalf("seed %d: %s: %v", seed, documents, err)
			}
			if again := infer(t, n.current, documents...).Taxonomy(); !Same(again, n.current) {
				t.Fatalf("seed %d: %s: uploading them again changed\n%s to\n%s", seed, documents, outline(n.current), outline(again))
			}
			ix := indexCopy(n.current)
			for _, f := range indexCopy(before).Fields {
				if now := ix.Field(f.ID); !f.Untyped && (now == nil || now.Path != f.Path || now.Type != f.Type) {
					t.Fatalf("seed %d: %s changed the field %s", seed, documents, f.Path)
				}
			}
		}
	}
}

func BenchmarkInference(b *testing.B) {
	row := `{"sku": "SKU-04009", "name": "steel bracket 88mm", "qty": "14", "unit_price": "5533.59", "amount": "4592.58"}`
	invoice := tree(b, `{"invoice_no": "INV-888598", "po_no": "PO-08271", "issue_date": "2025-08-25", "due_date": "2025-11-13",
		"vendor": "Cedar Relay Ltd", "customer": "Bracket Washer Ltd", "currency": "USD", "subtotal": "2793.67", "tax": "2399.74",
		"total": "1072.92", "items": [`+strings.Repeat(row+",", 9)+row+`]}`)
	in := NewInference(nil)
	b.ReportAllocs()
	for b.Loop() {
		in.Add(invoice)
	}
}
