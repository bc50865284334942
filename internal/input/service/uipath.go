package service

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// uiPathResults reads an extraction result of UiPath IXP or Document Understanding, validated or not.
var uiPathResults = &service{
	name: "UiPath extraction result",
	keys: []string{"ResultsDocument", "fieldGroupName"},
	find: func(output record.View) []Response {
		for _, response := range []record.View{output, output.Get("result")} {
			res := record.FirstOf(response.Get("validatedExtractionResults"), response.Get("validatedExtractionResult"), response.Get("extractionResult"), response)
			if res.Get("ResultsDocument").Is(record.Object) {
				return []Response{{view: res.Get("ResultsDocument"), ID: res.Get("DocumentId").String()}}
			}
			if response.Get("dataProjection").Item(0).Get("fieldGroupName").Exists() {
				return []Response{{view: response}}
			}
		}
		return nil
	},
	read: func(r *reader, documents []record.View, root *record.Slot) {
		if len(documents) > 1 {
			r.refuse(errTwoResponses)
		}
		r.uiPathResult(documents[0], root)
	},
}

// uiPathResult reads a result, which may hold its tables three times: in Fields, in Tables and in dataProjection.
func (r *reader) uiPathResult(document record.View, root *record.Slot) {
	r.dataPoints(document.Get("Fields"), root, "")
	read := map[string]bool{}
	for _, field := range document.Get("Fields").Items() {
		read[field.Get("FieldName").String()] = !field.Get("Values").Item(0).Get("Components").IsEmpty()
	}
	for _, table := range document.Get("Tables").Items() {
		name := table.Get("FieldName").String()
		if !read[name] {
			rows, path := r.labelled(root, name)
			r.resultsTable(table, rows, path)
		}
	}
	r.labelRows(document.Get("dataProjection"), root, "fieldGroupName", "fieldValues", "name", "value")
}

// uiPathPredictions reads what `uip ixp labellings get-predictions` prints.
var uiPathPredictions = &service{
	name: "UiPath IXP predictions",
	keys: []string{"Labels"},
	find: func(output record.View) (results []Response) {
		for _, document := range record.FirstOf(output.Get("Data"), output).Get("Predictions").Items() {
			if !document.Get("DocumentId").Exists() {
				return nil
			}
			results = append(results, Response{view: document, ID: document.Get("DocumentId").String(), Listed: true})
		}
		return results
	},
	read: func(r *reader, documents []record.View, root *record.Slot) {
		r.labelRows(documents[0].Get("Labels"), root, "Name", "Fields", "FieldName", "FormattedValue")
	},
}

// labelled returns the group that a name such as "Invoice > Items" stands for, and its path. The output does not
// say which row of the outer group an inner one belongs to, so it goes to the first.
func (r *reader) labelled(root *record.Slot, name string) (group *record.Slot, path string) {
	steps := strings.Split(name, " > ")
	if len(steps) > r.Limits.MaxDepth {
		r.refuse(r.Limits.DepthError())
		steps = steps[:1]
	}
	for _, step := range steps {
		if group != nil {
			root = group.Row(0)
		}
		step = strings.TrimSpace(step)
		group = root.Member(step)
		path = taxonomy.Join(path, step)
	}
	return group, path
}

// labelRows reads a list with one entry per row of any group. The keys are those of the entry and of its fields.
func (r *reader) labelRows(list record.View, root *record.Slot, groupKey, fieldsKey, nameKey, valueKey string) {
	count := map[*record.Slot]int{}
	for _, entry := range list.Items() {
		group, _ := r.labelled(root, entry.Get(groupKey).String())
		row := group.Row(count[group])
		count[group]++
		for _, field := range entry.Get(fieldsKey).Items() {
			add(row.Member(field.Get(nameKey).String()), field.Get(valueKey).Scalar(), confidenceOf(field.Get("confidence")))
		}
	}
}

// dataPoints adds fields. A table is a field whose value has the components Header and Body, and each value of
// Body is a row.
func (r *reader) dataPoints(points record.View, into *record.Slot, parent string) {
	for _, point := range points.Items() {
		field, path := r.labelled(into, record.FirstOf(point.Get("FieldName"), point.Get("FieldId")).String())
		path = taxonomy.Join(parent, path)
		if point.Get("IsMissing").Is(record.True) {
			continue
		}
		rows := 0
		addRow := func(v record.View) {
			r.dataPoints(v.Get("Components"), field.Row(rows), path)
			rows++
		}
		for _, v := range point.Get("Values").Items() {
			components := v.Get("Components")
			switch {
			case components.IsEmpty():
				r.resultsValue(v, field, path)
			case point.Get("FieldType").String() != "Table":
				addRow(v)
			default:
				for _, part := range components.Items() {
					if part.Get("FieldName").String() == "Body" {
						for _, row := range part.Get("Values").Items() {
							addRow(row)
						}
					}
				}
			}
		}
	}
}

// resultsTable reads a table from its cells.
func (r *reader) resultsTable(table record.View, rows *record.Slot, path string) {
	first := 0
	for _, part := range table.Get("Values").Items() {
		var names []string
		for _, column := range part.Get("ColumnInfo").Items() {
			names = append(names, column.Get("FieldName").String())
		}
		next := first
		for _, cell := range part.Get("Cells").Items() {
			row := integerOf(cell.Get("RowIndex"))
			column := integerOf(cell.Get("ColumnIndex"))
			if row < 1 || column < 0 || column >= len(names) || cell.Get("IsHeader").Is(record.True) {
				continue
			}
			next = max(next, first+row)
			field := rows.Row(first + row - 1).Member(names[column])
			for _, v := range cell.Get("Values").Items() {
				if !cell.Get("IsMissing").Is(record.True) {
					r.resultsValue(v, field, taxonomy.Join(path, names[column]))
				}
			}
		}
		first = next
	}
}

// resultsValue adds a value. Its DerivedFields have the parts of a date, or a number without its locale.
func (r *reader) resultsValue(v record.View, into *record.Slot, path string) {
	derived := map[string]string{}
	for _, part := range v.Get("DerivedFields").Items() {
		derived[part.Get("FieldId").String()] = part.Get("Value").String()
	}
	var normalized record.Scalar
	year, _ := strconv.Atoi(derived["Year"])
	month, _ := strconv.Atoi(derived["Month"])
	day, _ := strconv.Atoi(derived["Day"])
	if year > 999 && month > 0 && day > 0 {
		normalized = record.TextScalar(fmt.Sprintf("%d-%02d-%02d", year, month, day))
	} else if _, err := strconv.ParseFloat(derived["Value"], 64); err == nil {
		normalized = reading.Amount([]byte(derived["Value"]), "")
	}
	add(into, r.choose(path, normalized, v.Get("Value").Scalar()), confidenceOf(v.Get("Confidence")))
}
