package taxonomy

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fieldscore/fieldscore/internal/value"
)

// ixpTypes has the built-in types that the field types of UiPath IXP inherit from.
var ixpTypes = map[string]value.Type{
	"0000000000000006": value.Money,
	"0000000000000007": value.Date,
	"0000000000000044": value.Number,
	"0000000000000045": value.Choice,
	"0000000000000046": value.Boolean,
}

func (r *reader) isIXP(n *yaml.Node) bool { return r.get(n, "label_groups") != nil }

// ixp reads a UiPath IXP taxonomy. A label is a group; it may occur any number of times, so it repeats.
func (r *reader) ixp(root *yaml.Node) *Taxonomy {
	types := map[string]*yaml.Node{}
	for _, def := range r.items(r.get(root, "entity_defs")) {
		types["id "+r.text(r.get(def, "id"))], types["name "+r.text(r.get(def, "name"))] = def, def
	}
	t := &Taxonomy{}
	var instructions []string
	groups := map[string]*Group{}
	for _, labels := range r.items(r.get(root, "label_groups")) {
		instructions = append(instructions, r.text(r.get(labels, "instructions")))
		for _, label := range r.items(r.get(labels, "label_defs")) {
			g, path := &t.Group, ""
			for name := range strings.SplitSeq(r.text(r.get(label, "name")), " > ") {
				if path = Join(path, strings.TrimSpace(name)); groups[path] == nil {
					groups[path] = &Group{Name: strings.TrimSpace(name)}
					g.Groups, r.lines[groups[path]] = append(g.Groups, groups[path]), label.Line
				}
				if g = groups[path]; !r.spend(len(path)) {
					return t
				}
			}
			g.Instructions = r.text(r.get(label, "instructions"))
			for _, n := range r.items(r.get(label, "moon_form")) {
				f := r.ixpField(n, types)
				g.Fields, g.Repeating, r.lines[f] = append(g.Fields, f), true, n.Line
			}
		}
	}
	t.Instructions = strings.Join(without(union(instructions), ""), "\n\n")
	return t
}

func (r *reader) ixpField(n *yaml.Node, types map[string]*yaml.Node) *Field {
	f := &Field{Name: r.text(r.get(n, "name")), Type: value.Text, Instructions: r.text(r.get(n, "instructions"))}
	// A field's "id" is that of its type.
	def := cmp.Or(types["id "+r.text(r.get(n, "field_type_id"))], types["id "+r.text(r.get(n, "id"))], types["name "+r.text(r.get(n, "kind"))])
	for _, parent := range r.texts(r.get(def, "inherits_from")) {
		f.Type = cmp.Or(ixpTypes[parent], f.Type)
	}
	if f.Type == value.Choice {
		var choices []value.Alternative
		for _, c := range r.items(cmp.Or(r.get(r.get(n, "rule_set"), "choices"), r.get(r.get(def, "rules"), "choices"))) {
			name := r.text(r.get(c, "name"))
			aliases := slices.DeleteFunc(union(r.texts(r.get(c, "values"))), func(alias string) bool { return strings.EqualFold(alias, name) })
			choices = append(choices, value.Alternative{Value: name, Aliases: aliases})
		}
		f.Type, f.Choices = choiceType(choices)
	}
	return f
}
