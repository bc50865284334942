package app_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	api "github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/extractor/extractortest"
	"github.com/fieldscore/fieldscore/internal/pdf/pdftest"
)

// startHeld starts run 1, and returns once the model has answered for so many documents and holds the rest.
func (l *loop) startHeld(answered int) {
	l.t.Helper()
	l.model.HoldAfter(answered)
	l.mutate(`startRun(node: "bills") { number }`, `{"number": 1}`)
	l.awaitScored(1, answered)
}

// awaitHangUp waits until the server has dropped the calls that the model holds.
func (l *loop) awaitHangUp() {
	l.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		if waiting, _ := l.model.InFlight(); waiting == 0 {
			return
		} else if time.Now().After(deadline) {
			l.t.Fatalf("%d calls are still open", waiting)
		}
	}
}

// resumeAndPayOnce resumes run 1, which must end as if it had never stopped.
func (l *loop) resumeAndPayOnce() {
	l.t.Helper()
	l.mutate(`resumeRun(node: "bills", number: 1) { number }`, `{"number": 1}`)
	l.awaitStatus(1, "COMPLETED")
	l.expect(`run { score error documentCount partial metrics { annotatedValues } warnings { code } }`,
		`{"run": {"score": 73.75, "error": null, "documentCount": 20, "partial": false, "metrics": {"annotatedValues": 80}, "warnings": []}}`)
	for i := range loopDocuments {
		if answers := l.model.Answers(fmt.Sprint("d", i)); answers != 1 {
			l.t.Errorf("d%d was paid for %d times", i, answers)
		}
	}
}

func TestAnInterruptedRunResumesWithoutPayingAgain(t *testing.T) {
	l := startLoop(t, extractor.KindOpenAI)
	l.startHeld(12)
	l.Restart(t)
	l.awaitHangUp()
	l.model.Release()
	l.expect(`run(number: 1) { status documentCount partial }`, `{"run": {"status": "FAILED", "documentCount": 12, "partial": true}}`)

	// The run stays with its own version and revision.
	l.edit(`{changeField: {path: "total", instructions: "\"Amount due\""}}, {changeField: {path: "vendor", name: "seller"}}`)
	l.edit(`{addField: {name: "vendor", aliases: ["vendor"]}}`)
	l.mutate(`deleteDocuments(node: "bills", ids: ["d19"]) { deleted }`, `{"deleted": 1}`)
	l.resumeAndPayOnce()
	l.expect(`run { inputTokens }`, `{"run": {"inputTokens": 2400}}`)
}

func TestAResumedRunReadsNamesThatItsVersionNeverHad(t *testing.T) {
	l := startLoop(t, extractor.KindHTTP)
	l.score()
	l.edit(`{changeField: {path: "vendor", name: "seller"}}`)
	l.mutate(`commitDataset(node: "bills", annotations: {records: [{id: "new", text: "Document: new\nVendor: Initech", values: {seller: "Initech"}}]}) { added }`, `{"added": 1}`)
	l.mutate(`revertToVersion(node: "bills", number: 1) { name }`, `{"name": "bills"}`)
	l.model.HoldAfter(0)
	l.mutate(`startRun(node: "bills", options: {ids: ["new"]}) { version { number } }`, `{"version": {"number": 1}}`)
	l.Restart(t)
	l.model.Release()
	l.mutate(`resumeRun(node: "bills", number: 2) { number }`, `{"number": 2}`)
	l.awaitStatus(2, "COMPLETED")
	l.expect(`run(number: 2) { score warnings { code } }`, `{"run": {"score": 100, "warnings": []}}`)
}

func TestWhatARunsStatusRulesOut(t *testing.T) {
	l := startLoop(t, extractor.KindHTTP)
	l.startHeld(1)
	l.refused(`resumeRun(node: "bills", number: 1) { number }`, "CONFLICT", "run 1 is running")
	l.refused(`finishRun(node: "bills", number: 1) { number }`, "CONFLICT", "does not take batches")
	l.mutate(`deleteRun(node: "bills", number: 1)`, `true`)
	l.awaitHangUp()
	l.refused(`cancelRun(node: "bills", number: 1) { number }`, "NOT_FOUND", "no run 1")

	l.score()
	l.refused(`cancelRun(node: "bills", number: 2) { number }`, "CONFLICT", "run 2 is completed")
	l.refused(`resumeRun(node: "bills", number: 2) { number }`, "CONFLICT", "run 2 is completed")
}

