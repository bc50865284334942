package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/terminal"
)

func init() { register(groupAsk, dimensionsCommand) }

func dimensionsCommand(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "dimensions [NAME]", Short: "List what --by and --only can name, or the values of one", Args: arguments(0, 1),
		Example: `  fieldscore dimensions --node invoices --search metadata
  fieldscore dimensions --node invoices tag.lang`,
		ValidArgsFunction: completeDimensions(cfg),
	}
	references := runsFlag(cmd)
	search := cmd.Flags().String("search", "", "only names, or values, that contain this `TEXT`")
	limit := cmd.Flags().Uint("limit", 20, "print the `N` values of most documents; 0 prints up to "+format.Count(largestPage))
	output := formatFlag(cmd)
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		runs, err := s.findRuns(*references)
		if err != nil {
			return err
		}
		if len(args) == 0 {
			node, err := client.NodeOf(client.ListDimensions(s.ctx, s, s.node, runs, search))
			if err != nil {
				return err
			}
			return show(s, *output, node.Dimensions, s.print.Dimensions)
		}
		first := int(min(cmp.Or(*limit, largestPage), largestPage))
		node, err := client.NodeOf(client.ListDimensionValues(s.ctx, s, s.node, runs, metric.UnquoteName(args[0]), search, first))
		if err != nil {
			return err
		}
		err = show(s, *output, node.Dimension.Values, s.print.DimensionValues)
		if len(node.Dimension.Values) == first {
			stderr.Printf("There may be more; 'fieldscore breakdown --by' has them all.")
		}
		return err
	})
	return requireNode(cmd, cfg)
}

// completeDimensions offers those of the --node's latest full run.
func completeDimensions(cfg *connect.Options) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
		_ = applyEnvironment(cmd.Flags())
		s := &session{ctx: cmd.Context(), cfg: *cfg}
		defer s.close()
		node, _ := client.NodeOf(client.ListDimensions(s.ctx, s, cmd.Flag("node").Value.String(), nil, nil))
		for _, d := range client.Value(node).Dimensions {
			names = append(names, terminal.Line(d.Quoted))
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}
