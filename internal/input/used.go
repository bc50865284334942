package input

import (
	"github.com/fieldscore/fieldscore/internal/input/reading"
)

// Used says which options had a bearing on how an input was read.
type Used struct {
	IDKey, IDPattern, ValuesAt bool
	// Names are those of Map, and RowPaths those of KeysAsRows.
	Names, RowPaths []string
}

// Used returns the options that had a bearing.
func (s *Spool) Used() Used { return s.used }

func (l *loader) used() Used {
	return Used{
		IDKey:     l.notes[reading.IDKeyFound] != nil,
		IDPattern: l.patternMatched.Load(),
		ValuesAt:  l.notes[placeFound] != nil,
		Names:     l.notes.Names(reading.NameMapped),
		RowPaths:  l.notes.Names(rowPathFound),
	}
}
