package evaluation

import (
	"context"
	"fmt"
	"slices"

	"github.com/fieldscore/fieldscore/internal/analysis"
	"github.com/fieldscore/fieldscore/internal/draft"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Task is a place in a document for a person to look at.
type Task struct {
	model.Task
	ID       string
	Document *model.Document
	// One of the two is set, as the whole taxonomy has it.
	Field *taxonomy.Field
	Table *taxonomy.Group
}

const draftTaskID = "d.%d.%d"

// TasksOf returns the open tasks of a document's draft, in reading order.
func TasksOf(node *model.Node, doc *model.Document) (tasks []*Task) {
	ix := node.Definition.Index
	part := doc.PartOf(ix)
	bound := draft.Bound(node.Dataset.Drafting)
	for _, task := range doc.Review.Tasks {
		if _, fits := draft.TablesOf(part, task.Item, task.Rows); fits && task.Finding == model.Open && task.Lot < bound {
			tasks = append(tasks, &Task{Task: task, ID: fmt.Sprintf(draftTaskID, doc.Doc, task.Number), Document: doc, Field: ix.Field(task.Item), Table: ix.Group(task.Item)})
		}
	}
	return tasks
}

// Quality returns that of a dataset's drafted labels, with the spot checks that are open.
func (s *Service) Quality(ctx context.Context, ds model.Dataset) (q draft.Quality, open []query.Check, err error) {
	checks, err := s.Store.Checks(ctx, ds, draft.Bound(ds.Drafting))
	q = draft.Quality{Drafting: ds.Drafting, Drawn: int64(len(checks))}
	for _, check := range checks {
		if check.Finding == model.Open {
			open = append(open, check)
			continue
		}
		q.Checked++
		if check.Finding == model.Wrong {
			q.Wrong++
		}
	}
	return q, open, err
}

// Queue is the start of the work on a dataset's annotations, and how much there is of each kind.
type Queue struct {
	Items                        []*Task
	Doubts, Suspects, SpotChecks int64
}

// TotalCount counts all tasks.
func (q *Queue) TotalCount() int64 { return q.Doubts + q.Suspects + q.SpotChecks }

// checkEvery is the distance between spot checks in the queue.
const checkEvery = 5

// Queue returns a window of the doubts of drafts and then the suspects, with spot checks mixed in.
func (s *Service) Queue(ctx context.Context, node *model.Node, w query.Window) (*Queue, error) {
	quality, checks, err := s.Quality(ctx, node.Dataset)
	if err != nil {
		return nil, err
	}
	runs, agreeing, err := analysis.Witnesses(ctx, s.Store.Reader, node, nil, nil)
	if err != nil {
		return nil, err
	}
	suspects := func(w query.Window) (*query.Page[*query.Suspect], error) {
		kinds := []string{score.Incorrect.String(), score.Extra.String()}
		return s.Store.Suspects(ctx, query.ViewsOf(node, runs), node.Dataset, query.SuspectQuery{MinRuns: agreeing, Kinds: kinds, Window: w})
	}
	// Where a task stands among its own kind does not depend on how many suspects there are, until all others are done.
	checksBefore := func(place int, others int64) int { return min(len(checks), max(place/checkEvery, place-int(others))) }
	q := &Queue{Doubts: quality.Doubts, SpotChecks: int64(len(checks))}
	from := w.Offset - min(len(checks), w.Offset/checkEvery)
	page, err := suspects(query.Window{Offset: max(0, from-int(q.Doubts)), Limit: w.Limit})
	if err == nil {
		q.Suspects, err = page.Total(ctx)
	}
	if err != nil {
		return nil, err
	}
	others, err := s.doubts(ctx, node, from, w.Limit)
	if err != nil {
		return nil, err
	}
	if len(others) < w.Limit && len(page.Items) > 0 {
		more, err := s.SuspectTasks(ctx, node, runs[len(runs)-1], page.Items[:min(len(page.Items), w.Limit-len(others))])
		if err != nil {
			return nil, err
		}
		others = append(others, more...)
	}
	total := q.Doubts + q.Suspects
	mixed, err := s.checkTasks(ctx, node, checks[checksBefore(w.Offset, total):checksBefore(w.Offset+w.Limit, total)])
	for place := w.Offset; len(q.Items) < w.Limit && len(others)+len(mixed) > 0; place++ {
		next := &others
		if len(others) == 0 || len(mixed) > 0 && (place+1)%checkEvery == 0 {
			next = &mixed
		}
		q.Items = append(q.Items, (*next)[0])
		*next = (*next)[1:]
	}
	return q, err
}

// doubts returns some of the tasks of drafts other than spot checks, by document.
func (s *Service) doubts(ctx context.Context, node *model.Node, offset, limit int) (tasks []*Task, err error) {
	doubted, err := s.Store.DoubtedDocuments(ctx, node.Dataset, offset+limit)
	if err != nil {
		return nil, err
	}
	for len(doubted) > 0 && doubted[0].Doubts <= offset {
		offset -= doubted[0].Doubts
		doubted = doubted[1:]
	}
	var docs []uint32
	for i, held := 0, 0; i < len(doubted) && held < offset+limit; i++ {
		docs = append(docs, doubted[i].Doc)
		held += doubted[i].Doubts
	}
	err = s.Store.EachDocument(ctx, node.Dataset, docs, func(doc *model.Document) error {
		tasks = append(tasks, slices.DeleteFunc(TasksOf(node, new(*doc)), func(t *Task) bool { return t.Kind == model.SpotCheck })...)
		return nil
	})
	return tasks[min(offset, len(tasks)):min(offset+limit, len(tasks))], err
}

func (s *Service) checkTasks(ctx context.Context, node *model.Node, checks []query.Check) (tasks []*Task, err error) {
	var numbers []uint32
	for _, check := range checks {
		numbers = append(numbers, check.Doc)
	}
	docs, err := s.Store.Documents(ctx, node.Dataset, numbers)
	if err != nil {
		return nil, err
	}
	own := map[uint32][]*Task{}
	for number, doc := range docs {
		own[number] = TasksOf(node, doc)
	}
	for _, check := range checks {
		if i := slices.IndexFunc(own[check.Doc], func(t *Task) bool { return t.Kind == model.SpotCheck && t.Lot == check.Lot }); i >= 0 {
			tasks = append(tasks, own[check.Doc][i])
			own[check.Doc] = slices.Delete(own[check.Doc], i, i+1)
		}
	}
	return tasks, nil
}
