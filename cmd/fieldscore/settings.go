package main

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// wording puts the settings that a message names in terms of flags.
type wording struct {
	cmd *cobra.Command
	// served is set when the server was started by `fieldscore serve`, so that the command's own limits do not count.
	served bool
}

func (w wording) reword(message string) string {
	return fault.Reword(settingWithValues.ReplaceAllStringFunc(message, w.flagWithValues), w.flag)
}

const quotedText = `"(?:[^"\\]|\\.)*"`

var (
	// settingWithValues matches advice such as `map`: "a=b", "c=d"; and users' text, which is never taken for that.
	settingWithValues = regexp.MustCompile(quotedText + "|`[a-z][A-Za-z.]*`: " + quotedText + "(?:, " + quotedText + ")*;?")
	quotedValue       = regexp.MustCompile(quotedText)
	plainWord         = regexp.MustCompile(`^[\w./-][\w.=/-]*$`)
)

// flagWithValues turns a match of settingWithValues into flags to paste, if the command has them.
func (w wording) flagWithValues(match string) string {
	setting, values, _ := strings.Cut(strings.TrimPrefix(match, "`"), "`")
	flag := flagFor(w.cmd, setting)
	if match[0] != '`' || flag == "" {
		return match
	}
	var texts []string
	for _, quoted := range quotedValue.FindAllString(values, -1) {
		text, _ := strconv.Unquote(quoted)
		texts = append(texts, text)
	}
	return withValues(flag, texts)
}

// withValues repeats a flag for each value, quoted for a shell.
func withValues(flag string, values []string) string {
	var words []string
	for _, value := range values {
		if !plainWord.MatchString(value) {
			value = "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
		}
		words = append(words, flag, value)
	}
	return strings.Join(words, " ")
}

// flag returns the command's own flag for a setting, or else another command with its flag, or else "".
func (w wording) flag(setting string) string {
	find := func(path ...string) *cobra.Command {
		cmd, _, _ := w.cmd.Root().Find(path)
		return cmd
	}
	serve := find("serve")
	isServers := flagFor(serve, setting) != "" && w.cmd.Root().Flag(setting) == nil
	if own := flagFor(w.cmd, setting); own != "" && (!isServers || !w.served) {
		return own
	}
	others := []*cobra.Command{serve}
	if w.cmd.Name() != "query" { // whoever writes GraphQL sets the API's own names
		others = append(others, find("eval"), find("dataset", "add"), find("breakdown"), find("runs", "start"), find("dataset", "undo"))
	}
	for _, other := range others {
		if flag := flagFor(other, setting); flag != "" {
			return "'" + other.CommandPath() + " " + flag + "'"
		}
	}
	return ""
}

// flagNames are those that are not just their setting with dashes.
var flagNames = map[string]string{
	"annotations":    "truth",
	"delete":         "yes",
	"orderBy":        "sort",
	"predictedOnly":  "subset",
	"allowedHosts":   "allowed-host",
	"allowedOrigins": "allowed-origin",
}

var capital = regexp.MustCompile(`[A-Z]`)

func flagName(setting string) string {
	return cmp.Or(flagNames[setting], strings.ToLower(capital.ReplaceAllString(setting, "-$0")))
}

// flagFor returns a command's flag for a setting, or "" if it has none.
func flagFor(cmd *cobra.Command, setting string) string {
	setting, ofAnnotations := strings.CutPrefix(setting, "annotations.")
	name := flagName(setting)
	switch {
	case ofAnnotations && cmd.Flag(truthPrefix+name) != nil:
		return "--" + truthPrefix + name
	case cmd.Flag(name) != nil:
		return "--" + name
	}
	return ""
}
