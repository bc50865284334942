package evaluation

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/fieldscore/fieldscore/internal/annotate"
	"github.com/fieldscore/fieldscore/internal/draft"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Cell is a value for the field at a path. A nil or null value marks it as missing.
type Cell struct {
	Path  string
	Value json.RawMessage
}

// Place says where an edit of an annotation goes.
type Place struct {
	Node, Document string
	// Path is that of a field or a table. Rows has the positions in the tables, outermost first.
	Path string
	Rows []int
	// BasedOn is the fingerprint that the place had when the edit began. It may be nil.
	BasedOn *string
}

// localPath returns a path as the part of a document's type has it. It may be given so, or whole.
func localPath(ix *taxonomy.Index, doc *model.Document, path string) (string, error) {
	if err := ix.CheckType(doc.ID, doc.DocumentType); err != nil || len(ix.Types) == 0 {
		return path, err
	}
	own := doc.TypeIn(ix)
	whole := ix.Resolve("", path)
	group := whole.Group
	if whole.Field != nil {
		group = whole.Field.Group
	}
	local := ix.Part(own).Resolve("", path)
	switch {
	case group == nil || group.IsType && whole.Field == nil:
		return path, nil
	case group.DocumentType() == own && whole.Field != nil:
		return whole.Field.LocalPath(), nil
	case group.DocumentType() == own:
		return group.LocalPath(), nil
	case local.Field != nil || local.Group != nil:
		return path, nil
	}
	return "", fault.New(fault.BadInput, "%.200q is for documents of another type than document %.200q", path, doc.ID)
}

// Fingerprint identifies the state of a field's cell, or of a table's row, in a document's annotation.
func Fingerprint(doc *model.Document, ix *taxonomy.Index, path string, rows []int) (string, error) {
	path, err := localPath(ix, doc, path)
	if err != nil {
		return "", err
	}
	values := doc.Values
	ix = doc.PartOf(ix)
	if table := ix.GroupAt(path); table != nil && table.Repeating {
		return annotate.StateOf(values, ix).RowFingerprint(table, rows), nil
	}
	field, err := FindField(ix, path)
	if err != nil {
		return "", err
	}
	return annotate.StateOf(values, ix).FieldFingerprint(field, rows), nil
}

// editAt commits a change to the place, unless someone has changed it since the edit began.
func (s *Service) editAt(ctx context.Context, p Place, change func(*editor) error) (*DatasetChange, error) {
	return s.editAnnotation(ctx, p.Node, p.Document, func(_ context.Context, e *editor) error {
		if p.BasedOn == nil {
			return change(e)
		}
		now, err := Fingerprint(e.doc, e.node.Definition.Index, p.Path, p.Rows)
		if err != nil {
			return err
		}
		if now != *p.BasedOn {
			return p.conflict()
		}
		return change(e)
	})
}

func (p Place) conflict() error {
	what := "the value of"
	if len(p.Rows) > 0 {
		what = "this row of"
	}
	return fault.New(fault.Conflict, "%s %.200q in document %.200q has changed since this edit began, so nothing was saved; read it again and repeat the edit there",
		what, p.Path, p.Document)
}

// CorrectAnnotation replaces one cell, or with also has it accept one more value.
func (s *Service) CorrectAnnotation(ctx context.Context, p Place, value json.RawMessage, also bool) (*DatasetChange, error) {
	return s.editAt(ctx, p, func(e *editor) error {
		cells, err := e.readCells([]Cell{{p.Path, value}})
		if err != nil {
			return err
		}
		if also {
			return e.alsoAccept(cells[0].Field, p.Rows, cells[0].Value)
		}
		return e.set(cells[0].Field, p.Rows, cells[0].Value)
	})
}

// ChangeRow replaces some cells of one row.
func (s *Service) ChangeRow(ctx context.Context, p Place, given []Cell) (*DatasetChange, error) {
	return s.editAt(ctx, p, func(e *editor) error {
		table, cells, err := e.readRow(p.Path, given)
		if err != nil {
			return err
		}
		values, err := annotate.ChangeRow(e.doc.Values, e.ix, table, p.Rows, cells)
		if err != nil {
			return err
		}
		for _, cell := range cells {
			e.judged(cell.Field, p.Rows, e.get(cell.Field, p.Rows), cell.Value)
		}
		e.doc.Values = values
		return nil
	})
}

// RemoveRow takes one row out of a table.
func (s *Service) RemoveRow(ctx context.Context, p Place) (*DatasetChange, error) {
	return s.moveRow(ctx, p, draft.Gone)
}

// MoveRow gives one row another position in its table.
func (s *Service) MoveRow(ctx context.Context, p Place, to int) (*DatasetChange, error) {
	if to < 0 {
		return nil, fault.New(fault.BadInput, "rows count from 0, so none can go to %d", to)
	}
	return s.moveRow(ctx, p, to)
}

func (s *Service) moveRow(ctx context.Context, p Place, to int) (*DatasetChange, error) {
	return s.editAt(ctx, p, func(e *editor) error {
		table, err := e.table(p.Path)
		if err != nil {
			return err
		}
		return e.moveRow(table, p.Rows, to)
	})
}

// AddRow adds a row at a position, or with nil at the end of a table. Other changes to the table do not stand in its
// way, unless one of them brought the same row.
func (s *Service) AddRow(ctx context.Context, p Place, given []Cell, at *int) (*DatasetChange, error) {
	return s.editAnnotation(ctx, p.Node, p.Document, func(_ context.Context, e *editor) error {
		table, cells, err := e.readRow(p.Path, given)
		if err != nil {
			return err
		}
		for _, cell := range cells {
			e.doc.FieldSet = e.node.withField(e.doc.FieldSet, cell.Field.ID)
		}
		return e.addRow(table, p.Rows, at, func() (record.Tree, error) { return p.appendRow(e, table, cells) })
	})
}

func (p Place) appendRow(e *editor, table *taxonomy.Group, cells []annotate.Cell) (record.Tree, error) {
	if p.BasedOn == nil {
		return annotate.AddRow(e.doc.Values, e.ix, table, p.Rows, cells)
	}
	now := annotate.StateOf(e.doc.Values, e.ix).RowFingerprint(table, p.Rows)
	around, _, _ := strings.Cut(*p.BasedOn, annotate.FingerprintParts)
	if !strings.HasPrefix(now, around+annotate.FingerprintParts) {
		return nil, p.conflict()
	}
	added, err := annotate.AddRow(e.doc.Values, e.ix, table, p.Rows, cells)
	if err == nil && now != *p.BasedOn && annotate.StateOf(added, e.ix).LastRowRepeats(table, p.Rows) {
		return nil, fault.New(fault.Conflict, "the table %.200q in document %.200q has changed since this edit began, and has such a row already, so nothing was saved",
			p.Path, p.Document)
	}
	return added, err
}

func (e *editor) readRow(path string, given []Cell) (*taxonomy.Group, []annotate.Cell, error) {
	cells, err := e.readCells(given)
	if err != nil {
		return nil, nil, err
	}
	table, err := e.table(path)
	return table, cells, err
}

func (e *editor) readCells(given []Cell) (cells []annotate.Cell, err error) {
	cells = make([]annotate.Cell, len(given))
	for i, cell := range given {
		if cells[i].Field, err = e.field(cell.Path); err != nil {
			return nil, err
		}
		if cell.Value == nil {
			continue
		}
		if cells[i].Value, err = record.FromJSON(cell.Value); err != nil {
			return nil, fault.Wrap(err, fault.BadInput, "the value of %.200q is not valid JSON", cell.Path)
		}
	}
	return cells, nil
}
