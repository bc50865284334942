package web_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/extractor/extractortest"
)

// eachPage opens every page, in the states that have other parts, and ends with the sign-in form.
func eachPage(t *testing.T, check func(b *browser, address string)) {
	model := extractortest.Start(t)
	b := startBrowser(t, apptest.WithDemo(), apptest.With(func(c *config.Server) { c.Extractors = []extractor.Config{model.Config("local", "openai")} }))
	long := strings.Repeat("long", 20)
	load(t, b.server, long, typedTruth, typedPredictions)
	b.meanwhile(`startRun(node: "` + long + `", batches: true) { number }`)
	b.meanwhile(`evaluate(node: "judged", taxonomy: {text: "fields: [{name: vendor, judge: local}]"},
		annotations: {records: [{id: "a", vendor: "Elm"}]}, predictions: {records: [{id: "a", vendor: "Oak"}]}) { number }`)
	addresses := []string{"/nowhere", "/playground", "/prompt?node=invoices", "/taxonomy?node=invoices&edit=1", "/versions?node=invoices&from=1",
		"/explore?node=invoices&by=field&by=outcome", "/run?node=invoices&filter=x", "/run/verdicts?node=judged",
		"/review?node=new-invoices", "/dataset?node=new-invoices", "/run?node=new-invoices&run=1",
		"/run/types?node=" + long, "/document?document=a&node=" + long, "/run?run=2&node=" + long}
	queries := map[string]string{"/field": "&field=total", "/document": "&document=d0", "/review": "&document=d0"}
	for _, path := range pages {
		addresses = append(addresses, path+"?node=invoices"+queries[path])
	}
	b.do(chromedp.EmulateViewport(390, 800))
	for _, address := range addresses {
		b.open(address) // which checks that the page and its cards fit
		b.waitFor(`!document.querySelector("[data-busy], main:empty")`)
		check(b, address)
	}
	b.expectRefusal(404)
	b.open("/")
	b.server.Restart(t, func(c *config.Server) { c.ReadToken = "read-token-0123456789" })
	b.open("/")
	b.expectRefusal(401)
	check(b, "the sign-in form")
}

// unusable lists the controls that are too small, cut off or covered: those of the page, then of each menu and dialog.
const unusable = `(() => {
	const faults = [];
	const check = (within) => {
		for (const e of within.querySelectorAll("button, input, select, textarea, summary, .button, .chip, .tabs a, .crumbs a")) {
			if (!e.checkVisibility({visibilityProperty: true}) || e.closest(".graphiql-container")) continue;
			const {width, height, left, right} = e.getBoundingClientRect();
			const least = e.matches("[type=checkbox], [type=radio]") ? [20, 20] : e.matches("input, textarea") ? [80, 24] : [24, 24];
			const name = e.outerHTML.slice(0, 100);
			if (Math.round(width) < least[0] || Math.round(height) < least[1]) faults.push(name + " measures " + width + " by " + height);
			if (e.closest(".scroll, #sheet") && within === document) continue;
			if (left < 0 || right > innerWidth) faults.push(name + " lies outside the window");
			if (e.closest(".top") && !e.contains(document.elementFromPoint(left + width / 2, e.getBoundingClientRect().y + height / 2))) faults.push(name + " is covered");
		}
	};
	scrollTo(0, 0);
	check(document);
	for (const box of document.querySelectorAll("dialog, [popover]")) {
		const opener = document.querySelector("[popovertarget='" + box.id + "']");
		if (box.popover) opener?.click();
		else box.showModal();
		check(box);
		if (box.popover) box.hidePopover();
		else box.close();
	}
	return [...new Set(faults)];
})()`

// startAudit leaves the serious and critical findings in window.findings. It takes the theme and the options of axe.
// Rows past the first few are alike, and would take most of the time.
const startAudit = `((theme, options) => {
	window.findings = null;
	document.documentElement.dataset.theme = theme;
	document.body.className = document.body.className.replace(/light|dark/, theme); // GraphiQL's
	for (const row of document.querySelectorAll("tr:nth-child(n + 9)")) row.remove();
	for (const details of document.querySelectorAll("details")) details.open = true;
	const audit = async () => {
		await Promise.allSettled(document.getAnimations().filter((a) => a instanceof CSSTransition).map((a) => a.finished));
		const {violations} = await axe.run(document, {...options, resultTypes: ["violations"]});
		for (const box of document.querySelectorAll("dialog:has(.form), form[popover]")) {
			if (box.popover) box.showPopover();
			else box.showModal();
			violations.push(...(await axe.run(box, {...options, resultTypes: ["violations"]})).violations);
			if (box.popover) box.hidePopover();
			else box.close();
		}
		return violations.filter(({impact}) => ["serious", "critical"].includes(impact))
			.flatMap(({id, nodes}) => nodes.map((node) => id + " at " + node.target + ": " + node.failureSummary));
	};
	audit().catch((error) => [String(error)]).then((findings) => window.findings = findings);
	return true;
})(%q, %s)`

// audit returns what axe-core finds on the open page, at 1024 pixels and in both themes.
func (b *browser) audit(axe string) (findings []string) {
	b.do(chromedp.EmulateViewport(1024, 800))
	defer b.do(chromedp.EmulateViewport(390, 800))
	evaluate[bool](b, axe+";true")
	// The second theme needs only the rules that depend on colours.
	for theme, options := range map[string]string{"light": `{}`, "dark": `{runOnly: ["color-contrast", "link-in-text-block"]}`} {
		evaluate[bool](b, fmt.Sprintf(startAudit, theme, options))
		b.waitFor(`window.findings`)
		for _, finding := range evaluate[[]string](b, `window.findings`) {
			findings = append(findings, theme+": "+finding)
		}
	}
	return findings
}

func TestEveryPageSuitsPhonesAndScreenReaders(t *testing.T) {
	axe, noAxe := os.ReadFile(os.Getenv("FIELDSCORE_AXE"))
	findings := map[string][]string{}
	eachPage(t, func(b *browser, address string) {
		for _, fault := range evaluate[[]string](b, unusable) {
			t.Errorf("%s: %s", address, fault)
		}
		if noAxe == nil {
			findings[address] = b.audit(string(axe))
		}
	})
	t.Run("axe", func(t *testing.T) {
		const missing = "FIELDSCORE_AXE must name axe.min.js of the npm package axe-core"
		if noAxe != nil && os.Getenv("CI") == "" {
			t.Skip(missing)
		}
		if noAxe != nil {
			t.Fatalf("%s: %v", missing, noAxe)
		}
		for address, found := range findings {
			for _, finding := range found {
				t.Errorf("%s, %s", address, finding)
			}
		}
	})
}
