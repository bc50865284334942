package main

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/fault"
)

func TestAnInternalErrorQuotesTheLog(t *testing.T) {
	u := newUser(t)
	u.write("server.log", "earlier\nthe cause\n")
	log, internal, ordinary := filepath.Join(u.dir, "server.log"), fault.From(errors.New("hidden")), errors.New("there is no run 7")
	if got := withLog(internal, log).Error(); !strings.HasSuffix(got, "server.log ends with: the cause") {
		t.Errorf("an internal error: %q", got)
	}
	if got := withLog(internal, "").Error(); got != internal.Error() {
		t.Errorf("with a server of another's: %q", got)
	}
	if got := withLog(ordinary, log).Error(); got != ordinary.Error() {
		t.Errorf("an ordinary error: %q", got)
	}
}
