package extractortest

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// page is a document as the model sees it: the values of its "label: value" lines, by label in lower case.
type page map[string][]string

func parsePage(text, lineEnd, separator string) page {
	p := page{}
	for line := range strings.SplitSeq(text, lineEnd) {
		if label, value, ok := strings.Cut(line, separator); ok {
			label = strings.ToLower(strings.TrimSpace(label))
			p[label] = append(p[label], strings.TrimSpace(value))
		}
	}
	return p
}

var quoted = regexp.MustCompile(`"([^"]+)"`)

// find returns the values under the label that the instructions quote, or else under the key's own name.
func (p page) find(key, instructions string) []string {
	if label := quoted.FindStringSubmatch(instructions); label != nil {
		key = label[1]
	}
	return p[strings.ToLower(key)]
}

// extract fills an object's schema from the page.
func (p page) extract(schema *jsonschema.Schema) map[string]any {
	values := map[string]any{}
	for key, property := range schema.Properties {
		found := p.find(key, property.Description)
		switch {
		case property.Type == "object":
			values[key] = p.extract(property)
		case property.Type == "array":
			rows := []any{}
			for _, row := range found {
				rows = append(rows, parsePage(row, ";", "=").extract(property.Items))
			}
			values[key] = rows
		case len(found) == 0:
			values[key] = nil
		default:
			values[key] = typed(found[0], property.AnyOf[0])
		}
	}
	return values
}

// typed fits a value to its schema, as constrained decoding would.
func typed(text string, schema *jsonschema.Schema) any {
	switch {
	case schema.Type == "number":
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return number
		}
		return nil
	case schema.Type == "boolean":
		return text == "true" || text == "yes"
	case schema.Enum != nil && !slices.Contains(schema.Enum, any(text)):
		return nil
	}
	return text
}

// strictProblem says why OpenAI would turn a schema down in strict mode, or returns "".
func strictProblem(schema *jsonschema.Schema) string {
	if schema == nil {
		return ""
	}
	if schema.Type == "" && len(schema.AnyOf) == 0 {
		return "every schema needs a type"
	}
	if schema.Type == "object" && (schema.AdditionalProperties == nil || schema.AdditionalProperties.Not == nil) {
		return "additionalProperties must be false"
	}
	children := append([]*jsonschema.Schema{schema.Items}, schema.AnyOf...)
	for key, property := range schema.Properties {
		if !slices.Contains(schema.Required, key) {
			return key + " must be required"
		}
		children = append(children, property)
	}
	for _, child := range children {
		if problem := strictProblem(child); problem != "" {
			return problem
		}
	}
	return ""
}
