package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/analysis"
	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/report"
)

func init() { register(groupScore, compareCommand) }

func compareCommand(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare [RUN [BASELINE]]",
		Short: "Say what changed between two runs, and whether it is real",
		Long: `Compares a run with a baseline, on the documents that both scored and against
the run's annotations. Each change has a 95% interval and a verdict.

RUN and BASELINE are numbers of runs, or versions: v2, live or staging. RUN is
by default the latest completed full run, and BASELINE the completed full run
before it; for a gate, the latest one that passed its gate or had none.

The table leaves out fields whose change chance could explain, unless --all or
--filter is given. JSON and CSV leave out none. Weak slices are the kinds of
document in which the error rate rose by more than elsewhere.`,
		Example: `  fieldscore compare --node invoices
  fieldscore compare --node invoices 3 1 --filter 'F1 delta < -5'
  fieldscore compare --node invoices staging live --metric recall
  fieldscore compare --node invoices --fail-on-regression --format markdown`,
		Args: arguments(0, 2),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	output := allFormatsFlag(cmd)
	metricName := flags.String("metric", metric.F1.Name, "compare the fields by this `METRIC`")
	completeMetrics(cmd, "metric")
	language := analysis.FieldLanguage(analysis.FieldTerms, nil)
	language.About = metric.F1 // any metric has the same terms
	filter := filterFlag(cmd, language, "print only fields that match `EXPR`, such as 'regressed' or 'F1 delta < -5'")
	all := flags.Bool("all", false, "also print fields that are unchanged or within variability")
	gate := bindGate(cmd)
	gate.ofStoredRun = true
	gate.alwaysCompares = true
	gate.only = onlyFlag(cmd)

	cmd.RunE = action(cfg, func(s *session, args []string) error {
		m, err := findMetric("metric", *metricName)
		switch {
		case err != nil:
			return err
		case len(args) == 2 && gate.baseline != "":
			return usageError("give the baseline once")
		case *output == "markdown" && (*filter != "" || *all || m != metric.F1):
			return usageError("the Markdown report takes no --filter, --all or --metric")
		}
		gate.baseline = cmp.Or(gate.baseline, argument(args, 1))
		if err := gate.prepare(s); err != nil {
			return err
		}
		run, err := s.findRun(argument(args, 0))
		if err != nil {
			return err
		}
		markdown := *output == "markdown"
		baseline := gate.rules.Baseline
		var verdict *client.Gate
		if gate.enforced() {
			verdict, err = gate.check(s, run, markdown)
			if err != nil {
				return err
			}
			if verdict.Comparison == nil || markdown {
				return errors.Join(printVerdictAlone(s, *output, *gate.only, verdict), gate.conclude(s, verdict))
			}
			baseline = &verdict.Comparison.Baseline.Number
		}
		found, err := client.RunOf(client.NodeOf(client.CompareRuns(s.ctx, s, s.node, run, gate.only, baseline, client.Metric(m.Enum), filter)))
		if err != nil {
			return err
		}
		c := found.Narrow.Comparison
		if c == nil {
			return notComparable(run)
		}
		var types []client.ChangedType
		if len(found.Narrow.DocumentTypes) > 0 {
			types, _, err = fetchPages(math.MaxInt, func(first, offset int) ([]client.ChangedType, int, error) {
				node, err := client.NodeOf(client.CompareTypes(s.ctx, s, s.node, run, gate.only, c.Baseline.Number, client.Metric(m.Enum), first, offset))
				page := client.Value(node).Breakdown
				return page.Items, page.TotalCount, err
			})
		}
		switch {
		case err != nil:
		case markdown:
			gate.rules.Baseline = &c.Baseline.Number
			verdict, err = gate.check(s, run, true)
			if err == nil {
				err = printVerdictAlone(s, *output, *gate.only, verdict)
			}
		case *output == "json":
			err = s.print.ComparisonJSON(c, types, verdict)
		case *output == "csv":
			err = s.print.ComparisonCSV(c, m)
		default:
			s.print.Comparison(c, types, *gate.only, m, *all || *filter != "")
		}
		if err != nil {
			return err
		}
		s.print.Notes(c.Notes)
		return gate.conclude(s, verdict)
	})
	return requireNode(cmd, cfg)
}

// printVerdictAlone prints what a gate has to say without a comparison beside it.
func printVerdictAlone(s *session, output, only string, verdict *client.Gate) error {
	switch output {
	case "markdown":
		return s.print.Data(report.OnlyMarkdown(only) + s.print.GateMarkdown(verdict))
	case "json":
		return s.print.ComparisonJSON(nil, nil, verdict)
	}
	return nil
}

func notComparable(run int) error {
	return fmt.Errorf("run %d cannot be compared: there is no completed run before it, or one of the two has no figures yet", run)
}
