package main

import (
	"io"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/analysis"
	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/report"
)

// reportFlags say how to print a run, and what it must meet.
type reportFlags struct {
	output, filter *string
	sort           string
	columnNames    []string
	gate           *gateFlags

	// rescored is the run whose predictions the printed one scores again, or 0.
	rescored int

	order   *client.Order
	columns []report.MetricColumn
}

func bindReport(cmd *cobra.Command) *reportFlags {
	r := &reportFlags{output: allFormatsFlag(cmd)}
	flags := cmd.Flags()
	r.filter = filterFlag(cmd, analysis.FieldLanguage(metric.Terms, nil), "print only fields that match `EXPR`, such as 'F1 < 50 or annotated values < 10'")
	flags.StringVar(&r.sort, "sort", "", sortUsage)
	flags.StringSliceVar(&r.columnNames, "columns", nil, "print these `METRICS` after F1, such as errorRate,documentsWithErrors")
	completeMetrics(cmd, "sort")
	completeMetrics(cmd, "columns")
	r.gate = bindGate(cmd)
	return r
}

// exported tells whether the output is one of the server's exports.
func (r *reportFlags) exported() bool { return *r.output == "json" || *r.output == "csv" }

// prepare finds any mistake in the flags, so that it is not found after a run was stored.
func (r *reportFlags) prepare(s *session) (err error) {
	if r.exported() && (r.sort != "" || r.columnNames != nil) {
		return usageError("--format %s has every metric in the taxonomy's order, and takes no --sort or --columns", *r.output)
	}
	r.order, err = order(r.sort)
	if err != nil {
		return err
	}
	if r.columnNames == nil {
		r.columns = report.UsualColumns
	}
	for _, name := range r.columnNames {
		m, err := findMetric("columns", name)
		if err != nil {
			return err
		}
		if m != metric.F1 {
			r.columns = append(r.columns, report.ColumnOf(m))
		}
	}
	return r.gate.prepare(s)
}

// print checks a run against the gate and prints it.
func (r *reportFlags) print(s *session, run int) (err error) {
	// The gate comes first, so that a failure is on record even if the output cannot be written.
	verdict := &client.Gate{}
	if r.gate.enforced() || r.gate.compares() {
		verdict, err = r.gate.check(s, run, *r.output == "markdown")
		if err != nil {
			return err
		}
	}
	if r.exported() {
		err = r.printExport(s, run)
	} else {
		err = r.printFigures(s, run, verdict)
	}
	if err != nil {
		return err
	}
	return r.gate.conclude(s, verdict)
}

func (r *reportFlags) printExport(s *session, number int) error {
	run, err := client.RunOf(client.NodeOf(client.RunExport(s.ctx, s, s.node, number, client.Enum[client.RunExportFormat](*r.output), r.gate.only)))
	if err != nil {
		return err
	}
	path := run.ExportUrl
	if *r.filter != "" {
		path += "&filter=" + url.QueryEscape(*r.filter)
	}
	var messages []string
	if *r.output == "json" {
		messages = append(report.Messages(run.Notices, run.Warnings), client.Value(run.Error))
	}
	err = s.print.Reworded(messages, func(w io.Writer) error { return s.api.Download(s.ctx, path, w) })
	if err != nil {
		return err
	}
	s.print.Notes(run.Notices)
	s.print.Warnings(run.Warnings)
	return nil
}

func (r *reportFlags) printFigures(s *session, number int, verdict *client.Gate) error {
	found, err := client.RunOf(client.NodeOf(client.ShowRun(s.ctx, s, s.node, number, r.gate.only, r.filter, r.order)))
	if err != nil {
		return err
	}
	run := &found.Narrow
	only := client.Value(r.gate.only)
	if *r.output == "markdown" {
		parts := nonEmpty([]string{s.print.GateMarkdown(verdict), s.print.RunMarkdown(run, r.columns)})
		if err := s.print.Data(report.OnlyMarkdown(only) + strings.Join(parts, "\n")); err != nil {
			return err
		}
	} else {
		s.print.RunSummary(s.keptNode(), only, run)
		if verdict.Comparison != nil {
			s.print.ScoreChange(verdict.Comparison)
		}
		s.print.RunTypes(run)
		s.print.RunFields(run, r.columns, *r.filter != "")
	}
	if r.rescored != 0 {
		if err := r.printMoved(s, number); err != nil {
			return err
		}
	}
	s.print.Notes(run.Notices)
	s.print.Warnings(run.Warnings)
	return nil
}

func (r *reportFlags) printMoved(s *session, number int) error {
	before, err := client.RunOf(client.NodeOf(client.RunFigures(s.ctx, s, s.node, r.rescored)))
	if err != nil {
		return err
	}
	after, err := client.RunOf(client.NodeOf(client.RunFigures(s.ctx, s, s.node, number)))
	if err != nil {
		return err
	}
	return s.print.Moved(*r.output, before, after)
}
