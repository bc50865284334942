package web

import (
	"encoding/json"
	"fmt"
	"html/template"
	"maps"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
)

// functions are those of the templates. Where one takes any, it reads the API's nullable and enum types alike.
var functions = template.FuncMap{
	"static":  func(name string) string { return staticURLs[name] },
	"styles":  func() template.CSS { return template.CSS(must(files.ReadFile("static/dashboard.css"))) },
	"link":    func(path string, pairs ...any) link { return link{Path: path}.Set(pairs...) },
	"dict":    dict,
	"list":    func(items ...string) []string { return items },
	"add":     func(a, b int) int { return a + b },
	"join":    strings.Join,
	"hasTag":  has[client.VersionTag],
	"offers":  has[client.RunAction],
	"latest":  slices.Max[[]int],
	"webURL":  webURL,
	"isImage": isImage,

	"text":     textOf,
	"lower":    onText(strings.ToLower),
	"upper":    onText(strings.ToUpper),
	"label":    onText(format.Label[string]),
	"words":    onText(format.Words[string]),
	"capital":  format.Capital,
	"reason":   onText(format.Reason[string]),
	"match":    onText(format.Match[string]),
	"state":    onText(format.State[string]),
	"clip":     func(limit int, text any) string { return format.Clip(limit, textOf(text)) },
	"position": format.Position,
	"json":     format.JSON,
	"settings": settingLines,

	"rate":       onFigure(format.Rate[*float64]),
	"percent":    onFigure(format.Percent[*float64]),
	"count":      onFigure(format.Count[*float64]),
	"delta":      onFigure(format.Delta[*float64]),
	"confidence": onFigure(format.Confidence[*float64]),
	"duration":   onFigure(format.Milliseconds[*float64]),
	"cost":       onFigure(format.Cost[*float64]),
	"pValue":     format.PValue,
	"bytes":      format.Bytes[int],
	"plural":     format.Plural[int],
	"interval":   format.Interval,
	"metric":     metricText,

	"inLabels":       onText(inLabels),
	"inputLabel":     func(setting string) string { return inputLabels[setting] },
	"readingOptions": func() []readingOption { return readingOptions },
	"quotations":     quotations,
	"mistake":        findMistake,
	"key":            keyOf,
	"metadata":       metadataPairs,
	"givenName":      givenName,
	"isForgiven":     isForgiven,
	"marked":         markDifferences,
	"markedChange":   markChange,
	"arrow":          func(c client.Delta) *arrow { return newArrow(c, true) },

	"sparkline":        sparkline,
	"thresholdChart":   thresholdChart,
	"calibrationChart": calibrationChart,

	// The page's script runs these two.
	"runProgress":    func() string { return client.RunProgress_Operation },
	"uploadProgress": func() string { return client.UploadProgress_Operation },
}

func has[Enum ~string](list []Enum, name string) bool { return slices.Contains(list, Enum(name)) }

func onFigure(write func(*float64) string) func(any) string {
	return func(n any) string { return write(format.Figure(n)) }
}

func onText(write func(string) string) func(any) string {
	return func(text any) string { return write(textOf(text)) }
}

// textOf reads text or an enum value. Null is empty.
func textOf(text any) string {
	value := reflect.Indirect(reflect.ValueOf(text))
	if !value.IsValid() {
		return ""
	}
	return value.String()
}

// dict lets a template hand several values to another.
func dict(pairs ...any) map[string]any {
	named := make(map[string]any, len(pairs)/2)
	for pair := range slices.Chunk(pairs, 2) {
		named[fmt.Sprint(pair[0])] = pair[1]
	}
	return named
}

// givenName is a run's name, unless that only repeats its number.
func givenName(number int, name string) string {
	if name == fmt.Sprint("Run ", number) {
		return ""
	}
	return name
}

var quotation = regexp.MustCompile(`(?s)(.*?)(?:("(?:[^"\\]|\\.)*")|$)`)

// quotations splits a sentence into matches of plain text (group 1) and the quotation that follows it, if any (group 2).
func quotations(sentence string) [][]string { return quotation.FindAllStringSubmatch(sentence, -1) }

// settingLines lists the matching options or a model's settings that are set, as a taxonomy file would spell them.
func settingLines(settings any) (lines []string) {
	members, _ := decodeJSON([]byte(format.JSON(settings))).(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if members[name] != nil {
			lines = append(lines, name+": "+format.JSON(members[name]))
		}
	}
	return lines
}

// metadataPairs returns the members of a document's metadata as text, by name.
func metadataPairs(metadata *json.RawMessage) map[string]string {
	pairs := map[string]string{}
	members, _ := decodeJSON(client.Value(metadata)).(map[string]any)
	for name, value := range members {
		text, isText := value.(string)
		if !isText {
			text = format.JSON(value)
		}
		pairs[name] = text
	}
	return pairs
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
