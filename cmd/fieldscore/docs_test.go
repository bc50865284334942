package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/spf13/cobra"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/fieldscore/fieldscore/graph/generated"
	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/engine"
	"github.com/fieldscore/fieldscore/internal/extractor/extractortest"
)

const guide = "../../docs/guide.md"

// TestDocs runs each page's examples in order, in a copy of docs/example:
//
//	console        on a server that starts empty
//	console demo   on the demo
//	graphql        on the demo; with the mark norun, it is only validated
//	sh             cannot run here, and is checked for wrong usage
//	... file=NAME  is written to that file
func TestDocs(t *testing.T) {
	t.Parallel()
	pages, _ := filepath.Glob("../../docs/*.md")
	readme, _ := filepath.Glob("../../README.md")
	schema := generated.NewExecutableSchema(generated.Config{}).Schema()
	model := withModel(extractortest.Start(t))
	var shared *apptest.Server
	sharedDemo := func() *apptest.Server {
		if shared == nil {
			shared = apptest.Start(t, apptest.WithDemo(), model)
		}
		return shared
	}
	for _, page := range slices.DeleteFunc(append(readme, pages...), func(page string) bool { return page == guide }) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			u := newUser(t)
			if err := os.CopyFS(filepath.Join(u.dir, "docs", "example"), os.DirFS(exampleDir)); err != nil {
				t.Fatal(err)
			}
			// The page has the shared demo until an example writes, and from then on one of its own.
			var empty, own *apptest.Server
			demo := func(writes bool) *apptest.Server {
				if own == nil && writes {
					own = apptest.Start(t, apptest.WithDemo(), model)
				}
				if own != nil {
					return own
				}
				return sharedDemo()
			}
			eachBlock(t, page, func(b *block) {
				switch u.save(b); {
				case b.language == "sh":
					checkUsage(t, b.place, b.text)
				case b.language == "graphql":
					runOperations(t, b, schema, demo)
				case b.language == "console" && slices.Contains(b.marks, "demo"):
					u.replayOn(demo(!onlyReads(b.text)), b)
				case b.language == "console":
					if empty == nil {
						empty = apptest.Start(t, model)
					}
					u.replayOn(empty, b)
				}
			})
		})
	}
}

func onlyReads(script string) bool {
	others := regexp.MustCompile(`fieldscore (compare|export|query|check|taxonomy|breakdown|values|dimensions|\w+ (list|show|diff|documents|errors|matches|changes|diagnose|leaderboard|automation|prices))\b`).ReplaceAllString(script, "")
	return !regexp.MustCompile(`fieldscore \w|mutation|--fail-|--min-score`).MatchString(others)
}

// systemPython has the system's packages, which one that is earlier on the PATH may lack.
const systemPython = "/usr/bin/python3"

func (u *user) replayOn(server *apptest.Server, b *block) {
	u.t.Helper()
	var tool []string
	switch {
	case strings.Contains(b.text, "$ curl "):
		tool = []string{"curl", "--version"}
	case strings.Contains(b.text, "$ python3 "):
		tool = []string{systemPython, "-c", "import pandas"}
	}
	if tool != nil && exec.Command(tool[0], tool[1:]...).Run() != nil {
		u.t.Run(b.place, func(t *testing.T) {
			if os.Getenv("CI") != "" {
				t.Fatalf("%q fails", tool)
			}
			t.Skipf("%q fails", tool)
		})
		return
	}
	u.env = append(u.env, "FIELDSCORE_SERVER="+server.URL)
	address := strings.TrimPrefix(server.URL, "http://")
	u.replay(b, strings.NewReplacer(config.DefaultListen, address, "localhost:8080", address, "python3 ", systemPython+" ").Replace)
}

func runOperations(t *testing.T, b *block, schema *ast.Schema, demo func(writes bool) *apptest.Server) {
	t.Helper()
	document, problems := gqlparser.LoadQueryWithRules(schema, b.text, nil)
	if len(problems) > 0 {
		t.Errorf("%s: %v", b.place, problems)
		return
	}
	if slices.Contains(b.marks, "norun") {
		return
	}
	for _, operation := range document.Operations {
		api := client.New(demo(operation.Operation == ast.Mutation).URL, "")
		if err := runOperation(t.Context(), api, b.text, operation); err != nil {
			t.Errorf("%s %s: %v", b.place, operation.Name, err)
		}
	}
}

func runOperation(ctx context.Context, api *client.Client, text string, operation *ast.OperationDefinition) error {
	if operation.Operation == ast.Subscription {
		// The first event will do, since the run may be one that never ends.
		ctx, heard := context.WithCancel(ctx)
		defer heard()
		if err := client.Subscribe(ctx, api, text, nil, func(json.RawMessage) { heard() }); ctx.Err() == nil {
			return errors.Join(errors.New("no event came"), err)
		}
		return nil
	}
	response, err := api.Send(ctx, client.Request{Query: text, Operation: operation.Name})
	if err != nil {
		return err
	}
	if err := response.Err(); err != nil {
		return err
	}
	if missing := regexp.MustCompile(`"(extractNode|run|document|comparison)":null`).Find(response.Data); missing != nil {
		return fmt.Errorf("the demo lacks what the example names: %s", missing)
	}
	return nil
}

func TestExamplesInTheHelp(t *testing.T) {
	t.Parallel()
	walk(rootCommand(), func(cmd *cobra.Command) {
		if calls := checkUsage(t, cmd.CommandPath(), cmd.Example); calls != strings.Count(cmd.Example, "fieldscore ") {
			t.Errorf("only %d of the examples of %s were checked", calls, cmd.CommandPath())
		}
	})
}

// TestGuide walks the whole evaluation loop, with `fieldscore serve` on a data folder and a model whose answers
// depend on the instructions.
func TestGuide(t *testing.T) {
	t.Parallel()
	model := extractortest.Start(t)
	u := newUser(t, "MODEL_KEY="+extractortest.Key)
	var server *process
	deleted := false
	eachBlock(t, guide, func(b *block) {
		switch b.language {
		case "yaml":
			u.write("fieldscore.yaml", regexp.MustCompile(`(?m)url: .*$`).ReplaceAllString(b.text, "url: "+model.URL+"/v1"))
		case "sh":
			checkUsage(t, b.place, b.text)
			server = u.serve("--config", "fieldscore.yaml")
		case "console":
			if deleted {
				server.signal(syscall.SIGINT).exits(0)
			}
			u.replay(b, func(command string) string {
				switch {
				case strings.Contains(command, "--detach"):
					model.HoldAfter(0)
				case strings.Contains(command, "versions"):
					model.Release()
				}
				return command
			})
			deleted = strings.Contains(b.text, "runs delete")
		}
	})
	if server == nil || server.ProcessState == nil {
		t.Error("the guide did not come to its restart")
	}
}

// serve starts `fieldscore serve` on a free port, and returns once it is ready.
func (u *user) serve(args ...string) *process {
	u.t.Helper()
	port, err := engine.FreePort()
	if err != nil {
		u.t.Fatal(err)
	}
	address := fmt.Sprint("127.0.0.1:", port)
	server := u.start(append([]string{"serve", "--listen", address}, args...)...)
	eventually(u.t, "the server is ready", func() bool {
		response, err := http.Get("http://" + address + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	return server
}
