package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/terminal"
)

func init() { register(groupManage, versionsCommand) }

func versionsCommand(cfg *connect.Options) *cobra.Command {
	cmd := parent("versions", "List, compare, star, publish and revert to a node's versions",
		versionsList(cfg), versionsDiff(cfg), versionsStar(cfg, true), versionsStar(cfg, false),
		versionsPublish(cfg), versionsUnpublish(cfg), versionsRevert(cfg))
	cmd.Long = `A version is a numbered snapshot of a node's definition, made by the first run
that uses it.`
	cmd.Example = `  fieldscore versions list --node invoices
  fieldscore versions diff --node invoices 1 2
  fieldscore versions publish --node invoices 2`
	return requireNode(cmd, cfg)
}

type version struct {
	Number                  int
	CreatedAt               time.Time
	Model                   string
	Starred, MatchesCurrent bool
	Tags                    []string
	Run                     *struct {
		Number int
		Score  *float64
	}
}

const versionFields = `number createdAt model starred matchesCurrent tags run { number score }`

// summary is a version with its figures in one line; empty for none.
func (v *version) summary() string {
	if v == nil {
		return ""
	}
	text := joined(fmt.Sprint("version ", v.Number), v.Model)
	if v.Run != nil {
		text += fmt.Sprintf(", score %s in run %d", figure("%.2f", v.Run.Score), v.Run.Number)
	}
	return text
}

func versionsList(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the versions: starred ones first, then the newest", Args: arguments(0, 0)}
	starred := cmd.Flags().Bool("starred", false, "only starred versions")
	l := listFlags(cmd)
	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		return list(s, l, `query($node: String!, $starred: Boolean, `+pageVars+`) { extractNode(name: $node) {
			versions(starred: $starred, first: $first, after: $after) { `+pageFields+` items { `+versionFields+` } } } }`,
			client.Vars{"starred": optional(*starred)}, "extractNode.versions",
			[]terminal.Column{{Title: "Version", Right: true}, {Title: "Model", Wrap: true}, {Title: "Score", Right: true},
				{Title: "Run", Right: true}, {Title: "Marks", Wrap: true}, {Title: "Made", Spare: 1}},
			func(v version) []span {
				score, run := none, none
				if v.Run != nil {
					score, run = figure("%.1f", v.Run.Score), fmt.Sprint(v.Run.Number)
				}
				marks := joined(when(v.MatchesCurrent, "current"), when(v.Starred, "starred"), words(joined(v.Tags...)))
				return []span{plain(fmt.Sprint(v.Number)), plain(v.Model), plain(score), plain(run), plain(marks), plain(moment(v.CreatedAt))}
			})
	})
	return cmd
}

// difference is the API's Change.
type difference struct{ Kind, Description, Before, After string }

const differenceFields = `kind path description before after`

func printDifferences(differences []difference) {
	for _, d := range differences {
		stdout.Hang(2, plain(d.Description))
		if d.Kind == "ANNOTATIONS" {
			continue
		}
		for line := range strings.Lines(d.Before) {
			stdout.Hang(4, span{Text: "  - " + strings.TrimRight(line, "\r\n"), Style: terminal.Red})
		}
		for line := range strings.Lines(d.After) {
			stdout.Hang(4, span{Text: "  + " + strings.TrimRight(line, "\r\n"), Style: terminal.Green})
		}
	}
}

// numbered is action for a command whose first argument is the number of a run or version.
func numbered(cfg *connect.Options, what string, run func(s *session, n int, rest []string) error) func(*cobra.Command, []string) error {
	return action(cfg, func(s *session, args []string) error {
		n, err := number(what, args[0])
		if err != nil {
			return err
		}
		return run(s, n, args[1:])
	})
}

func versionsDiff(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "diff FROM [TO]", Short: "Print what differs between two versions, or from one to the current definition", Args: arguments(1, 2)}
	format := formatFlag(cmd)
	cmd.RunE = numbered(cfg, "version", func(s *session, from int, rest []string) (err error) {
		vars := client.Vars{"from": from}
		if len(rest) > 0 {
			if vars["to"], err = number("version", rest[0]); err != nil {
				return err
			}
		}
		return show(s, *format, `query($node: String!, $from: Int!, $to: Int) { extractNode(name: $node) {
			versionDifference(from: $from, to: $to) { `+differenceFields+` } } }`, vars, "extractNode.versionDifference", func(all []difference) {
			if printDifferences(all); len(all) == 0 {
				stdout.Printf("The definitions are the same.")
			}
		})
	})
	return cmd
}

func versionsStar(cfg *connect.Options, starred bool) *cobra.Command {
	name, short, done := "star", "Star a version, so that it is listed first and shown with the node", "Starred version %d."
	if !starred {
		name, short, done = "unstar", "Take a version's star away", "Version %d has no star now."
	}
	return &cobra.Command{
		Use: name + " VERSION", Short: short, Args: arguments(1, 1),
		RunE: numbered(cfg, "version", func(s *session, n int, _ []string) error {
			return s.change(`mutation($node: String!, $version: Int!, $starred: Boolean!) { starVersion(node: $node, number: $version, starred: $starred) { number } }`,
				client.Vars{"version": n, "starred": starred}, done, n)
		}),
	}
}

func versionsPublish(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "publish VERSION", Short: "Make a version the live or the staging one", Args: arguments(1, 1)}
	tag := choiceFlag(cmd, "as", "live", "the tag to put on it", "live", "staging")
	cmd.RunE = numbered(cfg, "version", func(s *session, n int, _ []string) error {
		return s.change(`mutation($node: String!, $version: Int!, $tag: VersionTag!) { publishVersion(node: $node, number: $version, tag: $tag) { number } }`,
			client.Vars{"version": n, "tag": enum(*tag)}, "Published version %d as %s.", n, *tag)
	})
	return cmd
}

func versionsUnpublish(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "unpublish live|staging", Short: "Take a tag from the version that has it",
		ValidArgs: []string{"live", "staging"}, Args: cobra.MatchAll(arguments(1, 1), cobra.OnlyValidArgs),
		RunE: action(cfg, func(s *session, args []string) error {
			return s.change(`mutation($node: String!, $tag: VersionTag!) { unpublish(node: $node, tag: $tag) { name } }`,
				client.Vars{"tag": enum(args[0])}, "No version is %s now.", args[0])
		}),
	}
}

func versionsRevert(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "revert VERSION", Short: "Make a version's definition the node's", Args: arguments(1, 1),
		Long: "Makes a version's definition the node's. Edits that no run has used are lost.",
		RunE: numbered(cfg, "version", func(s *session, n int, _ []string) error {
			return s.change(`mutation($node: String!, $version: Int!) { revertToVersion(node: $node, number: $version) { name } }`,
				client.Vars{"version": n}, "The definition of %s is now that of version %d.", s.node, n)
		}),
	}
}
