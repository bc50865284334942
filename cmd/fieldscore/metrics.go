package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/metric"
)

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
		hint = "; there are " + format.List(metricNames()...)
	}
	return nil, usageError("--%s: %q is not a metric%s", flag, name, hint)
}

func completeMetrics(cmd *cobra.Command, flag string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(metricNames(), cobra.ShellCompDirectiveNoFileComp))
}

// sortUsage describes a --sort that order reads.
const sortUsage = "sort by this `METRIC`, smallest first; -METRIC puts the largest first"

// order reads a --sort. It is nil for none.
func order(sort string) (*client.Order, error) {
	if sort == "" {
		return nil, nil
	}
	key, direction := client.SortKey(sort)
	m, err := findMetric("sort", key)
	if err != nil {
		return nil, err
	}
	return &client.Order{Metric: client.Metric(m.Enum), Direction: direction}, nil
}

// runOrder is order for runs, which have keys of their own besides the metrics.
func runOrder(sort string) (*client.RunOrder, error) {
	key, direction := client.SortKey(sort)
	bare := strings.NewReplacer("_", "", "-", "", " ", "").Replace
	for _, by := range client.AllRunSortKey {
		if strings.EqualFold(bare(string(by)), bare(key)) || strings.EqualFold(string(by), key+"_ms") {
			return &client.RunOrder{By: &by, Direction: direction}, nil
		}
	}
	byMetric, err := order(sort)
	if byMetric == nil {
		return nil, err
	}
	return &client.RunOrder{Metric: &byMetric.Metric, Direction: direction}, nil
}
