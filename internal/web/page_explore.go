package web

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
)

const (
	exploredPerPage = 50
	// mostCharted is the API's largest page.
	mostCharted   = 1000
	mostGroupings = 4
	// mostRunsByDefault are broken down by run, version or model when none is chosen.
	mostRunsByDefault = 20
)

// question is what the three tabs of Explore share.
type question struct {
	choices
	Figure  figure
	Figures figures
	// Runs are those that are counted.
	Runs  []int
	Pager *pager

	by []grouping
}

func loadQuestion(v *view) (question, error) {
	c, err := loadChoices(v)
	q := question{choices: c, Runs: c.Chosen, Pager: v.pager("page", exploredPerPage)}
	if err != nil {
		return q, err
	}
	q.Figures = append(metricFigures(c.metrics), perfectFigure, documentsFigure, valuesFigure)
	for _, d := range c.Node.Dimensions {
		if d.Kind == client.DimensionKindNumber && d.Of != client.DimensionSubjectRun {
			q.Figures = append(q.Figures, measureFigure(d.Name, v.Here.Get("statistic")))
		}
	}
	key := cmp.Or(v.Here.Get("metric"), "f1")
	if _, found := q.Figures.find(key); !found { // the API will say what is wrong with it
		q.Figures = append(q.Figures, measureFigure(key, v.Here.Get("statistic")))
	}
	q.Figure, _ = q.Figures.find(key)
	for _, text := range v.Here.All("by") {
		if strings.TrimSpace(text) != "" {
			q.by = append(q.by, newGrouping(text, c.Node.Dimensions))
		}
	}
	switch {
	case q.Runs != nil:
	case slices.ContainsFunc(q.by, grouping.ofRuns):
		q.Runs = c.latestFull(mostRunsByDefault)
	default:
		q.Runs = c.latestFull(1)
	}
	if q.Runs == nil && q.HasRuns() { // all are subsets
		q.Runs = []int{c.Node.Runs.Items[0].Number}
	}
	slices.Sort(q.Runs)
	return q, nil
}

// Boxes returns the texts of the form's boxes for dimensions, with one to spare.
func (q question) Boxes() []string {
	boxes := q.Here.All("by")
	for spare := max(1, 2-len(boxes)); spare > 0 && len(boxes) < mostGroupings; spare-- {
		boxes = append(boxes, "")
	}
	return boxes
}

// Statistics lists the ways to sum up a measure.
func (question) Statistics() []statistic { return statistics }

// Tab leads to another tab of the same question, and keeps to its runs when a newer one completes.
func (q question) Tab(path string) link {
	return q.Here.keep(path, "node", "by", "metric", "statistic", "only", "baseline").withRuns(q.Runs)
}

type explorePage struct {
	question
	Starters []starter
	// Headings are those of the keys.
	Headings []heading
	Rows     []exploredRow
	// Tested is the metric whose changes are shown.
	Tested                client.MetricDefinition
	HasInterval, Compared bool
	Scale                 []tick
	Charts                exploreCharts
	Export                string

	sort string
}

// heading is that of a column, which may sort the table.
type heading struct {
	Label, Sorted string
	Sort          *link
}

type exploredRow struct {
	client.ExploredRow
	Value *float64
	Bar   *intervalBar
	Arrow *arrow
	// To is where its marks lead.
	To, Documents, Values link
	ValueCount            int
}

func loadExplore(v *view) (*explorePage, error) {
	q, err := loadQuestion(v)
	p := &explorePage{question: q}
	if err != nil || !q.HasRuns() {
		return p, err
	}
	if q.by == nil && v.Here.Get("metric")+v.Here.Get("only") == "" {
		p.Starters = starters(v.Here.Node("/explore").withRuns(q.Chosen), q.Node)
		return p, nil
	}
	p.keepRunsApart()
	if !p.chartable() || p.Figure.Category == valuesFigure.Category && len(p.by) == 2 {
		p.sort = p.Figure.worstFirst()
	}
	return p, p.refuse(p.load())
}

// loadExploredDocuments lists the documents that a question counts, as its breakdown by document.
func loadExploredDocuments(v *view) (*explorePage, error) {
	q, err := loadQuestion(v)
	p := &explorePage{question: q}
	if err != nil || !q.HasRuns() {
		return p, err
	}
	p.by = []grouping{newGrouping("document", q.Node.Dimensions)}
	p.keepRunsApart()
	p.sort = "-total_errors"
	if p.Figure.sort != "" && p.Figure.Key != documentsFigure.Key {
		p.sort = p.Figure.worstFirst()
	}
	return p, p.refuse(p.load())
}

// keepRunsApart gives several runs a row each, unless the question says how to pool them.
func (p *explorePage) keepRunsApart() {
	if len(p.Runs) > 1 && !slices.ContainsFunc(p.by, grouping.ofRuns) {
		p.by = append(p.by, newGrouping("run", p.Node.Dimensions))
	}
}

// OfDocuments reports whether this is the tab of documents.
func (p *explorePage) OfDocuments() bool { return p.Here.Path == "/explore/documents" }

