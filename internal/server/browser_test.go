package server_test

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
)

// browser is a tab of headless Chromium, with the errors of its console.
type browser struct {
	t      *testing.T
	ctx    context.Context
	mu     sync.Mutex
	errors []string
}

func openBrowser(t *testing.T) *browser {
	t.Helper()
	path := apptest.Chromium(t)
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx, chromedp.WithAllocatorOptions(chromedp.ExecPath(path), chromedp.WindowSize(1400, 900),
		chromedp.StartTimeout(time.Minute), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true)))
	t.Cleanup(cancel)
	b := &browser{t: t, ctx: ctx}
	messages := chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			if err == nil && (message.Type == "error" || message.Type == chromedp.ConsoleException) {
				b.mu.Lock()
				b.errors = append(b.errors, message.Text)
				b.mu.Unlock()
			}
		}
	}()
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err, b.takeErrors())
	}
}

func (b *browser) text(expression string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](expression))
	if err != nil {
		b.t.Fatal(err)
	}
	return text
}

func (b *browser) takeErrors() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	errors := b.errors
	b.errors = nil
	return errors
}

// run executes the playground's open tab, and returns the answer.
func (b *browser) run() (answer string) {
	b.t.Helper()
	const editor = `(document.querySelector("%s .CodeMirror")?.CodeMirror.getValue() ?? "")`
	eventually(b.t, "the query was shown", func() bool { return b.text(fmt.Sprintf(editor, ".graphiql-query-editor")) != "" })
	b.do(chromedp.Click(chromedp.CSS(".graphiql-execute-button")))
	eventually(b.t, "an answer was shown", func() bool {
		answer = b.text(fmt.Sprintf(editor, ".result-window"))
		return answer != ""
	})
	return answer
}

func TestPlaygroundInABrowser(t *testing.T) {
	s := apptest.Start(t, apptest.WithDemo(), withTokens)
	b := openBrowser(t)
	b.do(chromedp.Navigate(s.URL+"/playground"), chromedp.SendKeys(chromedp.CSS("[name=token]"), readToken+"\r"),
		chromedp.WaitVisible(chromedp.CSS(".graphiql-tab")))
	if errors := b.takeErrors(); len(errors) != 1 || !strings.Contains(errors[0], "401") {
		t.Errorf("want only the status of the sign-in page in the console, got %q", errors)
	}

	for i, want := range []string{`"p95"`, `"annotatedValues"`, `"annotated"`, `"verdict"`, `"advice"`} {
		b.do(chromedp.Click(chromedp.CSS(fmt.Sprintf(".graphiql-tab:nth-child(%d) .graphiql-tab-button", i+1))),
			chromedp.WaitVisible(chromedp.CSS(fmt.Sprintf(".graphiql-tab-active:nth-child(%d)", i+1))))
		if answer := b.run(); !strings.Contains(answer, want) || strings.Contains(answer, `"errors"`) {
			t.Errorf("example %d: want %s in %.500s", i+1, want, answer)
		}
	}

	for query, want := range map[string]string{
		`query($n: Int!) { extractNode(name: "invoices") { run(number: $n) { number } } }`: `"number": 2`,
		`subscription($n: Int!) { runProgress(node: "invoices", number: $n) { status } }`:  `"status": "COMPLETED"`,
	} {
		b.do(chromedp.Navigate(s.URL + "/playground?" + url.Values{"query": {query}, "variables": {`{"n": 2}`}}.Encode()))
		if answer := b.run(); !strings.Contains(answer, want) {
			t.Errorf("a link to %s answers %s", query, answer)
		}
	}
	if errors := b.takeErrors(); len(errors) > 0 {
		t.Errorf("the console has errors: %q", errors)
	}
}

func TestBackAfterSignOutShowsNothing(t *testing.T) {
	s := apptest.Start(t, withTokens)
	seed(t, s)
	source := withSource(t, s, "d.txt", "A letter from Oslo")
	b := openBrowser(t)
	// An evaluation fails while the tab is between pages.
	shown := func(path string) (text string) {
		eventually(t, "the tab showed "+path, func() bool {
			expression := fmt.Sprintf(`location.pathname == %q && document.readyState == "complete" ? document.body.textContent : ""`, path)
			text, _ = chromedp.Run(b.ctx, chromedp.Evaluate[string](expression))
			return text != ""
		})
		return text
	}
	b.do(chromedp.Navigate(s.URL+"/"), chromedp.SendKeys(chromedp.CSS("[name=token]"), readToken+"\r"),
		chromedp.WaitVisible(chromedp.CSS(`[action="/logout"] button`)))
	pages := []string{"/review?node=n&document=d", source, "/document?node=n&run=1&document=d"}
	for _, page := range pages {
		b.do(chromedp.Navigate(s.URL + page))
		eventually(t, "signed in, "+page+" showed the data", func() bool { return strings.Contains(b.text("document.body.textContent"), "Oslo") })
	}
	b.do(chromedp.Click(chromedp.CSS(`[action="/logout"] button`)), chromedp.WaitVisible(chromedp.CSS("[name=token]")))
	for _, page := range slices.Backward(pages) {
		b.text(`setTimeout(() => history.back()), ""`)
		path, _, _ := strings.Cut(page, "?")
		if text := shown(path); strings.Contains(text, "Oslo") || !strings.Contains(text, "Sign in") {
			t.Errorf("back at %s, the tab shows %.300s", page, strings.Join(strings.Fields(text), " "))
		}
	}
}

func TestSourceFilesRunNoScript(t *testing.T) {
	s := apptest.Start(t)
	seed(t, s)
	b := openBrowser(t)
	const script = `<script>document.getElementById("state").textContent = "ran"</script>`
	for name, content := range map[string]string{
		"page.html":   `<p id="state">inert</p>` + script,
		"drawing.xml": `<svg xmlns="http://www.w3.org/2000/svg"><text id="state">inert</text>` + script + `</svg>`,
	} {
		b.do(chromedp.Navigate(s.URL + withSource(t, s, name, content)))
		if got := b.text(`document.getElementById("state").textContent + " at " + window.origin`); got != "inert at null" {
			t.Errorf("%s: %s", name, got)
		}
	}
}
