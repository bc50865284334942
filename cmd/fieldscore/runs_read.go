package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/terminal"
)

func runsDocuments(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "documents [RUN]", Short: "List a run's figures by document, most errors first", Args: arguments(0, 1),
		Example: `  fieldscore runs documents --node invoices --filter 'error rate > 20'`,
	}
	filter := filterFlag(cmd, query.DocumentTerms, "only documents that match `EXPR`")
	sort := cmd.Flags().String("sort", "-"+metric.TotalErrors.Name, sortUsage)
	completeMetrics(cmd, "sort")
	l := listFlags(cmd)
	cmd.RunE = onRun(cfg, func(s *session, run int, _ []string) error {
		order, err := order(*sort)
		if err != nil {
			return err
		}
		type result struct {
			DocumentID, Status, Error string
			Metrics                   metrics
		}
		shown := []*metric.Metric{metric.F1, metric.ErrorRate, metric.TotalErrors, metric.TotalAnnotations, metric.AnnotatedValues}
		return list(s, l, `query($node: String!, $run: Int, $filter: String, $order: Order, `+pageVars+`) {
			extractNode(name: $node) { run(number: $run) { documents(filter: $filter, orderBy: $order, first: $first, after: $after) {
				`+pageFields+` items { documentId status error `+metricFields+` } } } } }`,
			client.Vars{"run": run, "filter": optional(*filter), "order": order}, "extractNode.run.documents",
			slices.Concat([]terminal.Column{{Title: "Document", Wrap: true}}, metricColumns(shown), []terminal.Column{{Title: "Note", Wrap: true}}),
			func(d result) []span {
				note := cmp.Or(d.Error, when(d.Status != "PREDICTED", words(d.Status)))
				return slices.Concat([]span{plain(d.DocumentID)}, d.Metrics.cells(shown), []span{plain(note)})
			})
	})
	return cmd
}

// value is one of the API's Prediction or ChangedPrediction.
type value struct {
	DocumentID, Outcome, Reason, Kind   string
	Field                               struct{ Path string }
	OtherField                          *struct{ Path string }
	AnnotatedRows                       []int
	Annotated, Predicted, Before, After *string
}

// place returns the cells that say where a value is, with its row as `dataset correct` takes it.
func (v value) place() []span {
	var rows []string
	for _, row := range v.AnnotatedRows {
		rows = append(rows, fmt.Sprint(row))
	}
	return []span{plain(v.DocumentID), plain(v.Field.Path), plain(strings.Join(rows, ","))}
}

func valueColumns(titles ...string) []terminal.Column {
	columns := []terminal.Column{{Title: "Document", Wrap: true}, {Title: "Field", Wrap: true}, {Title: "Row", Right: true}}
	for _, title := range titles {
		columns = append(columns, terminal.Column{Title: title, Wrap: true})
	}
	return columns
}

func runsErrors(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "errors [RUN]", Short: "List a run's wrong values beside their annotations", Args: arguments(0, 1),
		Example: `  fieldscore runs errors --node invoices --field items.amount
  fieldscore runs errors --node invoices 2 --document d7`,
	}
	field := cmd.Flags().String("field", "", "only those of the field at this `PATH`")
	document := cmd.Flags().String("document", "", "only those of the document with this `ID`")
	cmd.MarkFlagsMutuallyExclusive("field", "document")
	outcome := choiceFlag(cmd, "outcome", "", "only values that are", "incorrect", "missed", "extra")
	l := listFlags(cmd)
	cmd.RunE = onRun(cfg, func(s *session, run int, _ []string) error {
		vars := client.Vars{"run": run, "id": cmp.Or(*field, *document), "outcomes": enums(cmp.Or(*outcome, "incorrect missed extra"))}
		declared, path := "", "extractNode.run."
		selection := `predictions(outcomes: $outcomes, first: $first, after: $after) { ` + pageFields + `
			items { documentId field { path } annotatedRows predictedRows outcome annotated predicted confidence reason otherField { path } } }`
		switch {
		case *field != "":
			declared, path, selection = "$id: String!, ", path+"field.", `field(path: $id) { `+selection+` }`
		case *document != "":
			declared, path, selection = "$id: String!, ", path+"document.", `document(id: $id) { `+selection+` }`
		}
		return list(s, l, `query($node: String!, $run: Int, $outcomes: [Outcome!], `+declared+pageVars+`) {
			extractNode(name: $node) { run(number: $run) { `+selection+` } } }`, vars, path+"predictions",
			valueColumns("Annotated", "Predicted", "Error"), func(v value) []span {
				why := when(v.Reason != "OTHER", words(v.Reason))
				if v.OtherField != nil {
					why = "value of " + v.OtherField.Path
				}
				return append(v.place(), cell(v.Annotated), cell(v.Predicted), plain(joined(words(v.Outcome), why)))
			})
	})
	return cmd
}

