package service

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/record"
)

// textract reads the responses of Amazon Textract for expenses, for forms and queries, and for identity documents.
// A job gives its result in pages, each but the last with a NextToken.
var textract = &service{
	name: "Amazon Textract",
	keys: []string{"ExpenseDocuments", "IdentityDocuments", "BlockType", "JobStatus", "DocumentMetadata"},
	find: func(output record.View) []Response {
		blocks := output.Get("Blocks")
		hasVersion := record.FirstOf(output.Get("AnalyzeExpenseModelVersion"), output.Get("AnalyzeDocumentModelVersion")).Exists()
		isJob := output.Get("JobStatus").Exists()
		switch {
		case output.Get("ExpenseDocuments").Is(record.Array):
		case output.Get("IdentityDocuments").Item(0).Get("IdentityDocumentFields").Exists():
		case blocks.Item(0).Get("BlockType").Exists() && blocks.Item(0).Get("Id").Exists():
		case hasVersion, isJob && output.Get("StatusMessage").Exists(), isJob && output.Get("ResponseMetadata").Exists():
		default:
			return nil
		}
		return []Response{{view: output, Part: isJob || hasNextPage(output), failure: textractFailure(output)}}
	},
	read: func(r *reader, pages []record.View, root *record.Slot) {
		r.checkJob(pages)
		r.expenses(pages, root)
		r.blocks(pages, root)
		for _, page := range pages {
			for _, document := range page.Get("IdentityDocuments").Items() {
				r.identityFields(document.Get("IdentityDocumentFields"), root)
			}
		}
	},
}

func hasNextPage(response record.View) bool { return response.Get("NextToken").String() != "" }

// textractFailure says why a response does not cover its document, or returns "".
func textractFailure(response record.View) string {
	status := response.Get("JobStatus").String()
	warning := response.Get("Warnings").Item(0)
	var reasons []string
	if status != "" && status != "SUCCEEDED" {
		reasons = append(reasons, "the job has the status "+status)
		if message := response.Get("StatusMessage").String(); message != "" {
			reasons = append(reasons, message)
		}
	}
	if warning.Exists() {
		reasons = append(reasons, fmt.Sprintf("it could not read the pages %s (%s)", warning.Get("Pages").JSON(), warning.Get("ErrorCode")))
	}
	return strings.Join(reasons, ": ")
}

// checkJob makes sure that the pages of a job's result are all there. Responses that are no job's are whole.
func (r *reader) checkJob(pages []record.View) {
	if !slices.ContainsFunc(pages, func(page record.View) bool { return page.Get("JobStatus").Exists() || hasNextPage(page) }) {
		return
	}
	lastPages := 0
	pageBlocks := 0
	hasBlocks := false
	expenses := map[int]bool{}
	highestExpense := 0
	for _, page := range pages {
		if !hasNextPage(page) {
			lastPages++
		}
		for _, block := range page.Get("Blocks").Items() {
			hasBlocks = true
			if block.Get("BlockType").String() == "PAGE" {
				pageBlocks++
			}
		}
		for _, document := range page.Get("ExpenseDocuments").Items() {
			index := integerOf(document.Get("ExpenseIndex"))
			expenses[index] = true
			highestExpense = max(highestExpense, index)
		}
	}
	stated := integerOf(pages[0].Get("DocumentMetadata", "Pages"))
	switch {
	case lastPages == 0:
		r.fail("the response is incomplete: it has a NextToken, and its last page is missing; save all pages in one list")
	case hasBlocks && stated > 1 && pageBlocks < stated:
		r.fail(fmt.Sprintf("the response is incomplete: it has %d of the document's %d pages; save all pages in one list", pageBlocks, stated))
	case len(expenses) < highestExpense:
		r.fail(fmt.Sprintf("the response is incomplete: it has %d of %d ExpenseDocuments; save all pages in one list", len(expenses), highestExpense))
	case lastPages > 1 && !isOneJob(pages, pageBlocks, stated, len(expenses)):
		r.refuse(errTwoResponses)
	}
}

// isOneJob reports whether pages without a NextToken, as a job writes them to S3, cover the document just once.
func isOneJob(pages []record.View, pageBlocks, statedPages, distinctExpenses int) bool {
	expenses := 0
	for _, page := range pages {
		expenses += page.Get("ExpenseDocuments").Len()
	}
	if expenses > 0 {
		return expenses == distinctExpenses
	}
	return pageBlocks == statedPages
}

func (r *reader) identityFields(fields record.View, root *record.Slot) {
	for _, field := range fields.Items() {
		name := field.Get("Type", "Text").String()
		if name == "" {
			continue
		}
		detected := field.Get("ValueDetection")
		date := strings.TrimSuffix(detected.Get("NormalizedValue", "Value").String(), "T00:00:00")
		v := r.choose(name, record.TextScalar(date), detected.Get("Text").Scalar())
		r.addOnce(root.Member(name), v, percentOf(detected.Get("Confidence")))
	}
}
