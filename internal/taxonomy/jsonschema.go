package taxonomy

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/value"
)

// schemaWrappers are the keys under which model APIs and benchmarks keep a schema.
var schemaWrappers = []string{"schema", "json_schema", "response_format", "schema_definition", "input_schema", "parameters", "function"}

func (r *reader) isSchema(n *yaml.Node) bool {
	if r.get(n, "fields") != nil || r.get(n, "groups") != nil {
		return false
	}
	return slices.ContainsFunc([]string{"properties", "items", "$ref", "allOf", "anyOf", "oneOf"}, func(key string) bool { return r.get(n, key) != nil })
}

// schemaReader reads the part of JSON Schema that says which keys there are and what they hold.
type schemaReader struct {
	*reader
	root *yaml.Node
	// open has the schemas being read, from the root down.
	open map[*yaml.Node]bool
}

// shape is all that the branches of a schema allow in one place.
type shape struct {
	description string
	types       map[string]bool
	date, list  bool
	// unlisted says that some branch allows a value that is not among the choices.
	unlisted   bool
	choices    []string
	properties []property
	byName     map[string]*shape
}

type property struct {
	name  string
	line  int
	shape *shape
}

func (r *reader) jsonSchema(root *yaml.Node) *Taxonomy {
	var s shape
	(&schemaReader{reader: r, root: root, open: map[*yaml.Node]bool{}}).add(&s, root)
	t := &Taxonomy{Group: Group{Instructions: s.description}}
	into := &t.Group
	if s.list && len(s.properties) > 0 {
		into = &Group{Name: record.RowsGroup, Repeating: true}
		t.Groups = []*Group{into}
	}
	r.addProperties(into, into.Name, &s)
	return t
}

// add widens the shape by a schema.
func (r *schemaReader) add(s *shape, n *yaml.Node) {
	if n == nil || n.Kind != yaml.MappingNode || !r.enter(n) {
		return
	}
	r.open[n] = true
	defer func() {
		delete(r.open, n)
		r.leave()
	}()

	s.description = cmp.Or(s.description, r.text(r.get(n, "description")))
	format := r.text(r.get(n, "format"))
	s.date = s.date || format == "date" || format == "date-time"
	r.addTypes(s, n)
	for _, p := range r.members(r.get(n, "properties")) {
		// The schema false forbids the key.
		if p.value == nil || p.value.Value != "false" {
			r.add(s.property(p.key, p.at.Line), p.value)
		}
	}
	if ref := r.get(n, "$ref"); ref != nil {
		r.add(s, r.follow(ref))
	}
	for _, key := range []string{"allOf", "anyOf", "oneOf", "then", "else", "prefixItems", "items"} {
		for _, branch := range r.items(r.get(n, key)) {
			s.list = s.list || key == "items" || key == "prefixItems"
			r.add(s, branch)
		}
	}
}

func (r *schemaReader) addTypes(s *shape, n *yaml.Node) {
	if s.types == nil {
		s.types = map[string]bool{}
	}
	listed := slices.Concat(r.items(r.get(n, "enum")), r.items(r.get(n, "const")))
	for _, choice := range listed {
		switch choice.ShortTag() {
		case "!!int", "!!float":
			s.types["number"] = true
		case "!!bool":
			s.types["boolean"] = true
		default:
			s.types["string"] = true
		}
		if !value.Blank([]byte(choice.Value)) {
			s.choices = append(s.choices, choice.Value)
		}
	}
	// A schema that only refines its branches allows nothing of its own.
	refines := slices.ContainsFunc([]string{"$ref", "allOf", "anyOf", "oneOf"}, func(key string) bool { return r.get(n, key) != nil })
	for _, at := range r.items(r.get(n, "type")) {
		switch name := strings.ToLower(r.text(at)); name {
		case "null", "array", "object":
		case "string", "number", "integer", "boolean":
			s.types[strings.Replace(name, "integer", "number", 1)] = true
			s.unlisted = s.unlisted || (len(listed) == 0 && !refines)
		default:
			r.fail(at, "JSON Schema has no type %q; its types are string, number, integer, boolean, object, array and null, "+
				`and a date is a string with "format": "date"`, at.Value)
		}
	}
}

