package value

// names finds what the name of a choice, or an alias, stands for.
type names[T any] struct {
	// tables has the names as written and then as the field's options fold them. The first table wins, so that
	// ignoring whitespace cannot merge the choices "1 1/2" and "11/2".
	tables []nameTable[T]
}

type nameTable[T any] struct {
	folding  folding
	meanings map[string]T
}

// newNames gives the names of each alternative the meaning of its value. Letter case does not count in choices and booleans.
func newNames[T any](m *Matcher, alternatives []Alternative, meaningOf func(value string) T) (n names[T]) {
	if len(alternatives) == 0 {
		return n
	}
	var strictest folding
	if m.class == classChoice || m.class == classBoolean {
		strictest = foldCase
	}
	n.tables = []nameTable[T]{{strictest, map[string]T{}}}
	if loosest := strictest | m.folding; loosest != strictest {
		n.tables = append(n.tables, nameTable[T]{loosest, map[string]T{}})
	}
	var s Scratch
	for _, alternative := range alternatives {
		meaning := meaningOf(alternative.Value)
		for _, name := range alternative.names() {
			text, _ := m.remove(s.normalize([]byte(name)))
			for _, table := range n.tables {
				table.meanings[string(s.fold(text, table.folding))] = meaning
			}
		}
	}
	return n
}

func (n names[T]) find(s *Scratch, text []byte) (meaning T, found bool) {
	for _, table := range n.tables {
		meaning, found = table.meanings[string(s.fold(text, table.folding))]
		if found {
			break
		}
	}
	return meaning, found
}
