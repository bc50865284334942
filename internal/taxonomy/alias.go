package taxonomy

import (
	"slices"
	"strings"
)

// addAliases makes aliases lead to their members. An alias that people wrote is read as a name beside its member and
// as a whole path; a former path only as the latter. No alias takes what a name or an earlier reading has.
func (ix *Index) addAliases() {
	members := slices.DeleteFunc(ix.members(), func(m member) bool { return len(*m.aliases)+len(*m.former) == 0 })
	firstField := slices.IndexFunc(members, func(m member) bool { return m.field != nil })
	if firstField < 0 {
		firstField = len(members)
	}
	// Groups go first, because the aliases of fields may lead through theirs.
	ix.addAliasesOf(members[:firstField])
	ix.addAliasesOf(members[firstField:])
}

func (ix *Index) addAliasesOf(members []member) {
	type claim struct {
		documentType, table *Group
		alias               string
	}
	claims := map[claim]int{}
	for _, m := range members {
		for _, alias := range *m.aliases {
			claims[claim{m.parent.DocumentType(), m.parent.Table(), alias}]++
			if !strings.HasPrefix(alias, m.parent.LocalPath()+".") {
				ix.addAlias(ix.places[m.parent.Path], alias, m)
			}
		}
	}
	for _, m := range members {
		for _, alias := range *m.former {
			ix.addAlias(ix.topOf(m), alias, m)
		}
	}
	for _, m := range members {
		table := m.parent.Table()
		for _, alias := range *m.aliases {
			if claims[claim{m.parent.DocumentType(), table, alias}] > 1 {
				continue
			}
			if table != nil && !strings.Contains(alias, ".") {
				ix.addAlias(ix.places[table.Path], alias, m)
				continue
			}
			// The column "Items.Description" of another tool also says what that tool calls the table.
			if dot := strings.LastIndex(alias, "."); table == m.parent && ix.topOf(m).find(strings.Split(alias[:dot], ".")) == nil {
				ix.addAlias(ix.topOf(m), alias[:dot], groupMember(table))
			}
			ix.addAlias(ix.topOf(m), alias, m)
		}
	}
}

// topOf returns the place from which the whole paths among a member's aliases start.
func (ix *Index) topOf(m member) *place { return ix.places[TypeName(m.parent.DocumentType())] }

func (ix *Index) addAlias(from *place, alias string, m member) {
	steps := strings.Split(alias, ".")
	for len(steps) > 1 {
		next := from.find(steps[:1])
		if next == nil {
			break
		}
		from, steps = next, steps[1:]
	}
	// A value cannot cross into another table: there is no telling which row it belongs to.
	if from.rows() != m.parent.Table() {
		return
	}
	for ; len(steps) > 1; steps = steps[1:] {
		from = ix.grow(from, steps[0], true)
	}
	switch taken := from.exact[steps[0]]; {
	case taken == nil && m.group != nil:
		from.link(steps[0], ix.places[m.path], true)
	case taken == nil:
		ix.grow(from, steps[0], true).field = m.field
	case taken.field != nil || taken.group != nil:
	case m.field != nil:
		taken.field = m.field
	case !m.group.Repeating:
		from.relink(steps[0], ix.places[m.path])
	}
}

// relink points a step that only led on to longer aliases at a group, which then leads on to them.
func (p *place) relink(step string, group *place) {
	old, edges := p.exact[step], p.loose[Fold(step)]
	i := slices.Index(edges, edge{old, true})
	if i < 0 {
		return
	}
	p.exact[step], edges[i].to = group, group
	for next, child := range old.exact {
		if group.exact[next] == nil {
			group.link(next, child, true)
		}
	}
}
