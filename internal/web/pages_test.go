package web_test

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
)

var (
	links  = regexp.MustCompile(`(?:href|src)="(/[^"]*)`)
	inline = regexp.MustCompile(`<style|<script>|<[^>]* (?:style|on[a-z]+)=|ZgotmplZ|%!|&lt;nil&gt;|<no value>|NaN|0xc0[0-9a-f]{6}`)
	pages  = []string{"/", "/new", "/node", "/runs", "/runs/new", "/taxonomy", "/versions", "/dataset", "/review", "/dataset/suspects",
		"/run", "/run/types", "/run/documents", "/run/insights", "/run/matches", "/run/automation", "/run/compare", "/field", "/document",
		"/dataset/history", "/explore", "/explore/documents", "/explore/values", "/models"}
)

// crawl follows links from the list of nodes, each that has a key which is new to its path. It returns the paths it came to.
func crawl(t *testing.T, s *apptest.Server) map[string]bool {
	queue, seen, visited := []string{"/"}, map[string]bool{}, map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		from, _ := url.Parse(queue[0])
		if strings.HasSuffix(from.Path, "/csv") { // it leads to an export
			reply, _ := s.Send(t, http.MethodGet, queue[0], nil)
			s.Get(t, reply.Header.Get("Location"))
			continue
		}
		before := queriesRun(t, s)
		page := string(s.Get(t, queue[0]))
		if !slices.Contains(pages, from.Path) {
			continue
		}
		if queries := queriesRun(t, s) - before; queries < 1 && from.Path != "/new" || queries > 3 {
			t.Errorf("%s takes %d queries, want 1 to 3", from, queries)
		}
		if found := inline.FindString(page); found != "" {
			t.Errorf("%s has %q", from, found)
		}
		for _, match := range links.FindAllStringSubmatch(page, -1) {
			to, err := url.Parse(html.UnescapeString(match[1]))
			if err != nil {
				t.Fatal(err)
			}
			to.Fragment = ""
			if to.Path == "/playground" {
				if !visited[from.Path] {
					runAsThePlaygroundWould(t, s, to.Query())
				}
				continue
			}
			known := len(seen)
			seen[to.Path] = true
			for key := range to.Query() {
				seen[to.Path+"?"+key] = true
			}
			if len(seen) > known {
				queue = append(queue, to.String())
			}
		}
		visited[from.Path] = true
	}
	return visited
}

var queryCount = regexp.MustCompile(`graphql_operation_duration_seconds_count{type="query"} (\d+)`)

func queriesRun(t *testing.T, s *apptest.Server) (n int) {
	if match := queryCount.FindSubmatch(s.Get(t, "/metrics")); match != nil {
		n, _ = strconv.Atoi(string(match[1]))
	}
	return n
}

var operationName = regexp.MustCompile(`(?m)^query (\w+)`)

func runAsThePlaygroundWould(t *testing.T, s *apptest.Server, link url.Values) {
	for _, name := range operationName.FindAllStringSubmatch(link.Get("query"), -1) {
		request, _ := json.Marshal(map[string]any{"query": link.Get("query"), "operationName": name[1], "variables": json.RawMessage(link.Get("variables"))})
		_, body := s.Send(t, http.MethodPost, "/graphql", request, "Content-Type", "application/json")
		var response apptest.Response
		if err := json.Unmarshal(body, &response); err != nil || len(response.Errors) > 0 || !strings.Contains(string(response.Data), "extractNode") {
			t.Errorf("%s in the playground gives %.300s", name[1], body)
		}
	}
}

func followLinks(b *browser) {
	visited := crawl(b.t, b.server)
	for _, path := range pages {
		if !visited[path] && path != "/run/types" { // the demo has no types
			b.t.Errorf("no link leads to %s", path)
		}
	}
}

