package export

import (
	"context"

	"github.com/fieldscore/fieldscore/internal/export/spreadsheet"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/metric"
)

type typeReport struct {
	Name          *string        `json:"name"`
	DocumentCount int64          `json:"documentCount"`
	Score         *float64       `json:"score"`
	Rating        *metric.Rating `json:"rating"`
	Healthy       bool           `json:"healthy"`
	Metrics       metrics        `json:"metrics"`
}

type classificationReport struct {
	DocumentCount int64             `json:"documentCount"`
	Correct       int64             `json:"correct"`
	Accuracy      float64           `json:"accuracy"`
	Types         []classifiedType  `json:"types"`
	Confusion     []confusionReport `json:"confusion"`
}

type classifiedType struct {
	Name      string   `json:"name"`
	Precision *float64 `json:"precision"`
	Recall    *float64 `json:"recall"`
	F1        *float64 `json:"f1"`
}

type confusionReport struct {
	Annotated     string  `json:"annotated"`
	Predicted     *string `json:"predicted"`
	DocumentCount int64   `json:"documentCount"`
}

// typesReport is empty for a run without document types.
type typesReport struct {
	DocumentTypes  []typeReport          `json:"documentTypes,omitempty"`
	Classification *classificationReport `json:"classification,omitempty"`
}

func (e *export) types(ctx context.Context) (r typesReport, err error) {
	types, err := e.analysis.Types(ctx)
	if err != nil {
		return r, err
	}
	for _, t := range types {
		s := &t.Summary
		report := typeReport{DocumentCount: s.Documents, Score: s.Score, Rating: metric.RateProject(s.Score), Healthy: s.Healthy(), Metrics: metrics(s.Counts)}
		if t.Name != "" {
			report.Name = &t.Name
		}
		r.DocumentTypes = append(r.DocumentTypes, report)
	}
	c, err := e.analysis.Classification(ctx)
	if c == nil {
		return r, err
	}
	r.Classification = &classificationReport{DocumentCount: c.DocumentCount(), Correct: c.Correct(), Accuracy: c.Accuracy()}
	for _, t := range c.Types {
		r.Classification.Types = append(r.Classification.Types, classifiedType{t.Name, t.Counts.Precision(), t.Counts.Recall(), t.Counts.F1()})
	}
	for _, cell := range c.Confusion {
		r.Classification.Confusion = append(r.Classification.Confusion, confusionReport{cell.Annotated, cell.Predicted, cell.DocumentCount})
	}
	return r, nil
}

func (s *summary) types(r typesReport) {
	if r.DocumentTypes != nil {
		s.section("Score by document type")
	}
	for _, t := range r.DocumentTypes {
		s.line(format.Key(t.Name), ratedCell(t.Score), "Of "+format.Plural(t.DocumentCount, "document")+".")
	}
	c := r.Classification
	if c == nil {
		return
	}
	s.section("Classification")
	s.line("Accuracy", spreadsheet.Decimal(&c.Accuracy), "Of "+format.Plural(c.DocumentCount, "document")+".")
	for _, t := range c.Types {
		s.line("F1 of "+t.Name, ratedCell(t.F1), "")
	}
}

// hasTypes reports whether a document of the run or its prediction has one.
func (e *export) hasTypes() bool { return e.run.Summary.Typed+e.run.Summary.Classified > 0 }
