package web

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
)

// placedField is a field with the groups around it.
type placedField struct {
	client.OutlineField
	documentType string                 // empty outside types
	groups       []*client.OutlineGroup // outermost first, without the root and the type
	table        *client.OutlineGroup   // the innermost that repeats; nil outside tables
	depth        int                    // how many repeat
}

// outline is a taxonomy's fields in reading order.
type outline struct {
	fields []*placedField
	byID   map[int]*placedField
	typed  bool // whether the taxonomy has document types
}

func newOutline(taxonomy client.Outline) outline {
	o := outline{byID: map[int]*placedField{}}
	places := map[string]placedField{}
	for _, group := range taxonomy.Groups { // a parent comes before its groups
		var place placedField
		switch {
		case group.IsDocumentType:
			place.documentType = group.Name
			o.typed = true
		case group.Parent != nil:
			place = places[group.Parent.Path]
			place.groups = append(slices.Clip(place.groups), &group)
		}
		if group.Repeating {
			place.table = &group
			place.depth++
		}
		places[group.Path] = place
		for _, field := range group.Fields {
			placed := place
			placed.OutlineField = field
			o.fields = append(o.fields, &placed)
			o.byID[field.FieldId] = &placed
		}
	}
	return o
}

// of returns the part that scores a document of a type, or of none for nil.
func (o outline) of(documentType *string) outline {
	if !o.typed {
		return o
	}
	part := outline{byID: map[int]*placedField{}}
	for _, field := range o.fields {
		if field.documentType == client.Value(documentType) {
			part.fields = append(part.fields, field)
			part.byID[field.FieldId] = field
		}
	}
	return part
}

// Key names the field in a document's page.
func (p *placedField) Key() string { return fieldKey(p.FieldId) }

// Heading names the field within its table, or else within its document.
func (p *placedField) Heading() string {
	if p.table == nil {
		return p.LocalPath
	}
	return strings.TrimPrefix(p.Path, p.table.Path+".")
}

var nameParts = regexp.MustCompile(`[^_./]*[_./]*`)

// HeadingParts splits its heading where a line may break, so that long names make no wide columns.
func (p *placedField) HeadingParts() []string { return nameParts.FindAllString(p.Heading(), -1) }

// follow goes down canonical values as far as rows lead. It returns the field's values if they are a whole
// position, and else the rows of the first table that they give no position in.
func (p *placedField) follow(values any, rows []int) []any {
	for _, g := range p.groups {
		items := member(values, g.Name)
		at := 0
		if g.Repeating {
			if len(rows) == 0 {
				return items
			}
			at = rows[0]
			rows = rows[1:]
		}
		if at >= len(items) {
			return nil
		}
		values = items[at]
	}
	return slices.DeleteFunc(slices.Clone(member(values, p.Name)), func(value any) bool { return strings.TrimSpace(written(value)) == "" })
}

// member returns what an object has under a key, as a list.
func member(object any, key string) []any {
	members, _ := object.(map[string]any)
	switch value := members[key].(type) {
	case nil:
		return nil
	case []any:
		return value
	default:
		return []any{value}
	}
}

// written returns an annotated value as its file spells it.
func written(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case string:
		return v
	}
	return format.JSON(value)
}

func allWritten(values []any) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = written(value)
	}
	return texts
}

// decodeJSON keeps numbers as they are written. It returns nil for text that is not JSON.
func decodeJSON(text []byte) (value any) {
	if json.Valid(text) {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		_ = decoder.Decode(&value)
	}
	return value
}
