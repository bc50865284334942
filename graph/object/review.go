package object

import (
	"context"
	"encoding/json"
	"time"

	"github.com/fieldscore/fieldscore/internal/draft"
	"github.com/fieldscore/fieldscore/internal/evaluation"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

// ReviewTask is a place in a document for a person to look at.
type ReviewTask struct {
	*evaluation.Task
	node *ExtractNode
}

func (n *ExtractNode) newTasks(tasks []*evaluation.Task) []*ReviewTask {
	return each(tasks, func(t *evaluation.Task) *ReviewTask { return &ReviewTask{t, n} })
}

// TaskID returns what settles it.
func (t *ReviewTask) TaskID() string { return t.ID }

// Document returns the one that it is in.
func (t *ReviewTask) Document() *Document { return t.node.DocumentOf(t.Task.Document) }

// Candidate is a value or a row that some runs gave.
type Candidate struct {
	Value  json.RawMessage
	Runs   []int
	Models []string
}

// Candidates lists them, the annotation's own first.
func (t *ReviewTask) Candidates() []*Candidate {
	models := map[int]string{}
	for _, drafter := range t.Task.Document.Review.DraftedBy {
		models[drafter.Run] = drafter.Model
	}
	return each(t.Task.Candidates, func(c model.Candidate) *Candidate {
		return &Candidate{Value: c.Value, Runs: c.Runs, Models: each(c.Runs, func(number int) string {
			if run := t.node.Node.Run(number); run != nil {
				return t.node.ModelOf(run)
			}
			return models[number]
		})}
	})
}

// ReviewQueue is a page of the work on a dataset's annotations.
type ReviewQueue struct {
	*evaluation.Queue
	Items []*ReviewTask
}

// ReviewQueue lists what to look at next.
func (n *ExtractNode) ReviewQueue(ctx context.Context, first int, offset *int64) (*ReviewQueue, error) {
	w, err := Window(first, nil, offset)
	if err != nil {
		return nil, err
	}
	q, err := n.service.Queue(ctx, n.Node, w)
	if err != nil {
		return nil, err
	}
	return &ReviewQueue{q, n.newTasks(q.Items)}, nil
}

// Drafts counts the documents that are drafts.
func (d *Dataset) Drafts() int64 { return d.Draft }

// LabelQuality is nil unless labels were drafted.
func (d *Dataset) LabelQuality(ctx context.Context) (*draft.Quality, error) {
	if d.Drafting.Cells == 0 {
		return nil, nil
	}
	quality, _, err := d.node.service.Quality(ctx, d.Dataset)
	return &quality, err
}

// Tasks lists the open ones of its draft.
func (d *Document) Tasks() []*ReviewTask {
	return d.node.newTasks(evaluation.TasksOf(d.node.Node, d.Document))
}

// AnnotationOrigin is where an annotation came from.
type AnnotationOrigin string

// Origin is nil for a document without an annotation.
func (d *Document) Origin() *AnnotationOrigin {
	switch {
	case d.Review.DraftedBy != nil:
		return new(AnnotationOrigin("DRAFT"))
	case d.Review.ByHand:
		return new(AnnotationOrigin("PERSON"))
	case d.Document.Values == nil && d.Annotation == record.None:
		return nil
	}
	return new(AnnotationOrigin("UPLOAD"))
}

// DraftedBy lists the models that drafted its annotation.
func (d *Document) DraftedBy() []string { return d.Review.Models() }

// PredictedCell is what one run has for a cell.
type PredictedCell struct {
	Run     *Run
	Value   json.RawMessage
	Matches bool
}

// Predicted lists what runs have for one of its cells.
func (d *Document) Predicted(ctx context.Context, path string, rows, runs []int) ([]*PredictedCell, error) {
	cells, err := d.node.service.Predicted(ctx, d.node.Node, d.Document, path, rows, runs)
	return each(cells, func(c evaluation.PredictedCell) *PredictedCell {
		cell := &PredictedCell{Run: d.node.RunOf(c.Run), Matches: c.Matches}
		if c.Value != nil {
			cell.Value = c.Value.JSON()
		}
		return cell
	}), err
}

// Unreadable says why a field's type cannot read a value, or is nil.
func (d *Document) Unreadable(path string, value json.RawMessage) (*string, error) {
	ix := d.node.Node.Definition.Index
	field, err := evaluation.FieldOf(ix, d.Document, path)
	if err != nil || value == nil {
		return nil, err
	}
	given, err := record.FromJSON(value)
	if err != nil {
		return nil, fault.Wrap(err, fault.BadInput, "the value is not valid JSON")
	}
	return nonEmpty(draft.Unreadable(d.PartOf(ix).Rule(field), given.View())), nil
}

// DraftedDocuments counts those whose labels its own model drafted.
func (r *Run) DraftedDocuments() int64 {
	for _, warning := range r.Run.Warnings {
		if warning.Code == score.DraftedByModel {
			return warning.Count
		}
	}
	return 0
}

// RescoredFrom returns the number of the run whose predictions it scores again, or nil.
func (r *Run) RescoredFrom() *int {
	if r.Run.RescoredFrom == 0 {
		return nil
	}
	return &r.Run.RescoredFrom
}

// HistoryEntry is a change to a dataset, or to one document.
type HistoryEntry struct {
	ChangeID      int64
	Kind          *model.ChangeKind
	Description   string
	Author        *string
	Time          *time.Time
	DocumentCount int64
	DocumentID    *string
}

// HistoryPage is a page of changes.
type HistoryPage struct{ Page[*HistoryEntry] }

func (d *Dataset) history(ctx context.Context, doc uint32, first int, after *string, offset *int64) (*HistoryPage, error) {
	w, err := Window(first, after, offset)
	if err != nil {
		return nil, err
	}
	page, err := d.node.reader().Revisions(ctx, d.Dataset, doc, w)
	if err != nil {
		return nil, err
	}
	return &HistoryPage{pageOf(page, func(revisions []query.Revision) []*HistoryEntry { return each(revisions, newEntry) })}, nil
}

func newEntry(r query.Revision) *HistoryEntry {
	entry := &HistoryEntry{ChangeID: int64(r.Batch), Description: "Stored before changes were kept", Author: nonEmpty(r.Author), DocumentCount: r.Documents}
	if r.Kind != "" {
		entry.Kind = &r.Kind
		entry.Description = r.Note
		entry.Time = &r.At
	}
	if r.Documents == 1 {
		entry.DocumentID = &r.DocumentID
	}
	return entry
}

// History lists its changes, the latest first.
func (d *Dataset) History(ctx context.Context, first int, after *string, offset *int64) (*HistoryPage, error) {
	return d.history(ctx, 0, first, after, offset)
}

// History lists its changes, the latest first.
func (d *Document) History(ctx context.Context, first int, after *string, offset *int64) (*HistoryPage, error) {
	return (&Dataset{d.node.Node.Dataset, d.node}).history(ctx, d.Doc, first, after, offset)
}

// AsOf returns it as one of its changes left it, or nil.
func (d *Document) AsOf(ctx context.Context, change int64) (*Document, error) {
	doc, err := d.node.reader().DocumentAt(ctx, d.node.Node.Dataset, d.Doc, BatchOf(change))
	if doc != nil {
		doc.File = d.File // an earlier one may be gone
	}
	return d.node.DocumentOf(doc), err
}

// BatchOf returns the batch of a change's id, or 0, which none has.
func BatchOf(change int64) uint32 {
	if change != int64(uint32(change)) {
		return 0
	}
	return uint32(change)
}
