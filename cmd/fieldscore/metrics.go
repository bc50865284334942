package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/terminal"
)

// metrics is the API's Metrics, by name. Nil is null.
type metrics map[string]*float64

// metricFields selects every metric.
var metricFields = "metrics { " + strings.Join(metricNames(), " ") + " }"

func metricNames() (names []string) {
	for _, m := range metric.All {
		names = append(names, m.Name)
	}
	return names
}

// findMetric reads a metric's name or label, as filters do.
func findMetric(flag, name string) (*metric.Metric, error) {
	if term := metric.Terms.Find(name); term != nil {
		return term.Metric, nil
	}
	hint := fault.DidYouMean(name, metricNames())
	if hint == "" {
		hint = "; there are " + joined(metricNames()...)
	}
	return nil, usageError("--%s: %q is not a metric%s", flag, name, hint)
}

func completeMetrics(cmd *cobra.Command, flag string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(metricNames(), cobra.ShellCompDirectiveNoFileComp))
}

func (m metrics) text(of *metric.Metric) string { return metricText(of, m[of.Name]) }

func metricText(of *metric.Metric, value *float64) string {
	if of.Rate() || value == nil {
		return figure("%.1f", value)
	}
	return count(*value)
}

func (m metrics) cells(of []*metric.Metric) (cells []span) {
	for _, one := range of {
		cells = append(cells, plain(m.text(one)))
	}
	return cells
}

// metricColumns returns a column for each metric. A narrow screen keeps the first ones.
func metricColumns(of []*metric.Metric) (columns []terminal.Column) {
	for i, m := range of {
		columns = append(columns, terminal.Column{Title: m.Label, Right: true, Spare: i})
	}
	return columns
}

// sortUsage describes a --sort that order reads.
const sortUsage = "sort by this `METRIC`, smallest first; -METRIC puts the largest first"

// direction splits a --sort into its key and the API's Direction.
func direction(sort string) (key, direction string) {
	if key, descending := strings.CutPrefix(sort, "-"); descending {
		return key, "DESC"
	}
	return sort, "ASC"
}

// order turns a --sort into the API's Order; nil for none.
func order(sort string) (client.Vars, error) {
	if sort == "" {
		return nil, nil
	}
	key, direction := direction(sort)
	m, err := findMetric("sort", key)
	if err != nil {
		return nil, err
	}
	return client.Vars{"metric": m.Enum, "direction": direction}, nil
}
