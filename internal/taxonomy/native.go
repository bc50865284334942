package taxonomy

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/value"
)

// keys maps each key that a mapping may have to what reads its value.
type keys map[string]func(*yaml.Node)

// read passes a mapping's values to their readers. Keys may be spelt loosely, as in ignore_case.
func (r *reader) read(n *yaml.Node, what string, known keys) {
	if n.Kind != yaml.MappingNode {
		r.fail(n, "expected the keys of %s, but found %s", what, describe(n))
	}
	seen := map[string]bool{}
	for _, p := range r.members(n) {
		name := p.key
		if known[name] == nil {
			names := slices.Sorted(maps.Keys(known))
			i := slices.IndexFunc(names, func(name string) bool { return Fold(name) == Fold(p.key) })
			if i < 0 {
				r.fail(p.at, "%s has no key %q%s", what, p.key, keyHint(p, names))
				return
			}
			name = names[i]
		}
		if seen[name] {
			r.fail(p.at, "the key %q appears twice", name)
		}
		seen[name] = true
		if p.value != nil {
			known[name](p.value)
		}
	}
}

func keyHint(p pair, names []string) string {
	meant := map[string]string{"description": "instructions", "enum": "choices", "multiple": "repeating", "columns": "fields"}[Fold(p.key)]
	if slices.Contains(names, meant) {
		return "; did you mean " + quote(meant) + "?"
	}
	if hint := fault.DidYouMean(p.key, names); hint != "" {
		return hint
	}
	if p.value == nil {
		return "; within { }, text that has a comma needs quotes"
	}
	return "; its keys are " + strings.Join(names, ", ")
}

func (r *reader) native(root *yaml.Node) *Taxonomy {
	t := &Taxonomy{}
	known := r.contentKeys(&t.Group)
	known["defaults"] = func(n *yaml.Node) {
		r.lines[&t.Defaults] = n.Line
		r.read(n, `"defaults"`, r.optionKeys(&t.Defaults))
	}
	var types []*Group
	known["documentTypes"] = func(n *yaml.Node) {
		for _, item := range r.list(n, "documentTypes") {
			types = append(types, r.documentType(item))
		}
	}
	r.read(root, "a taxonomy", known)
	t.Groups = append(t.Groups, types...)
	return t
}

func (r *reader) contentKeys(g *Group) keys {
	return keys{
		"instructions": func(n *yaml.Node) { g.Instructions = r.text(n) },
		"fields": func(n *yaml.Node) {
			for _, item := range r.list(n, "fields") {
				g.Fields = append(g.Fields, r.field(item))
			}
		},
		"groups": func(n *yaml.Node) {
			for _, item := range r.list(n, "groups") {
				g.Groups = append(g.Groups, r.group(item))
			}
		},
	}
}

func (r *reader) list(n *yaml.Node, key string) []*yaml.Node {
	if n.Kind != yaml.SequenceNode {
		r.fail(n, "%q must be a list, such as [{name: total}], but is %s", key, describe(n))
	}
	return r.items(n)
}

func (r *reader) group(n *yaml.Node) *Group {
	g := &Group{}
	if !r.enter(n) {
		return g
	}
	defer r.leave()
	known := r.groupKeys(g, n)
	known["repeating"] = func(n *yaml.Node) { g.Repeating = r.boolean(n) }
	r.read(n, "a group", known)
	return g
}

func (r *reader) groupKeys(g *Group, n *yaml.Node) keys {
	r.lines[g] = n.Line
	known := r.contentKeys(g)
	known["id"] = func(n *yaml.Node) { g.ID = r.id(n) }
	known["name"] = func(n *yaml.Node) { g.Name = r.text(n) }
	known["aliases"] = func(n *yaml.Node) { g.Aliases = union(r.texts(n)) }
	return known
}

func (r *reader) documentType(n *yaml.Node) *Group {
	g := &Group{IsType: true, Name: n.Value}
	known := r.groupKeys(g, n)
	if n.Kind != yaml.ScalarNode {
		known["defaults"] = func(n *yaml.Node) { r.read(n, `"defaults"`, r.optionKeys(&g.TypeDefaults)) }
		r.read(n, "a document type", known)
	}
	return g
}

func (r *reader) field(n *yaml.Node) *Field {
	f := &Field{}
	defer f.defaultType()
	r.lines[f] = n.Line
	if n.Kind == yaml.ScalarNode || !r.spend(1) {
		f.Name = n.Value
		return f
	}
	known := r.optionKeys(&f.Options)
	known["id"] = func(n *yaml.Node) { f.ID = r.id(n) }
	known["name"] = func(n *yaml.Node) { f.Name = r.text(n) }
	known["type"] = func(n *yaml.Node) { f.Type = r.fieldType(n) }
	known["instructions"] = func(n *yaml.Node) { f.Instructions = r.text(n) }
	known["aliases"] = func(n *yaml.Node) { f.Aliases = union(r.texts(n)) }
	known["choices"] = func(n *yaml.Node) {
		for _, item := range r.list(n, "choices") {
			f.Choices = append(f.Choices, r.alternative(item, "a choice"))
		}
	}
	r.read(n, "a field", known)
	return f
}