func runsChanges(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "changes [RUN [BASELINE]]", Short: "List the values that a run broke, fixed or still has wrong", Args: arguments(0, 2),
		Example: `  fieldscore runs changes --node invoices 3 2 --kind fixed --field total`,
	}
	kind := choiceFlag(cmd, "kind", "broken", "values that are", "broken", "fixed", "still-wrong")
	field := cmd.Flags().String("field", "", "only those of the field at this `PATH`")
	document := cmd.Flags().String("document", "", "only those of the document with this `ID`")
	l := listFlags(cmd)
	cmd.RunE = onRun(cfg, func(s *session, run int, args []string) (err error) {
		vars := client.Vars{"run": run, "kind": enum(*kind), "path": optional(*field), "id": optional(*document)}
		if len(args) == 2 {
			if vars["baseline"], err = s.findRun(args[1]); err != nil {
				return err
			}
		}
		return list(s, l, `query($node: String!, $run: Int, $baseline: Int, $kind: PredictionChange, $path: String, $id: String, `+pageVars+`) {
			extractNode(name: $node) { run(number: $run) { comparison(baseline: $baseline) {
				changedPredictions(kind: $kind, path: $path, documentId: $id, first: $first, after: $after) {
					`+pageFields+` items { kind documentId field { path } annotatedRows annotated before after } } } } } }`,
			vars, "extractNode.run.comparison.changedPredictions", valueColumns("Annotated", "Before", "After"),
			func(v value) []span { return append(v.place(), cell(v.Annotated), cell(v.Before), cell(v.After)) })
	})
	return cmd
}

func runsDiagnose(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "diagnose [RUN]", Short: "Say why fields fail, and what to try", Args: arguments(0, 1)}
	field := cmd.Flags().String("field", "", "only the field at this `PATH`")
	limit := cmd.Flags().Uint("limit", 10, "print the `N` that explain most errors; 0 prints up to "+count(largestPage))
	format := formatFlag(cmd)
	cmd.RunE = onRun(cfg, func(s *session, run int, _ []string) error {
		const fields = `{ kind path evidence causes advice cure documentIds }`
		declared, selection, path := `$first: Int!`, `diagnoses(first: $first) `+fields, "extractNode.run.diagnoses"
		if *field != "" {
			declared, selection, path = `$id: String!`, `field(path: $id) { diagnoses `+fields+` }`, "extractNode.run.field.diagnoses"
		}
		return show(s, *format, `query($node: String!, $run: Int, `+declared+`) { extractNode(name: $node) { run(number: $run) { `+selection+` } } }`,
			client.Vars{"run": run, "first": min(cmp.Or(*limit, largestPage), largestPage), "id": *field}, path, printDiagnoses)
	})
	return cmd
}

func printDiagnoses(diagnoses []struct {
	Kind, Path, Evidence, Causes, Advice, Cure string
	DocumentIDs                                []string
}) {
	if len(diagnoses) == 0 {
		stdout.Printf("There is nothing to diagnose.")
	}
	for i, d := range diagnoses {
		if i > 0 {
			stdout.Print()
		}
		stdout.Print(bold(cmp.Or(d.Path, "The run") + ": " + words(d.Kind)))
		fact("  Evidence", plain(d.Evidence))
		if i == 0 || d.Path != diagnoses[i-1].Path || d.Causes+d.Advice != diagnoses[i-1].Causes+diagnoses[i-1].Advice {
			fact("  Causes", plain(d.Causes))
			fact("  Next", plain(d.Advice))
		}
		fact("  Documents", plain(joined(d.DocumentIDs...)))
		for line := range strings.Lines(d.Cure) {
			stdout.Block(plain("    "), line)
		}
	}
}

func runsLeaderboard(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "leaderboard [RUN...]", Short: "Rank runs, and say whether each gap to the best is real"}
	format := formatFlag(cmd)
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		var runs []int
		for _, reference := range args {
			run, err := s.findRun(reference)
			if err != nil {
				return err
			}
			runs = append(runs, run)
		}
		type entry struct {
			Rank         int
			Run          runReport
			VersusLeader *struct{ Score change }
		}
		return show(s, *format, `query($node: String!, $runs: [Int!]) { extractNode(name: $node) { leaderboard(runs: $runs) { entries {
			rank run { number name version { number model } score supportedScore metrics { f1 } } versusLeader { score `+changeFields+` } } } } }`,
			client.Vars{"runs": runs}, "extractNode.leaderboard.entries", func(entries []entry) {
				printTable([]terminal.Column{{Title: "Rank", Right: true}, {Title: "Run", Right: true}, {Title: "Name", Wrap: true},
					{Title: "Model", Wrap: true, Spare: 2}, {Title: "Score", Right: true}, {Title: "Supported score", Right: true, Spare: 1},
					{Title: "Pooled F1", Right: true, Spare: 1}, {Title: "Gap", Right: true}, {Title: "Verdict"}}, entries, func(e entry) []span {
					row := []span{plain(fmt.Sprint(e.Rank)), plain(fmt.Sprint(e.Run.Number)), plain(e.Run.Name), plain(e.Run.Version.Model),
						plain(figure("%.1f", e.Run.Score)), plain(figure("%.1f", e.Run.SupportedScore)), plain(e.Run.Metrics.text(metric.F1))}
					if e.VersusLeader != nil {
						row = append(row, plain(deltaText(metric.F1, e.VersusLeader.Score.Delta)), styled(e.VersusLeader.Score.Verdict))
					}
					return row
				})
			})
	})
	return cmd
}
