package main

import (
	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/report"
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
	taxonomy := flags.String("taxonomy", "", "read it by the taxonomy at this `PATH` instead of an inferred one")
	nodeFlag(cmd, cfg, "read it by the taxonomy of the node of this `NAME`")
	output := formatFlag(cmd)
	bindReading(cmd, "")
	bindAnnotationReading(cmd)
	bindLimits(cmd, &cfg.Limits)

	cmd.RunE = action(cfg, func(s *session, args []string) error {
		if s.node != "" && *taxonomy != "" {
			return usageError("give --taxonomy or --node, not both")
		}
		s.keepNothing()
		in := annotations(cmd, "", args[0])
		if *predictions && in.reading.TypesFromFolders {
			return usageError("--types-from-folders is for annotations; a prediction is read by the type of its document")
		}
		taxonomy := taxonomyAt(*taxonomy)
		if err := s.upload([]*input{in, taxonomy}); err != nil {
			return err
		}
		data, err := client.CheckRecords(s.ctx, s.reading(in), *in.records(), *predictions, taxonomy.taxonomy(), client.Optional(s.node))
		if err != nil {
			return err
		}
		read := data.CheckRecords
		return show(s, *output, read, s.print.Input, report.Messages(read.Notices, read.Warnings)...)
	})
	return cmd
}
