package extractor

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

func TestSchemaAcceptsWhatScoringReads(t *testing.T) {
	ix := taxonomy.NewIndex(&taxonomy.Taxonomy{Group: taxonomy.Group{
		Fields: []*taxonomy.Field{
			{ID: 1, Name: `z "quoted"`, Type: value.Text},
			{ID: 2, Name: "c", Type: value.Choice, Choices: []value.Alternative{{Value: "paid"}}},
		},
		Groups: []*taxonomy.Group{{ID: 3, Name: "rows", Repeating: true, Fields: []*taxonomy.Field{{ID: 4, Name: "n", Type: value.Number}}}},
	}})
	text := string(schema(ix))
	if !strings.Contains(text, `"required":["z 'quoted'","c","rows"]`) {
		t.Errorf("the taxonomy's order is lost in %s", text)
	}
	var parsed jsonschema.Schema
	if err := json.Unmarshal([]byte(text), &parsed); err != nil {
		t.Fatal(err)
	}
	resolved, err := parsed.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for answer, valid := range map[string]bool{
		`{"z 'quoted'": [], "c": [], "rows": []}`:                           true,
		`{"z 'quoted'": ["a", "b"], "c": ["paid"], "rows": [{"n": [1.5]}]}`: true,
		`{"z 'quoted'": [], "c": ["open"], "rows": []}`:                     false,
		`{"z 'quoted'": [], "c": [], "rows": [{"n": ["x"]}]}`:               false,
		`{"z 'quoted'": [], "c": [], "rows": [], "other": 1}`:               false,
		`{"c": [], "rows": []}`:                                             false,
	} {
		var instance any
		if err := json.Unmarshal([]byte(answer), &instance); err != nil {
			t.Fatal(err)
		}
		if err := resolved.Validate(instance); (err == nil) != valid {
			t.Errorf("%s: got %v, want valid %v", answer, err, valid)
		}
	}
}

func TestChoicesPastTheEnumLimitAreInThePromptAlone(t *testing.T) {
	var root taxonomy.Taxonomy
	for f := range 6 {
		field := &taxonomy.Field{ID: taxonomy.ID(f + 1), Name: fmt.Sprint("f", f), Type: value.Choice}
		for c := range 200 {
			field.Choices = append(field.Choices, value.Alternative{Value: fmt.Sprint("choice-", c)})
		}
		root.Fields = append(root.Fields, field)
	}
	ix := taxonomy.NewIndex(&root)
	if inSchema, inPrompt := strings.Count(string(schema(ix)), "choice-"), strings.Count(prompt("", ix), "choice-"); inSchema != 1000 || inPrompt != 1200 {
		t.Errorf("%d enum values and %d choices in the prompt; want five fields, and all six", inSchema, inPrompt)
	}
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for text, want := range map[string]time.Duration{
		"2": 2 * time.Second, "Tue, 01 Jan 2030 00:00:30 GMT": 30 * time.Second, "Mon, 31 Dec 2029 00:00:00 GMT": 0,
		"": 0, "-1": 0, "NaN": 0, "soon": 0, "1e30": 365 * 24 * time.Hour,
	} {
		if got := retryAfter(http.Header{"Retry-After": {text}}, now); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestAModelIsToldNothingOfMatchingOptions(t *testing.T) {
	asked := func(options string) string {
		parsed, err := taxonomy.Parse("taxonomy.yaml", []byte("{defaults: {"+options+"}, fields: [{name: fuel, "+options+"}]}"))
		if err != nil {
			t.Fatal(err)
		}
		ix := taxonomy.NewIndex(parsed)
		return prompt("", ix) + string(schema(ix))
	}
	got := asked("valueAliases: [{value: Diesel, aliases: [DI]}], remove: [^Unit], compareAs: number, dateOrder: YMD, decimalSeparator: none, ignoreCase: true")
	if want := asked(""); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
