package main

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/terminal"
)

func init() { register(groupManage, nodeCommand) }

func nodeCommand(cfg *connect.Options) *cobra.Command {
	cmd := parent("node", "Create nodes and edit their definitions",
		nodeList(cfg), nodeCreate(cfg), nodeShow(cfg), nodeRename(cfg), nodeDelete(cfg), nodeSetModel(cfg), nodeExtractors(cfg))
	cmd.AddCommand(taxonomyEdits(cfg)...)
	cmd.Long = `A node is a project: a dataset, the runs that were scored against it, and a
definition, which is a taxonomy with instructions and a model configuration.
Editing the definition makes no version; the next run does.`
	cmd.Example = `  fieldscore node create invoices --taxonomy taxonomy.yaml
  fieldscore node change-field invoices total --instructions 'With tax.'
  fieldscore node show invoices`
	for _, child := range cmd.Commands() {
		child.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return completeNodes(cfg)(cmd, args, typed)
		}
	}
	return cmd
}

type health struct {
	Score              *float64
	Rating             string
	Healthy            bool
	AnnotatedDocuments int
	Version            version
	Run                struct{ Number int }
	Warnings           []struct {
		Kind  string
		Count int
	}
	Trend []struct{ Score *float64 }
}

func nodeList(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the nodes, with their health", Args: arguments(0, 0)}
	search := cmd.Flags().String("search", "", "only nodes whose name contains this `TEXT`")
	l := listFlags(cmd)
	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		type node struct {
			Name    string
			Dataset struct{ DocumentCount int }
			Health  *health
		}
		return list(s, l, `query($search: String, `+pageVars+`) { extractNodes(search: $search, first: $first, after: $after) { `+pageFields+`
			items { name dataset { documentCount } health { score rating healthy version { number model } } } } }`,
			client.Vars{"search": optional(*search)}, "extractNodes",
			[]terminal.Column{{Title: "Node", Wrap: true}, {Title: "Documents", Right: true}, {Title: "Score", Right: true},
				{Title: "Rating"}, {Title: "Version", Right: true, Spare: 1}, {Title: "Model", Wrap: true, Spare: 1}},
			func(n node) []span {
				row := []span{plain(n.Name), plain(count(n.Dataset.DocumentCount))}
				if h := n.Health; h != nil {
					return append(row, plain(figure("%.1f", h.Score)), styled(h.Rating), plain(fmt.Sprint(h.Version.Number)), plain(h.Version.Model))
				}
				return append(row, plain(none), plain(none))
			})
	})
	return cmd
}

// bindModel adds the flags of a model configuration, and returns a way to the API's ModelConfigurationInput.
func bindModel(cmd *cobra.Command) func() (client.Vars, error) {
	name := cmd.Flags().String("model", "", "the model's `NAME`")
	cmd.Flags().String("extractor", "", "the `NAME` of the extractor that calls it; 'fieldscore node extractors' lists them")
	settings := cmd.Flags().String("settings", "", "free settings for the extractor, as a `JSON` object that replaces the earlier one")
	return func() (client.Vars, error) {
		model := given(cmd, "extractor")
		if cmd.Flags().Changed("model") {
			model["name"] = *name
		}
		if cmd.Flags().Changed("settings") {
			if err := json.Unmarshal([]byte(*settings), new(map[string]any)); err != nil {
				return nil, usageError(`--settings must be a JSON object, such as '{"temperature": 0}'`)
			}
			model["settings"] = json.RawMessage(*settings)
		}
		return model, nil
	}
}

func nodeCreate(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "create NODE", Short: "Create a node with an empty dataset", Args: arguments(1, 1),
		Example: `  fieldscore node create invoices --taxonomy taxonomy.yaml --extractor local`,
	}
	path := cmd.Flags().String("taxonomy", "", "the taxonomy's `FILE`; without one, it is inferred from the annotations")
	model := bindModel(cmd)
	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		model, err := model()
		if err != nil {
			return err
		}
		taxonomy := plainFile(*path)
		if err := s.upload([]*input{taxonomy}); err != nil {
			return err
		}
		return s.change(`mutation($node: String!, $taxonomy: TaxonomyFile, $model: ModelConfigurationInput) {
			createExtractNode(name: $node, taxonomy: $taxonomy, model: $model) { name } }`,
			client.Vars{"taxonomy": taxonomy.variable(), "model": model}, "Created node %s.", s.node)
	})
	return cmd
}

func nodeSetModel(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "set-model NODE", Short: "Change the model's name, extractor or settings", Args: arguments(1, 1),
		Example: `  fieldscore node set-model invoices --model large --settings '{"temperature": 0}'`,
	}
	model := bindModel(cmd)
	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		model, err := model()
		if err != nil {
			return err
		}
		if len(model) == 0 {
			return usageError("give --model, --extractor or --settings")
		}
		return s.change(`mutation($node: String!, $model: ModelConfigurationInput!) { setModelConfiguration(node: $node, model: $model) { name } }`,
			client.Vars{"model": model}, "Changed the model configuration of %s.", s.node)
	})
	return cmd
}

