package input

import (
	"github.com/fieldscore/fieldscore/internal/input/table"
	"github.com/fieldscore/fieldscore/internal/record"
)

// readTable has read add a file to the tables of the input.
func (l *loader) readTable(read func(*table.Reader) error) (err error) {
	if l.tables == nil {
		l.tables, err = table.NewReader(l.ctx, l.tableOptions(), l.notes, l.fail)
		if err != nil {
			return err
		}
	}
	return read(l.tables)
}

func (s *settings) tableOptions() table.Options {
	// A null says that a field was annotated as missing. In a prediction it says nothing.
	nullColumns := s.Limits.MaxFields
	if s.Role == Predictions {
		nullColumns = 1000
	}
	return table.Options{
		Predictions:    s.Role == Predictions,
		IDKey:          s.IDKey,
		ValuesAt:       s.ValuesAt,
		Taxonomy:       s.merged,
		Limits:         s.Limits,
		TempDir:        s.TempDir,
		NullColumns:    nullColumns,
		ID:             s.documentID,
		Map:            s.mapping.path,
		IsType:         s.isType,
		SheetsAreTypes: s.TypesFromFolders,
		CheckText:      s.checkText,
	}
}

// assembleTables has the workers make a record of each document's lines.
func (l *loader) assembleTables() error {
	if l.tables == nil {
		return nil
	}
	documents, err := l.tables.Finish()
	if err != nil {
		return err
	}
	l.spool.hasTables = true
	l.spool.decimalCommas = l.tables.DecimalCommas()
	const perDocument = 64
	size := func(doc table.Document) int64 { return doc.Size + perDocument }
	return submitEach(l, documents, size, func(p *parser, b *batch, doc table.Document) {
		if p.assembler == nil {
			p.assembler = l.tables.Assembler()
		}
		root := p.collector.Root()
		var err error
		b.at, err = p.assembler.Assemble(doc, root)
		if err == nil {
			err = p.parseSlots(root, doc.ID)
		}
		if err != nil {
			b.fail(located(b.at, nil, err))
		}
	})
}

// parseSlots emits the record whose top-level members root holds.
func (p *parser) parseSlots(root *record.Slot, id string) error {
	p.begin()
	var w record.SlotWriter
	root.EachMember(func(key []byte, member *record.Slot) {
		w.Builder, w.MaxDepth = p.route(key)
		w.Value(member)
	})
	if p.collector.HasConfidences() && p.Role == Predictions {
		w.Builder, w.MaxDepth = p.route([]byte("confidence"))
		w.Confidences = true
		w.Object(root.Member("values"))
	}
	if w.TooDeep {
		return p.Limits.DepthError()
	}
	return p.interpret(naming{id: id, fromTable: true})
}

// DecimalCommas returns the paths of the fields that have numbers such as 1,250 or 1.250, in a file that shows
// the comma to be its decimal separator.
func (s *Spool) DecimalCommas() []string { return s.decimalCommas }
