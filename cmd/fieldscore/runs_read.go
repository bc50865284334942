package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/metric"
)

func runsDocuments(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "documents [RUN]", Short: "List a run's figures by document, most errors first", Args: arguments(0, 1),
		Long: `Lists a run's documents. With --baseline or --metric, or a filter or an order
that names a change, it lists how one metric of each changed.`,
		Example: `  fieldscore runs documents --node invoices --filter 'error rate > 20'
  fieldscore runs documents --node invoices --filter regressed --sort 'F1 delta'`,
	}
	filter := conditionFlag(cmd, "filter", "print only documents that match `EXPR`, such as 'error rate > 20' or 'regressed'")
	only := onlyFlag(cmd)
	sort := cmd.Flags().String("sort", "-"+metric.TotalErrors.Name, sortUsage+"; 'METRIC delta' sorts by its change")
	completeMetrics(cmd, "sort")
	baselineName := cmd.Flags().String("baseline", "", "compare with this `RUN` (default: the completed run before)")
	metricName := cmd.Flags().String("metric", "", "compare by this `METRIC` (default: that of --sort)")
	completeMetrics(cmd, "metric")
	l := listFlags(cmd)
	cmd.RunE = onRun(cfg, func(s *session, run int, _ []string) error {
		byChange := client.ChangeOrderOf(*sort)
		order, err := order(*sort)
		if err != nil && byChange == nil {
			return err
		}
		if err == nil && *baselineName == "" && *metricName == "" {
			err = list(s, l, s.print.RunDocuments, func(first, offset int) ([]client.DocumentRow, int, error) {
				found, err := client.RunOf(client.NodeOf(client.ListRunDocuments(s.ctx, s, s.node, run, only, filter, order, first, offset)))
				page := client.Value(found).Narrow.Documents
				return page.Items, page.TotalCount, err
			})
			// Only the server can read the filter, since its names depend on what is stored.
			if err == nil || !strings.Contains(err.Error(), metric.NeedsBaseline) {
				return err
			}
		}
		m, err := findMetric("metric", cmp.Or(*metricName, string(client.Value(byChange).Metric), metric.TotalErrors.Name))
		if err != nil {
			return err
		}
		baseline, err := s.findOptionalRun(*baselineName)
		if err != nil {
			return err
		}
		draw := func(documents []client.ComparedDocumentRow) { s.print.ComparedDocuments(documents, m) }
		return list(s, l, draw, func(first, offset int) ([]client.ComparedDocumentRow, int, error) {
			found, err := client.RunOf(client.NodeOf(client.ListComparedDocuments(s.ctx, s, s.node, run, only, baseline,
				client.Metric(m.Enum), filter, byChange, first, offset)))
			if err != nil || found.Narrow.Comparison == nil {
				return nil, 0, cmp.Or(err, notComparable(run))
			}
			page := found.Narrow.Comparison.Documents
			return page.Items, page.TotalCount, nil
		})
	})
	return cmd
}

// valueFlags say whose scored values to list: the run's, a field's or a document's.
type valueFlags struct {
	field, document, only *string
	listing               *listing
}

func bindValues(cmd *cobra.Command) valueFlags {
	v := valueFlags{
		field:    cmd.Flags().String("field", "", "only those of the field at this `PATH`"),
		document: cmd.Flags().String("document", "", "only those of the document with this `ID`"),
		only:     onlyFlag(cmd),
		listing:  listFlags(cmd),
	}
	cmd.MarkFlagsMutuallyExclusive("field", "document")
	return v
}

// list prints the values that have one of the outcomes, or matched in one of the ways.
func (v valueFlags) list(s *session, run int, outcomes []client.Outcome, matches []client.Match, draw func([]client.ScoredValue)) error {
	return list(s, v.listing, draw, func(first, offset int) ([]client.ScoredValue, int, error) {
		switch {
		case *v.field != "":
			found, err := client.RunOf(client.NodeOf(client.FieldValues(s.ctx, s, s.node, run, v.only, *v.field, outcomes, matches, first, offset)))
			if err != nil || found.Narrow.Field == nil {
				return nil, 0, cmp.Or(err, noFigures(run))
			}
			return found.Narrow.Field.Predictions.Items, found.Narrow.Field.Predictions.TotalCount, nil
		case *v.document != "":
			found, err := client.RunOf(client.NodeOf(client.DocumentValues(s.ctx, s, s.node, run, v.only, *v.document, outcomes, matches, first, offset)))
			if err != nil || found.Narrow.Document == nil {
				return nil, 0, cmp.Or(err, noDocument(*v.document))
			}
			return found.Narrow.Document.Predictions.Items, found.Narrow.Document.Predictions.TotalCount, nil
		}
		found, err := client.RunOf(client.NodeOf(client.RunValues(s.ctx, s, s.node, run, v.only, outcomes, matches, first, offset)))
		page := client.Value(found).Narrow.Predictions
		return page.Items, page.TotalCount, err
	})
}

func noFigures(run int) error { return fmt.Errorf("run %d has no figures yet", run) }

