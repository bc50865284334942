package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/app"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/report"
)

func init() { register(groupServer, serveCommand) }

func serveCommand(global *connect.Options) *cobra.Command {
	settings := config.Server{Log: os.Stderr}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the dashboard, the playground and the GraphQL API",
		Long: `Serve the dashboard at /, the playground at /playground and the API at /graphql,
until Ctrl-C. Other commands on the same data folder use this server.

On a loopback address and without a token, everyone on this machine may read and
write. Any other address needs --token (read and write) or --read-token.

A flag wins over its environment variable, and both over the --config file.`,
		Example: `  fieldscore serve --demo
  FIELDSCORE_TOKEN=$(cat token) fieldscore serve --listen :8080
  fieldscore serve --config fieldscore.yaml`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings.Data = global.Data
			settings.ClickHouse = global.ClickHouse
			settings.WriteToken = global.Token
			settings.Given = global.Given
			settings, err := settings.WithFile(global.ConfigFile)
			if err != nil {
				return err
			}
			return serve(cmd, settings)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&settings.Listen, "listen", "", "listen on this `HOST:PORT` (default "+config.DefaultListen+")")
	flags.BoolVar(&settings.Demo, "demo", false, `load generated invoices and three runs as the node "invoices", and PDFs with drafts as "new-invoices"`)
	flags.StringVar(&settings.ReadToken, "read-token", "", "a `TOKEN` that may read but not write")
	flags.BoolVar(&settings.ReadOnly, "read-only", false, "refuse all writes; with --clickhouse, run beside the server that writes")
	flags.StringVar(&settings.Cluster, "cluster", "", "shard documents over the ClickHouse cluster of this `NAME`")
	flags.StringSliceVar(&settings.AllowedHosts, "allowed-host", nil, "also answer to this host `NAME`, as behind a proxy")
	flags.StringSliceVar(&settings.AllowedOrigins, "allowed-origin", nil, "let pages at this `ORIGIN` use the API (CORS)")
	flags.StringVar(&settings.LogFormat, "log-format", "", "log in this `FORMAT`: text or json (default text)")
	flags.StringVar(&settings.LogLevel, "log-level", "", "log from this `LEVEL` up: debug, info, warn or error (default info)")
	fromEnvironment(cmd, "listen", "demo", "read-token", "read-only", "cluster", "allowed-host", "allowed-origin", "log-format", "log-level")
	bindLimits(cmd, &settings.Limits)
	settings.Limits.RequestFlags(flags)
	return cmd
}

func serve(cmd *cobra.Command, settings config.Server) error {
	ctx := cmd.Context()
	running, err := app.Start(ctx, settings)
	if err != nil {
		return err
	}
	printer := report.Printer{Out: stdout}
	printer.Fact("Dashboard", running.URL()+"/")
	printer.Fact("Playground", running.URL()+"/playground")
	printer.Fact("API", running.URL()+"/graphql")
	running.PreparePlayground(ctx)
	<-ctx.Done()
	return running.Close()
}
