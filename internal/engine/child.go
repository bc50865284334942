package engine

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"github.com/ebitengine/purego"
)

// childArgument marks a process as the engine. The library's path and ClickHouse's own arguments follow it.
const childArgument = "__engine"

// lifelineFD is the child's end of a pipe that the parent holds open and never writes to.
const lifelineFD = 3

// RunIfChild turns this process into the engine, and never returns, if Start launched it as one.
// Call it first in main.
func RunIfChild() {
	if len(os.Args) < 3 || os.Args[1] != childArgument {
		return
	}
	runtime.LockOSThread()
	go func() {
		// ClickHouse would take seconds to notice that its parent died, and hold the folder meanwhile.
		_, _ = io.Copy(io.Discard, os.NewFile(lifelineFD, "lifeline"))
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	}()
	syscall.Umask(0o077)
	fmt.Fprintln(os.Stderr, runLibrary(os.Args[2], os.Args[3:]))
	os.Exit(1)
}

// runLibrary runs clickhouse-local and returns why it ended.
func runLibrary(path string, args []string) error {
	handle, err := purego.Dlopen(path, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	if err != nil {
		return err
	}
	var (
		run   func(argc int32, argv unsafe.Pointer) uintptr
		cause func(result uintptr) string
	)
	for name, function := range map[string]any{"chdb_query_cmdline": &run, "chdb_result_error": &cause} {
		symbol, err := purego.Dlsym(handle, name)
		if err != nil {
			return err
		}
		purego.RegisterFunc(function, symbol)
	}

	var pinner runtime.Pinner
	defer pinner.Unpin()
	argv := make([]*byte, len(args)+1)
	for i, arg := range args {
		argv[i] = &append([]byte(arg), 0)[0]
		pinner.Pin(argv[i])
	}
	return fmt.Errorf("ClickHouse ended: %s", cause(run(int32(len(args)), unsafe.Pointer(&argv[0]))))
}
