package taxonomy

import (
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/value"
)

// Edit is one change to a taxonomy. Exactly one member is set.
type Edit struct {
	AddField        *AddField      `json:"addField,omitempty"`
	ChangeField     *ChangeField   `json:"changeField,omitempty"`
	RemoveField     *string        `json:"removeField,omitempty"`
	AddGroup        *AddGroup      `json:"addGroup,omitempty"`
	ChangeGroup     *ChangeGroup   `json:"changeGroup,omitempty"`
	RemoveGroup     *string        `json:"removeGroup,omitempty"`
	AddDocumentType *string        `json:"addDocumentType,omitempty"`
	Instructions    *string        `json:"instructions,omitempty"`
	Defaults        *value.Options `json:"defaults,omitempty"`
}

// AddField appends a field to the group with the path Group.
type AddField struct {
	Group        string              `json:"group"`
	Name         string              `json:"name"`
	Type         value.Type          `json:"type,omitempty"`
	Instructions *string             `json:"instructions,omitempty"`
	Aliases      []string            `json:"aliases,omitzero"`
	Choices      []value.Alternative `json:"choices,omitzero"`
	Options      *value.Options      `json:"options,omitempty"`
}

// ChangeField changes the field at Path; what is nil stays as it is. Position counts from 0, and Options replaces all
// options. Former paths outlast new Aliases, unless that list is empty.
type ChangeField struct {
	Path         string              `json:"path"`
	Name         *string             `json:"name,omitempty"`
	Group        *string             `json:"group,omitempty"`
	Position     *int32              `json:"position,omitempty"`
	Type         *value.Type         `json:"type,omitempty"`
	Instructions *string             `json:"instructions,omitempty"`
	Aliases      []string            `json:"aliases,omitzero"`
	Choices      []value.Alternative `json:"choices,omitzero"`
	Options      *value.Options      `json:"options,omitempty"`
}

// AddGroup appends a group to the one with the path Parent.
type AddGroup struct {
	Parent       string  `json:"parent"`
	Name         string  `json:"name"`
	Repeating    bool    `json:"repeating"`
	Instructions *string `json:"instructions,omitempty"`
}

// ChangeGroup changes the group at Path, in the manner of ChangeField.
type ChangeGroup struct {
	Path         string   `json:"path"`
	Name         *string  `json:"name,omitempty"`
	Parent       *string  `json:"parent,omitempty"`
	Position     *int32   `json:"position,omitempty"`
	Repeating    *bool    `json:"repeating,omitempty"`
	Instructions *string  `json:"instructions,omitempty"`
	Aliases      []string `json:"aliases,omitzero"`
}

// Apply returns a copy of t with the edits made in order; each sees the paths that those before it left.
// The result goes through Registry.Assign, which numbers what is new and refuses what would strand annotations.
func Apply(t *Taxonomy, edits []Edit) (*Taxonomy, error) {
	t = t.Clone()
	for i, edit := range edits {
		if err := edit.apply(t); err != nil {
			if len(edits) > 1 {
				err = fault.New(fault.From(err).Code, "edit %d: %v", i+1, err)
			}
			return nil, err
		}
	}
	if err := t.Validate(maxMembers); err != nil {
		return nil, err
	}
	return t.Clone(), nil
}

func (e Edit) apply(t *Taxonomy) error {
	given := []bool{
		e.AddField != nil, e.ChangeField != nil, e.RemoveField != nil, e.AddGroup != nil,
		e.ChangeGroup != nil, e.RemoveGroup != nil, e.AddDocumentType != nil, e.Instructions != nil, e.Defaults != nil,
	}
	if n := len(slices.DeleteFunc(given, func(set bool) bool { return !set })); n != 1 {
		return fault.New(fault.BadInput, "an edit must make exactly one change, and this one has %d", n)
	}
	switch {
	case e.AddField != nil:
		return e.AddField.apply(t)
	case e.ChangeField != nil:
		return e.ChangeField.apply(t)
	case e.AddGroup != nil:
		return e.AddGroup.apply(t)
	case e.ChangeGroup != nil:
		return e.ChangeGroup.apply(t)
	case e.AddDocumentType != nil:
		t.Groups = append(t.Groups, &Group{Name: strings.TrimSpace(*e.AddDocumentType), IsType: true})
	case e.RemoveField != nil:
		f, parent, err := t.findField(*e.RemoveField)
		if err == nil {
			parent.Fields = without(parent.Fields, f)
		}
		return err
	case e.RemoveGroup != nil:
		g, parent, err := t.findGroup(*e.RemoveGroup)
		if err != nil {
			return err
		}
		if parent == nil {
			return fault.New(fault.BadInput, "the document's own group cannot be removed")
		}
		parent.Groups = without(parent.Groups, g)
	}
	set(&t.Instructions, e.Instructions)
	set(&t.Defaults, e.Defaults)
	return nil
}

func (e *AddField) apply(t *Taxonomy) error {
	g, _, err := t.findGroup(e.Group)
	if err != nil {
		return err
	}
	f := &Field{Name: strings.TrimSpace(e.Name), Type: e.Type, Aliases: e.Aliases, Choices: e.Choices}
	f.defaultType()
	set(&f.Instructions, e.Instructions)
	set(&f.Options, e.Options)
	g.Fields = append(g.Fields, f)
	return nil
}

func (f *Field) defaultType() {
	if f.Type == "" && len(f.Choices) > 0 {
		f.Type = value.Choice
	} else if f.Type == "" {
		f.Type = value.Text
	}
}

