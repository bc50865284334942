package taxonomy

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/fieldscore/fieldscore/internal/fault"
)

const sample = `instructions: "Invoices, in € \U0001F4B6."
defaults:
  emptyValues: [N/A, "null"]
fields:
  - {name: total, type: money, tolerance: 0.01, decimalSeparator: ','}
  - name: status
    type: choice
    choices:
      - {value: paid, aliases: [settled]}
      - {value: "007"}
groups:
  - name: items
    repeating: true
    fields:
      - {name: name, type: text, ignoreCase: true}
`

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	const asJSON = "{\n\t\"instructions\": \"Invoices, in \\u20ac \\ud83d\\udcb6.\", \"defaults\": {\"emptyValues\": [\"N\\/A\", \"null\"]},\n" + `
		"fields": [{"name": "total", "type": "MONEY", "tolerance": 1e-2, "decimalSeparator": ",", "aliases": null},
		{"name": "status", "choices": [{"value": "paid", "aliases": ["settled"]}, "007"]}],
		"groups": [{"name": "items", "repeating": true, "fields": [{"name": "name", "ignoreCase": true}]}]}`
	for name, text := range map[string]string{
		"clean":        sample,
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"UTF-16":       utf16,
		"markers":      "# comment\n---\n" + sample + "---\n",
		"t.json":       "\ufeff" + asJSON,
		"unnamed JSON": asJSON,
		"loose": strings.NewReplacer("money", "Money", "ignoreCase: true", "ignore_case: yes", `{value: "007"}`, "007",
			`"null"`, "null", "[settled]", "settled").Replace(sample),
		"merge": strings.Replace(sample, "type: text, ignoreCase: true", "<<: {type: date, ignoreCase: true}, type: text", 1),
	} {
		t.Run(name, func(t *testing.T) {
			got, err := Parse(name, []byte(text))
			if err != nil {
				t.Fatal(err)
			}
			equal(t, string(got.YAML()), sample)
		})
	}
}

