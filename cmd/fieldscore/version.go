package main

import (
	"cmp"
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

// release is set by the linker in the build of a release.
var release string

// buildVersion is the release, or else the tag or commit that the Go tool recorded, with the platform.
func buildVersion() string {
	recorded := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		recorded = info.Main.Version
	}
	return fmt.Sprintf("%s (%s, %s/%s)", cmp.Or(release, recorded, "(devel)"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
