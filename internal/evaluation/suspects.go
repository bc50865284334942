package evaluation

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/fieldscore/fieldscore/internal/annotate"
	"github.com/fieldscore/fieldscore/internal/draft"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

const suspectTaskID = "s.%d.%d.%d.%d"

// SuspectID returns the id of a suspect's task. The run is the newest of those that agree.
func SuspectID(run *model.Run, s *query.Suspect) string {
	return fmt.Sprintf(suspectTaskID, s.Outcome.Doc, run.Number, s.Outcome.Field, s.Key)
}

// suspect is an error of a run, in the document as it is now.
type suspect struct {
	*query.Outcome
	// field is that of the document's part of today's taxonomy, or nil if that lacks it.
	field *taxonomy.Field
	// scored and rows are the positions of its annotated rows, in the run and now. rows is nil if one is gone.
	scored, rows []int
	// prediction is the run's for the document, and predictedRows the value's positions there.
	prediction    record.Tree
	predictedRows []int
}

// inExtraRow reports whether the annotation lacks the value's row.
func (x *suspect) inExtraRow() bool { return len(x.scored) < len(x.field.Group.Tables()) }

// extraRow returns the outermost table that lacks the row, and that row as it was predicted.
func (x *suspect) extraRow(ix *taxonomy.Index) (*taxonomy.Group, record.Tree) {
	table := x.field.Group.Tables()[len(x.scored)]
	return table, annotate.GetRow(x.prediction, ix, table, x.predictedRows[:len(x.scored)+1])
}

// value returns the predicted one as it was given, a number as a number, or nil for none.
func (x *suspect) value(ix *taxonomy.Index) record.Tree {
	for _, item := range annotate.Items(annotate.Get(x.prediction, ix, x.field, x.predictedRows)) {
		if x.Kind != score.Missed && draft.Text(item) == x.Predicted {
			return item
		}
	}
	if x.Predicted == "" {
		return nil
	}
	return record.TextView(x.Predicted).Tree()
}

// suspectsIn finds some errors that a run made in some documents, which are given as they are now.
func (s *Service) suspectsIn(ctx context.Context, node *model.Node, run *model.Run, docs map[uint32]*model.Document, outcomes ...*query.Outcome) (map[*query.Outcome]*suspect, error) {
	numbers := slices.Sorted(maps.Keys(docs))
	scored, err := s.Store.Documents(ctx, run.Dataset, numbers)
	if err != nil || len(scored) < len(docs) {
		return nil, cmp.Or(err, errTaskDone)
	}
	predictions := map[string]record.Tree{}
	err = s.Store.PredictionsAt(ctx, run, numbers, func(r *record.Record) error {
		predictions[r.ID] = r.Values
		return nil
	})
	byDoc := map[uint32][]*query.Outcome{}
	for _, o := range outcomes {
		byDoc[o.Doc] = append(byDoc[o.Doc], o)
	}
	found := map[*query.Outcome]*suspect{}
	for number, doc := range docs {
		for _, x := range followSuspects(node, run, scored[number], doc, predictions[scored[number].ID], byDoc[number]) {
			found[x.Outcome] = x
		}
	}
	return found, err
}

// followSuspects finds errors of one document, as it was scored, in what it is now.
func followSuspects(node *model.Node, run *model.Run, scored, doc *model.Document, prediction record.Tree, outcomes []*query.Outcome) []*suspect {
	ix := doc.PartOf(node.Definition.Index)
	follower := annotate.NewFollower(annotate.StateOf(scored.Values, ix), annotate.StateOf(doc.Values, ix))
	var all []*suspect
	for _, o := range outcomes {
		tables := len(node.Index(run).Field(o.Field).Group.Tables())
		x := &suspect{
			Outcome: o, field: ix.Field(o.Field), prediction: prediction,
			scored: query.Positions(nil, tables, o.AnnotatedParents, o.AnnotatedRow), predictedRows: query.Positions(nil, tables, o.PredictedParents, o.PredictedRow),
		}
		if x.field != nil && len(x.field.Group.Tables()) == tables {
			x.rows = follower.Follow(x.field.Group.Tables(), x.scored)
		}
		all = append(all, x)
	}
	return all
}

// SuspectTasks returns the tasks of some suspects, but for those whose field the taxonomy no longer has.
func (s *Service) SuspectTasks(ctx context.Context, node *model.Node, run *model.Run, suspects []*query.Suspect) ([]*Task, error) {
	var outcomes []*query.Outcome
	var numbers []uint32
	for _, each := range suspects {
		outcomes = append(outcomes, each.Outcome)
		numbers = append(numbers, each.Outcome.Doc)
	}
	docs, err := s.Store.Documents(ctx, node.Dataset, numbers)
	if err != nil || len(docs) == 0 {
		return nil, err
	}
	found, err := s.suspectsIn(ctx, node, run, docs, outcomes...)
	if err != nil {
		return nil, err
	}
	var tasks []*Task
	for _, each := range suspects {
		if x := found[each.Outcome]; x != nil && x.field != nil {
			task := x.task(node.Definition.Index, docs[x.Doc], each.Runs)
			task.ID = SuspectID(run, each)
			tasks = append(tasks, task)
		}
	}
	return tasks, nil
}

