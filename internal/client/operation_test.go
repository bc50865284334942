package client_test

import (
	"encoding/json"
	"os"
	"reflect"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
)

// Metrics are looked up by name, and options are read and written back whole, so one that is not selected would
// be a crash or be lost.
func TestWholeFragmentsSelectEveryField(t *testing.T) {
	text, err := os.ReadFile("../../schema.graphqls")
	if err != nil {
		t.Fatal(err)
	}
	schema := gqlparser.MustLoadSchema(&ast.Source{Input: string(text)})
	for _, fragment := range []reflect.Type{reflect.TypeFor[client.Metrics](), reflect.TypeFor[client.MatchOptions]()} {
		for _, field := range schema.Types[fragment.Name()].Fields {
			if _, selected := fragment.FieldByName(format.Capital(field.Name)); !selected {
				t.Errorf("the fragment %s lacks %s", fragment.Name(), field.Name)
			}
		}
	}
}

func TestInputsLeaveOutOnlyTheirOwnNulls(t *testing.T) {
	for want, input := range map[string]any{
		`{"instructions":""}`: client.TaxonomyEdit{Instructions: new("")},
		`{"changeField":{"aliases":[],"choices":[{"value":"a"}],"path":"","position":0}}`: client.TaxonomyEdit{
			ChangeField: &client.ChangeField{Aliases: []string{}, Choices: []client.ChoiceInput{{Value: "a"}}, Position: new(0)},
		},
		`{"path":"total","value":{"anyOf":[12.50,null]}}`: client.CellInput{Path: "total", Value: new(json.RawMessage(`{"anyOf": [12.50, null]}`))},
	} {
		if got := format.JSON(client.Members(input)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
