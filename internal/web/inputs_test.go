package web_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
)

// onDisk writes files, as pairs of path and content, and returns a way to their paths.
func onDisk(t *testing.T, files ...string) func(string) string {
	t.Helper()
	root := t.TempDir()
	tree := fstest.MapFS{}
	for i := 0; i < len(files); i += 2 {
		tree[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	if err := os.CopyFS(root, tree); err != nil {
		t.Fatal(err)
	}
	return func(name string) string { return filepath.Join(root, name) }
}

// noPreviewPending holds once the page has shown what its files are read as, after which its buttons stay in place.
const noPreviewPending = `!document.querySelector(".preview[aria-busy]")`

func (b *browser) previewed() {
	b.t.Helper()
	b.waitFor(noPreviewPending)
}

// drag drops files and folders of the disk on the box around a file input.
func (b *browser) drag(selector string, paths ...string) {
	b.t.Helper()
	at := evaluate[[2]float64](b, fmt.Sprintf(`((e) => {
		e.scrollIntoView({block: "center"});
		const box = e.getBoundingClientRect();
		return [box.right - 20, box.y + 6];
	})(document.querySelector(%s).closest(".file"))`, quote(selector)))
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		if _, err := chromedp.Call(b.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: at[0], Y: at[1], Data: data}); err != nil {
			b.t.Fatal(err)
		}
	}
	b.waitFor(fmt.Sprintf(`document.querySelector(%s).files.length === %d`, quote(selector), len(paths)))
	b.previewed()
}

func (b *browser) chooseFolder(name, path string) {
	b.t.Helper()
	b.do(chromedp.SetUploadFiles(chromedp.CSS(".file:has([name="+name+"]) [webkitdirectory]"), []string{path}))
	b.waitFor(`document.querySelector("[name=` + name + `].chosen")`)
	b.previewed()
}

func (b *browser) score(node string, run int) string {
	b.t.Helper()
	var answer struct {
		ExtractNode struct {
			Run struct {
				Name    string
				Metrics struct{ CorrectValues, IncorrectValues int }
			}
		}
	}
	b.server.Query(b.t, `query($node: String!, $run: Int) { extractNode(name: $node) { run(number: $run) { name metrics { correctValues incorrectValues } } } }`,
		map[string]any{"node": node, "run": run}, &answer)
	return fmt.Sprint(answer.ExtractNode.Run)
}

func (b *browser) wantScore(node string, run int, want string) {
	b.t.Helper()
	b.waitForText("#run-heading", "Completed")
	if got := b.score(node, run); got != want {
		b.t.Errorf("run %d is %s, want %s", run, got, want)
	}
}

func TestFromASheetAndAFolderToRememberedOptions(t *testing.T) {
	b := startBrowser(t)
	const (
		first  = `[{"state": "OH", "miles": "1,120"}, {"state": "ID", "miles": "2,075"}]`
		second = `[{"state": "UT", "miles": "3,040"}, {"state": "WA", "miles": "4,001"}]`
	)
	disk := onDisk(t, "sheet.csv", "Report,<b>Where</b>,Total miles\nq1,OH,1120\nq1,ID,2075\nq2,UT,3040\nq2,WA,4000\n",
		"one/q1_ocr_m1.json", first, "one/deep/q2_ocr_m1.json", second, "one/.git/q3.json", "not JSON",
		"two/q1_ocr_m2.json", first, "two/q2_ocr_m2.json", second)
	b.open("/")
	b.waitForText("#what-a-node-is", "A node is a project")
	b.fill("[name=node]", "miles")
	b.drag("[name=annotations]", disk("sheet.csv"))
	b.waitForText("#previewed-annotations", `no column is headed "id"`)
	b.drag("[name=predictions]", disk("one"))
	b.waitForText("#previewed-predictions", "q1_ocr_m1")
	b.expect(".proposal code", "Report", "^(.*)_ocr_", "rows.state=rows.<b>Where</b>", "rows.miles=rows.Total miles")
	b.click("button", "Use these options")
	b.waitForText("#previewed-predictions", "Keys paired\n2 of 2")
	b.expect(".proposal")
	b.expectTyped("[name='predictions.idPattern']", "^(.*)_ocr_")
	b.follow("button", "Score the predictions")
	b.wantScore("miles", 1, "{one {7 1}}")

	b.open("/runs/new?node=miles")
	b.chooseFolder("predictions", disk("two"))
	b.waitForText("#previewed-predictions", "what the node remembers")
	b.follow("#by-upload footer button")
	b.wantScore("miles", 2, "{two {7 1}}")

	b.open("/runs/new?node=miles")
	b.expect("#readings b", "For predictions", "For annotations")
	b.follow("#readings button", "Forget")
	b.expect("#readings b", "For annotations")
	b.drag("[name=predictions]", disk("two/q1_ocr_m2.json"), disk("one/deep"))
	b.waitForText("#previewed-predictions", "Ids paired\n0 of 2")
	b.waitForText(".proposal", "2 of 2 ids and 2 of 2 keys would pair")
}

