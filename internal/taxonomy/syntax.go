package taxonomy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxSearchedBytes is the size of the largest file that is parsed again and again to find a mistake.
const maxSearchedBytes = 4 << 20

var yamlErrorPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// findSyntaxError returns the line of a mistake in YAML, or 0, and what the mistake is. The parser names the line
// near which the enclosing block starts. The mistake is on the line that ends the shortest text with the same error.
func findSyntaxError(data []byte, err error) (line int, problem string) {
	if len(data) > maxSearchedBytes {
		return 0, strings.TrimPrefix(err.Error(), "yaml: ")
	}
	// The parser names no block that starts on its first line, so that one is left empty.
	lines := bytes.SplitAfter(append([]byte("\n"), data...), []byte("\n"))
	errorUpTo := func(last int) string { return syntaxError(bytes.Join(lines[:last+1], nil)) }
	firstWith := func(message string, last int) int {
		return sort.Search(last, func(i int) bool { return errorUpTo(i) == message })
	}
	problem = errorUpTo(len(lines) - 1)
	line = firstWith(problem, len(lines)-1)
	// A quote that is left open ends at the next one, and only what follows that is an error.
	const openQuote = "found unexpected end of stream"
	if before := errorUpTo(line - 1); strings.HasSuffix(before, openQuote) {
		problem = before
		line = firstWith(problem, line-1)
	}
	return line, strings.Replace(yamlErrorPrefix.ReplaceAllString(problem, ""), openQuote, "a quote is not closed", 1)
}

// syntaxError returns the parser's message for a text, or "" if it is valid.
func syntaxError(data []byte) string {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		err := decoder.Decode(new(yaml.Node))
		if errors.Is(err, io.EOF) {
			return ""
		}
		if err != nil {
			return err.Error()
		}
	}
}

// yamlHint names what a paste or an editor leaves in a file, which YAML's own errors do not.
func yamlHint(data []byte) string {
	for i, line := range strings.Split(string(data), "\n") {
		switch line = strings.TrimLeft(line, " "); {
		case strings.HasPrefix(line, "\t"):
			return fmt.Sprintf("; line %d is indented with a tab, and YAML takes only spaces", i+1)
		case strings.HasPrefix(line, "```"):
			return fmt.Sprintf("; remove the Markdown fence on line %d", i+1)
		case strings.Contains(line, "\u00a0"):
			return fmt.Sprintf("; line %d has a no-break space, which YAML does not take for a space", i+1)
		}
	}
	return ""
}
