package web

import (
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// readingOption is an input of a form that says how to read a file. Setting is its name in the API.
type readingOption struct {
	Setting, Label, Hint, Placeholder string
	Lines                             int  // above 0 for a list, which has an item on each line
	Switch                            bool // whether it is on or off; only annotations have these
}

var readingOptions = []readingOption{
	{Setting: "idKey", Label: "Id key", Hint: "a key or a column", Placeholder: "id"},
	{Setting: "valuesAt", Label: "Values at", Hint: "a path or a column", Placeholder: "values"},
	{Setting: "idPattern", Label: "Id pattern", Hint: "a regular expression"},
	{Setting: "encoding", Label: "Encoding", Placeholder: "utf-8"},
	{Setting: "map", Label: "Names to replace", Hint: "one on each line", Placeholder: "from=to", Lines: 2},
	{Setting: "keysAsRows", Label: "Keys as rows", Hint: "the paths of objects whose keys are data, one on each line", Lines: 1},
	{Setting: "typesFromFolders", Label: "Types from folders", Hint: "Each folder names the type of its documents.", Switch: true},
	{Setting: "sourcesOnly", Label: "Sources only", Hint: "Every file is a document to annotate, tables and text too.", Switch: true},
}

// inputLabels are those of the other inputs that messages name. The templates take them from here.
var inputLabels = map[string]string{
	"annotations":          "Annotations",
	"only":                 "Only",
	"by":                   "By",
	"orderBy":              "Sort",
	"filter":               "Filter",
	"precision":            "Wanted precision",
	"predictedOnly":        "Only the documents in this file",
	"unannotated":          "Also the documents without annotations",
	"overwriteCorrections": "Overwrite documents that were corrected here",
}

// inLabels puts the settings that a message of the server names in the dashboard's terms.
func inLabels(message string) string { return fault.Reword(message, settingWords) }

// settingWords names a setting by the label of its input, or as the operator's. It is "" for any other.
func settingWords(setting string) string {
	setting, ofAnnotations := strings.CutPrefix(setting, "annotations.")
	for _, option := range readingOptions {
		switch {
		case option.Setting != setting:
		case ofAnnotations:
			return "the annotations’ reading option “" + option.Label + "”"
		default:
			return "the reading option “" + option.Label + "”"
		}
	}
	switch {
	case inputLabels[setting] != "":
		return "“" + inputLabels[setting] + "”"
	case strings.HasPrefix(setting, "max"):
		return "the server operator’s setting " + setting
	}
	return ""
}
