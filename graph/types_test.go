package graph_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
)

// In it, "total" is money or text, and "party" a field or a table.
const mixedTaxonomy = `documentTypes:
  - name: invoice
    aliases: [bill]
    fields: [{name: total, type: money}, {name: party}]
  - name: contract
    defaults: {ignoreCase: true}
    fields: [{name: total}, {name: term, type: number}]
    groups: [{name: party, repeating: true, fields: [name]}]`

var mixedTruth = []string{
	`{"id": "i1", "documentType": "invoice", "values": {"total": "10.00", "party": "Elm"}}`,
	`{"id": "i2", "documentType": "Bill", "values": {"total": "20.00", "party": "Oak"}}`,
	`{"id": "c1", "documentType": "contract", "values": {"total": "Ten", "term": 12, "party": [{"name": "Elm"}, {"name": "Ash"}]}}`,
}

// Both values of i2 are wrong, and c1 is taken for an invoice.
var mixedRun = []string{
	`{"id": "i1", "documentType": "invoice", "values": {"total": 10, "party": "Elm"}}`,
	`{"id": "i2", "documentType": "INVOICE", "values": {"total": 2, "party": "oak"}}`,
	`{"id": "c1", "documentType": "invoice", "values": {"total": "TEN", "term": 12, "party": [{"name": "ash"}, {"name": "Elm"}]}}`,
}

func (a api) withMixed() api {
	a.withTruth(mixedTaxonomy, a.file(mixedTruth...))
	a.predict(a.file(mixedRun...), nil)
	return a
}

func (a api) zipped(files map[string]string) vars {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w, _ := archive.Create(name)
		_, _ = w.Write([]byte(files[name]))
	}
	if err := archive.Close(); err != nil {
		a.t.Fatal(err)
	}
	return vars{"upload": a.Upload(a.t, "folder", packed.Bytes())}
}

func eachLayout(t *testing.T, test func(api)) {
	t.Run("one server", func(t *testing.T) { test(start(t)) })
	t.Run("two shards", func(t *testing.T) {
		shards := enginetest.Cluster(t, "two", 2)
		test(start(t, apptest.With(func(c *config.Server) { c.Database, c.Cluster = shards[0].Options(), "two" })))
	})
}

var everyExport = []string{"json", "csv", "documents", "parquet", "xlsx", "predictions", "breakdown&by=document+type&baseline=1"}

const everyAnalysisOfTypes = `query($only: String) { extractNode(name: "n") {
	dimensions { values { only } } dataset { dimensions { values { only } } }
	leaderboard(only: $only) { entries { gap { delta } } fields { metrics { f1 } } }
	run { narrow(only: $only) {
		scoreVariability { low } diagnoses { evidence } matches { count } weakSlices { only } fieldsByGain { path } quickFilters { count }
		fieldGroups { variability { low } fields { wrongPairs { count } } } documents { items { predictedValues rows { totalCount } } }
		documentTypes { score } classification { variability { low } } gate(rules: {failOnRegression: true, failIf: "classification F1 < 5"}) { markdown }
		comparison { score { delta } fieldGroups { change { delta } } changedPredictions { totalCount } classification { accuracy { delta } } } } } } }`

