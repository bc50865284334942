package main

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/terminal"
)

func init() { register(groupManage, datasetCommand) }

var annotationStates = []string{"full", "partial", "none"}

func datasetCommand(cfg *connect.Options) *cobra.Command {
	cmd := parent("dataset", "Add, tag, correct and delete a node's documents",
		datasetList(cfg), datasetShow(cfg), datasetAdd(cfg), datasetReplace(cfg), datasetTag(cfg), datasetMark(cfg),
		datasetDelete(cfg), datasetAttach(cfg), datasetCorrect(cfg), datasetConfirmMissing(cfg))
	cmd.Long = `A dataset holds a node's documents and their annotations. Each change makes a new
revision, and earlier runs keep the figures that they had.`
	cmd.Example = `  fieldscore dataset add --node invoices truth.jsonl
  fieldscore dataset tag --node invoices --add scan d1 d2
  fieldscore dataset correct --node invoices d1 total 119.00`
	return requireNode(cmd, cfg)
}

type document struct {
	ID, Annotation, Text, URI string
	Tags                      []string
	Corrected                 bool
	Values                    json.RawMessage
	PendingFields             []struct{ Path string }
	Source                    *struct {
		Name string
		Size uint64
	}
}

func (d document) state() string { return joined(words(d.Annotation), when(d.Corrected, "corrected")) }

func (d document) source() string {
	if d.Source == nil {
		return ""
	}
	return d.Source.Name + " (" + humanize.IBytes(d.Source.Size) + ")"
}

func datasetList(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the documents", Args: arguments(0, 0)}
	tags := cmd.Flags().StringArray("tag", nil, "only documents with this `TAG`; repeatable")
	state := choiceFlag(cmd, "annotation", "", "only documents that are annotated so", annotationStates...)
	search := cmd.Flags().String("search", "", "only documents whose id contains this `TEXT`")
	l := listFlags(cmd)
	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		return list(s, l, `query($node: String!, $tags: [String!], $state: [AnnotationState!], $search: String, `+pageVars+`) {
			extractNode(name: $node) { dataset { documents(tags: $tags, annotation: $state, search: $search, first: $first, after: $after) {
				`+pageFields+` items { id annotation corrected tags source { name size } } } } } }`,
			client.Vars{"tags": *tags, "state": enums(*state), "search": optional(*search)}, "extractNode.dataset.documents",
			[]terminal.Column{{Title: "Document", Wrap: true}, {Title: "Annotation"}, {Title: "Tags", Wrap: true}, {Title: "Source", Wrap: true}},
			func(d document) []span {
				return []span{plain(d.ID), plain(d.state()), plain(joined(d.Tags...)), plain(d.source())}
			})
	})
	return cmd
}

func datasetShow(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Short: "Print a document with its annotations", Args: arguments(1, 1)}
	format := formatFlag(cmd)
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		return show(s, *format, `query($node: String!, $id: String!) { extractNode(name: $node) { dataset { document(id: $id) {
			id annotation corrected tags uri text source { name mediaType size url } pendingFields { path } values } } } }`,
			client.Vars{"id": args[0]}, "extractNode.dataset.document", func(d document) {
				var pending []string
				for _, field := range d.PendingFields {
					pending = append(pending, field.Path)
				}
				fact("Document", bold(d.ID))
				fact("Annotation", plain(d.state()))
				fact("Tags", plain(joined(d.Tags...)))
				fact("Pending", plain(joined(pending...)))
				fact("Link", plain(d.URI))
				fact("Source", plain(d.source()))
				fact("Text", plain(when(d.Text != "", counted(len([]rune(d.Text)), "character"))))
				stdout.Print()
				stdout.Block(span{}, indented(d.Values))
			})
	})
	return cmd
}

// changeDataset runs a mutation whose result is a DatasetChange, and prints that. field is the mutation's field with
// its arguments, and vars declares those beyond $node.
func (s *session) changeDataset(in *input, vars, field string, values client.Vars) error {
	var change struct {
		Added, Updated, Unchanged, Deleted int
		Notices                            []string
		Node                               struct {
			InfersTaxonomy bool
			Definition     struct{ Taxonomy struct{ Fields []fieldRule } }
			Dataset        struct{ DocumentCount int }
		}
	}
	err := s.commit(in, `mutation($node: String!, `+vars+`) { change: `+field+` { added updated unchanged deleted notices
		node { infersTaxonomy dataset { documentCount } `+when(in != nil, `definition { taxonomy { fields { `+fieldRuleFields+` } } }`)+` } } }`,
		values, "change", &change)
	if err != nil {
		return err
	}
	if in != nil && change.Node.InfersTaxonomy {
		s.printInferred(change.Node.Definition.Taxonomy.Fields)
	}
	printNotes(change.Notices)
	counts := joined(when(change.Added > 0, count(change.Added)+" added"), when(change.Updated > 0, count(change.Updated)+" updated"),
		when(change.Deleted > 0, count(change.Deleted)+" deleted"), when(change.Unchanged > 0, count(change.Unchanged)+" unchanged"))
	stdout.Printf("The dataset has %s%s.", counted(change.Node.Dataset.DocumentCount, "document"), when(counts != "", ": "+counts))
	return nil
}