func TestARunOutlivesItsNodesNameButNotItsNode(t *testing.T) {
	l := startLoop(t, extractor.KindHTTP)
	l.startHeld(3)
	l.mutate(`renameExtractNode(node: "bills", name: "invoices") { name }`, `{"name": "invoices"}`)
	l.mutate(`createExtractNode(name: "bills") { runs { totalCount } }`, `{"runs": {"totalCount": 0}}`)
	l.refused(`renameExtractNode(node: "invoices", name: "bills") { name }`, "CONFLICT", "already a node")
	l.mutate(`deleteExtractNode(node: "bills")`, `true`)
	l.mutate(`renameExtractNode(node: "invoices", name: "bills") { run(number: 1) { status } }`, `{"run": {"status": "RUNNING"}}`)
	l.model.Release()
	l.awaitStatus(1, "COMPLETED")

	l.model.HoldAfter(1)
	l.mutate(`rerun(node: "bills", number: 1) { number }`, `{"number": 2}`)
	l.awaitScored(2, 1)
	l.mutate(`deleteExtractNode(node: "bills")`, `true`)
	l.awaitHangUp()
	l.expect(`name`, `null`)
}

func TestACancelledRunHangsUpAndResumes(t *testing.T) {
	l := startLoop(t, extractor.KindHTTP)
	l.startHeld(5)
	l.mutate(`cancelRun(node: "bills", number: 1) { status progress { done total } }`, `{"status": "CANCELLED", "progress": {"done": 5, "total": 20}}`)
	l.awaitHangUp()
	l.model.Release()
	l.expect(`health { score }`, `{"health": null}`)
	l.resumeAndPayOnce()
}

func TestPartialFiguresStartAtTenDocuments(t *testing.T) {
	l := startLoop(t, extractor.KindHTTP)
	const figures = `run(number: 1) { partial metrics { annotatedValues } field(path: "total") { metrics { incorrectValues } } }`
	l.startHeld(9)
	l.expect(figures, `{"run": {"partial": true, "metrics": null, "field": null}}`)
	if report := string(l.export(1, "JSON")); !strings.Contains(report, `"partial": true`) || !strings.Contains(report, `"score": null`) {
		t.Errorf("the export shows figures too early:\n%s", report)
	}

	l.mutate(`cancelRun(node: "bills", number: 1) { status }`, `{"status": "CANCELLED"}`)
	l.awaitHangUp()
	l.model.HoldAfter(1)
	l.mutate(`resumeRun(node: "bills", number: 1) { status }`, `{"status": "RUNNING"}`)
	l.awaitScored(1, 10)
	l.expect(figures, `{"run": {"partial": true, "metrics": {"annotatedValues": 40}, "field": {"metrics": {"incorrectValues": 10}}}}`)
	if lines := strings.Count(string(l.export(1, "RESULTS")), "\n"); lines != 1+40 {
		t.Errorf("the export of a partial run has %d lines", lines)
	}

	l.model.Release()
	l.awaitStatus(1, "COMPLETED")
	l.expect(figures, `{"run": {"partial": false, "metrics": {"annotatedValues": 80}, "field": {"metrics": {"incorrectValues": 20}}}}`)
}

type progressEvent struct {
	RunProgress struct {
		Status   string
		Progress struct{ Done, Total int }
	}
}

const progressSubscription = `subscription { runProgress(node: "bills", number: 1) { status progress { done total } } }`

func (l *loop) progressOverSSE(each func(progressEvent)) error {
	return api.Subscribe(l.t.Context(), api.New(l.URL, l.Token), progressSubscription, nil, each)
}

