package main

import (
	"math"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/markdown"
	"github.com/fieldscore/fieldscore/internal/stats"
	"github.com/fieldscore/fieldscore/internal/terminal"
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

	// rules is the API's GateRules, once prepared.
	rules client.Vars
}

func bindGate(cmd *cobra.Command) *gateFlags {
	g := &gateFlags{cmd: cmd}
	flags := cmd.Flags()
	flags.Float64Var(&g.minScore, "min-score", 0, "exit with 3 if the score is under `N`")
	flags.BoolVar(&g.onRegression, "fail-on-regression", false, "exit with 3 if the run is really worse than the baseline")
	flags.Float64Var(&g.maxDrop, "max-drop", stats.DefaultMaxDrop, "with --fail-on-regression, the `POINTS` that the pooled F1 may fall, significant or not")
	flags.StringArrayVar(&g.failIf, "fail-if", nil, "exit with 3 if a field matches `EXPR`, such as 'F1 < 50' or 'F1 delta < -5'; repeatable")
	flags.StringVar(&g.baseline, "baseline", "", "compare with this `RUN`: a number, a version such as v2, live or staging")
	return g
}

// enforced tells whether the flags can fail the command.
func (g *gateFlags) enforced() bool {
	return g.cmd.Flags().Changed("min-score") || g.onRegression || len(g.failIf) > 0
}

// compares tells whether the flags ask for a comparison with an earlier run.
func (g *gateFlags) compares() bool { return g.onRegression || g.baseline != "" }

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
	g.rules = client.Vars{"failOnRegression": g.onRegression, "maxDrop": g.maxDrop, "failIf": g.failIf}
	if flags.Changed("min-score") {
		g.rules["minScore"] = g.minScore
	}
	if len(g.failIf) > 0 {
		err := s.do(`query($rules: GateRules!) { validGateRules(rules: $rules) }`, client.Vars{"rules": g.rules})
		if client.IsBadInput(err) {
			return usageError("--fail-if: %w", err)
		} else if err != nil {
			return err
		}
	}
	if g.baseline == "" || g.baselineFile {
		return nil
	}
	baseline, err := s.findRun(g.baseline)
	g.rules["baseline"] = baseline
	return err
}

// verdict is the API's Gate.
type verdict struct {
	Passed  bool `json:"passed"`
	Reasons []struct {
		Kind    string `json:"kind"`
		Message string `json:"message"`
	} `json:"reasons"`
	Notes      []string `json:"notes"`
	Comparison *struct {
		Baseline struct{ Number int }
	} `json:"comparison,omitempty"`
	Markdown string `json:"markdown,omitempty"`
}

// recorded tells whether the verdict goes on the run's record.
func (g *gateFlags) recorded() bool { return g.onRegression || g.enforced() && !g.ofStoredRun }

// announce marks a run that has yet to end as waiting for this gate.
func (g *gateFlags) announce(s *session, run int) error {
	if !g.recorded() {
		return nil
	}
	_, err := g.check(s, run, false)
	return err
}

// check judges a run.
func (g *gateFlags) check(s *session, run int, report bool) (*verdict, error) {
	const (
		vars   = `($node: String!, $run: Int!, $rules: GateRules!, $markdown: Boolean!)`
		fields = `{ passed reasons { kind message } notes comparison { baseline { number } } markdown @include(if: $markdown) }`
	)
	operation, path := `query`+vars+`{ extractNode(name: $node) { run(number: $run) { gate(rules: $rules) `+fields+` } } }`, "extractNode.run.gate"
	if g.recorded() {
		operation, path = `mutation`+vars+`{ checkGate(node: $node, number: $run, rules: $rules) `+fields+` }`, "checkGate"
	}
	v := &verdict{}
	err := s.get(operation, client.Vars{"run": run, "rules": g.rules, "markdown": report}, path, v)
	if !s.keeps() { // the user never named this node
		v.Markdown = strings.Replace(v.Markdown, " of "+markdown.Text(s.node), "", 1)
	}
	return v, err
}

// conclude gives the verdict of a gate that is enforced, and turns a failure into the exit status.
func (g *gateFlags) conclude(v *verdict) error {
	if !g.enforced() {
		return nil
	}
	printNotes(v.Notes)
	if v.Passed {
		stderr.Print(span{Text: "The gate passed.", Style: terminal.Green})
		return nil
	}
	stderr.Print(span{Text: "The gate failed:", Style: terminal.Red})
	for _, reason := range v.Reasons {
		stderr.Hang(2, plain("- "+inFlags(reason.Message)))
	}
	return errGateFailed
}

// namesRun tells a reference to a run from the path of a file.
var namesRun = regexp.MustCompile(`^(v?[0-9]+|live|staging)$`).MatchString

// findRun returns the number of the run that a reference names: a number; a version, as v2, live or staging, for its
// latest completed full run; or nothing, for the node's.
func (s *session) findRun(reference string) (int, error) {
	const (
		byNumber  = `query($node: String!, $run: Int) { extractNode(name: $node) { run(number: $run) { number } } }`
		byVersion = `query($node: String!, $version: Int, $tag: VersionTag) { extractNode(name: $node) { version(number: $version, tag: $tag) { run { number } } } }`
	)
	query, path, vars := byVersion, "extractNode.version.run.number", client.Vars{}
	var err error
	switch {
	case reference == "live" || reference == "staging":
		vars["tag"] = enum(reference)
	case strings.HasPrefix(reference, "v"):
		vars["version"], err = number("version", reference)
	default:
		query, path = byNumber, "extractNode.run.number"
		if reference != "" {
			vars["run"], err = number("run", reference)
		}
	}
	if err != nil {
		return 0, err
	}
	var run int
	err = s.get(query, vars, path, &run)
	return run, err
}

// argument returns the argument at i, or "" if there are fewer.
func argument(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}
