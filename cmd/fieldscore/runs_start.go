package main

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/Khan/genqlient/graphql"
	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/report"
	"github.com/fieldscore/fieldscore/internal/terminal"
)

// launchFlags are those of a command that sets a run going, and then follows and prints it.
type launchFlags struct {
	report *reportFlags
	detach bool
}

func bindLaunch(cmd *cobra.Command, cfg *connect.Options) *launchFlags {
	l := &launchFlags{}
	cmd.Flags().BoolVar(&l.detach, "detach", false, "print the run's number and return at once; needs a running 'fieldscore serve'")
	l.report = bindReport(cmd)
	bindLimits(cmd, &cfg.Limits)
	return l
}

// prepare finds what would go wrong after the run has started.
func (l *launchFlags) prepare(s *session) error {
	if l.detach && l.report.gate.enforced() {
		return usageError("a gate needs the run's end: give it to 'fieldscore runs follow' or 'fieldscore runs finish' instead")
	}
	if err := l.report.prepare(s); err != nil {
		return err
	}
	if err := s.connect(); err != nil {
		return err
	}
	if l.detach && !s.connection.Lasting {
		return errors.New("the run would end with this command, since no server is running; start one with 'fieldscore serve'")
	}
	return nil
}

// launched follows a run that the command has set going. Interrupting the command cancels that run.
func (l *launchFlags) launched(s *session, run int) error {
	if l.detach {
		stdout.Printf("%d", run)
		return nil
	}
	err := follow(s, run, l.report)
	if s.ctx.Err() != nil {
		ctx, cancel := s.cleanUpContext()
		defer cancel()
		if _, err := client.CancelRun(ctx, s, s.node, run); err == nil {
			stderr.Printf("Cancelled run %d; 'fieldscore runs resume' continues it.", run)
		}
	}
	return err
}

// follow shows a run's progress until it ends, and then prints it. A run that does not complete is an error.
func follow(s *session, run int, flags *reportFlags) error {
	var latest atomic.Pointer[client.RunUpdate]
	latest.Store(&client.RunUpdate{})
	stop := stderr.Watch(s.ctx, func(context.Context) terminal.Progress {
		p := terminal.Progress(latest.Load().Progress)
		p.Stage = fmt.Sprintf("Run %d: %s", run, p.Stage)
		return p
	})
	err := s.api.FollowRun(s.ctx, s.node, run, func(update client.RunUpdate) { latest.Store(&update) })
	stop()
	if err != nil {
		return err
	}
	end := latest.Load()
	at := "at " + report.Scored(end.Progress.Done, end.Progress.Total)
	switch end.Status {
	case client.RunStatusCompleted:
		return flags.print(s, run)
	case client.RunStatusFailed:
		return fmt.Errorf("run %d failed %s: %s", run, at, client.Value(end.Error))
	case client.RunStatusCancelled:
		return fmt.Errorf("run %d was cancelled %s", run, at)
	}
	return fmt.Errorf("run %d was deleted, or the server stopped, %s", run, at)
}

func runsStart(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "start [PREDICTIONS]", Short: "Start a run, follow it and print its figures", Args: arguments(0, 1),
		Long: `Starts a run, shows its progress and prints its figures. Without PREDICTIONS or
--batches, an extractor calls the model for each document. Ctrl-C cancels the
run, and 'fieldscore runs resume' continues it.`,
		Example: `  fieldscore runs start --node invoices --extractor local
  fieldscore runs start --node invoices --tag scan --detach
  run=$(fieldscore runs start --node invoices --batches)`,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	extractor := flags.String("extractor", "", "call the extractor of this `NAME`, which becomes the node's")
	batches := flags.Bool("batches", false, "print the run's number and wait for 'runs add' and 'runs finish'; needs a running 'fieldscore serve'")
	unannotated := flags.Bool("unannotated", false, "also ask the extractor about documents that are not fully annotated, to draft from")
	options := bindRunOptions(cmd)
	l := bindLaunch(cmd, cfg)
	bindReading(cmd, "")
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		sources := len(nonEmpty([]string{argument(args, 0), *extractor}))
		if sources > 1 || sources == 1 && *batches {
			return usageError("give one of PREDICTIONS, --extractor and --batches")
		}
		if *unannotated && (len(args) > 0 || *batches) {
			return usageError("--unannotated is for an extractor; predictions that you send are kept for every document anyway")
		}
		l.detach = l.detach || *batches
		in := records(cmd, "", argument(args, 0))
		if err := s.upload([]*input{in}, func() error { return l.prepare(s) }); err != nil {
			return err
		}
		chosen := options(l.report.gate)
		chosen.Unannotated = *unannotated
		data, err := client.StartRun(s.ctx, s.reading(in), s.node, in.records(), *batches, client.Optional(*extractor), chosen)
		if err != nil {
			return err
		}
		return l.launched(s, data.StartRun.Number)
	})
	return cmd
}

