package taxonomy

import (
	"maps"
	"slices"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// Assign returns a copy of next in which everything has an id. Ids are kept by id, then by alias, then by path,
// and a changed path stays as a former one. current is nil for a new node.
//
// Stored documents keep the keys that they came with, so Assign refuses a change after which those keys would mean
// another field or none: a move between tables, or a name that was another field's.
func (r Registry) Assign(next, current *Taxonomy) (*Taxonomy, Registry, error) {
	if current == nil {
		current = &Taxonomy{}
	}
	if err := next.Validate(maxMembers); err != nil {
		return nil, r, err
	}
	next = next.Clone()
	l := newLedger(r, current)
	if err := l.assignTypes(next, current); err != nil {
		return nil, r, err
	}
	nextParts := partsByID(next)
	currentParts := partsByID(current)
	handOver(nextParts, currentParts)
	for _, documentType := range slices.Concat([]*Group{nil}, next.Types()) {
		id := idOf(documentType)
		part, err := l.assign(nextParts[id], currentParts[id], Scope{Type: id})
		if err != nil {
			return nil, r, inType(documentType, err)
		}
		next.SetPart(documentType, part)
		delete(currentParts, id)
	}
	for _, id := range slices.Sorted(maps.Keys(currentParts)) {
		if _, err := l.assign(&Taxonomy{}, currentParts[id], Scope{Type: id}); err != nil {
			return nil, r, err
		}
	}
	return next, l.Registry, nil
}

func idOf(documentType *Group) ID {
	if documentType == nil {
		return 0
	}
	return documentType.ID
}

func partsByID(t *Taxonomy) map[ID]*Taxonomy {
	parts := map[ID]*Taxonomy{0: t.Part(nil)}
	for _, documentType := range t.Types() {
		parts[documentType.ID] = t.Part(documentType)
	}
	return parts
}

// assignTypes treats the types as the groups of a taxonomy that has nothing else.
func (l *ledger) assignTypes(next, current *Taxonomy) error {
	outline := func(t *Taxonomy) *Taxonomy {
		o := &Taxonomy{}
		for _, g := range t.Types() {
			o.Groups = append(o.Groups, &Group{ID: g.ID, Name: g.Name, Aliases: g.Aliases, Former: g.Former, forget: g.forget})
		}
		return o
	}
	assigned, err := l.assign(outline(next), outline(current), Scope{IsType: true})
	if err != nil {
		return err
	}
	for i, g := range next.Types() {
		g.ID = assigned.Groups[i].ID
		g.Aliases = assigned.Groups[i].Aliases
		g.Former = assigned.Groups[i].Former
		g.forget = false
	}
	return nil
}

// handOver lets the fields outside types keep their ids when all of them become those of a new type, and the reverse.
func handOver(next, current map[ID]*Taxonomy) {
	empty := func(part *Taxonomy) bool { return part == nil || len(part.Fields)+len(part.Groups) == 0 }
	for _, id := range slices.Sorted(maps.Keys(next)) {
		for _, old := range slices.Sorted(maps.Keys(current)) {
			if (id == 0) != (old == 0) && empty(current[id]) && empty(next[old]) && !empty(current[old]) && covers(next[id], current[old]) {
				current[id] = current[old]
				delete(current, old)
			}
		}
	}
}

// covers reports whether t has each field of an earlier taxonomy, by its path or its id.
func covers(t, earlier *Taxonomy) bool {
	ix := indexCopy(t)
	return !slices.ContainsFunc(indexCopy(earlier).Fields, func(f *Field) bool { return ix.FieldAt(f.Path) == nil && ix.Field(f.ID) == nil })
}

// inType says in which type the paths of a message lie.
func inType(documentType *Group, err error) error {
	if documentType == nil {
		return err
	}
	return fault.New(fault.From(err).Code, "in the document type %q, %v", documentType.Name, err)
}
