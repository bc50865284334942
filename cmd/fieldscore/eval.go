package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
)

func init() { register(groupScore, evalCommand) }

func evalCommand(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval PREDICTIONS",
		Short: "Score predictions against annotations",
		Long: `Scores predictions against annotations and prints the figures of each field.

An input is JSON Lines, JSON, CSV, TSV, xlsx, Parquet, the output of an
extraction service or a labelling tool, or a folder or zip with one file for each
document. It may be gzipped, and "-" is standard input. Without --taxonomy, one
is inferred from the annotations. A document with a "documentType" is scored by
the fields of that type.

With --node, the run is kept and the node is created if need be. --truth then
adds and updates the node's documents; without it, the stored ones serve. With
no --node, nothing is kept. Predictions for documents without annotations are
kept in the node, for 'fieldscore dataset draft'.

--baseline takes a stored run, or a FILE of earlier predictions, which is scored
first and needs no --node. If a later command checks the gate, make the run with
--gated, so that it is no baseline until it has passed.

--id-key, --values-at, --id-pattern, --map and --keys-as-rows apply to both
inputs, and their --truth- forms take their place for the annotations.
--encoding is that of the predictions, and --truth-encoding that of the
annotations. Where ids or keys do not pair, the error gives the flags that would
pair them, and --dry-run shows how both inputs are read. A node remembers the
flags for later files that need them; 'fieldscore node readings' lists them.`,
		Example: `  fieldscore eval --truth truth.jsonl predictions.jsonl
  fieldscore eval --truth truth/ --id-pattern '^(.*)_out' answers/
  fieldscore eval --dry-run --truth truth.xlsx answers/
  fieldscore eval --taxonomy schemas/ --truth truth/ answers/
  fieldscore eval --node invoices --truth truth.xlsx --model small run1.jsonl
  fieldscore eval --node invoices --filter 'F1 < 80' --sort f1 run2.jsonl
  fieldscore eval --node invoices --fail-on-regression --format markdown run3.jsonl
  fieldscore eval --truth truth.jsonl --baseline main.jsonl --fail-on-regression new.jsonl`,
		Args: arguments(1, 1),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	truth := flags.String("truth", "", "the annotations, at this `PATH`")
	taxonomy := flags.String("taxonomy", "", "the fields to score, at this `PATH`: YAML, JSON, JSON Schema or UiPath IXP, or a folder or zip with one for each document type")
	nodeFlag(cmd, cfg, "keep the run in the node of this `NAME`")
	replace := flags.Bool("replace-dataset", false, "make the node's dataset equal to --truth, deleting other documents and undoing corrections")
	dryRun := flags.Bool("dry-run", false, "show what the inputs are read as and how their ids and keys pair; score and store nothing")
	options := bindRunOptions(cmd)
	report := bindReport(cmd)
	flags.Lookup("baseline").Usage = "compare with this `RUN` (a number, a version such as v2, live or staging), or with a file of predictions"
	bindReading(cmd, "")
	bindReading(cmd, truthPrefix)
	bindAnnotationReading(cmd)
	bindLimits(cmd, &cfg.Limits)

	cmd.RunE = action(cfg, func(s *session, args []string) error {
		gate := report.gate
		gate.baselineFile = gate.baseline != "" && !namesRun(gate.baseline)
		switch {
		case *truth == "" && s.node == "":
			return usageError("give the annotations with --truth, or a --node that has some")
		case *truth == "" && *replace:
			return usageError("--replace-dataset needs --truth")
		case *dryRun && (gate.enforced() || gate.compares()):
			return usageError("--dry-run scores nothing, so it takes no gate and no baseline")
		case s.node == "" && gate.compares() && !gate.baselineFile:
			return usageError("there is no earlier run to compare with: give --baseline a file of predictions, or name a --node that keeps runs")
		}
		predictions := records(cmd, "", args[0])
		annotations := annotations(cmd, truthPrefix, *truth)
		taxonomy := taxonomyAt(*taxonomy)
		if *dryRun {
			return s.dryRun(*report.output, annotations, predictions, taxonomy)
		}
		s.scratchNode()
		var baseline *input
		if gate.baselineFile {
			baseline = records(cmd, "", gate.baseline)
		}
		prepare := func() error { return report.prepare(s) }
		if err := s.upload([]*input{predictions, annotations, baseline, taxonomy}, prepare, s.holdScratchNode); err != nil {
			return err
		}
		data, err := client.Evaluate(s.ctx, s.reading(predictions), s.node,
			*predictions.records(), annotations.records(), baseline.records(), taxonomy.taxonomy(), *replace, options(gate))
		if err != nil {
			return err
		}
		run := data.Evaluate
		if run.DocumentCount == 0 && !s.keeps() {
			return errors.New("none of the documents is fully annotated, so there is no score; with --node, the predictions are kept to draft annotations from")
		}
		if gate.baselineFile {
			gate.rules.Baseline = new(run.Number - 1)
		}
		if annotations != nil && run.Node.InfersTaxonomy {
			if err := s.printInferred(); err != nil {
				return err
			}
		}
		return report.print(s, run.Number)
	})
	return cmd
}

// bindRunOptions adds the flags that name a new run and choose its documents, and returns a way to the API's RunOptions.
func bindRunOptions(cmd *cobra.Command) func(*gateFlags) client.RunOptions {
	flags := cmd.Flags()
	flags.String("name", "", "the run's `NAME`; by default that of its predictions or extractor")
	coverage := bindCoverage(cmd)
	gated := flags.Bool("gated", false, "keep the run from being a baseline until it passes a gate that a later command checks")
	subset := flags.Bool("subset", false, "cover only the documents that the predictions name")
	return func(gate *gateFlags) client.RunOptions {
		options := coverage()
		options.Name = given(cmd, "name")
		options.PredictedOnly = *subset
		options.Gated = *gated || gate.recorded()
		return options
	}
}

// bindCoverage adds the flags for a run's model and documents.
func bindCoverage(cmd *cobra.Command) func() client.RunOptions {
	flags := cmd.Flags()
	flags.String("model", "", "the model's `NAME`")
	tags := flags.StringArray("tag", nil, "cover only documents with this `TAG`; repeatable")
	ids := flags.StringArray("id", nil, "cover only the document with this `ID`; repeatable")
	only := conditionFlag(cmd, "only", "cover only documents that meet `EXPR`, such as 'metadata.pages > 5'")
	return func() client.RunOptions {
		return client.RunOptions{Model: given(cmd, "model"), Tags: *tags, Ids: *ids, Only: client.Optional(*only)}
	}
}