func (l *loop) progressOverWebSocket(each func(progressEvent)) error {
	ctx := l.t.Context()
	//nolint:bodyclose // the connection owns the response's body
	conn, _, err := websocket.Dial(ctx, l.URL+"/graphql", &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}})
	if err != nil {
		return err
	}
	defer func() { _ = conn.CloseNow() }()
	for err = wsjson.Write(ctx, conn, map[string]any{"type": "connection_init"}); err == nil; {
		var message struct {
			Type    string
			Payload struct{ Data progressEvent }
		}
		switch err = wsjson.Read(ctx, conn, &message); message.Type {
		case "connection_ack":
			err = wsjson.Write(ctx, conn, map[string]any{"id": "1", "type": "subscribe", "payload": map[string]any{"query": progressSubscription}})
		case "next":
			each(message.Payload.Data)
		case "complete":
			return nil
		}
	}
	return err
}

func TestProgressIsPushedUntilTheRunEnds(t *testing.T) {
	for name, subscribe := range map[string]func(*loop, func(progressEvent)) error{
		"SSE": (*loop).progressOverSSE, "WebSocket": (*loop).progressOverWebSocket,
	} {
		t.Run(name, func(t *testing.T) {
			l := startLoop(t, extractor.KindOpenAI)
			l.startHeld(7)
			var seen []string
			done := 0
			err := subscribe(l, func(event progressEvent) {
				run := event.RunProgress
				if run.Progress.Done < done {
					t.Errorf("progress fell from %d to %d", done, run.Progress.Done)
				}
				done = run.Progress.Done
				seen = append(seen, fmt.Sprintf("%s %d/%d", run.Status, done, run.Progress.Total))
				l.model.Release()
			})
			if err != nil || len(seen) < 2 || seen[0] != "RUNNING 7/20" || seen[len(seen)-1] != "COMPLETED 20/20" {
				t.Errorf("saw %q, error %v", seen, err)
			}
		})
	}
}

func TestABadKeyFailsTheRunEarlyAndIsNeverShown(t *testing.T) {
	l := startLoop(t, extractor.KindOpenAI)
	l.model.AcceptKey("another key")
	l.mutate(`startRun(node: "bills") { number }`, `{"number": 1}`)
	l.awaitStatus(1, "FAILED")
	l.expect(`run(number: 1) { error documentCount }`,
		`{"run": {"error": "extractor \"local\": the endpoint rejected the key (HTTP 401 Unauthorized)", "documentCount": 0}}`)
	if calls := l.model.TotalCalls(); calls > 10 {
		t.Errorf("%d calls with a bad key", calls)
	}
	shown := l.Log() + string(l.export(1, "JSON")) + string(l.Do(t, `{ extractors { name kind model } }`, nil).Data)
	if strings.Contains(shown, extractortest.Key) || strings.Contains(shown, l.model.URL) {
		t.Errorf("the key or the address is in\n%s", shown)
	}
}

func TestADeadEndpointFailsTheRunEarly(t *testing.T) {
	l := startLoop(t, extractor.KindHTTP,
		extractor.Config{Name: "dead", Kind: extractor.KindHTTP, URL: extractortest.DeadURL(t), RetryDelay: time.Millisecond})
	l.mutate(`startRun(node: "bills", extractor: "dead") { number }`, `{"number": 1}`)
	l.awaitStatus(1, "FAILED")
	l.expect(`health { score } run(number: 1) { documentCount }`, `{"health": null, "run": {"documentCount": 0}}`)
	if report := string(l.export(1, "JSON")); !strings.Contains(report, "the endpoint cannot be reached") {
		t.Errorf("no cause in %s", report)
	}

	l.mutate(`setModelConfiguration(node: "bills", model: {extractor: "local"}) { name }`, `{"name": "bills"}`)
	l.mutate(`rerun(node: "bills", number: 1) { name version { number model } }`, `{"name": "reader-1", "version": {"number": 2, "model": "reader-1"}}`)
	l.awaitStatus(2, "COMPLETED")
}

