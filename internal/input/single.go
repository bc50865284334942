package input

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

// ParseRecord reads one JSON record, whose id is optional.
func ParseRecord(data []byte, opts Options) (*record.Record, error) {
	data = bytes.TrimPrefix(data, []byte(reading.ByteOrderMark))
	s, err := newSettings(opts, scaleUnknown)
	if err != nil {
		return nil, err
	}
	s.idOptional = true
	p := newParser(s)
	r, err := p.parseOne(data)
	if err == nil && p.confidences.mixed() {
		s.scale = p.confidences.scale()
		r, err = p.parseOne(data)
	}
	if err != nil {
		return nil, reading.Report(located(reading.Place{File: opts.Name}, data, err))
	}
	return r, nil
}

func (p *parser) parseOne(data []byte) (*record.Record, error) {
	if int64(len(data)) > p.Limits.MaxDocumentBytes {
		return nil, p.Limits.DocumentError()
	}
	if !utf8.Valid(data) {
		return nil, errors.New("the record is not valid UTF-8")
	}
	var records []record.Record
	p.emit = func(r *record.Record) { records = append(records, *r) }
	if err := p.parse(data, naming{whole: jx.Raw(data).Type() == jx.Array}); err != nil {
		return nil, err
	}
	if len(records) != 1 {
		return nil, fmt.Errorf("one document was expected, and there are %d", len(records))
	}
	return &records[0], nil
}
