package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/analysis"
	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/export/spreadsheet"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/terminal"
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
--filter is given. JSON and CSV leave out none.`,
		Example: `  fieldscore compare --node invoices
  fieldscore compare --node invoices 3 1 --filter 'F1 delta < -5'
  fieldscore compare --node invoices staging live --metric recall
  fieldscore compare --node invoices --fail-on-regression --format markdown`,
		Args: arguments(0, 2),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	format := choiceFlag(cmd, "format", "table", "how to print", "table", "json", "csv", "markdown")
	metricName := flags.String("metric", metric.F1.Name, "compare the fields by this `METRIC`")
	completeMetrics(cmd, "metric")
	filter := filterFlag(cmd, analysis.FieldTerms, "print only fields that match `EXPR`, such as 'regressed' or 'F1 delta < -5'")
	all := flags.Bool("all", false, "also print fields that are unchanged or within variability")
	gate := bindGate(cmd)
	gate.ofStoredRun = true

	cmd.RunE = action(cfg, func(s *session, args []string) error {
		m, err := findMetric("metric", *metricName)
		switch {
		case err != nil:
			return err
		case len(args) == 2 && gate.baseline != "":
			return usageError("give the baseline once")
		case *format == "markdown" && (*filter != "" || *all || m != metric.F1):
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
		vars := client.Vars{"run": run, "baseline": gate.rules["baseline"], "metric": m.Enum, "filter": *filter}
		verdict := &verdict{}
		if gate.enforced() {
			if verdict, err = gate.check(s, run, *format == "markdown"); err != nil {
				return err
			}
			if verdict.Comparison == nil || *format == "markdown" {
				return errors.Join(printVerdictAlone(*format, verdict), gate.conclude(verdict))
			}
			vars["baseline"] = verdict.Comparison.Baseline.Number
		}
		var data json.RawMessage
		if err := s.get(comparisonQuery, vars, "extractNode.run.comparison", &data); err != nil {
			return err
		}
		var c comparison
		if err := json.Unmarshal(data, &c); err != nil {
			return err
		}
		switch *format {
		case "markdown":
			gate.rules["baseline"] = c.Baseline.Number
			if verdict, err = gate.check(s, run, true); err == nil {
				err = printData(verdict.Markdown)
			}
		case "json":
			err = printComparisonJSON(data, gate.enforced(), verdict)
		case "csv":
			err = stdout.Data(func(w io.Writer) error { return c.writeCSV(w, m) })
		default:
			c.print(m, *all || *filter != "")
		}
		if err != nil {
			return err
		}
		printNotes(c.Notes)
		return gate.conclude(verdict)
	})
	return requireNode(cmd, cfg)
}

// printVerdictAlone prints what a gate has to say without a comparison beside it.
func printVerdictAlone(format string, v *verdict) error {
	switch format {
	case "markdown":
		return printData(v.Markdown)
	case "json":
		return printComparisonJSON(nil, true, v)
	}
	return nil
}

func printComparisonJSON(comparison json.RawMessage, gated bool, v *verdict) error {
	output := map[string]any{"comparison": comparison}
	if gated {
		output["gate"] = map[string]any{"passed": v.Passed, "reasons": v.Reasons, "notes": v.Notes}
	}
	data, err := json.Marshal(output)
	if err != nil {
		return err
	}
	return printJSON(data)
}

// change is the API's MetricChange.
type change struct {
	Value, Baseline, Before, After, Delta, PValue *float64
	Interval                                      *struct{ Low, High float64 }
	Direction, Verdict, Display                   string
}

type changedCounts struct{ Fixed, Broken, StillWrong int }

type comparison struct {
	Run, Baseline struct {
		Number int
		Name   string
	}
	DocumentsCompared                  int
	Notes                              []string
	Score, PooledF1, DocumentErrorRate change
	ChangedCounts                      changedCounts
	FieldGroups                        []struct {
		Fields []struct {
			Path          string
			Change        change
			ChangedCounts changedCounts
		}
	}
}

const (
	changeFields    = `{ value baseline before after delta interval { low high } pValue direction verdict display(allMetrics: true) }`
	comparisonQuery = `
		query($node: String!, $run: Int, $baseline: Int, $metric: Metric!, $filter: String) {
			extractNode(name: $node) { run(number: $run) { comparison(baseline: $baseline) {
				run { number name } baseline { number name } documentsCompared notes
				score ` + changeFields + ` pooledF1: change(metric: F1) ` + changeFields + ` documentErrorRate ` + changeFields + `
				changedCounts { fixed broken stillWrong }
				fieldGroups(filter: $filter) { path fields { path change(metric: $metric) ` + changeFields + ` changedCounts { fixed broken stillWrong } } }
			} } }
		}`
)

// deltaText signs a change, which is in points for a rate.
func deltaText(m *metric.Metric, delta *float64) string {
	return when(delta != nil && *delta > 0, "+") + metricText(m, delta)
}

func (c change) intervalText() string {
	if c.Interval == nil {
		return none
	}
	return deltaText(metric.F1, &c.Interval.Low) + " to " + deltaText(metric.F1, &c.Interval.High)
}

func (c change) cells(name span, m *metric.Metric) []span {
	delta := faint(deltaText(m, c.Delta))
	if c.Display == "COLORED" {
		delta.Style = map[string]terminal.Style{"BETTER": terminal.Green, "WORSE": terminal.Red}[c.Direction]
	}
	return []span{name, plain(metricText(m, c.Before)), plain(metricText(m, c.After)), delta, plain(c.intervalText()), styled(c.Verdict)}
}

func (c *comparison) print(m *metric.Metric, all bool) {
	fact("Run", bold(fmt.Sprint(c.Run.Number)), plain(": "+c.Run.Name))
	fact("Baseline", bold(fmt.Sprint(c.Baseline.Number)), plain(": "+c.Baseline.Name))
	fact("Documents", plain(count(c.DocumentsCompared)+" compared"))
	fact("Values", plain(fmt.Sprintf("%s fixed, %s broken, %s still wrong",
		count(c.ChangedCounts.Fixed), count(c.ChangedCounts.Broken), count(c.ChangedCounts.StillWrong))))
	table := terminal.Table{Columns: []terminal.Column{
		{Wrap: true}, {Title: "Before", Right: true, Spare: 1}, {Title: "After", Right: true}, {Title: "Change", Right: true},
		{Title: "95% interval", Right: true, Spare: 2}, {Title: "Verdict"},
		{Title: "Fixed", Right: true, Spare: 3}, {Title: "Broken", Right: true, Spare: 3}}}
	table.Add(c.Score.cells(bold("Score"), metric.F1)...)
	table.Add(c.PooledF1.cells(bold("Pooled F1"), metric.F1)...)
	table.Add(c.DocumentErrorRate.cells(bold("Document error rate"), metric.ErrorRate)...)
	hidden, headed := 0, false
	for _, group := range c.FieldGroups {
		for _, field := range group.Fields {
			if !all && (field.Change.Display == "HIDDEN" || field.Change.Verdict == "UNCHANGED") {
				hidden++
				continue
			}
			if !headed {
				table.Add(bold(m.Label + " by field"))
				headed = true
			}
			table.Add(append(field.Change.cells(plain("  "+field.Path), m),
				plain(count(field.ChangedCounts.Fixed)), plain(count(field.ChangedCounts.Broken)))...)
		}
	}
	stdout.Print()
	stdout.Table(table)
	if hidden > 0 {
		stdout.Print(faint(counted(hidden, "field") + " unchanged or within variability; --all prints them."))
	}
}

func (c *comparison) writeCSV(w io.Writer, m *metric.Metric) error {
	var columns []spreadsheet.Column
	for _, name := range []string{"path", "metric", "baseline", "value", "delta", "low", "high", "pValue", "verdict", "fixed", "broken", "stillWrong"} {
		columns = append(columns, spreadsheet.Column{Name: name})
	}
	return spreadsheet.WriteCSV(w, columns, func(add spreadsheet.Rows) error {
		for _, group := range c.FieldGroups {
			for _, field := range group.Fields {
				change, counts := field.Change, field.ChangedCounts
				var low, high *float64
				if change.Interval != nil {
					low, high = &change.Interval.Low, &change.Interval.High
				}
				if err := add(spreadsheet.Text(field.Path), spreadsheet.Text(m.Name), spreadsheet.Decimal(change.Before), spreadsheet.Decimal(change.After),
					spreadsheet.Decimal(change.Delta), spreadsheet.Decimal(low), spreadsheet.Decimal(high), spreadsheet.Decimal(change.PValue), spreadsheet.Text(change.Verdict),
					spreadsheet.Count(counts.Fixed), spreadsheet.Count(counts.Broken), spreadsheet.Count(counts.StillWrong)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// printScoreChange adds the change against a baseline to a run's summary.
func printScoreChange(s *session, run, baseline int) error {
	var score change
	err := s.get(`query($node: String!, $run: Int, $baseline: Int) {
		extractNode(name: $node) { run(number: $run) { comparison(baseline: $baseline) { score `+changeFields+` } } } }`,
		client.Vars{"run": run, "baseline": baseline}, "extractNode.run.comparison.score", &score)
	if err == nil {
		fact("Change", plain(fmt.Sprintf("score %s against run %d, ", deltaText(metric.F1, score.Delta), baseline)), styled(score.Verdict),
			faint(when(score.Interval != nil, " (95% interval "+score.intervalText()+")")))
	}
	return err
}
