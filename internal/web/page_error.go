package web

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/server/respond"
)

type errorPage struct {
	*view
	Title, Message string
}

func loadNoPage(*view) (errorPage, error) {
	return errorPage{}, fault.New(fault.NotFound, "there is no page at this address")
}

func showError(w http.ResponseWriter, r *http.Request, v *view, err error) {
	message := respond.Present(r.Context(), err).Message
	switch {
	case errors.Is(err, client.ErrNoNode):
		message = fmt.Sprintf("there is no node named %q", v.NodeName)
		v.NodeName = ""
	case errors.Is(err, client.ErrNoRun) && v.Here.text("run") == nil:
		message = "this node has no completed run over all its documents"
	case errors.Is(err, client.ErrNoRun):
		message = "this node has no run " + v.Here.Get("run")
	}
	status := respond.Status(fault.From(err).Code)
	render(w, r, status, "error", errorPage{v, format.Label(http.StatusText(status)), inLabels(message)})
}