func (s *shape) property(name string, line int) *shape {
	if s.byName == nil {
		s.byName = map[string]*shape{}
	}
	if s.byName[name] == nil {
		s.byName[name] = &shape{}
		s.properties = append(s.properties, property{name, line, s.byName[name]})
	}
	return s.byName[name]
}

// follow returns the schema that a $ref points to within the file.
func (r *schemaReader) follow(ref *yaml.Node) *yaml.Node {
	address, fragment, _ := strings.Cut(r.text(ref), "#")
	if address != "" && address != r.text(r.get(r.root, "$id")) {
		r.fail(ref, "the $ref %q points outside this file, which is never fetched; copy that schema under $defs", ref.Value)
		return nil
	}
	if unescaped, err := url.PathUnescape(fragment); err == nil {
		fragment = unescaped
	}
	target := r.root
	steps := strings.Split(fragment, "/")
	if steps[0] != "" {
		target = r.anchor(fragment)
	}
	for _, step := range steps[1:] {
		if i, err := strconv.Atoi(step); err == nil && target != nil && target.Kind == yaml.SequenceNode && i >= 0 && i < len(target.Content) {
			target = plain(target.Content[i])
		} else {
			target = r.get(target, strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~"))
		}
	}
	if target == nil {
		r.fail(ref, "the $ref %q points to nothing in this file", ref.Value)
	} else if r.open[target] {
		r.fail(ref, "the $ref %q leads back to a schema that contains it; a taxonomy has a fixed depth, so write out the levels that you need", ref.Value)
	}
	return target
}

func (r *schemaReader) anchor(name string) *yaml.Node {
	for _, p := range slices.Concat(r.members(r.get(r.root, "$defs")), r.members(r.get(r.root, "definitions"))) {
		if r.text(r.get(p.value, "$anchor")) == name || r.text(r.get(p.value, "$id")) == "#"+name {
			return p.value
		}
	}
	return nil
}

func (r *reader) addProperties(g *Group, path string, s *shape) {
	for _, p := range s.properties {
		p.name = withoutParent(p.name, path)
		if len(p.shape.properties) == 0 {
			f := &Field{Name: p.name, Instructions: p.shape.description}
			f.Type, f.Choices = p.shape.fieldType()
			g.Fields, r.lines[f] = append(g.Fields, f), p.line
			continue
		}
		child := &Group{Name: p.name, Instructions: p.shape.description, Repeating: p.shape.list}
		g.Groups, r.lines[child] = append(g.Groups, child), p.line
		r.addProperties(child, Join(path, p.name), p.shape)
	}
}

// fieldType picks the narrowest type that a branch allows, since a value that is not of it is still compared as text.
func (s *shape) fieldType() (value.Type, []value.Alternative) {
	switch {
	case s.date:
		return value.Date, nil
	case s.types["string"] && len(s.choices) > 0 && !s.unlisted:
		return choiceType(alternatives(union(s.choices)))
	case s.types["number"]:
		return value.Number, nil
	case s.types["boolean"]:
		return value.Boolean, nil
	}
	return value.Text, nil
}

func alternatives(values []string) []value.Alternative {
	choices := make([]value.Alternative, len(values))
	for i, v := range values {
		choices[i].Value = v
	}
	return choices
}

// choiceType falls back to text for another tool's choices that ours cannot tell apart, such as "m" and "M".
func choiceType(choices []value.Alternative) (value.Type, []value.Alternative) {
	if len(choices) == 0 || (value.Rule{Type: value.Choice, Choices: choices}).Validate() != nil {
		return value.Text, nil
	}
	return value.Choice, choices
}