func TestANodeTakesItsExtractorsModelUnlessItNamesOne(t *testing.T) {
	l := startLoop(t, extractor.KindOpenAI, extractor.Config{Name: "other", Kind: extractor.KindOpenAI, URL: extractortest.DeadURL(t), Model: "reader-2"})
	for _, step := range [][2]string{
		{`settings: {seed: 1}`, "reader-1"}, {`extractor: "other"`, "reader-2"}, {`name: ""`, "reader-2"},
		{`name: "tuned"`, "tuned"}, {`extractor: "local"`, "tuned"},
	} {
		l.mutate(`setModelConfiguration(node: "bills", model: {`+step[0]+`}) { definition { model { name } } }`, `{"definition": {"model": {"name": "`+step[1]+`"}}}`)
	}
	l.mutate(`startRun(node: "bills") { number }`, `{"number": 1}`)
	l.await(`health { model }`, `{"health": {"model": "tuned"}}`)
	if request := string(l.model.Request("d0")); !strings.Contains(request, `"model":"tuned"`) || !strings.Contains(request, `"seed":1`) {
		t.Errorf("the request is %s", request)
	}
}

func TestAnOutageFailsTheRunAndCostsNoScore(t *testing.T) {
	l := startLoop(t, extractor.KindOpenAI)
	for i := range loopDocuments {
		l.model.Script(fmt.Sprint("d", i), extractortest.Error(503, "", "Down."))
	}
	l.mutate(`startRun(node: "bills") { number }`, `{"number": 1}`)
	l.awaitStatus(1, "FAILED")
	for i := range loopDocuments {
		l.model.Script(fmt.Sprint("d", i))
	}
	l.resumeAndPayOnce()
}

func TestARunWithUnansweredDocumentsIsNotCompleteUntilResumed(t *testing.T) {
	for _, kind := range []string{extractor.KindOpenAI, extractor.KindHTTP} {
		t.Run(kind, func(t *testing.T) {
			l := startLoop(t, kind)
			l.model.Script("d5", extractortest.Raw(200, `{"error": {"code": 502, "message": "Lost `+extractortest.Key+`"}}`))
			l.mutate(`startRun(node: "bills") { number }`, `{"number": 1}`)
			l.awaitStatus(1, "FAILED")
			l.expect(`health { score } run(number: 1) { documentCount partial warnings { code } gate(rules: {minScore: 1}) { passed } }`,
				`{"health": null, "run": {"documentCount": 19, "partial": true, "warnings": [], "gate": {"passed": false}}}`)
			if report := string(l.export(1, "JSON")); !strings.Contains(report, `Document \"d5\": the provider reported an error 502: Lost [hidden]`) {
				t.Errorf("no cause in %s", report)
			}

			l.Restart(t)
			l.edit(`{changeField: {path: "total", instructions: "\"Amount due\""}}`)
			l.mutate(`commitDataset(node: "bills", annotations: {records: [{id: "d5", values: {vendor: "Initech"}}]}) { updated }`, `{"updated": 1}`)
			l.model.Script("d5")
			l.resumeAndPayOnce()
		})
	}
}

func TestResumingGetsPastDocumentsThatAlwaysFail(t *testing.T) {
	l := startLoop(t, extractor.KindHTTP)
	l.Restart(t, apptest.With(func(c *config.Server) { c.Extractors[0].Concurrency = 1 }))
	for i := range 7 {
		l.model.Script(fmt.Sprint("d", i), extractortest.Error(422, "", "Unreadable."))
	}
	l.mutate(`startRun(node: "bills") { number }`, `{"number": 1}`)
	l.awaitStatus(1, "FAILED")
	// In a fixed order no resumption would get an answer. In a random one, all but 1 in 5,000 do.
	for range 5 {
		l.mutate(`resumeRun(node: "bills", number: 1) { number }`, `{"number": 1}`)
		l.awaitStatus(1, "FAILED")
	}
	if l.differs(loopQuery(`run(number: 1) { documentCount }`), `{"run": {"documentCount": 0}}`) == "" {
		t.Error("no document was scored")
	}
}