// relaunch makes a command continue a run, by a mutation that takes its number.
func relaunch[T any](cmd *cobra.Command, cfg *connect.Options, mutation func(context.Context, graphql.Client, string, int) (T, error)) *cobra.Command {
	l := bindLaunch(cmd, cfg)
	cmd.Args = arguments(1, 1)
	cmd.RunE = numbered(cfg, "run", func(s *session, n int, _ []string) error {
		if err := l.prepare(s); err != nil {
			return err
		}
		if err := l.report.gate.announce(s, n); err != nil {
			return err
		}
		if _, err := mutation(s.ctx, s, s.node, n); err != nil {
			return err
		}
		return l.launched(s, n)
	})
	return cmd
}

func runsResume(cfg *connect.Options) *cobra.Command {
	return relaunch(&cobra.Command{Use: "resume RUN", Short: "Continue a failed or cancelled run with the documents that it lacks"}, cfg, client.ResumeRun)
}

func runsRerun(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "rerun RUN", Short: "Start a run like another, on the current definition and annotations", Args: arguments(1, 1),
		Long: `Starts a new run like another, against the current definition and annotations.
An extractor is called again; uploaded predictions are scored again. To score
an extractor's predictions again without a call, use 'runs rescore'.`,
	}
	l := bindLaunch(cmd, cfg)
	cmd.RunE = numbered(cfg, "run", func(s *session, n int, _ []string) error {
		if err := l.prepare(s); err != nil {
			return err
		}
		data, err := client.Rerun(s.ctx, s, s.node, n, l.report.gate.recorded())
		if err != nil {
			return err
		}
		return l.launched(s, data.Rerun.Number)
	})
	return cmd
}

func runsRescore(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "rescore RUN", Short: "Score a run's predictions against today's annotations and rules, with no call", Args: arguments(1, 1),
		Long: `Makes a new run of a completed run's predictions, against today's annotations and
matching rules, and says what moved. It calls no model, and keeps the model and
the instructions that made the predictions.`,
		Example: `  fieldscore runs rescore --node invoices 2
  fieldscore runs rescore --node invoices live --min-score 90`,
	}
	l := bindLaunch(cmd, cfg)
	cmd.RunE = onRun(cfg, func(s *session, run int, _ []string) error {
		if err := l.prepare(s); err != nil {
			return err
		}
		data, err := client.ScoreAgain(s.ctx, s, s.node, run, l.report.gate.recorded())
		if err != nil {
			return err
		}
		l.report.rescored = run
		return l.launched(s, data.RescoreRun.Number)
	})
	return cmd
}

func runsFinish(cfg *connect.Options) *cobra.Command {
	return relaunch(&cobra.Command{
		Use: "finish RUN", Short: "Complete a run with the predictions that it has",
		Long: "Completes a run that takes batches, or an extractor's run that has stopped.\nA document that got no prediction is scored against an empty one.",
	}, cfg, client.FinishRun)
}

func runsAdd(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{Use: "add RUN PREDICTIONS", Short: "Add a batch to a run; one that is sent twice counts once", Args: arguments(2, 2)}
	bindReading(cmd, "")
	cmd.RunE = numbered(cfg, "run", func(s *session, n int, rest []string) error {
		in := records(cmd, "", rest[0])
		if err := s.upload([]*input{in}); err != nil {
			return err
		}
		data, err := client.AddPredictions(s.ctx, s.reading(in), s.node, n, *in.records())
		if err != nil {
			return err
		}
		run := data.AddPredictions
		stdout.Printf("Run %d has scored %s.", n, report.Scored(run.Progress.Done, run.Progress.Total))
		s.print.Notes(run.Notices)
		return nil
	})
	return cmd
}

func runsFollow(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "follow RUN", Short: "Wait for a run to end, and print its figures", Args: arguments(1, 1),
		Long: "Shows a run's progress until it ends, and prints its figures. Ctrl-C leaves the\nrun going.",
	}
	report := bindReport(cmd)
	cmd.RunE = onRun(cfg, func(s *session, run int, _ []string) error {
		if err := report.prepare(s); err != nil {
			return err
		}
		if err := report.gate.announce(s, run); err != nil {
			return err
		}
		return follow(s, run, report)
	})
	return cmd
}
