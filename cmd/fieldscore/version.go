package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/connect"
)

func init() { register("", versionCommand) }

func versionCommand(*connect.Options) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the program's version",
		Args:  arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			stdout.Printf("fieldscore %s", buildVersion())
			return nil
		},
	}
}

// buildVersion is the tag or commit that the Go tool recorded, with the platform.
func buildVersion() string {
	version := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		version = info.Main.Version
	}
	return fmt.Sprintf("%s (%s, %s/%s)", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
