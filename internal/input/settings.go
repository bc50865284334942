package input

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// settings are the options of one input, checked and prepared. Its parsers share them.
type settings struct {
	Options
	pattern       *regexp.Regexp
	encoding      encoding.Encoding // Nop for UTF-8
	mapping       mapping
	envelope      string // the top-level key that ValuesAt starts with
	envelopeDepth int
	idOptional    bool

	fields struct {
		sync.Mutex
		paths map[string]bool
	}
}

func newSettings(opts Options) (*settings, error) {
	opts.Limits = opts.Limits.WithDefaults()
	if opts.ValuesAt == "values" {
		opts.ValuesAt = ""
	}
	s := &settings{Options: opts, encoding: encoding.Nop, mapping: newMapping(opts.Map)}
	s.fields.paths = map[string]bool{}
	if opts.ValuesAt != "" {
		steps := strings.Split(indexBrackets.Replace(opts.ValuesAt), ".")
		s.envelope, s.envelopeDepth = steps[0], len(steps)
	}
	for from, to := range opts.Map {
		if strings.TrimSpace(from) == "" || strings.TrimSpace(to) == "" {
			return nil, fault.New(fault.BadInput, "--map %s lacks a name: it takes from=to", quote(from+"="+to))
		}
	}
	var err error
	if opts.IDPattern != "" {
		if s.pattern, err = regexp.Compile(opts.IDPattern); err != nil {
			return nil, fault.New(fault.BadInput, "--id-pattern is not a regular expression: %v", err)
		}
	}
	if opts.Encoding != "" {
		if s.encoding, err = htmlindex.Get(opts.Encoding); err != nil {
			return nil, fault.New(fault.BadInput, "--encoding %s is not known; examples are utf-8, windows-1252, latin1, iso-8859-2, utf-16le, shift_jis and gbk", quote(opts.Encoding))
		}
		if s.encoding == unicode.UTF8 {
			s.encoding = encoding.Nop
		}
	}
	return s, nil
}

// hasField reports whether the taxonomy has a field or group at this path.
func (s *settings) hasField(path string) bool {
	return s.Taxonomy != nil && (s.Taxonomy.FieldAt(path) != nil || s.Taxonomy.GroupAt(path) != nil)
}

// topic is a kind of thing that a reader noticed. Those that users are told of are a sentence with a place for a list.
type topic string

const (
	formRead     topic = "form"
	valuesFound  topic = "values found"
	valuesAbsent topic = "values absent"
	nameMapped   topic = "mapped"

	keysTaken      topic = `In records with no "values" key, these keys describe the document and are not scored: %s. A taxonomy that has such a field makes it one.`
	idOverruled    topic = `These documents have the id of their file's name, not that of their "id" key: %s. --id-key id takes the key.`
	mapUnused      topic = "These names of --map are not in the input: %s."
	placeUnused    topic = "No annotation has anything at %s, so the values were read from their usual place."
	filesIgnored   topic = "These files are neither a document nor the source of one, and were left out: %s."
	sourcesAlone   topic = "These source files have no annotations, and were added as documents to annotate: %s."
	columnsIgnored topic = "These columns were left out, having no heading or no meaning in this form: %s."
	sheetsIgnored  topic = "These sheets were left out: %s."
	keysIgnored    topic = "These keys beside the list of records were left out: %s."
	dayNumbers     topic = "These columns seem to hold dates as a spreadsheet counts them, 45366 for 2024-03-15, and were read as numbers: %s. A taxonomy that gives them the type date reads them as dates."
	totalsIgnored  topic = "These lines of totals were left out: %s."
	linesIgnored   topic = "These lines above the header were left out: %s."
)

// notes has the names that each topic concerns.
type notes map[topic]map[string]bool

func (n notes) add(t topic, name string) {
	if n[t] == nil {
		n[t] = map[string]bool{}
	}
	const most = 100_000
	if !n[t][name] && len(n[t]) < most {
		n[t][name] = true
	}
}

func (n notes) merge(other notes) {
	for t, names := range other {
		for name := range names {
			n.add(t, name)
		}
	}
}

func (n notes) names(t topic) []string { return slices.Sorted(maps.Keys(n[t])) }

func (n notes) sentences() []string {
	var sentences []string
	for _, t := range slices.Sorted(maps.Keys(n)) {
		if strings.Contains(string(t), "%s") {
			sentences = append(sentences, fmt.Sprintf(string(t), list(n.names(t))))
		}
	}
	return sentences
}

// list quotes the first few names and counts the rest.
func list(names []string) string {
	const shown = 10
	var quoted []string
	for _, name := range names[:min(len(names), shown)] {
		quoted = append(quoted, quote(name))
	}
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-shown)
	}
	return strings.Join(quoted, ", ")
}
