// Command fieldscore scores a document-extraction model's predictions against annotations, and serves the results.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/app"
	"github.com/fieldscore/fieldscore/internal/engine"
	"github.com/fieldscore/fieldscore/internal/terminal"
)

const (
	exitError = 1
	exitUsage = 2
	exitGate  = 3
)

// Results go to stdout; progress, warnings and errors to stderr.
var (
	stdout = terminal.Open(os.Stdout)
	stderr = terminal.Open(os.Stderr)
)

// errGateFailed ends a command that has already given the reasons.
var errGateFailed = errors.New("the gate failed")

type wrongUsage struct{ error }

// usageError is a mistake on the command line itself.
func usageError(format string, args ...any) error { return wrongUsage{fmt.Errorf(format, args...)} }

func main() {
	engine.RunIfChild()
	// The heap is mostly large buffers without pointers, so collecting sooner saves much memory at little cost.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(40)
		// This is never touched, and so takes no memory. It spares a small heap hundreds of collections.
		defer runtime.KeepAlive(make([]byte, 256<<20))
	}
	app.RunIfChild()
	os.Exit(execute(interruptible()))
}

// interruptible returns a context that the first signal ends, so that the command can clean up. A second one kills.
func interruptible() context.Context {
	// A closed pipe, as after `| head`, becomes an error of the write instead of killing the process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx
}

// execute runs the command line and returns the exit status.
func execute(ctx context.Context) int {
	root := rootCommand()
	// Whatever cobra refuses before a command's own code starts is wrong usage.
	started := false
	walk(root, func(cmd *cobra.Command) {
		if run := cmd.RunE; run != nil {
			cmd.RunE = func(cmd *cobra.Command, args []string) error {
				started = true
				return run(cmd, args)
			}
		}
	})
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		started = true
		err = stdout.Err()
	}
	_, misused := errors.AsType[wrongUsage](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errGateFailed):
		return exitGate
	case errors.Is(err, syscall.EPIPE) && errors.Is(stdout.Err(), syscall.EPIPE):
		return exitError // the reader has left, and wants no word about it
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	}
	stderr.Block(terminal.Span{Text: "error: ", Style: terminal.Red}, wording{cmd: cmd}.reword(err.Error()))
	if misused || !started {
		stderr.Printf("See '%s --help'.", cmd.CommandPath())
		return exitUsage
	}
	return exitError
}

func walk(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, child := range cmd.Commands() {
		walk(child, visit)
	}
}
