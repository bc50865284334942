package web

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
)

type modelsPage struct {
	choices
	Level   string // run, version or model
	Figure  figure
	Figures figures
	// Against is what quality is drawn against, besides cost.
	Against           figure
	Entries           []standing
	Gaps              forestPlot
	ByCost, ByAgainst scatter
	FieldFigure       figure
	Fields            *heatMap
	Pager             *pager
	// SumsRuns says that the figure is a count, which the table of fields sums over an entry's runs.
	SumsRuns bool
	// Saved is set for the file that stands alone, and so has no links.
	Saved *time.Time
}

type standing struct {
	client.Standing
	Name, Detail string
	Documents    string // where they are listed
	Gap          forestRow
	GapText      string
	Spent        *float64 // the mean of what the page is drawn against
}

// Verdict says whether the gap to the leader is real.
func (s standing) Verdict() string {
	verdict := client.Value(s.Gap.Change.Verdict)
	words := map[client.Verdict]string{
		"":                              "Not tested",
		client.VerdictRegressed:         "Yes, behind",
		client.VerdictImproved:          "Yes, ahead on those documents",
		client.VerdictWithinVariability: "Could be chance",
		client.VerdictUnchanged:         "No gap",
	}
	return cmp.Or(words[verdict], format.Label(verdict))
}

// Drafted is the most documents that one of its runs scored against labels which its model helped to draft.
func (s standing) Drafted() (most int) {
	for _, run := range s.Runs {
		most = max(most, run.DraftedDocuments)
	}
	return most
}

// CostFrontier reports whether nothing is better for a lower cost.
func (s standing) CostFrontier() bool { return client.Value(s.Cheapest) }

// SpentFrontier is CostFrontier for what the page is drawn against.
func (s standing) SpentFrontier() bool { return client.Value(s.Least) }

func loadModels(v *view) (*modelsPage, error) {
	p := &modelsPage{Pager: v.pager("page", 30)}
	return p, p.load(v)
}

func loadSavedModels(v *view) (*modelsPage, error) {
	const allFields = 1 << 30
	p := &modelsPage{Pager: &pager{size: allFields}, Saved: new(time.Now())}
	err := p.load(v)
	for _, problem := range v.Problems { // the file would not say that a choice was left out
		err = fault.New(fault.BadInput, "%s", problem)
	}
	return p, err
}

// fileName makes the saved page a download.
func (p *modelsPage) fileName() string {
	if p.Saved == nil {
		return ""
	}
	return p.NodeName + "-models.html"
}

func (p *modelsPage) load(v *view) (err error) {
	p.choices, err = loadChoices(v)
	if err != nil || !p.HasRuns() {
		return err
	}
	p.Level = cmp.Or(v.Here.Get("by"), "model")
	p.Figures = metricFigures(p.metrics)
	key := cmp.Or(v.Here.Get("metric"), scoreFigure.Key)
	var known bool
	p.Figure, known = p.Figures.find(key)
	if !known {
		return fault.New(fault.BadInput, "there is no metric %.100q", key)
	}
	p.Against = measureFigure("latency", "")
	node, err := client.NodeOf(client.ModelsPage(v.ctx, v, v.NodeName, p.Chosen, client.Enum[client.LeaderboardLevel](p.Level),
		client.Optional(p.Figure.Metric), v.Here.text("only"), v.Here.text("against"), true, true, false))
	if err != nil {
		return p.refuse(err)
	}
	if against := v.Here.text("against"); against != nil && v.Problems["against"] == "" {
		p.Against = measureFigure(*against, "")
	}
	p.SumsRuns = !p.Figure.Rate && slices.ContainsFunc(node.Leaderboard.Entries, func(e client.Standing) bool { return len(e.Runs) > 1 })
	gaps := make([]forestRow, len(node.Leaderboard.Entries))
	for i, entry := range node.Leaderboard.Entries {
		gaps[i].Change = client.Value(entry.Gap)
	}
	p.Gaps = newForestPlot(gaps)
	for i, entry := range node.Leaderboard.Entries {
		p.Entries = append(p.Entries, p.newStanding(entry, node.Leaderboard.Entries, p.Gaps.Rows[i]))
	}
	p.ByCost = p.newScatter("Mean cost of a document", measureFigure("cost", ""), func(s standing) (*float64, *bool) {
		return new(client.Value(s.Row.Cost).Mean), s.Cheapest
	})
	axisLabel := p.Against.Label
	if p.Against.Key == "latency" {
		axisLabel += ", ms"
	}
	p.ByAgainst = p.newScatter(axisLabel, p.Against, func(s standing) (*float64, *bool) { return s.Spent, s.Least })
	p.addFields(node.Leaderboard)
	return nil
}

// documents returns the address that lists the documents of a condition, or "" in the saved file.
func (p *modelsPage) documents(entries []client.Standing, only string) string {
	if p.Saved != nil {
		return ""
	}
	var runs []int
	for _, entry := range entries {
		for _, run := range entry.Runs {
			runs = append(runs, run.Number)
		}
	}
	slices.Sort(runs)
	return p.Here.Node("/explore/documents", "only", only, "metric", p.Here.Get("metric")).withRuns(runs).String()
}