func runsErrors(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "errors [RUN]", Short: "List a run's wrong values beside their annotations", Args: arguments(0, 1),
		Example: `  fieldscore runs errors --node invoices --field items.amount
  fieldscore runs errors --node invoices 2 --document d7`,
	}
	outcome := choiceFlag(cmd, "outcome", "", "only values that are", "incorrect", "missed", "extra")
	values := bindValues(cmd)
	cmd.RunE = onRun(cfg, func(s *session, run int, _ []string) error {
		outcomes := client.WrongOutcomes
		if *outcome != "" {
			outcomes = client.Enums[client.Outcome](*outcome)
		}
		return values.list(s, run, outcomes, nil, s.print.WrongValues)
	})
	return cmd
}

func runsMatches(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "matches [RUN]", Short: "List the correct values that are not spelt as their annotations", Args: arguments(0, 1),
		Long: `Lists the values that count as correct because a difference was forgiven, such as
493.20 for 493.2. If such a difference matters, change the field's type or options.`,
		Example: `  fieldscore runs matches --node invoices --kind number
  fieldscore runs matches --node invoices 2 --field total`,
	}
	var kinds []string
	for _, match := range client.AllMatch {
		kinds = append(kinds, strings.ToLower(string(match)))
	}
	kind := choiceFlag(cmd, "kind", "", "only values that matched in this way", kinds...)
	values := bindValues(cmd)
	cmd.RunE = onRun(cfg, func(s *session, run int, _ []string) error {
		matches := client.ForgivenMatches
		if *kind != "" {
			matches = client.Enums[client.Match](*kind)
		}
		return values.list(s, run, nil, matches, s.print.MatchedValues)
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
	filter := conditionFlag(cmd, "filter", "only those of the fields that match `EXPR`, such as 'regressed'")
	metricName := cmd.Flags().String("metric", metric.F1.Name, "the `METRIC` that 'regressed' in --filter is of")
	completeMetrics(cmd, "metric")
	only := onlyFlag(cmd)
	l := listFlags(cmd)
	cmd.RunE = onRun(cfg, func(s *session, run int, args []string) error {
		m, err := findMetric("metric", *metricName)
		if err != nil {
			return err
		}
		baseline, err := s.findOptionalRun(argument(args, 1))
		if err != nil {
			return err
		}
		return list(s, l, s.print.ChangedValues, func(first, offset int) ([]client.ChangedValue, int, error) {
			found, err := client.RunOf(client.NodeOf(client.ListChangedValues(s.ctx, s, s.node, run, only, baseline,
				client.Enum[client.PredictionChange](*kind), client.Optional(*field), client.Optional(*document), filter, client.Metric(m.Enum), first, offset)))
			if err != nil || found.Narrow.Comparison == nil {
				return nil, 0, cmp.Or(err, notComparable(run))
			}
			page := found.Narrow.Comparison.ChangedPredictions
			return page.Items, page.TotalCount, nil
		})
	})
	return cmd
}

func runsDiagnose(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "diagnose [RUN]", Short: "Say why fields fail, and what to try", Args: arguments(0, 1)}
	field := cmd.Flags().String("field", "", "only the field at this `PATH`")
	only := onlyFlag(cmd)
	limit := cmd.Flags().Uint("limit", 10, "print the `N` that explain most errors; 0 prints up to "+format.Count(largestPage))
	output := formatFlag(cmd)
	cmd.RunE = onRun(cfg, func(s *session, run int, _ []string) error {
		if *field != "" {
			found, err := client.RunOf(client.NodeOf(client.FieldDiagnoses(s.ctx, s, s.node, run, only, *field)))
			if err != nil || found.Narrow.Field == nil {
				return cmp.Or(err, noFigures(run))
			}
			return show(s, *output, found.Narrow.Field.Diagnoses, s.print.Diagnoses)
		}
		first := int(min(cmp.Or(*limit, largestPage), largestPage))
		found, err := client.RunOf(client.NodeOf(client.RunDiagnoses(s.ctx, s, s.node, run, only, first)))
		if err != nil {
			return err
		}
		return show(s, *output, found.Narrow.Diagnoses, s.print.Diagnoses)
	})
	return cmd
}

func runsAutomation(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "automation [RUN]", Short: "Say how many documents could pass unreviewed", Args: arguments(0, 1),
		Long: `Finds the lowest confidence at which the fields that matter reach a precision.
A document passes unreviewed if all its predicted values of those fields have
that confidence. Some that pass are wrong all the same, and the command says how
many.`,
		Example: `  fieldscore runs automation --node invoices --precision 99 --field total --field date`,
	}
	precision := cmd.Flags().Float64("precision", 99, "the `PERCENT` of the unreviewed values that must be correct")
	fields := cmd.Flags().StringArray("field", nil, "the `PATH` of a field that matters; repeatable; by default all do")
	only := onlyFlag(cmd)
	output := formatFlag(cmd)
	cmd.RunE = onRun(cfg, func(s *session, run int, _ []string) error {
		if !(*precision >= 0 && *precision <= 100) {
			return usageError("--precision must be from 0 to 100")
		}
		found, err := client.RunOf(client.NodeOf(client.RunAutomation(s.ctx, s, s.node, run, only, *precision, *fields)))
		switch {
		case err != nil:
			return err
		case found.Narrow.DocumentCount == 0:
			return fmt.Errorf("run %d has no scored document to go by here", run)
		case found.Narrow.Confidence == nil:
			return fmt.Errorf("no prediction of run %d has a confidence to go by", run)
		case *output == "json":
			return s.print.JSON(found.Narrow.Automation)
		}
		s.print.Automation(&found.Narrow)
		return nil
	})
	return cmd
}
