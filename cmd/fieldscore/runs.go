package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/terminal"
)

func init() { register(groupManage, runsCommand) }

func runsCommand(cfg *connect.Options) *cobra.Command {
	cmd := parent("runs", "Start, follow, read and delete a node's runs",
		runsList(cfg), runsShow(cfg), runsDocuments(cfg), runsErrors(cfg), runsChanges(cfg), runsDiagnose(cfg), runsLeaderboard(cfg),
		runsStart(cfg), runsAdd(cfg), runsFinish(cfg), runsFollow(cfg), runsCancel(cfg), runsResume(cfg), runsRerun(cfg), runsDelete(cfg))
	cmd.Long = `A run is one evaluation: predictions, uploaded or made by an extractor, scored
against one revision of the dataset under one version.

Commands that read a run take its number or a version (v2, live or staging), and
by default the latest completed full run.`
	cmd.Example = `  fieldscore runs start --node invoices --extractor local
  fieldscore runs list --node invoices
  fieldscore runs errors --node invoices --field total`
	return requireNode(cmd, cfg)
}

// runSortKeys are what runs can be sorted by besides the metrics.
var runSortKeys = []string{"NUMBER", "SCORE", "SUPPORTED_SCORE", "DOCUMENT_ERROR_RATE", "DOCUMENT_COUNT",
	"DURATION_MS", "LATENCY_MS", "NAME", "STATUS", "VERSION", "STARTED_AT"}

func runOrder(sort string) (client.Vars, error) {
	key, direction := direction(sort)
	bare := strings.NewReplacer("_", "", "-", "", " ", "").Replace
	if i := slices.IndexFunc(runSortKeys, func(k string) bool { return strings.EqualFold(bare(k), bare(key)) }); i >= 0 {
		return client.Vars{"by": runSortKeys[i], "direction": direction}, nil
	}
	return order(sort)
}

type runRow struct {
	Number, DocumentCount    int
	Name, Status             string
	MatchesCurrent, Partial  bool
	GateStatus               string
	Subset                   *struct{}
	Version                  version
	Score, DocumentErrorRate *float64
	StartedAt                time.Time
	DurationMs               *int64
}

func (r runRow) cells() []span {
	duration := none
	if r.DurationMs != nil {
		duration = (time.Duration(*r.DurationMs) * time.Millisecond).Round(100 * time.Millisecond).String()
	}
	marks := joined(when(r.MatchesCurrent, "current"), when(r.Subset != nil, "subset"),
		when(r.Partial && r.Score != nil, "partial"), when(r.GateStatus == "FAILED", "failed a gate"), when(r.GateStatus == "PENDING", "awaits its gate"))
	return []span{plain(fmt.Sprint(r.Number)), plain(r.Name), styled(r.Status), plain(fmt.Sprint(r.Version.Number)), plain(r.Version.Model),
		plain(figure("%.1f", r.Score)), plain(figure("%.1f", r.DocumentErrorRate)), plain(count(r.DocumentCount)), plain(marks),
		plain(moment(r.StartedAt)), plain(duration)}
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
	filter := filterFlag(cmd, query.RunTerms, "only runs that match `EXPR`, such as 'score > 80'")
	sort := cmd.Flags().String("sort", "", "sort by a metric or by another `KEY`, such as score or startedAt; -KEY puts the largest first")
	l := listFlags(cmd)
	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		order, err := runOrder(*sort)
		if err != nil {
			return err
		}
		return list(s, l, `query($node: String!, $status: [RunStatus!], $of: Int, $search: String, $filter: String, $order: RunOrder, `+pageVars+`) {
			extractNode(name: $node) { runs(status: $status, version: $of, search: $search, filter: $filter, orderBy: $order, first: $first, after: $after) {
				`+pageFields+` items { number name status error matchesCurrent partial gateFailed gateStatus subset { tags predictedOnly } version { number model }
					score supportedScore documentErrorRate documentCount startedAt durationMs } } } }`,
			client.Vars{"status": enums(*status), "of": optional(*version), "search": optional(*search), "filter": optional(*filter), "order": order},
			"extractNode.runs", []terminal.Column{
				{Title: "Run", Right: true}, {Title: "Name", Wrap: true}, {Title: "Status"}, {Title: "Version", Right: true},
				{Title: "Model", Wrap: true, Spare: 2}, {Title: "Score", Right: true}, {Title: "Document error rate", Right: true, Spare: 4},
				{Title: "Documents", Right: true, Spare: 1}, {Title: "Marks", Wrap: true}, {Title: "Started", Spare: 3}, {Title: "Took", Right: true, Spare: 5}},
			runRow.cells)
	})
	return cmd
}

// onRun is action for a command whose optional first argument refers to a run.
func onRun(cfg *connect.Options, do func(s *session, run int, args []string) error) func(*cobra.Command, []string) error {
	return action(cfg, func(s *session, args []string) error {
		run, err := s.findRun(argument(args, 0))
		if err != nil {
			return err
		}
		return do(s, run, args)
	})
}

func runsShow(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "show [RUN]", Short: "Print a run's figures by field", Args: arguments(0, 1),
		Example: `  fieldscore runs show --node invoices 2 --sort f1 --columns errorRate,totalErrors`,
	}
	report := bindReport(cmd)
	report.gate.ofStoredRun = true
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
			return s.change(cancelMutation, client.Vars{"run": n}, "Cancelled run %d.", n)
		}),
	}
}

func runsDelete(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "delete RUN", Short: "Delete a run", Args: arguments(1, 1),
		RunE: numbered(cfg, "run", func(s *session, n int, _ []string) error {
			return s.change(`mutation($node: String!, $run: Int!) { deleteRun(node: $node, number: $run) }`, client.Vars{"run": n}, "Deleted run %d.", n)
		}),
	}
}
