package web

import (
	"strconv"

	"github.com/fieldscore/fieldscore/internal/client"
)

// A link to a value names its document and field, and then its row or what is known of it. The document's page finds
// the page of rows that has it, and gives the value the id "value".

// valueKeys are the keys of such a link, which no link of the document's page keeps.
var valueKeys = []string{"field", "row", "at", "annotated", "predicted"}

func (l link) toValue(document, path string, pairs ...any) link {
	return l.Run("/document", "document", document, "field", path).Set(pairs...)
}

// Value leads to a scored value in its document.
func (l link) Value(v client.ScoredValue) string {
	return l.toValue(v.DocumentId, v.Field.Path, "row", v.AlignedRow).String() + "#value"
}

// FirstError leads to the first wrong value of a field in a document.
func (l link) FirstError(document, path string) string {
	return l.toValue(document, path).String() + "#value"
}

// Changed leads to a changed value. An extra value that is fixed is gone from the run, so it is shown in the baseline.
func (l link) Changed(v client.ChangedValue, baseline int) string {
	predicted := v.After
	if v.Annotated == nil && v.After == nil {
		l = l.Set("run", baseline, "baseline", "")
		predicted = v.Before
	}
	var at []string
	for _, row := range v.AnnotatedRows {
		at = append(at, strconv.Itoa(row))
	}
	to := l.toValue(v.DocumentId, v.Field.Path, "annotated", startOf(v.Annotated), "predicted", startOf(predicted))
	return to.withAll("at", at).String() + "#value"
}

// startOf returns as much of a value as the API finds it by.
func startOf(value *string) string {
	characters := []rune(client.Value(value))
	return string(characters[:min(len(characters), 100)])
}

// findLinkedRow turns the address of a value into that of its page of rows, and returns its row. That is nil if the address
// names no value, or the document has no such one.
func (v *view) findLinkedRow() (row *int, err error) {
	asked := v.Here
	row = v.number("row")
	at := v.positions("at")
	v.Here = link{asked.Path, asked.without(valueKeys...)}
	if asked.Get("field") == "" || row != nil && *row < rowsPerPage {
		return row, nil
	}
	var annotated, predicted *string
	if asked.Get("annotated")+asked.Get("predicted") != "" { // then the one that is left out has no value
		annotated = new(asked.Get("annotated"))
		predicted = new(asked.Get("predicted"))
	}
	run, err := client.RunOf(client.NodeOf(client.RowPage(v.ctx, v, v.NodeName, v.number("run"), asked.Get("document"), row, asked.Get("field"), at, annotated, predicted)))
	if err != nil {
		return nil, err
	}
	found := client.Value(run.Document).FindRow
	if found == nil {
		return nil, nil
	}
	v.Here = v.Here.Set("rows", "", "page", found.Offset/rowsPerPage+1)
	return &found.Number, nil
}
