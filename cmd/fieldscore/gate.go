package main

import (
	"errors"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/analysis"
	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/markdown"
	"github.com/fieldscore/fieldscore/internal/stats"
)

// gateFlags are what a run must meet for the command to succeed.
type gateFlags struct {
	cmd               *cobra.Command
	minScore, maxDrop float64
	onRegression      bool
	failIf            []string
	baseline          string

	// ofStoredRun is set on commands that only look at a run. They record a verdict only on regressions, so that
	// trying out a minimum score changes no later baseline.
	ofStoredRun bool
	// baselineFile is set where the baseline is predictions that the command scores itself.
	baselineFile bool
	// alwaysCompares is set on a command that prints the comparison, whatever the flags.
	alwaysCompares bool

	// only narrows the run that is judged, which then goes on no record.
	only *string

	// rules are ready once prepared.
	rules client.GateRules
}

func bindGate(cmd *cobra.Command) *gateFlags {
	g := &gateFlags{cmd: cmd}
	flags := cmd.Flags()
	flags.Float64Var(&g.minScore, "min-score", 0, "exit with 3 if the score is under `N`")
	flags.BoolVar(&g.onRegression, "fail-on-regression", false, "exit with 3 if the run is really worse than the baseline")
	flags.Float64Var(&g.maxDrop, "max-drop", stats.DefaultMaxDrop, "with --fail-on-regression, the `POINTS` that the pooled F1 may fall, significant or not")
	flags.StringArrayVar(&g.failIf, "fail-if", nil, "exit with 3 if the run or a field matches `EXPR`, such as 'F1 < 50' or 'cost > 0.01'; repeatable")
	flags.StringVar(&g.baseline, "baseline", "", "compare with this `RUN`: a number, a version such as v2, live or staging")
	return g
}

// enforced tells whether the flags can fail the command.
func (g *gateFlags) enforced() bool {
	return g.cmd.Flags().Changed("min-score") || g.onRegression || len(g.failIf) > 0
}

// compares tells whether the flags ask for a comparison with an earlier run.
func (g *gateFlags) compares() bool { return g.alwaysCompares || g.onRegression || g.baseline != "" }

// prepare finds any mistake in the flags, so that it is not found after a run was stored.
func (g *gateFlags) prepare(s *session) error {
	flags := g.cmd.Flags()
	switch {
	case !(g.minScore >= 0 && g.minScore <= 100):
		return usageError("--min-score must be from 0 to 100")
	case !(g.maxDrop >= 0) || math.IsInf(g.maxDrop, 0):
		return usageError("--max-drop must be a number of points from 0 up")
	case flags.Changed("max-drop") && !g.onRegression:
		return usageError("--max-drop needs --fail-on-regression")
	}
	g.rules = client.GateRules{MinScore: ifGiven(g.cmd, "min-score", &g.minScore), FailOnRegression: g.onRegression, MaxDrop: g.maxDrop, FailIf: g.failIf}
	for _, condition := range g.failIf {
		if _, err := analysis.FieldLanguage(analysis.GateTerms, nil).Parse(condition); err != nil {
			return usageError("--fail-if: %w", pointAt(condition, err))
		}
	}
	if len(g.failIf) > 0 {
		_, err := client.ValidateGate(s.ctx, s, g.rules)
		if _, reported := errors.AsType[client.Error](err); reported && fault.Is(err, fault.BadInput) {
			return usageError("--fail-if: %w", err)
		} else if err != nil {
			return err
		}
	}
	if g.baseline == "" || g.baselineFile {
		return nil
	}
	baseline, err := s.findRun(g.baseline)
	g.rules.Baseline = &baseline
	return err
}

// recorded tells whether the verdict goes on the run's record.
func (g *gateFlags) recorded() bool {
	return client.Value(g.only) == "" && (g.onRegression || g.enforced() && !g.ofStoredRun)
}

// announce marks a run that has yet to end as waiting for this gate.
func (g *gateFlags) announce(s *session, run int) error {
	if !g.recorded() {
		return nil
	}
	_, err := g.check(s, run, false)
	return err
}

// check judges a run, with the report in Markdown if that is asked for.
func (g *gateFlags) check(s *session, run int, report bool) (*client.Gate, error) {
	var verdict client.Gate
	if g.recorded() {
		data, err := client.RecordGate(s.ctx, s, s.node, run, g.rules, g.compares(), report)
		if err != nil {
			return nil, err
		}
		verdict = data.CheckGate.Gate
	} else {
		found, err := client.RunOf(client.NodeOf(client.TryGate(s.ctx, s, s.node, run, g.only, g.rules, g.compares(), report)))
		if err != nil {
			return nil, err
		}
		verdict = found.Narrow.Gate.Gate
	}
	if !s.keeps() { // the user never named this node
		verdict.Markdown = strings.Replace(verdict.Markdown, " of "+markdown.Text(s.node), "", 1)
	}
	return &verdict, nil
}

// conclude gives the verdict of a gate that is enforced, and turns a failure into the exit status.
func (g *gateFlags) conclude(s *session, verdict *client.Gate) error {
	if !g.enforced() {
		return nil
	}
	s.print.Verdict(verdict)
	if !verdict.Passed {
		return errGateFailed
	}
	return nil
}
