package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/record"
)

func init() { register(groupManage, datasetCommand) }

var annotationStates = []string{"full", "partial", "draft", "none"}

func datasetCommand(cfg *connect.Options) *cobra.Command {
	cmd := parent("dataset", "Add, draft, review, correct and delete a node's documents",
		datasetList(cfg), datasetShow(cfg), datasetAdd(cfg), datasetReplace(cfg), datasetTag(cfg), datasetMark(cfg), datasetSetType(cfg),
		datasetDelete(cfg), datasetAttach(cfg), datasetCorrect(cfg), datasetConfirmMissing(cfg),
		datasetDraft(cfg), datasetQueue(cfg), datasetSettle(cfg), datasetConfirm(cfg), datasetHistory(cfg), datasetUndo(cfg), datasetRestore(cfg))
	cmd.Long = `A dataset holds a node's documents and their annotations. Each change makes a new
revision, and earlier runs keep the figures that they had.`
	cmd.Example = `  fieldscore dataset add --node invoices truth.jsonl
  fieldscore dataset draft --node invoices 1 2 3
  fieldscore dataset correct --node invoices d1 total 119.00`
	return requireNode(cmd, cfg)
}

func datasetList(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the documents", Args: arguments(0, 0)}
	tags := cmd.Flags().StringArray("tag", nil, "only documents with this `TAG`; repeatable")
	only := conditionFlag(cmd, "only", "only documents that meet `EXPR`, such as 'metadata.pages > 5'")
	state := choiceFlag(cmd, "annotation", "", "only documents that are annotated so", annotationStates...)
	search := cmd.Flags().String("search", "", "only documents whose id contains this `TEXT`")
	l := listFlags(cmd)
	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		states := client.Enums[client.AnnotationState](*state)
		err := list(s, l, s.print.Documents, func(first, offset int) ([]client.ListedDocument, int, error) {
			node, err := client.NodeOf(client.ListDocuments(s.ctx, s, s.node, *tags, only, states, search, first, offset))
			page := client.Value(node).Dataset.Documents
			return page.Items, page.TotalCount, err
		})
		if err != nil || *l.output == "json" {
			return err
		}
		node, err := client.NodeOf(client.DatasetQuality(s.ctx, s, s.node))
		if err == nil && node.Dataset.LabelQuality != nil {
			stdout.Print()
			s.print.Quality(node.Dataset.LabelQuality)
		}
		return err
	})
	return cmd
}

func datasetShow(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Short: "Print a document with its annotations", Args: arguments(1, 1)}
	asOf := cmd.Flags().String("as-of", "", "print it as this `CHANGE` of 'dataset history' left it")
	output := formatFlag(cmd)
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		if cmd.Flags().Changed("as-of") {
			return showEarlier(s, *output, args[0], *asOf)
		}
		node, err := client.NodeOf(client.ShowDocument(s.ctx, s, s.node, args[0]))
		if err != nil {
			return err
		}
		if node.Dataset.Document == nil {
			return noDocument(args[0])
		}
		return show(s, *output, node.Dataset.Document, s.print.Document)
	})
	return cmd
}

func noDocument(id string) error { return fmt.Errorf("there is no document %q", id) }

// changed says what a mutation did to the dataset, if it succeeded.
func (s *session) changed(change client.DatasetChange, err error) error {
	if err == nil {
		s.print.DatasetChange(change)
	}
	return err
}

// committed is changed for records, from which the node may have inferred fields.
func (s *session) committed(change client.DatasetChange, err error) error {
	if err == nil && change.Node.InfersTaxonomy {
		err = s.printInferred()
	}
	return s.changed(change, err)
}

