package graph_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
)

func TestMain(m *testing.M) { enginetest.Main(m) }

type vars = map[string]any

// api is a client of a real server.
type api struct {
	*apptest.Server
	t *testing.T
}

func start(t *testing.T, options ...apptest.Option) api { return api{apptest.Start(t, options...), t} }

// get runs an operation that must succeed, and returns its data without the objects that have only one member.
func (a api) get(query string, variables ...vars) any {
	a.t.Helper()
	var data any
	a.Query(a.t, query, append(variables, nil)[0], &data)
	return flatten(data)
}

func flatten(v any) any {
	switch v := v.(type) {
	case map[string]any:
		for key, member := range v {
			if v[key] = flatten(member); len(v) == 1 {
				return v[key]
			}
		}
	case []any:
		for i := range v {
			v[i] = flatten(v[i])
		}
	}
	return v
}

// into is get, decoded.
func (a api) into(out any, query string, variables ...vars) {
	a.t.Helper()
	text, _ := json.Marshal(a.get(query, variables...))
	if err := json.Unmarshal(text, out); err != nil {
		a.t.Fatalf("%v in %.500s", err, text)
	}
}

// expect compares what get returns with JSON.
func (a api) expect(query, want string, variables ...vars) {
	a.t.Helper()
	if diff := cmp.Diff(flatten(parse(a.t, want)), a.get(query, variables...), cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		a.t.Errorf("%s\n(-want +got)\n%s", query, diff)
	}
}

// refuse expects an error with a code and some words.
func (a api) refuse(query, code, words string, variables ...vars) {
	a.t.Helper()
	response := a.Do(a.t, query, append(variables, nil)[0])
	if response.Code() != code || !strings.Contains(response.Errors[0].Message, words) {
		a.t.Errorf("%s\ngave %+v, want %s with %q", query, response.Errors, code, words)
	}
}

func parse(t *testing.T, text string) (v any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return v
}

// file uploads JSON Lines and returns them as a RecordsInput.
func (a api) file(lines ...string) vars {
	return vars{"upload": a.Upload(a.t, "input.jsonl", []byte(strings.Join(lines, "\n")))}
}

const evaluate = `mutation($node: String! = "n", $truth: RecordsInput, $predictions: RecordsInput!, $taxonomy: TaxonomyFile,
	$options: RunOptions, $replace: Boolean! = false) {
	evaluate(node: $node, annotations: $truth, predictions: $predictions, taxonomy: $taxonomy, options: $options, replaceDataset: $replace) { number } }`

// onNode and onRun wrap a selection on the node "n", and on its latest completed full run.
func onNode(selection string) string { return `{ extractNode(name: "n") { ` + selection + ` } }` }
func onRun(selection string) string  { return onNode(`run { ` + selection + ` }`) }

// settle waits until no run of the node "n" is running.
func (a api) settle() {
	a.t.Helper()
	for a.get(onNode(`runs(status: [RUNNING]) { totalCount }`)) != 0.0 {
		time.Sleep(10 * time.Millisecond)
	}
}
