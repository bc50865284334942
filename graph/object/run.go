package object

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

// Run is a run, perhaps narrowed to some documents. Sibling runs are all narrowed alike, and if at all are of one node.
type Run struct {
	query.View
	Node     *ExtractNode
	siblings *siblings[*Run]
}

func (n *ExtractNode) newRun(run *model.Run) *Run {
	return &Run{View: query.ViewOf(n.Node, run), Node: n}
}

func linkRuns(runs []*Run) []*Run {
	return linkSiblings(runs, func(r *Run, list *siblings[*Run]) { r.siblings = list })
}

// relatedRuns returns the runs that pick gives for one member of a list, leaving out nil ones. Those of all
// members become siblings.
func relatedRuns[T comparable](list *siblings[T], member T, key []any, pick func(T) (*ExtractNode, []*model.Run)) []*Run {
	byMember, _ := shared(list, key, func(members []T) (map[T][]*Run, error) {
		byMember := map[T][]*Run{}
		var all []*Run
		for _, member := range members {
			node, runs := pick(member)
			for _, run := range runs {
				if run != nil {
					object := node.newRun(run)
					byMember[member], all = append(byMember[member], object), append(all, object)
				}
			}
		}
		linkRuns(all)
		return byMember, nil
	})
	return byMember[member]
}

func only[T any](list []*T) *T {
	if len(list) == 0 {
		return nil
	}
	return list[0]
}

func (r *Run) reader() *query.Reader { return r.Node.service.Store.Reader }

// loadForSiblings loads something for each sibling that has figures, and returns this run's: the zero value if
// it has none.
func loadForSiblings[V any](r *Run, key []any, load func(query.Views) (map[uint32]V, error)) (V, error) {
	byRun, err := shared(r.siblings, key, func(runs []*Run) (map[uint32]V, error) {
		var views query.Views
		listed := map[uint32]bool{}
		for _, run := range runs {
			if run.HasFigures() && !listed[run.Run.ID] {
				views = append(views, run.View)
				listed[run.Run.ID] = true
			}
		}
		return load(views)
	})
	return byRun[r.Run.ID], err
}

// ID is unique on the server. It tells narrowings apart, since clients merge objects that have one id.
func (r *Run) ID() string {
	id := strconv.FormatUint(uint64(r.Run.ID), 10)
	if r.Only == nil {
		return id
	}
	return fmt.Sprintf("%s-%x", id, xxh3.HashString(r.Only.String()))
}

// Error says why it failed.
func (r *Run) Error() *string { return nonEmpty(r.Run.Error) }

// Version returns the version that it evaluates.
func (r *Run) Version() *Version { return r.Node.VersionAt(r.Run.Version) }

// MatchesCurrent reports whether that version's definition is the node's.
func (r *Run) MatchesCurrent() bool { return r.Node.CurrentVersion == r.Run.Version }

// Previous returns the completed run before it, or nil.
func (r *Run) Previous() *Run {
	return only(relatedRuns(r.siblings, r, []any{"previous"}, func(r *Run) (*ExtractNode, []*model.Run) {
		return r.Node, []*model.Run{r.Node.PreviousRun(r.Run)}
	}))
}

// DatasetRevision returns the revision that it is pinned to.
func (r *Run) DatasetRevision() int { return r.Dataset.Revision }

// DurationMs is nil while it runs.
func (r *Run) DurationMs() *int64 {
	if r.Status == model.Running {
		return nil
	}
	return &r.Run.DurationMs
}

// Progress says how many documents are scored.
func (r *Run) Progress() *model.Progress { return r.Node.service.Progress(r.Run) }

// Partial reports whether it has not completed.
func (r *Run) Partial() bool { return r.Status != model.Completed }

// Warnings lists what was not scored, or may have been misread.
func (r *Run) Warnings() []*Warning { return newWarnings(r.Run.Warnings, r.Index) }

// ExportURL returns where the run can be fetched, however this object is narrowed.
func (r *Run) ExportURL(format RunExportFormat, only *string) string {
	parameters := url.Values{"run": {strconv.Itoa(r.Number)}}
	setGiven(parameters, "only", Or(only))
	return r.Node.exportURL(string(format), parameters)
}

// Model returns the name of its model, or its own.
func (r *Run) Model() string { return r.Node.ModelOf(r.Run) }

func (r *Run) scope() *query.Scope { return r.Node.scopeOf(query.Views{r.View}) }

