package extractor

import (
	"strings"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// needsEscape reports whether JSON escapes a character. OpenAI refuses those in the literals of a strict schema.
func needsEscape(r rune) bool { return r == '"' || r == '\\' || r < ' ' }

// keysOf returns, by name, the key under which each member of a group is asked for. It is the name, unless that needs an escape.
func keysOf(group *taxonomy.Group) map[string]string {
	var names []string
	for _, field := range group.Fields {
		names = append(names, field.Name)
	}
	for _, child := range group.Groups {
		names = append(names, child.Name)
	}
	taken := map[string]bool{}
	for _, name := range names {
		taken[name] = true
	}
	keys := map[string]string{}
	for _, name := range names {
		key := strings.Map(withoutEscape, name)
		for key != name && taken[key] {
			key += "_"
		}
		taken[key] = true
		keys[name] = key
	}
	return keys
}

func withoutEscape(r rune) rune {
	switch {
	case r == '"':
		return '\''
	case needsEscape(r):
		return ' '
	}
	return r
}

// members are those of a group, by the keys under which they are asked for.
type members map[string]member

type member struct {
	name string
	// inside is nil for a field.
	inside members
}

func membersOf(group *taxonomy.Group) members {
	keys := keysOf(group)
	all := members{}
	for _, field := range group.Fields {
		all[keys[field.Name]] = member{name: field.Name}
	}
	for _, child := range group.Groups {
		all[keys[child.Name]] = member{name: child.Name, inside: membersOf(child)}
	}
	return all
}

// restore undoes in an answer what the schema asked for: keys become names, and a field's list of one value or none
// becomes that value or null. Keys that nothing asked for stay as they are.
func (m members) restore(answer record.Tree) record.Tree {
	if answer == nil {
		return nil
	}
	var b record.Builder
	m.copy(&b, answer.Root(), answer.Keys(nil))
	return b.Finish(nil)
}

// copy adds a group's object or rows.
func (m members) copy(b *record.Builder, node record.Node, keys [][]byte) {
	switch node.Kind() {
	case record.Array:
		b.BeginArray()
		for _, row := range node.Items() {
			m.copy(b, row, keys)
		}
		b.End()
	case record.Object:
		b.BeginObject()
		for key, child := range node.Members() {
			asked, known := m[string(keys[key])]
			if !known {
				b.Key(keys[key])
				b.Copy(child, keys)
				continue
			}
			b.Key([]byte(asked.name))
			if asked.inside != nil {
				asked.inside.copy(b, child, keys)
			} else {
				copyField(b, child, keys)
			}
		}
		b.End()
	default:
		b.Copy(node, keys)
	}
}

func copyField(b *record.Builder, node record.Node, keys [][]byte) {
	var values []record.Node
	if node.Kind() == record.Array {
		for _, value := range node.Items() {
			values = append(values, value)
		}
	}
	switch {
	case node.Kind() != record.Array || len(values) > 1:
		b.Copy(node, keys)
	case len(values) == 1:
		b.Copy(values[0], keys)
	default:
		b.Null()
	}
}
