package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/format"
)

func init() {
	register(groupManage, backupCommand)
	register(groupManage, restoreCommand)
}

func backupCommand(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Write everything that is stored to one file",
		Long: `Writes every node, with its versions, documents, source files and runs, as they
are at one moment. A server may go on writing meanwhile. The file appears only
once it is whole, and only its owner can read it; - is standard output.`,
		Example: `  fieldscore backup monday.tar.zst
  fieldscore backup - | fieldscore restore --server http://team:8080 -`,
		Args: arguments(1, 1),
		RunE: action(cfg, func(s *session, args []string) error {
			const path = "/backup"
			if args[0] == "-" && stdout.Interactive {
				return usageError("a backup is not text; name a file")
			}
			if err := s.connect(); err != nil {
				return err
			}
			if args[0] == "-" {
				return s.printExport(path)
			}
			err := writeFile(args[0], func(w io.Writer) error { return s.api.Download(s.ctx, path, w) })
			if err == nil {
				stderr.Printf("Wrote the backup to %s.", args[0])
			}
			return err
		}),
	}
}

func restoreCommand(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use:   "restore FILE",
		Short: "Load a backup into an empty store",
		Long: `Loads a backup into a store that has no nodes: a data folder, a ClickHouse
database or a server. It is restored whole or not at all; - is standard input.`,
		Example: `  fieldscore restore --data restored monday.tar.zst
  fieldscore restore --clickhouse "$DSN" monday.tar.zst`,
		Args: arguments(1, 1),
		RunE: action(cfg, func(s *session, args []string) error {
			file, err := client.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			if err := s.connect(); err != nil {
				return err
			}
			restored, err := s.api.Restore(s.ctx, file)
			if err == nil {
				stdout.Printf("Restored %s with %s.", format.Plural(restored.Nodes, "node"), format.Plural(restored.Runs, "run"))
			}
			return err
		}),
	}
}
