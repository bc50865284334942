package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
)

func datasetHistory(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "history [ID]", Short: "List the changes of the dataset or of one document, the latest first", Args: arguments(0, 1),
		Example: `  fieldscore dataset history --node invoices d7`,
	}
	l := listFlags(cmd)
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		return list(s, l, s.print.History, func(first, offset int) ([]client.ListedChange, int, error) {
			if len(args) == 0 {
				node, err := client.NodeOf(client.ListChanges(s.ctx, s, s.node, first, offset))
				page := client.Value(node).Dataset.History
				return page.Items, page.TotalCount, err
			}
			node, err := client.NodeOf(client.ListDocumentChanges(s.ctx, s, s.node, args[0], first, offset))
			if err != nil || node.Dataset.Document == nil {
				return nil, 0, cmp.Or(err, noDocument(args[0]))
			}
			page := node.Dataset.Document.History
			return page.Items, page.TotalCount, nil
		})
	})
	return cmd
}

func datasetUndo(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "undo CHANGE", Short: "Take back a change of 'dataset history', such as an upload", Args: arguments(1, 1),
		Long: `Takes back a change, as a further change. It is refused if a later one changed the
same part of a document. Documents that the change added are deleted, which needs
--yes. Deleted documents and replaced source files do not come back.`,
		Example: `  fieldscore dataset undo --node invoices 14
  fieldscore dataset undo --node invoices 9 --id d1 --id d2`,
	}
	ids := cmd.Flags().StringArray("id", nil, "take it back only in the document with this `ID`; repeatable")
	yes := cmd.Flags().BoolP("yes", "y", false, "delete the documents that the change added; this cannot be undone")
	cmd.RunE = numbered(cfg, "change", func(s *session, change int, _ []string) error {
		data, err := client.TakeBackChange(s.ctx, s, s.node, change, *ids, *yes)
		return s.changed(data.UndoChange.DatasetChange, err)
	})
	return cmd
}

func datasetRestore(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "restore ID CHANGE", Short: "Give a document the annotation that one of its changes left", Args: arguments(2, 2),
		Long: `Gives a document the annotation that one of its changes left, whatever came later.
'dataset show --as-of' prints that annotation.`,
		Example: `  fieldscore dataset restore --node invoices d7 3`,
		RunE: action(cfg, func(s *session, args []string) error {
			change, err := number("change", args[1])
			if err != nil {
				return err
			}
			_, err = client.RestoreEarlierAnnotation(s.ctx, s, s.node, args[0], change)
			return confirm(err, "Restored the annotation of change %d in %s.", change, args[0])
		}),
	}
}

// showEarlier prints a document as one of its changes left it.
func showEarlier(s *session, output, id, reference string) error {
	change, err := number("change", reference)
	if err != nil {
		return err
	}
	node, err := client.NodeOf(client.ShowEarlierDocument(s.ctx, s, s.node, id, change))
	switch {
	case err != nil:
		return err
	case node.Dataset.Document == nil:
		return noDocument(id)
	case node.Dataset.Document.AsOf == nil:
		return fmt.Errorf("document %q has no change %d", id, change)
	}
	return show(s, output, node.Dataset.Document.AsOf, s.print.Document)
}