func (e *ChangeField) apply(t *Taxonomy) error {
	f, from, err := t.findField(e.Path)
	to := from
	if err == nil && e.Group != nil {
		to, err = t.findDestination(from, *e.Group)
	}
	if err != nil {
		return err
	}
	if e.Name != nil {
		f.Name = strings.TrimSpace(*e.Name)
	}
	if e.Type != nil {
		if f.Type = *e.Type; f.Type != value.Choice {
			f.Choices = nil
		}
	}
	if e.Choices != nil {
		f.Choices = e.Choices
	}
	// Inference must not overwrite what people chose.
	f.Untyped = f.Untyped && e.Type == nil
	set(&f.Instructions, e.Instructions)
	set(&f.Options, e.Options)
	fieldMember(f).setAliases(e.Aliases)
	return move(f, &from.Fields, &to.Fields, e.Position)
}

func (e *AddGroup) apply(t *Taxonomy) error {
	parent, _, err := t.findGroup(e.Parent)
	if err != nil {
		return err
	}
	g := &Group{Name: strings.TrimSpace(e.Name), Repeating: e.Repeating}
	set(&g.Instructions, e.Instructions)
	parent.Groups = append(parent.Groups, g)
	return nil
}

func (e *ChangeGroup) apply(t *Taxonomy) error {
	g, from, err := t.findGroup(e.Path)
	to := from
	if err == nil && e.Parent != nil {
		to, err = t.findDestination(from, *e.Parent)
	}
	if err != nil {
		return err
	}
	set(&g.Instructions, e.Instructions)
	if from == nil {
		if e.Name != nil || e.Parent != nil || e.Position != nil || (e.Repeating != nil && *e.Repeating) || len(e.Aliases) > 0 {
			return fault.New(fault.BadInput, "of the document's own group, only the instructions can change")
		}
		return nil
	}
	inside := false
	g.walk("", func(below *Group, _ string) { inside = inside || below == to })
	if inside {
		return fault.New(fault.BadInput, "the group %q cannot move into itself", e.Path)
	}
	if e.Name != nil {
		g.Name = strings.TrimSpace(*e.Name)
	}
	set(&g.Repeating, e.Repeating)
	groupMember(g).setAliases(e.Aliases)
	return move(g, &from.Groups, &to.Groups, e.Position)
}

func (m member) setAliases(aliases []string) {
	if aliases == nil {
		return
	}
	if *m.aliases = union(aliases); len(aliases) == 0 {
		*m.former, *m.forget = nil, true
	}
}

func set[T any](dst, src *T) {
	if src != nil {
		*dst = *src
	}
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}

// move puts item at the position in to; without one, or past the end, a newcomer goes last.
func move[T comparable](item T, from, to *[]T, position *int32) error {
	if position == nil && from == to {
		return nil
	}
	*from = without(*from, item)
	at := len(*to)
	if position != nil {
		at = min(at, int(*position))
	}
	if at < 0 {
		return fault.New(fault.BadInput, "a position counts from 0, and cannot be %d", at)
	}
	*to = slices.Insert(*to, at, item)
	return nil
}

// find returns the field or group with exactly this path, and its parent. Unlike an index, it follows edits at no cost.
func (g *Group) find(path string) (*Field, *Group, *Group) {
	for _, f := range g.Fields {
		if f.Name == path {
			return f, nil, g
		}
	}
	for _, child := range g.Groups {
		if child.Name == path {
			return nil, child, g
		}
		if rest, ok := strings.CutPrefix(path, child.Name+"."); ok {
			if f, group, parent := child.find(rest); parent != nil {
				return f, group, parent
			}
		}
	}
	return nil, nil, nil
}

func (t *Taxonomy) findField(path string) (f *Field, parent *Group, err error) {
	if f, _, parent = t.find(path); f != nil {
		return f, parent, nil
	}
	if err := t.Validate(maxMembers); err != nil {
		return nil, nil, err
	}
	ix := NewIndex(t)
	if f = ix.FieldAt(path); f != nil {
		return f, f.Group, nil
	}
	return nil, nil, fault.New(fault.NotFound, "there is no field %q%s", path, ix.SuggestField(path))
}

func (t *Taxonomy) findGroup(path string) (g, parent *Group, err error) {
	if path == "" {
		return &t.Group, nil, nil
	}
	if _, g, parent = t.find(path); g != nil {
		return g, parent, nil
	}
	if err := t.Validate(maxMembers); err != nil {
		return nil, nil, err
	}
	ix := NewIndex(t)
	if g = ix.GroupAt(path); g != nil {
		return g, g.Parent, nil
	}
	return nil, nil, fault.New(fault.NotFound, "there is no group %q%s", path, fault.DidYouMean(path, ix.GroupPaths()))
}

// findDestination returns the group at a path, into which something is to move from another.
func (t *Taxonomy) findDestination(from *Group, path string) (*Group, error) {
	to, _, err := t.findGroup(path)
	if err != nil {
		return nil, err
	}
	for _, documentType := range t.Types() {
		var holdsFrom, holdsTo bool
		documentType.walk("", func(g *Group, _ string) {
			holdsFrom = holdsFrom || g == from
			holdsTo = holdsTo || g == to
		})
		if holdsFrom != holdsTo {
			return nil, fault.New(fault.Conflict, "nothing can move into or out of the document type %q, since other documents hold its annotations; "+
				"remove it and add a new one there", documentType.Name)
		}
	}
	return to, nil
}
