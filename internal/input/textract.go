package input

import (
	"errors"
	"strings"

	"github.com/fieldscore/fieldscore/internal/record"
)

// textract reads the response of Amazon Textract's AnalyzeExpense or GetExpenseAnalysis. It makes an ExpenseDocument
// of each page of an invoice, so all those of a file are one document.
var textract = service{
	name: "Amazon Textract",
	keys: []string{"ExpenseDocuments", "JobStatus"},
	find: func(output view) []result {
		switch status := output.get("JobStatus").text(); {
		case (status == "FAILED" || status == "IN_PROGRESS") && output.get("AnalyzeExpenseModelVersion").exists():
			return []result{{failure: strings.TrimSpace("the job has the status " + status + ". " + output.get("StatusMessage").text())}}
		case output.get("ExpenseDocuments").is(record.Array):
			return []result{{view: output}}
		}
		return nil
	},
	read: func(_ *parser, response view, root *draft) error {
		if response.get("NextToken").text() != "" {
			return errors.New("this is one page of a longer response, since it has a NextToken; join the ExpenseDocuments of all pages")
		}
		for _, document := range response.get("ExpenseDocuments").items() {
			expenseFields(document.get("SummaryFields"), root)
			for _, table := range document.get("LineItemGroups").items() {
				for _, item := range table.get("LineItems").items() {
					expenseFields(item.get("LineItemExpenseFields"), root.member("LineItems").newRow())
				}
			}
		}
		return nil
	},
}

func expenseFields(fields view, row *draft) {
	for _, field := range fields.items() {
		name, detected := field.get("Type", "Text").text(), field.get("ValueDetection")
		if name == "OTHER" || name == "" {
			if name = label(field.get("LabelDetection", "Text")); scalarOf(detected.get("Text")).blank() {
				continue
			}
		}
		// EXPENSE_ROW is the text of the whole row once more.
		if name == "" || name == "EXPENSE_ROW" {
			continue
		}
		into := row
		if group := field.get("GroupProperties").item(0).get("Types").item(0).text(); group != "" {
			into = row.member(group)
		}
		confidence := float64(noConfidence)
		if percent, isNumber := numberOf(detected.get("Confidence")); isNumber && percent >= 0 && percent <= 100 {
			confidence = fromPercent(percent)
		}
		into.member(name).addOnce(scalarOf(detected.get("Text")), confidence)
	}
}
