package score

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Filled is the fields that a document has annotated values in, in order.
type Filled struct {
	Document string
	Fields   []taxonomy.ID
}

// FilledFields returns those of a scored document.
func (r *Result) FilledFields() (fields []taxonomy.ID) {
	for i := range r.Outcomes {
		if o := &r.Outcomes[i]; len(o.Annotated) > 0 {
			fields = append(fields, o.Field)
		}
	}
	slices.Sort(fields)
	return slices.Clone(slices.Compact(fields))
}

// SeparateSet is documents that are like each other and unlike the rest.
type SeparateSet struct {
	// Example is the first of them.
	Example   string
	Documents int
	// OwnFields are those that the rest hardly have, the most frequent first.
	OwnFields []taxonomy.ID
}

// SeparateSets returns the sets of documents that look like types of their own, the largest first, or nil if there are
// not at least two. A set has two or more fields of its own, and those hold at least half of its filled cells.
func SeparateSets(documents []Filled) (sets []SeparateSet) {
	const (
		fewestOwnFields = 2
		ownShare        = 0.95
	)
	everywhere := countFields(documents)
	for _, cluster := range clusters(documents) {
		set := SeparateSet{Example: cluster[0].Document, Documents: len(cluster)}
		counts := countFields(cluster)
		var all, own int
		for _, field := range slices.Sorted(maps.Keys(counts)) {
			all += counts[field]
			if float64(counts[field]) >= ownShare*float64(everywhere[field]) {
				own += counts[field]
				set.OwnFields = append(set.OwnFields, field)
			}
		}
		slices.SortStableFunc(set.OwnFields, func(a, b taxonomy.ID) int { return cmp.Compare(counts[b], counts[a]) })
		if len(set.OwnFields) >= fewestOwnFields && 2*own >= all {
			sets = append(sets, set)
		}
	}
	if len(sets) < 2 {
		return nil
	}
	slices.SortStableFunc(sets, func(a, b SeparateSet) int { return cmp.Compare(b.Documents, a.Documents) })
	return sets
}

func countFields(documents []Filled) map[taxonomy.ID]int {
	counts := map[taxonomy.ID]int{}
	for _, d := range documents {
		for _, field := range d.Fields {
			counts[field]++
		}
	}
	return counts
}

// clusters puts documents together that a chain of like ones leads between.
func clusters(documents []Filled) (all [][]Filled) {
	rest := slices.Clone(documents)
	for len(rest) > 0 {
		cluster := []Filled{rest[0]}
		rest = rest[1:]
		for i := 0; i < len(cluster); i++ {
			rest = slices.DeleteFunc(rest, func(d Filled) bool {
				joins := alike(cluster[i].Fields, d.Fields)
				if joins {
					cluster = append(cluster, d)
				}
				return joins
			})
		}
		all = append(all, cluster)
	}
	return all
}

// alike reports whether more than a third of the fields that either has are in both.
func alike(a, b []taxonomy.ID) bool {
	both := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] < b[j]:
			i++
		case a[i] > b[j]:
			j++
		default:
			both++
			i++
			j++
		}
	}
	return 3*both > len(a)+len(b)-both
}
