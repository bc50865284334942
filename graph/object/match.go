package object

import (
	"cmp"
	"context"
	"slices"

	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// Match is how a correct value matched.
type Match string

// MatchCount is how many correct values matched in one way.
type MatchCount struct {
	Match Match
	Count int64
}

// Matches says how the run's correct values matched.
func (r *Run) Matches(ctx context.Context) ([]MatchCount, error) { return r.matchesOf(ctx, 0) }

// Matches says how the field's correct values matched.
func (f *FieldResult) Matches(ctx context.Context) ([]MatchCount, error) {
	return f.run.matchesOf(ctx, f.ID)
}

func (r *Run) matchesOf(ctx context.Context, field taxonomy.ID) (list []MatchCount, err error) {
	if !r.HasFigures() {
		return nil, nil
	}
	byField, err := r.reader().CountMatches(ctx, r.View)
	for match, count := range byField[field] {
		if value.Match(match) != value.MatchNone && count > 0 {
			list = append(list, MatchCount{Match(value.MatchNames[match]), count})
		}
	}
	slices.SortStableFunc(list, func(a, b MatchCount) int { return cmp.Compare(b.Count, a.Count) })
	return list, err
}