func TestAFileThatIsFixedOnDisk(t *testing.T) {
	b := startBrowser(t)
	loadSmallNode(t, b.server)
	disk := onDisk(t, "run.jsonl", "{")
	save := func(content string, age time.Duration) {
		path := disk("run.jsonl")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil || os.Chtimes(path, time.Now(), time.Now().Add(-age)) != nil {
			t.Fatal(err)
		}
	}
	choose := func() {
		b.do(chromedp.SetUploadFiles(chromedp.CSS("[name=predictions]"), []string{disk("run.jsonl")}))
		b.previewed()
	}
	b.open("/runs/new?node=small")
	b.drag("[name=predictions]", disk("run.jsonl"))
	b.waitForText("#previewed-predictions .unreadable", "run.jsonl")
	save(smallTruth, time.Hour)
	b.follow("#by-upload footer button")
	b.wantScore("small", 2, "{run {8 0}}")

	b.open("/runs/new?node=small")
	choose()
	b.waitForText("#previewed-predictions", "2 of 2")
	save(smallPredictions, time.Minute)
	b.click("#by-upload footer button")
	b.waitForText("#by-upload .problem", "run.jsonl has changed or moved since it was chosen")
	choose()
	b.follow("#by-upload footer button")
	b.wantScore("small", 3, "{run {6 2}}")
}

func TestAFolderOfSchemasIsATaxonomy(t *testing.T) {
	b := startBrowser(t)
	disk := onDisk(t, "schemas/bill.yaml", "fields: [total]", "schemas/letter.yaml", "fields: [to]",
		"truth/bill/a.json", `{"total": 1}`, "truth/letter/b.json", `{"to": "Elm"}`)
	b.open("/new")
	b.fill("[name=node]", "typed")
	b.chooseFolder("taxonomy", disk("schemas"))
	b.drag("[name=annotations]", disk("truth"))
	b.waitForText("#previewed-annotations", "Keys paired\n2 of 2")
	b.follow("button", "Create the node")
	b.expect("#documents .type", "bill", "letter")
}

func TestSigningInAgainKeepsWhatWasTyped(t *testing.T) {
	const read, write = "read-token-0123456789", "write-token-0123456789"
	b := startBrowser(t, apptest.With(func(c *config.Server) {
		c.ReadToken = read
		c.WriteToken = write
	}))
	loadSmallNode(t, b.server)
	expire := func() {
		if _, err := chromedp.Call(b.ctx, network.ClearBrowserCookies, struct{}{}); err != nil {
			t.Fatal(err)
		}
	}
	offer := func(token string) {
		b.waitFor(`document.querySelector("#sign-in[open]")`)
		b.fill("#sign-in [name=token]", token+"\r")
	}
	b.open("/login")
	b.expectRefusal(401)
	b.enter("[name=token]", write)
	b.expect("h1", "Nodes")

	b.open("/runs/new?node=small")
	b.fill("#by-upload [name=name]", "typed before")
	b.choose("[name=predictions]", "run.jsonl", smallTruth)
	expire()
	b.click("#by-upload footer button")
	b.expectRefusal(401)
	b.click("#sign-in button", "Cancel")
	b.waitForText("#by-upload .problem", "You are signed out")
	b.click("#by-upload footer button")
	b.expectRefusal(401)
	offer("wrong")
	b.waitForText("#sign-in .problem", "not a token of this server")
	b.expectRefusal(401)
	offer(read)
	b.waitForText("#sign-in .problem", "may only read")
	b.expectRefusal(403)
	b.loads(func() { offer(write) })
	b.wantScore("small", 2, "{typed before {8 0}}")

	b.review("node=small&document=b")
	b.press("Enter", "8.5")
	expire()
	b.pressOne("", "Enter")
	offer(write)
	b.until("the edit", func() bool { return strings.Contains(storedValues(t, b.server, "small", "b"), "8.5") })
	b.expectRefusal(401)
	// Whatever else the page asked while it was signed out was refused too.
	b.mu.Lock()
	defer b.mu.Unlock()
	b.console = slices.DeleteFunc(b.console, func(line string) bool { return strings.Contains(line, "status of 401") })
}