func TestADocumentIsScoredByItsOwnType(t *testing.T) {
	eachLayout(t, func(a api) {
		a.withMixed()
		a.shows(onRun(`documents { items { documentId documentType predictedType metrics { errorRate correctMissing } } }`),
			`[i1 invoice invoice 0 0, i2 invoice invoice 100 0, c1 contract invoice 0 0]`)
		a.shows(onRun(`score warnings { code } documentTypes { name documentCount score rating healthy run { score fields { totalCount } } }`),
			`80 [] [invoice 2 50 AVERAGE false 50 2, contract 1 100 EXCELLENT false 100 3]`)
		a.shows(onRun(`classification { documentCount correct accuracy types { name precision recall f1 } confusion { annotated predicted documentCount } }`),
			`3 2 66.67 [contract - 0 0, invoice 66.67 100 80] [invoice invoice 2, contract invoice 1]`)
		a.shows(errorsBy(`by: "field name"`), `[[total] 3 1, [party] 2 1, [term] 1 0, [party.name] 1 0]`)
		a.shows(errorsBy(`by: ["document type", "predicted type"]`), `[[contract, invoice] 1 0, [invoice, invoice] 2 2]`)
		a.shows(errorsBy(`by: "annotated.party"`), `[[Elm] 1 0, [Oak] 1 2, [-] 1 0]`)
		a.shows(errorsBy(`by: "annotated.invoice.total", only: "document type = 'bill'"`), `[[10] 1 0, [20] 1 2]`)
		a.shows(onRun(`fields(filter: "document type = 'contract' and field name != 'term'") { items { path } }`), `[contract.total, contract.party.name]`)
		a.shows(onNode(`dataset { documents(only: "document type = 'invoice' and annotated.party = 'Oak'") { items { documentId documentType } } }`), `[i2 invoice]`)
		a.refuse(errorsBy(`only: "document type = 'invoce'"`), "BAD_INPUT", `did you mean "invoice"`)
		a.refuse(errorsBy(`only: "field = 'total'"`), "BAD_INPUT", `as in "invoice.total", "contract.total"`)

		a.predict(a.file(mixedTruth...), nil)
		a.shows(onRun(`comparison { documentsCompared score { delta } classification { accuracy { before after } types { name f1 { delta } } } }`),
			`3 20 66.67 100 [contract 100, invoice 20]`)

		a.get(`mutation { editTaxonomy(node: "n", edits: [{addDocumentType: "memo"}]) { name } }`)
		a.get(commit, vars{"in": a.file(`{"id": "m1", "documentType": "memo", "values": {}}`)})
		a.predict(a.file(mixedRun...), nil)
		for _, only := range []string{"document type = 'memo'", "document type is null", "document type != 'invoice' and outcome = correct", "predicted type = 'invoice'"} {
			a.get(everyAnalysisOfTypes, vars{"only": only})
			for _, format := range everyExport {
				a.Get(a.t, "/exports?node=n&format="+format+"&only="+url.QueryEscape(only))
			}
		}
		for format, want := range map[string]string{"documents": ",contract,invoice\n", "json": `"accuracy": 50`, "predictions": `"documentType":"INVOICE"`} {
			if got := string(a.Get(a.t, "/exports?node=n&format="+format)); !strings.Contains(got, want) {
				a.t.Errorf("the export %s lacks %q:\n%s", format, want, got)
			}
		}
	})
}

func TestATypeThatTheTaxonomyLacksIsRefused(t *testing.T) {
	a := start(t).withMixed()
	a.refuse(commit, "BAD_INPUT", `document "x" has the type "invoce", which the taxonomy lacks; did you mean "invoice"?`,
		vars{"in": a.file(`{"id": "x", "documentType": "invoce", "values": {"total": 1}}`)})
	a.refuse(commit, "BAD_INPUT", `document "x" has no "documentType"`, vars{"in": a.file(`{"id": "x", "values": {"total": 1}}`)})
	a.get(commit, vars{"in": a.file(`{"id": "contract", "values": {"term": 1}}`, `{"id": "i1", "values": {"total": 11}}`, `{"id": "scan", "tags": ["new"]}`)})
	a.shows(onNode(`dataset { documents { items { documentType } } }`), `[invoice, invoice, contract, contract, -]`)

	a.get(`mutation { editTaxonomy(node: "n", edits: [{removeGroup: "contract"}]) { name } }`)
	a.refuse(evaluate, "BAD_INPUT", `document "c1" has the type "contract", which the taxonomy lacks; its types are "invoice"`, vars{"predictions": a.file(mixedRun...)})
	a.predict(a.file(mixedRun...), vars{"only": "document type = 'invoice'"})
}

