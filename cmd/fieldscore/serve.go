package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/app"
)

func init() { register(groupServer, serveCommand) }

func serveCommand(global *app.ClientConfig) *cobra.Command {
	config := app.Config{Log: os.Stderr}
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
			config.Data = global.Data
			config.ClickHouse = global.ClickHouse
			config.WriteToken = global.Token
			config.Given = global.Given
			config, err := config.WithFile(global.ConfigFile)
			if err != nil {
				return err
			}
			return serve(cmd, config)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&config.Listen, "listen", "", "listen on this `HOST:PORT` (default "+app.DefaultListen+")")
	flags.BoolVar(&config.Demo, "demo", false, `load generated invoices and three runs as the node "invoices"`)
	flags.StringVar(&config.ReadToken, "read-token", "", "a `TOKEN` that may read but not write")
	flags.BoolVar(&config.ReadOnly, "read-only", false, "refuse all writes; with --clickhouse, run beside the server that writes")
	flags.StringVar(&config.Cluster, "cluster", "", "shard documents over the ClickHouse cluster of this `NAME`")
	flags.StringSliceVar(&config.AllowedHosts, "allowed-host", nil, "also answer to this host `NAME`, as behind a proxy")
	flags.StringSliceVar(&config.AllowedOrigins, "allowed-origin", nil, "let pages at this `ORIGIN` use the API (CORS)")
	flags.StringVar(&config.LogFormat, "log-format", "", "log in this `FORMAT`: text or json (default text)")
	flags.StringVar(&config.LogLevel, "log-level", "", "log from this `LEVEL` up: debug, info, warn or error (default info)")
	fromEnvironment(cmd, "listen", "demo", "read-token", "read-only", "cluster", "allowed-host", "allowed-origin", "log-format", "log-level")
	bindLimits(cmd, &config.Limits)
	config.Limits.RequestFlags(flags)
	return cmd
}

func serve(cmd *cobra.Command, config app.Config) error {
	ctx := cmd.Context()
	running, err := app.Start(ctx, config)
	if err != nil {
		return err
	}
	fact("Dashboard", plain(running.URL()+"/"))
	fact("Playground", plain(running.URL()+"/playground"))
	fact("API", plain(running.URL()+"/graphql"))
	running.PreparePlayground(ctx)
	<-ctx.Done()
	return running.Close()
}