func TestFinishingGivesUpOnUnansweredDocuments(t *testing.T) {
	l := startLoop(t, extractor.KindOpenAI)
	l.model.Script("d5", extractortest.Error(400, "", "Bad image."))
	l.mutate(`startRun(node: "bills") { number }`, `{"number": 1}`)
	l.awaitStatus(1, "FAILED")
	l.mutate(`finishRun(node: "bills", number: 1) { status error warnings { code count } document(id: "d5") { metrics { missedPredictions } } }`,
		`{"status": "COMPLETED", "error": null, "warnings": [{"code": "MISSING_PREDICTION", "count": 1}], "document": {"metrics": {"missedPredictions": 4}}}`)
	if calls := l.model.TotalCalls(); calls != loopDocuments {
		t.Errorf("%d calls", calls)
	}

	l.mutate(`startRun(node: "bills", options: {ids: ["d5"]}) { number }`, `{"number": 2}`)
	l.awaitStatus(2, "FAILED")
	l.refused(`finishRun(node: "bills", number: 2) { number }`, "CONFLICT", "no answer to score")
}

func TestAnnotationsNeverReachTheModel(t *testing.T) {
	l := startLoop(t, extractor.KindHTTP)
	l.mutate(`startRun(node: "bills") { number }`, `{"number": 1}`)
	l.awaitStatus(1, "COMPLETED")
	if request := string(l.model.Request("d3")); !strings.Contains(request, "Acme") || strings.Contains(request, "Globex") {
		t.Errorf("the request is %s", request)
	}
}

func TestAFailedExtractionIsScoredWithItsCause(t *testing.T) {
	l := startLoop(t, extractor.KindOpenAI)
	l.model.Script("d5", extractortest.Refusal("Not with "+extractortest.Key))
	l.mutate(`startRun(node: "bills") { number }`, `{"number": 1}`)
	l.awaitStatus(1, "COMPLETED")
	l.expect(`run { warnings { code count } document(id: "d5") { status error metrics { missedPredictions } } }`,
		`{"run": {"warnings": [{"code": "FAILED_EXTRACTION", "count": 1}],
			"document": {"status": "FAILED_EXTRACTION", "error": "the model refused: Not with [hidden]", "metrics": {"missedPredictions": 4}}}}`)
}

func TestAnAnswerTooLargeToAlignFailsOnlyItsDocument(t *testing.T) {
	l := startLoop(t, extractor.KindHTTP)
	l.Restart(t, apptest.With(func(c *config.Server) { c.Limits.MaxRowPairs = 100 }))
	table := func(word string) (items []any) {
		for i := range 300 {
			items = append(items, map[string]any{"name": fmt.Sprint(word, i)})
		}
		return items
	}
	l.edit(`{changeField: {path: "items.name", options: {similarity: 0.3}}}`)
	l.Query(t, `mutation($record: JSON!) { commitDataset(node: "bills", annotations: {records: [$record]}) { updated } }`,
		map[string]any{"record": map[string]any{"id": "d5", "values": map[string]any{"items": table("walnut")}}}, nil)
	l.model.Script("d5", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]any{"values": map[string]any{"items": table("walrus")}})
	})
	l.mutate(`startRun(node: "bills") { number }`, `{"number": 1}`)
	l.awaitStatus(1, "COMPLETED")
	l.expect(`run { documentCount document(id: "d5") { status metrics { missedPredictions } } }`,
		`{"run": {"documentCount": 20, "document": {"status": "FAILED_EXTRACTION", "metrics": {"missedPredictions": 300}}}}`)
}

func TestSourceFilesAreSentToTheModel(t *testing.T) {
	l := startLoop(t, extractor.KindOpenAI)
	l.mutate(`commitDataset(node: "bills", annotations: {records: [{id: "scan", values: {vendor: "Initech"}}]}) { added }`, `{"added": 1}`)
	upload := l.Upload(t, "scan.pdf", []byte("%PDF-1.4\nDocument: scan\nVendor: Initech\n"))
	l.mutate(fmt.Sprintf(`attachSource(node: "bills", id: "scan", upload: %q) { id }`, upload), `{"id": "scan"}`)
	l.mutate(`startRun(node: "bills", options: {ids: ["scan"]}) { number }`, `{"number": 1}`)
	l.awaitStatus(1, "COMPLETED")
	l.expect(`run(number: 1) { score pdfForm }`, `{"run": {"score": 100, "pdfForm": "FILE"}}`)
	if request := string(l.model.Request("scan")); !strings.Contains(request, "data:application/pdf;base64,") {
		t.Errorf("no PDF in %s", request)
	}
}

