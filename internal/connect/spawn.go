package connect

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"

	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/datadir"
	"github.com/fieldscore/fieldscore/internal/fault"
)

// ServerArgument marks a process as the server that a command started. Its settings come on standard input,
// where other users cannot see them, and one report on its start goes to standard output.
const ServerArgument = "__server"

// report has no code if the data folder now has a server.
type report struct {
	Code    fault.Code
	Message string
}

// spawn starts a server in a process of its own, so that it can outlive this command for the sake of another.
func spawn(ctx context.Context, folder datadir.Folder, settings config.Server) error {
	settings.Listen = "127.0.0.1:0"
	settings.WriteTokenEnv = nil
	settings.ReadTokenEnv = nil
	settings.LogLevel = "warn"
	request, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := os.OpenFile(folder.LogFile(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	reports, childEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer reports.Close()

	cmd := exec.Command(self, ServerArgument)
	cmd.Stdin = bytes.NewReader(request)
	cmd.Stdout = childEnd
	cmd.Stderr = log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Ctrl-C is for the command alone
	if err := errors.Join(cmd.Start(), childEnd.Close()); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()

	defer context.AfterFunc(ctx, func() { _ = reports.Close() })()
	var r report
	switch err := json.NewDecoder(reports).Decode(&r); {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return fault.Wrap(err, fault.Unavailable, "the server died while starting; see %s", log.Name())
	case r.Code != "":
		return fault.New(r.Code, "%s", r.Message)
	}
	return nil
}

// ReportStart tells the command how its server's start went, and returns err. It gives err in full: the command runs
// as the same user, so it may know what a client may not.
func ReportStart(w io.Writer, err error) error {
	var r report
	if err != nil {
		r = report{Code: fault.From(err).Code, Message: err.Error()}
	}
	return errors.Join(err, json.NewEncoder(w).Encode(r))
}
