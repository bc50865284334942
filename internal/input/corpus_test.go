package input

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

func corpus(t *testing.T, name string) string {
	root := os.Getenv("FIELDSCORE_CORPUS")
	if root == "" {
		t.Skip("FIELDSCORE_CORPUS is not set")
	}
	return filepath.Join(root, name)
}

func loadCorpus(t *testing.T, name string, opts Options) *Spool {
	spool, err := Load(t.Context(), corpus(t, name), opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { spool.Close() })
	return spool
}

func infer(truth *Spool) *taxonomy.Index {
	inference := taxonomy.NewInference(nil)
	for _, r := range records(truth) {
		inference.Add(r.Values)
	}
	inferred, _, err := taxonomy.Registry{}.Assign(inference.Taxonomy(), nil)
	return taxonomy.NewIndex(must(inferred, err))
}

// counts are correct, incorrect, missed and extra values.
type counts [4]int

func count(t *testing.T, ix *taxonomy.Index, truth, predictions *Spool) counts {
	scorer, kinds := score.NewScorer(ix, score.Limits{}), map[score.Kind]int{}
	for _, annotated := range records(truth) {
		var predicted record.Record
		if i, found := predictions.Find(annotated.ID); found {
			must(predictions.Reader().Read(i, &predicted))
		}
		for _, o := range must(scorer.Score(t.Context(), score.Document{Annotated: annotated.Values, Predicted: predicted.Values})).Outcomes {
			kinds[o.Kind]++
		}
	}
	return counts{kinds[score.Correct], kinds[score.Incorrect], kinds[score.Missed], kinds[score.Extra]}
}

func TestLongListFromItsFolders(t *testing.T) {
	const pattern = "^(.*)_ocr_"
	truth := loadCorpus(t, "longlist/truth", Options{IDPattern: pattern})
	ix := infer(truth)
	for run, want := range map[string]counts{"run1": {32261, 181, 0, 42}, "run2": {31350, 1092, 0, 78}, "run3": {31191, 1249, 2, 102}} {
		predictions := loadCorpus(t, "longlist/"+run, Options{Role: Predictions, IDPattern: pattern, Taxonomy: ix})
		if got := count(t, ix, truth, predictions); got != want {
			t.Errorf("%s: got %v, want %v", run, got, want)
		}
	}
}

