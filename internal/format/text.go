package format

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// Clip cuts text after so many characters, and marks the cut.
func Clip(limit int, text string) string {
	for i := range text {
		if limit == 0 {
			return text[:i] + "…"
		}
		limit--
	}
	return text
}

// wordings are for the enum values whose own names do not read well.
var wordings = map[string]string{
	"OVER_EXTRACTION":   "over-extraction",
	"UNDER_EXTRACTION":  "under-extraction",
	"ROWS_EXTRA":        "extra rows",
	"ROWS_MISSING":      "missing rows",
	"LOW_SUPPORT":       "too few annotations",
	"DAY_MONTH_SWAPPED": "day and month swapped",
	"OTHER_FIELD":       "value of another field",
	"CASE":              "letter case",
	"FAIR_RATING":       "rated fair",
	"POOR_RATING":       "rated poor",
}

// Words writes a value of one of the API's enums within a sentence.
func Words[S ~string](enum S) string {
	if wording, found := wordings[string(enum)]; found {
		return wording
	}
	return strings.ToLower(strings.ReplaceAll(string(enum), "_", " "))
}

// Label is Words with a capital, for where it stands alone.
func Label[S ~string](enum S) string { return Capital(Words(enum)) }

// Capital starts our own words with a capital letter.
func Capital(words string) string {
	if words == "" {
		return ""
	}
	return strings.ToUpper(words[:1]) + words[1:]
}

// Reason is Words for a MismatchReason, whose PARTIAL is not that of an AnnotationState.
func Reason[S ~string](reason S) string {
	if reason == "PARTIAL" {
		return "one contains the other"
	}
	return Words(reason)
}

var matchWordings = map[string]string{
	"NUMBER":      "same number",
	"DATE":        "same date",
	"BOOLEAN":     "same yes or no",
	"REMOVED":     "removed text",
	"SIMILARITY":  "similar text",
	"TOLERANCE":   "within tolerance",
	"ALTERNATIVE": "alternative answer",
}

// Match is Words for how a correct value matched.
func Match[S ~string](match S) string { return cmp.Or(matchWordings[string(match)], Words(match)) }

// State is Words for an AnnotationState.
func State[S ~string](state S) string {
	return map[S]string{"FULL": "fully annotated", "PARTIAL": "partly annotated", "NONE": "not annotated", "DRAFT": "draft"}[state]
}

// List joins the parts that are not empty.
func List(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), ", ")
}

// NoValue stands among accepted answers for giving none.
const NoValue = "no value"

// Answers returns the texts that an annotation accepts: those of its anyOf, where null is empty, or else itself.
func Answers(annotated string) (answers []string) {
	var members map[string][]json.RawMessage
	if !strings.HasPrefix(annotated, `{"anyOf":[`) || json.Unmarshal([]byte(annotated), &members) != nil || len(members) > 1 {
		return []string{annotated}
	}
	for _, item := range members["anyOf"] {
		var text string
		if json.Unmarshal(item, &text) == nil {
			answers = append(answers, text)
		} else {
			answers = append(answers, Answers(string(item))...)
		}
	}
	return answers
}

// JSON writes a value that came as JSON, on one line.
func JSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSpace(text.String())
}

// Position names a row as people count: 2.1 is the first row of the table within the second row.
func Position(rows []int) string {
	parts := make([]string, len(rows))
	for i, row := range rows {
		parts[i] = strconv.Itoa(row + 1)
	}
	return strings.Join(parts, ".")
}

// NoKey heads the row of a breakdown whose documents or values lack a dimension.
const NoKey = "(none)"

// Key writes one of a row's keys, which may be null. The path of the root group is empty.
func Key(key *string) string {
	if key == nil {
		return NoKey
	}
	return cmp.Or(*key, `""`)
}