func TestBadFiles(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"t.yaml", "", "t.yaml: the file is empty"},
		{"t.yaml", "- a\n- b", "found a list"},
		{"t.yaml", "instructions: x", "describes no fields"},
		{"t.yaml", "fields: [caf\xe9]", "not valid UTF-8"},
		{"t.yaml", "fields: [a]\n---\nfields: [b]", "line 3: a second YAML document"},
		{"t.yaml", "fields:\n\t- a", "line 2: not valid YAML"},
		{"t.yaml", "fields:\n  - name: a\n\ttype: text", "line 3 is indented with a tab"},
		{"t.yaml", "```yaml\nfields: [a]\n```", "Markdown fence on line 1"},
		{"t.yaml", "instructions:\u00a0x\nfields: [a]", "line 1 has a no-break space"},
		{"t.yaml", "feilds: [a]", `line 1: a taxonomy has no key "feilds"; did you mean "fields"?`},
		{"t.yaml", "fields:\n  - name: a\n    ignoreCas: true", `line 3: a field has no key "ignoreCas"; did you mean "ignoreCase"?`},
		{"t.yaml", "fields:\n  - {name: a, description: x}", `did you mean "instructions"?`},
		{"t.yaml", "fields:\n  - {name: a, instructions: The sum, with tax.}", "needs quotes"},
		{"t.yaml", "fields:\n  - {name: a, type: mony}", `line 2: there is no type "mony"`},
		{"t.yaml", "fields:\n  - {name: a, type: string}", `did you mean "text"?`},
		{"t.yaml", "fields:\n  - {name: a, name: b}", `"name" appears twice`},
		{"t.yaml", "fields: {a: text}", `"fields" must be a list`},
		{"t.yaml", "fields:\n  - a\n  - {type: text}", "line 3: a field in the document has no name"},
		{"t.yaml", "fields: [g.a]\ngroups:\n  - {name: g, fields: [a]}", `line 3: two fields or groups have the path "g.a"`},
		{"t.yaml", "fields: [g.a]\ngroups: [{name: g, repeating: true}]", `leads into the table "g"`},
		{"t.yaml", "fields: [{name: a, id: 1}, {name: b, id: 1}]", "both have the id 1"},
		{"t.yaml", "fields: [{name: a, id: abc}]", "an id is a number"},
		{"t.yaml", "fields: [{name: a, aliases: [b]}, b]", `the alias "b" of field "a" also names the field "b"`},
		{"t.yaml", "fields: [{name: a, aliases: [c]}, {name: b, aliases: [c]}]", `the alias "c" of field "b"`},
		{"t.yaml", "fields:\n  - {name: a, type: choice}", `line 2: field "a": a field of type choice needs choices`},
		{"t.yaml", "fields: [{name: a, similarity: 80}]", "similarity"},
		{"t.yaml", "fields: [{name: a, tolerance: NaN}]", "expected a number"},
		{"t.yaml", "defaults: {dateOrder: YDM}\nfields: [a]", "defaults: "},
		{"t.yaml", "fields:\n- {name: a, remove: ['(x']}", `line 2: field "a": the pattern "(x" of remove is no regular expression`},
		{"t.yaml", "fields:\n- {name: a, valueAliases: {Diesel: [DI]}}", "line 2: valueAliases must be a list such as"},
		{"t.yaml", "fields:\n- {name: a, valueAliases: [Diesel, DI]}", "line 2: valueAliases must be a list such as"},
		{"t.yaml", "groups: [{name: g, repeating: maybe}]", "expected true or false"},
		{"t.json", "{\n\"fields\": [\n{\"name\": \"a\"},\n]}", "not valid JSON"},
		{"t.json", "{\n\"fields\": [\n{\"nme\": \"a\"}]}", `t.json, line 3: a field has no key "nme"`},
		{"t.json", "{\"id\": 1}\n{\"id\": 2}", "line 2: a second JSON value"},
		{"t.json", `{"fields": [`, "not valid JSON"},
		{"t.json", `{"properties": {"a": {"$ref": "#"}}}`, "leads back to a schema that contains it"},
		{"t.json", `{"$ref": "#/$defs/a", "$defs": {"a": {"$ref": "#/$defs/b"}, "b": {"items": {"$ref": "#/$defs/a"}}}}`, "leads back"},
		{"t.json", `{"properties": {"a": {"$ref": "#/$defs/b"}}}`, "points to nothing"},
		{"t.json", `{"properties": {"a": {"$ref": "other.json#/b"}}}`, "outside this file"},
		{"t.json", `{"properties": {"a": {"type": "date"}}}`, `no type "date"`},
		{"t.json", `{"type": "array", "items": {"type": "string"}}`, "describes no fields"},
	} {
		t.Run(c.want, func(t *testing.T) {
			_, err := Parse(c.name, []byte(c.text))
			wantError(t, err, fault.BadInput, c.want)
		})
	}
}

func TestSmallFilesThatMultiply(t *testing.T) {
	anchors, refs := "groups:\n  - &g0 {name: a, fields: [x]}\n", `{"$ref": "#/$defs/d40", "$defs": {"d0": {}`
	for i := 1; i <= 40; i++ {
		anchors += fmt.Sprintf("  - &g%d {name: a%[1]d, groups: [*g%d, *g%[2]d]}\n", i, i-1)
		refs += fmt.Sprintf(`, "d%d": {"properties": {"a": {"$ref": "#/$defs/d%d"}, "b": {"$ref": "#/$defs/d%[2]d"}}}`, i, i-1)
	}
	for _, text := range []string{
		anchors, refs + "}}", "groups: [&g {name: a, groups: [*g]}]", "fields: [&f {<<: *f}]", "fields: [a" + strings.Repeat(".", 500) + "]",
	} {
		_, err := Parse("t", []byte(text))
		wantError(t, err, fault.LimitExceeded)
	}
}

func TestFieldLimit(t *testing.T) {
	three := parse(t, "{fields: [a, b], groups: [{name: g, fields: [c]}]}")
	equal(t, three.Validate(3), nil)
	wantError(t, three.Validate(2), fault.LimitExceeded, "3 fields", "`maxFields`")
}

const shapedMatching = `defaults:
  remove: [^<b>]
fields:
  - {name: unit, type: text, remove: ['(?i)^unit ', " \\(\\d+\\)$"], compareAs: number, strictDigits: true}
  - {name: whole, type: text, remove: [], valueAliases: []}
  - name: fuel
    type: text
    valueAliases:
      - {value: Diesel, aliases: [DI, "007", "null"]}
`

