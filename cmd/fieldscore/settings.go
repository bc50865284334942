package main

import (
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// running is the command whose flags the server's messages are put in terms of.
var running *cobra.Command

var capital = regexp.MustCompile(`[A-Z]`)

// inFlags rewrites the settings that a message names as flags: the running command's, or else those of serve.
func inFlags(message string) string {
	if running == nil {
		return message
	}
	serve, _, _ := running.Root().Find([]string{"serve"})
	return fault.Reword(message, func(setting string) string {
		setting, ofAnnotations := strings.CutPrefix(setting, "annotations.")
		name := strings.ToLower(capital.ReplaceAllString(setting, "-$0"))
		if ofAnnotations && running.Flag(truthPrefix+name) != nil {
			name = truthPrefix + name
		}
		if setting == "predictedOnly" {
			name = "subset"
		}
		if running.Flag(name) == nil && serve.Flag(name) == nil {
			return ""
		}
		return "--" + name
	})
}