func nodeRename(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "rename NODE NAME", Short: "Give a node another name", Args: arguments(2, 2),
		RunE: action(cfg, func(s *session, args []string) error {
			return s.change(`mutation($node: String!, $name: String!) { renameExtractNode(node: $node, name: $name) { name } }`,
				client.Vars{"name": args[0]}, "Renamed node %s to %s.", s.node, args[0])
		}),
	}
}

func nodeDelete(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "delete NODE", Short: "Delete a node with its dataset, versions and runs", Args: arguments(1, 1)}
	yes := cmd.Flags().BoolP("yes", "y", false, "confirm it; this cannot be undone")
	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		if *yes {
			return s.change(`mutation($node: String!) { deleteExtractNode(node: $node) }`, nil, "Deleted node %s.", s.node)
		}
		var node struct {
			Dataset struct{ DocumentCount int }
			Runs    struct{ TotalCount int }
		}
		if err := s.get(`query($node: String!) { extractNode(name: $node) { dataset { documentCount } runs { totalCount } } }`, nil, "extractNode", &node); err != nil {
			return err
		}
		return usageError("this deletes %s and %s for good; add --yes to go ahead",
			counted(node.Dataset.DocumentCount, "document"), counted(node.Runs.TotalCount, "run"))
	})
	return cmd
}

func nodeExtractors(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "extractors", Short: "List the extractors that the server's configuration names", Args: arguments(0, 0)}
	format := formatFlag(cmd)
	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		type extractor struct{ Name, Kind, Model string }
		return show(s, *format, `{ extractors { name kind model } }`, nil, "extractors", func(all []extractor) {
			printTable([]terminal.Column{{Title: "Extractor", Wrap: true}, {Title: "Kind"}, {Title: "Model", Wrap: true}}, all,
				func(e extractor) []span { return []span{plain(e.Name), plain(e.Kind), plain(e.Model)} })
		})
	})
	return cmd
}

type nodeSummary struct {
	Name           string
	CreatedAt      time.Time
	InfersTaxonomy bool
	Definition     struct {
		Taxonomy struct{ Fields []struct{} }
		Model    struct {
			Name, Extractor string
			Settings        json.RawMessage
		}
	}
	Dataset            struct{ DocumentCount, FullyAnnotated, PartlyAnnotated, Unannotated int }
	Health             *health
	Live, Staging      *version
	Starred            struct{ Items []version }
	UnevaluatedChanges []difference
}

func nodeShow(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "show NODE", Short: "Print a node's health, and the changes that no run has evaluated", Args: arguments(1, 1)}
	format := formatFlag(cmd)
	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		return show(s, *format, `
			query($node: String!) { extractNode(name: $node) {
				name createdAt infersTaxonomy
				definition { taxonomy { fields { path type } } model { name extractor settings } }
				dataset { revision documentCount fullyAnnotated partlyAnnotated unannotated }
				health { score rating healthy annotatedDocuments version { number model } run { number } warnings { kind count } trend(first: 8) { number score } }
				live: version(tag: LIVE) { `+versionFields+` } staging: version(tag: STAGING) { `+versionFields+` }
				starred: versions(starred: true) { items { `+versionFields+` } }
				unevaluatedChanges { `+differenceFields+` }
			} }`, nil, "extractNode", printNode)
	})
	return cmd
}

func printNode(n nodeSummary) {
	model, data := n.Definition.Model, n.Dataset
	settings := string(model.Settings)
	fact("Node", bold(n.Name))
	fact("Taxonomy", plain(joined(counted(len(n.Definition.Taxonomy.Fields), "field"), when(n.InfersTaxonomy, "inferred"))))
	fact("Model", plain(joined(model.Name, when(model.Extractor != "", "extractor "+model.Extractor), when(settings != "null" && settings != "{}", settings))))
	fact("Dataset", plain(counted(data.DocumentCount, "document")+": "+joined(count(data.FullyAnnotated)+" fully annotated",
		when(data.PartlyAnnotated > 0, count(data.PartlyAnnotated)+" partly"), when(data.Unannotated > 0, count(data.Unannotated)+" not"))))
	if h := n.Health; h == nil {
		fact("Health", plain("no run over all annotated documents yet"))
	} else {
		fact("Health", bold(figure("%.2f ", h.Score)), styled(h.Rating), plain(", "+joined(when(h.Healthy, "healthy"),
			fmt.Sprintf("from run %d of version %d on %s", h.Run.Number, h.Version.Number, counted(h.AnnotatedDocuments, "document")))))
		var warnings, trend []string
		for _, w := range h.Warnings {
			warnings = append(warnings, when(w.Count > 0, words(w.Kind)+": "+counted(w.Count, "field")))
		}
		for _, run := range h.Trend {
			trend = append(trend, figure("%.1f", run.Score))
		}
		fact("Warnings", plain(joined(warnings...)))
		fact("Trend", plain(when(len(trend) > 1, joined(trend...))))
	}
	fact("Live", plain(n.Live.summary()))
	fact("Staging", plain(n.Staging.summary()))
	for _, v := range n.Starred.Items {
		fact("Starred", plain(v.summary()))
	}
	if len(n.UnevaluatedChanges) > 0 {
		stdout.Print()
		stdout.Print(bold("Not evaluated yet:"))
		printDifferences(n.UnevaluatedChanges)
	}
}
