package taxonomy

// Index finds a taxonomy's fields and groups by id, by path and by the keys of documents. It is safe to share.
type Index struct {
	Taxonomy *Taxonomy
	// Fields and Groups are in reading order: a group's fields come before its groups. Groups[0] is the root.
	Fields []*Field
	Groups []*Group
	// Types are the groups that are document types.
	Types []*Group

	fieldByID map[ID]*Field
	groupByID map[ID]*Group
	root      *place
	places    map[string]*place
	// parts is nil in a taxonomy without types. whole is set by Among.
	parts map[*Group]func() *Index
	whole *Index
}

// NewIndex sets Path, Parent and Group throughout t, which must not change afterwards.
func NewIndex(t *Taxonomy) *Index {
	ix := &Index{Taxonomy: t, fieldByID: map[ID]*Field{}, groupByID: map[ID]*Group{}, root: &place{group: &t.Group}}
	ix.places = map[string]*place{"": ix.root}
	ix.add(&t.Group, nil, "", ix.root)
	ix.addAliases()
	ix.addTypes()
	return ix
}

func (ix *Index) add(g, parent *Group, path string, at *place) {
	// A taxonomy that is indexed again is not written to, since others may be reading it.
	if g.Path != path || g.Parent != parent {
		g.Path, g.Parent = path, parent
	}
	at.group = g
	ix.Groups = append(ix.Groups, g)
	if g.ID != 0 || parent == nil {
		ix.groupByID[g.ID] = g
	}
	for _, f := range g.Fields {
		if path := Join(path, f.Name); f.Path != path || f.Group != g {
			f.Path, f.Group = path, g
		}
		ix.Fields = append(ix.Fields, f)
		if f.ID != 0 {
			ix.fieldByID[f.ID] = f
		}
		ix.dig(at, f.Name).field = f
	}
	for _, child := range g.Groups {
		ix.add(child, g, Join(path, child.Name), ix.dig(at, child.Name))
	}
}

// Field returns the field with the id, or nil.
func (ix *Index) Field(id ID) *Field { return ix.fieldByID[id] }

// Group returns the group with the id, or nil.
func (ix *Index) Group(id ID) *Group { return ix.groupByID[id] }

// FieldAt returns the field that a path names, by alias or loose spelling too, or nil.
func (ix *Index) FieldAt(path string) *Field { return ix.Resolve("", path).Field }

// GroupAt returns the group that a path names, by alias or loose spelling too, or nil. The root's path is empty.
func (ix *Index) GroupAt(path string) *Group {
	if path == "" {
		return ix.Groups[0]
	}
	return ix.Resolve("", path).Group
}

// FieldPaths returns the path of each field, in reading order.
func (ix *Index) FieldPaths() []string {
	paths := make([]string, len(ix.Fields))
	for i, f := range ix.Fields {
		paths[i] = f.Path
	}
	return paths
}

// GroupPaths returns the path of each group but the root, in reading order.
func (ix *Index) GroupPaths() []string {
	paths := make([]string, len(ix.Groups)-1)
	for i, g := range ix.Groups[1:] {
		paths[i] = g.Path
	}
	return paths
}

// member is a field or a group other than the root, for code that treats both alike.
type member struct {
	field *Field
	group *Group

	id              *ID
	name, path      string
	instructions    string
	forget          *bool
	parent          *Group
	aliases, former *[]string
}

func fieldMember(f *Field) member {
	return member{
		field: f, id: &f.ID, name: f.Name, path: f.Path, parent: f.Group,
		instructions: f.Instructions, aliases: &f.Aliases, former: &f.Former, forget: &f.forget,
	}
}

func groupMember(g *Group) member {
	return member{
		group: g, id: &g.ID, name: g.Name, path: g.Path, parent: g.Parent,
		instructions: g.Instructions, aliases: &g.Aliases, former: &g.Former, forget: &g.forget,
	}
}

// members returns the groups, outermost first, and then the fields.
func (ix *Index) members() []member {
	all := make([]member, 0, len(ix.Groups)+len(ix.Fields))
	for _, g := range ix.Groups[1:] {
		all = append(all, groupMember(g))
	}
	for _, f := range ix.Fields {
		all = append(all, fieldMember(f))
	}
	return all
}

func (m member) is(t Target) bool { return t.Field == m.field && t.Group == m.group }

func (m member) noun() string {
	if m.field != nil {
		return "field"
	}
	if m.group.IsType {
		return "document type"
	}
	return "group"
}

// memberAt returns the field or group that a path leads to.
func (ix *Index) memberAt(path string) (member, bool) {
	switch t := ix.Resolve("", path); {
	case t.Field != nil:
		return fieldMember(t.Field), true
	case t.Group != nil && t.Group.Parent != nil:
		return groupMember(t.Group), true
	}
	return member{}, false
}

// children returns the group's own fields, then its groups.
func (g *Group) children() []member {
	members := make([]member, 0, len(g.Fields)+len(g.Groups))
	for _, f := range g.Fields {
		members = append(members, fieldMember(f))
	}
	for _, child := range g.Groups {
		members = append(members, groupMember(child))
	}
	return members
}
