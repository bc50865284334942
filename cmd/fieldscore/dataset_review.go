package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/value"
)

func datasetDraft(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "draft RUN...", Short: "Draft annotations from what most of some runs predict", Args: arguments(1, -1),
		Long: `Drafts the annotations of documents that have none, and of drafts that no person
has worked on. Each cell gets the value that most of the runs predict. A draft
is not scored until it is confirmed.`,
		Example: `  fieldscore dataset draft --node invoices 1 2 3
  fieldscore dataset draft --node invoices --only 'tag = "scan"' 4 5`,
	}
	ids := cmd.Flags().StringArray("id", nil, "draft only the document with this `ID`; repeatable")
	only := conditionFlag(cmd, "only", "draft only documents that meet `EXPR`, such as 'metadata.pages > 5'")
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		runs, err := s.findRuns(args)
		if err != nil {
			return err
		}
		data, err := client.DraftFromRuns(s.ctx, s, s.node, runs, *ids, only)
		if err != nil {
			return err
		}
		change := data.DraftAnnotations
		if change.Node.InfersTaxonomy {
			if err := s.printInferred(); err != nil {
				return err
			}
		}
		s.print.Notes(change.Notices)
		s.print.Fact("Documents", format.Count(change.Updated)+" drafted")
		node, err := client.NodeOf(client.DatasetQuality(s.ctx, s, s.node))
		if err != nil {
			return err
		}
		s.print.Quality(node.Dataset.LabelQuality)
		s.print.Fact("Next", "'fieldscore dataset queue' or the dashboard shows what to review")
		return nil
	})
	return cmd
}

func datasetConfirm(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "confirm [ID...]", Short: "Confirm drafts, so that they are scored", Args: arguments(0, -1),
		Long: `Marks drafts as fully annotated. Their open disputes end with the drafted value.
Documents in other states stay as they are.`,
		Example: `  fieldscore dataset confirm --node invoices d1 d2
  fieldscore dataset confirm --node invoices --only 'tag = "checked"'
  fieldscore dataset confirm --node invoices --all`,
	}
	only := conditionFlag(cmd, "only", "confirm the drafts that meet `EXPR`, such as 'metadata.pages > 5'")
	all := cmd.Flags().Bool("all", false, "confirm every draft")
	cmd.RunE = action(cfg, func(s *session, ids []string) error {
		ways := []bool{len(ids) > 0, *only != "", *all}
		if len(slices.DeleteFunc(ways, func(given bool) bool { return !given })) != 1 {
			return usageError("give one of ID..., --only and --all")
		}
		if len(ids) > 0 && len(ids) <= mostIDsInCondition {
			only = new(metric.OneOf(&metric.Term{Name: "document", Kind: value.Text}, ids).String())
		}
		doubts, err := s.doubtsOfDrafts(only)
		if err != nil {
			return err
		}
		if len(ids) == 0 {
			ids = slices.Collect(maps.Keys(doubts))
		}
		if len(ids) == 0 {
			return errors.New("there is no such draft to confirm")
		}
		ids = slices.Compact(slices.Sorted(slices.Values(ids)))
		ended := 0
		for _, id := range ids {
			open, isDraft := doubts[id]
			if !isDraft {
				return fmt.Errorf("there is no draft %q, so nothing was confirmed; 'fieldscore dataset mark' gives any document a state", id)
			}
			ended += open
		}
		if _, err := client.SetAnnotationState(s.ctx, s, s.node, ids, client.AnnotationStateFull); err != nil {
			return err
		}
		stdout.Printf("Confirmed %s. 'fieldscore runs rescore' scores a run again.", format.Plural(len(ids), "draft"))
		if ended > 0 {
			s.print.Notes([]string{"This ended " + format.Plural(ended, "doubt") + " that nobody had looked at. 'fieldscore dataset undo' brings them back."})
		}
		return nil
	})
	return cmd
}

const mostIDsInCondition = 50

