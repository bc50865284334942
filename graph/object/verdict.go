package object

import (
	"context"
	"encoding/json"

	"github.com/fieldscore/fieldscore/internal/evaluation"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// JudgeVerdict is what a judge said of two values.
type JudgeVerdict struct {
	VerdictID                    string
	Field                        *taxonomy.Field
	Annotated, Predicted, Reason string
	Same, Overruled              bool
	OverruledBy                  *string
}

// JudgeVerdictPage is a page of verdicts.
type JudgeVerdictPage struct{ Page[*JudgeVerdict] }

// VerdictOf returns one with what a person has made of it.
func (n *ExtractNode) VerdictOf(v model.Verdict, ix *taxonomy.Index) *JudgeVerdict {
	overruling, overruled := n.Overrulings[v.Pair.String()]
	return &JudgeVerdict{
		VerdictID: v.Pair.String(), Field: ix.Field(v.Field), Annotated: v.Annotated, Predicted: v.Predicted, Reason: v.Reason,
		Same: v.Same, Overruled: overruled, OverruledBy: nonEmpty(overruling.Author),
	}
}

// Verdicts lists those on its predictions.
func (r *Run) Verdicts(ctx context.Context, same *bool, first int, after *string, offset *int64) (*JudgeVerdictPage, error) {
	w, err := Window(first, after, offset)
	if err != nil {
		return nil, err
	}
	page, err := r.reader().Verdicts(ctx, []*model.Run{r.Run}, query.VerdictQuery{Same: same, Window: w})
	if err != nil {
		return nil, err
	}
	return &JudgeVerdictPage{pageOf(page, func(verdicts []model.Verdict) []*JudgeVerdict {
		return each(verdicts, func(v model.Verdict) *JudgeVerdict { return r.Node.VerdictOf(v, r.Node.Index(r.Run)) })
	})}, nil
}

// AwaitsJudges reports whether it lacks only verdicts.
func (r *Run) AwaitsJudges() bool { return r.Judging.Open }

// JudgeUsage is what a run's judges took.
type JudgeUsage struct {
	Asked, InputTokens, OutputTokens int64
	Outdated                         bool
}

// JudgeUsage is nil for a run that has no verdicts.
func (r *Run) JudgeUsage() *JudgeUsage {
	j := r.Judging
	if len(j.Batches) == 0 {
		return nil
	}
	return &JudgeUsage{j.Asked, j.InputTokens, j.OutputTokens, r.Status == model.Completed && j.Overrulings != r.Node.Overruled}
}

// RunPreview is what a run of an extractor would ask.
type RunPreview struct {
	*evaluation.Preview
	Request json.RawMessage
}

// PreviewRun returns what startRun would send.
func (n *ExtractNode) PreviewRun(ctx context.Context, extractor *string, options *evaluation.RunOptions, id *string) (*RunPreview, error) {
	p, err := n.service.PreviewRun(ctx, n.Node, extractor, Or(options), id)
	if err != nil {
		return nil, err
	}
	return &RunPreview{p, p.Body}, nil
}
