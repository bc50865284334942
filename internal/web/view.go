package web

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/Khan/genqlient/graphql"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/fault"
)

// view is one request for a page. It is the client that the page's loader asks with, and holds what all pages show.
type view struct {
	Here      link
	CanWrite  bool
	SignedIn  bool
	NodeName  string            // empty on a page that is of no node
	RunNumber int               // 0 on a page that is of no run
	Problems  map[string]string // by key of the address: why the page is shown without it

	ctx context.Context
	api client.InProcess
	// unreadable is a mistake in the address that the page cannot do without.
	unreadable error
	// pageSize takes the place of that of a table of metrics, unless it is 0.
	pageSize int
	// instead is the address to show if this one names a page of a list that is not the right one.
	instead *link
	// queries and variables are those that were run, for the playground.
	queries   []string
	variables client.Vars
}

func newView(exec Executor, r *http.Request, here link) *view {
	return &view{
		Here:      here,
		CanWrite:  exec.CanWrite(r.Context()),
		SignedIn:  len(r.CookiesNamed(SessionCookie)) > 0,
		NodeName:  here.Get("node"),
		Problems:  map[string]string{},
		ctx:       r.Context(),
		api:       client.InProcess{Executor: exec},
		variables: client.Vars{},
	}
}

// setRun says which run the page is of, so that its links keep to that run when a newer one completes.
func (v *view) setRun(number int) {
	v.RunNumber = number
	v.Here = v.Here.Set("run", number)
}

// typed are the keys and variables that people type, so that a mistake in one is shown beside its box.
var typed = []string{"only", "baseline", "filter", "from", "to", "against", "precision", "fields"}

// number reads a key of the address. It is nil if the key is absent or no number.
func (v *view) number(key string) *int {
	return readNumber(v, key, v.Here.Get(key), strconv.Atoi)
}

// positions is number for a key that can be repeated.
func (v *view) positions(key string) (all []int) {
	for _, text := range v.Here.All(key) {
		if n := readNumber(v, key, text, strconv.Atoi); n != nil {
			all = append(all, *n)
		}
	}
	return all
}

// numbers is positions with each number once.
func (v *view) numbers(key string) (all []int) {
	for _, n := range v.positions(key) {
		if !slices.Contains(all, n) {
			all = append(all, n)
		}
	}
	return all
}

// decimal is number for one that may have a fraction.
func (v *view) decimal(key string) *float64 {
	return readNumber(v, key, v.Here.Get(key), func(text string) (n float64, err error) {
		err = json.Unmarshal([]byte(text), &n) // which takes no NaN
		return n, err
	})
}

func readNumber[N any](v *view, key, text string, parse func(string) (N, error)) *N {
	text = strings.TrimSpace(text)
	n, err := parse(text)
	switch {
	case err == nil:
		return &n
	case text == "":
	case slices.Contains(typed, key):
		v.Problems[key] = fmt.Sprintf("%.100q is not a number", text)
	default:
		v.unreadable = fault.New(fault.BadInput, "the %s %.100q is not a number", key, text)
	}
	return nil
}

// MakeRequest runs a generated operation, without the typed variables that the API refuses.
func (v *view) MakeRequest(ctx context.Context, request *graphql.Request, response *graphql.Response) error {
	if v.unreadable != nil {
		return v.unreadable
	}
	run := func(vars client.Vars) error { return v.api.Do(ctx, request.Query, vars, response.Data) }
	vars := client.Members(request.Variables)
	err := run(vars)
	if isMistake(err) {
		if kept := v.withoutMistakes(vars, run); kept != nil {
			vars = kept
			err = nil
		}
	}
	v.queries = append(v.queries, request.Query)
	maps.Copy(v.variables, vars)
	return err
}

func isMistake(err error) bool {
	return fault.Is(err, fault.BadInput) || fault.Is(err, fault.NotFound) || fault.Is(err, fault.LimitExceeded)
}

// withoutMistakes runs an operation without its typed variables, then puts back each one that the API accepts.
// It returns the variables that it kept, or nil if the mistake is elsewhere.
func (v *view) withoutMistakes(vars client.Vars, run func(client.Vars) error) client.Vars {
	kept := maps.Clone(vars)
	maps.DeleteFunc(kept, func(name string, _ any) bool { return slices.Contains(typed, name) })
	if len(kept) == len(vars) || run(kept) != nil {
		return nil
	}
	for _, name := range typed {
		if vars[name] == nil {
			continue
		}
		kept[name] = vars[name]
		if err := run(kept); err != nil {
			v.Problems[name] = inLabels(err.Error())
			delete(kept, name)
		}
	}
	return kept
}
