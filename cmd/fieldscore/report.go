package main

import (
	"fmt"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/metric"
)

// reportFlags say how to print a run, and what it must meet.
type reportFlags struct {
	format, filter *string
	sort           string
	columnNames    []string
	gate           *gateFlags

	order   client.Vars
	columns []*metric.Metric
}

func bindReport(cmd *cobra.Command) *reportFlags {
	r := &reportFlags{format: choiceFlag(cmd, "format", "table", "how to print", "table", "json", "csv", "markdown")}
	flags := cmd.Flags()
	r.filter = filterFlag(cmd, metric.Terms, "print only fields that match `EXPR`, such as 'F1 < 50 or annotated values < 10'")
	flags.StringVar(&r.sort, "sort", "", sortUsage)
	flags.StringSliceVar(&r.columnNames, "columns", nil, "print these `METRICS` after F1, such as errorRate,documentsWithErrors")
	completeMetrics(cmd, "sort")
	completeMetrics(cmd, "columns")
	r.gate = bindGate(cmd)
	return r
}

// exported tells whether the output is one of the server's exports.
func (r *reportFlags) exported() bool { return *r.format == "json" || *r.format == "csv" }

// prepare finds any mistake in the flags, so that it is not found after a run was stored.
func (r *reportFlags) prepare(s *session) (err error) {
	if r.exported() && (r.sort != "" || r.columnNames != nil) {
		return usageError("--format %s has every metric in the taxonomy's order, and takes no --sort or --columns", *r.format)
	}
	if r.order, err = order(r.sort); err != nil {
		return err
	}
	for _, name := range r.columnNames {
		m, err := findMetric("columns", name)
		if err != nil {
			return err
		}
		if m != metric.F1 {
			r.columns = append(r.columns, m)
		}
	}
	return r.gate.prepare(s)
}

// runReport is a run with its fields.
type runReport struct {
	Number                                   int
	Name, Status, Error, ProjectRating       string
	Partial                                  bool
	Subset                                   *struct{}
	Version                                  version
	DocumentCount, InputTokens, OutputTokens int
	Progress                                 struct{ Done, Total int }
	Score, SupportedScore                    *float64
	Metrics                                  metrics
	Latency                                  *struct{ P50, P95, P99 float64 }
	Notices                                  []string
	Warnings                                 []warning
	FieldGroups                              []groupResult
	ExportURL                                string
}

var reportQuery = `
	query($node: String!, $run: Int, $filter: String, $order: Order, $exported: Boolean!, $format: RunExportFormat!) {
		extractNode(name: $node) { run(number: $run) {
			number status error notices ` + warningFields + `
			exportUrl(format: $format)
			... @skip(if: $exported) {
				name partial subset { predictedOnly } version { number model } documentCount progress { done total }
				score supportedScore projectRating latency { p50 p95 p99 } inputTokens outputTokens ` + metricFields + `
				fieldGroups(filter: $filter, orderBy: $order) {
					path rating rows { annotated } ` + metricFields + `
					fields { path name type rating warnings ` + metricFields + ` }
				}
			}
		} }
	}`

// print checks a run against the gate and prints it.
func (r *reportFlags) print(s *session, number int) error {
	// The gate comes first, so that a failure is on record even if the output cannot be written.
	verdict := &verdict{}
	if r.gate.enforced() || r.gate.compares() {
		var err error
		if verdict, err = r.gate.check(s, number, *r.format == "markdown"); err != nil {
			return err
		}
	}
	vars := client.Vars{"run": number, "filter": *r.filter, "order": r.order, "exported": r.exported(), "format": "JSON"}
	if r.exported() {
		vars["format"] = enum(*r.format)
	}
	var run runReport
	err := s.get(reportQuery, vars, "extractNode.run", &run)
	switch {
	case err != nil:
	case r.exported():
		err = s.printExport(run.ExportURL + when(*r.filter != "", "&filter="+url.QueryEscape(*r.filter)))
	case *r.format == "markdown":
		err = printData(verdict.Markdown + when(verdict.Markdown != "", "\n") + r.markdown(&run))
	default:
		printSummary(s, &run)
		if verdict.Comparison != nil && r.gate.compares() {
			err = printScoreChange(s, number, verdict.Comparison.Baseline.Number)
		}
		r.printFields(&run)
	}
	if err != nil {
		return err
	}
	printNotes(run.Notices)
	printWarnings(run.Warnings)
	return r.gate.conclude(verdict)
}

func printSummary(s *session, run *runReport) {
	if s.keeps() {
		fact("Run", bold(fmt.Sprint(run.Number)), plain(fmt.Sprintf(" of %s: %s", s.node,
			joined(run.Name, fmt.Sprint("version ", run.Version.Number), when(run.Version.Model != run.Name, run.Version.Model)))))
	}
	if run.Partial {
		fact("Status", styled(run.Status), plain(fmt.Sprintf(" at %s of %s; the figures are partial",
			count(run.Progress.Done), counted(run.Progress.Total, "document"))))
	}
	fact("Error", plain(run.Error))
	fact("Documents", plain(count(run.DocumentCount)+when(run.Subset != nil, " (a subset)")))
	if run.Metrics == nil {
		return
	}
	m := run.Metrics
	fact("Score", bold(figure("%.2f ", run.Score)), styled(run.ProjectRating), faint(" (the mean F1 of all fields)"))
	fact("Supported", bold(figure("%.2f", run.SupportedScore)),
		faint(fmt.Sprintf(" (the score of fields with %d or more annotated values)", metric.EnoughValues)))
	fact("Pooled F1", bold(figure("%.2f", m[metric.F1.Name])),
		faint(" (precision "+figure("%.2f", m[metric.Precision.Name])+", recall "+figure("%.2f", m[metric.Recall.Name])+")"))
	fact("Values", plain(outcomeCounts(m)))
	if l := run.Latency; l != nil {
		fact("Latency", plain(fmt.Sprintf("p50 %s ms, p95 %s ms, p99 %s ms", count(l.P50+0.5), count(l.P95+0.5), count(l.P99+0.5))))
	}
	if run.InputTokens+run.OutputTokens > 0 {
		fact("Tokens", plain(count(run.InputTokens)+" in, "+count(run.OutputTokens)+" out"))
	}
}

func outcomeCounts(m metrics) string {
	return joined(m.text(metric.CorrectValues)+" correct", m.text(metric.IncorrectValues)+" incorrect",
		m.text(metric.MissedPredictions)+" missed", m.text(metric.ExtraPredictions)+" extra")
}
