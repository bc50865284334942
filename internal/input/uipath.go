package input

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/record"
)

// uiPathResults reads an extraction result of UiPath IXP or Document Understanding, validated or not.
var uiPathResults = service{
	name: "UiPath extraction result",
	keys: []string{"ResultsDocument", "fieldGroupName"},
	find: func(output view) []result {
		for _, response := range []view{output, output.get("result")} {
			res := firstOf(response.get("validatedExtractionResults"), response.get("validatedExtractionResult"), response.get("extractionResult"), response)
			if res.get("ResultsDocument").is(record.Object) {
				return []result{{view: res.get("ResultsDocument"), id: res.get("DocumentId").text()}}
			}
			if response.get("dataProjection").item(0).get("fieldGroupName").exists() {
				return []result{{view: response}}
			}
		}
		return nil
	},
	// A result may hold its tables three times: in Fields, in Tables and in dataProjection.
	read: func(p *parser, document view, root *draft) error {
		p.dataPoints(document.get("Fields"), root, "")
		read := map[string]bool{}
		for _, field := range document.get("Fields").items() {
			read[field.get("FieldName").text()] = len(field.get("Values").item(0).get("Components").Children()) > 0
		}
		for _, table := range document.get("Tables").items() {
			if name := table.get("FieldName").text(); !read[name] {
				rows, path := labelled(root, name)
				p.resultsTable(table, rows, path)
			}
		}
		labelRows(document.get("dataProjection"), root, "fieldGroupName", "fieldValues", "name", "value")
		return nil
	},
}

// uiPathPredictions reads what `uip ixp labellings get-predictions` prints.
var uiPathPredictions = service{
	name: "UiPath IXP predictions",
	keys: []string{"Labels"},
	find: func(output view) (results []result) {
		for _, document := range firstOf(output.get("Data"), output).get("Predictions").items() {
			if !document.get("DocumentId").exists() {
				return nil
			}
			results = append(results, result{view: document, id: document.get("DocumentId").text(), listed: true})
		}
		return results
	},
	read: func(_ *parser, document view, root *draft) error {
		labelRows(document.get("Labels"), root, "Name", "Fields", "FieldName", "FormattedValue")
		return nil
	},
}

// labelled returns the group that a name such as "Invoice > Items" stands for, and its path. The output does not
// say which row of the outer group an inner one belongs to, so it goes to the first.
func labelled(root *draft, name string) (group *draft, path string) {
	for step := range strings.SplitSeq(name, " > ") {
		if group != nil {
			root = group.row(0)
		}
		step = strings.TrimSpace(step)
		group, path = root.member(step), joinPath(path, step)
	}
	return group, path
}

// labelRows reads a list with one entry per row of any group. The keys are those of the entry and of its fields.
func labelRows(list view, root *draft, groupKey, fieldsKey, nameKey, valueKey string) {
	count := map[*draft]int{}
	for _, entry := range list.items() {
		group, _ := labelled(root, entry.get(groupKey).text())
		row := group.row(count[group])
		count[group]++
		for _, field := range entry.get(fieldsKey).items() {
			row.member(field.get(nameKey).text()).add(scalarOf(field.get(valueKey)), confidenceOf(field.get("confidence")))
		}
	}
}

// dataPoints adds fields. A table is a field whose value has the components Header and Body, and each value of
// Body is a row.
func (p *parser) dataPoints(points view, into *draft, parent string) {
	for _, point := range points.items() {
		field, path := labelled(into, firstOf(point.get("FieldName"), point.get("FieldId")).text())
		path = joinPath(parent, path)
		if point.get("IsMissing").is(record.True) {
			continue
		}
		rows := 0
		addRow := func(v view) {
			p.dataPoints(v.get("Components"), field.row(rows), path)
			rows++
		}
		for _, v := range point.get("Values").items() {
			components := v.get("Components")
			switch {
			case len(components.Children()) == 0:
				p.resultsValue(v, field, path)
			case point.get("FieldType").text() != "Table":
				addRow(v)
			default:
				for _, part := range components.items() {
					if part.get("FieldName").text() == "Body" {
						for _, row := range part.get("Values").items() {
							addRow(row)
						}
					}
				}
			}
		}
	}
}

// resultsTable reads a table from its cells.
func (p *parser) resultsTable(table view, rows *draft, path string) {
	first := 0
	for _, part := range table.get("Values").items() {
		var names []string
		for _, column := range part.get("ColumnInfo").items() {
			names = append(names, column.get("FieldName").text())
		}
		next := first
		for _, cell := range part.get("Cells").items() {
			row, _ := strconv.Atoi(cell.get("RowIndex").text())
			column, _ := strconv.Atoi(cell.get("ColumnIndex").text())
			if row < 1 || column < 0 || column >= len(names) || cell.get("IsHeader").is(record.True) {
				continue
			}
			next = max(next, first+row)
			field := rows.row(first + row - 1).member(names[column])
			for _, v := range cell.get("Values").items() {
				if !cell.get("IsMissing").is(record.True) {
					p.resultsValue(v, field, joinPath(path, names[column]))
				}
			}
		}
		first = next
	}
}

// resultsValue adds a value. Its DerivedFields have the parts of a date, or a number without its locale.
func (p *parser) resultsValue(v view, into *draft, path string) {
	derived := map[string]string{}
	for _, part := range v.get("DerivedFields").items() {
		derived[part.get("FieldId").text()] = part.get("Value").text()
	}
	var normalized scalar
	year, _ := strconv.Atoi(derived["Year"])
	month, _ := strconv.Atoi(derived["Month"])
	day, _ := strconv.Atoi(derived["Day"])
	if year > 999 && month > 0 && day > 0 {
		normalized = textValue(fmt.Sprintf("%d-%02d-%02d", year, month, day))
	} else if _, err := strconv.ParseFloat(derived["Value"], 64); err == nil {
		normalized = amount([]byte(derived["Value"]), "")
	}
	into.add(p.choose(path, normalized, scalarOf(v.get("Value"))), confidenceOf(v.get("Confidence")))
}
