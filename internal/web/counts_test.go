package web_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// readCounts takes a page apart, without drawing it. A link makes a promise if it has a count in it, in its title or
// in its row; the figure of a trend's dot is one too. A switch that says "+2" promises two more than are listed.
const readCounts = `((html) => {
	const page = new DOMParser().parseFromString(html, "text/html");
	const text = (e) => e?.textContent.trim().replaceAll(",", "") ?? "";
	const first = (e) => text(e).match(/^\d+/)?.[0];
	const figure = (name) => [...page.querySelectorAll(".figures dt")].find((dt) => text(dt) === name)?.parentElement;
	const shows = {
		total: first(page.querySelector("#total")) ?? String(page.querySelectorAll("#run-table tbody tr").length),
		documents: first(figure("Documents")?.querySelector("strong")),
		f1: text(page.querySelector("#f1")),
		score: text(page.querySelector("#score")),
	};
	const promise = (a) => {
		const path = a.getAttribute("href").split("?")[0];
		const title = (a.getAttribute("title") ?? text(a.querySelector("title"))).replaceAll(",", "");
		const row = a.closest("tr");
		const column = (name) => first(row.children[[...row.closest("table").querySelectorAll("thead th")].findIndex((th) => text(th) === name)]);
		const badge = a.matches(".chip, .tabs a") && text(a.querySelector("b"));
		const mark = title.match(/; (\d+) documents? (\d+) values?$/);
		const dot = title.match(/: (F1|Score) (\S+)$/);
		if (badge) return ["total", badge[0] === "+" ? String(Number(shows.total) + Number(badge)) : badge];
		if (a.closest("#reasons, #matches")) return ["total", first(row.lastElementChild)];
		if (a.closest("#slices tbody")) return path === "/field" ? ["total", column("Errors")] : ["documents", column("Documents")];
		if (a.closest("#gains")) return ["total", column("Errors")];
		if (a.closest("#types tbody, #classification tbody")) return ["documents", column("Documents")];
		if (mark) return ["total", path === "/explore/values" ? mark[2] : mark[1]];
		if (dot && a.closest("#trend")) return [dot[1].toLowerCase(), dot[2]];
		if (a.closest("#field-map, #chart, td.runs, .explored th") || a.querySelector(".ordinal")) return []; // a rate, a key or a run's number
		return /^\d+( |$)/.test(text(a)) ? ["total", first(a)] : [];
	};
	const links = [...page.querySelectorAll('main a[href^="/"]:not([download], #widen, .facts .tag)')].map((a) => {
		const [of, want] = promise(a);
		return { to: a.getAttribute("href").split("#")[0], text: text(a), in: a.closest("section, nav")?.id, of, want };
	});
	return { shows, links };
})`

type countedPage struct {
	Shows map[string]string
	Links []struct{ To, Text, In, Of, Want string }
}

// counter follows the links that promise a count, and reads each page once.
type counter struct {
	*browser
	read map[string]countedPage
	// kept counts the promises that were kept, by the id of their section.
	kept map[string]int
}

func newCounter(b *browser) *counter { return &counter{b, map[string]countedPage{}, map[string]int{}} }

func (c *counter) page(address string) countedPage {
	if _, found := c.read[address]; !found {
		c.read[address] = evaluate[countedPage](c.browser, readCounts+"("+quote(string(c.server.Get(c.t, address)))+")")
	}
	return c.read[address]
}

// check also wants each link to a run's pages to keep the condition.
func (c *counter) check(address string) {
	from, _ := url.Parse(address)
	only := from.Query().Get("only")
	for _, link := range c.page(address).Links {
		to, _ := url.Parse(link.To)
		ofRun := to.Query().Has("run") && from.Path != "/models" && !strings.HasPrefix(from.Path, "/explore")
		if ofRun && !strings.Contains(to.Query().Get("only"), only) {
			c.t.Errorf("on %s, %q drops the condition: %s", address, link.Text, link.To)
		}
		if link.Of == "" {
			continue
		}
		if got := c.page(link.To).Shows[link.Of]; got != link.Want {
			c.t.Errorf("on %s, %q promises the %s %s, and %s has %q", address, link.Text, link.Of, link.Want, link.To, got)
		}
		c.kept[link.In]++
	}
}

