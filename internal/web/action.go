package web

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/server/respond"
)

// submission is a form as the page's script sends it: files are uploaded first, and stand in it as their ids.
type submission struct {
	link // its inputs, and the query of its action
	ctx  context.Context
	exec Executor
}

// outcome tells the script where to go, or to load the page again, and what to say there.
type outcome struct {
	Location string `json:"location"`
	Message  string `json:"message"`
}

type action func(submission) (outcome, error)

var actions = map[string]action{
	"evaluate":        evaluate,
	"start":           startRun,
	"rerun":           func(s submission) (outcome, error) { return s.openRun("Rerun", variables{"run": s.number("run")}) },
	"cancel":          onRun("CancelRun", "Run %s was cancelled."),
	"resume":          onRun("ResumeRun", "Run %s continues."),
	"delete-run":      onRun("DeleteRun", "Run %s was deleted."),
	"rename-node":     renameNode,
	"delete-node":     deleteNode,
	"star":            starVersion,
	"publish":         publishVersion,
	"unpublish":       unpublish,
	"revert":          revert,
	"set-taxonomy":    setTaxonomy,
	"commit-dataset":  commitDataset,
	"correct":         correct,
	"remove-row":      removeRow,
	"set-state":       setState,
	"confirm-missing": confirmMissing,
}

func serveAction(exec Executor, act action) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := r.ParseForm(); err != nil {
			respond.Error(w, r, fault.New(fault.BadInput, "the form cannot be read: %v", err))
			return
		}
		result, err := act(submission{link{query: r.Form}, r.Context(), exec})
		if err != nil {
			respond.Error(w, r, err)
			return
		}
		w.Header().Set("Content-Type", respond.JSON)
		_ = json.NewEncoder(w).Encode(result)
	}
}

// send runs an operation on the form's node.
func (s submission) send(operation string, vars variables) (*answer, error) {
	vars["node"] = s.Get("node")
	return execute(s.ctx, s.exec, operation, vars)
}

// change is send for a mutation whose answer is not needed.
func (s submission) change(operation string, vars variables, format string, args ...any) (outcome, error) {
	_, err := s.send(operation, vars)
	return outcome{Message: fmt.Sprintf(format, args...)}, err
}

// openRun is send for a mutation that makes a run, whose page it leads to.
func (s submission) openRun(operation string, vars variables) (outcome, error) {
	a, err := s.send(operation, vars)
	if err != nil {
		return outcome{}, err
	}
	return outcome{Location: link{Path: "/run"}.Set("node", a.Run.Node.Name, "run", a.Run.Number).String()}, nil
}

// records returns the upload of a file input with its reading options, or nil if no file was chosen.
func (s submission) records(input string) any {
	if s.Get(input) == "" {
		return nil
	}
	records := variables{"upload": s.Get(input)}
	for _, option := range []string{"idKey", "valuesAt", "idPattern", "encoding"} {
		records[option] = s.text(input + "." + option)
	}
	for _, option := range []string{"map", "keysAsRows"} {
		lines := strings.FieldsFunc(s.Get(input+"."+option), func(r rune) bool { return r == '\n' || r == '\r' })
		records[option] = list(lines, strings.TrimSpace)
	}
	return given(records)
}

func (s submission) runOptions() variables {
	return given(variables{"name": s.text("name"), "model": s.text("model"), "tags": s.texts("tag"), "predictedOnly": s.Has("predictedOnly", "on")})
}

func evaluate(s submission) (outcome, error) {
	// The mutation would add to a node that exists, which nobody who makes a new one means.
	existing, err := s.send("NodeName", variables{})
	if err != nil {
		return outcome{}, err
	}
	if existing.ExtractNode != nil {
		return outcome{}, fault.New(fault.Conflict, "a node named %q exists already: choose another name, or start a run from its page", existing.ExtractNode.Name)
	}
	vars := variables{"annotations": s.records("annotations"), "predictions": s.records("predictions"), "options": s.runOptions()}
	if upload := s.Get("taxonomy"); upload != "" {
		vars["taxonomy"] = variables{"upload": upload}
	}
	return s.openRun("Evaluate", vars)
}

func startRun(s submission) (outcome, error) {
	return s.openRun("StartRun", variables{"predictions": s.records("predictions"), "extractor": s.text("extractor"), "options": s.runOptions()})
}

func onRun(operation, message string) action {
	return func(s submission) (outcome, error) {
		return s.change(operation, variables{"run": s.number("run")}, message, s.Get("run"))
	}
}

func renameNode(s submission) (outcome, error) {
	a, err := s.send("RenameNode", variables{"name": s.Get("name")})
	if err != nil {
		return outcome{}, err
	}
	return outcome{Location: link{Path: "/node"}.Set("node", a.ExtractNode.Name).String()}, nil
}

func deleteNode(s submission) (outcome, error) {
	return s.change("DeleteNode", variables{}, "The node %s was deleted.", s.Get("node"))
}

func starVersion(s submission) (outcome, error) {
	_, err := s.send("StarVersion", variables{"version": s.number("version"), "starred": s.Has("starred", "true")})
	return outcome{}, err
}

func publishVersion(s submission) (outcome, error) {
	return s.change("PublishVersion", variables{"version": s.number("version"), "tag": strings.ToUpper(s.Get("as"))},
		"Version %s is published as %s.", s.Get("version"), s.Get("as"))
}

func unpublish(s submission) (outcome, error) {
	return s.change("Unpublish", variables{"tag": strings.ToUpper(s.Get("as"))}, "No version is published as %s now.", s.Get("as"))
}

func revert(s submission) (outcome, error) {
	return s.change("RevertToVersion", variables{"version": s.number("version"), "basedOn": s.Get("basedOn")},
		"The definition is that of version %s again.", s.Get("version"))
}

func setTaxonomy(s submission) (outcome, error) {
	return s.change("SetTaxonomy", variables{"text": s.Get("text"), "basedOn": s.Get("basedOn")}, "The taxonomy was saved. The next run evaluates it.")
}

func commitDataset(s submission) (outcome, error) {
	a, err := s.send("CommitDataset", variables{"annotations": s.records("annotations"), "overwrite": s.Has("overwrite", "on")})
	if err != nil {
		return outcome{}, err
	}
	d := a.Dataset
	summary := fmt.Sprintf("%s added, %s updated, %s unchanged.", plural(d.Added, "document"), count(d.Updated), count(d.Unchanged))
	return outcome{Message: strings.Join(append([]string{summary}, d.Notices...), "\n")}, nil
}

func setState(s submission) (outcome, error) {
	state := strings.ToUpper(s.Get("state"))
	return s.change("SetAnnotationState", variables{"document": s.Get("document"), "state": state}, "The document counts as %s.", strings.ToLower(stateWords(state)))
}

func confirmMissing(s submission) (outcome, error) {
	a, err := s.send("ConfirmMissing", variables{"field": s.Get("field"), "documents": s.texts("document")})
	if err != nil {
		return outcome{}, err
	}
	return outcome{Message: fmt.Sprintf("%s is confirmed as missing in %s.", s.Get("field"), plural(a.Dataset.Updated, "document"))}, nil
}
