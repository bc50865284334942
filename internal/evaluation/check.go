package evaluation

import (
	"context"
	"iter"
	"sync"

	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Check is all that one call of CheckRecords takes.
type Check struct {
	Records     Records
	Predictions bool
	Taxonomy    *TaxonomyFile
	Node        *string
}

// Report says what an input was read as.
type Report struct {
	Form          string
	DocumentCount int64
	SampleIDs     []string
	Index         *taxonomy.Index
	Fields        []FieldCount
	Notices       []string
	Warnings      model.Warnings
}

// FieldCount is how many values an input has of a field, with the first of them.
type FieldCount struct {
	Field   *taxonomy.Field
	Values  int64
	Example string
	at      int // the document of the example
}

// CheckRecords reads an input as a commit would, and stores nothing.
func (s *Service) CheckRecords(ctx context.Context, c Check) (*Report, error) {
	defer s.DiscardUpload(c.Records.Upload)
	d := &nodeEdit{Node: model.Node{State: emptyState()}}
	if c.Node != nil {
		node, err := s.Node(ctx, *c.Node)
		if err != nil {
			return nil, err
		}
		d.State = node.State
		d.InfersTaxonomy = d.InfersTaxonomy && !c.Predictions
	}
	if err := s.giveTaxonomy(d, c.Taxonomy); err != nil {
		return nil, err
	}
	role := input.Annotations
	if c.Predictions {
		role = input.Predictions
	}
	c.Records.alone = true
	in, _, err := s.loadAndFit(ctx, d, c.Records, role, &meter{}, fitting{})
	if err != nil {
		return nil, err
	}
	defer in.close()
	if c.Predictions && !d.InfersTaxonomy {
		if err := (&scoring{service: s, index: d.Definition.Index}).checkFields(ctx, in); err != nil {
			return nil, err
		}
	}
	report := &Report{Form: in.Form(), DocumentCount: int64(in.Len()), Index: d.Definition.Index, Notices: in.Notices()}
	for i := range min(in.Len(), 5) {
		report.SampleIDs = append(report.SampleIDs, in.ID(i))
	}
	return report, s.survey(ctx, in, role, report)
}

// survey counts an input's values by scoring each document against nothing.
func (s *Service) survey(ctx context.Context, in *loaded, role input.Role, report *Report) error {
	counts := map[taxonomy.ID]*FieldCount{}
	report.Fields = make([]FieldCount, len(report.Index.Fields))
	for i, field := range report.Index.Fields {
		report.Fields[i].Field = field
		counts[field.ID] = &report.Fields[i]
	}
	var mu sync.Mutex
	return spread(ctx, in.spread(in.Len()), func(ctx context.Context, chunks iter.Seq[[]int]) error {
		scorer := s.newScorer(report.Index)
		var r record.Record
		reader := in.Reader()
		for chunk := range chunks {
			for _, i := range chunk {
				if _, err := reader.Read(i, &r); err != nil {
					return err
				}
				if err := report.Index.CheckType(r.ID, in.statedType(&r)); err != nil && role == input.Annotations && r.Values != nil {
					return err
				}
				documentType := in.typeIn(report.Index, &r)
				document := score.Document{Type: documentType, Annotated: r.Values}
				if role == input.Predictions {
					document = score.Document{Type: documentType, Predicted: r.Values}
				}
				result, err := scorer.Score(ctx, document)
				if err != nil {
					return err
				}
				mu.Lock()
				for _, o := range result.Outcomes {
					if o.Kind == score.Extra {
						counts[o.Field].add(i, o.Predicted)
					} else if len(o.Annotated) > 0 {
						counts[o.Field].add(i, o.Annotated)
					}
				}
				report.warn(&r, result.Notes)
				mu.Unlock()
			}
		}
		return nil
	})
}

// add counts a value of the document at a position.
func (c *FieldCount) add(position int, value []byte) {
	c.Values++
	if c.Values == 1 || position < c.at {
		c.Example = string(value)
		c.at = position
	}
}

func (r *Report) warn(of *record.Record, notes []score.Note) {
	for _, note := range notes {
		r.Warnings.Note(of.ID, note)
	}
	if of.Error != "" {
		r.Warnings.Note(of.ID, score.Note{Code: score.FailedExtraction, Detail: of.Error})
	}
}