func TestEditsKnowTypes(t *testing.T) {
	a := start(t).withMixed()
	a.get(`mutation {
		whole: correctAnnotation(node: "n", id: "i2", path: "invoice.total", value: 2) { id }
		local: correctAnnotation(node: "n", id: "i2", path: "party", value: "oak") { id }
		addRow(node: "n", id: "c1", path: "contract.party", cells: [{path: "contract.party.name", value: "Yew"}]) { id }
		editTaxonomy(node: "n", edits: [
			{changeGroup: {path: "contract", name: "deal"}}, {changeField: {path: "deal.term", name: "months"}}, {addField: {group: "invoice", name: "due"}}
			{addDocumentType: "memo"}
		]) { name } }`)
	a.refuse(`mutation { correctAnnotation(node: "n", id: "i2", path: "deal.months", value: 2) { id } }`, "BAD_INPUT", "of another type")
	a.refuse(`mutation { editTaxonomy(node: "n", edits: [{changeField: {path: "deal.months", group: "invoice"}}]) { name } }`, "CONFLICT", "into or out of")
	a.shows(onNode(`unevaluatedChanges { description }`), `[Added the field "invoice.due", Renamed the document type "contract" to "deal", `+
		`Renamed the field "contract.term" to "deal.months", Added the document type "memo", Added, changed or removed annotated documents: 3 changes]`)
	a.expect(onNode(`dataset { document(id: "c1") { documentType values(canonical: true) pendingFields { path } } }`),
		`{"documentType": "deal", "pendingFields": [], "values": {"total": "Ten", "months": 12, "party": [{"name": "Elm"}, {"name": "Ash"}, {"name": "Yew"}]}}`)

	a.predict(a.file(mixedRun...), nil)
	a.shows(onRun(`metrics { totalErrors } comparison { documentsCompared documentsRescored score { delta } classification { accuracy { delta } } }`), `1 3 2 0 0`)
	a.shows(onNode(`breakdown(runs: [1, 2], by: ["document type", "run"]) { items { keys } }`), `[[deal, 1], [deal, 2], [invoice, 1], [invoice, 2]]`)

	exported := a.Get(t, "/exports?node=n&format=dataset")
	if strings.Count(string(exported), "pendingFields") != 2 || !strings.Contains(string(exported), `"documentType":"deal"`) {
		t.Errorf("only the invoices have a pending field:\n%s", exported)
	}
	taxonomy := string(a.Get(t, "/exports?node=n&format=taxonomy"))
	a.get(evaluate, vars{"node": "copy", "taxonomy": vars{"text": taxonomy}, "truth": a.file(string(exported)), "predictions": a.file(mixedRun...)})
	figures := `run { score metrics { totalErrors correctMissing } } definition { taxonomy { yaml(ids: true) } }`
	if diff := cmp.Diff(a.get(onNode(figures)), a.get(`{ extractNode(name: "copy") { `+figures+` } }`)); diff != "" {
		t.Error(diff)
	}
	a.get(`mutation { revertToVersion(node: "n", number: 1) { name } }`)
	a.shows(onNode(`version(number: 1) { matchesCurrent }`), `true`)
}

func TestADocumentThatChangesItsTypeIsComparedLikeForLike(t *testing.T) {
	eachLayout(t, func(a api) {
		a.withMixed()
		a.get(commit, vars{"in": a.file(`{"id": "i1", "documentType": "contract"}`)})
		a.shows(onRun(`document(id: "i1") { annotationChanged }`), `true`)
		a.predict(a.file(mixedRun...), nil)
		a.shows(onRun(`comparison { documentsCompared documentsRescored score { delta } changedCounts { fixed broken } }`), `3 1 0 0 0`)
	})
}

var untypedTruth = []string{
	`{"id": "i1", "values": {"total": 10, "vendor": "Elm", "due": "2025-01-31"}}`,
	`{"id": "i2", "values": {"total": 20, "vendor": "Oak", "due": "2025-02-28"}}`,
	`{"id": "c1", "values": {"total": "ten", "party": "Ash", "term": 12}}`,
}

func TestAMixedSetIsPointedOutAndThenGivenTypes(t *testing.T) {
	a := start(t)
	a.get(evaluate, vars{"truth": a.file(untypedTruth...), "predictions": a.file(untypedTruth...)})
	a.shows(onRun(`warnings { code count examples { documentId } } documentTypes { name } classification { accuracy }`), `[MIXED_DOCUMENT_TYPES 2 [c1, i1]] [] -`)
	a.get(`mutation { editTaxonomy(node: "n", edits: [{changeField: {path: "vendor", options: {ignoreCase: true}}}]) { name } }`)

	a.describe("id,Document Type\ni1,invoice\ni2,Invoice\nc1,contarct\n")
	a.describe("id,documentType\nc1,contract\n")
	a.shows(onNode(`definition { taxonomy { fields { path type options { ignoreCase } } } }`),
		`[Invoice.total NUMBER -, Invoice.vendor TEXT true, Invoice.due DATE -, contract.total TEXT -, contract.party TEXT -, contract.term NUMBER -]`)
	a.predict(a.file(untypedTruth...), nil)
	a.shows(onRun(`score warnings { code } metrics { correctValues correctMissing }`), `100 [] 9 0`)
}

