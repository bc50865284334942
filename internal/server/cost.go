package server

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"sync/atomic"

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
		err = exceeded("the query could return %.0f values, and the limit is %d (--max-query-cost); nested lists multiply, so ask for a smaller `first`", cost, l.Cost)
	}
	return err
}

// cost counts each field once for every item of the lists around it.
func (in *inspection) cost(set ast.SelectionSet) (float64, error) {
	total := 0.0
	for _, selection := range set {
		var inner ast.SelectionSet
		times := 1.0
		switch selection := selection.(type) {
		case *ast.Field:
			arguments, err := in.arguments(selection)
			if err != nil {
				return 0, err
			}
			total++
			inner, times = selection.SelectionSet, length(selection, arguments)
		case *ast.InlineFragment:
			inner = selection.SelectionSet
		case *ast.FragmentSpread:
			inner = selection.Definition.SelectionSet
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
	if in.values++; in.values > 4*maxValues {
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

// budget stops a response that outgrows the limit on cost, as one can whose lists are longer than assumed.
type budget struct {
	left atomic.Int64
	stop context.CancelCauseFunc
	err  error
}

type budgetKey struct{}

func (l Limits) withBudget(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	b := &budget{err: stopped("the answer grew past %d values (--max-query-cost); ask for smaller pages, or fewer lists inside lists", l.Cost)}
	b.left.Store(l.Cost)
	ctx, b.stop = context.WithCancelCause(ctx)
	return context.WithValue(ctx, budgetKey{}, b), b.stop
}

// spend charges each list to the budget before its items are resolved, and each long text before it is written.
// Once the response is lost, both are emptied: that ends the work without an error for every item.
func spend(ctx context.Context, next graphql.Resolver) (any, error) {
	result, err := next(ctx)
	value := reflect.Indirect(reflect.ValueOf(result))
	var cost int64
	switch kind := value.Kind(); {
	case kind == reflect.String, kind == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8:
		cost = int64(value.Len() / bytesPerValue)
	case kind == reflect.Slice:
		cost = int64(value.Len()) * max(1, width(graphql.GetFieldContext(ctx).Field.Selections))
	}
	if cost == 0 {
		return result, err
	}
	if b, ok := ctx.Value(budgetKey{}).(*budget); ok && b.left.Add(-cost) < 0 {
		b.stop(b.err)
	}
	if ctx.Err() != nil {
		return reflect.Zero(reflect.TypeOf(result)).Interface(), err
	}
	return result, err
}

// width counts the fields of one item. Lists inside it are charged when they are resolved.
func width(set ast.SelectionSet) int64 {
	var n int64
	for _, selection := range set {
		switch selection := selection.(type) {
		case *ast.Field:
			if n++; selection.Definition.Type.Elem == nil {
				n += width(selection.SelectionSet)
			}
		case *ast.InlineFragment:
			n += width(selection.SelectionSet)
		case *ast.FragmentSpread:
			n += width(selection.Definition.SelectionSet)
		}
	}
	return n
}
