package extractor

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// OpenAI's limits on a strict schema. Characters are those of keys and enum values.
const (
	maxProperties = 5000
	maxLevels     = 10
	maxCharacters = 120_000
	maxEnumValues = 1000
	maxEnumLength = 250
)

// pastLimit says which limit on a strict schema a taxonomy is past, or returns "".
func pastLimit(ix *taxonomy.Index) string {
	properties := len(ix.Fields) + len(ix.Groups) - 1
	if properties > maxProperties {
		return fmt.Sprintf("it has %s fields and groups, and the limit is %s", format.Count(properties), format.Count(maxProperties))
	}
	if characters := keyCharacters(ix); characters > maxCharacters {
		return fmt.Sprintf("its names have %s characters, and the limit is %s", format.Count(characters), format.Count(maxCharacters))
	}
	for _, group := range ix.Groups {
		level := 0
		for above := group; above != nil; above = above.Parent {
			level++
		}
		if level > maxLevels {
			return fmt.Sprintf("the group %.200q is at level %d, counting the document, and the limit is %d", group.Path, level, maxLevels)
		}
	}
	return ""
}

func keyCharacters(ix *taxonomy.Index) (count int) {
	for _, group := range ix.Groups {
		for _, key := range keysOf(group) {
			count += utf8.RuneCountInString(key)
		}
	}
	return count
}

// schema is a JSON Schema in the strict subset: every key required, and no other key. It keeps the taxonomy's order,
// in which the model then writes its answer.
func schema(ix *taxonomy.Index) json.RawMessage {
	w := schemaWriter{enumsLeft: maxEnumValues, charactersLeft: maxCharacters - keyCharacters(ix)}
	w.Obj(func(*jx.Encoder) { w.object(&ix.Taxonomy.Group) })
	return w.Bytes()
}

type schemaWriter struct {
	jx.Encoder
	enumsLeft, charactersLeft int
}

func (w *schemaWriter) text(key, text string) {
	if text != "" {
		w.FieldStart(key)
		w.Str(text)
	}
}

func (w *schemaWriter) nested(key string, members func()) {
	w.FieldStart(key)
	w.Obj(func(*jx.Encoder) { members() })
}

func (w *schemaWriter) list(key string, items []string) {
	w.FieldStart(key)
	w.Arr(func(*jx.Encoder) {
		for _, item := range items {
			w.Str(item)
		}
	})
}

func (w *schemaWriter) object(group *taxonomy.Group) {
	keys := keysOf(group)
	var required []string
	w.text("type", "object")
	w.nested("properties", func() {
		for _, field := range group.Fields {
			required = append(required, keys[field.Name])
			w.nested(keys[field.Name], func() { w.field(field) })
		}
		for _, child := range group.Groups {
			required = append(required, keys[child.Name])
			w.nested(keys[child.Name], func() { w.group(child) })
		}
	})
	w.list("required", required)
	w.FieldStart("additionalProperties")
	w.Bool(false)
}

func (w *schemaWriter) group(group *taxonomy.Group) {
	w.text("description", group.Instructions)
	if !group.Repeating {
		w.object(group)
		return
	}
	w.text("type", "array")
	w.nested("items", func() { w.object(group) })
}

// field is a list, which holds one value, several or none without a union of types. Claude takes only 16 unions.
func (w *schemaWriter) field(field *taxonomy.Field) {
	w.text("description", field.Instructions)
	w.text("type", "array")
	w.nested("items", func() {
		w.text("type", valueForms[field.Type].json)
		if enum := w.enum(field); enum != nil {
			w.list("enum", enum)
		}
	})
}

// enum returns a field's choices, or nil if a strict schema cannot hold them. The prompt lists them in either case.
func (w *schemaWriter) enum(field *taxonomy.Field) (enum []string) {
	characters := 0
	for _, choice := range field.Choices {
		if strings.ContainsFunc(choice.Value, needsEscape) {
			return nil
		}
		enum = append(enum, choice.Value)
		characters += utf8.RuneCountInString(choice.Value)
	}
	if len(enum) > min(maxEnumLength, w.enumsLeft) || characters > w.charactersLeft {
		return nil
	}
	w.enumsLeft -= len(enum)
	w.charactersLeft -= characters
	return enum
}
