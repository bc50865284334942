package input

import (
	"maps"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// mapping is the setting Map. An entry whose from is one name renames that key at any depth. One whose from is a
// path moves that value.
type mapping struct {
	byFrom map[string]mapEntry
	// below has the entries that lie within each group of the input.
	below map[string][]mapEntry
}

type mapEntry struct{ from, to string }

// newMapping returns nil for no entries. Its keys are folded.
func newMapping(entries map[string]string) *mapping {
	if len(entries) == 0 {
		return nil
	}
	m := &mapping{byFrom: map[string]mapEntry{}, below: map[string][]mapEntry{}}
	for _, from := range slices.Sorted(maps.Keys(entries)) {
		entry := mapEntry{from, entries[from]}
		m.byFrom[taxonomy.Fold(from)] = entry
		for group := parentOf(from); group != ""; group = parentOf(group) {
			m.below[taxonomy.Fold(group)] = append(m.below[taxonomy.Fold(group)], entry)
		}
	}
	return m
}

func parentOf(path string) string { return path[:max(strings.LastIndexByte(path, '.'), 0)] }

func lastStep(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }

// within returns the rest of a path that lies below a group. The top level has the path "".
func within(path, group string) (rest string, is bool) {
	if group == "" {
		return path, true
	}
	depth := strings.Count(group, ".") + 1
	steps := strings.SplitN(path, ".", depth+1)
	if len(steps) <= depth || !samePath(strings.Join(steps[:depth], "."), group) {
		return "", false
	}
	return steps[depth], true
}

func samePath(a, b string) bool { return a == b || taxonomy.Fold(a) == taxonomy.Fold(b) }

// path returns where a path of the input leads by its own entry or that of its last name, and that entry's from.
// It serves readers that must know a field before the record is mapped. The mapping may be nil.
func (m *mapping) path(path string) (mapped, from string) {
	if m == nil {
		return path, ""
	}
	entry, found := m.byFrom[taxonomy.Fold(path)]
	if found {
		return entry.to, entry.from
	}
	entry, found = m.byFrom[taxonomy.Fold(lastStep(path))]
	if found {
		return renamed(entry.to, parentOf(path)), entry.from
	}
	return path, ""
}

// renamed returns the path of a value that takes the name of to, and stays in its group.
func renamed(to, group string) string {
	_, stays := within(to, group)
	if stays {
		return to
	}
	return taxonomy.Join(group, lastStep(to))
}
