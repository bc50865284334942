// Package metric defines each metric once, as a sum of base counts or a ratio of two such sums. Its value in Go
// and its expression in SQL both come from that definition. The filter language is here too.
package metric

import (
	"fmt"
	"strings"
)

// The base counts, as indexes into Counts and Sum.
const (
	correct = iota
	correctMissing
	incorrect
	missed
	extra
	asMissing
	documentsWithErrors
	annotatedDocuments
	baseCounts
)

// Columns names the SQL column of each base count. Every roll-up has all of them.
var Columns = [baseCounts]string{
	"correct", "correct_missing", "incorrect", "missed", "extra", "as_missing", "documents_with_errors", "annotated_documents",
}

// Counts holds the base counts of a set of outcomes, in the order of Columns.
type Counts [baseCounts]int64

// Add returns the counts of both sets. Document counts add up only if the sets share no document.
func (c Counts) Add(other Counts) Counts {
	c.Include(&other)
	return c
}

// Sum is a weight for each base count.
type Sum [baseCounts]int64

// Of returns the weighted sum of the counts.
func (s Sum) Of(c Counts) (total int64) {
	for i, weight := range s {
		total += weight * c[i]
	}
	return total
}

// SQL returns the sum as an expression over Columns, each with the prefix.
func (s Sum) SQL(prefix string) string {
	var terms []string
	for i, weight := range s {
		switch weight {
		case 0:
		case 1:
			terms = append(terms, prefix+Columns[i])
		default:
			terms = append(terms, fmt.Sprintf("%d * %s%s", weight, prefix, Columns[i]))
		}
	}
	return "(" + strings.Join(terms, " + ") + ")"
}