// commitAnnotations makes a command upload its argument to the dataset.
func commitAnnotations(cmd *cobra.Command, cfg *connect.Options, replace bool, overwrite *bool) *cobra.Command {
	bindReading(cmd, "")
	bindAnnotationReading(cmd)
	bindLimits(cmd, &cfg.Limits)
	path := cmd.Flags().String("taxonomy", "", "make the taxonomy at this `PATH` the node's")
	cmd.Args = arguments(1, 1)
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		in := annotations(cmd, "", args[0])
		taxonomy := taxonomyAt(*path)
		if err := s.upload([]*input{in, taxonomy}); err != nil {
			return err
		}
		_, err := client.NodeOf(client.NodeSize(s.ctx, s, s.node))
		create := !replace && errors.Is(err, client.ErrNoNode)
		data, err := client.UploadDocuments(s.ctx, s.reading(in), s.node, *in.records(), taxonomy.taxonomy(), create, replace, *overwrite)
		if err == nil && create {
			stdout.Printf("Created node %s.", s.node)
		}
		return s.committed(data.CommitDataset.DatasetChange, err)
	})
	return cmd
}

func datasetAdd(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "add PATH", Short: "Add documents, and update those that have the same id",
		Long: `Adds documents, and updates those that have the same id. What a record leaves out
stays as it is: the document's tags, metadata, text, link, source file, and its
annotation too. In a folder or zip, a source file may lie beside its JSON.

A PDF or an image without a record becomes a document to annotate. The node is
created if need be.`,
		Example: `  fieldscore dataset add --node invoices truth.jsonl
  fieldscore dataset add --node invoices --taxonomy taxonomy.yaml pdfs/`,
	}
	overwrite := cmd.Flags().Bool("overwrite-corrections", false, "also update documents that were corrected since they were added")
	return commitAnnotations(cmd, cfg, false, overwrite)
}

func datasetReplace(cfg *connect.Options) *cobra.Command {
	return commitAnnotations(&cobra.Command{
		Use: "replace PATH", Short: "Make the dataset equal to an input",
		Long: `Makes the dataset equal to an input: other documents are deleted, and corrections
are overwritten. What a record leaves out stays as it is, as with 'dataset add':
a record without values keeps its document's annotation.`,
	}, cfg, true, new(false))
}

func datasetTag(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "tag ID...", Short: "Add tags to documents, and remove others", Args: arguments(1, -1),
		Example: `  fieldscore dataset tag --node invoices --add scan --remove digital d1 d2`,
	}
	add := cmd.Flags().StringArray("add", nil, "a `TAG` to add; repeatable")
	remove := cmd.Flags().StringArray("remove", nil, "a `TAG` to remove; repeatable")
	cmd.MarkFlagsOneRequired("add", "remove")
	cmd.RunE = action(cfg, func(s *session, ids []string) error {
		data, err := client.TagDocuments(s.ctx, s, s.node, ids, *add, *remove)
		return s.changed(data.TagDocuments.DatasetChange, err)
	})
	return cmd
}

func datasetMark(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "mark " + strings.Join(annotationStates, "|") + " ID...", Args: arguments(2, -1),
		Short:   "Say how much of some documents is annotated; only full ones are scored",
		Example: `  fieldscore dataset mark --node invoices partial d7`,
		RunE: action(cfg, func(s *session, args []string) error {
			if !slices.Contains(annotationStates, args[0]) {
				return usageError("%q must be %s", args[0], alternatives(annotationStates))
			}
			data, err := client.SetAnnotationState(s.ctx, s, s.node, args[1:], client.Enum[client.AnnotationState](args[0]))
			return s.changed(data.SetAnnotationState.DatasetChange, err)
		}),
	}
}

func datasetSetType(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "set-type TYPE ID...", Short: "Give documents a type", Args: arguments(2, -1),
		Long: `Gives documents a type, and keeps their annotations. For many documents, give
'dataset add' a table with the columns id and documentType.`,
		Example: `  fieldscore dataset set-type --node inbox receipt d1 d2`,
		RunE: action(cfg, func(s *session, args []string) error {
			var typed []json.RawMessage
			for _, id := range args[1:] {
				// A record would make a new document of a mistyped id.
				node, err := client.NodeOf(client.FindDocument(s.ctx, s, s.node, id))
				if err != nil || node.Dataset.Document == nil {
					return cmp.Or(err, noDocument(id))
				}
				typed = append(typed, json.RawMessage(format.JSON(client.Vars{"id": id, record.TypeKey: args[0]})))
			}
			data, err := client.CommitDataset(s.ctx, s, s.node, client.RecordsInput{Records: typed}, false, false)
			return s.committed(data.CommitDataset.DatasetChange, err)
		}),
	}
}

