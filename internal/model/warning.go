package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/score"
)

const (
	maxExamples   = 5
	maxPaths      = 200 // counted by name; further ones only add to the total
	pathsInWords  = 8
	maxQuotedText = 300
)

// Warning sums up the notes of one code.
type Warning struct {
	Code     score.Code       `json:"code"`
	Count    int64            `json:"count"`
	Paths    map[string]int64 `json:"paths,omitempty"`
	Examples []Example        `json:"examples"`
}

// Example is a place that a warning concerns.
type Example struct {
	DocumentID string `json:"documentId"`
	Path       string `json:"path"`
	Detail     string `json:"detail"`
}

func (e Example) compare(other Example) int {
	return cmp.Or(strings.Compare(e.DocumentID, other.DocumentID), strings.Compare(e.Path, other.Path), strings.Compare(e.Detail, other.Detail))
}

// Warnings has at most one warning of each code, sorted by code.
type Warnings []*Warning

func (ws *Warnings) of(code score.Code) *Warning {
	i, found := slices.BinarySearchFunc(*ws, code, func(w *Warning, code score.Code) int { return cmp.Compare(w.Code, code) })
	if !found {
		*ws = slices.Insert(*ws, i, &Warning{Code: code, Paths: map[string]int64{}})
	}
	return (*ws)[i]
}

// Note counts something found in a document.
func (ws *Warnings) Note(documentID string, note score.Note) {
	w, count := ws.of(note.Code), int64(max(note.Count, 1))
	w.Count += count
	if note.Path != "" || note.Code == score.UnknownField { // a key can be empty
		w.countPath(shorten(note.Path), count)
	}
	if note.InAnnotation {
		note.Detail = strings.TrimSuffix("in the annotation: "+note.Detail, ": ")
	}
	w.offer(Example{documentID, shorten(note.Path), shorten(note.Detail)})
}

// Merge adds other warnings, sharing no memory with them.
func (ws *Warnings) Merge(others Warnings) {
	for _, other := range others {
		w := ws.of(other.Code)
		w.Count += other.Count
		for path, count := range other.Paths {
			w.countPath(path, count)
		}
		for _, example := range other.Examples {
			w.offer(example)
		}
	}
}

func (w *Warning) countPath(path string, count int64) {
	if _, known := w.Paths[path]; known || len(w.Paths) < maxPaths {
		w.Paths[path] += count
	}
}

// offer keeps the examples that sort first, so that they do not depend on the order of scoring.
func (w *Warning) offer(example Example) {
	if i, found := slices.BinarySearchFunc(w.Examples, example, Example.compare); !found && i < maxExamples {
		w.Examples = slices.Insert(w.Examples, i, example)
		w.Examples = w.Examples[:min(len(w.Examples), maxExamples)]
	}
}

func shorten(text string) string {
	if len(text) <= maxQuotedText {
		return text
	}
	return strings.ToValidUTF8(text[:maxQuotedText], "") + "…"
}

var warningWords = map[score.Code]struct{ unit, what, cure string }{
	score.UnknownField:      {"value", "outside the taxonomy, not scored", "Add the field, or an alias, to score it."},
	score.UnannotatedField:  {"cell", "not scored, since the field was added after the document", "Submit the documents again, or confirm the field as missing."},
	score.UnknownDocument:   {"prediction", "for documents that the dataset lacks, not scored", ""},
	score.MissingPrediction: {"document", "without a prediction, scored against an empty one", ""},
	score.FailedExtraction:  {"document", "whose extraction failed, scored against an empty prediction", ""},
	score.ShapeMismatch:     {"value", "of the wrong shape: in the place of a group it is not scored, and an object in the place of a field is compared as JSON", ""},
	score.AmbiguousDate:     {"date", "that would match if the order of day, month and year were known", "Set the field's dateOrder."},
	score.AmbiguousNumber:   {"number", "that would match if a separator were read the other way", "Set the field's decimalSeparator."},
	score.DraftedByModel: {
		"document", "whose labels this run's model helped to draft, so that errors which reviewers overlooked count as correct",
		"Other models' scores are not lifted so. For a fair comparison, score documents that were labelled without it.",
	},
	score.MixedTypes: {
		"set", "of documents with plainly separate keys, scored as one type, so that each counts the fields of the others as correctly missing. A document of each",
		`Give each record a "documentType" or, if folders are named after the types, set ` + "`typesFromFolders`" + `. A taxonomy that you give needs those types too.`,
	},
	score.SpreadsheetDate: {"number", "that would match if read as a spreadsheet's date, in which 45366 is 2024-03-15", "Set the field's type to date."},
}

// Message says what happened and what to do. Names that miss one of the known paths narrowly get a suggestion.
func (w *Warning) Message(knownPaths []string) string {
	words := warningWords[w.Code]
	var places []string
	paths := slices.SortedFunc(maps.Keys(w.Paths), func(a, b string) int {
		return cmp.Or(cmp.Compare(w.Paths[b], w.Paths[a]), strings.Compare(a, b))
	})
	for _, path := range paths[:min(len(paths), pathsInWords)] {
		hint := ""
		if w.Code == score.UnknownField {
			hint = fault.DidYouMean(path, knownPaths)
		}
		places = append(places, fmt.Sprintf("%q (%s%s)", path, format.Count(w.Paths[path]), hint))
	}
	more := len(paths) > pathsInWords
	if len(paths) == 0 {
		more = w.Count > int64(len(w.Examples))
		for _, example := range w.Examples {
			places = append(places, strings.TrimSuffix(fmt.Sprintf("%q (%s)", example.DocumentID, example.Detail), " ()"))
		}
	}
	if more {
		places = append(places, "and more")
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s: %s. %s", format.Plural(w.Count, words.unit), words.what, strings.Join(places, ", "), words.cure))
}
