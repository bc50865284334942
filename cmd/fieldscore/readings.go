package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
)

// dryRun prints what the inputs of eval are read as. Any but the predictions may be nil.
func (s *session) dryRun(output string, annotations, predictions, taxonomy *input) error {
	if output != "json" && output != "table" {
		return usageError("--dry-run prints a table or JSON")
	}
	s.keepNothing()
	if err := s.upload([]*input{predictions, annotations, taxonomy}); err != nil {
		return err
	}
	data, err := client.CheckInputs(s.ctx, s, annotations.records(), predictions.records(), taxonomy.taxonomy(), client.Optional(s.node))
	if err != nil {
		return err
	}
	checked := data.CheckInputs
	var messages []string
	readable := true
	for _, in := range []*client.CheckedInput{checked.Annotations, checked.Predictions} {
		if in != nil {
			messages = append(append(messages, in.Notices...), client.Value(in.Problem))
			readable = readable && in.Problem == nil
		}
	}
	err = show(s, output, checked, s.printChecked, messages...)
	if err == nil && !readable {
		return errors.New("an input cannot be read as it is given")
	}
	return err
}

func (s *session) printChecked(checked client.InputsReport) {
	if in := checked.Annotations; in != nil {
		s.print.CheckedInput("Annotations", *in, false, asFlags(truthPrefix, client.Value(in.Proposal).Settings))
		stdout.Print()
	}
	in := checked.Predictions
	s.print.CheckedInput("Predictions", *in, true, asFlags("", client.Value(in.Proposal).Settings))
}

// asFlags writes settings as a shell takes them.
func asFlags(prefix string, settings client.ReadingSettings) string {
	var flags []string
	for _, setting := range settings.Settings() {
		flags = append(flags, withValues("--"+prefix+flagName(setting.Name), setting.Values))
	}
	return strings.Join(flags, " ")
}

func nodeReadings(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "readings NODE", Short: "List the reading settings that a node remembers", Args: arguments(1, 1),
		Long: `Lists the settings that earlier uploads were read by, the latest first. A later
upload is read by them where that pairs more of its ids or keys.`,
	}
	output := formatFlag(cmd)
	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		node, err := client.NodeOf(client.ListReadings(s.ctx, s, s.node))
		if err != nil {
			return err
		}
		return show(s, *output, node.Readings, func(readings []client.RememberedReading) {
			s.print.Readings(readings, func(settings client.ReadingSettings) string { return asFlags("", settings) })
		})
	})
	return cmd
}

func nodeForgetReadings(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "forget-readings NODE [ID]", Short: "Forget one of the remembered reading settings, or all", Args: arguments(1, 2),
		RunE: action(cfg, func(s *session, args []string) error {
			_, err := client.ForgetReadings(s.ctx, s, s.node, client.Optional(argument(args, 0)))
			if len(args) > 0 {
				return confirm(err, "Node %s forgot the reading %s.", s.node, args[0])
			}
			return confirm(err, "Node %s forgot all its readings.", s.node)
		}),
	}
}
