package web

import (
	"context"
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"
	"text/template/parse"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/fieldscore/fieldscore/internal/client"
)

// Go's templates look a field up only when they come to it, so a branch that no test draws could name one that its
// operation does not select. The checker below follows the types through every branch instead.

// kind is what is known of a value in a template: its Go type, or the members of a dict. Neither is set for nothing.
type kind struct {
	of      reflect.Type
	members map[string]kind
}

type checker struct {
	set      *template.Template
	tree     *parse.Tree
	vars     map[string]kind
	problems map[string]bool
}

func checkTemplate(set *template.Template, name string, data reflect.Type) []string {
	c := checker{set: set, problems: map[string]bool{}}
	c.template(name, kind{of: data})
	return slices.Sorted(maps.Keys(c.problems))
}

func (c checker) template(name string, dot kind) {
	c.tree = c.set.Lookup(name).Tree
	c.vars = map[string]kind{"$": dot}
	c.list(c.tree.Root, dot)
}

func (c checker) fail(at parse.Node, format string, args ...any) kind {
	place, _ := c.tree.ErrorContext(at)
	c.problems[place+": "+fmt.Sprintf(format, args...)] = true
	return kind{}
}

func (c checker) list(list *parse.ListNode, dot kind) {
	if list == nil {
		return
	}
	c.vars = maps.Clone(c.vars)
	for _, node := range list.Nodes {
		switch n := node.(type) {
		case *parse.ActionNode:
			c.pipe(n.Pipe, dot)
		case *parse.IfNode:
			c.pipe(n.Pipe, dot)
			c.list(n.List, dot)
			c.list(n.ElseList, dot)
		case *parse.WithNode:
			c.list(n.List, c.pipe(n.Pipe, dot))
			c.list(n.ElseList, dot)
		case *parse.RangeNode:
			item := c.item(n, c.pipe(n.Pipe, dot))
			for i, variable := range n.Pipe.Decl {
				c.vars[variable.Ident[0]] = item
				if i < len(n.Pipe.Decl)-1 {
					c.vars[variable.Ident[0]] = kind{}
				}
			}
			c.list(n.List, item)
			c.list(n.ElseList, dot)
		case *parse.TemplateNode:
			c.template(n.Name, c.pipe(n.Pipe, dot))
		}
	}
}

func (c checker) item(at parse.Node, list kind) kind {
	switch {
	case list.members != nil:
		return kind{}
	case list.of == nil || list.of.Kind() != reflect.Slice && list.of.Kind() != reflect.Map:
		return c.fail(at, "%v is no list", list.of)
	}
	return kind{of: list.of.Elem()}
}

func (c checker) pipe(pipe *parse.PipeNode, dot kind) kind {
	if pipe == nil {
		return kind{}
	}
	if len(pipe.Cmds) > 1 {
		return c.fail(pipe, "the checker does not follow a |")
	}
	result := c.value(pipe.Cmds[0].Args[0], pipe.Cmds[0].Args[1:], dot)
	for _, variable := range pipe.Decl {
		c.vars[variable.Ident[0]] = result
	}
	return result
}

func (c checker) value(node parse.Node, argNodes []parse.Node, dot kind) kind {
	var args []kind
	for _, arg := range argNodes {
		args = append(args, c.value(arg, nil, dot))
	}
	switch n := node.(type) {
	case *parse.DotNode:
		return dot
	case *parse.StringNode:
		return kind{of: reflect.TypeFor[string]()}
	case *parse.NumberNode:
		return kind{of: reflect.TypeFor[int]()}
	case *parse.PipeNode:
		return c.pipe(n, dot)
	case *parse.FieldNode:
		return c.chain(n, dot, n.Ident, args)
	case *parse.VariableNode:
		return c.chain(n, c.vars[n.Ident[0]], n.Ident[1:], args)
	case *parse.ChainNode:
		return c.chain(n, c.value(n.Node, nil, dot), n.Field, args)
	case *parse.IdentifierNode:
		return c.function(n, argNodes, args)
	}
	return kind{}
}

