package evaluation

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/fieldscore/fieldscore/internal/annotate"
	"github.com/fieldscore/fieldscore/internal/draft"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Decision is a person's answer to a task.
type Decision string

// The decisions.
const (
	Keep       Decision = "KEEP"
	Accept     Decision = "ACCEPT"
	AlsoAccept Decision = "ALSO_ACCEPT"
)

var (
	errTaskDone        error = fault.New(fault.Conflict, "this task is no longer open, so nothing was saved")
	errRowsHaveNoAnyOf       = fault.New(fault.BadInput, "a row is either there or not; accept it, or keep the annotation as it is")
)

// SettleTask carries out a decision. candidate is the position of the one to accept.
func (s *Service) SettleTask(ctx context.Context, name, id string, decision Decision, candidate int) (*DatasetChange, error) {
	var (
		at     query.SuspectPlace
		number uint32
		run    int
	)
	_, notOfDraft := fmt.Sscanf(id, draftTaskID, &at.Doc, &number)
	if notOfDraft != nil {
		if _, err := fmt.Sscanf(id, suspectTaskID, &at.Doc, &run, &at.Field, &at.Key); err != nil {
			return nil, fault.New(fault.BadInput, "%.80q is not the id of a task", id)
		}
	}
	node, err := s.Node(ctx, name)
	if err != nil {
		return nil, err
	}
	docs, err := s.Store.Documents(ctx, node.Dataset, []uint32{at.Doc})
	if err != nil || docs[at.Doc] == nil {
		return nil, cmp.Or(err, errTaskDone)
	}
	return s.editAnnotation(ctx, name, docs[at.Doc].ID, func(ctx context.Context, e *editor) error {
		if notOfDraft != nil {
			return s.settleSuspect(ctx, e, at, run, decision)
		}
		return e.settle(number, decision, candidate)
	})
}

func (e *editor) settle(number uint32, decision Decision, candidate int) error {
	i := slices.IndexFunc(e.doc.Review.Tasks, func(t model.Task) bool { return t.Number == number && t.Finding == model.Open })
	if i < 0 {
		return errTaskDone
	}
	task := e.doc.Review.Tasks[i]
	if _, fits := draft.TablesOf(e.ix, task.Item, task.Rows); !fits {
		return errTaskDone
	}
	var value record.Tree
	if decision != Keep {
		if candidate > 0 && len(task.Candidates) == 1 {
			return fault.New(fault.BadInput, "the runs gave no other value to accept; keep this one, or correct the cell")
		}
		if candidate < 0 || candidate >= len(task.Candidates) {
			return fault.New(fault.BadInput, "the task has %d candidates, which count from 0", len(task.Candidates))
		}
		value, _ = record.FromJSON(task.Candidates[candidate].Value) // nil for none
	}
	field := e.ix.Field(task.Item)
	switch {
	case field == nil:
		return e.settleRow(task, e.ix.Group(task.Item), decision, value)
	case decision == Accept:
		return e.set(field, task.Rows, value)
	case decision == AlsoAccept:
		return e.alsoAccept(field, task.Rows, value)
	}
	kept := e.get(field, task.Rows)
	e.judged(field, task.Rows, kept, kept)
	return nil
}

func (e *editor) settleRow(task model.Task, table *taxonomy.Group, decision Decision, row record.Tree) error {
	e.doc.Review = draft.Without(e.doc.Review, func(t model.Task) bool { return t.Number == task.Number })
	last := len(task.Rows) - 1
	switch {
	case decision == AlsoAccept:
		return errRowsHaveNoAnyOf
	case decision == Accept && task.Absent && row != nil:
		count, _ := annotate.CountRows(e.doc.Values, e.ix, table, task.Rows[:last])
		return e.insertRow(table, task.Rows[:last], new(min(task.Rows[last], count)), row)
	case decision == Accept && !task.Absent && row == nil:
		return e.moveRow(table, task.Rows, draft.Gone)
	case task.Absent:
		e.done = append(e.done, "Left out "+placeInWords(table.Path, task.Rows))
	default:
		e.done = append(e.done, "Kept "+placeInWords(table.Path, task.Rows))
	}
	return nil
}