func TestTypesThatComeLaterGiveTheFieldsOfTypesThatComeAtOnce(t *testing.T) {
	a := start(t)
	types := map[string]string{
		"t.csv":   "id,documentType\ni1,invoice\nc1,contract\n",
		"t.jsonl": `{"id": "i1", "documentType": "invoice"}` + "\n" + `{"id": "c1", "documentType": "contract"}`,
	}
	for _, c := range []struct{ name, truth, want string }{
		{"a.csv", "id,total,term\ni1,10,\nc1,,12\n", `[contract.term, invoice.total]`},
		{"a.jsonl", `{"id": "i1", "total": 10, "due": null, "party": null}` + "\n" + `{"id": "c1", "term": 12, "party": "Elm"}`,
			`[contract.term, contract.party, invoice.total, invoice.due, invoice.party]`},
	} {
		for form := range types {
			node := c.name + " " + form
			a.get(evaluate, vars{"node": node, "truth": a.named(t, c.name, c.truth), "predictions": a.named(t, c.name, c.truth)})
			a.get(evaluate, vars{"node": node, "truth": a.named(t, form, types[form]), "predictions": a.named(t, c.name, c.truth)})
			a.shows(`{ extractNode(name: "`+node+`") { definition { taxonomy { fields { path } } } } }`, c.want)
		}
	}
}

func TestASecondTypeKeepsTheHistoryOfTheFirst(t *testing.T) {
	a := start(t)
	invoices := []string{`{"id": "i1", "values": {"total": 10, "party": "Elm"}}`, `{"id": "i2", "values": {"total": 20, "party": "Oak"}}`}
	a.withTruth(`fields: [{name: total, type: money}, {name: party}]`, a.file(invoices...))
	a.predict(a.file(mixedRun[:2]...), nil)
	a.get(evaluate, vars{"taxonomy": vars{"text": mixedTaxonomy}, "truth": a.file(mixedTruth...), "predictions": a.file(mixedTruth...)})
	a.shows(onRun(`comparison { documentsCompared score { before after } leftOut { onlyInRun removedFields { path } } }`), `2 50 100 1 []`)
}

func workbook(t *testing.T, typeColumn bool, qty int) string {
	book := excelize.NewFile()
	err := book.SetSheetName("Sheet1", "invoice")
	_, _ = book.NewSheet("contract")
	for sheet, rows := range map[string][][]any{
		"invoice":  {{"id", "total", "items[].qty"}, {"i1", 10, 1}, {"i1", 10, qty}},
		"contract": {{"id", "total", "term"}, {"c1", "ten", 12}},
	} {
		for i, row := range rows {
			if typeColumn {
				row = append(row, []string{"Document type", sheet}[min(i, 1)])
			}
			err = errors.Join(err, book.SetSheetRow(sheet, fmt.Sprint("A", i+1), &row))
		}
	}
	var saved bytes.Buffer
	if err := errors.Join(err, book.Write(&saved), book.Close()); err != nil {
		t.Fatal(err)
	}
	return saved.String()
}

func TestTypesAreReadAlikeInEveryForm(t *testing.T) {
	a := start(t)
	files := map[string]string{
		"invoice/i1.json": `{"total": 10, "items": [{"qty": 1}, {"qty": 2}]}`, "contract/c1.json": `{"total": "ten", "term": 12}`,
	}
	folders := a.zipped(files)
	folders["typesFromFolders"] = true
	for name, truth := range map[string]vars{
		"lines":   a.file(`{"id": "i1", "documentType": "invoice", "total": 10, "items": [{"qty": 1}, {"qty": 2}]}`, `{"id": "c1", "documentType": "contract", "total": "ten", "term": 12}`),
		"sheet":   a.named(t, "t.csv", "id;Document type;total;term;items[].qty\ni1;invoice;10;;1\ni1;invoice;10;;2\nc1;contract;ten;12;\n"),
		"folders": folders,
	} {
		a.get(evaluate, vars{"node": name, "truth": truth, "predictions": a.named(t, "p.csv", "id,total,term,items.qty\ni1,10,,2\ni1,10,,3\nc1,ten,12,\n")})
		a.shows(`{ extractNode(name: "`+name+`") { run { warnings { code } fields { items { path metrics { correctValues totalErrors } } } } } }`,
			`[] [contract.total 1 0, contract.term 1 0, invoice.total 1 0, invoice.items.qty 1 1]`)
	}

	// A workbook may have a sheet for each type. The folder that it lies in says nothing.
	for name, typed := range map[string]bool{"sheets": false, "sheets with a column": true} {
		truth := a.named(t, "labels/t.xlsx", workbook(t, typed, 2))
		truth["typesFromFolders"] = !typed
		a.get(evaluate, vars{"node": name, "truth": truth, "predictions": a.named(t, "p.xlsx", workbook(t, false, 3))})
		a.shows(`{ extractNode(name: "`+name+`") { run { notices fields { items { path metrics { correctValues totalErrors } } } } } }`,
			`[] [contract.total 1 0, contract.term 1 0, invoice.total 1 0, invoice.items.qty 1 1]`)
	}

	// Folders that the taxonomy has no types for are just folders, and those of predictions are no classification.
	a.get(evaluate, vars{"truth": a.zipped(files), "predictions": a.zipped(files)})
	a.shows(onRun(`documentTypes { name }`), `[]`)
	types := a.zipped(map[string]string{
		"invoice.schema.json": `{"properties": {"total": {"type": "number"}, "items": {"type": "array", "items": {"properties": {"qty": {"type": "number"}}}}}}`,
		"contract.yaml":       "fields: [{name: total, id: 1}, term]", "README.md": "", ".hidden.json": "",
	})
	a.get(evaluate, vars{"taxonomy": types, "truth": a.zipped(files), "predictions": a.zipped(files)})
	a.shows(onRun(`documentTypes { name score } classification { accuracy }`), `[contract 100, invoice 100] -`)
	a.refuse(`query($f: TaxonomyFile!) { readTaxonomy(file: $f) { yaml } }`, "BAD_INPUT", `folder/b.yaml, line 1`, vars{"f": a.zipped(map[string]string{"b.yaml": "feilds: []"})})
}