func (l *loop) attachPDF(id string, data []byte) {
	l.t.Helper()
	l.mutate(fmt.Sprintf(`commitDataset(node: "bills", annotations: {records: [{id: %q, values: {vendor: "Initech"}}]}) { added }`, id), `{"added": 1}`)
	l.mutate(fmt.Sprintf(`attachSource(node: "bills", id: %q, upload: %q) { id }`, id, l.Upload(l.t, id+".pdf", data)), fmt.Sprintf(`{"id": %q}`, id))
}

func TestAResumedRunKeepsItsFormOfPDFs(t *testing.T) {
	l := startLoop(t, extractor.KindOpenAI)
	for _, id := range []string{"a", "b"} {
		l.attachPDF(id, pdftest.New("Document: "+id+"\nVendor: Initech"))
		l.model.Script(id, extractortest.Error(400, "", "Not like this."))
	}
	resumeAs := func(form extractor.PDFForm, status string) {
		l.Restart(t, apptest.With(func(c *config.Server) { c.Extractors[0].PDF = form }))
		l.mutate(`resumeRun(node: "bills", number: 1) { number }`, `{"number": 1}`)
		l.awaitStatus(1, status)
	}
	l.mutate(`startRun(node: "bills", options: {ids: ["a", "b"]}) { number }`, `{"number": 1}`)
	l.awaitStatus(1, "FAILED")
	l.expect(`run(number: 1) { pdfForm }`, `{"run": {"pdfForm": null}}`)

	// Until a PDF has been answered, the operator can still choose another form.
	l.model.Script("a")
	resumeAs(extractor.PDFText, "FAILED")
	l.model.Script("b")
	resumeAs(extractor.PDFFile, "COMPLETED")
	l.expect(`run(number: 1) { score pdfForm notices }`,
		`{"run": {"score": 100, "pdfForm": "TEXT", "notices": ["PDFs were sent to the model as their text alone."]}}`)
	if request := string(l.model.Request("b")); strings.Contains(request, "application/pdf") || l.model.Calls("sample") != 1 {
		t.Errorf("%d calls for the sample, and the last request is %s", l.model.Calls("sample"), request)
	}
}

func TestClientsCanOnlyPickAnExtractorByName(t *testing.T) {
	l := startLoop(t, extractor.KindOpenAI)
	if response := l.Do(t, fmt.Sprintf(`mutation { startRun(node: "bills", extractor: %q) { number } }`, l.model.URL), nil); response.Code() == "" {
		t.Error("an address was taken for an extractor")
	}
	// Whichever of the two refuses it, the setting must not reach the endpoint.
	response := l.Do(t, `mutation {
		setModelConfiguration(node: "bills", model: {settings: {messages: []}}) { name }
		startRun(node: "bills") { number } }`, nil)
	if response.Code() != "BAD_INPUT" || !strings.Contains(response.Errors[0].Message, `"messages"`) {
		t.Errorf("got %+v", response.Errors)
	}
	l.expect(`runs { totalCount }`, `{"runs": {"totalCount": 0}}`)
	if l.model.TotalCalls() != 0 {
		t.Errorf("%d calls", l.model.TotalCalls())
	}
}

func TestAnExtractorIsAskedForTheFieldsOfItsDocumentsType(t *testing.T) {
	l := startLoop(t, extractor.KindOpenAI)
	l.mutate(`createExtractNode(name: "mixed", model: {extractor: "local"}, taxonomy: {text: """
		instructions: Read it all.
		documentTypes: [{name: bill, fields: [vendor]}, {name: lease, instructions: Mind the annex., fields: [landlord]}]"""}) { name }`, `{"name": "mixed"}`)
	l.mutate(`commitDataset(node: "mixed", annotations: {records: [
		{id: "m1", documentType: "bill", text: "Document: m1\nVendor: Acme\nLandlord: Elm", values: {vendor: "Acme"}},
		{id: "m2", documentType: "lease", text: "Document: m2\nVendor: Acme\nLandlord: Elm", values: {landlord: "Elm"}}]}) { added }`, `{"added": 2}`)
	l.mutate(`deleteExtractNode(node: "bills")`, `true`)
	l.mutate(`renameExtractNode(node: "mixed", name: "bills") { name }`, `{"name": "bills"}`)
	l.mutate(`startRun(node: "bills") { number }`, `{"number": 1}`)
	l.awaitStatus(1, "COMPLETED")
	l.expect(`run(number: 1) { score warnings { code } }`, `{"run": {"score": 100, "warnings": []}}`)
	bill, lease := string(l.model.Request("m1")), string(l.model.Request("m2"))
	if strings.Contains(bill, "landlord") || strings.Contains(bill, "annex") || strings.Contains(lease, "vendor") || !strings.Contains(lease, `Read it all.\n\nMind the annex.`) {
		t.Errorf("the requests were\n%s\n%s", bill, lease)
	}
}