// Narrow returns the run with fewer documents or values.
func (r *Run) Narrow(ctx context.Context, tags, documentIDs []string, only *string, onlyWhere *metric.Typed) (*Run, error) {
	choice := query.Choice{Only: only, OnlyWhere: onlyWhere, Tags: tags, IDs: documentIDs}
	narrowed, err := shared(r.siblings, []any{"narrow", choice, r.Node.Node.ID}, func(runs []*Run) (map[*Run]*Run, error) {
		runs = slices.DeleteFunc(slices.Clone(runs), func(other *Run) bool { return other.Dataset.Node != r.Dataset.Node })
		views := query.Views(each(runs, func(r *Run) query.View { return r.View }))
		condition, err := r.Node.scopeOf(views).Only(ctx, choice)
		if err != nil {
			return nil, err
		}
		narrowed := map[*Run]*Run{}
		for i, run := range r.Node.runsOf(views.Narrow(condition)) {
			narrowed[runs[i]] = run
		}
		return narrowed, nil
	})
	return narrowed[r], err
}

// summary returns the run's figures. Those of an unfinished run with too few documents are left out.
func (r *Run) summary(ctx context.Context) (*model.Summary, error) {
	switch {
	case !r.HasFigures():
		return &model.Summary{Documents: r.Summary.Documents, InputTokens: r.Summary.InputTokens, OutputTokens: r.Summary.OutputTokens}, nil
	case r.Only == nil:
		return &r.Summary, nil
	}
	return loadForSiblings(r, []any{"summary"}, func(v query.Views) (map[uint32]*model.Summary, error) { return r.reader().Summaries(ctx, v) })
}

func figure[T any](ctx context.Context, r *Run, pick func(*model.Summary) T) (value T, err error) {
	summary, err := r.summary(ctx)
	if err != nil {
		return value, err
	}
	return pick(summary), nil
}

// Score returns the mean F1 of its fields.
func (r *Run) Score(ctx context.Context) (*float64, error) {
	return figure(ctx, r, func(s *model.Summary) *float64 { return s.Score })
}

// SupportedScore returns the mean F1 of its fields with enough values.
func (r *Run) SupportedScore(ctx context.Context) (*float64, error) {
	return figure(ctx, r, func(s *model.Summary) *float64 { return s.SupportedScore })
}

// Rating rates the score as a field's F1.
func (r *Run) Rating(ctx context.Context) (*metric.Rating, error) {
	return figure(ctx, r, func(s *model.Summary) *metric.Rating { return metric.Rate(s.Score) })
}

// ProjectRating rates the score on the scale of projects.
func (r *Run) ProjectRating(ctx context.Context) (*metric.Rating, error) {
	return figure(ctx, r, func(s *model.Summary) *metric.Rating { return metric.RateProject(s.Score) })
}

// DocumentErrorRate returns the mean error rate of its documents.
func (r *Run) DocumentErrorRate(ctx context.Context) (*float64, error) {
	return figure(ctx, r, func(s *model.Summary) *float64 { return s.DocumentErrorRate })
}

// DocumentCount counts the scored documents.
func (r *Run) DocumentCount(ctx context.Context) (int64, error) {
	return figure(ctx, r, func(s *model.Summary) int64 { return s.Documents })
}

// Metrics pools all its values.
func (r *Run) Metrics(ctx context.Context) (*metric.Counts, error) {
	if !r.HasFigures() {
		return nil, nil
	}
	return figure(ctx, r, func(s *model.Summary) *metric.Counts { return &s.Counts })
}

// Latency describes how long extractions took.
func (r *Run) Latency(ctx context.Context) (*model.Latency, error) {
	return figure(ctx, r, func(s *model.Summary) *model.Latency { return s.Latency })
}

// InputTokens counts the tokens sent to the model.
func (r *Run) InputTokens(ctx context.Context) (int64, error) {
	return figure(ctx, r, func(s *model.Summary) int64 { return s.InputTokens })
}

// OutputTokens counts the tokens that the model produced.
func (r *Run) OutputTokens(ctx context.Context) (int64, error) {
	return figure(ctx, r, func(s *model.Summary) int64 { return s.OutputTokens })
}

// Cost returns what its extractions cost.
func (r *Run) Cost(ctx context.Context) (*model.Cost, error) {
	return figure(ctx, r, func(s *model.Summary) *model.Cost { return s.Spending.Cost(r.Prices) })
}
