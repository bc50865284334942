package score

// gain is what pairing two rows earns. Left unpaired, each of their values would be an error; every two values that
// come to share a cell save one error, and one more if they match. So the pairing with the most correct values and
// then the fewest errors is the one with the most correct and then the most overlap.
// An optional value is no error when it is left unpaired, so it adds nothing to the overlap.
type gain struct{ correct, overlap int64 }

func (g *gain) add(other gain) {
	g.correct += other.correct
	g.overlap += other.overlap
}

// weigh returns the gain of pairing two rows of one group, with their lists and nested rows paired as well as can be.
func (s *Scorer) weigh(rowA, rowP int32) (total gain) {
	a, p := &s.documents[annotated], &s.documents[predicted]
	g := a.rows[rowA].group
	cellsA := a.cellsOf(&a.rows[rowA])
	cellsP := p.cellsOf(&p.rows[rowP])[:len(cellsA)]
	for slot := range cellsA {
		x, y := &cellsA[slot], &cellsP[slot]
		shared := min(x.count, y.count)
		total.overlap += int64(shared)
		if x.key != y.key && x.key != 0 && y.key != 0 || shared == 0 {
			continue
		}
		f := g.fields[slot]
		if x.count+y.count > 2 {
			total.correct += int64(s.matchLists(f, *x, *y, false))
			total.overlap -= int64(s.pairedOptionals(*x, *y))
			continue
		}
		u, v := &a.leaves[x.first], &p.leaves[y.first]
		if u.Value == v.Value || f.matcher.Match(&s.scratch, u.Value, v.Value) {
			total.correct++
		}
		if u.optional {
			total.overlap--
		}
	}
	for _, child := range g.groups {
		total.add(s.weighTables(child, [2]table{*a.tableOf(rowA, child), *p.tableOf(rowP, child)}))
	}
	return total
}

func (s *Scorer) weighTables(g *group, tables [2]table) (total gain) {
	x, y := tables[annotated], tables[predicted]
	switch {
	case x.count == 0 || y.count == 0:
		return gain{}
	case x.count == 1 && y.count == 1:
		return s.weigh(x.first, y.first)
	}
	al := s.alignerOf(g).load(tables)
	al.align(false)
	if s.err != nil {
		return gain{}
	}
	return al.total
}
