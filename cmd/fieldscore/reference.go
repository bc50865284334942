package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
)

// namesRun tells a reference to a run from the path of a file.
var namesRun = regexp.MustCompile(`^(v?[0-9]+|live|staging)$`).MatchString

// findRun returns the number of the run that a reference names: a number; a version, as v2, live or staging, for its
// latest completed full run; or nothing, for the node's.
func (s *session) findRun(reference string) (int, error) {
	switch {
	case reference == "":
		return s.runByNumber(nil, "completed full run")
	case reference == "live" || reference == "staging":
		return s.runOfVersion(nil, new(client.Enum[client.VersionTag](reference)), reference+" version")
	case strings.HasPrefix(reference, "v"):
		n, err := number("version", reference)
		if err != nil {
			return 0, err
		}
		return s.runOfVersion(&n, nil, fmt.Sprint("version ", n))
	}
	n, err := number("run", reference)
	if err != nil {
		return 0, err
	}
	return s.runByNumber(&n, fmt.Sprint("run ", n))
}

// findRuns is nil for no references.
func (s *session) findRuns(references []string) (runs []int, err error) {
	for _, reference := range references {
		run, err := s.findRun(reference)
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

// findOptionalRun is nil for no reference.
func (s *session) findOptionalRun(reference string) (*int, error) {
	if reference == "" {
		return nil, nil
	}
	run, err := s.findRun(reference)
	return &run, err
}

func (s *session) runByNumber(n *int, what string) (int, error) {
	run, err := client.RunOf(client.NodeOf(client.FindRun(s.ctx, s, s.node, n)))
	if errors.Is(err, client.ErrNoRun) {
		return 0, s.lacks(what)
	}
	return client.Value(run).Number, err
}

func (s *session) runOfVersion(n *int, tag *client.VersionTag, what string) (int, error) {
	node, err := client.NodeOf(client.FindVersion(s.ctx, s, s.node, n, tag))
	switch {
	case err != nil:
		return 0, err
	case node.Version == nil:
		return 0, s.lacks(what)
	case node.Version.Run == nil:
		return 0, fmt.Errorf("that version of node %q has no completed full run", s.node)
	}
	return node.Version.Run.Number, nil
}

func (s *session) lacks(what string) error { return fmt.Errorf("node %q has no %s", s.node, what) }

// onRun is action for a command whose optional first argument refers to a run.
func onRun(cfg *connect.Options, do func(s *session, run int, args []string) error) func(*cobra.Command, []string) error {
	return action(cfg, func(s *session, args []string) error {
		run, err := s.findRun(argument(args, 0))
		if err != nil {
			return err
		}
		return do(s, run, args)
	})
}

// numbered is action for a command whose first argument is the number of a run or version.
func numbered(cfg *connect.Options, what string, do func(s *session, n int, rest []string) error) func(*cobra.Command, []string) error {
	return action(cfg, func(s *session, args []string) error {
		n, err := number(what, args[0])
		if err != nil {
			return err
		}
		return do(s, n, args[1:])
	})
}
