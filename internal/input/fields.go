package input

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// traits say what a tree may hold, judged by its keys alone, which most documents of a file share.
type traits struct{ confidence, service bool }

func (p *parser) inspect(tree record.Tree) traits {
	if table := tree.KeyTable(); !bytes.Equal(table, p.keyTable) {
		p.keyTable, p.traits = append(p.keyTable[:0], table...), traits{}
		var space [64][]byte
		for _, key := range tree.Keys(space[:0]) {
			p.traits.confidence = p.traits.confidence || string(key) == "confidence"
			p.traits.service = p.traits.service || isServiceKey(key)
		}
	}
	return p.traits
}

// countFields refuses an input with too many fields before it takes much memory. It looks only at documents
// that bring a new key, so it may count too few; the taxonomy has the exact count.
func (p *parser) countFields(values record.Tree) error {
	table := values.KeyTable()
	if bytes.Equal(table, p.countedTable) {
		return nil
	}
	p.countedTable = append(p.countedTable[:0], table...)
	v, fresh := p.values.view(values), false
	for _, key := range v.keys {
		if !p.counted[string(key)] && len(p.counted) <= 2*p.Limits.MaxFields {
			p.counted[string(key)] = true
			fresh = true
		}
	}
	if !fresh && len(p.counted) <= 2*p.Limits.MaxFields {
		return nil
	}
	p.fields.Lock()
	defer p.fields.Unlock()
	if p.addPaths(v, ""); len(p.fields.paths) > p.Limits.MaxFields {
		return place{file: p.Name}.wrap(p.Limits.fieldsError()) // no one document is to blame
	}
	return nil
}

func (p *parser) addPaths(v view, path string) {
	if len(p.fields.paths) > p.Limits.MaxFields {
		return
	}
	for key, member := range v.members() {
		p.addPaths(member, joinPath(path, string(key)))
	}
	for _, item := range v.items() {
		p.addPaths(item, path)
	}
	if v.Text() != nil {
		p.fields.paths[taxonomy.Fold(path)] = true
	}
}

// mapping is Options.Map by folded name.
type mapping map[string]rename

type rename struct{ from, to string }

// newMapping also renames the groups that mapped paths lie in: Lines.Qty=items.qty implies Lines=items.
func newMapping(names map[string]string) mapping {
	if len(names) == 0 {
		return nil
	}
	m := mapping{}
	for _, from := range slices.Sorted(maps.Keys(names)) {
		m[taxonomy.Fold(from)] = rename{from, names[from]}
	}
	for _, from := range slices.Sorted(maps.Keys(names)) {
		for to := names[from]; strings.Contains(from, ".") && strings.Contains(to, "."); {
			from, to = from[:strings.LastIndex(from, ".")], to[:strings.LastIndex(to, ".")]
			if _, given := m[taxonomy.Fold(from)]; !given {
				m[taxonomy.Fold(from)] = rename{to: to}
			}
		}
	}
	return m
}

// rename returns the tree with its keys mapped.
func (p *parser) rename(tree record.Tree) record.Tree {
	if tree == nil {
		return nil
	}
	var b record.Builder
	p.renameNode(&b, viewOf(tree), "", "")
	return b.Finish(nil)
}

// renameNode adds v, which stands at the path from in the input and at the path to in the result.
func (p *parser) renameNode(b *record.Builder, v view, from, to string) {
	switch v.Kind() {
	case record.Object:
		b.BeginObject()
		for key, member := range v.members() {
			name := string(key)
			path := joinPath(from, name)
			r, mapped := p.mapping[taxonomy.Fold(path)]
			if !mapped {
				r, mapped = p.mapping[taxonomy.Fold(name)]
				mapped = mapped && r.from != ""
			}
			if mapped {
				p.notes.add(nameMapped, r.from)
				name = r.to
				if within, found := strings.CutPrefix(name, to+"."); found {
					name = within
				} else if to != "" {
					name = name[strings.LastIndex(name, ".")+1:]
				}
			}
			b.Key([]byte(name))
			p.renameNode(b, member, path, joinPath(to, name))
		}
		b.End()
	case record.Array:
		b.BeginArray()
		for _, item := range v.items() {
			p.renameNode(b, item, from, to)
		}
		b.End()
	default:
		b.Copy(v.Node, nil)
	}
}