// shopRecords are the same 24 documents for any seed. A seed other than 0 gives them errors of every kind.
func shopRecords(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	sometimes := func(oneIn int) bool { return seed > 0 && random.IntN(oneIn) == 0 }
	var lines []string
	for i := range 24 {
		values := map[string]any{"name": fmt.Sprint("Shop ", i), "net": 100 + i, "tax": 200 + i, "total": 300 + i}
		if i < 4 {
			values["note"] = "rare"
		}
		switch {
		case sometimes(4):
			values["name"] = fmt.Sprint("SHOP ", i)
		case sometimes(4):
			delete(values, "name")
		}
		for _, other := range []string{"net", "tax"} {
			if sometimes(3) {
				values["total"] = values[other]
			}
		}
		if sometimes(3) {
			values["net"] = fmt.Sprint(100+i, ".00")
		}
		if sometimes(3) {
			values["note"] = "made up"
		}
		items := []any{map[string]any{"code": fmt.Sprint("a", i), "qty": i}}
		if !sometimes(2) {
			items = append(items, map[string]any{"code": fmt.Sprint("b", i), "qty": 50 + i})
		} else if sometimes(5) {
			items = []any{map[string]any{"code": fmt.Sprint("a", i)}}
		}
		values["items"] = items
		record := map[string]any{"id": fmt.Sprint("d", i), "values": values}
		if seed == 0 {
			record["tags"] = []string{[]string{"de", "en"}[i%2], []string{"fax", "scan", "scan"}[i%3]}
		}
		line, _ := json.Marshal(record)
		lines = append(lines, string(line))
	}
	return strings.Join(lines, "\n")
}

func TestEveryCountOpensThatMany(t *testing.T) {
	c := newCounter(startBrowser(t))
	load(t, c.server, "shop", shopRecords(0), shopRecords(1))
	load(t, c.server, "shop", shopRecords(0), shopRecords(2))
	load(t, c.server, "typed", typedTruth, typedPredictions)
	for _, address := range []string{
		"/", "/node?node=shop", "/node?node=typed", "/run/types?node=typed", "/run/types?node=typed&only=" + url.QueryEscape(`document != "a"`),
		"/run?node=shop&search=t", "/run?node=shop&search=t&baseline=none", "/run?node=shop&quick=few_annotated_values",
		"/run?node=shop&quick=f1_below_50&baseline=none&filter=recall<90", "/run?node=shop&filter=F1+delta<0",
		"/run/compare?node=shop&search=t", "/run/compare?node=shop&filter=delta<0&metric=recall&field=name",
		"/run/matches?node=shop&match=exact", "/field?node=shop&field=name&outcome=missed", "/field?node=shop&field=total&other=net",
	} {
		c.check(address)
	}
	for _, page := range []string{
		"/run?", "/run/documents?", "/run/insights?", "/run/matches?", "/run/compare?", "/field?field=total&", "/explore?by=tag&baseline=1&", "/models?",
	} {
		c.check(page + "node=shop&only=" + url.QueryEscape(`tag = "de"`))
	}
	for _, page := range []string{"/run/insights?", "/field?field=name&", "/explore?by=run&by=outcome&metric=values&", "/explore/documents?filter=total+errors>3&"} {
		c.check(page + "node=shop&only=" + url.QueryEscape(`outcome in (incorrect, missed) and tag != "fax"`))
	}
	for _, section := range []string{
		"nodes", "health", "gains", "trend", "results", "reasons", "matches", "slices", "changed", "matched-values", "wrong-values",
		"types", "classification", "confusion", "rows", "chart", "standings",
	} {
		if c.kept[section] == 0 {
			t.Errorf("no count was followed from #%s", section)
		}
	}
}