func TestPatternsAndAliasesGoOutAndComeBack(t *testing.T) {
	parsed := parse(t, shapedMatching)
	equal(t, string(parsed.YAML()), shapedMatching)
	ix := NewIndex(parsed)
	equal(t, len(ix.Rule(ix.FieldAt("whole")).Options.Remove), 0)
	equal(t, ix.Rule(ix.FieldAt("fuel")).Options.Remove[0], "^<b>")
	changes := Diff(parsed, parse(t, strings.Replace(shapedMatching, "<b>", "<i>", 1)))
	equal(t, changes[0].Description, `Changed the default options from {"remove":["^<b>"]} to {"remove":["^<i>"]}`)
	equal(t, len(Diff(parsed, parse(t, strings.Replace(shapedMatching, "DI, ", "", 1)))), 1)
}

func TestJSONSchema(t *testing.T) {
	const row = `{"properties": {"a": {"type": "integer"}}}`
	for _, c := range []struct{ schema, want string }{
		{`{"properties": {"z": {"type": ["string", "null"], "format": "date"}, "n": {"anyOf": [{"type": "null"}, {"type": "number"}, {"type": "string"}]},
			"b": {"type": "boolean"}, "l": {"type": "array", "items": {"type": "number"}}, "any": true, "never": false, "o": {"type": "object"}}}`,
			"z:date n:number b:boolean l:number any:text o:text"},
		{`{"properties": {"e": {"type": ["string", "null"], "enum": ["x", "", null]}, "c": {"oneOf": [{"const": "x"}, {"const": "y"}]},
			"open": {"anyOf": [{"enum": ["x"]}, {"type": "string"}]}, "n": {"enum": [1, 2]}, "case": {"enum": ["m", "M"]}}}`,
			"e:choice c:choice open:text n:number case:text"},
		{`{"properties": {"g": {"$ref": "#/$defs/a~1b%20c"}, "t": {"anyOf": [{"type": "array", "items": {"$ref": "#/properties/g"}}, {"type": "null"}]}},
			"$defs": {"a/b c": ` + row + `}}`, "g{a:number} t[a:number]"},
		{`{"allOf": [` + row + `, {"properties": {"a": {"minimum": 0}, "fields": {}}}]}`, "a:number fields:text"},
		{`{"properties": {"g": {"$ref": "#row"}}, "$defs": {"x": {"$anchor": "row", "properties": {"a": {}}}}}`, "g{a:text}"},
		{`{"properties": {"g": {"properties": {"g.a": {}}}}}`, "g{a:text}"},
		{`{"type": "array", "items": ` + row + `}`, "rows[a:number]"},
		{`{"type": "json_schema", "json_schema": {"name": "x", "strict": true, "schema": ` + row + `}}`, "a:number"},
		{`{"name": "x", "schema_definition": {"$ref": "#/definitions/r", "definitions": {"r": ` + row + `}}}`, "a:number"},
		{"type: object\nproperties:\n  a: {type: [number, null]}", "a:number"},
	} {
		equal(t, outline(parse(t, c.schema)), c.want)
	}
	described := parse(t, `{"description": "All.", "properties": {"a": {"$ref": "#/$defs/a", "description": "Here."}, "b": {"$ref": "#/$defs/a"}},
		"$defs": {"a": {"description": "Shared.", "enum": ["x", "y"]}}}`)
	equal(t, described.Instructions+described.Fields[0].Instructions+described.Fields[1].Instructions, "All.Here.Shared.")
	equal(t, showChoices(described.Fields[1].Choices), `"x", "y"`)
}

