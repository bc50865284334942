package taxonomy

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// A document type is a group at the top of a taxonomy, so that the paths of its fields start with its name. Its
// documents do not have that name as a key: they are read by its part, which is a taxonomy of its own. The fields
// outside all types are the part of the documents that have none, for which a nil type stands.

// MaxTypes bounds the document types of a taxonomy.
const MaxTypes = 1000

// DocumentType returns the type that g is or lies in, or nil. It needs an indexed taxonomy.
func (g *Group) DocumentType() *Group {
	for g != nil && !g.IsType {
		g = g.Parent
	}
	return g
}

// TypeName returns the name of a type, which is empty for nil.
func TypeName(documentType *Group) string {
	if documentType == nil {
		return ""
	}
	return documentType.Name
}

// LocalPath returns the field's path within its type.
func (f *Field) LocalPath() string { return localPath(f.Group, f.Path) }

// LocalPath returns the group's path within its type, which is empty for the type itself.
func (g *Group) LocalPath() string { return localPath(g, g.Path) }

func localPath(in *Group, path string) string {
	documentType := in.DocumentType()
	if documentType == nil {
		return path
	}
	return strings.TrimPrefix(path[len(documentType.Path):], ".")
}

func isType(g *Group) bool { return g.IsType }

// Types returns the document types, in their order.
func (t *Taxonomy) Types() []*Group {
	return slices.DeleteFunc(slices.Clone(t.Groups), func(g *Group) bool { return !g.IsType })
}

// Part returns a copy of a type's part, with the instructions and defaults that hold there.
func (t *Taxonomy) Part(documentType *Group) *Taxonomy {
	if documentType == nil {
		top := *t
		top.Groups = slices.DeleteFunc(slices.Clone(t.Groups), isType)
		return top.Clone()
	}
	own := documentType.clone()
	instructions := own.Instructions
	if t.Instructions != "" {
		instructions = strings.TrimSpace(t.Instructions + "\n\n" + instructions)
	}
	return &Taxonomy{
		Group:    Group{Instructions: instructions, Fields: own.Fields, Groups: own.Groups},
		Defaults: own.TypeDefaults.Over(t.Defaults),
	}
}

// SetPart gives one of t's types the fields and groups of a part.
func (t *Taxonomy) SetPart(documentType *Group, part *Taxonomy) {
	t.refusal = cmp.Or(t.refusal, part.refusal)
	t.dataKeys = cmp.Or(t.dataKeys, part.dataKeys)
	if documentType == nil {
		t.Fields = part.Fields
		t.Groups = slices.Concat(part.Groups, t.Types())
		return
	}
	documentType.Fields = part.Fields
	documentType.Groups = part.Groups
}

// RemovePart takes out one of t's types, or with nil the fields outside them.
func (t *Taxonomy) RemovePart(documentType *Group) {
	if documentType == nil {
		t.SetPart(nil, &Taxonomy{})
		return
	}
	t.Groups = without(t.Groups, documentType)
}

func (ix *Index) addTypes() {
	ix.Types = ix.Taxonomy.Types()
	if len(ix.Types) == 0 {
		return
	}
	ix.parts = map[*Group]func() *Index{}
	for _, documentType := range ix.Parts() {
		ix.parts[documentType] = sync.OnceValue(func() *Index { return NewIndex(ix.Taxonomy.Part(documentType)) })
	}
}

// Parts returns nil and then each type.
func (ix *Index) Parts() []*Group { return slices.Concat([]*Group{nil}, ix.Types) }

// Part returns the index by which the documents of one of its types are read. Ids are the same in both.
func (ix *Index) Part(documentType *Group) *Index {
	if ix.parts == nil {
		return ix.Whole()
	}
	return ix.parts[documentType]()
}

// Type returns the type of a name, by alias or loose spelling too, or nil.
func (ix *Index) Type(name string) *Group {
	if ix.parts == nil || name == "" {
		return nil
	}
	if g := ix.GroupAt(name); g != nil && g.IsType {
		return g
	}
	return nil
}

// TypeOf returns the type of the document with an id and a stated type, which may be empty.
func (ix *Index) TypeOf(id, stated string) *Group {
	if stated != "" {
		return ix.Type(stated)
	}
	if documentType := ix.Type(id); TypeName(documentType) == id {
		return documentType
	}
	return nil
}

