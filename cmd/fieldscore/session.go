package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/Khan/genqlient/graphql"
	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/report"
)

// session is one command's use of a server. It connects at first need, so that a wrong flag or path costs no start.
type session struct {
	ctx context.Context
	cfg connect.Options
	// node is the $node of every operation.
	node  string
	print *report.Printer

	connection *connect.Connection
	api        *client.Client
	scratch    bool
}

// action makes a command's RunE. The session's node is that of --node, or the first argument where the usage names it NODE.
func action(cfg *connect.Options, run func(s *session, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		s := &session{ctx: cmd.Context(), cfg: *cfg}
		s.print = &report.Printer{Out: stdout, Err: stderr, Reword: func(message string) string {
			return wording{cmd: cmd, served: s.connection != nil && s.connection.Lasting}.reword(message)
		}}
		if err := refuseEmpty(cmd, args); err != nil {
			return err
		}
		if flag := cmd.Flag("node"); flag != nil {
			s.node = flag.Value.String()
		} else if strings.HasPrefix(cmd.Use, cmd.Name()+" NODE") {
			s.node = args[0]
			args = args[1:]
		}
		err := blameFlag(cmd, s.explain(run(s, args)))
		return errors.Join(err, s.close())
	}
}

// explain adds to an error what only the session knows.
func (s *session) explain(err error) error {
	switch {
	case err == nil || s.connection == nil:
		return err
	case errors.Is(err, client.ErrNoNode):
		return fmt.Errorf("there is no node %q%s", s.node, fault.DidYouMean(s.node, s.nodeNames()))
	}
	err = withLog(err, s.connection.LogFile)
	return fault.Wrap(err, fault.From(err).Code, "%s", s.print.Reword(err.Error()))
}

// withLog adds the log's last line to an error that points at it. Nobody watches the log of a server that a command
// started, and that of a temporary store is about to be deleted.
func withLog(err error, path string) error {
	if err == nil || !strings.Contains(err.Error(), "server's log") {
		return err
	}
	log, _ := os.ReadFile(path)
	log = bytes.TrimSpace(log)
	if len(log) == 0 {
		return err
	}
	return fmt.Errorf("%w\n%s ends with: %s", err, path, log[bytes.LastIndexByte(log, '\n')+1:])
}

// refuseEmpty keeps an unset shell variable from passing for something left out, which would, say, make a run
// temporary that was to be kept. Only an argument named TEXT may be empty.
func refuseEmpty(cmd *cobra.Command, args []string) error {
	for _, name := range []string{"node", "truth", "taxonomy", "baseline", "run", "output", "data", "only"} {
		if flag := cmd.Flag(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return usageError("--%s is empty", name)
		}
	}
	if slices.Contains(args, "") && !strings.HasSuffix(cmd.Use, " TEXT") {
		return usageError("an argument is empty; usage: %s", cmd.UseLine())
	}
	return nil
}

// nodeFlag adds --node to a command and those below it.
func nodeFlag(cmd *cobra.Command, cfg *connect.Options, usage string) {
	flags := cmd.Flags()
	if cmd.HasSubCommands() {
		flags = cmd.PersistentFlags()
	}
	flags.StringP("node", "n", "", usage)
	_ = cmd.RegisterFlagCompletionFunc("node", completeNodes(cfg))
}

// requireNode is nodeFlag where there is no doing without one.
func requireNode(cmd *cobra.Command, cfg *connect.Options) *cobra.Command {
	nodeFlag(cmd, cfg, "the node's `NAME` (required)")
	walk(cmd, func(cmd *cobra.Command) {
		if !cmd.HasSubCommands() {
			cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
				if !cmd.Flag("node").Changed {
					return errors.New("--node is required; 'fieldscore node list' has the names")
				}
				return nil
			}
		}
	})
	return cmd
}

func completeNodes(cfg *connect.Options) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		_ = applyEnvironment(cmd.Flags())
		s := &session{ctx: cmd.Context(), cfg: *cfg}
		defer s.close()
		return s.nodeNames(), cobra.ShellCompDirectiveNoFileComp
	}
}

// keepNothing makes a session that has no node leave the data folder alone.
func (s *session) keepNothing() {
	s.cfg.Temporary = s.node == "" && s.cfg.Server == "" && s.cfg.ClickHouse == ""
}

// scratchNode gives a session that has no node one that lasts as long as the session.
func (s *session) scratchNode() {
	s.keepNothing()
	switch {
	case s.cfg.Temporary:
		s.node = "temporary"
	case s.node == "":
		s.node = "temporary/" + strings.ToLower(rand.Text())
		s.scratch = true
	}
}

// holdScratchNode has the server delete a scratch node when the command's connection ends, however that happens.
func (s *session) holdScratchNode() error {
	if err := s.connect(); err != nil || !s.scratch {
		return err
	}
	return s.api.HoldNode(s.ctx, s.node)
}

// keeps tells whether the session's node outlasts it.
func (s *session) keeps() bool { return !s.cfg.Temporary && !s.scratch }

// keptNode is the node's name, or empty if it does not outlast the session.
func (s *session) keptNode() string {
	if !s.keeps() {
		return ""
	}
	return s.node
}

func (s *session) connect() error {
	if s.api != nil {
		return nil
	}
	connection, err := connect.Open(s.ctx, s.cfg)
	if err != nil {
		return err
	}
	s.connection = connection
	s.api = client.New(connection.URL, connection.Token)
	return nil
}

// MakeRequest makes the session a client for the generated operations.
func (s *session) MakeRequest(ctx context.Context, request *graphql.Request, response *graphql.Response) error {
	if err := s.connect(); err != nil {
		return err
	}
	return s.api.MakeRequest(ctx, request, response)
}

func (s *session) close() error {
	if s.api == nil {
		return nil
	}
	if s.scratch {
		ctx, cancel := s.cleanUpContext()
		defer cancel()
		_, _ = client.DeleteNode(ctx, s, s.node) // the node is not there if the command failed early
	}
	return s.connection.Close()
}

// cleanUpContext is for a request that tidies up, even if the command was interrupted.
func (s *session) cleanUpContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(s.ctx), 10*time.Second)
}

// nodeNames serves suggestions, and so is empty on an error.
func (s *session) nodeNames() (names []string) {
	data, _ := client.NodeNames(s.ctx, s)
	for _, node := range data.ExtractNodes.Items {
		names = append(names, node.Name)
	}
	return names
}

// confirm says what a mutation did, if it succeeded.
func confirm(err error, message string, args ...any) error {
	if err == nil {
		stdout.Printf(message, args...)
	}
	return err
}