func TestIXP(t *testing.T) {
	got := parse(t, `{"Result": "Success", "Data": {"entity_defs": [
		{"id": "t1", "name": "Text", "inherits_from": []},
		{"id": "t2", "name": "Money", "inherits_from": ["0000000000000006"]},
		{"id": "t3", "name": "State", "inherits_from": ["0000000000000045"], "rules": {"choices": [{"name": "Paid", "values": ["paid", "settled"]}]}}],
		"label_groups": [{"instructions": "All.", "label_defs": [
		{"name": "Invoice > Lines", "instructions": "Rows.", "moon_form": [{"name": "Net", "id": "t2"}, {"name": "No.", "field_type_id": "t1"}]},
		{"name": "Payment", "moon_form": [{"name": "State", "kind": "State"}]}]}]}}`)
	equal(t, outline(got), "Invoice{Lines[Net:money No.:text]} Payment[State:choice]")
	equal(t, got.Instructions+got.Groups[0].Groups[0].Instructions, "All.Rows.")
	equal(t, showChoices(got.Groups[1].Fields[0].Choices), `"Paid" ("settled")`)
}

func TestForLists(t *testing.T) {
	equal(t, IsList(tree(t, `{"rows": [{"a": 1}]}`)), true)
	equal(t, IsList(tree(t, `{"rows": [], "a": 1}`)), false)
	equal(t, IsList(nil), false)
	wrapped := parse(t, "fields: [a]").ForLists()
	equal(t, outline(wrapped), "rows[a:text]")
	equal(t, outline(wrapped.ForLists()), "rows[a:text]")
	named := parse(t, "groups: [{name: claims, repeating: true, fields: [a]}]").ForLists()
	equal(t, NewIndex(named).FieldAt("rows.a").Path, "claims.a")
}

// Corpus returns a path in the folder of public data, or skips the test.
func Corpus(t *testing.T, path string) string {
	t.Helper()
	folder := os.Getenv("FIELDSCORE_CORPUS")
	if folder == "" {
		t.Skip("FIELDSCORE_CORPUS is not set")
	}
	return filepath.Join(folder, path)
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestCorpusIXP(t *testing.T) {
	got := parse(t, read(t, Corpus(t, "services/uipath/taxonomy.json")))
	equal(t, outline(got), "Invoice Header[Invoice Number:text Invoice Date:date Vendor Name:text Vendor Address:text Bill-To Name:text "+
		"Bill-To Address:text Subtotal:money Tax Amount:money Total Amount:money Payment Terms:text PO Number:text]")
	equal(t, Same(got, parse(t, string(got.YAML()))), true)
}

func TestCorpusSchemas(t *testing.T) {
	for file, types := range map[string]map[string]string{
		"credit_agreement-schema.json": {
			"parties.lenders": "text", "terms.loan_commitment.amount": "number", "terms.beneficial_ownership_certification_required": "boolean",
		},
		"10kq-schema.json": {
			"meta.report_period_end_date": "date", "balance_sheet.cash.value": "number", "income_statement.revenue_growth.comparison_type": "choice",
		},
	} {
		got := parse(t, read(t, Corpus(t, "nested/"+file)))
		equal(t, Same(got, parse(t, string(got.YAML()))), true)
		ix := NewIndex(got)
		for path, want := range types {
			equal(t, fieldMember(ix.FieldAt(path)).shape(), want)
			equal(t, ix.FieldAt(path).Instructions != "", true)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add(shapedMatching)
	f.Add(`{"properties": {"a": {"anyOf": [{"$ref": "#/$defs/a"}, {"enum": ["x"]}]}}, "$defs": {"a": {"items": {"properties": {"b": {}}}}}}`)
	f.Add(`{"label_groups": [{"label_defs": [{"name": "A > B", "moon_form": [{"name": "x"}]}]}]}`)
	f.Add("fields: [&a {name: a.b, aliases: [c, d.e], instructions: \" x\\n\"}]\ngroups: [{name: g, repeating: true, aliases: [h], fields: [*a]}]")
	f.Fuzz(func(t *testing.T, text string) {
		first, err := Parse("t", []byte(text))
		if err != nil {
			equal(t, fault.Is(err, fault.Internal), false)
			return
		}
		if changes := Diff(first, parse(t, string(first.YAML()))); len(changes) > 0 {
			t.Errorf("printing changed it: %q", changes)
		}
		ix := NewIndex(first)
		for _, m := range ix.members() {
			equal(t, m.is(ix.Resolve("", m.path)) && m.is(ix.Resolve(m.parent.Path, m.name)), true)
		}
	})
}
