package web

import (
	"encoding/json"
	"fmt"
	"html/template"
	"maps"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// none stands where a figure is null.
const none = "–"

var functions = template.FuncMap{
	"static":     func(name string) string { return staticURLs[name] },
	"operation":  source,
	"link":       func(path string, pairs ...any) link { return link{Path: path}.Set(pairs...) },
	"dict":       dict,
	"list":       func(items ...any) []any { return items },
	"lower":      strings.ToLower,
	"upper":      strings.ToUpper,
	"json":       compactJSON,
	"join":       strings.Join,
	"contains":   slices.Contains[[]string],
	"words":      words,
	"state":      stateWords,
	"rate":       rate,
	"percent":    percent,
	"count":      count,
	"plural":     plural,
	"signed":     signed,
	"decimal":    decimal,
	"duration":   duration,
	"bytes":      humanize.Bytes,
	"clip":       clip,
	"position":   position,
	"quotations": quotations,
	"settings":   settings,
	"webURL":     webURL,
	"isImage":    isImage,
	"marked":     markDifferences,
	"sparkline":  sparkline,
	"add":        func(a, b int) int { return a + b },
}

// dict lets a template hand several values to another.
func dict(pairs ...any) map[string]any {
	named := make(map[string]any, len(pairs)/2)
	for pair := range slices.Chunk(pairs, 2) {
		named[fmt.Sprint(pair[0])] = pair[1]
	}
	return named
}

// figure reads the kinds of number that answers hold. It is false for null.
func figure(value any) (float64, bool) {
	switch v := value.(type) {
	case int:
		return float64(v), true
	case float64:
		return v, true
	case *float64:
		if v != nil {
			return *v, true
		}
	}
	return 0, false
}

// rate has one decimal, and never rounds to a flawless 0 or 100.
func rate(value any) string {
	switch v, ok := figure(value); {
	case !ok:
		return none
	case v > 0 && v < 0.05:
		return "<0.1"
	case v >= 99.95 && v < 100:
		return ">99.9"
	default:
		return strconv.FormatFloat(v, 'f', 1, 64)
	}
}

func percent(value any) string {
	if text := rate(value); text != none {
		return text + "%"
	}
	return none
}

func count(value any) string {
	if v, ok := figure(value); ok {
		return humanize.Comma(int64(v))
	}
	return none
}

func plural(value any, noun string) string {
	v, _ := figure(value)
	return count(value) + " " + english.PluralWord(int(v), noun, "")
}

// signed is rate for a difference.
func signed(value any) string {
	switch v, ok := figure(value); {
	case !ok:
		return none
	case math.Abs(v) < 0.005:
		return "0.0"
	case math.Abs(v) < 0.05: // which side of 0 an interval ends on matters
		return withMinus(fmt.Sprintf("%+.2f", v))
	default:
		return withMinus(fmt.Sprintf("%+.1f", v))
	}
}

func withMinus(number string) string { return strings.Replace(number, "-", "−", 1) }

// decimal shows a confidence or a threshold, which the API reads to four decimals.
func decimal(value any) string {
	if v, ok := figure(value); ok {
		return strings.TrimSuffix(strings.TrimSuffix(strconv.FormatFloat(v, 'f', 4, 64), "0"), "0")
	}
	return none
}

func duration(milliseconds any) string {
	switch ms, ok := figure(milliseconds); {
	case !ok:
		return none
	case ms < 999.5:
		return fmt.Sprintf("%.0f ms", ms)
	case ms < 9995:
		return fmt.Sprintf("%.2f s", ms/1000)
	case ms < 59950:
		return fmt.Sprintf("%.1f s", ms/1000)
	default:
		return (time.Duration(ms) * time.Millisecond).Round(time.Second).String()
	}
}

// wordings are for the enum values whose own names do not read well.
var wordings = map[string]string{
	"OVER_EXTRACTION":      "Over-extraction",
	"UNDER_EXTRACTION":     "Under-extraction",
	"ROWS_EXTRA":           "Extra rows",
	"ROWS_MISSING":         "Missing rows",
	"LOW_SUPPORT":          "Too few annotations",
	"DAY_MONTH_SWAPPED":    "Day and month swapped",
	"OTHER_FIELD":          "Value of another field",
	"CASE":                 "Letter case",
	"FEW_ANNOTATED_VALUES": "Few annotated values",
	"FAIR_RATING":          "Rated fair",
	"POOR_RATING":          "Rated poor",
	"PARTIAL":              "One contains the other",
}

// words turns an enum value into a label.
func words(enum string) string {
	if wording, ok := wordings[enum]; ok || enum == "" {
		return wording
	}
	return enum[:1] + strings.ToLower(strings.ReplaceAll(enum[1:], "_", " "))
}

// stateWords names an AnnotationState, whose PARTIAL is not that of a MismatchReason.
func stateWords(state string) string {
	return map[string]string{"FULL": "Fully annotated", "PARTIAL": "Partly annotated", "NONE": "Not annotated"}[state]
}

// clip cuts text after limit characters.
func clip(limit int, text string) string {
	for i := range text {
		if limit == 0 {
			return text[:i] + "…"
		}
		limit--
	}
	return text
}

var quotation = regexp.MustCompile(`(?s)(.*?)(?:("(?:[^"\\]|\\.)*")|$)`)

// quotations splits a sentence into matches of plain text (group 1) and the quotation that follows it, if any (group 2).
func quotations(sentence string) [][]string { return quotation.FindAllStringSubmatch(sentence, -1) }

// position names a row as people count: 2.1 is the first row of the table within the second row.
func position(rows []int) string {
	parts := make([]string, len(rows))
	for i, row := range rows {
		parts[i] = strconv.Itoa(row + 1)
	}
	return strings.Join(parts, ".")
}

// settings lists the members that are set, as a taxonomy file would spell them.
func settings(members map[string]any) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if members[name] != nil {
			lines = append(lines, name+": "+compactJSON(members[name]))
		}
	}
	return lines
}

func compactJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was decoded from JSON
	return strings.TrimSpace(text.String())
}

// webURL returns a document's link if it is safe to follow, and otherwise "".
func webURL(uri string) string {
	if parsed, err := url.Parse(uri); err == nil && parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https") {
		return uri
	}
	return ""
}

// isImage reports whether every browser draws this media type.
func isImage(mediaType string) bool {
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mediaType)
}
