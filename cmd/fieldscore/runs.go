package main

import (
	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
)

func init() { register(groupManage, runsCommand) }

func runsCommand(cfg *connect.Options) *cobra.Command {
	cmd := parent("runs", "Start, follow, read and delete a node's runs",
		runsList(cfg), runsShow(cfg), runsDocuments(cfg), runsErrors(cfg), runsMatches(cfg), runsChanges(cfg),
		runsDiagnose(cfg), runsAutomation(cfg), runsLeaderboard(cfg),
		runsStart(cfg), runsAdd(cfg), runsFinish(cfg), runsFollow(cfg), runsCancel(cfg), runsResume(cfg), runsRerun(cfg), runsRescore(cfg), runsDelete(cfg))
	cmd.Long = `A run is one evaluation: predictions, uploaded or made by an extractor, scored
against one revision of the dataset under one version.

Commands that read a run take its number or a version (v2, live or staging), and
by default the latest completed full run.`
	cmd.Example = `  fieldscore runs start --node invoices --extractor local
  fieldscore runs list --node invoices
  fieldscore runs errors --node invoices --field total`
	return requireNode(cmd, cfg)
}

func runsList(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "List the runs, newest first", Args: arguments(0, 0),
		Long:    `Lists the runs. One is marked "current" if its definition is the node's now.`,
		Example: `  fieldscore runs list --node invoices --status completed --sort -score`,
	}
	status := choiceFlag(cmd, "status", "", "only runs that are", "running", "completed", "failed", "cancelled")
	version := cmd.Flags().Int32("version", 0, "only runs of version `N`")
	search := cmd.Flags().String("search", "", "only runs whose name or model contains this `TEXT`")
	filter := conditionFlag(cmd, "filter", "only runs that match `EXPR`, such as 'score > 80'")
	sort := cmd.Flags().String("sort", "", "sort by a metric or by another `KEY`, such as score, cost or startedAt; -KEY puts the largest first")
	l := listFlags(cmd)
	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		order, err := runOrder(*sort)
		if err != nil {
			return err
		}
		statuses := client.Enums[client.RunStatus](*status)
		return list(s, l, s.print.Runs, func(first, offset int) ([]client.ListedRun, int, error) {
			node, err := client.NodeOf(client.ListRuns(s.ctx, s, s.node, statuses, client.Optional(int(*version)), search, filter, order, first, offset))
			page := client.Value(node).Runs
			for _, run := range page.Items {
				l.messages = append(l.messages, client.Value(run.Error))
			}
			return page.Items, page.TotalCount, err
		})
	})
	return cmd
}

func runsShow(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "show [RUN]", Short: "Print a run's figures by field", Args: arguments(0, 1),
		Example: `  fieldscore runs show --node invoices 2 --sort f1 --columns errorRate,totalErrors`,
	}
	report := bindReport(cmd)
	report.gate.ofStoredRun = true
	report.gate.only = onlyFlag(cmd)
	cmd.RunE = onRun(cfg, func(s *session, run int, _ []string) error {
		if err := report.prepare(s); err != nil {
			return err
		}
		return report.print(s, run)
	})
	return cmd
}

func runsCancel(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "cancel RUN", Short: "Stop a run; what it has scored stays", Args: arguments(1, 1),
		RunE: numbered(cfg, "run", func(s *session, n int, _ []string) error {
			_, err := client.CancelRun(s.ctx, s, s.node, n)
			return confirm(err, "Cancelled run %d.", n)
		}),
	}
}

func runsDelete(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "delete RUN", Short: "Delete a run", Args: arguments(1, 1),
		RunE: numbered(cfg, "run", func(s *session, n int, _ []string) error {
			_, err := client.DeleteRun(s.ctx, s, s.node, n)
			return confirm(err, "Deleted run %d.", n)
		}),
	}
}