func (x *suspect) task(whole *taxonomy.Index, doc *model.Document, runs []int) *Task {
	ix := doc.PartOf(whole)
	task := &Task{Task: model.Task{Kind: model.Suspect, Rows: x.rows}, Document: doc, Field: whole.Field(x.field.ID)}
	var annotated, predicted record.Tree
	switch {
	case x.rows == nil:
		predicted = x.value(ix)
	case x.inExtraRow():
		var table *taxonomy.Group
		table, predicted = x.extraRow(ix)
		count, _ := annotate.CountRows(doc.Values, ix, table, x.rows)
		task.Field = nil
		task.Table = whole.Group(table.ID)
		task.Rows = append(slices.Clip(x.rows), count)
		task.Absent = true
	default:
		annotated = annotate.Get(doc.Values, ix, x.field, x.rows)
		predicted = x.value(ix)
	}
	task.Candidates = []model.Candidate{{Value: jsonOf(annotated)}, {Value: jsonOf(predicted), Runs: runs}}
	return task
}

func jsonOf(t record.Tree) []byte {
	if t == nil {
		return nil
	}
	return t.JSON()
}

func (s *Service) settleSuspect(ctx context.Context, e *editor, at query.SuspectPlace, number int, decision Decision) error {
	run := e.node.Run(number)
	if run == nil {
		return errTaskDone
	}
	outcome, err := s.Store.SuspectAt(ctx, query.ViewOf(&e.node.Node, run), at)
	if err != nil || outcome == nil {
		return cmp.Or(err, errTaskDone)
	}
	found, err := s.suspectsIn(ctx, &e.node.Node, run, map[uint32]*model.Document{e.doc.Doc: e.doc}, outcome)
	if err != nil {
		return err
	}
	x := found[outcome]
	if x.field == nil || slices.Contains(e.doc.Review.SeenKeys(), x.seenKey()) {
		return errTaskDone
	}
	switch {
	case decision == Keep:
		x.dismiss(e)
	case x.rows == nil:
		return errTaskChanged
	case x.inExtraRow():
		err = x.addRow(e, decision)
	default:
		err = x.accept(e, decision)
	}
	e.doc.Review = draft.SeenValue(e.doc.Review, x.field, x.scored, x.text())
	return err
}

// text is what tells the suspect from others at its place.
func (x *suspect) text() string {
	if x.inExtraRow() {
		return x.Predicted
	}
	return x.Annotated
}

func (x *suspect) seenKey() uint64 {
	return model.SeenKey(x.field.ID, x.scored, xxh3.HashString(x.text()))
}

func (x *suspect) dismiss(e *editor) {
	e.done = append(e.done, fmt.Sprintf("Dismissed %.80q in %s", x.Predicted, placeInWords(x.field.Path, x.scored)))
	if x.rows == nil {
		return
	}
	e.doc.Review = draft.Dismissed(e.doc.Review, x.field, x.rows, x.text())
	if x.inExtraRow() {
		x.seeExtraRow(e)
	}
}

// seeExtraRow settles the other values of the same row, each of which is a suspect of its own.
func (x *suspect) seeExtraRow(e *editor) {
	table := x.field.Group.Table()
	for _, field := range e.ix.Fields {
		if field.Group.Table() != table {
			continue
		}
		for _, item := range annotate.Items(annotate.Get(x.prediction, e.ix, field, x.predictedRows)) {
			e.doc.Review = draft.SeenValue(e.doc.Review, field, x.scored, draft.Text(item))
		}
	}
}

func (x *suspect) addRow(e *editor, decision Decision) error {
	if decision == AlsoAccept {
		return errRowsHaveNoAnyOf
	}
	table, row := x.extraRow(e.ix)
	if row == nil {
		return errTaskChanged
	}
	x.seeExtraRow(e)
	return e.insertRow(table, x.rows, nil, row)
}

// accept changes the one value of the cell that the suspect is about.
func (x *suspect) accept(e *editor, decision Decision) (err error) {
	items := annotate.Items(e.get(x.field, x.rows))
	at := slices.IndexFunc(items, func(item record.Tree) bool { return draft.Text(item) == x.Annotated })
	switch {
	case x.Annotated == "" && (len(items) == 0 || len(annotate.Items(annotate.Get(x.prediction, e.ix, x.field, x.predictedRows))) > 1):
		at = len(items)
		items = append(items, nil)
	case at < 0:
		return errTaskChanged
	}
	value := x.value(e.ix)
	if decision == AlsoAccept {
		value, err = annotate.AnyOf(items[at], value)
	}
	items[at] = value
	return cmp.Or(err, e.set(x.field, x.rows, annotate.List(slices.DeleteFunc(items, func(item record.Tree) bool { return item == nil }))))
}

var errTaskChanged = fault.New(fault.Conflict, "the annotation has changed there since the run, so nothing was saved; dismiss the suspect, or correct the value in its document")
