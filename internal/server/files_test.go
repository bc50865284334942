package server_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/pdf/pdftest"
)

func TestAPageNeedsATokenEvenIfTheBrowserHasIt(t *testing.T) {
	s := apptest.Start(t, withTokens)
	seed(t, s)
	withSource(t, s, "d.pdf", string(pdftest.New("Total")))
	const path = "/sources/page?node=n&document=d&page=1"
	first, _ := as(s, readToken).Send(t, "GET", path, nil)
	if first.StatusCode != http.StatusOK || !strings.HasPrefix(first.Header.Get("Content-Security-Policy"), "sandbox;") {
		t.Errorf("got %s with %v", first.Status, first.Header)
	}
	for _, token := range []string{"", "wrong"} {
		wantAnswer(t, path, 401, "UNAUTHENTICATED")(as(s, token).Send(t, "GET", path, nil, "If-None-Match", first.Header.Get("ETag")))
	}
}
