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
	if schema == nil {
		return values
	}
	for key, property := range schema.Properties {
		found := p.find(key, property.Description)
		switch {
		case property.Type == "object":
			values[key] = p.extract(property)
		case property.Items.Type == "object":
			rows := []any{}
			for _, row := range found {
				rows = append(rows, parsePage(row, ";", "=").extract(property.Items))
			}
			values[key] = rows
		default:
			values[key] = typed(found, property.Items)
		}
	}
	return values
}

// typed lists the first value that was found, if it fits its schema, as constrained decoding would.
func typed(found []string, schema *jsonschema.Schema) []any {
	if len(found) == 0 {
		return []any{}
	}
	text := found[0]
	switch {
	case schema.Type == "number":
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return []any{number}
		}
		return []any{}
	case schema.Type == "boolean":
		return []any{text == "true" || text == "yes"}
	case schema.Enum != nil && !slices.Contains(schema.Enum, any(text)):
		return []any{}
	}
	return []any{text}
}
