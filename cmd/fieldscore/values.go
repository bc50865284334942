package main

import (
	"net/url"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/report"
	"github.com/fieldscore/fieldscore/internal/report/table"
)

func init() { register(groupAsk, valuesCommand) }

func valuesCommand(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "values", Short: "Search the scored values of some runs", Args: arguments(0, 0),
		Long: `Lists scored values beside their annotations, by run, field and document.
'fieldscore dimensions' lists what --only can name.

CSV has all of them, by run and document: the export "results" with a column for
the run.`,
		Example: `  fieldscore values --node invoices --only 'outcome = incorrect and predicted contains "valve"'
  fieldscore values --node invoices --run 2 --run 3 --only 'field = "total" and reason = scale'`,
	}
	cmd.Flags().SortFlags = false
	references := runsFlag(cmd)
	only := onlyFlag(cmd)
	l := tableFlags(cmd)
	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		runs, err := s.findRuns(*references)
		if err != nil {
			return err
		}
		if *l.output == "csv" {
			return exportValues(s, runs, *only)
		}
		fetch := func(first, offset int) ([]client.ListedValue, int, error) {
			node, err := client.NodeOf(client.ListValues(s.ctx, s, s.node, runs, only, first, offset))
			page := client.Value(node).Values
			return page.Items, page.TotalCount, err
		}
		return listTable(s, l, fetch, func(values []client.ListedValue) table.Table { return report.ValueTable(values, len(runs) > 1) })
	})
	return requireNode(cmd, cfg)
}

// exportValues prints the server's CSV, which is streamed.
func exportValues(s *session, runs []int, only string) error {
	if err := s.connect(); err != nil {
		return err
	}
	parameters := url.Values{"node": {s.node}, "format": {"values"}, "only": {only}}
	for _, run := range runs {
		parameters.Add("run", strconv.Itoa(run))
	}
	return s.printExport("/exports?" + parameters.Encode())
}