// chartable reports whether the rows have a chart besides their bars.
func (p *explorePage) chartable() bool {
	return !p.OfDocuments() && (len(p.by) == 2 || len(p.by) == 1 && p.by[0].ordered())
}

func (p *explorePage) load() error {
	p.sort = cmp.Or(p.Here.Get("sort"), p.sort)
	var order *client.BreakdownOrder
	if key, direction := client.SortKey(p.sort); key != "" {
		order = &client.BreakdownOrder{By: &key, Direction: direction}
	}
	first := p.Pager.size
	if p.chartable() {
		first = mostCharted
	}
	offset := p.Pager.offset / first * first
	baseline := p.number("baseline")
	p.Compared = baseline != nil
	p.Tested = p.metrics.Metric(cmp.Or(string(p.Figure.Metric), "f1"))
	p.HasInterval = p.Figure.Metric != "" && p.metrics.isPerformance(p.Tested) && !p.OfDocuments()
	node, err := client.NodeOf(client.ExplorePage(p.ctx, p.view, p.NodeName, p.Runs, p.byTexts(), p.Here.text("only"), p.Here.text("filter"), order, first, offset,
		p.Tested.Metric, p.HasInterval, p.Figure.Key == scoreFigure.Key, p.Figure.measure, p.Figure.IsMeasure(), baseline, p.Compared, true, true, false))
	if err != nil {
		return err
	}
	answer := node.Breakdown
	p.Pager.setTotal(answer.TotalCount)
	p.Export = answer.ExportUrl
	if p.Figure.IsMeasure() {
		p.Export += "&measure=" + url.QueryEscape(p.Figure.measure)
	}
	for i, text := range answer.By {
		p.by[i] = newGrouping(text, p.Node.Dimensions)
		p.Headings = append(p.Headings, p.Heading(text, text))
	}
	var rows []exploredRow
	for _, row := range answer.Items {
		rows = append(rows, p.newRow(row))
	}
	start := min(p.Pager.offset-offset, len(rows))
	p.Rows = rows[start:min(start+p.Pager.size, len(rows))]
	p.Scale = addBars(p.Rows)
	if p.chartable() && len(rows) > 0 {
		p.Charts, err = p.newCharts(rows, offset)
	}
	return err
}

func (p *explorePage) byTexts() (texts []string) {
	for _, g := range p.by {
		texts = append(texts, g.text)
	}
	return texts
}

// Heading returns that of a column which sorts by a key of the API, unless the key is empty.
func (p *explorePage) Heading(label, key string) heading {
	if key == "" {
		return heading{Label: label}
	}
	next := key
	if p.sort == key {
		next = "-" + key
	}
	return heading{label, map[string]string{key: "ascending", "-" + key: "descending"}[p.sort], new(p.Here.With("sort", next))}
}

// FigureHeading returns that of the chosen figure.
func (p *explorePage) FigureHeading() heading { return p.Heading(p.Figure.Label, p.Figure.sort) }

func (p *explorePage) newRow(row client.ExploredRow) exploredRow {
	r := exploredRow{
		ExploredRow: row, Value: p.Figure.of(row), Arrow: newArrow(row.Change, p.Tested.Rate), ValueCount: countValues(row.Metrics),
		Documents: p.Tab("/explore/documents").Set("only", row.Only),
		Values:    p.Tab("/explore/values").Set("only", row.Only),
	}
	switch {
	case p.OfDocuments():
		run := any(p.Runs[0])
		if len(row.Keys) > 1 {
			run = *row.Keys[1]
		}
		r.To = p.Here.Node("/document", "run", run, "document", *row.Keys[0])
	case p.Figure.Key == valuesFigure.Key:
		r.To = r.Values
	default:
		r.To = r.Documents
	}
	return r
}

type exploreValuesPage struct {
	question
	Values []exploredValue
	Export link
}

type exploredValue struct {
	client.ScoredValue
	Run int
	// InRun is any page of its run.
	InRun link
}

// Wrong reports whether the value is an error.
func (v exploredValue) Wrong() bool { return isWrong(v.Outcome) }

func loadExploredValues(v *view) (exploreValuesPage, error) {
	q, err := loadQuestion(v)
	p := exploreValuesPage{question: q}
	if err != nil || !q.HasRuns() {
		return p, err
	}
	node, err := client.NodeOf(client.ValuesPage(v.ctx, v, v.NodeName, q.Runs, v.Here.text("only"), q.Pager.size, q.Pager.offset))
	if err != nil {
		return p, q.refuse(err)
	}
	q.Pager.setTotal(node.Values.TotalCount)
	p.Export = v.Here.Node("/exports", "format", "values").withRuns(q.Runs)
	if v.Problems["only"] == "" {
		p.Export = p.Export.Set("only", v.Here.Get("only"))
	}
	for i, value := range node.Values.Items {
		run := node.Values.Places[i].Run.Number
		p.Values = append(p.Values, exploredValue{value, run, v.Here.Node("/run", "run", run)})
	}
	return p, nil
}
