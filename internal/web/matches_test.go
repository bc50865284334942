package web_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestCountsOfMatchesLeadToTheirValues(t *testing.T) {
	b := startBrowser(t)
	load(t, b.server, "shop",
		`{"id": "a", "tags": ["x"], "values": {"total": 493.20, "day": "2026-03-01", "items": [{"name": "bolt", "qty": 2.50}]}}
		{"id": "b", "values": {"total": 7, "day": "2026-03-02"}}`,
		`{"id": "a", "values": {"total": 493.2, "day": "1 March 2026", "items": [{"name": "bolt", "qty": 2.5}]}}
		{"id": "b", "values": {"total": 7.0, "day": "2026-03-09"}}`)

	b.open("/run/insights?node=shop")
	b.expect("#matches :is(th, .number)", "Same number", "3", "Exact", "1", "Same date", "1")
	b.follow("#matches a", "Same number")
	b.expect("#matched-values .value", "493.20", "493.2", "7", "7.0", "2.50", "2.5")
	b.follow("#match-number")
	b.expect("#matched-values td.verdict", "Same number", "Same number", "Same date", "Same number")

	b.open("/run/insights?node=shop&tag=x")
	b.follow("#matches a", "Same number")
	b.expect("#matched-values tbody th", "a", "a")
	b.follow("#matched-values tbody th a")
	b.expect(".forgiven", "≈ Same number", "≈ Same date", "≈ 2.5")

	b.open("/field?node=shop&field=day&outcome=incorrect")
	b.follow("#matches a", "Same date")
	b.expect("#wrong-values .value", "2026-03-01", "1 March 2026")
	b.follow("#outcome-incorrect")
	b.expect("#wrong-values .value", "2026-03-02", "2026-03-09")
}

func TestALinkFindsAForgivenValueOnAnyPageOfRows(t *testing.T) {
	b := startBrowser(t)
	record := func(outside, fraction string) string {
		var rows []string
		for i := 1; i <= 250; i++ {
			quantity := fmt.Sprint(i)
			if i == 100 || i == 150 || i == 200 {
				quantity += fraction
			}
			rows = append(rows, fmt.Sprintf(`{"name": "item %d", "qty": %s}`, i, quantity))
		}
		return `{"id": "a", "values": {` + outside + `"items": [` + strings.Join(rows, ",") + `]}}`
	}
	for node, outside := range map[string]string{"mixed": `"total": 1, `, "table": ""} {
		load(t, b.server, node, record(outside, ""), record(outside, ".0"))
		for _, row := range []string{"100", "150", "200"} {
			b.open("/run/matches?node=" + node)
			b.follow("#matched-values tbody th a[href*='row=" + row + "&']")
			b.expect(":target .forgiven", "≈ "+row+".0")
		}
	}
}

func TestAcceptedAnswers(t *testing.T) {
	b := startBrowser(t)
	load(t, b.server, "shop",
		`{"id": "a", "values": {"vendor": {"anyOf": ["Elm <&> Co", null]}, "note": "x", "items": [{"name": "bolt", "qty": {"anyOf": [2.50, 3]}}]}}`,
		`{"id": "a", "values": {"vendor": "Oak", "note": "x", "items": [{"name": "bolt", "qty": 3}]}}`)
	b.open("/field?node=shop&field=vendor")
	b.expect("#wrong-values .expected", "Elm <&> Co or no value")
	b.review("node=shop&document=a")
	b.expect("#sheet .value", "Elm <&> Co or no value", "x", "bolt", "2.50 or 3")
	b.press("Enter", "Tab", "Backspace")
	b.press(`{"anyOf": ["Elm", "Oak"`, "Enter")
	b.waitForText("#editor .problem", "no valid JSON")
	b.press("Escape", "Enter", "Elm", "Tab", "Oak", "Tab", `{"anyOf": [1.10, null]}`, "Tab", "nut", "Enter")

	b.open("/document?node=shop&document=a")
	b.expect(".now .value", "Elm or Oak", "1.10 or no value", "nut")
	b.wantStored("shop", "a", `{"vendor":{"anyOf":["Elm","Oak"]},"note":{"anyOf":[1.10,null]},"items":[{"name":"nut","qty":{"anyOf":[2.50,3]}}]}`)
}