func (c checker) function(n *parse.IdentifierNode, argNodes []parse.Node, args []kind) kind {
	switch n.Ident {
	case "dict":
		members := map[string]kind{}
		for i := 0; i < len(args); i += 2 {
			members[argNodes[i].(*parse.StringNode).Text] = args[i+1]
		}
		return kind{members: members}
	case "index":
		return c.item(n, args[0])
	case "eq", "ne", "lt", "le", "gt", "ge":
		for _, arg := range args {
			if arg.of != nil && arg.of.Kind() == reflect.Pointer {
				c.fail(n, "%s compares the nullable %v", n.Ident, arg.of)
			}
		}
	}
	if function, ours := functions[n.Ident]; ours {
		return c.call(n, reflect.TypeOf(function), args)
	}
	return kind{}
}

func (c checker) call(at parse.Node, function reflect.Type, args []kind) kind {
	if !function.IsVariadic() && len(args) != function.NumIn() {
		return c.fail(at, "%v gets %d arguments", function, len(args))
	}
	for i, arg := range args {
		if function.IsVariadic() && i >= function.NumIn()-1 || arg.of == nil {
			continue
		}
		if want := function.In(i); !arg.of.AssignableTo(want) && arg.of != reflect.PointerTo(want) { // a template follows a pointer
			c.fail(at, "%v gets a %v", function, arg.of)
		}
	}
	return kind{of: function.Out(0)}
}

func (c checker) chain(at parse.Node, of kind, names []string, args []kind) kind {
	for i, name := range names {
		if i < len(names)-1 {
			of = c.member(at, of, name, nil)
		} else {
			of = c.member(at, of, name, args)
		}
	}
	return of
}

func (c checker) member(at parse.Node, of kind, name string, args []kind) kind {
	if of.members != nil {
		return of.members[name] // a template may take more than it is given
	}
	if of.of == nil {
		return c.fail(at, "nothing is known of what has %s", name)
	}
	t := of.of
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if method := reflect.New(t).MethodByName(name); method.IsValid() {
		return c.call(at, method.Type(), args)
	}
	if t == reflect.TypeFor[map[string]string]() {
		return kind{of: t.Elem()}
	}
	if t.Kind() == reflect.Struct {
		if field, found := t.FieldByName(name); found && field.IsExported() {
			return kind{of: field.Type}
		}
	}
	return c.fail(at, "%v has no %s", t, name)
}

// refusing is an API that refuses all, so that a loader returns at once with the type of its data.
type refusing struct{}

func (refusing) CanWrite(context.Context) bool { return true }

func (refusing) Execute(context.Context, string, map[string]any) *graphql.Response {
	return &graphql.Response{Errors: gqlerror.List{{Message: "refused"}}}
}

func TestTemplatesUseOnlyWhatTheirOperationsSelect(t *testing.T) {
	data := map[string]any{"sign-in": signInPage{}}
	for _, p := range pages {
		data[p.template], _ = p.load(newView(refusing{}, httptest.NewRequest(http.MethodGet, "/", nil), link{}))
	}
	// Drawing a page changes its templates, so these are read anew.
	for name, set := range newTemplates() {
		for _, problem := range checkTemplate(set(), "layout", reflect.TypeOf(data[name])) {
			t.Errorf("on the page %s, %s", name, problem)
		}
	}
}

func TestTheCheckerFindsWhatIsNotSelected(t *testing.T) {
	const parts = `{{define "name"}}{{if false}}{{.Run.Name}}{{end}}{{end}}`
	for text, want := range map[string]string{
		`{{range .}}{{rate .Run.Score}}{{end}}`:                        "",
		`{{range .}}{{with .Run}}{{.SupportedScore}}{{end}}{{end}}`:    "has no SupportedScore",
		`{{range $v := .}}{{template "name" dict "Run" .Run}}{{end}}`:  "has no Name",
		`{{range .}}{{if eq .Run.ProjectRating "GOOD"}}{{end}}{{end}}`: "compares the nullable",
		`{{range .}}{{plural .Run.Score "point"}}{{end}}`:              "gets a *float64",
	} {
		set := template.Must(template.New("page").Funcs(functions).Parse(parts + text))
		got := strings.Join(checkTemplate(set, "page", reflect.TypeFor[[]client.Version]()), "\n")
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
}
