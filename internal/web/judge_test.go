package web_test

import (
	"net/http"
	"testing"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/extractor/extractortest"
)

func startWithJudge(t *testing.T) (*browser, *extractortest.Server) {
	model := extractortest.Start(t)
	b := startBrowser(t, apptest.With(func(c *config.Server) { c.Extractors = []extractor.Config{model.Config("local", "openai")} }))
	b.server.Query(t, `mutation { commitDataset(node: "n", create: true, taxonomy: {text: "fields: [{name: vendor, judge: local}]"}, annotations: {records: [
		{id: "a", text: "Document: a\nVendor: Elm <b>Ltd", values: {vendor: "Elm Co"}}, {id: "b", text: "Document: b\nVendor: Oak", values: {vendor: "Ash"}}]}) { added } }`, nil, nil)
	return b, model
}

func TestATemplateIsEditedAndTried(t *testing.T) {
	b, model := startWithJudge(t)
	b.open("/runs/new?node=n")
	b.follow("#see-request")
	b.waitForText("#request", "Calls in a whole run: 2, one for each document; then those of the judges.")
	b.fill("#template textarea", "Read <it>. {{keys}}")
	b.follow("#template .primary")
	b.waitForText("#request pre", `Read <it>. - "vendor"`)
	b.enter("#choice [name=document]", "c")
	b.waitForText("#choice .problem", `"c"`)
	b.enter("#choice [name=document]", "b")
	b.expect("#request h2 > bdi", "b")
	b.follow("#request .primary")
	b.waitForText("#run-heading", "Completed")
	if model.Calls("a") != 0 || model.Calls("b") != 1 {
		t.Errorf("a got %d calls and b %d", model.Calls("a"), model.Calls("b"))
	}
}

func TestAVerdictIsOverruled(t *testing.T) {
	b, model := startWithJudge(t)
	model.Script(extractortest.Pairs, extractortest.Error(http.StatusUnauthorized, "invalid_api_key", "No."), nil)
	b.server.Do(t, `mutation { evaluate(node: "n", predictions: {records: [{id: "a", vendor: "Elm <b>Ltd"}, {id: "b", vendor: "Oak"}]}) { number } }`, nil)
	b.open("/run?node=n&run=1")
	b.waitForText("#run-figures", "gave no verdict")
	b.click("#run-more")
	b.follow("#run-menu button", "Resume")
	b.waitForText("#run-heading", "Completed")
	b.follow(".tabs a", "Verdicts")
	b.expect("#verdicts .value", "Ash", "Oak", "Elm Co", "Elm <b>Ltd")
	b.follow("#verdicts .overrule", "Count as same")
	b.expect("#verdicts .overrule", "Take back", "Count as different")
	b.follow("#run-heading .rescore")
	b.waitForText("#run-figures", "A person overruled a judge")
	b.waitForText("#run-figures", "100")
}
