package taxonomy

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Target is what a key of a document stands for. With neither Field nor Group, nor Within, it is unknown.
//
// A dotted key or an alias can lead to any field or group of the same table as the key's object, or of a table below.
type Target struct {
	Field *Field
	Group *Group
	// Path is the field's or group's own. For other keys it is spelt as the taxonomy does, as far as that is known.
	Path string
	// Within says that known paths go on below Path, though it is no group's: the keys of an object here are resolved
	// with Path as their parent. If Field is set too, whatever is not an object is that field's value.
	Within bool
}

// place is a step of a path, in the tree of all paths and aliases split at their dots.
type place struct {
	path  string
	field *Field
	group *Group
	// table is set on places made for aliases, whose path does not tell which table they lie in.
	table *Group
	exact map[string]*place
	loose map[string][]edge
}

type edge struct {
	to    *place
	alias bool
}

func (p *place) link(step string, to *place, alias bool) {
	if p.exact == nil {
		p.exact, p.loose = map[string]*place{}, map[string][]edge{}
	}
	p.exact[step] = to
	folded := Fold(step)
	p.loose[folded] = append(p.loose[folded], edge{to, alias})
}

func (p *place) target() Target {
	switch {
	case p.group != nil:
		return Target{Group: p.group, Path: p.group.Path}
	case p.field != nil:
		return Target{Field: p.field, Path: p.field.Path, Within: len(p.exact) > 0 && p.path == p.field.Path}
	}
	return Target{Path: p.path, Within: true}
}

// Fold returns a name without what loose spelling ignores: letter case, spaces, "_" and "-".
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFC.String(name))
}

// dig returns the place of a name below from, making the steps that are missing.
func (ix *Index) dig(from *place, name string) *place {
	for step := range strings.SplitSeq(name, ".") {
		next := from.exact[step]
		if next == nil {
			next = ix.grow(from, step, false)
		}
		from = next
	}
	return from
}

func (ix *Index) grow(from *place, step string, alias bool) *place {
	p := &place{path: from.path + "." + step, table: from.rows()}
	if from == ix.root {
		p.path = step
	}
	from.link(step, p, alias)
	if ix.places[p.path] == nil {
		ix.places[p.path] = p
	}
	return p
}

// rows returns the table whose rows hold the keys below p, or nil.
func (p *place) rows() *Group {
	if p.group != nil {
		return p.group.Table()
	}
	return p.table
}

// Resolve returns what a key means in an object at parentPath, which is "" or the Path of an earlier Target.
// It allocates for dotted, loosely spelt and unknown keys, so callers on a hot path keep its results.
func (ix *Index) Resolve(parentPath, key string) Target {
	parent := ix.places[parentPath]
	if parent == nil {
		return Target{Path: Join(parentPath, strings.TrimPrefix(key, parentPath+"."))}
	}
	if p := parent.exact[key]; p != nil {
		return p.target()
	}
	steps := strings.Split(key, ".")
	if p := parent.find(steps); p != nil {
		return p.target()
	}
	if rest := ix.afterParent(parent, steps); rest != nil {
		if p := parent.find(rest); p != nil {
			return p.target()
		}
		steps = rest
	}
	for len(steps) > 1 {
		next := parent.find(steps[:1])
		if next == nil {
			break
		}
		parent, steps = next, steps[1:]
	}
	return Target{Path: Join(parent.path, strings.Join(steps, "."))}
}

// afterParent returns the steps that follow a repeat of the parent's path, or nil if there is no such repeat.
func (ix *Index) afterParent(parent *place, steps []string) []string {
	at := ix.root
	for i := 0; parent != ix.root && at != nil && i < len(steps)-1; i++ {
		if at = at.find(steps[i : i+1]); at == parent {
			return steps[i+1:]
		}
	}
	return nil
}

// find follows the steps as spelt, else loosely by names alone, else loosely by aliases too.
func (p *place) find(steps []string) *place {
	at := p
	for i := 0; at != nil && i < len(steps); i++ {
		at = at.exact[steps[i]]
	}
	if at != nil {
		return at
	}
	found := p.findLoosely(steps, false)
	if len(found) == 0 {
		found = p.findLoosely(steps, true)
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// maxSpellings is how many namesakes are followed before a loosely spelt key counts as ambiguous.
const maxSpellings = 16

func (p *place) findLoosely(steps []string, aliases bool) []*place {
	found := []*place{p}
	for i := 0; len(found) > 0 && i < len(steps); i++ {
		var next []*place
		for _, at := range found {
			for _, e := range at.loose[Fold(steps[i])] {
				if (aliases || !e.alias) && !slices.ContainsFunc(next, e.to.means) {
					next = append(next, e.to)
				}
				if len(next) > maxSpellings {
					return next
				}
			}
		}
		found = next
	}
	return found
}

func (p *place) means(other *place) bool {
	return p == other || (p.field != nil && p.field == other.field)
}