func TestNestedFoldersMatchThemselves(t *testing.T) {
	folders := must(filepath.Glob(corpus(t, "nested/*/*.json")))
	for _, folder := range []string{filepath.Dir(folders[0]), filepath.Dir(folders[len(folders)-1])} {
		name := "nested/" + filepath.Base(folder)
		truth := loadCorpus(t, name, Options{})
		ix := infer(truth)
		if got := count(t, ix, truth, loadCorpus(t, name, Options{Role: Predictions, Taxonomy: ix})); got[0] == 0 || got != (counts{got[0]}) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestCORDInEveryForm(t *testing.T) {
	all := records(loadCorpus(t, "cord/truth.jsonl", Options{}))
	given, _, err := taxonomy.Registry{}.Assign(must(taxonomy.Parse("taxonomy.yaml", must(os.ReadFile(corpus(t, "cord/taxonomy.yaml"))))), nil)
	ix := taxonomy.NewIndex(must(given, err))
	predictions := loadCorpus(t, "cord/qwen-vl-72b.jsonl", Options{Role: Predictions, Taxonomy: ix})
	for name, content := range inEveryForm(all) {
		truth := must(upload(t, name, content, Options{Taxonomy: ix}))
		if got, want := count(t, ix, truth, predictions), (counts{1020, 167, 114, 159}); got != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
		truth = must(upload(t, name, content, Options{}))
		if got, want := count(t, infer(truth), truth, predictions), (counts{1091, 96, 114, 159}); got != want {
			t.Errorf("%s, inferred: got %v, want %v", name, got, want)
		}
	}
}

func TestServiceFiles(t *testing.T) {
	// A fact is the JSON at a path, with its confidence unless that is "".
	type fact struct{ path, value, confidence string }
	type facts struct {
		fields int // at the top
		rows   map[string]int
		facts  []fact
	}
	for name, want := range map[string]facts{
		"uipath/ixp_extraction_response": {1, map[string]int{"Details": 1}, []fact{
			{"Details.0.Total", `"66.79 RON"`, "0.9975757"}, {"Details.0.To", `"2 Example Road, Sampletown"`, "0.99986005"}, {"Details.0.Dummy field", "null", "null"}}},
		"uipath/modern_extraction_response": {4, nil, []fact{
			{"To", "null", "null"}, {"From", `"with"`, "0.56592697"}, {"Transaction Date", `"2025-12-01"`, "0.8514132"}, {"Total Amount", `"66.79"`, "0.9245848"}}},
		"uipath/extraction_validation_action_response_completed": {1, map[string]int{"Uber Receipt": 1, "Uber Receipt.0.Fare Breakdown": 1}, []fact{
			{"Uber Receipt.0.Total Amount Paid", `"66.79 RON"`, "1"}, {"Uber Receipt.0.Customer Name", `"Customer"`, "1"},
			{"Uber Receipt.0.Fare Breakdown.0", `{"Fare Amount":"65.29 RON","Subtotal":"65.29 RON","Promotion Amount":null}`, ""}}},
		"document-ai/toolbox_invoice_test-0": {20, map[string]int{"line_item": 3, "vat": 1}, []fact{
			{"invoice_date", `"1970-01-01"`, "0.99414569"}, {"total_amount", `"2140"`, "0.73842067"}, {"currency", `"USD"`, "0.60170889"},
			{"purchase_order", `"001"`, ""}, {"supplier_iban", `"50"`, "1.51808e-05"}, {"vat.0.tax_amount", `"140 USD"`, ""},
			{"line_item.2", `{"description":"Resource C","quantity":50,"unit_price":"12","amount":"600"}`, ""}, {"line_item.1.amount", `"900"`, "0.92630732"}}},
		"textract/invoice-expense-response": {24, map[string]int{"LineItems": 4}, []fact{
			{"TOTAL", `"$6231.09"`, ""}, {"CITY", `["Different City,","Some City,"]`, ""}, {"COUNTRY", `"USA"`, ""},
			{"LineItems.0.ITEM", `"Product 1"`, "0.9765033721923828"}, {"LineItems.1", `{"ITEM":"Service 3","UNIT_PRICE":"$2789","PRICE":"$2789"}`, ""}}},
		"textract/analyzeExpenseResponse-multipage": {15, map[string]int{"LineItems": 8}, []fact{
			{"INVOICE_RECEIPT_ID", `"00000135"`, ""}, {"TOTAL", `"$5,715.00"`, ""}, {"RECEIVER.CITY", `"San Francisco"`, ""}, {"VENDOR.CITY", `"San Francisco,"`, ""},
			{"RECEIVER_NAME", `["Ronald Davis","Abstractors and Design Co."]`, ""}, {"Email", `"admin@metalegalfinance.com"`, ""},
			{"LineItems.5.QUANTITY", `"2"`, "0.999685287475586"}, {"LineItems.7.PRICE", `"$495.00"`, ""}}},
		"textract/expense-missing-geoms-response": {1, nil, []fact{{"CITY", "null", ""}}},
	} {
		all := records(loadCorpus(t, "services/"+name+".json", predicted))
		values, confidence := all[0].Values.View(), all[0].Confidence.View()
		fields := 0
		for range values.Members() {
			fields++
		}
		if len(all) != 1 || all[0].ID != filepath.Base(name) || fields != want.fields {
			t.Errorf("%s: %d records, the first with %d fields: %s", name, len(all), fields, all[0].AppendJSON(nil))
		}
		for path, rows := range want.rows {
			if table := values.At(path); !table.Item(rows-1).Exists() || table.Item(rows).Exists() {
				t.Errorf("%s: want %d rows in %s", name, rows, string(table.JSON()))
			}
		}
		for _, f := range want.facts {
			v, c := values.At(f.path), confidence.At(f.path)
			if !v.Exists() || string(v.JSON()) != f.value || f.confidence != "" && string(c.JSON()) != f.confidence {
				t.Errorf("%s: %s is %s with %s, want %v", name, f.path, string(v.JSON()), string(c.JSON()), f)
			}
		}
	}
}
