package export

import (
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/go-faster/jx"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/value"
)

// report is the JSON export. Its keys are the names that GraphQL has for the same things.
type report struct {
	Node   string        `json:"node"`
	Run    runReport     `json:"run"`
	Fields []fieldReport `json:"fields"`
	Groups []groupReport `json:"groups"`
	typesReport
}

type runReport struct {
	Number            int             `json:"number"`
	Name              string          `json:"name"`
	Status            model.Status    `json:"status"`
	Error             string          `json:"error,omitempty"`
	Partial           bool            `json:"partial"`
	Version           int             `json:"version"`
	Model             string          `json:"model"`
	DatasetRevision   int             `json:"datasetRevision"`
	Subset            *model.Subset   `json:"subset"`
	Only              string          `json:"only,omitempty"`
	StartedAt         time.Time       `json:"startedAt"`
	DurationMs        *int64          `json:"durationMs"`
	Score             *float64        `json:"score"`
	SupportedScore    *float64        `json:"supportedScore"`
	Rating            *metric.Rating  `json:"rating"`
	ProjectRating     *metric.Rating  `json:"projectRating"`
	DocumentErrorRate *float64        `json:"documentErrorRate"`
	DocumentCount     int64           `json:"documentCount"`
	Metrics           *metrics        `json:"metrics"`
	Latency           *model.Latency  `json:"latency"`
	InputTokens       int64           `json:"inputTokens"`
	OutputTokens      int64           `json:"outputTokens"`
	Cost              *model.Cost     `json:"cost,omitempty"`
	Warnings          []warningReport `json:"warnings"`
	Notices           []string        `json:"notices"`
}

type warningReport struct {
	Code     score.Code      `json:"code"`
	Message  string          `json:"message"`
	Count    int64           `json:"count"`
	Examples []model.Example `json:"examples"`
}

type fieldReport struct {
	Path     string         `json:"path"`
	Type     value.Type     `json:"type"`
	Rating   *metric.Rating `json:"rating"`
	Warnings []string       `json:"warnings"`
	Metrics  metrics        `json:"metrics"`
}

type groupReport struct {
	Path    string           `json:"path"`
	Rating  *metric.Rating   `json:"rating"`
	Rows    map[string]int64 `json:"rows"`
	Metrics metrics          `json:"metrics"`
}

// metrics is written as every metric of the catalogue, in its order.
type metrics metric.Counts

func (c metrics) MarshalJSON() ([]byte, error) {
	var e jx.Encoder
	e.ObjStart()
	for _, m := range metric.All {
		e.FieldStart(m.Name)
		if v := m.Value(metric.Counts(c)); v != nil {
			e.Float64(*v)
		} else {
			e.Null()
		}
	}
	e.ObjEnd()
	return e.Bytes(), nil
}

func (e *export) report(ctx context.Context, w io.Writer) error {
	fields, err := e.fields(ctx)
	if err != nil {
		return err
	}
	groups, err := e.groups(ctx)
	if err != nil {
		return err
	}
	types, err := e.types(ctx)
	if err != nil {
		return err
	}
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(report{Node: e.node.Name, Run: e.runReport(), Fields: fields, Groups: groups, typesReport: types})
}

func (e *export) runReport() runReport {
	run := e.run
	summary := e.figures
	r := runReport{
		Number: run.Number, Name: run.Name, Status: run.Status, Error: run.Error, Partial: run.Status != model.Completed,
		Version: run.Version, Model: e.node.Version(run.Version).Definition.Model.Name,
		DatasetRevision: run.Dataset.Revision, Subset: run.Subset, Only: run.Only.String(), StartedAt: run.StartedAt.UTC(),
		DocumentCount: summary.Documents, InputTokens: summary.InputTokens, OutputTokens: summary.OutputTokens,
		Warnings: []warningReport{}, Notices: append([]string{}, run.Notices...),
	}
	if run.Status != model.Running {
		r.DurationMs = &run.DurationMs
	}
	if run.HasFigures() {
		r.Score = summary.Score
		r.Cost = summary.Spending.Cost(run.Prices)
		r.SupportedScore = summary.SupportedScore
		r.DocumentErrorRate = summary.DocumentErrorRate
		r.Rating, r.ProjectRating = metric.Rate(summary.Score), metric.RateProject(summary.Score)
		r.Metrics, r.Latency = new(metrics(summary.Counts)), summary.Latency
	}
	paths := run.Index.Whole().FieldPaths()
	for _, warning := range run.Warnings {
		r.Warnings = append(r.Warnings, warningReport{warning.Code, warning.Message(paths), warning.Count, warning.Examples})
	}
	return r
}

func (e *export) items(ctx context.Context, q query.ItemQuery) ([]query.Item, error) {
	if !e.run.HasFigures() {
		return nil, nil
	}
	q.Window = query.Everything
	pages, err := e.store.Items(ctx, query.Views{e.run}, q)
	if err != nil {
		return nil, err
	}
	return pages[e.run.ID].Items, nil
}

func (e *export) fields(ctx context.Context) ([]fieldReport, error) {
	items, err := e.items(ctx, query.ItemQuery{Filter: e.filter})
	fields := make([]fieldReport, len(items))
	for i, item := range items {
		field := e.run.Index.Field(item.ID)
		fields[i] = fieldReport{field.Path, field.Type, metric.Rate(item.Counts.F1()), item.Counts.Warnings(), metrics(item.Counts)}
	}
	return fields, err
}

func (e *export) groups(ctx context.Context) ([]groupReport, error) {
	items, err := e.items(ctx, query.ItemQuery{Groups: true})
	groups := make([]groupReport, len(items))
	for i, item := range items {
		group, rows := e.run.Index.Group(item.ID), item.Rows
		groups[i] = groupReport{Path: group.Path, Rating: metric.Rate(item.Counts.F1()), Metrics: metrics(item.Counts)}
		if group.Repeating {
			groups[i].Rows = map[string]int64{
				"annotated": rows.Annotated(), "predicted": rows.Predicted(), "missed": rows.Missed, "extra": rows.Extra, "exact": rows.Exact,
			}
		}
	}
	return groups, err
}
