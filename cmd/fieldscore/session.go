package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/fault"
)

// session is one command's use of a server. It connects at first need, so that a wrong flag or path costs no start.
type session struct {
	ctx context.Context
	cfg connect.Options
	// node is the $node of every operation.
	node string

	connection *connect.Connection
	api        *client.Client
	scratch    bool
}

// cleanUpTime bounds the requests that tidy up after an interruption.
const cleanUpTime = 10 * time.Second

// action makes a command's RunE. The session's node is that of --node, or the first argument where the usage names it NODE.
func action(cfg *connect.Options, run func(s *session, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		s := &session{ctx: cmd.Context(), cfg: *cfg}
		if err := refuseEmpty(cmd, args); err != nil {
			return err
		}
		if flag := cmd.Flag("node"); flag != nil {
			s.node = flag.Value.String()
		} else if strings.HasPrefix(cmd.Use, cmd.Name()+" NODE") {
			s.node, args = args[0], args[1:]
		}
		err := run(s, args)
		if s.connection != nil {
			err = withLog(err, s.connection.LogFile)
		}
		return errors.Join(err, s.close())
	}
}

// withLog adds the log's last line to an error that points at it. Nobody watches the log of a server that a command
// started, and that of a temporary store is about to be deleted.
func withLog(err error, path string) error {
	if err == nil || !strings.Contains(err.Error(), "server's log") {
		return err
	}
	log, _ := os.ReadFile(path)
	if log = bytes.TrimSpace(log); len(log) == 0 {
		return err
	}
	return fmt.Errorf("%w\n%s ends with: %s", err, path, log[bytes.LastIndexByte(log, '\n')+1:])
}

// refuseEmpty keeps an unset shell variable from passing for something left out, which would, say, make a run
// temporary that was to be kept. Only an argument named TEXT may be empty.
func refuseEmpty(cmd *cobra.Command, args []string) error {
	for _, name := range []string{"node", "truth", "taxonomy", "baseline", "run", "output", "data"} {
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
	switch s.keepNothing(); {
	case s.cfg.Temporary:
		s.node = "temporary"
	case s.node == "":
		s.node, s.scratch = "temporary/"+strings.ToLower(rand.Text()), true
	}
}

// holdScratchNode has the server delete a scratch node when the command's connection ends, however that happens.
func (s *session) holdScratchNode() error {
	if err := s.connect(); err != nil || !s.scratch {
		return err
	}
	held := make(chan error, 2)
	go func() {
		held <- client.Subscribe(s.ctx, s.api, `subscription($node: String!) { temporaryNode(name: $node) }`, s.withNode(nil),
			func(struct{}) { held <- nil })
	}()
	return <-held
}

// keeps tells whether the session's node outlasts it.
func (s *session) keeps() bool { return !s.cfg.Temporary && !s.scratch }

func (s *session) connect() (err error) {
	if s.api != nil {
		return nil
	}
	if s.connection, err = connect.Open(s.ctx, s.cfg); err == nil {
		s.api = client.New(s.connection.URL, s.connection.Token)
	}
	return err
}

func (s *session) close() error {
	if s.api == nil {
		return nil
	}
	if s.scratch {
		// The node is not there if the command failed early.
		_ = s.cleanUp(`mutation($node: String!) { deleteExtractNode(node: $node) }`, nil)
	}
	return s.connection.Close()
}

// cleanUp runs a mutation even if the command was interrupted.
func (s *session) cleanUp(mutation string, vars client.Vars) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), cleanUpTime)
	defer cancel()
	return s.api.Do(ctx, mutation, s.withNode(vars), nil)
}

func (s *session) withNode(vars client.Vars) client.Vars {
	all := client.Vars{"node": s.node}
	maps.Copy(all, vars)
	return all
}

// get runs an operation and decodes what lies at a dotted path of its data into out, which may be nil.
func (s *session) get(operation string, vars client.Vars, path string, out any) error {
	if err := s.connect(); err != nil {
		return err
	}
	var data json.RawMessage
	if err := s.api.Do(s.ctx, operation, s.withNode(vars), &data); err != nil || out == nil {
		return err
	}
	for key := range strings.SplitSeq(path, ".") {
		var members map[string]json.RawMessage
		if err := json.Unmarshal(data, &members); err != nil {
			return err
		}
		if data = members[key]; string(data) == "null" {
			return s.notFound(key, vars)
		}
	}
	return json.Unmarshal(data, out)
}

// do runs a mutation whose result is of no interest.
func (s *session) do(mutation string, vars client.Vars) error { return s.get(mutation, vars, "", nil) }

// notFound explains a null at key. Operations name their variables $run, $version and $id for its sake.
func (s *session) notFound(key string, vars client.Vars) error {
	switch {
	case key == "extractNode":
		return fmt.Errorf("there is no node %q%s", s.node, fault.DidYouMean(s.node, s.nodeNames()))
	case key == "run" && vars["run"] != nil:
		return fmt.Errorf("node %q has no run %v", s.node, vars["run"])
	case key == "run" && (vars["version"] != nil || vars["tag"] != nil):
		return fmt.Errorf("that version of node %q has no completed full run", s.node)
	case key == "run":
		return fmt.Errorf("node %q has no completed full run", s.node)
	case key == "version" && vars["tag"] != nil:
		return fmt.Errorf("node %q has no %s version", s.node, words(fmt.Sprint(vars["tag"])))
	case key == "version":
		return fmt.Errorf("node %q has no version %v", s.node, vars["version"])
	case key == "comparison":
		return fmt.Errorf("run %v cannot be compared: there is no completed run before it, or one of the two has no figures yet", vars["run"])
	case key == "field":
		return fmt.Errorf("run %v has no figures yet", vars["run"])
	case key == "document":
		return fmt.Errorf("there is no document %q", vars["id"])
	}
	return fmt.Errorf("the server has no %s", key)
}

// nodeNames serves suggestions, and so is empty on an error.
func (s *session) nodeNames() (names []string) {
	var nodes []struct{ Name string }
	_ = s.get(`{ extractNodes(first: 1000) { items { name } } }`, nil, "extractNodes.items", &nodes)
	for _, node := range nodes {
		names = append(names, node.Name)
	}
	return names
}

// show prints what lies at a path of a query's data: as JSON, or through render.
func show[T any](s *session, format, query string, vars client.Vars, path string, render func(T)) error {
	var data json.RawMessage
	if err := s.get(query, vars, path, &data); err != nil {
		return err
	}
	return present(format, data, render)
}

func present[T any](format string, data []byte, render func(T)) error {
	if format == "json" {
		return printJSON(data)
	}
	var value T
	if err := json.Unmarshal(data, &value); err != nil {
		return err
	}
	render(value)
	return nil
}

func printJSON(data []byte) error { return printData(indented(data) + "\n") }

// indented lays out JSON that is known to be valid.
func indented(data []byte) string {
	var out bytes.Buffer
	_ = json.Indent(&out, bytes.TrimSpace(data), "", "  ")
	return out.String()
}

func printData(text string) error {
	return stdout.Data(func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// printExport copies an export to standard output.
func (s *session) printExport(url string) error {
	return stdout.Data(func(w io.Writer) error { return s.api.Download(s.ctx, url, w) })
}

// change runs a mutation and, if it succeeds, says what it did.
func (s *session) change(mutation string, vars client.Vars, format string, args ...any) error {
	err := s.do(mutation, vars)
	if err == nil {
		stdout.Printf(format, args...)
	}
	return err
}