func TestAnExtractorCoversDocumentsWithoutAnnotations(t *testing.T) {
	l := startLoop(t, extractor.KindOpenAI)
	l.mutate(`commitDataset(node: "bills", annotations: {records: [{id: "new", text: "Document: new\nVendor: Elm"}]}) { added }`, `{"added": 1}`)
	l.model.HoldAfter(12)
	l.mutate(`startRun(node: "bills", options: {unannotated: true}) { number }`, `{"number": 1}`)
	l.awaitScored(1, 12)
	l.Restart(t)
	l.awaitHangUp()
	l.model.Release()
	l.resumeAndPayOnce()
	l.expect(`run { keptPredictions inputTokens }`, `{"run": {"keptPredictions": 1, "inputTokens": 2520}}`)

	l.mutate(`draftAnnotations(node: "bills", runs: [1]) { updated }`, `{"updated": 1}`)
	l.mutate(`setAnnotationState(node: "bills", ids: ["new"], state: FULL) { updated }`, `{"updated": 1}`)
	calls := l.model.TotalCalls()
	l.mutate(`rescoreRun(node: "bills", number: 1) { number }`, `{"number": 2}`)
	l.awaitStatus(2, "COMPLETED")
	l.expect(`run { documentCount draftedDocuments inputTokens }`, `{"run": {"documentCount": 21, "draftedDocuments": 1, "inputTokens": 2520}}`)
	if l.model.TotalCalls() != calls || l.model.Answers("new") != 1 {
		t.Errorf("%d calls after %d", l.model.TotalCalls(), calls)
	}
}

func TestARunOfOnlyUnannotatedDocumentsResumes(t *testing.T) {
	l := startLoop(t, extractor.KindOpenAI)
	var ids []string
	for i := range loopDocuments {
		ids = append(ids, fmt.Sprintf(`"d%d"`, i))
	}
	l.mutate(`setAnnotationState(node: "bills", state: NONE, ids: [`+strings.Join(ids, ", ")+`]) { updated }`, `{"updated": 20}`)
	l.model.HoldAfter(12)
	l.mutate(`startRun(node: "bills") { number }`, `{"number": 1}`)
	l.await(`run(number: 1) { keptPredictions }`, `{"run": {"keptPredictions": 12}}`)
	l.mutate(`cancelRun(node: "bills", number: 1) { number }`, `{"number": 1}`)
	l.awaitHangUp()
	l.model.Release()
	l.mutate(`resumeRun(node: "bills", number: 1) { number }`, `{"number": 1}`)
	l.awaitStatus(1, "COMPLETED")
	l.mutate(`setPrices(node: "bills", model: "reader-1", prices: {input: 1000000, output: 0}) { name }`, `{"name": "bills"}`)
	l.expect(`run(number: 1) { model cost { total documents } }`, `{"run": {"model": "reader-1", "cost": {"total": 2400, "documents": 20}}}`)
	l.expect(`run(number: 1) { score keptPredictions inputTokens gate(rules: {minScore: 1}) { passed } }`,
		`{"run": {"score": null, "keptPredictions": 20, "inputTokens": 2400, "gate": {"passed": false}}}`)
	for i := range loopDocuments {
		if answers := l.model.Answers(fmt.Sprint("d", i)); answers != 1 {
			t.Errorf("d%d was paid for %d times", i, answers)
		}
	}
}
