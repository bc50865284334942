package taxonomy

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/value"
)

// ChangeKind tells changes of structure and matching from changes of wording.
type ChangeKind string

// The kinds of Change.
const (
	TaxonomyChange     ChangeKind = "TAXONOMY"
	InstructionsChange ChangeKind = "INSTRUCTIONS"
)

// Change is one difference between two taxonomies.
type Change struct {
	Kind ChangeKind
	// Path is the later path of the field or group, or the last one of what was removed. It is empty for the document.
	Path        string
	Description string
	// Before and After are empty where there was or is nothing.
	Before, After string
}

// Same reports whether two taxonomies are one definition, which ids, former paths and Untyped are no part of.
func Same(a, b *Taxonomy) bool { return len(Diff(a, b)) == 0 }

type differ struct {
	changes []Change
	was     map[*ID]member
	kept    map[*ID]bool
}

// Diff lists what people changed between two taxonomies, in the reading order of the later one. nil is an empty one.
func Diff(from, to *Taxonomy) []Change {
	before, after := indexCopy(from), indexCopy(to)
	d := differ{was: map[*ID]member{}, kept: map[*ID]bool{}}
	d.pair(before, after)
	root := groupMember(before.Groups[0])
	d.was[&after.Groups[0].ID], d.kept[root.id] = root, true

	d.compare(InstructionsChange, "", "Changed the overall instructions", root.instructions, after.Taxonomy.Instructions)
	d.setting("", "the default options", showOptions(before.Taxonomy.Defaults), showOptions(after.Taxonomy.Defaults))
	for _, g := range after.Groups {
		if g.Parent != nil {
			d.member(groupMember(g))
		}
		for _, f := range g.Fields {
			d.member(fieldMember(f))
		}
		if old, ok := d.was[&g.ID]; ok {
			d.order(old.group, g)
		}
	}
	for _, old := range before.members() {
		if !d.kept[old.id] {
			d.compare(TaxonomyChange, old.path, "Removed the "+old.label(), old.shape(), "")
		}
	}
	return d.changes
}

func indexCopy(t *Taxonomy) *Index {
	if t == nil {
		return NewIndex(&Taxonomy{})
	}
	return NewIndex(t.Clone())
}

// pair joins by path first, so that ids alone make no difference, and what is left by id or alias.
func (d *differ) pair(before, after *Index) {
	join := func(m, old member) {
		if _, done := d.was[m.id]; !done && !d.kept[old.id] && (m.field == nil) == (old.field == nil) {
			d.was[m.id], d.kept[old.id] = old, true
		}
	}
	members := after.members()
	for _, m := range members {
		if old, ok := before.memberAt(m.path); ok && old.path == m.path {
			join(m, old)
		}
	}
	for _, m := range members {
		if f := before.Field(*m.id); f != nil {
			join(m, fieldMember(f))
		} else if g := before.Group(*m.id); g != nil && g.Parent != nil {
			join(m, groupMember(g))
		}
	}
	for _, old := range before.members() {
		if m, ok := after.memberAt(old.path); ok {
			join(m, old)
		}
	}
}

func (d *differ) compare(kind ChangeKind, path, description, before, after string) {
	if before != after {
		d.changes = append(d.changes, Change{Kind: kind, Path: path, Description: description, Before: before, After: after})
	}
}

func (d *differ) setting(path, what, before, after string) {
	show := func(s string) string {
		if s == "" {
			return "none"
		}
		return s
	}
	d.compare(TaxonomyChange, path, fmt.Sprintf("Changed %s from %s to %s", what, show(before), show(after)), before, after)
}

func (d *differ) member(m member) {
	old, ok := d.was[m.id]
	if !ok {
		d.compare(TaxonomyChange, m.path, "Added the "+m.label(), "", m.shape())
		return
	}
	if d.was[&m.parent.ID].group != old.parent {
		d.changes = append(d.changes, Change{TaxonomyChange, m.path, "Moved the " + old.label() + " to " + quote(m.path), old.path, m.path})
	} else if old.name != m.name {
		d.changes = append(d.changes, Change{TaxonomyChange, m.path, "Renamed the " + old.label() + " to " + quote(m.path), old.path, m.path})
	}
	of := " of the " + m.label()
	if m.field != nil {
		d.setting(m.path, "the type"+of, old.shape(), m.shape())
		d.setting(m.path, "the options"+of, showOptions(old.field.Options), showOptions(m.field.Options))
		d.compare(TaxonomyChange, m.path, "Changed the choices"+of, showChoices(old.field.Choices), showChoices(m.field.Choices))
	} else {
		d.setting(m.path, "the "+m.label(), old.shape(), m.shape())
		d.setting(m.path, "the default options"+of, showOptions(old.group.TypeDefaults), showOptions(m.group.TypeDefaults))
	}
	if old.lacksAliasOf(m) || m.lacksAliasOf(old) {
		d.setting(m.path, "the aliases"+of, showList(*old.aliases), showList(*m.aliases))
	}
	d.compare(InstructionsChange, m.path, "Changed the instructions"+of, old.instructions, m.instructions)
}

// lacksAliasOf reports whether other was given an alias that m does not answer to. One that names a path which either
// has or had is no choice of its own: it only records a rename.
func (m member) lacksAliasOf(other member) bool {
	known := map[string]bool{}
	for _, alias := range slices.Concat(*m.aliases, *m.former) {
		known[alias] = true
	}
	renamed := m.path != other.path
	return slices.ContainsFunc(*other.aliases, func(alias string) bool {
		return !known[alias] && (!renamed || (alias != m.path && alias != m.name))
	})
}

// order reports a new order among the members that stayed in a group.
func (d *differ) order(old, g *Group) {
	positions := map[*ID]int{}
	for i, m := range old.children() {
		positions[m.id] = i
	}
	var stayed []int
	for _, m := range g.children() {
		if i, ok := positions[d.was[m.id].id]; ok {
			stayed = append(stayed, i)
		}
	}
	if !slices.IsSorted(stayed) {
		d.changes = append(d.changes, Change{TaxonomyChange, g.Path, "Changed the order within " + describeGroup(g.Path), old.names(), g.names()})
	}
}

func (g *Group) names() string {
	var names []string
	for _, m := range g.children() {
		names = append(names, m.name)
	}
	return showList(names)
}

func (m member) label() string { return m.noun() + " " + quote(m.path) }

func (m member) shape() string {
	switch {
	case m.field != nil:
		return strings.ToLower(string(m.field.Type))
	case m.group.Repeating:
		return "repeating"
	case m.group.IsType:
		return "document type"
	}
	return "single"
}

func quote(s string) string { return strconv.Quote(s) }

func showList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = quote(item)
	}
	return strings.Join(quoted, ", ")
}

func showChoices(choices []value.Alternative) string {
	shown := make([]string, len(choices))
	for i, c := range choices {
		if shown[i] = quote(c.Value); len(c.Aliases) > 0 {
			shown[i] += " (" + showList(c.Aliases) + ")"
		}
	}
	return strings.Join(shown, ", ")
}

func showOptions(o value.Options) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // patterns have < and &
	_ = encoder.Encode(o)        // valid options are finite numbers, booleans and strings
	if shown := strings.TrimSpace(text.String()); shown != "{}" {
		return shown
	}
	return ""
}
