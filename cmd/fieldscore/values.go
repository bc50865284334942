package main

import (
	"fmt"
	"io"
	"slices"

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
		fetch := func(first, offset int) ([]client.ListedValue, int, error) {
			node, err := client.NodeOf(client.ListValues(s.ctx, s, s.node, runs, only, first, offset))
			page := client.Value(node).Values
			return page.Items, page.TotalCount, err
		}
		if *l.output == "csv" {
			return stdout.Data(func(w io.Writer) error { return writeValues(s, w, runs, only) })
		}
		return listTable(s, l, fetch, func(values []client.ListedValue) table.Table { return report.ValueTable(values, len(runs) > 1) })
	})
	return requireNode(cmd, cfg)
}

// writeValues joins the exports of some runs, or writes that of the latest full one.
func writeValues(s *session, w io.Writer, runs []int, only *string) error {
	if runs == nil {
		latest, err := s.findRun("")
		if err != nil {
			return err
		}
		runs = []int{latest}
	}
	for i, number := range slices.Compact(slices.Sorted(slices.Values(runs))) {
		run, err := client.RunOf(client.NodeOf(client.RunExport(s.ctx, s, s.node, number, client.RunExportFormatResults, only)))
		if err != nil {
			return err
		}
		part := &csvPart{out: w, cell: fmt.Sprint(number, ",")}
		if i == 0 {
			part.heading = "run,"
		}
		if err := s.api.Download(s.ctx, run.ExportUrl, part); err != nil {
			return err
		}
	}
	return nil
}
