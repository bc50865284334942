package taxonomy

import (
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// Registry hands out a node's ids. The zero value is ready, and its JSON form is stored.
type Registry struct {
	// Next is the lowest id that may be free.
	Next    int       `json:"next,omitempty"`
	Removed []Removed `json:"removed,omitempty"`
}

// Removed is a field or group that the node once had, and that gets its id back if it returns.
type Removed struct {
	ID      ID       `json:"id"`
	Path    string   `json:"path"`
	IsGroup bool     `json:"isGroup,omitempty"`
	Former  []string `json:"former,omitempty"`
	Scope
}

// Scope is the members among which paths are told apart: the document types, or those within one.
type Scope struct {
	IsType bool `json:"isType,omitempty"`
	// Type is 0 outside types.
	Type ID `json:"type,omitempty"`
}

// ledger is a registry while one scope after another gets its ids.
type ledger struct {
	Registry
	used map[int]bool
}

func newLedger(r Registry, current *Taxonomy) *ledger {
	l := &ledger{Registry: Registry{Next: max(r.Next, 1), Removed: slices.Clone(r.Removed)}, used: map[int]bool{}}
	for _, old := range r.Removed {
		l.used[int(old.ID)] = true
	}
	for _, old := range indexCopy(current).members() {
		l.used[int(*old.id)] = true
	}
	return l
}

// assignment pairs the members of a node's next taxonomy with those that it has or had. Maps are keyed by member.id,
// whose address tells members apart before they have ids.
type assignment struct {
	next, current *Index
	members       []member
	removed       []Removed
	was           map[*ID]member
	returned      map[*ID]Removed
	taken         map[ID]bool
}

// assign is Registry.Assign for one scope. current may be nil.
func (l *ledger) assign(next, current *Taxonomy, scope Scope) (*Taxonomy, error) {
	if err := next.Validate(maxMembers); err != nil {
		return nil, err
	}
	a := assignment{
		current: indexCopy(current), removed: slices.DeleteFunc(slices.Clone(l.Removed), func(old Removed) bool { return old.Scope != scope }),
		was: map[*ID]member{}, returned: map[*ID]Removed{}, taken: map[ID]bool{},
	}
	if describesRowOf(next, a.current) {
		next = next.ForLists()
	}
	a.next = NewIndex(next.Clone())
	a.members = a.next.members()
	a.match()
	if err := a.checkRenames(); err != nil {
		return nil, err
	}
	l.noteRemoved(&a, scope)
	if err := l.number(&a); err != nil {
		return nil, err
	}
	if err := a.carryPaths(); err != nil {
		return nil, err
	}
	return a.next.Taxonomy.Clone(), nil
}

func (a *assignment) matched(m member) bool {
	_, kept := a.was[m.id]
	_, returned := a.returned[m.id]
	return kept || returned
}

func (a *assignment) keep(m, old member) {
	if !a.matched(m) && !a.taken[*old.id] && (m.field == nil) == (old.field == nil) {
		a.was[m.id], a.taken[*old.id] = old, true
	}
}

func (a *assignment) bringBack(m member, old Removed) {
	if !a.matched(m) && !a.taken[old.ID] && (m.field == nil) == old.IsGroup {
		a.returned[m.id], a.taken[old.ID] = old, true
	}
}

func (a *assignment) match() {
	olds := slices.DeleteFunc(a.current.members(), func(old member) bool { return *old.id == 0 })
	oldByID, oldByPath, newByID := map[ID]member{}, map[string]member{}, map[ID]member{}
	for _, old := range olds {
		oldByID[*old.id], oldByPath[old.path] = old, old
	}
	for _, m := range a.members {
		newByID[*m.id] = m
		if old, ok := oldByID[*m.id]; ok {
			a.keep(m, old)
		}
	}
	for _, old := range a.removed {
		if m, ok := newByID[old.ID]; ok {
			a.bringBack(m, old)
		}
	}
	// An alias shows a rename only on a path that is new; on an old one it is a second spelling.
	for _, old := range olds {
		if m, ok := a.next.memberAt(old.path); ok && oldByPath[m.path].id == nil {
			a.keep(m, old)
		}
	}
	for _, m := range a.members {
		for _, alias := range *m.aliases {
			if old, ok := oldByPath[Join(m.parent.Path, alias)]; ok && oldByPath[m.path].id == nil {
				a.keep(m, old)
			}
		}
	}
	for _, m := range a.members {
		if old, ok := oldByPath[m.path]; ok {
			a.keep(m, old)
		}
	}
	// What lies in a group follows it to its new path.
	for _, m := range a.members {
		if parent, ok := a.was[&m.parent.ID]; ok {
			for _, name := range slices.Concat([]string{m.name}, *m.aliases) {
				if old, ok := oldByPath[Join(parent.path, name)]; ok {
					a.keep(m, old)
				}
			}
		}
	}
	for _, m := range a.members {
		if old, ok := a.current.memberAt(m.path); ok && *old.id != 0 {
			a.keep(m, old)
		}
	}
	for _, old := range slices.Backward(a.removed) {
		for _, path := range slices.Concat([]string{old.Path}, old.Former) {
			if m, ok := a.next.memberAt(path); ok {
				a.bringBack(m, old)
			}
		}
	}
}

func (l *ledger) noteRemoved(a *assignment, scope Scope) {
	l.Removed = slices.DeleteFunc(l.Removed, func(old Removed) bool { return a.taken[old.ID] })
	for _, old := range a.current.members() {
		if *old.id != 0 && !a.taken[*old.id] {
			l.Removed = append(l.Removed, Removed{ID: *old.id, Path: old.path, IsGroup: old.group != nil, Former: *old.former, Scope: scope})
		}
	}
}

// number sets the ids.
func (l *ledger) number(a *assignment) error {
	used := l.used
	for _, m := range a.members {
		if old, ok := a.was[m.id]; ok {
			*m.id = *old.id
		} else if old, ok := a.returned[m.id]; ok {
			*m.id = old.ID
		} else if used[int(*m.id)] || int(*m.id) < l.Next {
			*m.id = 0
		}
		used[int(*m.id)] = true
	}
	// Numbering in reading order makes a new node's ids sort as its fields do.
	var fresh []*ID
	for _, g := range a.next.Groups {
		if g.Parent != nil {
			fresh = append(fresh, &g.ID)
		}
		for _, f := range g.Fields {
			fresh = append(fresh, &f.ID)
		}
	}
	for _, id := range slices.DeleteFunc(fresh, func(id *ID) bool { return *id != 0 }) {
		for used[l.Next] {
			l.Next++
		}
		if l.Next > maxMembers {
			return fault.New(fault.LimitExceeded, "the node has had %d fields and groups, which is all that it can; use a new node", maxMembers)
		}
		*id = ID(l.Next)
		l.Next++
	}
	return nil
}

// checkRenames refuses a move between tables, and a rename to the path of something removed.
func (a *assignment) checkRenames() error {
	gone := map[string]bool{}
	for _, old := range a.removed {
		gone[old.Path] = gone[old.Path] || !a.taken[old.ID]
	}
	for _, old := range a.current.members() {
		gone[old.path] = !a.taken[*old.id]
	}
	for _, m := range a.members {
		old, ok := a.was[m.id]
		if !ok || old.path == m.path {
			continue
		}
		if !a.sameRows(m, old) {
			return fault.New(fault.Conflict, "the %s %q cannot move to %q, since that crosses the border of a table and its annotations "+
				"would belong to no row; remove it and add a new %[1]s there, without the id or alias", m.noun(), old.path, m.path)
		}
		if m.field != nil && gone[m.path] && !old.is(a.current.Resolve("", m.path)) && !a.claimed(m.path) {
			return fault.New(fault.Conflict, "the field %q cannot be renamed %q: stored annotations may hold the values of a removed field "+
				"under that key; choose another name, or list %[2]q among the field's aliases to have it take those values too", old.path, m.path)
		}
	}
	return nil
}

// sameRows reports whether each table around m was around old, and the reverse, be it as a group that does not repeat.
func (a *assignment) sameRows(m, old member) bool {
	around := map[*Group]bool{}
	for g := m.parent; g.Parent != nil; g = g.Parent {
		before := a.was[&g.ID].group
		if g.Repeating && !within(old.parent, before) {
			return false
		}
		around[before] = true
	}
	return !slices.ContainsFunc(old.parent.Tables(), func(table *Group) bool { return !around[table] })
}

func within(g, outer *Group) bool {
	for g != nil && g != outer {
		g = g.Parent
	}
	return g != nil
}

// claimed reports whether the member at the path, or a group around it, claims its path.
func (a *assignment) claimed(path string) bool {
	for {
		if m, ok := a.next.memberAt(path); ok && m.claimsPath() {
			return true
		}
		dot := strings.LastIndex(path, ".")
		if dot < 0 {
			return false
		}
		path = path[:dot]
	}
}

// carryPaths gives each member its former paths, and makes sure that they still lead to it.
func (a *assignment) carryPaths() error {
	for _, m := range a.members {
		*m.former = slices.DeleteFunc(union(a.earlierPaths(m), *m.former), func(path string) bool { return path == m.path })
		*m.forget = false
		// A printed taxonomy lists former paths as aliases, and uploading it does not make them more than that.
		if old, ok := a.was[m.id]; ok {
			*m.aliases = slices.DeleteFunc(*m.aliases, func(alias string) bool {
				return alias != m.path && slices.Contains(*old.former, alias) && !slices.Contains(*old.aliases, alias)
			})
		}
	}
	a.next = NewIndex(a.next.Taxonomy)
	for _, m := range a.members {
		var kept []string
		for _, path := range *m.former {
			if m.is(a.next.Resolve("", path)) {
				kept = append(kept, path)
			} else if old, ok := a.was[m.id]; ok && old.is(a.current.Resolve("", path)) && !a.claimed(path) {
				return a.errDisplaced(m, path)
			}
		}
		*m.former = kept
	}
	return nil
}

func (a *assignment) earlierPaths(m member) []string {
	if old, ok := a.returned[m.id]; ok {
		return append(slices.Clone(old.Former), old.Path)
	}
	old, ok := a.was[m.id]
	if !ok {
		return nil
	}
	if *m.forget {
		return []string{old.path}
	}
	paths := append(slices.Clone(*old.former), old.path)
	// An alias is read beside its member, so a move to another group leaves that reading behind too.
	if old.parent.ID != m.parent.ID {
		for _, alias := range *old.aliases {
			if !strings.Contains(alias, ".") && slices.Contains(*m.aliases, alias) {
				paths = append(paths, Join(old.parent.Path, alias))
			}
		}
	}
	return paths
}

func (a *assignment) errDisplaced(m member, path string) error {
	taker, ok := a.next.memberAt(path)
	if !ok {
		return fault.New(fault.Conflict, "stored annotations may hold the %s %q under its former path %q, which this change would cut off; "+
			"if none does, first set its aliases to an empty list", m.noun(), m.path, path)
	}
	return fault.New(fault.Conflict, "the %s %q cannot take the key %q, under which stored annotations may hold the %s that is now %q; "+
		"choose another name, or list %[2]q among its own aliases to hand it what is stored under that key",
		taker.noun(), taker.path, path, m.noun(), m.path)
}