// doubtsOfDrafts returns how many open doubts each draft has, by its id.
func (s *session) doubtsOfDrafts(only *string) (map[string]int, error) {
	drafts, _, err := fetchPages(math.MaxInt, func(first, offset int) ([]client.ListedDraft, int, error) {
		node, err := client.NodeOf(client.ListDrafts(s.ctx, s, s.node, only, first, offset))
		page := client.Value(node).Dataset.Documents
		return page.Items, page.TotalCount, err
	})
	doubts := map[string]int{}
	for _, draft := range drafts {
		doubts[draft.DocumentId] = 0
		for _, task := range draft.Tasks {
			if task.Kind != client.TaskKindSpotCheck {
				doubts[draft.DocumentId]++
			}
		}
	}
	return doubts, err
}

func datasetQueue(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "queue [ID]", Short: "List the disputes, suspects and spot checks to review", Args: arguments(0, 1),
		Long: `Lists what to review: the doubts of drafts, then the suspects, with spot checks
mixed in. With an ID, it lists the tasks of that document's draft.

Each task has an id for 'dataset settle', and numbered candidates. Candidate 0 is
the annotation as it stands.`,
		Example: `  fieldscore dataset queue --node invoices --limit 10`,
	}
	l := listFlags(cmd)
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		if len(args) > 0 {
			return listTasksOf(s, l, args[0])
		}
		if *l.output != "json" {
			node, err := client.NodeOf(client.CountTasks(s.ctx, s, s.node))
			if err != nil {
				return err
			}
			s.print.Review(node)
		}
		return list(s, l, s.print.Tasks, func(first, offset int) ([]client.ListedTask, int, error) {
			node, err := client.NodeOf(client.ListTasks(s.ctx, s, s.node, first, offset))
			page := client.Value(node).ReviewQueue
			return page.Items, page.TotalCount, err
		})
	})
	return cmd
}

func listTasksOf(s *session, l *listing, id string) error {
	node, err := client.NodeOf(client.ListDocumentTasks(s.ctx, s, s.node, id))
	if err != nil || node.Dataset.Document == nil {
		return cmp.Or(err, noDocument(id))
	}
	tasks := node.Dataset.Document.Tasks
	return list(s, l, s.print.Tasks, func(first, offset int) ([]client.ListedTask, int, error) {
		return tasks[offset:min(offset+first, len(tasks))], len(tasks), nil
	})
}

var decisions = []string{"keep", "accept", "also-accept"}

func datasetSettle(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "settle " + strings.Join(decisions, "|") + " TASK...", Short: "Decide tasks and suspects of the queue", Args: arguments(2, -1),
		Long: `Decides tasks of 'dataset queue', one after another.

  keep         the annotation is right; this dismisses a suspect for good
  accept       a candidate is right; for a row, this adds or removes it
  also-accept  both are right

If no candidate is right, 'dataset correct' settles the task with another value.`,
		Example: `  fieldscore dataset settle --node invoices keep d.4.1871 d.7.5203
  fieldscore dataset settle --node invoices accept --candidate 2 d.9.4410`,
	}
	candidate := cmd.Flags().Uint16("candidate", 1, "the number `N` of the candidate to accept")
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		switch {
		case !slices.Contains(decisions, args[0]):
			return usageError("%q must be %s", args[0], alternatives(decisions))
		case args[0] == "keep" && cmd.Flags().Changed("candidate"):
			return usageError("keep takes no --candidate")
		}
		for _, task := range args[1:] {
			data, err := client.DecideTask(s.ctx, s, s.node, task, client.Enum[client.Decision](args[0]), int(*candidate))
			if err != nil {
				return fmt.Errorf("task %q: %w", task, err)
			}
			for _, change := range data.SettleTask.History.Items {
				stdout.Printf("%s: %s.", data.SettleTask.DocumentId, change.Description)
			}
		}
		return nil
	})
	return cmd
}
