package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
)

func TestTheHistoryNamesTheTokenOfEachChange(t *testing.T) {
	const token = "the-token-of-the-first-reviewer"
	t.Setenv("REVIEWER_TOKEN", token)
	s := apptest.Start(t, withTokens, func(c *config.Server) { c.Authors = map[string]string{"reviewer": "REVIEWER_TOKEN"} })
	seed(t, s)
	const correct = `mutation { correctAnnotation(node: "n", id: "d", path: "city", value: %q) { id } }`
	wantAnswer(t, "by a header", 200, "")(post(t, as(s, token), fmt.Sprintf(correct, "Bergen")))
	wantAnswer(t, "in a browser", 200, "")(post(t, as(s, ""), fmt.Sprintf(correct, "Bodø"), "Cookie", sessionOf(t, s, token)))
	_, body := post(t, as(s, readToken), `{ extractNode(name: "n") { dataset { history { items { author } } } } }`)
	if want := `[{"author":"reviewer"},{"author":"reviewer"},{"author":null}]`; !strings.Contains(string(body), want) {
		t.Errorf("got %s, want %s", body, want)
	}
}
