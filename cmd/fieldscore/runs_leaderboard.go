package main

import (
	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/report"
)

func runsLeaderboard(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "leaderboard [RUN...]", Short: "Rank runs, versions or models, and say whether each gap to the best is real",
		Long: `Ranks up to 20 runs, or their versions or models with the repeats pooled. By
default they are the latest 10 full runs, or 20 for versions and models.

Cost and latency are the means for a document. An entry is on the frontier of
one if no other is at least as good for less, or better for the same.`,
		Example: `  fieldscore runs leaderboard --node invoices --by model
  fieldscore runs leaderboard --node invoices --metric recall --only 'tag.lang = "de"'
  fieldscore runs leaderboard --node invoices --by model --fields --format markdown`,
	}
	by := choiceFlag(cmd, "by", "run", "what to rank", "run", "version", "model")
	metricName := cmd.Flags().String("metric", "", "rank by this `METRIC` instead of the score")
	completeMetrics(cmd, "metric")
	only := onlyFlag(cmd)
	fields := cmd.Flags().Bool("fields", false, "print each field's F1, or --metric, with a column for each entry")
	output := allFormatsFlag(cmd)
	cmd.RunE = action(cfg, func(s *session, args []string) (err error) {
		board := report.Leaderboard{By: client.Enum[client.LeaderboardLevel](*by)}
		var rankedBy *client.Metric
		if *metricName != "" && *metricName != "score" {
			board.Metric, err = findMetric("metric", *metricName)
			if err != nil {
				return err
			}
			rankedBy = new(client.Metric(board.Metric.Enum))
		}
		runs, err := s.findRuns(args)
		if err != nil {
			return err
		}
		node, err := client.NodeOf(client.Leaderboard(s.ctx, s, s.node, runs, board.By, rankedBy, only, *fields))
		if err != nil {
			return err
		}
		board.Ranking = node.Leaderboard
		switch {
		case *output == "json" && *fields:
			return s.print.JSON(board.Ranking)
		case *output == "json":
			return s.print.JSON(board.Entries)
		case *fields:
			return s.print.Table(*output, board.FieldTable())
		}
		return s.print.Leaderboard(*output, board)
	})
	return cmd
}
