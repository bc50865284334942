package main

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/terminal"
)

func init() { register(groupScore, checkCommand) }

func checkCommand(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check PATH",
		Short: "Say what an input is read as, and store nothing",
		Long: `Reads annotations or predictions as eval would, and prints the form, documents,
fields and types that it found. An input that cannot be read gets its problems
listed, and the exit status 1.`,
		Example: `  fieldscore check truth.xlsx
  fieldscore check --predictions --taxonomy taxonomy.yaml --values-at data out/`,
		Args: arguments(1, 1),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	predictions := flags.Bool("predictions", false, "read it as predictions instead of annotations")
	taxonomy := flags.String("taxonomy", "", "read it by the taxonomy in this `FILE` instead of an inferred one")
	nodeFlag(cmd, cfg, "read it by the taxonomy of the node of this `NAME`")
	format := formatFlag(cmd)
	bindReading(cmd, "")
	bindLimits(cmd, &cfg.Limits)

	cmd.RunE = action(cfg, func(s *session, args []string) error {
		if s.node != "" && *taxonomy != "" {
			return usageError("give --taxonomy or --node, not both")
		}
		s.keepNothing()
		in := records(cmd, "", args[0])
		taxonomy := plainFile(*taxonomy)
		if err := s.upload([]*input{in, taxonomy}); err != nil {
			return err
		}
		var report json.RawMessage
		err := s.commit(in, `
			mutation($records: RecordsInput!, $predictions: Boolean!, $taxonomy: TaxonomyFile, $node: String) {
				checkRecords(records: $records, predictions: $predictions, taxonomy: $taxonomy, node: $node) {
					form documentCount sampleIds fields { field { `+fieldRuleFields+` } values example } notices `+warningFields+`
				}
			}`, client.Vars{"records": in.variable(), "predictions": *predictions, "taxonomy": taxonomy.variable(), "node": optional(s.node)},
			"checkRecords", &report)
		if err != nil {
			return err
		}
		return present(*format, report, printInputReport)
	})
	return cmd
}

type inputReport struct {
	Form          string
	DocumentCount int
	SampleIDs     []string
	Fields        []struct {
		Field   fieldRule
		Values  int
		Example string
	}
	Notices  []string
	Warnings []warning
}

func printInputReport(report inputReport) {
	fact("Form", plain(report.Form))
	more := when(report.DocumentCount > len(report.SampleIDs), "...")
	fact("Documents", plain(count(report.DocumentCount)), faint(when(report.DocumentCount > 0, " ("+joined(joined(report.SampleIDs...), more)+")")))
	fact("Fields", plain(count(len(report.Fields))))
	table := terminal.Table{Columns: []terminal.Column{
		{Title: "Field", Wrap: true}, {Title: "Type", Wrap: true}, {Title: "Values", Right: true}, {Title: "Example", Wrap: true}}}
	for _, f := range report.Fields {
		table.Add(plain(f.Field.Path), plain(f.Field.rule()), plain(count(f.Values)), plain(f.Example))
	}
	if len(table.Rows) > 0 {
		stdout.Print()
		stdout.Table(table)
	}
	printNotes(report.Notices)
	printWarnings(report.Warnings)
}
