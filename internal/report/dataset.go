package report

import (
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/report/table"
)

// Documents lists a dataset's documents.
func (p *Printer) Documents(documents []client.ListedDocument) {
	columns := []table.Column{
		{Title: "Document", Wrap: true}, typeColumn, {Title: "Annotation"}, {Title: "Origin", Wrap: true, Optional: true},
		{Title: "Tags", Wrap: true}, {Title: "Source", Wrap: true},
	}
	list(p, documents, columns, func(d client.ListedDocument) []table.Cell {
		row := []table.Cell{
			table.Text(d.Id), table.Text(client.Value(d.DocumentType)), table.Words(state(d.Annotation, d.Corrected)),
			table.Text(origin(d.Origin, d.DraftedBy)), table.Text(format.List(d.Tags...)),
		}
		if d.Source != nil {
			row = append(row, table.Text(file(d.Source.Name, d.Source.Size)))
		}
		return row
	})
}

func state(annotation client.AnnotationState, corrected bool) string {
	return format.List(format.Words(annotation), when(corrected, "corrected"))
}

func file(name string, size int) string { return name + " (" + format.Bytes(size) + ")" }

// Document prints a document with its annotations.
func (p *Printer) Document(d *client.DocumentSummary) {
	var pending []string
	for _, field := range d.PendingFields {
		pending = append(pending, field.Path)
	}
	p.fact("Document", bold(d.Id))
	p.Fact("Type", client.Value(d.DocumentType))
	p.Fact("Annotation", state(d.Annotation, d.Corrected))
	p.Fact("Origin", origin(d.Origin, d.DraftedBy))
	p.Fact("Tags", format.List(d.Tags...))
	p.Fact("Metadata", when(d.Metadata != nil, format.JSON(d.Metadata)))
	p.Fact("Pending", format.List(pending...))
	p.Fact("Link", d.Uri)
	if d.Source != nil {
		p.Fact("Source", file(d.Source.Name, d.Source.Size))
	}
	p.Fact("Text", when(d.Text != "", format.Plural(utf8.RuneCountInString(d.Text), "character")))
	p.Out.Print()
	p.Out.Block(plain(""), indented(d.Values))
}

// DatasetChange says what a mutation did to a dataset.
func (p *Printer) DatasetChange(c client.DatasetChange) {
	p.Notes(c.Notices)
	counts := format.List(ifAny(c.Added, "added"), ifAny(c.Updated, "updated"), ifAny(c.Deleted, "deleted"), ifAny(c.Unchanged, "unchanged"))
	p.Out.Printf("The dataset has %s%s.", format.Plural(c.Node.Dataset.DocumentCount, "document"), when(counts != "", ": "+counts))
}

// Input prints what an input was read as.
func (p *Printer) Input(input client.InputReport) {
	ids := format.List(format.List(input.SampleIds...), when(input.DocumentCount > len(input.SampleIds), "..."))
	p.Fact("Form", input.Form)
	p.fact("Documents", plain(format.Count(input.DocumentCount)), faint(when(input.DocumentCount > 0, " ("+ids+")")))
	var types []string
	for _, documentType := range input.Taxonomy.DocumentTypes {
		types = append(types, documentType.Name)
	}
	p.Fact("Types", firstOf(types))
	p.Fact("Fields", format.Count(len(input.Fields)))
	t := table.Table{Columns: []table.Column{
		{Title: "Field", Wrap: true}, {Title: "Type", Wrap: true}, {Title: "Values", Right: true}, {Title: "Example", Wrap: true},
	}}
	for _, f := range input.Fields {
		example := table.Text(f.Example)
		if answers := format.Answers(f.Example); len(answers) > 1 {
			example = table.Value(answers...)
		}
		t.Add(table.Text(f.Field.Path), table.Text(rule(f.Field)), table.Count(f.Values), example)
	}
	if len(t.Rows) > 0 {
		p.Out.Print()
		t.Draw(p.Out)
	}
	p.Notes(input.Notices)
	p.Warnings(input.Warnings)
}

// rule spells a field's type with the options that it sets: money (decimalSeparator ",").
func rule(field client.FieldRule) string {
	set := client.Members(field.Options)
	var options []string
	for _, name := range slices.Sorted(maps.Keys(set)) {
		options = append(options, name+" "+format.JSON(set[name]))
	}
	return format.Words(field.Type) + when(len(options) > 0, " ("+format.List(options...)+")")
}

// Inferred shows an inferred taxonomy in short, since its types decide what counts as correct. command prints all of it.
func (p *Printer) Inferred(rules client.MatchingRules, command string) {
	pathsByRule := map[string][]string{}
	for _, field := range rules.Fields {
		key := rule(field)
		pathsByRule[key] = append(pathsByRule[key], field.Path)
	}
	size := format.Plural(len(rules.Fields), "field") + inTypes(len(rules.DocumentTypes))
	p.Err.Hang(2, plain(fmt.Sprintf("Inferred a taxonomy of %s; '%s' prints it.", size, command)))
	for _, key := range slices.Sorted(maps.Keys(pathsByRule)) {
		p.Err.Hang(4, plain("  "+key+": "), faint(firstOf(pathsByRule[key])))
	}
	p.Err.Print()
}

// firstOf lists names, and of many only the first.
func firstOf(names []string) string {
	const shown = 30
	if len(names) > shown {
		return format.List(names[:shown]...) + ", and " + format.Count(len(names)-shown) + " more"
	}
	return format.List(names...)
}
