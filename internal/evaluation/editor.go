package evaluation

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/fieldscore/fieldscore/internal/annotate"
	"github.com/fieldscore/fieldscore/internal/draft"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// editor changes one document's annotation for a person, and keeps its review in step.
type editor struct {
	node *nodeEdit
	doc  *model.Document
	// ix is the part of the taxonomy for the document's type.
	ix *taxonomy.Index
	// done says what was done, for the history.
	done []string
}

// editAnnotation commits what change does to one document.
func (s *Service) editAnnotation(ctx context.Context, name, id string, change func(context.Context, *editor) error) (*DatasetChange, error) {
	var note string
	return s.editDocuments(ctx, name, []string{id}, model.Edited, &note, func(d *nodeEdit) (alter, error) {
		return func(ctx context.Context, _ *reviser, doc *model.Document) error {
			if err := d.Definition.Index.CheckType(doc.ID, doc.DocumentType); err != nil {
				return err
			}
			before := *doc
			e := &editor{node: d, doc: doc, ix: doc.PartOf(d.Definition.Index)}
			if err := change(ctx, e); err != nil {
				return err
			}
			note = format.Clip(500, strings.Join(e.done, "; "))
			doc.Hash = doc.Values.Hash()
			doc.Corrected = doc.Corrected || doc.Hash != before.Hash || doc.Annotation == record.Draft
			doc.Review.Worked = doc.Review.Worked || doc.Corrected && doc.Review.Cells > 0
			// One edit does not make a document fully annotated: the other cells would count as missing.
			if doc.Annotation == record.None {
				doc.Annotation = record.Partial
				doc.Review.ByHand = before.Hash == 0
			}
			return nil
		}, nil
	})
}

// placeInWords names rows by ordinals, which are clear both where rows count from 0 and where they count from 1.
func placeInWords(path string, rows []int) string {
	if len(rows) == 0 {
		return strconv.Quote(path)
	}
	var ordinals []string
	for _, row := range slices.Backward(rows) {
		ordinals = append(ordinals, humanize.Ordinal(row+1))
	}
	return fmt.Sprintf("%q, %s row", path, strings.Join(ordinals, " row of the "))
}

func valueInWords(value record.Tree) string {
	if value.Hash() == 0 {
		return "nothing"
	}
	return format.Clip(80, string(value.JSON()))
}

func (e *editor) get(field *taxonomy.Field, rows []int) record.Tree {
	return annotate.Get(e.doc.Values, e.ix, field, rows)
}

// set gives a cell a value, which may be the one that it has.
func (e *editor) set(field *taxonomy.Field, rows []int, value record.Tree) error {
	before := e.get(field, rows)
	values, err := annotate.Set(e.doc.Values, e.ix, field, rows, value)
	if err != nil {
		return err
	}
	e.doc.Values = values
	e.judged(field, rows, before, value)
	return nil
}

func (e *editor) judged(field *taxonomy.Field, rows []int, before, after record.Tree) {
	e.doc.Review = draft.CellJudged(e.doc.Review, e.ix, field, rows, before, after)
	// An emptied cell leaves the hash as it was, so this is what shows that the field now counts.
	e.doc.FieldSet = e.node.withField(e.doc.FieldSet, field.ID)
	if before.Hash() == after.Hash() {
		e.done = append(e.done, fmt.Sprintf("Kept %s in %s", valueInWords(before), placeInWords(field.Path, rows)))
		return
	}
	e.done = append(e.done, fmt.Sprintf("Changed %s from %s to %s", placeInWords(field.Path, rows), valueInWords(before), valueInWords(after)))
}

func (e *editor) alsoAccept(field *taxonomy.Field, rows []int, value record.Tree) error {
	either, err := annotate.AnyOf(e.get(field, rows), value)
	if err != nil {
		return err
	}
	return e.set(field, rows, either)
}

// addRow appends a row by a function, and then moves it to a position unless that is nil.
func (e *editor) addRow(table *taxonomy.Group, outer []int, at *int, add func() (record.Tree, error)) error {
	values, err := add()
	if err != nil {
		return err
	}
	last, _ := annotate.CountRows(e.doc.Values, e.ix, table, outer) // it has just taken a row
	at = cmp.Or(at, &last)
	values, err = annotate.MoveRow(values, e.ix, table, append(slices.Clip(outer), last), *at)
	if err != nil {
		return err
	}
	e.doc.Values = values
	e.doc.Review = draft.RowMoved(e.doc.Review, e.ix, table, outer, draft.Gone, *at)
	e.done = append(e.done, "Added "+placeInWords(table.Path, append(slices.Clip(outer), *at)))
	return nil
}

func (e *editor) insertRow(table *taxonomy.Group, outer []int, at *int, row record.Tree) error {
	return e.addRow(table, outer, at, func() (record.Tree, error) { return annotate.AppendRow(e.doc.Values, e.ix, table, outer, row) })
}

// moveRow also removes one, with draft.Gone.
func (e *editor) moveRow(table *taxonomy.Group, rows []int, to int) (err error) {
	var values record.Tree
	done := "Removed " + placeInWords(table.Path, rows)
	if to == draft.Gone {
		values, err = annotate.RemoveRow(e.doc.Values, e.ix, table, rows)
	} else {
		values, err = annotate.MoveRow(e.doc.Values, e.ix, table, rows, to)
		done = fmt.Sprintf("Moved %s, to be the %s", placeInWords(table.Path, rows), humanize.Ordinal(to+1))
	}
	if err != nil {
		return err
	}
	last := len(rows) - 1
	e.doc.Values = values
	e.doc.Review = draft.RowMoved(e.doc.Review, e.ix, table, rows[:last], rows[last], to)
	e.done = append(e.done, done)
	return nil
}

func (e *editor) field(path string) (*taxonomy.Field, error) {
	return FieldOf(e.node.Definition.Index, e.doc, path)
}

func (e *editor) table(path string) (*taxonomy.Group, error) {
	local, err := localPath(e.node.Definition.Index, e.doc, path)
	if err != nil {
		return nil, err
	}
	table := e.ix.GroupAt(local)
	if table == nil || !table.Repeating {
		return nil, fault.New(fault.NotFound, "there is no table %.200q%s", path, fault.DidYouMean(local, e.ix.GroupPaths()))
	}
	return table, nil
}

// FieldOf returns the field at a path in the part of a taxonomy for a document's type.
func FieldOf(ix *taxonomy.Index, doc *model.Document, path string) (*taxonomy.Field, error) {
	local, err := localPath(ix, doc, path)
	if err != nil {
		return nil, err
	}
	return FindField(doc.PartOf(ix), local)
}