func (r *reader) alternative(n *yaml.Node, what string) value.Alternative {
	c := value.Alternative{Value: n.Value}
	if n.Kind != yaml.ScalarNode {
		r.read(n, what, keys{
			"value":   func(n *yaml.Node) { c.Value = r.text(n) },
			"aliases": func(n *yaml.Node) { c.Aliases = r.texts(n) },
		})
	}
	return c
}

func (r *reader) optionKeys(o *value.Options) keys {
	return keys{
		"ignoreCase":        func(n *yaml.Node) { o.IgnoreCase = new(r.boolean(n)) },
		"ignoreWhitespace":  func(n *yaml.Node) { o.IgnoreWhitespace = new(r.boolean(n)) },
		"ignorePunctuation": func(n *yaml.Node) { o.IgnorePunctuation = new(r.boolean(n)) },
		"requireCurrency":   func(n *yaml.Node) { o.RequireCurrency = new(r.boolean(n)) },
		"similarity":        func(n *yaml.Node) { o.Similarity = new(r.number(n)) },
		"tolerance":         func(n *yaml.Node) { o.Tolerance = new(r.number(n)) },
		"relativeTolerance": func(n *yaml.Node) { o.RelativeTolerance = new(r.number(n)) },
		"decimalSeparator":  func(n *yaml.Node) { o.DecimalSeparator = new(strings.ToLower(r.text(n))) },
		"dateOrder":         func(n *yaml.Node) { o.DateOrder = new(strings.ToUpper(r.text(n))) },
		"compareAs":         func(n *yaml.Node) { o.CompareAs = new(strings.ToLower(r.text(n))) },
		"strictDigits":      func(n *yaml.Node) { o.StrictDigits = new(r.boolean(n)) },
		"judge":             func(n *yaml.Node) { o.Judge = new(r.text(n)) },
		"sameIf":            func(n *yaml.Node) { o.SameIf = new(r.text(n)) },
		"remove":            func(n *yaml.Node) { o.Remove = append([]string{}, r.texts(n)...) },
		"valueAliases":      func(n *yaml.Node) { o.ValueAliases = r.valueAliases(n) },
		"emptyValues": func(n *yaml.Node) {
			// A bare null or NULL in this list is the word.
			o.EmptyValues = []string{}
			if n.Kind != yaml.SequenceNode {
				n = &yaml.Node{Content: []*yaml.Node{n}}
			}
			for _, item := range n.Content {
				o.EmptyValues = append(o.EmptyValues, r.text(cmp.Or(item.Alias, item)))
			}
			r.spend(len(n.Content))
		},
	}
}

func (r *reader) valueAliases(n *yaml.Node) []value.Alternative {
	entries := []value.Alternative{}
	items := r.items(n)
	if n.Kind != yaml.SequenceNode || slices.ContainsFunc(items, func(item *yaml.Node) bool { return item.Kind != yaml.MappingNode }) {
		r.fail(n, "valueAliases must be a list such as [{value: Diesel, aliases: [DI]}]")
	}
	for _, item := range items {
		entries = append(entries, r.alternative(item, "an entry of valueAliases"))
	}
	return entries
}

var typeNames = []string{"text", "number", "money", "date", "boolean", "choice"}

// otherTypeNames are what other languages call our types.
var otherTypeNames = map[string]string{
	"string": "text", "str": "text", "int": "number", "integer": "number", "float": "number", "decimal": "number",
	"currency": "money", "amount": "money", "datetime": "date", "bool": "boolean", "enum": "choice",
}

func (r *reader) fieldType(n *yaml.Node) value.Type {
	name := strings.ToLower(strings.TrimSpace(r.text(n)))
	if !slices.Contains(typeNames, name) {
		r.fail(n, "there is no type %q (the types are %s)%s", n.Value, strings.Join(typeNames, ", "),
			fault.DidYouMean(cmp.Or(otherTypeNames[name], name), typeNames))
	}
	return value.Type(strings.ToUpper(name))
}

func (r *reader) boolean(n *yaml.Node) bool {
	switch strings.ToLower(r.text(n)) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
	default:
		r.fail(n, "expected true or false, but found %s", describe(n))
	}
	return false
}

func (r *reader) number(n *yaml.Node) float64 {
	x, err := strconv.ParseFloat(r.text(n), 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		r.fail(n, "expected a number such as 0.5, but found %s", describe(n))
	}
	return x
}

func (r *reader) id(n *yaml.Node) ID {
	id, err := strconv.ParseUint(r.text(n), 10, 16)
	if err != nil || id == 0 {
		r.fail(n, "an id is a number from 1 to %d, as a node's taxonomy prints it, but this is %s; a new field needs none", maxMembers, describe(n))
	}
	return ID(id)
}
