package web

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fieldscore/fieldscore/internal/format"
)

// Playground returns the address that opens the page's operations in the playground, or "" if it has none.
func (v *view) Playground() string {
	if len(v.queries) == 0 {
		return ""
	}
	var definitions []string
	for _, query := range v.queries {
		for _, definition := range readable(query) {
			if !slices.Contains(definitions, definition) { // operations share fragments
				definitions = append(definitions, definition)
			}
		}
	}
	var vars bytes.Buffer
	_ = json.Indent(&vars, []byte(format.JSON(v.variables)), "", "  ") // which is valid JSON
	return link{Path: "/playground"}.Set("query", strings.Join(definitions, "\n\n"), "variables", vars.String()).String()
}

// readableQueries keeps the results of readable, one for each generated query.
var readableQueries sync.Map

var (
	plainSelection = regexp.MustCompile(` \{\n[^{}(]{1,100}\t\}`)
	plainFields    = regexp.MustCompile(`(?m)\b\w+(\n\t+\w+$){1,6}`)
)

// readable splits a generated query into its operation and fragments. Those have a line for each field, which it
// joins where fields are plain, so that the query and its link are short.
func readable(query string) []string {
	if known, ok := readableQueries.Load(query); ok {
		return known.([]string)
	}
	oneLine := func(lines string) string { return strings.Join(strings.Fields(lines), " ") }
	text := strings.ReplaceAll(strings.TrimSpace(query), "... ", "...")
	text = plainSelection.ReplaceAllStringFunc(text, func(selection string) string { return " " + oneLine(selection) })
	text = plainFields.ReplaceAllStringFunc(text, oneLine)
	text = strings.NewReplacer("\t", "  ", "\n}\n", "\n}\n\n").Replace(text)
	definitions := strings.Split(text, "\n\n")
	readableQueries.Store(query, definitions)
	return definitions
}
