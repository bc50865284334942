package report

import (
	"cmp"
	"slices"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/report/table"
)

// RunTypes prints a run's document types and its classification, if it has any.
func (p *Printer) RunTypes(run *client.RunSummary) {
	p.sections(typeSection(run.DocumentTypes), classifiedSection(run.Classification), confusionSection(run.Classification))
}

// section is a table with a note on what it leaves out. One without rows is not printed.
type section struct {
	table.Table
	note string
}

func (p *Printer) sections(sections ...section) {
	for _, s := range sections {
		if len(s.Rows) == 0 {
			continue
		}
		p.Out.Print()
		s.Draw(p.Out)
		if s.note != "" {
			p.Out.Hang(2, faint(s.note))
		}
	}
}

func typesMarkdown(run *client.RunSummary) (text string) {
	if run.Classification != nil {
		text = "Classification: " + accuracy(run.Classification) + ".\n\n"
	}
	for _, s := range []section{typeSection(run.DocumentTypes), classifiedSection(run.Classification), confusionSection(run.Classification)} {
		text += when(len(s.Rows) > 0, s.Markdown()+"\n"+when(s.note != "", s.note+"\n\n"))
	}
	return text
}

func typeSection(types []client.TypeRow) (s section) {
	s.Columns = []table.Column{
		{Title: "Document type", Wrap: true}, {Title: "Documents", Right: true}, {Title: "Score", Right: true}, {Title: "Rating"}, {Title: "Health", Wrap: true},
	}
	for _, t := range types {
		if t.DocumentCount > 0 {
			rating := coloured(t.Rating)
			s.Add(table.Key(t.Name), table.Count(t.DocumentCount), table.Rate(t.Score).In(rating.Style), rating, table.Words(typeHealth(t)))
		}
	}
	absent := len(types) - len(s.Rows)
	s.note = when(absent > 0, "Left out: "+format.Plural(absent, "type")+" without a scored document.")
	return s
}

var shortWarnings = map[client.FieldWarning]string{
	client.FieldWarningPoorRating: "poor", client.FieldWarningFairRating: "fair", client.FieldWarningFewAnnotatedValues: "with few values",
}

// typeHealth counts the fields that keep a type from being healthy.
func typeHealth(t client.TypeRow) (text string) {
	for _, w := range t.Warnings {
		switch {
		case w.Count == 0:
		case text == "":
			text = format.Plural(w.Count, "field") + " " + shortWarnings[w.Kind]
		default:
			text = format.List(text, ifAny(w.Count, shortWarnings[w.Kind]))
		}
	}
	return cmp.Or(text, when(t.Healthy, "healthy"), format.None)
}

func accuracy(c *client.ClassificationSummary) string {
	about := Scored(c.Correct, c.DocumentCount)
	if v := c.Variability; v != nil {
		about += "; 95% interval " + format.Rate(v.Low) + " to " + format.Rate(v.High)
	}
	return "accuracy " + format.Rate(c.Accuracy) + " (" + about + ")"
}

// classifiedSection has the types with the lowest F1 first.
func classifiedSection(c *client.ClassificationSummary) (s section) {
	const shown = 20
	s.Columns = []table.Column{
		{Title: "Classification", Wrap: true}, {Title: "Documents", Right: true}, {Title: "Predicted", Right: true},
		{Title: "Precision", Right: true}, {Title: "Recall", Right: true}, {Title: "F1", Right: true},
	}
	types := slices.Clone(client.Value(c).Types)
	slices.SortStableFunc(types, func(a, b client.ClassifiedType) int { return cmp.Compare(client.Value(a.F1), client.Value(b.F1)) })
	for _, t := range types[:min(shown, len(types))] {
		s.Add(table.Text(t.Name), table.Count(t.DocumentCount), table.Count(t.Predicted), table.Rate(t.Precision), table.Rate(t.Recall), table.Rate(t.F1))
	}
	s.note = when(len(types) > shown, "Left out: "+format.Plural(len(types)-shown, "type")+" whose F1 is no lower.")
	return s
}

func confusionSection(c *client.ClassificationSummary) (s section) {
	const shown = 5
	s.Columns = []table.Column{{Title: "Annotated as", Wrap: true}, {Title: "Taken for", Wrap: true}, {Title: "Documents", Right: true}}
	others := client.Value(c).DocumentCount - client.Value(c).Correct
	for _, cell := range client.Value(c).Confusion {
		if client.Value(cell.Predicted) != cell.Annotated && len(s.Rows) < shown {
			s.Add(table.Text(cell.Annotated), table.Key(cell.Predicted), table.Count(cell.DocumentCount))
			others -= cell.DocumentCount
		}
	}
	s.note = when(others > 0, "Left out: "+format.Plural(others, "document")+" in confusions that are no larger.")
	return s
}

// part is the groups of one document type, or of none, in a run.
type part struct {
	// documentType is nil outside types.
	documentType *client.TypeRow
	groups       []fieldGroup
}

// parts sorts a run's groups by type. It leaves out the types without a document, whose fields have no figures.
func parts(run *client.RunSummary) (all []part) {
	byType := map[string][]fieldGroup{}
	for _, group := range run.FieldGroups {
		name := client.Value(group.Group.DocumentType).Name
		byType[name] = append(byType[name], group)
	}
	if byType[""] != nil {
		all = append(all, part{groups: byType[""]})
	}
	for _, t := range run.DocumentTypes {
		if t.Name != nil && t.DocumentCount > 0 && byType[*t.Name] != nil {
			all = append(all, part{&t, byType[*t.Name]})
		}
	}
	return all
}

// typeColumn is for a list of documents.
var typeColumn = table.Column{Title: "Type", Wrap: true, Optional: true}

// inTypes ends a count of fields, and is empty without types.
func inTypes(n int) string { return when(n > 0, " in "+format.Plural(n, "document type")) }
