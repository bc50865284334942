package analysis

import (
	"context"
	"math"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// TypeResult is the documents of one type in a run.
type TypeResult struct {
	// Name is empty for the documents that have no type.
	Name string
	Only *metric.Filter
	// Summary has the figures that its score and health need.
	Summary model.Summary
}

// Types returns a result for each type of the run's taxonomy, after one for the documents without a type if there
// are any. A taxonomy without types gives none.
func (r *Run) Types(ctx context.Context) (results []*TypeResult, err error) {
	if len(r.Index.Whole().Types) == 0 || !r.HasFigures() {
		return nil, nil
	}
	totals, err := r.reader.TypeTotals(ctx, r.View)
	if err != nil {
		return nil, err
	}
	counts, err := r.totals(ctx, query.ByField)
	if err != nil {
		return nil, err
	}
	fields := map[*taxonomy.Group][]*taxonomy.Field{}
	for _, field := range r.Index.Fields {
		fields[field.Group.DocumentType()] = append(fields[field.Group.DocumentType()], field)
	}
	scope := r.scope()
	for _, documentType := range r.Index.Parts() {
		name := taxonomy.TypeName(documentType)
		total := totals[name]
		if documentType == nil && total.Documents == 0 {
			continue
		}
		score, _ := meanF1(fields[documentType], counts)
		summary := model.Summary{Documents: total.Documents, Counts: total.Counts, Score: orNil(roundedMean(score)), FieldWarnings: map[string]int64{}}
		for _, field := range fields[documentType] {
			for _, warning := range counts[field.ID].Warnings() {
				summary.FieldWarnings[warning]++
			}
		}
		results = append(results, &TypeResult{Name: name, Only: scope.OfType(query.DocumentType, name), Summary: summary})
	}
	return results, nil
}

// roundedMean drops the digits that the store drops from a run's score, so that both are rated alike.
func roundedMean(x float64) float64 { return math.Round(x*1e12) / 1e12 }

// sharedParts names each part of a taxonomy by the lowest id of its fields that another has too. A document whose
// parts in two runs have other names was not scored on the same fields.
func sharedParts(ix, other *taxonomy.Index) map[string]taxonomy.ID {
	parts := map[string]taxonomy.ID{}
	for _, documentType := range ix.Whole().Parts() {
		parts[taxonomy.TypeName(documentType)] = 0
	}
	for _, field := range ix.Whole().Fields {
		name := taxonomy.TypeName(field.Group.DocumentType())
		if other.Field(field.ID) != nil && (parts[name] == 0 || field.ID < parts[name]) {
			parts[name] = field.ID
		}
	}
	return parts
}
