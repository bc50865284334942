package web

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/server/respond"
)

// form is a form as the page's script sends it: files are uploaded first, and stand in it as their ids.
type form struct {
	link // its inputs, and the query of its action
	node string
	ctx  context.Context
	api  client.InProcess
}

// reply tells the script where to go, or to load the page again, and what to say there.
type reply struct {
	Location string `json:"location"`
	Message  string `json:"message"`
	// Download is a file to save, while the page stays.
	Download string `json:"download,omitempty"`
	// Preview is HTML that says what the form's files are read as.
	Preview string `json:"preview,omitempty"`
}

func say(message string, args ...any) reply { return reply{Message: fmt.Sprintf(message, args...)} }

func openRun(node string, run int) reply {
	return reply{Location: link{Path: "/run"}.Set("node", node, "run", run).String()}
}

// An action carries out a form. Its reply counts only if there is no error.
type action func(form) (reply, error)

// actions are each in the file of the page that has their form.
var actions = map[string]action{
	"evaluate":       evaluate,
	"preview":        previewFiles,
	"forget-reading": forgetReading,
	"rescore":        rescore,
	"draft":          draft,
	"undo":           undo,
	"tag":            onSelection(tagDocuments),
	"mark":           onSelection(markDocuments),
	"set-type":       onSelection(typeDocuments),
	"delete":         onSelection(deleteDocuments),
	"export":         exportDocuments,
	"start":          startRun,
	"rerun":          rerun,
	"cancel":         cancelRun,
	"resume":         resumeRun,
	"delete-run":     deleteRun,
	"rename-node":    renameNode,
	"delete-node":    deleteNode,
	"star":           starVersion,
	"publish":        publishVersion,
	"unpublish":      unpublish,
	"revert":         revert,
	"set-taxonomy":   setTaxonomy,
	"commit-dataset": commitDataset,
	"review-settle":  settleSuspect,
	"review-confirm": confirmEveryDraft,
	"review-rescore": rescoreChosenRuns,
	"set-prices":     setPrices,
	"set-prompt":     setPrompt,
	"try-prompt":     tryPrompt,
	"overrule":       overrule,
}

func serveAction(exec Executor, act action) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := r.ParseForm(); err != nil {
			respond.Error(w, r, fault.New(fault.BadInput, "the form cannot be read: %v", err))
			return
		}
		result, err := act(form{link{query: r.Form}, r.Form.Get("node"), r.Context(), client.InProcess{Executor: exec}})
		if err != nil {
			shown := fault.From(err)
			respond.Error(w, r, fault.Wrap(shown.Cause, shown.Code, "%s", inLabels(shown.Message)))
			return
		}
		w.Header().Set("Content-Type", respond.JSON)
		_ = json.NewEncoder(w).Encode(result)
	}
}

// number reads the number of a run or a version. It is 0, which the API refuses, if the input has none.
func (f form) number(input string) int {
	n, _ := strconv.Atoi(f.Get(input))
	return n
}

// lines reads a box that has an item on each line.
func (f form) lines(input string) (items []string) {
	for line := range strings.Lines(f.Get(input)) {
		if item := strings.TrimSpace(line); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// records returns the upload of a file input with its reading options, or nil if no file was chosen.
func (f form) records(input string) *client.RecordsInput {
	if f.Get(input) == "" {
		return nil
	}
	text := func(setting string) *string { return f.text(input + "." + setting) }
	lines := func(setting string) []string { return f.lines(input + "." + setting) }
	return &client.RecordsInput{
		Upload: f.text(input),
		IdKey:  text("idKey"), ValuesAt: text("valuesAt"), IdPattern: text("idPattern"), Encoding: text("encoding"),
		Map: lines("map"), KeysAsRows: lines("keysAsRows"),
		TypesFromFolders: text("typesFromFolders") != nil, SourcesOnly: text("sourcesOnly") != nil,
	}
}

// taxonomy returns the upload of the input of that name, or nil if no file was chosen.
func (f form) taxonomy() *client.TaxonomyFile {
	if f.Get("taxonomy") == "" {
		return nil
	}
	return &client.TaxonomyFile{Upload: f.text("taxonomy")}
}

func (f form) runOptions() client.RunOptions {
	return client.RunOptions{
		Name: f.text("name"), Model: f.text("model"), Tags: f.All("tag"), Only: f.text("only"),
		PredictedOnly: f.Has("predictedOnly", "on"), Unannotated: f.Has("unannotated", "on"),
	}
}
