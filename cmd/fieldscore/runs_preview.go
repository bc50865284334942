package main

import (
	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
)

func runsPreview(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "preview [ID]", Short: "Print what a run would send for a document, and its number of calls", Args: arguments(0, 1),
		Long: `Prints what 'fieldscore runs start' with the same flags would send for a document,
or for its first one. It calls and stores nothing. To try the request on that
document alone, give 'fieldscore runs start' its --id.`,
		Example: `  fieldscore runs preview --node invoices --extractor local d3
  fieldscore runs preview --node invoices --tag scan --request`,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	extractor := flags.String("extractor", "", "the extractor's `NAME`; by default the node's")
	unannotated := flags.Bool("unannotated", false, "also count documents that are not fully annotated")
	whole := flags.Bool("request", false, "print only the request's body, as JSON")
	options := bindCoverage(cmd)
	output := formatFlag(cmd)
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		chosen := options()
		chosen.Unannotated = *unannotated
		node, err := client.NodeOf(client.PreviewRun(s.ctx, s, s.node, client.Optional(*extractor), chosen, client.Optional(argument(args, 0))))
		switch {
		case err != nil:
			return err
		case *whole:
			return s.print.JSON(node.PreviewRun.Request)
		}
		return show(s, *output, node.PreviewRun, s.print.Preview)
	})
	return cmd
}

func nodePrompt(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "prompt NODE", Short: "Print the node's prompt template", Args: arguments(1, 1),
		Example: `  fieldscore node prompt invoices > prompt.txt
  fieldscore node set-model invoices --prompt "$(cat prompt.txt)"`,
		RunE: action(cfg, func(s *session, _ []string) error {
			node, err := client.NodeOf(client.PromptTemplate(s.ctx, s, s.node))
			if err != nil {
				return err
			}
			return s.print.Data(node.Definition.Model.Prompt + "\n")
		}),
	}
}
