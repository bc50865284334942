package input

import (
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// settings are the options of one input, checked and prepared. Its parsers share them.
type settings struct {
	Options
	pattern    *regexp.Regexp
	encoding   encoding.Encoding // Nop for UTF-8
	mapping    *mapping          // nil without Map
	rowPaths   map[string]string // KeysAsRows by folded path
	valueSteps []string          // of ValuesAt
	// envelope is the top-level key that ValuesAt starts with. It is "" if that starts in a list, as "[0]" does.
	envelope   string
	scale      confidenceScale
	idOptional bool
	// merged reads a record whose type is not known. It is nil without a taxonomy.
	merged *taxonomy.Index

	patternMatched atomic.Bool
}

func newSettings(opts Options, scale confidenceScale) (*settings, error) {
	opts.Limits = opts.Limits.WithDefaults()
	s := &settings{Options: opts, scale: scale, encoding: encoding.Nop}
	if opts.Taxonomy != nil {
		s.merged = opts.Taxonomy.Merged()
	}
	s.setValuesAt()
	for from, to := range opts.Map {
		if strings.TrimSpace(from) == "" || strings.TrimSpace(to) == "" {
			return nil, fault.New(fault.BadInput, "`map` takes from=to, and %s lacks a name", reading.Quote(from+"="+to))
		}
	}
	s.mapping = newMapping(opts.Map)
	s.rowPaths = foldRowPaths(opts.KeysAsRows)
	var err error
	if opts.IDPattern != "" {
		s.pattern, err = regexp.Compile(opts.IDPattern)
		if err != nil {
			return nil, fault.New(fault.BadInput, "`idPattern` is not a regular expression: %q", err)
		}
	}
	if opts.Encoding != "" {
		s.encoding, err = htmlindex.Get(opts.Encoding)
		if err != nil {
			return nil, fault.New(fault.BadInput, "`encoding` %s is not known; examples are utf-8, windows-1252, latin1, iso-8859-2, utf-16le, shift_jis and gbk",
				reading.Quote(opts.Encoding))
		}
		if s.encoding == unicode.UTF8 {
			s.encoding = encoding.Nop
		}
	}
	return s, nil
}

func (s *settings) setValuesAt() {
	steps := record.Steps(s.ValuesAt)
	if s.ValuesAt == "values" || len(steps) == 0 {
		s.ValuesAt = ""
		return
	}
	s.valueSteps = steps
	_, err := strconv.Atoi(steps[0])
	if err != nil || !strings.HasPrefix(s.ValuesAt, "[") {
		s.envelope = steps[0]
	}
}
