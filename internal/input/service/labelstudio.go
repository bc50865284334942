package service

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

const (
	severalAnnotations reading.Topic = "These tasks have several annotations, of which the one marked as ground truth, or else the last, was read: %s."
	severalPredictions reading.Topic = "Some tasks have several predictions, of which the last was read. It is of the model %s."
	regionsWithoutText reading.Topic = "Regions with these labels have no text, and were left out: %s."
)

var errMinimalExport = errors.New(`this is Label Studio's export "JSON-MIN" or "CSV", which does not say which text has which label; export as "JSON"`)

// labelStudio reads a task of Label Studio's JSON export, or an annotation as it is written to cloud storage.
var labelStudio = &service{
	name: "Label Studio",
	keys: []string{"annotations", "predictions", "was_cancelled", "annotation_id"},
	find: func(output record.View) []Response {
		task := taskOf(output)
		if !task.Exists() && !isMinimalExport(output) {
			return nil
		}
		return []Response{{view: output, ID: taskName(task), Listed: true, OwnsID: func(string) bool { return true }}}
	},
	read: func(r *reader, outputs []record.View, root *record.Slot) {
		output := outputs[0]
		task := taskOf(output)
		if !task.Exists() {
			r.refuse(errMinimalExport)
			return
		}
		data := task.Member("data")
		if !isLink(data.Member("text").String()) {
			r.Text = data.Member("text").String()
		}
		chosen := r.chooseResult(output, task)
		switch {
		case chosen.Exists():
			newTaskReader(r, data).read(chosen.Member("result"), root)
		case r.Predictions:
			r.fail("the task has no prediction")
		default:
			r.Unannotated = true
		}
	},
}

// taskOf returns the task that output is or belongs to.
func taskOf(output record.View) record.View {
	if output.Member("result").Is(record.Array) && output.Get("task", "data").Is(record.Object) {
		return output.Member("task")
	}
	annotations := output.Member("annotations")
	predictions := output.Member("predictions")
	first := record.FirstOf(annotations.Item(0), predictions.Item(0))
	hasLists := annotations.Is(record.Array) || predictions.Is(record.Array)
	// An export lists predictions by their numbers unless it is asked for them.
	hasResults := !first.Exists() || first.Is(record.Number) || first.Member("result").Is(record.Array)
	if output.Member("data").Is(record.Object) && hasLists && hasResults {
		return output
	}
	return record.View{}
}

// isMinimalExport reports whether output is a task in a flattened export, and has labelled regions.
func isMinimalExport(output record.View) bool {
	if !output.Member("annotation_id").Exists() || !output.Member("annotator").Exists() {
		return false
	}
	for _, member := range output.Members() {
		if labelsOf(member.Item(0)).Exists() {
			return true
		}
	}
	return false
}

var (
	// uploadPrefix is what Label Studio puts before the name of an uploaded file.
	uploadPrefix = regexp.MustCompile(`^[0-9a-f]{8}-`)
	scanName     = regexp.MustCompile(`(?i)\.(pdf|png|jpe?g|webp|tiff?|gif|bmp|txt|html?)$`)
)

func isLink(text string) bool {
	return !strings.ContainsAny(text, " \n") && (strings.HasPrefix(text, "/data/") || strings.Contains(text, "://"))
}

// taskName returns the id in a task's data, else the name of its file without the extension, else "".
func taskName(task record.View) string {
	data := task.Member("data")
	id := data.Member("id").String()
	if id != "" {
		return id
	}
	for key, member := range data.Members() {
		link, err := url.Parse(member.String())
		if err != nil {
			continue
		}
		file := cmp.Or(link.Query().Get("d"), link.Path) // local files are served as ?d=path
		if !scanName.MatchString(file) || string(key) == "text" && !isLink(member.String()) {
			continue
		}
		name := scanName.ReplaceAllString(path.Base(file), "")
		if strings.Contains(file, "/upload/") {
			name = uploadPrefix.ReplaceAllString(name, "")
		}
		return strings.ToValidUTF8(name, "?")
	}
	return ""
}

// chooseResult returns the annotation or prediction to read, or nothing if the task has none.
func (r *reader) chooseResult(output, task record.View) record.View {
	if output.Member("result").Exists() {
		if r.Predictions || output.Member("was_cancelled").Is(record.True) {
			return record.View{}
		}
		return output
	}
	list := task.Member("annotations")
	if r.Predictions {
		list = task.Member("predictions")
	}
	var chosen record.View
	count := 0
	for _, candidate := range list.Items() {
		if !candidate.Member("result").Exists() || candidate.Member("was_cancelled").Is(record.True) {
			continue
		}
		count++
		if candidate.Member("ground_truth").Is(record.True) || !chosen.Member("ground_truth").Is(record.True) {
			chosen = candidate
		}
	}
	if count > 1 && r.Predictions {
		r.Notes.Add(severalPredictions, chosen.Member("model_version").String())
	} else if count > 1 {
		r.Notes.Add(severalAnnotations, cmp.Or(taskName(task), task.Member("inner_id").String()))
	}
	return chosen
}
