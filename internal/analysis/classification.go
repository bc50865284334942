package analysis

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/stats"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Classification says how well a run tells the types of its documents apart. It counts each document's type as one
// value, so that the metrics, intervals and tests of values serve it.
type Classification struct {
	// all has the documents of every type, and Accuracy is its recall.
	all   []query.Alike
	Types []*TypeClassification
	// Confusion has the most frequent pairs first.
	Confusion []*Confusion
}

// TypeClassification is one type against all others.
type TypeClassification struct {
	Name   string
	Counts metric.Counts
	alikes []query.Alike
}

// Confusion is the documents that have one annotated and one predicted type.
type Confusion struct {
	Annotated string
	// Predicted is nil for none.
	Predicted     *string
	DocumentCount int64
	scope         *query.Scope
}

// Only returns the condition that selects them.
func (c *Confusion) Only() string { return c.only().String() }

func (c *Confusion) only() *metric.Filter {
	return metric.And(c.scope.OfType(query.DocumentType, c.Annotated), c.scope.OfType(query.PredictedType, *cmp.Or(c.Predicted, new(""))))
}

func classifies(r *Run) bool {
	return r.HasFigures() && r.Summary.Typed > 0 && r.Summary.Classified > 0
}

// Classification returns nil unless documents and predictions have types.
func (r *Run) Classification(ctx context.Context) (*Classification, error) {
	if !classifies(r) {
		return nil, nil
	}
	m, err := r.sample(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := r.reader.Confusions(ctx, m)
	if len(rows) == 0 {
		return nil, err
	}
	c := classify(rows, r.Index)
	scope := r.scope()
	for _, row := range rows {
		cell := &Confusion{Annotated: row.Annotated, DocumentCount: row.Documents, scope: scope}
		if row.After != "" {
			cell.Predicted = &row.After
		}
		c.Confusion = append(c.Confusion, cell)
	}
	slices.SortStableFunc(c.Confusion, func(a, b *Confusion) int { return cmp.Compare(b.DocumentCount, a.DocumentCount) })
	return c, nil
}

// classify lists the types that a document or the taxonomy has. Any other that was predicted is just an error.
func classify(rows []query.Confusion, ix *taxonomy.Index) *Classification {
	c := &Classification{}
	byName := map[string]*TypeClassification{}
	for _, row := range rows {
		byName[row.Annotated] = &TypeClassification{Name: row.Annotated}
	}
	for _, row := range rows {
		if taxonomy.Fold(row.Before) == taxonomy.Fold(row.Annotated) {
			row.Before = row.Annotated
		}
		row.Before = cmp.Or(taxonomy.TypeName(ix.Type(row.Before)), row.Before) // the baseline may have had another name for it
		c.all = append(c.all, query.Alike{Before: outcomeFor(row.Annotated, row.Annotated, row.Before), After: outcomeFor(row.Annotated, row.Annotated, row.After), Documents: row.Documents})
		for _, name := range slices.Compact(slices.Sorted(slices.Values([]string{row.Annotated, row.Before, row.After}))) {
			if byName[name] == nil && ix.Type(name) != nil {
				byName[name] = &TypeClassification{Name: name}
			}
			if t := byName[name]; t != nil {
				t.alikes = append(t.alikes, query.Alike{Before: outcomeFor(name, row.Annotated, row.Before), After: outcomeFor(name, row.Annotated, row.After), Documents: row.Documents})
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		byName[name].Counts = sumAfter(byName[name].alikes)
		c.Types = append(c.Types, byName[name])
	}
	return c
}

// outcomeFor returns what one document counts as for a type.
func outcomeFor(name, annotated, predicted string) (counts metric.Counts) {
	switch {
	case annotated == name && predicted == name:
		counts[score.Correct] = 1
	case annotated == name:
		counts[score.Missed] = 1
	case predicted == name:
		counts[score.Extra] = 1
	}
	return counts
}

func sumAfter(alikes []query.Alike) (sum metric.Counts) {
	for _, alike := range alikes {
		for i, count := range alike.After {
			sum[i] += alike.Documents * count
		}
	}
	return sum
}

// DocumentCount counts the documents that have a type.
func (c *Classification) DocumentCount() int64 { return sumAfter(c.all).AnnotatedValues() }

// Correct counts those whose type was predicted.
func (c *Classification) Correct() int64 { return sumAfter(c.all).CorrectValues() }

// Accuracy returns their share.
func (c *Classification) Accuracy() float64 { return *sumAfter(c.all).Recall() }

// Variability returns the interval of the accuracy.
func (c *Classification) Variability() *stats.Interval { return VariabilityOf(c.all, metric.Recall) }

// ClassificationChange is a run's classification beside its baseline's.
type ClassificationChange struct {
	Accuracy *Change
	Types    []*TypeChange
}

// TypeChange is how one type is told from the others in two runs.
type TypeChange struct {
	Name string
	Changes
}

// Classification returns nil unless the baseline predicts types and compared documents have them. A run that has
// stopped predicting them has got all of them wrong.
func (c *Comparison) Classification(ctx context.Context) (*ClassificationChange, error) {
	if c.Baseline.Summary.Classified == 0 || c.Run.Summary.Typed == 0 {
		return nil, nil
	}
	rows, err := c.Run.reader.Confusions(ctx, c.Sample)
	if len(rows) == 0 {
		return nil, err
	}
	both := classify(rows, c.Run.Index)
	changesOf := func(alikes []query.Alike) Changes {
		p := pair(alikes)
		return Changes{Now: p.After, Was: &p.Before, paired: p}
	}
	change := &ClassificationChange{Accuracy: changesOf(both.all).Of(metric.Recall)}
	change.Accuracy.Metric = nil
	for _, t := range both.Types {
		change.Types = append(change.Types, &TypeChange{t.Name, changesOf(t.alikes)})
	}
	return change, nil
}

// confusionDiagnoses names the types that are most often taken for others.
func (r *Run) confusionDiagnoses(ctx context.Context) (diagnoses []*Diagnosis, err error) {
	const (
		most      = 3
		fewest    = 2
		rareShare = 5
	)
	c, err := r.Classification(ctx)
	if c == nil {
		return nil, err
	}
	documents := map[string]int64{}
	for _, t := range c.Types {
		documents[t.Name] = t.Counts.AnnotatedValues()
	}
	for _, cell := range c.Confusion {
		all := documents[cell.Annotated]
		if cell.Predicted == nil || *cell.Predicted == cell.Annotated || cell.DocumentCount < fewest || 100*cell.DocumentCount < rareShare*all {
			continue
		}
		own, err := r.narrow(cell.only()).summary(ctx)
		if err != nil {
			return nil, err
		}
		diagnoses = append(diagnoses, &Diagnosis{
			Kind: TypesConfused, Only: new(cell.Only()), errors: own.Counts.TotalErrors(),
			Evidence: fmt.Sprintf("%s of the type %q were taken for %q. Their values have %s.",
				of(cell.DocumentCount, all, "document"), shorten(cell.Annotated), shorten(*cell.Predicted), format.Plural(own.Counts.TotalErrors(), "error")),
			Causes: "The two types look alike, the model knows one by another name, or the annotated types are wrong. A misclassified document is often asked for the wrong fields.",
			Advice: "Tell the classifier what sets the two apart. If they are one type, list one name among the aliases of the other.",
		})
		if len(diagnoses) == most {
			break
		}
	}
	return diagnoses, nil
}
