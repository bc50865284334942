package main

import (
	"encoding/csv"
	"fmt"
	"html"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
)

var (
	markup         = regexp.MustCompile("<(?:/?[a-z]|!)[^>]*>|[|`*]")
	flawlessChange = regexp.MustCompile(`[-+]0\.0\b`)
)

// words returns what people read of a page, a report or a command's output, with one space between words.
func words(output string) string {
	return strings.Join(strings.Fields(html.UnescapeString(markup.ReplaceAllString(output, " "))), " ")
}

func totals(documents, wrong int) string {
	var lines strings.Builder
	for i := range documents {
		total := i
		if i < wrong {
			total = -1
		}
		fmt.Fprintf(&lines, `{"id": "d%d", "values": {"total": %d}}`+"\n", i, total)
	}
	return lines.String()
}

// A run with some wrong totals is compared with a flawless one, in every interface.
func TestInterfacesShowTheSameFigures(t *testing.T) {
	t.Parallel()
	server := apptest.Start(t)
	for _, c := range []struct {
		wrong                            int
		f1, headline, errorRate          string
		fall, interval, verdict, correct string
		errors                           string
	}{
		{1, ">99.9", ">99.9", "<0.1", "0.03", "-0.1 to +0.03", "within variability", "2,999", "1"},
		{1234, "58.9", "58.87", "41.1", "41.1", "-42.9 to -39.4", "regressed", "1,766", "1,234"},
	} {
		node := fmt.Sprint("wrong", c.wrong)
		u := userWith(t, server, map[string]string{"truth": totals(3000, 0), "out": totals(3000, c.wrong)})
		u.run("eval", "-n", node, "--truth", "truth", "truth")
		u.run("eval", "-n", node, "out")

		var answer struct {
			ExtractNode struct {
				Run struct {
					Score      float64
					Comparison struct{ Score struct{ Delta float64 } }
					Gate       struct{ Markdown string }
				}
			}
		}
		server.Query(t, `query($node: String!) { extractNode(name: $node) { run {
			score comparison { score { delta } } gate(rules: {failOnRegression: true}) { markdown } } } }`, map[string]any{"node": node}, &answer)
		raw := answer.ExtractNode.Run
		if fall := float64(c.wrong) / 30; math.Abs(raw.Score-(100-fall)) > 1e-9 || math.Abs(raw.Comparison.Score.Delta+fall) > 1e-9 {
			t.Errorf("with %d wrong, the API gives %v and a change of %v", c.wrong, raw.Score, raw.Comparison.Score.Delta)
		}
		rows, _ := csv.NewReader(strings.NewReader(u.run("compare", "-n", node, "--format", "csv"))).ReadAll()
		if got, _ := strconv.ParseFloat(rows[1][3], 64); math.Abs(got-raw.Score) > 1e-9 {
			t.Errorf("the CSV has %q for %v", rows[1], raw.Score)
		}

		cli := func(args string) string { return u.run(append(strings.Fields(args), "-n", node)...) }
		page := func(path string) string { return string(server.Get(t, path+"node="+node)) }
		change := strings.Join([]string{"100.0", c.f1, "-" + c.fall, c.interval, c.verdict}, " ")
		errorChange := "Document error rate 0.0 " + c.errorRate + " +" + c.fall
		for name, shown := range map[string][]string{
			"compare":          {cli("compare --all"), "Score " + change, "total " + change, errorChange, c.errors + " broken"},
			"the gate":         {raw.Gate.Markdown, "Score " + change, errorChange, c.errors + " broken", "3,000 documents"},
			"the comparison":   {page("/run/compare?"), "Score " + change, "total " + change, "Broken " + c.errors, "3,000 documents"},
			"runs show":        {cli("runs show --baseline 1"), "Score " + c.headline, "Pooled F1 " + c.headline, "total number " + c.f1, "score -" + c.fall, c.correct + " correct"},
			"the run's report": {cli("runs show --format markdown"), "Score " + c.headline, "total number " + c.f1, c.correct + " correct"},
			"the run's page":   {page("/run?show=variability&"), "Score " + c.f1, "total " + c.f1, " " + c.fall + " ", "Document error rate " + c.errorRate + "%"},
			"runs list":        {cli("runs list"), c.f1 + " " + c.errorRate + " 3,000"},
			"the list of runs": {page("/runs?"), c.errorRate + "% 3,000", c.f1},
			"the leaderboard":  {cli("runs leaderboard"), strings.Repeat(c.f1+" ", 3) + "-" + c.fall + " " + c.verdict},
			"node show":        {u.run("node", "show", node), "Health " + c.headline, "Trend 100.0, " + c.f1},
			"the node's page":  {page("/node?"), "total " + c.f1 + " " + c.errors, "Completed 1 " + c.f1},
			"the field's page": {page("/field?field=total&"), "F1 " + c.f1, "Precision " + c.f1 + "%"},
		} {
			text := words(shown[0])
			for _, want := range shown[1:] {
				if !strings.Contains(strings.ToLower(text), strings.ToLower(want)) {
					t.Errorf("%s lacks %q: %.3000s", name, want, text)
				}
			}
			if found := flawlessChange.FindString(text); found != "" {
				t.Errorf("%s has a change of %s", name, found)
			}
		}
	}
}
