package format

import (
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

// Position names a row as people count: 2.1 is the first row of the table within the second row.
func Position(rows []int) string {
	parts := make([]string, len(rows))
	for i, row := range rows {
		parts[i] = strconv.Itoa(row + 1)
	}
	return strings.Join(parts, ".")
}