// CheckType returns an error if no part is for the document. In a taxonomy without types, the one part is for all.
func (ix *Index) CheckType(id, stated string) error {
	if ix.parts == nil || ix.TypeOf(id, stated) != nil || stated == "" && len(ix.Part(nil).Fields) > 0 {
		return nil
	}
	names := ix.TypeNames()
	hint := fault.DidYouMean(cmp.Or(stated, id), names)
	if hint == "" {
		const shown = 10
		hint = "; its types are " + showList(names[:min(len(names), shown)])
		if len(names) > shown {
			hint += ", …"
		}
	}
	if stated == "" {
		return fault.New(fault.BadInput, `document %.200q has no "documentType", and the taxonomy has fields only within types%s`, id, hint)
	}
	return fault.New(fault.BadInput, "document %.200q has the type %.200q, which the taxonomy lacks%s", id, stated, hint)
}

// TypeNames returns the name of each type.
func (ix *Index) TypeNames() []string {
	names := make([]string, len(ix.Types))
	for i, documentType := range ix.Types {
		names[i] = documentType.Name
	}
	return names
}

// FieldsNamed returns the fields that a path names within any part.
func (ix *Index) FieldsNamed(localPath string) (fields []*Field) {
	for _, documentType := range ix.Parts() {
		field := ix.FieldAt(Join(TypeName(documentType), localPath))
		if field != nil && field.Group.DocumentType() == documentType {
			fields = append(fields, field)
		}
	}
	return fields
}

// Among returns the index whose lists have only the parts that keep accepts. It still finds all by id and by path.
func (ix *Index) Among(keep func(documentType *Group) bool) *Index {
	if ix.parts == nil {
		return ix
	}
	kept := map[*Group]bool{}
	for _, documentType := range ix.Parts() {
		kept[documentType] = keep(documentType)
	}
	some := *ix
	some.whole = ix.Whole()
	some.Types = slices.DeleteFunc(slices.Clone(ix.Types), func(g *Group) bool { return !kept[g] })
	some.Fields = slices.DeleteFunc(slices.Clone(ix.Fields), func(f *Field) bool { return !kept[f.Group.DocumentType()] })
	some.Groups = slices.DeleteFunc(slices.Clone(ix.Groups), func(g *Group) bool { return g.Parent != nil && !kept[g.DocumentType()] })
	return &some
}

// Whole is the reverse of Among.
func (ix *Index) Whole() *Index { return cmp.Or(ix.whole, ix) }

// Merged returns all parts laid over each other, for reading what may be of any type. It is unfit for scoring.
func (ix *Index) Merged() *Index {
	if ix.parts == nil {
		return ix
	}
	merged := &Taxonomy{}
	for _, documentType := range ix.Parts() {
		merged.absorb(&ix.Taxonomy.Part(documentType).Group)
	}
	return NewIndex(merged)
}

func (g *Group) absorb(other *Group) {
	g.Repeating = g.Repeating || other.Repeating
	g.Aliases = union(g.Aliases, other.Aliases)
	fields := map[string]*Field{}
	for _, f := range g.Fields {
		fields[f.Name] = f
	}
	for _, f := range other.Fields {
		if own := fields[f.Name]; own != nil {
			own.Aliases = union(own.Aliases, f.Aliases)
			own.Former = union(own.Former, f.Former)
		} else {
			g.Fields = append(g.Fields, f)
		}
	}
	for _, child := range other.Groups {
		if i := slices.IndexFunc(g.Groups, func(own *Group) bool { return own.Name == child.Name }); i >= 0 {
			g.Groups[i].absorb(child)
		} else {
			g.Groups = append(g.Groups, child)
		}
	}
}

// SuggestField returns the end of a message that a path names no field, with what may have been meant.
func (ix *Index) SuggestField(path string) string {
	var paths []string
	for _, field := range ix.Whole().FieldsNamed(path) {
		paths = append(paths, field.Path)
	}
	if paths == nil {
		return fault.DidYouMean(path, ix.Whole().FieldPaths())
	}
	const shown = 3
	return "; a path starts with its document type, as in " + showList(paths[:min(len(paths), shown)])
}