// commitAnnotations makes a command upload its argument to the dataset.
func commitAnnotations(cmd *cobra.Command, cfg *connect.Options, replace bool, overwrite *bool) *cobra.Command {
	bindReading(cmd, "")
	bindLimits(cmd, &cfg.Limits)
	cmd.Args = arguments(1, 1)
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		in := records(cmd, "", args[0])
		if err := s.upload([]*input{in}); err != nil {
			return err
		}
		return s.changeDataset(in, `$in: RecordsInput!, $replace: Boolean!, $overwrite: Boolean!`,
			`commitDataset(node: $node, annotations: $in, replace: $replace, overwriteCorrections: $overwrite)`,
			client.Vars{"in": in.variable(), "replace": replace, "overwrite": *overwrite})
	})
	return cmd
}

func datasetAdd(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "add PATH", Short: "Add documents, and update those that have the same id",
		Long: `Adds documents, and updates those that have the same id. A document keeps the
tags, text, link and source file that the input leaves out. In a folder or zip,
a document's source file may lie beside its JSON.`,
	}
	overwrite := cmd.Flags().Bool("overwrite-corrections", false, "also update documents that were corrected since they were added")
	return commitAnnotations(cmd, cfg, false, overwrite)
}

func datasetReplace(cfg *connect.Options) *cobra.Command {
	return commitAnnotations(&cobra.Command{
		Use: "replace PATH", Short: "Make the dataset equal to an input",
		Long: "Makes the dataset equal to an input: other documents are deleted, and corrections\nare overwritten.",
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
		return s.changeDataset(nil, `$ids: [String!]!, $add: [String!], $remove: [String!]`,
			`tagDocuments(node: $node, ids: $ids, add: $add, remove: $remove)`, client.Vars{"ids": ids, "add": *add, "remove": *remove})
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
			return s.changeDataset(nil, `$ids: [String!]!, $state: AnnotationState!`,
				`setAnnotationState(node: $node, ids: $ids, state: $state)`, client.Vars{"ids": args[1:], "state": enum(args[0])})
		}),
	}
}

func datasetDelete(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "delete ID...", Short: "Delete documents", Args: arguments(1, -1),
		RunE: action(cfg, func(s *session, ids []string) error {
			return s.changeDataset(nil, `$ids: [String!]!`, `deleteDocuments(node: $node, ids: $ids)`, client.Vars{"ids": ids})
		}),
	}
}

func datasetAttach(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "attach ID FILE", Short: "Attach a document's source file: a PDF, an image or text", Args: arguments(2, 2)}
	bindLimits(cmd, &cfg.Limits)
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		file := plainFile(args[1])
		if err := s.upload([]*input{file}); err != nil {
			return err
		}
		return s.change(`mutation($node: String!, $id: String!, $upload: ID!) { attachSource(node: $node, id: $id, upload: $upload) { id } }`,
			client.Vars{"id": args[0], "upload": file.object["upload"]}, "Attached %s to %s.", args[1], args[0])
	})
	return cmd
}

func datasetCorrect(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "correct ID PATH [VALUE...]", Short: "Correct one annotated cell, or mark it as missing", Args: arguments(2, -1),
		Long: `Corrects one annotated cell. Several values make a list. Put "--" before a value
that starts with a minus sign.`,
		Example: `  fieldscore dataset correct --node invoices d1 total 119.00
  fieldscore dataset correct --node invoices d1 items.qty --row 2 12
  fieldscore dataset correct --node invoices d1 due --missing`,
	}
	rows := cmd.Flags().IntSlice("row", nil, "the cell's row `N` in its table, from 0, and one past the end adds a row; for nested tables, such as 2,0")
	missing := cmd.Flags().Bool("missing", false, "the document has no value there")
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		vars := client.Vars{"id": args[0], "path": args[1], "rows": *rows}
		switch values := args[2:]; {
		case *missing == (len(values) > 0):
			return usageError("give a value or --missing")
		case len(values) == 1:
			vars["value"] = values[0]
		case len(values) > 1:
			vars["value"] = values
		}
		return s.change(`mutation($node: String!, $id: String!, $path: String!, $rows: [Int!], $value: JSON) {
			correctAnnotation(node: $node, id: $id, path: $path, rows: $rows, value: $value) { id } }`, vars, "Corrected %s in %s.", args[1], args[0])
	})
	return cmd
}

func datasetConfirmMissing(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "confirm-missing PATH [ID...]", Short: "Confirm that older documents do not have a new field", Args: arguments(1, -1),
		Long: `Confirms that documents in which a new field is pending do not have it, so that
it is scored there. Without ids, it does so for all of them.`,
		RunE: action(cfg, func(s *session, args []string) error {
			vars := client.Vars{"path": args[0]}
			if len(args) > 1 {
				vars["ids"] = args[1:]
			}
			return s.changeDataset(nil, `$path: String!, $ids: [String!]`, `confirmMissing(node: $node, path: $path, ids: $ids)`, vars)
		}),
	}
}