func (p *modelsPage) newStanding(entry client.Standing, all []client.Standing, gap forestRow) standing {
	s := standing{Standing: entry, Name: entry.Key, Gap: gap, Documents: p.documents(all, entry.Row.Only)}
	s.GapText = format.CountDelta(gap.Change.Delta)
	if p.Figure.Rate {
		s.GapText = format.Delta(gap.Change.Delta)
	}
	latest := entry.Runs[len(entry.Runs)-1]
	if p.Level != "model" {
		s.Name = format.Capital(p.Level) + " " + entry.Key
		s.Detail = latest.Model
	}
	if entry.Row.Measure != nil {
		s.Spent = &entry.Row.Measure.Mean
	}
	return s
}

// scatter draws the entries against an expense, with a line through those that none beats for less.
type scatter struct {
	Chart *lineChart
	// Unknown names the entries that lack a figure.
	Unknown []string
}

func (p *modelsPage) newScatter(label string, expense figure, of func(standing) (mean *float64, onFrontier *bool)) (drawn scatter) {
	frontier := series{Name: "Frontier: nothing is better for less"}
	beaten := series{Name: "Beaten", Loose: true}
	low := 0.0
	high := 0.0
	for _, s := range p.Entries {
		mean, onFrontier := of(s)
		if onFrontier == nil {
			drawn.Unknown = append(drawn.Unknown, s.Name)
			continue
		}
		low = min(low, *mean)
		high = max(high, *mean)
		title := fmt.Sprintf("%s: %s %s; %s %s", format.Clip(80, s.Name), p.Figure.Label, p.Figure.Text(s.Value), strings.ToLower(expense.Label), expense.Text(mean))
		at := point{X: *mean, Y: s.Value, Label: format.Clip(24, s.Name), Title: title, Link: s.Documents}
		if *onFrontier {
			frontier.Points = append(frontier.Points, at)
		} else {
			beaten.Points = append(beaten.Points, at)
		}
	}
	x := axisFromZero(low, high)
	drawn.Chart = newChart(p.Figure.Label+" against "+expense.Key, label, x, x.ticks(), p.Figure.axis, frontier, beaten)
	return drawn
}

// addFields draws fields against entries, those with most errors first.
func (p *modelsPage) addFields(board client.Standings) {
	p.FieldFigure = metricFigure(p.metrics.Metric(cmp.Or(string(p.Figure.Metric), "f1")))
	errors := map[string]int{}
	for _, field := range board.Fields {
		for _, m := range field.Metrics {
			errors[field.Path] += client.Value(m).TotalErrors
		}
	}
	fields := slices.DeleteFunc(board.Fields, func(field client.StandingField) bool {
		return !slices.ContainsFunc(field.Metrics, func(m *client.Metrics) bool { return countValues(client.Value(m)) > 0 })
	})
	slices.SortStableFunc(fields, func(a, b client.StandingField) int { return errors[b.Path] - errors[a.Path] })
	fields = cut(p.Pager, fields)
	var paths, names []key
	for _, field := range fields {
		paths = append(paths, key{Text: field.Path})
	}
	for _, s := range p.Entries {
		names = append(names, key{Text: s.Name})
	}
	p.Fields = newHeatMap("field", p.Level, paths, names)
	for down, field := range fields {
		for across, m := range field.Metrics {
			if m == nil {
				continue
			}
			p.Fields.Rows[down].Cells[across] = &heatCell{
				Title: format.Plural(m.TotalErrors, "error") + ", " + format.Plural(m.AnnotatedValues, "annotated value"),
				To:    p.documents(board.Entries, both(board.Entries[across].Row.Only, oneOf("field", field.Path))),
				value: m.Of(p.FieldFigure.Name),
			}
		}
	}
	p.Fields.shade(p.FieldFigure)
}

// Expenses lists the numbers of an extraction that quality can be drawn against.
func (p *modelsPage) Expenses() (names []string) {
	for _, d := range p.Node.Dimensions {
		if d.Kind == client.DimensionKindNumber && d.Of == client.DimensionSubjectResult && d.Name != "cost" && !strings.HasPrefix(d.Name, "predicted.") {
			names = append(names, d.Name)
		}
	}
	if !slices.Contains(names, p.Against.Key) {
		names = append(names, p.Against.Key)
	}
	return names
}

// modelPrices are as a form shows them: empty for a model that has none.
type modelPrices struct{ Model, Input, Output string }

// Prices lists the models of the latest runs, and any other that has prices.
func (p *modelsPage) Prices() (all []modelPrices) {
	for _, given := range p.Node.Prices {
		all = append(all, modelPrices{given.Model, strconv.FormatFloat(given.Input, 'f', -1, 64), strconv.FormatFloat(given.Output, 'f', -1, 64)})
	}
	for _, run := range p.Node.Runs.Items {
		if !slices.ContainsFunc(all, func(m modelPrices) bool { return m.Model == run.Model }) {
			all = append(all, modelPrices{Model: run.Model})
		}
	}
	slices.SortFunc(all, func(a, b modelPrices) int { return cmp.Compare(a.Model, b.Model) })
	return all
}

func setPrices(f form) (reply, error) {
	model := f.Get("model")
	if f.text("input") == nil && f.text("output") == nil {
		_, err := client.SetPrices(f.ctx, f.api, f.node, model, nil)
		return say("%s has no prices now.", model), err
	}
	input, inputErr := strconv.ParseFloat(f.Get("input"), 64)
	output, outputErr := strconv.ParseFloat(f.Get("output"), 64)
	if inputErr != nil || outputErr != nil {
		return reply{}, fault.New(fault.BadInput, "give both prices as numbers, or leave both empty to take them away")
	}
	_, err := client.SetPrices(f.ctx, f.api, f.node, model, &client.PricesInput{Input: input, Output: output})
	return say("The prices of %s were saved. They serve all of its runs.", model), err
}
