package web_test

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

var (
	keyName = regexp.MustCompile(`^((?:Shift\+|Alt\+|Ctrl\+)*)(.+)$`)
	// keyCodes are those by which the browser knows what a key does.
	keyCodes = map[string]int64{
		"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "PageUp": 33, "PageDown": 34, "End": 35, "Home": 36,
		"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Delete": 46,
	}
)

// press types on the review page without a pause, and then waits until that has done all of it. Each argument is a
// key, such as Enter or Alt+ArrowUp, or else text.
func (b *browser) press(keys ...string) {
	b.t.Helper()
	for _, each := range keys {
		parts := keyName.FindStringSubmatch(each)
		if parts[1] != "" || keyCodes[each] != 0 {
			b.pressOne(parts[1], parts[2])
			continue
		}
		for _, character := range each {
			b.pressOne("", string(character))
		}
	}
	b.idle()
}

func (b *browser) pressOne(modifiers, key string) {
	b.t.Helper()
	event := input.DispatchKeyEventParams{Type: "keyDown", Key: key, WindowsVirtualKeyCode: keyCodes[key]}
	for bit, name := range []string{"Alt", "Ctrl", "Meta", "Shift"} {
		if strings.Contains(modifiers, name) {
			event.Modifiers |= 1 << bit
		}
	}
	switch {
	case key == "Enter":
		event.Text = "\r"
	case keyCodes[key] == 0 && modifiers == "":
		event.Text = key
	}
	if unicode.IsDigit(rune(key[0])) {
		event.Code = "Digit" + key
	}
	if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, event); err != nil {
		b.fail("pressing %s: %v", key, err)
	}
}

func (b *browser) idle() {
	b.t.Helper()
	b.waitFor(`!document.querySelector("[data-busy]")`)
}

// review opens the review page with a query.
func (b *browser) review(query string) {
	b.t.Helper()
	b.open("/review?" + query)
	b.idle()
}

// use clicks something on the review page, and waits for what that does.
func (b *browser) use(selector string, text ...string) {
	b.t.Helper()
	b.click(selector, text...)
	b.idle()
}

// pencil goes from a run's document to the review page, presses keys there, and returns.
func (b *browser) pencil(selector string, keys ...string) {
	b.t.Helper()
	b.follow(selector)
	b.idle()
	b.waitFor(`document.querySelector(".offer")`)
	b.press(keys...)
	b.follow("#to-run")
}

func (b *browser) wantStored(node, id, want string) {
	b.t.Helper()
	if got := storedValues(b.t, b.server, node, id); got != want {
		b.fail("the annotation is\n%s, want\n%s", got, want)
	}
}

func (b *browser) meanwhile(mutation string) {
	b.t.Helper()
	b.server.Query(b.t, "mutation { "+mutation+" }", nil, nil)
}
