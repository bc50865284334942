package fault

import (
	"regexp"
	"strings"
)

// A message names a setting in backquotes, as the API or the config file has it: `idKey`, `maxFields`.
// Users' text stands in double quotes, and is never taken for one.
var settingOrText = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|`[a-z][A-Za-z.]*`")

// Reword returns a message with each setting as an interface calls it. Where call returns "", the setting stays.
func Reword(message string, call func(setting string) string) string {
	return settingOrText.ReplaceAllStringFunc(message, func(match string) string {
		if match[0] != '`' {
			return match
		}
		if name := call(strings.Trim(match, "`")); name != "" {
			return name
		}
		return match
	})
}