func TestTheCountsAndTheRankingOfCORD(t *testing.T) {
	c := newCounter(startBrowser(t))
	loadCORD(t, c.server)
	c.check("/field?node=cord&field=sub_total.subtotal_price")
	c.check("/node?node=cord")
	c.open("/node?node=cord")
	c.expect("#gains tbody th", "menu.nm", "menu.cnt", "menu.unitprice", "sub_total.etc", "menu.price")
	c.waitForText("#health-reasons", "since the score is under 70, 10 fields have an F1 under 40, 8 fields")
}

func TestListsFollowTheirChoices(t *testing.T) {
	b := startBrowser(t)
	load(t, b.server, "shop", shopRecords(0), shopRecords(1))
	load(t, b.server, "shop", shopRecords(0), shopRecords(2))
	total := func() int {
		n, _ := strconv.Atoi(strings.Fields(b.texts("#total")[0])[0])
		return n
	}
	exported := func() (names []string) {
		for line := range strings.Lines(b.download("#csv", "")) {
			name, _, _ := strings.Cut(line, ",")
			names = append(names, name)
		}
		return slices.Sorted(slices.Values(names[1:]))
	}

	b.open("/run?node=shop&column=recall")
	for _, tab := range []string{"Diagnoses", "By document"} {
		b.follow(".tabs a", tab)
	}
	b.expect("#documents thead th a", "Recall")

	b.open("/run/documents?node=shop&column=total_errors&show=all")
	b.follow("#filter-regressed")
	if rose := b.texts("#documents .delta"); len(rose) != total() || total() == 0 || slices.ContainsFunc(rose, func(arrow string) bool { return !strings.HasPrefix(arrow, "△") }) {
		b.fail("%d documents regressed, and their errors changed by %q", total(), rose)
	}
	b.expect("#filter-improved[aria-current]")
	if listed := slices.Sorted(slices.Values(b.texts("#documents tbody th > a:first-child"))); !slices.Equal(exported(), listed) {
		b.fail("the export has %q, and the list %q", exported(), listed)
	}
	b.open("/run?node=shop&search=ta&filter=F1+delta!=0")
	if !slices.Equal(exported(), []string{"total"}) {
		b.fail("the export has the fields %q", exported())
	}

	b.open("/run/compare?node=shop")
	b.enter("#filter", `field = "name"`)
	if fields := slices.Compact(b.texts("#changed tbody td.name a")); !slices.Equal(fields, []string{"name"}) {
		b.fail("the changed values are of %q", fields)
	}
	b.open("/run/compare?node=shop&metric=error_rate&filter=error+rate+delta>0")
	named := b.texts("#forest tbody th, #total")
	b.enter("#filter", "delta > 0") // of F1, those would be the fields that got better
	b.expect("#forest tbody th, #total", named...)

	b.open("/run/insights?node=shop")
	b.waitForText("#diagnoses", "Missing rows")
	explained := evaluate[string](b, `document.querySelector("#diagnoses").innerText.match(/Annotated rows without a partner hold (\d+)/)[1]`)
	b.follow("#diagnoses .behind", "these rows")
	b.expect("#total", explained+" values")

	completeFilters(b)
}

// completeFilters wants each term that a filter's box suggests to be taken.
func completeFilters(b *browser) {
	t := b.t
	for of, page := range map[string]string{"fields": "/run?", "documents": "/run/documents?", "rows": "/explore?by=tag&baseline=1&"} {
		var answer struct{ Suggestions []struct{ Text string } }
		if err := json.Unmarshal(b.server.Get(t, "/complete?node=shop&compared=1&filter="+of), &answer); err != nil || len(answer.Suggestions) < 20 {
			t.Fatalf("%s: %v, with %v", of, err, answer)
		}
		var tests []string
		for _, s := range answer.Suggestions {
			if s.Text != "regressed " && s.Text != "improved " {
				s.Text += "is null"
			}
			tests = append(tests, s.Text)
		}
		b.open(page + "node=shop&filter=" + url.QueryEscape(strings.Join(tests, " or ")))
		b.expect(".problem:not([hidden])")
	}
	b.open("/explore?node=shop&by=tag&baseline=1")
	b.fill("#filter", "regr")
	b.accept("regressed")
	b.expectTyped("#filter", "regressed ")
}
