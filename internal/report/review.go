package report

import (
	"fmt"
	"slices"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/report/table"
)

// States says how many documents there are, and in which states.
func States(full, partial, drafts, none int) string {
	counts := format.List(format.Count(full)+" fully annotated", ifAny(partial, "partly annotated"), plural(drafts, "draft"), ifAny(none, "not annotated"))
	return format.Plural(full+partial+drafts+none, "document") + ": " + counts
}

// plural is empty for none.
func plural(n int, noun string) string { return when(n > 0, format.Plural(n, noun)) }

// origin is empty for an upload, which is the usual one.
func origin(from *client.AnnotationOrigin, draftedBy []string) string {
	if client.Value(from) == client.AnnotationOriginPerson {
		return "a person"
	}
	return when(len(draftedBy) > 0, "drafted by "+format.List(draftedBy...))
}

// ownLabelsMark is ownLabels in a table.
const ownLabelsMark = "own labels"

// ownLabels is what to know of a score whose model helped to draft the labels of some documents. It is empty for none.
func ownLabels(documents int) string {
	return when(documents > 0, "its model helped to draft the labels of "+format.Plural(documents, "document"))
}

// Review says how much is left to review, and how good the drafted labels are.
func (p *Printer) Review(state *client.ReviewState) {
	q := state.ReviewQueue
	p.Fact("To review", format.List(plural(q.Doubts, "doubt"), plural(q.Suspects, "suspect"), plural(q.SpotChecks, "spot check")))
	if state.Dataset.LabelQuality != nil {
		p.wrongLabels(state.Dataset.LabelQuality)
	}
	if q.Doubts+q.Suspects+q.SpotChecks > 0 {
		p.Out.Print()
	}
}

// Quality says how good a dataset's drafted labels are. It takes nil for a dataset that has none.
func (p *Printer) Quality(q *client.LabelQuality) {
	if q == nil {
		return
	}
	p.Fact("Drafted", format.List(format.Plural(q.Cells, "cell"), format.Count(q.Agreed)+" agreed", plural(q.Doubts, "open doubt")))
	p.wrongLabels(q)
}

func (p *Printer) wrongLabels(q *client.LabelQuality) {
	if q.Drawn == 0 {
		return
	}
	checks := format.Count(q.Checked) + " of " + format.Plural(q.Drawn, "spot check") + " done"
	if q.Interval == nil {
		p.Fact("Wrong labels", "too few checks to tell: "+checks)
		return
	}
	p.fact("Wrong labels", bold("about "+format.Percent(q.PercentWrong)),
		plain(fmt.Sprintf(" (95%% interval %s to %s); %s, %s wrong", format.Rate(q.Interval.Low), format.Rate(q.Interval.High), checks, format.Count(q.Wrong))))
}

// Tasks lists tasks, each with its candidates. It is no table, since a candidate may be a whole row.
func (p *Printer) Tasks(tasks []client.ListedTask) {
	if len(tasks) == 0 {
		p.Err.Printf("There are none.")
	}
	for _, task := range tasks {
		path := client.Value(task.Field).LocalPath + client.Value(task.Table).LocalPath
		place := format.List(task.Document.DocumentId, path, when(len(task.Rows) > 0, "row "+rowFlag(task.Rows)))
		p.Out.Hang(2, bold(task.TaskId), plain("  "+format.Words(task.Kind)+": "+place))
		for i, candidate := range task.Candidates {
			value := format.NoValue
			if candidate.Value != nil {
				value = format.JSON(candidate.Value)
			} else if task.Table != nil {
				value = "no such row"
			}
			models := format.List(slices.Compact(candidate.Models)...)
			p.Out.Hang(5, plain(fmt.Sprintf("  %d  %s", i, value)), faint(when(models != "", "  ("+models+")")))
		}
	}
}

// History lists changes.
func (p *Printer) History(changes []client.ListedChange) {
	columns := []table.Column{
		{Title: "Change", Right: true}, {Title: "When", Optional: true}, {Title: "Author", Wrap: true, Optional: true},
		{Title: "Documents", Wrap: true}, {Title: "What", Wrap: true},
	}
	list(p, changes, columns, func(c client.ListedChange) []table.Cell {
		var time table.Cell
		if c.Time != nil {
			time = moment(*c.Time)
		}
		documents := table.Words(format.Plural(c.DocumentCount, "document"))
		if c.DocumentId != nil {
			documents = table.Text(*c.DocumentId)
		}
		return []table.Cell{number(c.ChangeId), time, table.Text(client.Value(c.Author)), documents, table.Text(c.Description)}
	})
}
