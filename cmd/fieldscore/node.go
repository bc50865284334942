package main

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/format"
)

func init() { register(groupManage, nodeCommand) }

func nodeCommand(cfg *connect.Options) *cobra.Command {
	cmd := parent("node", "Create nodes and edit their definitions",
		nodeList(cfg), nodeCreate(cfg), nodeShow(cfg), nodeRename(cfg), nodeDelete(cfg), nodeSetModel(cfg), nodePrompt(cfg), nodeExtractors(cfg),
		nodePrices(cfg), nodeSetPrices(cfg), nodeReadings(cfg), nodeForgetReadings(cfg))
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

func nodeList(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the nodes, with their health", Args: arguments(0, 0)}
	search := cmd.Flags().String("search", "", "only nodes whose name contains this `TEXT`")
	l := listFlags(cmd)
	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		return list(s, l, s.print.Nodes, func(first, offset int) ([]client.ListedNode, int, error) {
			data, err := client.ListNodes(s.ctx, s, search, first, offset)
			return data.ExtractNodes.Items, data.ExtractNodes.TotalCount, err
		})
	})
	return cmd
}

// bindModel adds the flags of a model configuration, and returns a way to the API's ModelConfigurationInput.
func bindModel(cmd *cobra.Command) func() (client.ModelConfigurationInput, error) {
	cmd.Flags().String("model", "", "the model's `NAME`")
	cmd.Flags().String("extractor", "", "the `NAME` of the extractor that calls it; 'fieldscore node extractors' lists them")
	settings := cmd.Flags().String("settings", "", "free settings for the extractor, as a `JSON` object that replaces the earlier one")
	cmd.Flags().String("prompt", "", "the `TEXT` of the prompt template; 'fieldscore node prompt' prints it, and the word default brings that back")
	return func() (client.ModelConfigurationInput, error) {
		model := client.ModelConfigurationInput{Name: given(cmd, "model"), Extractor: given(cmd, "extractor"), Prompt: given(cmd, "prompt")}
		if client.Value(model.Prompt) == "default" {
			model.Prompt = new("")
		}
		model.Settings = ifGiven(cmd, "settings", new(json.RawMessage(*settings)))
		if model.Settings != nil && json.Unmarshal(*model.Settings, new(map[string]any)) != nil {
			return model, usageError(`--settings must be a JSON object, such as '{"temperature": 0}'`)
		}
		return model, nil
	}
}

func nodeCreate(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "create NODE", Short: "Create a node with an empty dataset", Args: arguments(1, 1),
		Example: `  fieldscore node create invoices --taxonomy taxonomy.yaml --extractor local`,
	}
	path := cmd.Flags().String("taxonomy", "", "the `PATH` of the taxonomy's file or folder; without one, it is inferred from the annotations")
	model := bindModel(cmd)
	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		model, err := model()
		if err != nil {
			return err
		}
		taxonomy := taxonomyAt(*path)
		if err := s.upload([]*input{taxonomy}); err != nil {
			return err
		}
		_, err = client.CreateNode(s.ctx, s, s.node, taxonomy.taxonomy(), model)
		return confirm(err, "Created node %s.", s.node)
	})
	return cmd
}

func nodeSetModel(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "set-model NODE", Short: "Change the model's name, extractor, settings or prompt", Args: arguments(1, 1),
		Example: `  fieldscore node set-model invoices --model large --settings '{"temperature": 0}'`,
	}
	model := bindModel(cmd)
	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		model, err := model()
		if err != nil {
			return err
		}
		if model == (client.ModelConfigurationInput{}) {
			return usageError("give --model, --extractor, --settings or --prompt")
		}
		_, err = client.SetModel(s.ctx, s, s.node, model)
		return confirm(err, "Changed the model configuration of %s.", s.node)
	})
	return cmd
}

func nodeRename(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "rename NODE NAME", Short: "Give a node another name", Args: arguments(2, 2),
		RunE: action(cfg, func(s *session, args []string) error {
			_, err := client.RenameNode(s.ctx, s, s.node, args[0])
			return confirm(err, "Renamed node %s to %s.", s.node, args[0])
		}),
	}
}

func nodeDelete(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "delete NODE", Short: "Delete a node with its dataset, versions and runs", Args: arguments(1, 1)}
	yes := cmd.Flags().BoolP("yes", "y", false, "confirm it; this cannot be undone")
	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		if *yes {
			_, err := client.DeleteNode(s.ctx, s, s.node)
			return confirm(err, "Deleted node %s.", s.node)
		}
		node, err := client.NodeOf(client.NodeSize(s.ctx, s, s.node))
		if err != nil {
			return err
		}
		return usageError("this deletes %s and %s for good; add --yes to go ahead",
			format.Plural(node.Dataset.DocumentCount, "document"), format.Plural(node.Runs.TotalCount, "run"))
	})
	return cmd
}

func nodeExtractors(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "extractors", Short: "List the extractors that the server's configuration names", Args: arguments(0, 0)}
	output := formatFlag(cmd)
	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		data, err := client.ListExtractors(s.ctx, s)
		if err != nil {
			return err
		}
		return show(s, *output, data.Extractors, s.print.Extractors)
	})
	return cmd
}

func nodeShow(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "show NODE", Short: "Print a node's health, and the changes that no run has evaluated", Args: arguments(1, 1)}
	output := formatFlag(cmd)
	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		node, err := client.NodeOf(client.ShowNode(s.ctx, s, s.node))
		if err != nil {
			return err
		}
		return show(s, *output, node, s.print.Node)
	})
	return cmd
}
