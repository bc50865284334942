package main

import (
	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
)

func runsVerdicts(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "verdicts [RUN]", Short: "List what judges said of a run's values, and why", Args: arguments(0, 1),
		Example: `  fieldscore runs verdicts --node invoices --judged same`,
	}
	judged := choiceFlag(cmd, "judged", "", "only pairs that the judge found", "same", "different")
	l := listFlags(cmd)
	cmd.RunE = onRun(cfg, func(s *session, run int, _ []string) error {
		return list(s, l, s.print.Verdicts, func(first, offset int) ([]client.JudgeVerdict, int, error) {
			found, err := client.RunOf(client.NodeOf(client.Verdicts(s.ctx, s, s.node, run, client.Sameness[*judged], first, offset)))
			page := client.Value(found).Verdicts
			return page.Items, page.TotalCount, err
		})
	})
	return cmd
}

func runsOverrule(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "overrule VERDICT same|different", Short: "Put your verdict in the place of a judge's", Args: arguments(2, 2),
		Long: `Decides a pair of values for all later runs of the node. 'fieldscore runs verdicts'
lists the ids, and 'fieldscore runs rescore' applies it to an earlier run.`,
		Example: `  fieldscore runs overrule --node invoices 5f3a9c0e12b4d876 different`,
		RunE: action(cfg, func(s *session, args []string) error {
			if client.Sameness[args[1]] == nil {
				return usageError("the verdict must be same or different")
			}
			data, err := client.OverruleVerdict(s.ctx, s, s.node, args[0], client.Sameness[args[1]])
			if err == nil && !data.OverruleVerdict.Overruled {
				return confirm(err, "That is the judge's verdict, which holds.")
			}
			return confirm(err, "Overruled the judge. 'fieldscore runs rescore' applies that to an earlier run.")
		}),
	}
}
