package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/fault"
)

// The headings under which the help lists commands.
const (
	groupScore  = "Score and compare:"
	groupAsk    = "Ask questions:"
	groupManage = "Manage what is stored:"
	groupServer = "Run a server:"
)

// A builder makes a command. The global flags are in cfg by the time that the command runs.
type builder func(cfg *connect.Options) *cobra.Command

var builders = map[string][]builder{}

// register adds a command under a heading, or under none. Each command's file calls it from init.
func register(group string, build builder) { builders[group] = append(builders[group], build) }

func rootCommand() *cobra.Command {
	cfg := &connect.Options{Progress: os.Stderr}
	root := parent("fieldscore", "Find out how well a document-extraction model works")
	root.Long = `fieldscore scores a model's predictions against annotations, field by field,
and says what changed between runs and whether the change is real.

Exit status: 0 for success, 1 for an error, 2 for wrong usage, 3 for a failed
gate.`
	root.Example = `  fieldscore eval --truth truth.jsonl predictions.jsonl
  fieldscore serve --demo`
	root.Version = buildVersion()
	root.SetVersionTemplate("fieldscore {{.Version}}\n")
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := applyEnvironment(cmd.Flags())
		cmd.Flags().Visit(func(flag *pflag.Flag) { cfg.Given = append(cfg.Given, settingOf(flag)) })
		return err
	}
	root.SetFlagErrorFunc(suggestFlag)
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages", fmt.Sprintf(".FlagUsagesWrapped %d", stdout.Width)))

	flags := root.PersistentFlags()
	flags.StringVar(&cfg.Data, "data", "", "keep everything in this `DIR` instead of the user's data folder")
	flags.StringVar(&cfg.ClickHouse, "clickhouse", "", "use the ClickHouse at this `DSN` instead of the embedded one")
	flags.StringVar(&cfg.Server, "server", "", "use the fieldscore server at this `URL`")
	flags.StringVar(&cfg.Token, "token", "", "the server's access `TOKEN`")
	flags.StringVar(&cfg.ConfigFile, "config", "", "the server's configuration `FILE`, which names extractors")
	fromEnvironment(root, "data", "clickhouse", "server", "token", "config")
	_ = root.MarkPersistentFlagDirname("data")

	for _, group := range []string{groupScore, groupAsk, groupManage, groupServer, ""} {
		if group != "" {
			root.AddGroup(&cobra.Group{ID: group, Title: group})
		}
		for _, build := range builders[group] {
			cmd := build(cfg)
			cmd.GroupID = group
			root.AddCommand(cmd)
		}
	}
	// Cobra's own two commands would answer a mistake with their help and a success.
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "completion":
			holdsOthers(cmd)
		case "help":
			cmd.Args = func(_ *cobra.Command, args []string) error {
				topic, rest, _ := root.Find(args)
				return noOtherCommand(topic, rest)
			}
		}
	}
	return root
}

// parent makes a command that only holds others.
func parent(use, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short}
	holdsOthers(cmd)
	cmd.AddCommand(children...)
	return cmd
}

func holdsOthers(cmd *cobra.Command) {
	cmd.Args = noOtherCommand
	cmd.DisableFlagsInUseLine = true
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
}

// noOtherCommand refuses what is left of a command line when no command below cmd matches it.
func noOtherCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, child := range cmd.Commands() {
		names = append(names, child.Name())
	}
	return fmt.Errorf("unknown command %q%s", args[0], fault.DidYouMean(args[0], names))
}

// arguments accepts from least to most arguments; a most of -1 is any number.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("too few arguments; usage: %s", cmd.UseLine())
		case most >= 0 && len(args) > most:
			return fmt.Errorf("unexpected argument %q; usage: %s", args[most], cmd.UseLine())
		}
		return nil
	}
}

var negativeNumber = regexp.MustCompile(`^unknown shorthand flag: '[\d.]'`)

func suggestFlag(cmd *cobra.Command, err error) error {
	if negativeNumber.MatchString(err.Error()) {
		return fmt.Errorf(`%w; put "--" before a value that starts with a minus sign`, err)
	}
	name, unknown := strings.CutPrefix(err.Error(), "unknown flag: ")
	if !unknown {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	return fmt.Errorf("%w%s", err, fault.DidYouMean(name, names))
}

// settingOf returns a flag's key in the config file: maxDepth for --max-depth.
func settingOf(flag *pflag.Flag) string {
	words := strings.Split(flag.Name, "-")
	for i := 1; i < len(words); i++ {
		words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
	}
	return strings.Join(words, "")
}

const variableNote = "variable"

// fromEnvironment lets flags be given as variables too: --max-depth as FIELDSCORE_MAX_DEPTH.
func fromEnvironment(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		flag := cmd.Flag(name)
		variable := "FIELDSCORE_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		flag.Usage += " ($" + variable + ")"
		flag.Annotations = map[string][]string{variableNote: {variable}}
	}
}

// applyEnvironment sets the flags that were not given. It does so this late to keep secrets out of the help's defaults.
func applyEnvironment(flags *pflag.FlagSet) (err error) {
	// A store that is named on the command line wins over a server that is named in the environment.
	local := flags.Changed("data") || flags.Changed("clickhouse")
	flags.VisitAll(func(flag *pflag.Flag) {
		for _, variable := range flag.Annotations[variableNote] {
			text := os.Getenv(variable)
			if text == "" || flag.Changed || flag.Name == "server" && local {
				continue
			}
			if failure := flags.Set(flag.Name, text); failure != nil {
				err = fmt.Errorf("%s: %w", variable, failure)
			}
		}
	})
	return err
}

// bindLimits adds the flags that raise the limits on input.
func bindLimits(cmd *cobra.Command, limits *config.Limits) {
	limits.Flags(cmd.Flags())
	fromEnvironment(cmd, "max-document-size", "max-upload-size", "max-depth", "max-fields", "max-row-pairs", "max-cells")
}
