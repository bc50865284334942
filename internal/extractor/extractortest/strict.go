package extractortest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"
)

// strictProblem says why OpenAI or Claude would turn a schema down in strict mode, or returns "".
func strictProblem(schema *jsonschema.Schema) string {
	var s survey
	s.visit(schema, 0)
	switch {
	case s.unions > 16:
		return "too many parameters with union types (limit: 16)"
	case s.properties > 5000 || s.levels > 10 || s.enumValues > 1000 || s.characters > 120_000:
		return fmt.Sprintf("past a limit: %+v", s)
	}
	return s.problem
}

type survey struct {
	problem                                            string
	unions, properties, levels, enumValues, characters int
}

func (s *survey) need(met bool, problem string) {
	if !met {
		s.problem = cmp.Or(s.problem, problem)
	}
}

func (s *survey) literal(text string) {
	s.need(!strings.ContainsAny(text, "\"\n\t\\"), "a character is not allowed in string literals for structured outputs (strict=true)")
	s.characters += utf8.RuneCountInString(text)
}

func (s *survey) visit(schema *jsonschema.Schema, level int) {
	if schema == nil {
		return
	}
	if len(schema.AnyOf)+len(schema.Types) > 0 {
		s.unions++
	} else {
		s.need(schema.Type != "", "every schema needs a type")
	}
	if schema.Type == "object" {
		level++
		s.levels = max(s.levels, level)
		s.need(schema.AdditionalProperties != nil && schema.AdditionalProperties.Not != nil, "additionalProperties must be false")
	}
	for _, value := range schema.Enum {
		s.enumValues++
		s.literal(fmt.Sprint(value))
	}
	for key, property := range schema.Properties {
		s.properties++
		s.literal(key)
		s.need(slices.Contains(schema.Required, key), key+" must be required")
		s.visit(property, level)
	}
	for _, child := range append(schema.AnyOf, schema.Items) {
		s.visit(child, level)
	}
}
