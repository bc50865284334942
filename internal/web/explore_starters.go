package web

import (
	"regexp"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
)

// starter is a question that a link asks.
type starter struct {
	Text, Hint string
	To         link
}

// sender matches the names of fields that say who a document is from.
var sender = regexp.MustCompile(`(?i)^annotated\.(.*\.)?(vendor|supplier|seller|merchant|issuer|sender|company)([._ ]?name)?$`)

// plainName is a dimension's name without its family, for a sentence.
func plainName(d client.NamedDimension) string {
	if match := sender.FindStringSubmatch(d.Name); match != nil {
		return match[2]
	}
	_, name, _ := strings.Cut(d.Name, ".")
	return name
}

// starters returns good first questions for a node.
func starters(explore link, node *client.Choices) (all []starter) {
	ask := func(text, hint string, to link, by ...string) {
		all = append(all, starter{text, hint, to.withAll("by", by)})
	}
	first := func(most int, fits func(client.NamedDimension) bool) []client.NamedDimension {
		found := slices.DeleteFunc(slices.Clone(node.Dimensions), func(d client.NamedDimension) bool { return !fits(d) })
		return found[:min(len(found), most)]
	}
	described := func(kind client.DimensionKind) func(client.NamedDimension) bool {
		return func(d client.NamedDimension) bool {
			return d.Kind == kind && (strings.HasPrefix(d.Name, "tag.") || strings.HasPrefix(d.Name, "metadata."))
		}
	}
	if len(node.Definition.Taxonomy.DocumentTypes) > 0 {
		ask("Which document type does worst?", "The score by document type", explore.Set("metric", scoreFigure.Key), "document type")
		ask("Which fields fail in every type?", "F1 by field name, pooled across types", explore, "field name")
	}
	if node.Health != nil && node.Health.Run.Classification != nil {
		ask("Which types are taken for which?", "Documents by annotated and predicted type", explore.Set("metric", documentsFigure.Key), "document type", "predicted type")
	}
	senders := first(1, func(d client.NamedDimension) bool { return sender.MatchString(d.Name) })
	kinds := first(2, described(client.DimensionKindText))
	for _, d := range slices.Concat(senders, kinds) {
		ask("Which "+plainName(d)+" does worst?", "F1 by "+d.Name, explore, d.Quoted)
	}
	for _, d := range first(1, described(client.DimensionKindNumber)) {
		ask("Does F1 depend on "+plainName(d)+"?", "F1 along "+d.Name, explore, d.Quoted)
		ask("Which documents have "+plainName(d)+" above 5?", "Those that meet a condition", explore.at("/explore/documents").Set("only", d.Quoted+" > 5"))
	}
	for _, d := range first(1, func(d client.NamedDimension) bool { return d.Kind == client.DimensionKindDate }) {
		ask("Does F1 change over time?", "By the month of "+d.Name, explore, "month("+d.Quoted+")")
	}
	for _, d := range kinds[:min(len(kinds), 1)] {
		ask("What does each "+plainName(d)+" cost?", "The mean cost of a document, by model", explore.Set("metric", "cost"), d.Quoted, "model")
		ask("Which fields fail for which "+plainName(d)+"?", "A heat map of F1", explore, "field", d.Quoted)
	}
	wrong := explore.Set("only", "outcome = incorrect")
	ask("Why is each field wrong?", "Incorrect values by field and reason", wrong.Set("metric", valuesFigure.Key), "field", "reason")
	ask("What is confused with what?", "A confusion matrix; add a field to its condition", wrong.Set("metric", valuesFigure.Key), "annotated", "predicted")
	ask("Does the model tire in long tables?", "Recall by the position of the row", explore.Set("metric", "recall"), "bins(row, 2, 5, 10, 20, 50)")
	ask("Which wrong values contain a word?", "Type the word into the condition",
		wrong.at("/explore/values").Narrow(`predicted contains "a"`))
	return all
}
