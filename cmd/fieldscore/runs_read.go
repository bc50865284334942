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
	"github.com/fieldscore/fieldscore/internal/store/query"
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
		return list(s, l, s.print.RunDocuments, func(first, offset int) ([]client.DocumentRow, int, error) {
			found, err := client.RunOf(client.NodeOf(client.ListRunDocuments(s.ctx, s, s.node, run, filter, order, first, offset)))
			page := client.Value(found).Documents
			return page.Items, page.TotalCount, err
		})
	})
	return cmd
}

// valueFlags say whose scored values to list: the run's, a field's or a document's.
type valueFlags struct {
	field, document *string
	listing         *listing
}

func bindValues(cmd *cobra.Command) valueFlags {
	v := valueFlags{
		field:    cmd.Flags().String("field", "", "only those of the field at this `PATH`"),
		document: cmd.Flags().String("document", "", "only those of the document with this `ID`"),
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
			found, err := client.RunOf(client.NodeOf(client.FieldValues(s.ctx, s, s.node, run, *v.field, outcomes, matches, first, offset)))
			if err != nil || found.Field == nil {
				return nil, 0, cmp.Or(err, noFigures(run))
			}
			return found.Field.Predictions.Items, found.Field.Predictions.TotalCount, nil
		case *v.document != "":
			found, err := client.RunOf(client.NodeOf(client.DocumentValues(s.ctx, s, s.node, run, *v.document, outcomes, matches, first, offset)))
			if err != nil || found.Document == nil {
				return nil, 0, cmp.Or(err, noDocument(*v.document))
			}
			return found.Document.Predictions.Items, found.Document.Predictions.TotalCount, nil
		}
		found, err := client.RunOf(client.NodeOf(client.RunValues(s.ctx, s, s.node, run, outcomes, matches, first, offset)))
		page := client.Value(found).Predictions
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
	l := listFlags(cmd)
	cmd.RunE = onRun(cfg, func(s *session, run int, args []string) error {
		var baseline *int
		if len(args) == 2 {
			n, err := s.findRun(args[1])
			if err != nil {
				return err
			}
			baseline = &n
		}
		return list(s, l, s.print.ChangedValues, func(first, offset int) ([]client.ChangedValue, int, error) {
			found, err := client.RunOf(client.NodeOf(client.ListChangedValues(s.ctx, s, s.node, run, baseline,
				client.Enum[client.PredictionChange](*kind), client.Optional(*field), client.Optional(*document), first, offset)))
			if err != nil || found.Comparison == nil {
				return nil, 0, cmp.Or(err, notComparable(run))
			}
			page := found.Comparison.ChangedPredictions
			return page.Items, page.TotalCount, nil
		})
	})
	return cmd
}

func runsDiagnose(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "diagnose [RUN]", Short: "Say why fields fail, and what to try", Args: arguments(0, 1)}
	field := cmd.Flags().String("field", "", "only the field at this `PATH`")
	limit := cmd.Flags().Uint("limit", 10, "print the `N` that explain most errors; 0 prints up to "+format.Count(largestPage))
	output := formatFlag(cmd)
	cmd.RunE = onRun(cfg, func(s *session, run int, _ []string) error {
		if *field != "" {
			found, err := client.RunOf(client.NodeOf(client.FieldDiagnoses(s.ctx, s, s.node, run, *field)))
			if err != nil || found.Field == nil {
				return cmp.Or(err, noFigures(run))
			}
			return show(s, *output, found.Field.Diagnoses, s.print.Diagnoses)
		}
		first := int(min(cmp.Or(*limit, largestPage), largestPage))
		found, err := client.RunOf(client.NodeOf(client.RunDiagnoses(s.ctx, s, s.node, run, first)))
		if err != nil {
			return err
		}
		return show(s, *output, found.Diagnoses, s.print.Diagnoses)
	})
	return cmd
}

func runsLeaderboard(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "leaderboard [RUN...]", Short: "Rank runs, and say whether each gap to the best is real"}
	output := formatFlag(cmd)
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		var runs []int
		for _, reference := range args {
			run, err := s.findRun(reference)
			if err != nil {
				return err
			}
			runs = append(runs, run)
		}
		node, err := client.NodeOf(client.Leaderboard(s.ctx, s, s.node, runs))
		if err != nil {
			return err
		}
		return show(s, *output, node.Leaderboard.Entries, s.print.Leaderboard)
	})
	return cmd
}
