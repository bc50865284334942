package main

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/extractor/extractortest"
)

// withModel gives a server the extractor "local".
func withModel(model *extractortest.Server) apptest.Option {
	return apptest.With(func(c *config.Server) { c.Extractors = []extractor.Config{model.Config("local", extractor.KindOpenAI)} })
}

// TestScripts runs each file of testdata against a server of its own, with docs/example in the working folder.
// In a script, `fieldscore ARGS` must succeed, and `exits N ARGS` must end with that status.
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:             "testdata",
		UpdateScripts:   *update,
		ContinueOnError: true,
		Setup: func(env *testscript.Env) error {
			t := env.T().(testing.TB)
			server := apptest.Start(t, withModel(extractortest.Start(t)), apptest.With(func(c *config.Server) {
				c.WriteToken, c.ReadToken = "writer-0123456789abcdef", "reader-0123456789abcdef"
			}))
			env.Setenv("FIELDSCORE_SERVER", server.URL)
			env.Setenv("FIELDSCORE_TOKEN", server.Token)
			return os.CopyFS(env.WorkDir, os.DirFS(exampleDir))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"fieldscore": func(ts *testscript.TestScript, _ bool, args []string) { ts.Check(ts.Exec(program, args...)) },
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				err := ts.Exec(program, args[1:]...)
				if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
					ts.Fatalf("got %v, want exit status %s", err, args[0])
				}
			},
		},
	})
}
