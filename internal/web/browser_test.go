package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
)

func TestMain(m *testing.M) { enginetest.Main(m) }

// patience is how long a page may take to show what a test waits for, on a busy machine.
const patience = time.Minute

// browser is a headless Chromium, 1024 pixels wide. An error on its console fails the test.
type browser struct {
	t      *testing.T
	ctx    context.Context
	server *apptest.Server

	mu      sync.Mutex
	console []string
}

func startBrowser(t *testing.T, options ...apptest.Option) *browser {
	t.Parallel()
	flags := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(apptest.Chromium(t)), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.StartTimeout(patience))
	b := &browser{t: t, server: apptest.Start(t, options...)}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), flags...)
	b.ctx, _ = chromedp.NewContext(allocator)
	messages := chromedp.Console(b.ctx)
	var reading sync.WaitGroup
	reading.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.Type == "error" || message.Type == "warning" || message.IsException() {
				b.mu.Lock()
				b.console = append(b.console, message.Text+" at "+message.URL)
				b.mu.Unlock()
			}
		}
	})
	t.Cleanup(func() {
		_ = chromedp.Cancel(b.ctx)
		stop()
		reading.Wait()
		if len(b.console) > 0 {
			t.Errorf("the console has:\n%s", strings.Join(b.console, "\n"))
		}
	})
	b.do(chromedp.EmulateViewport(1024, 800))
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.fail("%v", err)
	}
}

func (b *browser) fail(format string, args ...any) {
	b.t.Helper()
	page, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText`))
	b.t.Fatalf("%s\nat %.3000s", fmt.Sprintf(format, args...), page)
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// until waits for a condition to hold.
func (b *browser) until(what string, holds func() bool) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.fail("waited in vain for %s", what)
		}
	}
}

// waitFor waits for a JavaScript expression to be true, across loads.
func (b *browser) waitFor(expression string) {
	b.t.Helper()
	b.until(expression, func() bool {
		holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && Boolean(`+expression+`)`))
		return holds
	})
}

func (b *browser) waitForText(selector, text string) {
	b.t.Helper()
	b.waitFor(fmt.Sprintf(`document.querySelector(%s)?.innerText.includes(%s)`, quote(selector), quote(text)))
}

func evaluate[T any](b *browser, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	if err != nil {
		b.fail("%s: %v", expression, err)
	}
	return value
}

// loads does something that leads to a page, waits for that, and checks that it fits the window.
func (b *browser) loads(steps func()) {
	b.t.Helper()
	evaluate[bool](b, `window.left = true`)
	steps()
	b.waitFor(`!window.left`)
	if evaluate[bool](b, `[...document.querySelectorAll("html, .card")].some((e) => e.scrollWidth > e.clientWidth)`) {
		b.fail("the page is wider than the window, or a card than its place")
	}
}

func (b *browser) open(path string) {
	b.t.Helper()
	b.loads(func() { b.do(chromedp.Navigate(b.server.URL + path)) })
}

// click clicks, with the mouse, the first visible match whose text includes the text given.
func (b *browser) click(selector string, text ...string) {
	b.t.Helper()
	find := fmt.Sprintf(`[...document.querySelectorAll(%s)].find((e) => e.checkVisibility() && e.textContent.includes(%s))`,
		quote(selector), quote(strings.Join(text, "")))
	b.waitFor(noPreviewPending + " && " + find)
	at := evaluate[[2]float64](b, `((e) => {
		e.scrollIntoView({block: "nearest", inline: "nearest"});
		const box = e.getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(`+find+`)`)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// follow is click for something that leads to a page.
func (b *browser) follow(selector string, text ...string) {
	b.t.Helper()
	b.loads(func() { b.click(selector, text...) })
}

// fill types over what a box holds.
func (b *browser) fill(selector, text string) {
	b.t.Helper()
	evaluate[bool](b, fmt.Sprintf(`((e) => { e.value = ""; e.focus(); return true })(document.querySelector(%s))`, quote(selector)))
	b.do(chromedp.KeyEvent(text))
}

// enter types into a box and presses Enter.
func (b *browser) enter(selector, text string) {
	b.t.Helper()
	b.loads(func() { b.fill(selector, text+"\r") })
}

// pick chooses an option of a list by its value.
func (b *browser) pick(selector, value string) {
	b.t.Helper()
	if evaluate[string](b, fmt.Sprintf(`Object.assign(document.querySelector(%s), {value: %s}).value`, quote(selector), quote(value))) != value {
		b.fail("%s does not offer %q", selector, value)
	}
}

// choose gives a file input some files, as pairs of name and content.
func (b *browser) choose(selector string, files ...string) {
	b.t.Helper()
	var paths []string
	for file := range slices.Chunk(files, 2) {
		path := filepath.Join(b.t.TempDir(), file[0])
		if err := os.WriteFile(path, []byte(file[1]), 0o600); err != nil {
			b.t.Fatal(err)
		}
		paths = append(paths, path)
	}
	b.do(chromedp.SetUploadFiles(chromedp.CSS(selector), paths))
	b.previewed()
}

// download clicks a link and returns the file that the browser saves.
func (b *browser) download(selector, text string) string {
	b.t.Helper()
	folder := b.t.TempDir()
	_, err := chromedp.Call(b.ctx, cdpbrowser.SetDownloadBehavior,
		cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllow, DownloadPath: folder})
	if err != nil {
		b.t.Fatal(err)
	}
	b.click(selector, text)
	var content []byte
	b.until("the download", func() bool {
		saved, _ := filepath.Glob(filepath.Join(folder, "*"))
		if len(saved) == 1 && filepath.Ext(saved[0]) != ".crdownload" && filepath.Base(saved[0])[0] != '.' {
			content, _ = os.ReadFile(saved[0])
		}
		return len(content) > 0
	})
	return string(content)
}

func (b *browser) texts(selector string) []string {
	b.t.Helper()
	return evaluate[[]string](b, fmt.Sprintf(`[...document.querySelectorAll(%s)].map((e) => e.textContent.trim())`, quote(selector)))
}

// expect checks the texts of all matches.
func (b *browser) expect(selector string, want ...string) {
	b.t.Helper()
	if got := b.texts(selector); !slices.Equal(got, want) {
		b.fail("%s has %q, want %q", selector, got, want)
	}
}

// expectTyped checks what a box holds.
func (b *browser) expectTyped(selector, want string) {
	b.t.Helper()
	if got := evaluate[string](b, fmt.Sprintf(`document.querySelector(%s).value`, quote(selector))); got != want {
		b.fail("%s holds %q, want %q", selector, got, want)
	}
}

// expectRefusal takes from the console the line that browsers write for a request that was refused.
func (b *browser) expectRefusal(status int) {
	b.t.Helper()
	b.until(fmt.Sprint("a refusal with status ", status), func() bool {
		b.mu.Lock()
		defer b.mu.Unlock()
		at := slices.IndexFunc(b.console, func(line string) bool { return strings.Contains(line, fmt.Sprint("status of ", status)) })
		if at >= 0 {
			b.console = slices.Delete(b.console, at, at+1)
		}
		return at >= 0
	})
}
