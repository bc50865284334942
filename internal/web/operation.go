package web

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// variables are an operation's. A nil member is left out, so that its default holds.
type variables = map[string]any

// definition is an operation or a fragment as it is written, with the names of the fragments that it spreads.
type definition struct {
	text    string
	spreads []string
}

// definitions are those of the .graphql files by name; those of fragments start with "...".
var definitions = func() map[string]definition {
	all := map[string]definition{}
	for _, file := range must(fs.Glob(files, "operations/*.graphql")) {
		// Definitions are set apart by empty lines. Keeping their text keeps the playground's link short and readable.
		for text := range strings.SplitSeq(strings.TrimSpace(string(must(files.ReadFile(file)))), "\n\n") {
			parsed := must(parser.ParseQuery(&ast.Source{Name: file, Input: text}))
			for _, operation := range parsed.Operations {
				all[operation.Name] = definition{text, spreads(operation.SelectionSet)}
			}
			for _, fragment := range parsed.Fragments {
				all["..."+fragment.Name] = definition{text, spreads(fragment.SelectionSet)}
			}
		}
	}
	return all
}()

func spreads(selections ast.SelectionSet) (names []string) {
	for _, selection := range selections {
		switch s := selection.(type) {
		case *ast.Field:
			names = append(names, spreads(s.SelectionSet)...)
		case *ast.InlineFragment:
			names = append(names, spreads(s.SelectionSet)...)
		case *ast.FragmentSpread:
			names = append(names, "..."+s.Name)
		}
	}
	return names
}

// source returns a document of the named operations and every fragment that they need.
func source(operations ...string) string {
	names := slices.Clone(operations)
	var texts []string
	for i := 0; i < len(names); i++ {
		texts = append(texts, definitions[names[i]].text)
		for _, name := range definitions[names[i]].spreads {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return strings.Join(texts, "\n\n")
}

// execute runs an operation and reads its answer. The first error of the response is its error.
func execute(ctx context.Context, exec Executor, operation string, vars variables) (*answer, error) {
	response := exec.Execute(ctx, source(operation), given(vars))
	if len(response.Errors) > 0 {
		first := response.Errors[0]
		code := fault.Code(fmt.Sprint(first.Extensions["code"]))
		if strings.HasPrefix(string(code), "GRAPHQL_") { // a value from the address does not fit its variable
			code = fault.BadInput
		}
		return nil, fault.New(code, "%s", first.Message)
	}
	decoder := json.NewDecoder(bytes.NewReader(response.Data))
	decoder.UseNumber() // annotated numbers are shown as they were written
	var a answer
	if err := decoder.Decode(&a); err != nil {
		return nil, fmt.Errorf("reading the answer to %s: %w", operation, err)
	}
	return &a, nil
}

// given returns vars without nil members.
func given(vars variables) variables {
	kept := variables{}
	for name, value := range vars {
		if value != nil {
			kept[name] = value
		}
	}
	return kept
}
