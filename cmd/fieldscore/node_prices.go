package main

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
)

func nodePrices(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "prices NODE", Short: "List what a million tokens of each model cost", Args: arguments(1, 1)}
	output := formatFlag(cmd)
	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		node, err := client.NodeOf(client.ListPrices(s.ctx, s, s.node))
		if err != nil {
			return err
		}
		return show(s, *output, node.Prices, s.print.Prices)
	})
	return cmd
}

func nodeSetPrices(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "set-prices NODE MODEL", Short: "Say what a million tokens of a model cost", Args: arguments(2, 2),
		Long: `Says what a million tokens of a model cost, in any one currency. The prices serve
all runs of the model, earlier ones too, wherever a prediction has tokens and
states no cost of its own. They make no new version.`,
		Example: `  fieldscore node set-prices invoices large --input 3 --output 15`,
	}
	prices := &client.PricesInput{}
	cmd.Flags().Float64Var(&prices.Input, "input", 0, "the `PRICE` of a million input tokens")
	cmd.Flags().Float64Var(&prices.Output, "output", 0, "the `PRICE` of a million output tokens")
	remove := cmd.Flags().Bool("remove", false, "take the model's prices away")
	cmd.MarkFlagsRequiredTogether("input", "output")
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		switch {
		case *remove == cmd.Flags().Changed("input"):
			return usageError("give --input and --output, or --remove")
		case !(min(prices.Input, prices.Output) >= 0) || math.IsInf(max(prices.Input, prices.Output), 0):
			return usageError("a price must be a number from 0 up")
		case *remove:
			prices = nil
		}
		_, err := client.SetPrices(s.ctx, s, s.node, args[0], prices)
		return confirm(err, "Changed the prices of %s.", args[0])
	})
	return cmd
}
