package server

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/fieldscore/fieldscore/internal/fault"
)

const (
	// assumedLength stands for a list whose length no argument gives.
	assumedLength = 10
	// largestPage is the most that `first` can get. Asking for more is a mistake with a message of its own.
	largestPage = 1000
	// bytesPerValue is how much text costs as much as one more value.
	bytesPerValue = 256
	// argumentsPerValue is how many values in an argument cost as much as one in the answer.
	argumentsPerValue = 16
)

// inspection walks a valid operation with its variables, for its cost and for the arguments that validation lets through.
// checkShape has bounded the walk.
type inspection struct {
	schema    *ast.Schema
	variables map[string]any
	values    int
}

func (l Limits) checkOperation(schema *ast.Schema, op *graphql.OperationContext) error {
	in := inspection{schema: schema, variables: op.Variables}
	cost, err := in.cost(op.Operation.SelectionSet)
	if err == nil && cost > float64(l.Cost) {
		err = exceeded("the query could return %.0f values, and the limit is %d (`maxQueryCost`); nested lists multiply, so ask for a smaller `first`", cost, l.Cost)
	}
	return err
}

// cost counts each field once for every item of the lists around it.
func (in *inspection) cost(set ast.SelectionSet) (float64, error) {
	total := 0.0
	for _, selection := range set {
		var inner ast.SelectionSet
		var directives ast.DirectiveList
		times := 1.0
		switch selection := selection.(type) {
		case *ast.Field:
			arguments, err := in.arguments(selection)
			if err != nil {
				return 0, err
			}
			total++
			inner = selection.SelectionSet
			times = length(selection, arguments)
		case *ast.InlineFragment:
			inner = selection.SelectionSet
			directives = selection.Directives
		case *ast.FragmentSpread:
			inner = selection.Definition.SelectionSet
			directives = selection.Directives
		}
		// gqlgen would answer null, and go on resolving after the answer has left.
		if directives.ForName("defer") != nil {
			return 0, fault.New(fault.BadInput, "@defer is not supported; send a second query for the slow part")
		}
		each, err := in.cost(inner)
		if err != nil {
			return 0, err
		}
		total += times * each
	}
	return total, nil
}

func length(field *ast.Field, arguments map[string]any) float64 {
	if first, ok := number(arguments["first"]); ok {
		return min(max(first, 1), largestPage)
	}
	// The `first` that asked for a page has counted its items already.
	if field.Definition.Type.Elem != nil && field.Name != "items" {
		return assumedLength
	}
	return 1
}

func (in *inspection) arguments(field *ast.Field) (map[string]any, error) {
	for _, argument := range field.Arguments {
		// ArgumentMap panics on a literal that validation did not read, such as a huge number in a JSON value.
		if _, err := argument.Value.Value(in.variables); err != nil {
			return nil, fault.New(fault.BadInput, "%s(%s:) holds a number that is out of range; write it as a string", field.Name, argument.Name)
		}
	}
	arguments := field.ArgumentMap(in.variables)
	for _, argument := range field.Definition.Arguments {
		if err := in.check(arguments[argument.Name], argument.Type, argument.Name); err != nil {
			return nil, err
		}
	}
	return arguments, nil
}

// check enforces what gqlgen does not for variables: finite floats, 32-bit integers, the case of enums and @oneOf.
func (in *inspection) check(value any, t *ast.Type, name string) error {
	in.values++
	if in.values > 4*maxValues {
		return exceeded("the query uses its large variables too often")
	}
	definition := in.schema.Types[t.Name()]
	switch list := reflect.ValueOf(value); {
	case value == nil:
	case t.Elem != nil && list.Kind() == reflect.Slice:
		for i := range list.Len() {
			if err := in.check(list.Index(i).Interface(), t.Elem, name); err != nil {
				return err
			}
		}
	case definition.Name == "Float":
		if n, ok := number(value); !ok || math.IsNaN(n) || math.IsInf(n, 0) {
			return fault.New(fault.BadInput, "%s must be a finite number, not %.40q", name, fmt.Sprint(value))
		}
	case definition.Name == "Int":
		if n, ok := number(value); !ok || n < math.MinInt32 || n > math.MaxInt32 {
			return fault.New(fault.BadInput, "%s must be a 32-bit integer, not %.40q", name, fmt.Sprint(value))
		}
	case definition.Kind == ast.Enum:
		if given := fmt.Sprint(value); definition.EnumValues.ForName(given) == nil {
			return fault.New(fault.BadInput, "%s must be written %q, not %q", name, strings.ToUpper(given), given)
		}
	case definition.Kind == ast.InputObject:
		object, _ := value.(map[string]any)
		return in.checkObject(object, definition)
	}
	return nil
}

func (in *inspection) checkObject(object map[string]any, definition *ast.Definition) error {
	given := 0
	for key, member := range object {
		if field := definition.Fields.ForName(key); field != nil && member != nil {
			given++
			if err := in.check(member, field.Type, key); err != nil {
				return err
			}
		}
	}
	if definition.Directives.ForName("oneOf") != nil && (given != 1 || len(object) != 1) {
		return fault.New(fault.BadInput, "a %s must have exactly one field, and it must not be null", definition.Name)
	}
	return nil
}

func number(value any) (float64, bool) {
	switch value.(type) {
	case int, int32, int64, float32, float64, json.Number, string:
		n, err := strconv.ParseFloat(fmt.Sprint(value), 64)
		return n, err == nil
	}
	return 0, false
}

// costOf returns what a resolver's result adds to the answer. A list is charged before its items are resolved.
func costOf(result any, set ast.SelectionSet, variables map[string]any) int64 {
	value := reflect.Indirect(reflect.ValueOf(result))
	switch {
	case value.Kind() == reflect.String:
		return textCost(value.String())
	case value.Kind() != reflect.Slice || value.Len() == 0:
		return 0
	}
	length := int64(value.Len())
	switch value.Type().Elem().Kind() {
	case reflect.Uint8: // JSON
		return length / bytesPerValue
	case reflect.String:
		cost := length
		for i := range value.Len() {
			cost += textCost(value.Index(i).String())
		}
		return cost
	}
	return length * max(1, itemCost(set, variables))
}

// textCost goes by the text's size in JSON, where a control character takes six bytes.
func textCost(text string) int64 {
	size := len(text)
	if 6*size < bytesPerValue {
		return 0
	}
	for _, c := range []byte(text) {
		if c < ' ' && c != '\n' {
			size += 5
		}
	}
	return int64(size / bytesPerValue)
}

// itemCost counts the fields of one item, with the names that it repeats and the arguments that are read anew for it.
// Lists inside it are charged when they are resolved.
func itemCost(set ast.SelectionSet, variables map[string]any) int64 {
	var cost int64
	for _, selection := range set {
		switch selection := selection.(type) {
		case *ast.Field:
			cost += 1 + textCost(selection.Alias)
			for _, argument := range selection.Arguments {
				value, _ := argument.Value.Value(variables) // checkOperation has read it
				cost += countValues(value) / argumentsPerValue
			}
			if selection.Definition.Type.Elem == nil {
				cost += itemCost(selection.SelectionSet, variables)
			}
		case *ast.InlineFragment:
			cost += itemCost(selection.SelectionSet, variables)
		case *ast.FragmentSpread:
			cost += itemCost(selection.Definition.SelectionSet, variables)
		}
	}
	return cost
}

func countValues(value any) int64 {
	count := int64(1)
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			count += countValues(item)
		}
	case map[string]any:
		for _, member := range value {
			count += countValues(member)
		}
	}
	return count
}
