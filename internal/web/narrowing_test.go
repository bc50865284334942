package web_test

import (
	"fmt"
	"strings"

	"github.com/fieldscore/fieldscore/internal/demo"
	"github.com/fieldscore/fieldscore/internal/format"
)

func documentsWhere(b *browser, only string) int {
	return breakdown(b, "only: "+quote(only))[0].DocumentCount
}

func narrowRun(b *browser) {
	const only = `metadata.scanner = "s3" or tag.lang = "de"`
	count := documentsWhere(b, only)
	b.open("/run?node=invoices")
	whole := b.texts("#score, #cost")
	b.enter("#only", only)
	narrowed := b.texts("#score, #cost")
	if narrowed[0] == whole[0] || narrowed[1] == whole[1] {
		b.fail("the score and the cost are %q, and were %q", narrowed, whole)
	}
	for _, tab := range []string{"Diagnoses", "Correct values", "Automation", "Comparison", "By document"} {
		b.follow(".tabs a", tab)
		b.expectTyped("#only", only)
		b.expect("#score, #cost", narrowed...)
	}
	b.expect("#results .aside", format.Plural(count, "document"))
	b.click("#export")
	if lines := strings.Count(b.download("#export-menu a", "Documents as CSV"), "\n"); lines != count+1 {
		b.fail("the export has %d lines for %d documents", lines, count)
	}
	b.click("#export")

	b.follow("#documents a.tag", demo.WorstSlice)
	count = documentsWhere(b, fmt.Sprintf("(%s) and tag = %q", only, demo.WorstSlice))
	b.expect("#results .aside", format.Plural(count, "document"))
	b.follow("#explore")
	b.expect("#rows .documents", format.Count(count))
	b.follow("#in-run")
	b.follow("#widen")
	b.expect("#score, #cost", whole...)

	b.open("/run/documents?node=invoices&tag=" + demo.WorstSlice)
	b.expectTyped("#only", `tag = "`+demo.WorstSlice+`"`)
	cost := b.texts("#documents tbody td:nth-last-child(2)")[0]
	b.follow("#documents tbody th a")
	b.waitForText(".facts", "cost "+cost)
	b.expect("#metadata dt", "pages", "scanner")
}

func followWeakSlices(b *browser) {
	b.open("/run/insights?node=invoices")
	slice := b.texts("#diagnoses .slice")[0]
	documents := format.Plural(documentsWhere(b, slice), "document")
	b.waitForText("#diagnoses", "In the "+documents+" where "+slice)
	b.waitForText("#slices thead", "Cost")
	b.follow("#diagnoses .slice")
	b.expect("#results .aside", documents)

	documents = format.Plural(documentsWhere(b, demo.FallenSlice), "document")
	b.open("/run/compare?node=invoices")
	b.waitForText("#weak-slices", "The fall lies in "+demo.FallenSlice+": in those "+documents)
	b.follow("#weak-slices a", "Compare only those")
	b.waitForText("#forest h2", documents)
	b.expect("#forest tr.group .verdict", "Regressed", "Regressed")
	b.follow("#widen")
	b.follow("#weak-slices .slice")
	b.expect("#results .aside", documents)
}

func automate(b *browser) {
	var answer struct {
		ExtractNode struct {
			Run struct {
				Automation struct {
					PercentDocumentsAccepted, PercentAcceptedDocumentsWrong float64
					WrongInterval                                           struct{ High float64 }
				}
			}
		}
	}
	b.server.Query(b.t, `{ extractNode(name: "invoices") { run { automation(precision: 99.5, fields: ["tax", "vendor.name"]) {
		percentDocumentsAccepted percentAcceptedDocumentsWrong wrongInterval { high } } } } }`, nil, &answer)
	want := answer.ExtractNode.Run.Automation

	b.open("/run/automation?node=invoices")
	b.fill("#precision", "99.5")
	b.click("#choose-fields")
	b.click(`#field-choices [value="tax"]`)
	b.click(`#field-choices [value="vendor.name"]`)
	b.follow("#field-choices button")
	b.expect("#accepted, #wrong", format.Percent(want.PercentDocumentsAccepted), format.Percent(want.PercentAcceptedDocumentsWrong))
	b.waitForText("#automation .figures", " to "+format.Rate(want.WrongInterval.High))

	b.open("/run/automation?node=invoices&fields=totl")
	b.waitForText("#automation .problem", `"total"`)
}

func narrowDataset(b *browser) {
	b.open("/dataset?node=invoices&state=full")
	b.fill("#only", "scanner")
	b.accept("metadata.scanner")
	b.accept("= ")
	b.accept("s3")
	b.follow("#narrow")
	documents := documentsWhere(b, demo.FallenSlice)
	b.expect("#total", format.Plural(documents, "document"))
	b.click("button", "Export")
	records := b.download("#export-menu a", "JSON Lines")
	if lines := strings.Count(records, "\n"); lines < documents || lines != strings.Count(records, `"s3"`) {
		b.fail("the export has %d lines, not all of the scanner s3", lines)
	}

	b.open("/runs/new?node=invoices")
	b.choose("[name=predictions]", "predictions.jsonl", string(b.server.Get(b.t, "/exports?node=invoices&run=3&format=predictions")))
	b.fill("#by-upload [name=only]", "metadata.scaner = 1")
	b.click("button", "Score the file")
	b.waitForText("#by-upload .problem", "“Only”, position 1")
	b.expectRefusal(400)
	b.fill("#by-upload [name=only]", demo.FallenSlice)
	b.follow("button", "Score the file")
	b.waitForText("#run-heading", "Completed")
	b.waitForText("#run-heading", demo.FallenSlice)
	b.follow(".tabs a", "By document")
	b.expect("#results .aside", format.Plural(documents, "document"))
}