// loadCORD gives a server the node cord, or skips the test.
func loadCORD(t *testing.T, s *apptest.Server) {
	t.Helper()
	corpus := os.Getenv("FIELDSCORE_CORPUS")
	if corpus == "" {
		t.Skip("FIELDSCORE_CORPUS names no folder of public data")
	}
	read := func(name string) string {
		content, err := os.ReadFile(filepath.Join(corpus, "cord", name))
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	s.Query(t, `mutation($text: String) { createExtractNode(name: "cord", taxonomy: {text: $text}) { id } }`, map[string]any{"text": read("taxonomy.yaml")}, nil)
	load(t, s, "cord", read("truth.jsonl"), read("qwen-vl-72b.jsonl"))
}

func TestEveryLinkOfCORDLeadsToAPage(t *testing.T) {
	s := apptest.Start(t)
	loadCORD(t, s)
	if page := string(s.Get(t, "/run?node=cord")); !strings.Contains(page, "<strong>77.1</strong>") {
		t.Error("the run's page lacks the published F1")
	}
	crawl(t, s)
}

func TestAddressesThatNameNothing(t *testing.T) {
	s := apptest.Start(t)
	loadSmallNode(t, s)
	s.Query(t, `mutation { createExtractNode(name: "empty") { id } startRun(node: "small", batches: true) { number } }`, nil, nil)
	for _, c := range []struct {
		path   string
		status int
		text   string
	}{
		{"/nowhere", 404, "no page at this address"},
		{"/node?node=smal", 404, `no node named "smal"`},
		{"/run?node=small&run=9", 404, "no run 9"},
		{"/run?node=small&run=x", 400, "x"},
		{"/run?node=small&sort=colour", 400, "COLOUR"},
		{"/runs?node=small&page=x", 200, "Completed"},
		{"/runs?node=small&page=99999999999999999999", 200, "Completed"},
		{"/run?node=small&baseline=x", 200, "is not a number"},
		{"/run/matches?node=small&match=near", 400, "NEAR"},
		{"/run/matches?node=small&run=2", 200, "no figures yet"},
		{"/run?node=empty", 404, "no completed run"},
		{"/field?node=small&field=totl", 404, `"total"`},
		{"/field?node=small&run=2&field=total", 404, "no figures yet"},
		{"/document?node=small&document=z", 404, `document "z"`},
		{"/review?node=small&document=z", 404, `document "z"`},
		{"/versions?node=small&from=7", 200, "version 7"},
		{"/runs?node=small&filter=scor+%3E+1", 200, "Not applied: "},
		{"/run?node=small&filter=x&baseline=9", 200, "Not applied: "},
		{"/run?node=small&page=99", 200, "3 fields"},
		{"/run/compare?node=small", 200, "Nothing to compare with"},
		{"/run?node=small&run=2", 200, "no figures yet"},
		{"/run/documents?node=small&run=2", 200, "no figures yet"},
		{"/run/insights?node=small&run=2", 200, "no figures yet"},
		{"/run/compare?node=small&run=2", 200, "no figures yet"},
		{"/run/automation?node=small", 200, "No confidences"},
		{"/run/automation?node=small&run=2", 200, "no figures yet"},
		{"/run?node=small&only=x", 200, "Not applied: “Only”, position 1"},
		{"/field?node=small&field=total&only=x", 200, "Not applied: “Only”, position 1"},
		{"/dataset?node=small&only=latency>1", 200, "needs a run"},
		{"/explore?node=smal", 404, `no node named "smal"`},
		{"/explore?node=empty", 200, "needs a completed run"},
		{"/explore/documents?node=empty", 200, "needs a completed run"},
		{"/explore/values?node=empty", 200, "needs a completed run"},
		{"/models?node=empty", 200, "needs a completed run"},
		{"/explore?node=small&run=9", 404, "no run 9"},
		{"/explore?node=small&run=x", 400, "is not a number"},
		{"/explore?node=small&run=2", 409, "has not completed"},
		{"/explore?node=small&by=feld", 200, `the nearest is "field"`},
		{"/explore?node=small&by=bins(field,1)", 200, "bins(…)"},
		{"/explore?node=small&by=field&by=tag&by=row&by=run&by=group", 200, "at most 4"},
		{"/explore?node=small&by=field&metric=colour", 200, `"colour"`},
		{"/explore?node=small&by=field&sort=colour", 200, `"colour"`},
		{"/explore?node=small&by=field&baseline=9", 200, "no run 9"},
		{"/explore?node=small&by=field&filter=regressed", 200, "baseline"},
		{"/explore?node=small&by=field&page=99", 200, "items.qty"},
		{"/explore?node=small&by=field&by=outcome&page=99", 200, "items.qty"},
		{"/explore?node=small&by=field&metric=latency", 200, "Mean latency"},
		{"/explore?node=small&by=field&only=row>9", 200, "Nothing matches"},
		{"/explore/values?node=small&only=row>9", 200, "no such values"},
		{"/models?node=small&only=row>9", 200, "Nothing matches"},
		{"/models?node=small&by=colour", 200, "COLOUR"},
		{"/models?node=small&metric=colour", 400, `no metric "colour"`},
		{"/models?node=small&against=field", 200, "Not applied"},
		{"/models/saved?node=small&only=x", 400, "position 1"},
		{"/node?node=empty", 200, "Not evaluated yet"},
		{"/runs?node=empty", 200, "no runs yet"},
		{"/taxonomy?node=empty", 200, "no fields yet"},
		{"/versions?node=empty", 200, "no versions yet"},
		{"/dataset/suspects?node=empty", 200, "There are none"},
		{"/dataset?node=empty", 200, "no documents yet"},
	} {
		response, body := s.Send(t, http.MethodGet, c.path, nil)
		_, main, _ := strings.Cut(html.UnescapeString(string(body)), "<main")
		if response.StatusCode != c.status || !strings.Contains(main, c.text) {
			t.Errorf("%s: want %d with %q, got %s with %.600s", c.path, c.status, c.text, response.Status, main)
		}
	}
}

func showEveryMetric(b *browser) {
	t, s := b.t, b.server
	var answer struct {
		MetricDefinitions []struct{ Metric, Label string }
	}
	s.Query(t, `{ metricDefinitions { metric label } }`, nil, &answer)
	query := url.Values{"node": {"invoices"}, "show": {"all"}}
	for _, definition := range answer.MetricDefinitions {
		query.Add("column", strings.ToLower(definition.Metric))
	}
	for _, path := range []string{"/run", "/run/documents", "/runs"} {
		b.open(path + "?" + query.Encode())
		headings := b.texts("thead th a")
		for _, definition := range answer.MetricDefinitions {
			if !slices.Contains(headings, definition.Label) && !slices.Contains(headings, "Pooled "+definition.Label) {
				t.Errorf("%s has no column %s", path, definition.Label)
			}
		}
		if slices.Contains(b.texts("td.number"), "–") {
			t.Errorf("%s has a column without figures", path)
		}
	}
}

func TestLongListsArePaged(t *testing.T) {
	record := func(wrongRow int) string {
		values := map[string]any{}
		for i := range 500 {
			values[fmt.Sprintf("field%03d", i)] = i
		}
		var rows []any
		for i := range 1200 {
			row := map[string]any{"name": fmt.Sprint("item ", i), "qty": i, "parts": []any{}}
			if i == wrongRow {
				row["qty"] = -1
			}
			if i == 0 {
				row["parts"] = []any{map[string]any{"code": "x"}, map[string]any{"code": "y"}}
			}
			rows = append(rows, row)
		}
		values["items"] = rows
		line, _ := json.Marshal(map[string]any{"id": "big", "values": values})
		return string(line)
	}
	s := apptest.Start(t)
	load(t, s, "wide", record(-1), record(-1))
	load(t, s, "wide", record(-1), record(1100))
	for path, want := range map[string]string{
		"/run?node=wide":                              "1–100 of 503",
		"/run?node=wide&page=6":                       "501–503 of 503",
		"/run?node=wide&page=60":                      "501–503 of 503",
		"/run?node=wide&run=1&search=field0":          "100 fields",
		"/run?node=wide&run=1&page=6":                 "501–503 of 503",
		"/taxonomy?node=wide&page=2":                  "101–200 of 503",
		"/document?node=wide&document=big":            "1–100 of 1,203",
		"/document?node=wide&document=big&rows=wrong": "item 1100",
		"/field?node=wide&field=items.qty":            "row=1103&amp;run=2#value",
	} {
		if page := string(s.Get(t, path)); !strings.Contains(page, want) || len(page) > 500_000 {
			t.Errorf("%s has %d bytes, and should have %q in under 500,000", path, len(page), want)
		}
	}
}