func TestTypesBesideATaxonomyWithoutAnyChangeNoFigure(t *testing.T) {
	a := start(t)
	a.withTruth(`fields: [total, term]`, a.file(mixedTruth...))
	a.predict(a.file(mixedRun...), nil)
	a.shows(onRun(`metrics { correctMissing } documentTypes { name } classification { correct }`), `2 [] 1`)

	a.get(evaluate, vars{"node": "field", "taxonomy": vars{"text": "fields: [documentType]"},
		"truth": a.file(`{"id": "a", "documentType": "x"}`), "predictions": a.file(`{"id": "a", "documentType": "x"}`)})
	a.shows(`{ extractNode(name: "field") { run { score classification { correct } } } }`, `100 -`)
}

func TestGatesKnowTypes(t *testing.T) {
	a := start(t)
	lines := func(typeOf func(i int) string) (all []string) {
		for i := range 60 {
			all = append(all, fmt.Sprintf(`{"id": "d%d", "documentType": %q, "values": {"total": "%[1]d"}}`, i, typeOf(i)))
		}
		return all
	}
	right := lines(func(i int) string { return []string{"invoice", "contract"}[i%2] })
	a.withTruth(mixedTaxonomy, a.file(right...))
	a.predict(a.file(right...), nil)
	confused := lines(func(i int) string { return []string{"invoice", "contract", "invoice", "invoice"}[i%4] })
	confused[0] = `{"id": "d0", "documentType": "invoice", "values": {"total": 99}}`
	a.predict(a.file(confused...), nil)
	reasons := func(rules string) string {
		return strings.ReplaceAll(fmt.Sprint(a.get(onRun(`gate(rules: {`+rules+`}) { reasons { message } }`))), `"`, "")
	}
	for rules, want := range map[string]string{
		`failOnRegression: true`:                              "The classification accuracy fell by 25",
		`failIf: "classification accuracy < 80"`:              "The run meets the condition classification accuracy < 80: Classification accuracy 75.]",
		`failIf: "classification accuracy delta < -20"`:       "delta -25.]",
		`failIf: "classification recall < 80"`:                "[The type contract meets the condition classification recall < 80: Classification Recall 50.]",
		`failIf: "document type = 'bill' and score < 97"`:     "[The type invoice meets the condition document type = 'bill' and score < 97: Score 96.667.]",
		`failIf: "document type = 'contract' and score < 99"`: "[]",
		`failIf: "field name = 'total' and F1 < 99"`:          "[invoice.total meets",
	} {
		if got := reasons(rules); !strings.Contains(got, want) {
			t.Errorf("%s gave %s, want %s", rules, got, want)
		}
	}
	a.shows(onRun(`diagnoses(first: 1) { kind only }`), `[TYPES_CONFUSED document type = "contract" and predicted type = "invoice"]`)

	a.predict(a.file(lines(func(int) string { return "" })...), nil)
	if got := reasons(`failOnRegression: true, failIf: "classification F1 < 1"`); !strings.Contains(got, "accuracy fell by 75") || !strings.Contains(got, "cannot be checked") {
		t.Errorf("a run that stops classifying gave %s", got)
	}
}

