package main

import (
	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
)

func init() { register(groupManage, versionsCommand) }

func versionsCommand(cfg *connect.Options) *cobra.Command {
	cmd := parent("versions", "List, compare, star, publish and revert to a node's versions",
		versionsList(cfg), versionsDiff(cfg), versionsStar(cfg), versionsUnstar(cfg),
		versionsPublish(cfg), versionsUnpublish(cfg), versionsRevert(cfg))
	cmd.Long = `A version is a numbered snapshot of a node's definition, made by the first run
that uses it.`
	cmd.Example = `  fieldscore versions list --node invoices
  fieldscore versions diff --node invoices 1 2
  fieldscore versions publish --node invoices 2`
	return requireNode(cmd, cfg)
}

func versionsList(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the versions: starred ones first, then the newest", Args: arguments(0, 0)}
	starred := cmd.Flags().Bool("starred", false, "only starred versions")
	l := listFlags(cmd)
	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		return list(s, l, s.print.Versions, func(first, offset int) ([]client.Version, int, error) {
			node, err := client.NodeOf(client.ListVersions(s.ctx, s, s.node, client.Optional(*starred), first, offset))
			page := client.Value(node).Versions
			return page.Items, page.TotalCount, err
		})
	})
	return cmd
}

func versionsDiff(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "diff FROM [TO]", Short: "Print what differs between two versions, or from one to the current definition", Args: arguments(1, 2)}
	output := formatFlag(cmd)
	cmd.RunE = numbered(cfg, "version", func(s *session, from int, rest []string) error {
		var to *int
		if len(rest) > 0 {
			n, err := number("version", rest[0])
			if err != nil {
				return err
			}
			to = &n
		}
		node, err := client.NodeOf(client.VersionDifference(s.ctx, s, s.node, from, to))
		if err != nil {
			return err
		}
		return show(s, *output, node.VersionDifference, s.print.Differences)
	})
	return cmd
}

func versionsStar(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "star VERSION", Short: "Star a version, so that it is listed first and shown with the node", Args: arguments(1, 1)}
	cmd.Flags().String("name", "", "a name for the version")
	cmd.Flags().String("note", "", "a note on what it tried, or why it is kept")
	cmd.RunE = numbered(cfg, "version", func(s *session, n int, _ []string) error {
		_, err := client.NameVersion(s.ctx, s, s.node, n, given(cmd, "name"), given(cmd, "note"))
		return confirm(err, "Starred version %d.", n)
	})
	return cmd
}

func versionsUnstar(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "unstar VERSION", Short: "Take a version's star away", Args: arguments(1, 1),
		RunE: numbered(cfg, "version", func(s *session, n int, _ []string) error {
			_, err := client.StarVersion(s.ctx, s, s.node, n, false)
			return confirm(err, "Version %d has no star now.", n)
		}),
	}
}

func versionsPublish(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "publish VERSION", Short: "Make a version the live or the staging one", Args: arguments(1, 1)}
	tag := choiceFlag(cmd, "as", "live", "the tag to put on it", "live", "staging")
	cmd.RunE = numbered(cfg, "version", func(s *session, n int, _ []string) error {
		_, err := client.PublishVersion(s.ctx, s, s.node, n, client.Enum[client.VersionTag](*tag))
		return confirm(err, "Published version %d as %s.", n, *tag)
	})
	return cmd
}

func versionsUnpublish(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "unpublish live|staging", Short: "Take a tag from the version that has it",
		ValidArgs: []string{"live", "staging"}, Args: cobra.MatchAll(arguments(1, 1), cobra.OnlyValidArgs),
		RunE: action(cfg, func(s *session, args []string) error {
			_, err := client.Unpublish(s.ctx, s, s.node, client.Enum[client.VersionTag](args[0]))
			return confirm(err, "No version is %s now.", args[0])
		}),
	}
}

func versionsRevert(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "revert VERSION", Short: "Make a version's definition the node's", Args: arguments(1, 1),
		Long: "Makes a version's definition the node's. Edits that no run has used are lost.",
		RunE: numbered(cfg, "version", func(s *session, n int, _ []string) error {
			_, err := client.RevertToVersion(s.ctx, s, s.node, n, nil)
			return confirm(err, "The definition of %s is now that of version %d.", s.node, n)
		}),
	}
}
