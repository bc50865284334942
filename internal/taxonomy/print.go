package taxonomy

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/fieldscore/fieldscore/internal/value"
)

// YAML returns the taxonomy in the form that Parse reads, with its ids, and with former paths among the aliases.
func (t *Taxonomy) YAML() []byte {
	root := newMapping()
	root.text("instructions", t.Instructions)
	root.defaults(t.Defaults)
	root.content(&t.Group)
	if len(t.Fields)+len(t.Groups) == 0 {
		root.put("fields", &yaml.Node{Kind: yaml.SequenceNode})
	}
	return root.encode()
}

// OptionsYAML returns the lines that give a field these options in a taxonomy's file.
func OptionsYAML(o value.Options) string {
	m := newMapping()
	m.options(o)
	return string(m.encode())
}

func (m mapping) encode() []byte {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	// Neither call can fail on nodes made here and a writer in memory.
	_ = encoder.Encode(m.Node)
	_ = encoder.Close()
	return out.Bytes()
}

type mapping struct{ *yaml.Node }

func newMapping() mapping { return mapping{&yaml.Node{Kind: yaml.MappingNode}} }

func literal(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }

func textNode(text string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(text, "\uFFFD")}
	// Block style does not keep every run of white space.
	odd := func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }
	if strings.ContainsFunc(text, odd) || text != strings.TrimLeft(text, " \n") || strings.HasSuffix(text, "\n\n") || text == "<<" {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

func (m mapping) put(key string, n *yaml.Node) { m.Content = append(m.Content, literal(key), n) }

func (m mapping) text(key, text string) {
	if text != "" {
		m.put(key, textNode(text))
	}
}

func (m mapping) list(key string, items []*yaml.Node, style yaml.Style) {
	if len(items) > 0 {
		m.put(key, &yaml.Node{Kind: yaml.SequenceNode, Content: items, Style: style})
	}
}

func (m mapping) texts(key string, texts []string) {
	var items []*yaml.Node
	for _, text := range texts {
		items = append(items, textNode(text))
	}
	m.list(key, items, yaml.FlowStyle)
}

func (m mapping) identity(name string, id ID) {
	m.text("name", name)
	if id != 0 {
		m.put("id", literal(strconv.Itoa(int(id))))
	}
}

// options goes by way of JSON, so that the keys and their order are those of value.Options.
func (m mapping) options(o value.Options) {
	text, _ := json.Marshal(o)
	object := new(reader).jsonDocument(text)
	if object == nil {
		return
	}
	for i := 1; i < len(object.Content); i += 2 {
		switch key, option := object.Content[i-1].Value, object.Content[i]; {
		case len(option.Content) == 0:
			m.put(key, option)
		case key == "valueAliases":
			m.alternatives(key, o.ValueAliases)
		case key == "remove":
			m.texts(key, o.Remove)
		default:
			m.texts(key, o.EmptyValues)
		}
	}
}

func (m mapping) alternatives(key string, alternatives []value.Alternative) {
	var items []*yaml.Node
	for _, a := range alternatives {
		item := newMapping()
		item.Style = yaml.FlowStyle
		item.put("value", textNode(a.Value))
		item.texts("aliases", a.Aliases)
		items = append(items, item.Node)
	}
	m.list(key, items, 0)
}

func (m mapping) defaults(o value.Options) {
	defaults := newMapping()
	defaults.options(o)
	if len(defaults.Content) > 0 {
		m.put("defaults", defaults.Node)
	}
}

func (m mapping) content(g *Group) {
	var fields, groups, types []*yaml.Node
	for _, f := range g.Fields {
		fields = append(fields, printField(f))
	}
	for _, child := range g.Groups {
		n := newMapping()
		n.identity(child.Name, child.ID)
		if child.Repeating {
			n.put("repeating", literal("true"))
		}
		n.texts("aliases", child.AllAliases())
		n.text("instructions", child.Instructions)
		n.defaults(child.TypeDefaults)
		n.content(child)
		if child.IsType {
			types = append(types, n.Node)
		} else {
			groups = append(groups, n.Node)
		}
	}
	m.list("fields", fields, 0)
	m.list("groups", groups, 0)
	m.list("documentTypes", types, 0)
}

func printField(f *Field) *yaml.Node {
	n := newMapping()
	if f.Instructions == "" && len(f.Choices)+len(f.ValueAliases) == 0 {
		n.Style = yaml.FlowStyle
	}
	n.identity(f.Name, f.ID)
	n.text("type", strings.ToLower(string(f.Type)))
	n.options(f.Options)
	n.texts("aliases", f.AllAliases())
	n.alternatives("choices", f.Choices)
	n.text("instructions", f.Instructions)
	return n.Node
}
