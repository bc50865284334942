package web

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/server/respond"
)

// completion says how the text before the caret may go on: one of Suggestions follows the part of it that is Kept.
type completion struct {
	Kept        string       `json:"kept"`
	Suggestions []suggestion `json:"suggestions"`
}

type suggestion struct {
	Text string `json:"text"`
	Note string `json:"note"`
}

const mostSuggestions = 200

// serveCompletion completes a condition, with the key filter a filter, or with the key name only a dimension's name.
func serveCompletion(exec Executor) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := newView(exec, r, link{r.URL.Path, r.URL.Query()})
		at := caret{typed: v.Here.Get("text")}
		if v.Here.Get("name") == "" {
			at = findCaret(at.typed)
		}
		suggest := suggestNames
		if at.name != "" {
			suggest = suggestValues
		}
		suggestions, err := suggest(v, &at)
		if err != nil && !isMistake(err) { // what is half typed is often wrong
			respond.Error(w, r, err)
			return
		}
		w.Header().Set("Content-Type", respond.JSON)
		_ = json.NewEncoder(w).Encode(completion{at.kept, suggestions[:min(len(suggestions), mostSuggestions)]})
	}
}

// caret is the end of half a condition. What is typed there is a value of name or, if that is empty, a name.
type caret struct{ kept, name, typed string }

var (
	conditionToken = regexp.MustCompile(`"(?s:[^"\\]|\\.)*"?|'[^']*'?|` + "`[^`]*`?" + `|[<>=!]+|[(),]|[^\s"'<>=!(),` + "`]+")
	// A word counts once a space ends it, since "or" may yet become "order".
	comparison  = regexp.MustCompile(`(?i)^([<>=!]+|(in|contains|starts|with|between)\W)`)
	conjunction = regexp.MustCompile(`(?i)^(and|or|&&|\|\|)[\s(]`)
	negation    = regexp.MustCompile(`(?i)^not[\s(]`)
)

func findCaret(text string) caret {
	start := 0
	name := ""
	for _, token := range conditionToken.FindAllStringIndex(text, -1) {
		rest := text[token[0]:min(token[1]+1, len(text))]
		before := strings.TrimSpace(text[start:token[0]])
		switch {
		case conjunction.MatchString(rest):
			name = ""
		case comparison.MatchString(rest), negation.MatchString(rest):
			name = cmp.Or(name, before)
		case rest[0] != '(' && rest[0] != ',':
			continue
		}
		start = token[1]
	}
	typed := strings.TrimLeft(text[start:], " ")
	return caret{text[:len(text)-len(typed)], name, typed}
}

var operators = map[client.DimensionKind][]string{
	client.DimensionKindText:    {"= ", "!= ", "in (", "contains ", "starts with ", "is null "},
	client.DimensionKindNumber:  {"> ", ">= ", "< ", "<= ", "= ", "is null "},
	client.DimensionKindDate:    {">= ", "< ", "= ", "is null "},
	client.DimensionKindBoolean: {"= ", "is null "},
}

func suggestNames(v *view, at *caret) (suggestions []suggestion, err error) {
	data, err := client.NameCompletionPage(v.ctx, v, v.NodeName, v.numbers("run"), v.Here.Get("dataset") != "")
	node, err := client.NodeOf(data, err)
	if err != nil {
		return nil, err
	}
	search := strings.ToLower(strings.ReplaceAll(strings.Trim(at.typed, "`"), "``", "`"))
	all := slices.Concat(node.Dimensions, node.Dataset.Dimensions)
	if of := v.Here.Get("filter"); of != "" {
		all = slices.DeleteFunc(all, func(d client.NamedDimension) bool {
			return of != "documents" || d.Of != client.DimensionSubjectDocument && d.Of != client.DimensionSubjectResult
		})
		all = append(filterTerms(data.MetricDefinitions, v.Here.Get("compared") != ""), all...)
	}
	// Those that start with the text come first, and of the others the many that stand for a field or a response's key come last.
	rank := func(d client.NamedDimension) int {
		family, _, isMember := strings.Cut(d.Name, ".")
		switch {
		case search != "" && strings.HasPrefix(strings.ToLower(d.Name), search):
			return 0
		case isMember && family != "tag" && family != "metadata":
			return 2
		}
		return 1
	}
	slices.SortStableFunc(all, func(a, b client.NamedDimension) int { return rank(a) - rank(b) })
	for _, d := range all {
		if at.typed == d.Quoted+" " && v.Here.Get("name") == "" {
			at.kept += at.typed
			suggestions = nil
			for _, operator := range operators[d.Kind] {
				suggestions = append(suggestions, suggestion{Text: operator})
			}
			break
		}
		if strings.Contains(strings.ToLower(d.Name), search) {
			suggestions = append(suggestions, suggestion{d.Quoted + " ", d.Description})
		}
	}
	return suggestions, nil
}

// filterTerms lists the figures that all filters take, as if they were dimensions.
func filterTerms(metrics metricDefinitions, compared bool) (terms []client.NamedDimension) {
	add := func(name string, kind client.DimensionKind, description string) {
		terms = append(terms, client.NamedDimension{Name: name, Quoted: name, Kind: kind, Description: description})
	}
	if compared {
		add("regressed", "", "Worse than in the baseline.")
		add("improved", "", "Better than in the baseline.")
	}
	for _, m := range metrics {
		add(m.Label, client.DimensionKindNumber, m.Description)
		if compared {
			add(m.Label+" delta", client.DimensionKindNumber, "Its change from the baseline.")
		}
	}
	return terms
}

func suggestValues(v *view, at *caret) (suggestions []suggestion, err error) {
	search, err := strconv.Unquote(at.typed + `"`)
	if err != nil {
		search = strings.TrimPrefix(at.typed, "'")
	}
	node, err := client.NodeOf(client.ValueCompletionPage(v.ctx, v, v.NodeName, v.numbers("run"), v.Here.Get("dataset") != "", at.name, search))
	if err != nil {
		return nil, err
	}
	for _, d := range []client.DimensionValues{node.Dimension, node.Dataset.Dimension} {
		for _, value := range d.Values {
			suggestions = append(suggestions, suggestion{strings.TrimPrefix(value.Only, d.Quoted+" = ") + " ", format.Plural(value.DocumentCount, "document")})
		}
	}
	return suggestions, nil
}