// everyValue is all that a run says of one document, with paths as its own type has them.
func (a api) everyValue(node, id string) any {
	return a.get(`query($node: String!, $id: String!) { extractNode(name: $node) { run { document(id: $id) {
		metrics { f1 errorRate correctValues correctMissing incorrectValues missedPredictions extraPredictions annotatedAsMissing }
		predictions(first: 1000) { totalCount items { field { localPath type } outcome annotated predicted reason match annotatedRows predictedRows otherField { localPath } } }
	} } } }`, vars{"node": node, "id": id})
}

func TestEachTypeScoresAsItWouldAlone(t *testing.T) {
	a := start(t)
	for seed := range uint64(4) {
		r := rand.New(rand.NewPCG(seed, 0))
		truth, predictions := map[string][]string{}, map[string][]string{}
		for _, name := range []string{"a", "b", "total"} {
			shapes := []int{r.IntN(4), r.IntN(4), r.IntN(4)}
			draw := func(id int, typeName string) string {
				values := map[string]any{}
				for i, key := range []string{"a", "total", "text"} {
					scalar := func() any { return []any{nil, "1,5", "x", "X", "2.50", "03/04/2025", 7}[r.IntN(7)] }
					values[key] = []any{scalar(), vars{"a": scalar(), key + ".b": scalar()}, []any{vars{"a": scalar()}, vars{"b": scalar()}}, []any{scalar(), scalar()}}[shapes[i]]
				}
				line, _ := json.Marshal(vars{"id": fmt.Sprint(name, id), "documentType": typeName, "values": values})
				return string(line)
			}
			for id := range 5 {
				truth[name] = append(truth[name], draw(id, name))
				predictions[name] = append(predictions[name], draw(id, "a"))
			}
		}
		together := fmt.Sprint("together ", seed)
		a.get(evaluate, vars{"node": together, "truth": a.file(slices.Concat(slices.Collect(maps.Values(truth))...)...),
			"predictions": a.file(slices.Concat(slices.Collect(maps.Values(predictions))...)...)})
		for name := range truth {
			alone := fmt.Sprint(name, " alone ", seed)
			untyped := strings.ReplaceAll(strings.Join(truth[name], "\n"), "documentType", "kind")
			a.get(evaluate, vars{"node": alone, "truth": a.file(untyped), "predictions": a.file(predictions[name]...)})
			for id := range 5 {
				if diff := cmp.Diff(a.everyValue(alone, fmt.Sprint(name, id)), a.everyValue(together, fmt.Sprint(name, id))); diff != "" {
					t.Fatalf("seed %d, %s%d: %s", seed, name, id, diff)
				}
			}
		}
	}
}

func TestDocuBenchScoresInOneNodeAsItsDocumentsDoAlone(t *testing.T) {
	a := start(t)
	schemas, err := filepath.Glob(docuBench(t, "schemas/*.json"))
	if err != nil || len(schemas) != 16 {
		t.Fatal(schemas, err)
	}
	file := func(name string) string {
		data, err := os.ReadFile(docuBench(t, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	for _, model := range docuBenchModels {
		a.get(evaluate, vars{
			"taxonomy": vars{"upload": a.docuBenchFolder("schemas")}, "truth": vars{"upload": a.docuBenchFolder("labels")},
			"predictions": vars{"upload": a.docuBenchFolder("results/" + model), "valuesAt": "data"},
		})
		for _, schema := range schemas {
			name := filepath.Base(schema)
			id := strings.TrimSuffix(name, ".json")
			predictions := a.zipped(map[string]string{name: file("results/" + model + "/" + name)})
			predictions["valuesAt"] = "data"
			a.get(evaluate, vars{
				"node": id, "taxonomy": vars{"text": file("schemas/" + name)}, "truth": a.zipped(map[string]string{name: file("labels/" + name)}), "predictions": predictions,
			})
			if diff := cmp.Diff(a.everyValue(id, id), a.everyValue("n", id)); diff != "" {
				t.Errorf("%s of %s: %s", id, model, diff)
			}
		}
	}
	a.get(evaluate, vars{"node": "untyped", "truth": vars{"upload": a.docuBenchFolder("labels")}, "predictions": vars{"upload": a.docuBenchFolder("labels")}})
	a.shows(`{ extractNode(name: "untyped") { run { warnings { code } } } }`, `[MIXED_DOCUMENT_TYPES]`)
}
