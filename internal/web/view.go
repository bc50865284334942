package web

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// view is one request for a page: what its loader asks with, and what its template shows.
type view struct {
	Here     link
	CanWrite bool
	SignedIn bool
	Node     *node
	Run      *run
	Metrics  []metricDefinition
	Problems map[string]string // by variable: why the API refused it, so that the page is shown without it
	Data     any

	ctx        context.Context
	exec       Executor
	operations []string
	variables  variables
}

func newView(exec Executor, r *http.Request) *view {
	return &view{
		Here:      link{r.URL.Path, r.URL.Query()},
		CanWrite:  exec.CanWrite(r.Context()),
		SignedIn:  len(r.CookiesNamed(SessionCookie)) > 0,
		Problems:  map[string]string{},
		ctx:       r.Context(),
		exec:      exec,
		variables: variables{},
	}
}

// loadMetrics asks for the metrics' definitions, by which a loader knows what to ask for. They are no part of the
// page's query in the playground.
func (v *view) loadMetrics() error {
	a, err := execute(v.ctx, v.exec, "MetricDefinitions", nil)
	if err == nil {
		v.Metrics = a.MetricDefinitions
	}
	return err
}

// typed are the variables that people type, so that a mistake in one is shown beside its box.
var typed = []string{"baseline", "filter", "from", "to"}

// query runs an operation, and notes it for the link to the playground.
func (v *view) query(operation string, vars variables) (*answer, error) {
	a, err := execute(v.ctx, v.exec, operation, vars)
	if isMistake(err) {
		if rest, kept := v.withoutMistakes(operation, vars); rest != nil {
			a, vars, err = rest, kept, nil
		}
	}
	if !slices.Contains(v.operations, operation) {
		v.operations = append(v.operations, operation)
	}
	maps.Copy(v.variables, vars)
	return a, err
}

func isMistake(err error) bool {
	return fault.Is(err, fault.BadInput) || fault.Is(err, fault.NotFound) || fault.Is(err, fault.LimitExceeded)
}

// withoutMistakes runs an operation without its typed variables, then puts back each one that the API accepts.
// Its answer is nil if the mistake is elsewhere.
func (v *view) withoutMistakes(operation string, vars variables) (*answer, variables) {
	kept := given(vars)
	maps.DeleteFunc(kept, func(name string, _ any) bool { return slices.Contains(typed, name) })
	if len(kept) == len(given(vars)) {
		return nil, nil
	}
	a, err := execute(v.ctx, v.exec, operation, kept)
	if err != nil {
		return nil, nil
	}
	for _, name := range typed {
		if kept[name] = vars[name]; kept[name] == nil {
			continue
		}
		if with, err := execute(v.ctx, v.exec, operation, kept); err == nil {
			a = with
		} else {
			v.Problems[name], kept[name] = err.Error(), nil
		}
	}
	return a, kept
}

// queryNode is query for an operation on the node that the address names, which it keeps in v.
func (v *view) queryNode(operation string, vars variables) (*answer, error) {
	name := v.Here.Get("node")
	vars["node"] = name
	a, err := v.query(operation, vars)
	if err != nil {
		return nil, err
	}
	if a.ExtractNode == nil {
		return nil, fault.New(fault.NotFound, "there is no node named %q", name)
	}
	v.Node = a.ExtractNode
	return a, nil
}

// queryRun is queryNode for an operation on a run: the one that the address names, else the latest full one.
func (v *view) queryRun(operation string, vars variables) error {
	vars["run"] = v.Here.number("run")
	if _, err := v.queryNode(operation, vars); err != nil {
		return err
	}
	switch v.Run = v.Node.Run; {
	case v.Run == nil && vars["run"] == nil:
		return fault.New(fault.NotFound, "this node has no completed run over all its documents")
	case v.Run == nil:
		return fault.New(fault.NotFound, "this node has no run %v", vars["run"])
	case v.Run.Narrow != nil:
		v.Run = v.Run.Narrow
	}
	v.Here = v.Here.Set("run", v.Run.Number)
	return nil
}

// Playground returns the address that opens the page's operations in the playground, or "" if it has none.
func (v *view) Playground() string {
	if len(v.operations) == 0 {
		return ""
	}
	vars, _ := json.MarshalIndent(given(v.variables), "", "  ") // they are plain JSON values
	return link{Path: "/playground"}.With("query", source(v.operations...), "variables", string(vars)).String()
}

// Metric returns the definition of a metric by its field in Metrics or its enum value.
func (v *view) Metric(name string) metricDefinition {
	for _, definition := range v.Metrics {
		if definition.Name == name || definition.Metric == name {
			return definition
		}
	}
	return metricDefinition{}
}

// performance reports whether a metric is one of the rates whose changes are tested, and shown by default.
func (v *view) performance(d metricDefinition) bool { return d.Category == v.Metric("f1").Category }