func datasetDelete(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "delete ID...", Short: "Delete documents", Args: arguments(1, -1),
		RunE: action(cfg, func(s *session, ids []string) error {
			data, err := client.DeleteDocuments(s.ctx, s, s.node, ids)
			return s.changed(data.DeleteDocuments.DatasetChange, err)
		}),
	}
}

func datasetAttach(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "attach ID FILE", Short: "Attach a document's source file: a PDF, an image or text", Args: arguments(2, 2)}
	bindLimits(cmd, &cfg.Limits)
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		file := &input{path: args[1], oneFile: true}
		if err := s.upload([]*input{file}); err != nil {
			return err
		}
		_, err := client.AttachSource(s.ctx, s, s.node, args[0], file.upload)
		return confirm(err, "Attached %s to %s.", args[1], args[0])
	})
	return cmd
}

func datasetCorrect(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "correct ID PATH [VALUE...]", Short: "Correct one annotated cell, or mark it as missing", Args: arguments(2, -1),
		Long: `Corrects one annotated cell. Several values make a list, and {"anyOf": [...]}
gives several accepted answers. Put "--" before a value that starts with a minus
sign. A value that the field's type cannot read needs --yes.`,
		Example: `  fieldscore dataset correct --node invoices d1 total 119.00
  fieldscore dataset correct --node invoices d1 items.qty --row 2 12
  fieldscore dataset correct --node invoices d1 due --missing
  fieldscore dataset correct --node invoices d1 vendor --also-accept Birch`,
	}
	rows := cmd.Flags().IntSlice("row", nil, "the cell's row `N` in its table, from 0, and one past the end adds a row; for nested tables, such as 2,0")
	missing := cmd.Flags().Bool("missing", false, "the document has no value there")
	also := cmd.Flags().Bool("also-accept", false, "keep the value that the cell has, and accept both")
	yes := cmd.Flags().BoolP("yes", "y", false, "save a value that the field's type cannot read")
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		texts := args[2:]
		if *missing == (len(texts) > 0) {
			return usageError("give a value or --missing")
		}
		var values []any
		for _, text := range texts {
			value, err := client.Typed(text)
			if err != nil {
				return wrongUsage{err}
			}
			values = append(values, value)
		}
		cell := client.Cell(values)
		if !*yes {
			if err := s.checkReadable(args[0], args[1], cell); err != nil {
				return err
			}
		}
		if *also {
			_, err := client.AlsoAcceptValue(s.ctx, s, s.node, args[0], args[1], *rows, cell)
			return confirm(err, "Added an accepted answer to %s in %s.", args[1], args[0])
		}
		_, err := client.CorrectAnnotation(s.ctx, s, s.node, args[0], args[1], *rows, cell, nil)
		return confirm(err, "Corrected %s in %s.", args[1], args[0])
	})
	return cmd
}

func (s *session) checkReadable(id, path string, cell *json.RawMessage) error {
	node, err := client.NodeOf(client.CheckValue(s.ctx, s, s.node, id, path, cell))
	switch {
	case err != nil:
		return err
	case node.Dataset.Document == nil:
		return noDocument(id)
	case node.Dataset.Document.Unreadable != nil:
		return usageError("%s Add --yes to save it all the same", *node.Dataset.Document.Unreadable)
	}
	return nil
}

func datasetConfirmMissing(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "confirm-missing PATH [ID...]", Short: "Confirm that older documents do not have a new field", Args: arguments(1, -1),
		Long: `Confirms that documents in which a new field is pending do not have it, so that
it is scored there. Without ids, it does so for all of them.`,
		RunE: action(cfg, func(s *session, args []string) error {
			var ids []string
			ids = append(ids, args[1:]...) // without any it stays null, for all documents
			data, err := client.ConfirmMissing(s.ctx, s, s.node, args[0], ids)
			return s.changed(data.ConfirmMissing.DatasetChange, err)
		}),
	}
}
