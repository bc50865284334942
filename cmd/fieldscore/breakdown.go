package main

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/report"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

func init() { register(groupAsk, breakdownCommand) }

func breakdownCommand(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "breakdown", Short: "Print figures by any dimensions, such as F1 by vendor", Args: arguments(0, 0),
		Long: `Counts the scored values of some runs, in a row for each combination of keys.
'fieldscore dimensions' lists what --by and --only can name. --by also takes
bins(NAME, 1, 5, 20), day(NAME), week(NAME) and month(NAME). With several runs,
it must name run, version or model.

A column is a metric, score, '% perfect documents', or a numeric dimension: cost
is its mean, 'total cost' its sum, and 'latency p95' a percentile. There are also
min, p50, p90, p99, max and count.

CSV has all rows and, without --columns, every metric.`,
		Example: `  fieldscore breakdown --node invoices --by annotated.vendor --sort f1
  fieldscore breakdown --node invoices --by 'bins(metadata.pages, 2, 6)' --columns 'score,latency p95'
  fieldscore breakdown --node invoices --by tag,field --baseline live --filter regressed
  fieldscore breakdown --node invoices --run 2 --run 3 --by model --only 'tag.lang = "de"'`,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	runs := runsFlag(cmd)
	by := namesFlag(cmd, "by", "make a row for each value of these `DIMENSIONS`, at most four")
	only := onlyFlag(cmd)
	filter := conditionFlag(cmd, "filter", "print only rows that match `EXPR`, such as 'annotated values >= 10 and F1 < 50'")
	baseline := flags.String("baseline", "", "compare each row with this `RUN`")
	sort := flags.String("sort", "", "sort by this `METRIC`, or by another name that --filter takes, such as cost; -METRIC puts the largest first")
	columns := namesFlag(cmd, "columns", "print these `FIGURES` after F1")
	_ = cmd.RegisterFlagCompletionFunc("by", completeDimensions(cfg))
	completeMetrics(cmd, "sort")
	completeMetrics(cmd, "columns")
	l := tableFlags(cmd)

	cmd.RunE = action(cfg, func(s *session, _ []string) (err error) {
		b := &breakdown{session: s, by: *by, only: only, filter: filter, output: *l.output}
		b.chooseColumns(*columns, *sort)
		b.runs, err = s.findRuns(*runs)
		if err != nil {
			return err
		}
		b.baseline, err = s.findOptionalRun(*baseline)
		if err != nil {
			return err
		}
		b.view.Compared = b.baseline != nil
		if b.output == "csv" {
			return b.export(*columns)
		}
		return listTable(s, l, b.rows, b.view.Table)
	})
	return requireNode(cmd, cfg)
}

// breakdown is the question that a command asks, and how it shows the answer.
type breakdown struct {
	*session
	runs         []int
	by           []string
	only, filter *string
	baseline     *int
	order        *client.BreakdownOrder
	output       string
	view         report.Breakdown
}

// chooseColumns shows what the rows are sorted by too.
func (b *breakdown) chooseColumns(names []string, sort string) {
	if names == nil {
		b.view.Figures = report.UsualFigures()
	}
	for _, name := range names {
		b.view.Keep(report.FigureOf(name))
	}
	key, direction := client.SortKey(sort)
	if key != "" {
		b.order = &client.BreakdownOrder{By: &key, Direction: direction}
	}
	dimension, _, measured := metric.CutMeasure(key)
	if query.RowTerms.Find(key) != nil || measured && query.NotInRows(dimension) != nil {
		b.view.Keep(report.FigureOf(key))
	}
}

func (b *breakdown) page(first, offset int) (client.CountedRows, error) {
	intervals := b.output == "json" || !b.view.Compared
	scores := b.output == "json" || slices.ContainsFunc(b.view.Figures, func(f report.Figure) bool { return f.Name == "score" })
	node, err := client.NodeOf(client.Breakdown(b.ctx, b, b.node, b.runs, b.by, b.only, b.filter, b.baseline, b.order,
		b.view.Compared, intervals, scores, first, offset))
	return client.Value(node).Breakdown, misuse(err)
}

func (b *breakdown) rows(first, offset int) ([]report.Row, int, error) {
	page, err := b.page(first, offset)
	if err != nil {
		return nil, 0, err
	}
	b.view.By = page.By
	rows := make([]report.Row, len(page.Items))
	measures := map[string]map[string]*client.Measure{} // by the row's condition
	for i, item := range page.Items {
		rows[i] = report.Row{CountedRow: item, Measures: map[string]*client.Measure{}}
		measures[item.Only] = rows[i].Measures
		if b.view.Compared {
			rows[i].Change = &item.Change
		}
	}
	for _, dimension := range b.view.Measured() {
		node, err := client.NodeOf(client.BreakdownMeasures(b.ctx, b, b.node, b.runs, b.by, b.only, b.filter, b.baseline, b.order, dimension, first, offset))
		if err != nil {
			return nil, 0, blameColumn(dimension, err)
		}
		for _, item := range node.Breakdown.Items {
			if own := measures[item.Only]; own != nil {
				own[dimension] = item.Measure
			}
		}
	}
	return rows, page.TotalCount, nil
}

// blameColumn allows for a name that is no dimension having been meant as a metric.
func blameColumn(name string, err error) error {
	switch {
	case !fault.Is(err, fault.BadInput):
		return err
	case strings.HasSuffix(err.Error(), fmt.Sprintf("no dimension is called %q", name)):
		return usageError("--columns: no metric or dimension is called %q%s", name, query.RowTerms.Suggest(name))
	}
	return usageError("--columns: %w", err)
}

// export prints the server's CSV, which takes one query however many rows it has.
func (b *breakdown) export(columns []string) error {
	page, err := b.page(0, 0)
	if err != nil {
		return err
	}
	path := page.ExportUrl
	if columns != nil {
		path += "&" + url.Values{"column": slices.Concat([]string{metric.F1.Name}, columns)}.Encode()
	}
	return misuse(b.printExport(path))
}

// misuse blames the command line for a question that the server refuses.
func misuse(err error) error {
	if fault.Is(err, fault.BadInput) {
		return wrongUsage{err}
	}
	return err
}
