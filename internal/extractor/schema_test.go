package extractor_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/extractor/extractortest"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

func asked(root taxonomy.Group, text string) []extractor.Document {
	return []extractor.Document{{ID: "d", Text: "Document: d\n" + text, Taxonomy: taxonomy.NewIndex(&taxonomy.Taxonomy{Group: root})}}
}

// wide has so many fields, whose names have so many digits.
func wide(fields, digits int) (root taxonomy.Group) {
	for i := range fields {
		root.Fields = append(root.Fields, &taxonomy.Field{Name: fmt.Sprintf("%0*d", digits, i), Type: value.Text})
	}
	return root
}

func deep(levels int) taxonomy.Group {
	group := wide(1, 1)
	for range levels - 1 {
		child := group
		child.Name = "g"
		group = taxonomy.Group{Groups: []*taxonomy.Group{&child}}
	}
	return group
}

func TestASchemaIsTakenUpToTheLimitsAndRefusedWithoutACallPastThem(t *testing.T) {
	for cause, roots := range map[string][2]taxonomy.Group{
		"5,001 fields and groups": {wide(5000, 4), wide(5001, 4)},
		"121,000 characters":      {wide(120, 1000), wide(121, 1000)},
		"at level 11":             {deep(10), deep(11)},
	} {
		model := extractortest.Start(t)
		config := model.Config("m", extractor.KindOpenAI)
		within, past := asked(roots[0], ""), asked(roots[1], "")
		wantError(t, mustNew(t, config).Check(extractor.Job{}, within[0].Taxonomy, past[0].Taxonomy), fault.LimitExceeded, cause)
		_, err := run(t, config, past)
		wantError(t, err, fault.LimitExceeded, "`responseFormat` can be json or none")
		if model.TotalCalls() != 0 {
			t.Errorf("%s: %d calls", cause, model.TotalCalls())
		}
		mustRun(t, config, within)
		config.ResponseFormat = "json"
		mustRun(t, config, past)
	}
}

func TestChoicesAndNamesMayHoldQuotesAndLineBreaks(t *testing.T) {
	model := extractortest.Start(t)
	docs := asked(taxonomy.Group{Fields: []*taxonomy.Field{
		{Name: `size (")`, Type: value.Choice, Choices: []value.Alternative{{Value: `12"`}, {Value: "two\nlines"}}},
	}}, `size ('): 12"`)
	for _, kind := range kinds {
		got := mustRun(t, model.Config("m", kind), docs)["d"]
		if string(got.Values.JSON()) != `{"size (\")":"12\""}` || !strings.Contains(string(model.Request("d")), `two\\nlines`) {
			t.Errorf("%s: got %s for %s", kind, got.Values.JSON(), model.Request("d"))
		}
	}
}

func TestAnyNamesComeBackAsTheyAre(t *testing.T) {
	model := extractortest.Start(t)
	rapid.Check(t, func(r *rapid.T) {
		names := rapid.SliceOfNDistinct(rapid.StringOfN(rapid.SampledFrom([]rune("a\"'\n \\_é")), 1, 2, -1), 1, 20, rapid.ID).Draw(r, "names")
		var root taxonomy.Group
		for _, name := range names {
			root.Fields = append(root.Fields, &taxonomy.Field{Name: name, Type: value.Choice, Choices: []value.Alternative{{Value: name}}})
		}
		got, err := run(t, model.Config("m", extractor.KindOpenAI), asked(root, ""))
		if err != nil {
			r.Fatal(err)
		}
		var values map[string]any
		if err := json.Unmarshal(got["d"].Values.JSON(), &values); err != nil {
			r.Fatal(err)
		}
		if keys := slices.Sorted(maps.Keys(values)); !slices.Equal(keys, slices.Sorted(slices.Values(names))) {
			r.Fatalf("got the keys %q", keys)
		}
	})
}

func TestResponseFormats(t *testing.T) {
	for format, want := range map[string]string{"": "json_schema", "schema": "json_schema", "json": "json_object", "none": ""} {
		model := extractortest.Start(t)
		model.Script("d0", extractortest.Completion("```json\n"+`{"total": ["1", "2"], "status": "paid", "items": [{"qty": [3], "name": []}], "x": [4]}`+"\n```", "stop"))
		config := model.Config("m", extractor.KindOpenAI)
		config.ResponseFormat = format
		got := string(mustRun(t, config, invoices(1))["d0"].Values.JSON())
		var request struct {
			Format struct{ Type string } `json:"response_format"`
		}
		if err := json.Unmarshal(model.Request("d0"), &request); err != nil || request.Format.Type != want {
			t.Errorf("%q: the type is %q, and the error %v", format, request.Format.Type, err)
		}
		if got != `{"total":["1","2"],"status":"paid","items":[{"qty":3,"name":null}],"x":[4]}` {
			t.Errorf("%q: got %s", format, got)
		}
	}
}

func TestARefusedSchemaNamesTheWayRound(t *testing.T) {
	model := extractortest.Start(t)
	model.Script("d0", extractortest.Error(400, "", "The compiled grammar is too large"))
	_, err := run(t, model.Config("m", extractor.KindOpenAI), invoices(1))
	wantError(t, err, fault.Unavailable, "The compiled grammar is too large; the extractor's `responseFormat` can be json or none")
}
