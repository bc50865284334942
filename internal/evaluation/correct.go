package evaluation

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/fieldscore/fieldscore/internal/annotate"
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
	return fingerprint(doc.Values, doc.PartOf(ix), path, rows)
}

func fingerprint(values record.Tree, ix *taxonomy.Index, path string, rows []int) (string, error) {
	if table := ix.GroupAt(path); table != nil && table.Repeating {
		return annotate.StateOf(values, ix).RowFingerprint(table, rows), nil
	}
	field, err := FindField(ix, path)
	if err != nil {
		return "", err
	}
	return annotate.StateOf(values, ix).FieldFingerprint(field, rows), nil
}

// unchanged refuses an edit of a place that someone has changed since.
func (p Place) unchanged(values record.Tree, ix *taxonomy.Index) error {
	if p.BasedOn == nil {
		return nil
	}
	now, err := fingerprint(values, ix, p.Path, p.Rows)
	if err == nil && now != *p.BasedOn {
		return p.conflict()
	}
	return err
}

func (p Place) conflict() error {
	what := "the value of"
	if len(p.Rows) > 0 {
		what = "this row of"
	}
	return fault.New(fault.Conflict, "%s %.200q in document %.200q has changed since this edit began, so nothing was saved; read it again and repeat the edit there",
		what, p.Path, p.Document)
}

// CorrectAnnotation replaces one cell.
func (s *Service) CorrectAnnotation(ctx context.Context, p Place, value json.RawMessage) (*DatasetChange, error) {
	return s.correct(ctx, &p, []Cell{{p.Path, value}}, func(values record.Tree, ix *taxonomy.Index, cells []annotate.Cell) (record.Tree, error) {
		if err := p.unchanged(values, ix); err != nil {
			return nil, err
		}
		return annotate.Set(values, ix, cells[0].Field, p.Rows, cells[0].Value)
	})
}

// ChangeRow replaces some cells of one row.
func (s *Service) ChangeRow(ctx context.Context, p Place, cells []Cell) (*DatasetChange, error) {
	return s.correctTable(ctx, &p, cells, func(values record.Tree, ix *taxonomy.Index, table *taxonomy.Group, cells []annotate.Cell) (record.Tree, error) {
		if err := p.unchanged(values, ix); err != nil {
			return nil, err
		}
		return annotate.ChangeRow(values, ix, table, p.Rows, cells)
	})
}

// RemoveRow takes one row out of a table.
func (s *Service) RemoveRow(ctx context.Context, p Place) (*DatasetChange, error) {
	return s.correctTable(ctx, &p, nil, func(values record.Tree, ix *taxonomy.Index, table *taxonomy.Group, _ []annotate.Cell) (record.Tree, error) {
		if err := p.unchanged(values, ix); err != nil {
			return nil, err
		}
		return annotate.RemoveRow(values, ix, table, p.Rows)
	})
}

// AddRow adds a row at the end of a table. Other changes to the table do not stand in its way, unless one of them
// brought the same row.
func (s *Service) AddRow(ctx context.Context, p Place, cells []Cell) (*DatasetChange, error) {
	return s.correctTable(ctx, &p, cells, func(values record.Tree, ix *taxonomy.Index, table *taxonomy.Group, cells []annotate.Cell) (record.Tree, error) {
		if p.BasedOn == nil {
			return annotate.AddRow(values, ix, table, p.Rows, cells)
		}
		now := annotate.StateOf(values, ix).RowFingerprint(table, p.Rows)
		around, _, _ := strings.Cut(*p.BasedOn, annotate.FingerprintParts)
		if !strings.HasPrefix(now, around+annotate.FingerprintParts) {
			return nil, p.conflict()
		}
		added, err := annotate.AddRow(values, ix, table, p.Rows, cells)
		if err == nil && now != *p.BasedOn && annotate.StateOf(added, ix).LastRowRepeats(table, p.Rows) {
			return nil, fault.New(fault.Conflict, "the table %.200q in document %.200q has changed since this edit began, and has such a row already, so nothing was saved",
				p.Path, p.Document)
		}
		return added, err
	})
}

func (s *Service) correctTable(ctx context.Context, p *Place, cells []Cell,
	change func(record.Tree, *taxonomy.Index, *taxonomy.Group, []annotate.Cell) (record.Tree, error),
) (*DatasetChange, error) {
	return s.correct(ctx, p, cells, func(values record.Tree, ix *taxonomy.Index, cells []annotate.Cell) (record.Tree, error) {
		table := ix.GroupAt(p.Path)
		if table == nil || !table.Repeating {
			return nil, fault.New(fault.NotFound, "there is no table %.200q%s", p.Path, fault.DidYouMean(p.Path, ix.GroupPaths()))
		}
		return change(values, ix, table, cells)
	})
}

// correct commits a person's change to the annotation of one document. By the time of the change, the place has
// its path within the document's type.
func (s *Service) correct(ctx context.Context, p *Place, given []Cell,
	change func(record.Tree, *taxonomy.Index, []annotate.Cell) (record.Tree, error),
) (*DatasetChange, error) {
	return s.editDocuments(ctx, p.Node, []string{p.Document}, func(d *nodeEdit) (alter, error) {
		ix := d.Definition.Index
		return func(_ context.Context, _ *reviser, doc *model.Document) error {
			cells, err := readCells(ix, doc, given)
			if err != nil {
				return err
			}
			p.Path, err = localPath(ix, doc, p.Path)
			if err != nil {
				return err
			}
			values, err := change(doc.Values, doc.PartOf(ix), cells)
			if err != nil {
				return err
			}
			doc.Corrected = doc.Corrected || values.Hash() != doc.Hash
			doc.Values = values
			doc.Hash = values.Hash()
			// One edit does not make a document fully annotated: the other cells would count as missing.
			if doc.Annotation == record.None {
				doc.Annotation = record.Partial
			}
			// An emptied cell leaves the hash as it was, so this is what shows that the field now counts.
			for _, cell := range cells {
				doc.FieldSet = d.withField(doc.FieldSet, cell.Field.ID)
			}
			return nil
		}, nil
	})
}

func readCells(ix *taxonomy.Index, doc *model.Document, given []Cell) (cells []annotate.Cell, err error) {
	cells = make([]annotate.Cell, len(given))
	for i, cell := range given {
		path, err := localPath(ix, doc, cell.Path)
		if err == nil {
			cells[i].Field, err = FindField(doc.PartOf(ix), path)
		}
		if err != nil {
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
