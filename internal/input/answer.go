package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/record"
)

// ParseRecord reads one JSON record, whose id is optional.
func ParseRecord(data []byte, opts Options) (*record.Record, error) {
	s, err := newSettings(opts)
	if err != nil {
		return nil, err
	}
	s.idOptional = true
	var records []record.Record
	p := newParser(s)
	p.emit = func(r *record.Record) { records = append(records, *r) }
	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	switch {
	case int64(len(data)) > s.Limits.MaxDocumentBytes:
		err = s.Limits.documentError()
	case !utf8.Valid(data):
		err = errors.New("the record is not valid UTF-8")
	default:
		err = p.parse(data, naming{whole: jx.Raw(data).Type() == jx.Array})
	}
	if err == nil && len(records) != 1 {
		err = fmt.Errorf("one document was expected, and there are %d", len(records))
	}
	if err != nil {
		return nil, report(located(place{file: opts.Name}, data, err))
	}
	return &records[0], nil
}

// ParseAnswer reads a model's answer: a JSON object or list of rows, inside a Markdown fence or not.
// The result is an object.
func ParseAnswer(text string) (record.Tree, error) {
	if !utf8.ValidString(text) {
		return nil, fault.New(fault.BadInput, "the answer is not valid UTF-8")
	}
	p := newParser(&settings{Options: Options{Limits: Limits{}.WithDefaults()}})
	tree, err := p.answer([]byte(text))
	if err != nil {
		return nil, report(err)
	}
	return tree, nil
}

var fence = []byte("```")

func (p *parser) answer(text []byte) (record.Tree, error) {
	text = bytes.TrimSpace(text)
	if len(text) == 0 {
		return nil, errors.New("the answer is empty")
	}
	tree, err := p.answerJSON(text, nil)
	// The first fence that holds JSON is the answer; a model may put others around it.
	for rest := text; err != nil && !isLimit(err); {
		_, after, found := bytes.Cut(rest, fence)
		if !found {
			break
		}
		rest = after
		if body := bytes.TrimSpace(bytes.TrimLeft(after, " jsonJSON5cl")); bytes.IndexAny(body[:min(1, len(body))], "{[") == 0 {
			if tree, err = p.answerJSON(body, fence); errors.Is(err, io.ErrUnexpectedEOF) {
				break
			}
		}
	}
	if err != nil {
		return nil, err
	}
	if tree.Root().Kind() == record.Array {
		return asRows(tree), nil
	}
	return tree, nil
}

// answerJSON packs the object or list that text starts with. Only the closing fence, if any, may follow it.
func (p *parser) answerJSON(text, closing []byte) (record.Tree, error) {
	p.json.ResetBytes(text)
	if kind := p.json.Next(); kind != jx.Object && kind != jx.Array {
		return nil, fmt.Errorf("the answer is not a JSON object or list: it starts with %s", quote(string(text[:min(len(text), 200)])))
	}
	raw, err := p.json.Raw()
	if rest := bytes.TrimSpace(text[len(raw):]); err != nil || len(rest) > 0 && (closing == nil || !bytes.HasPrefix(rest, closing)) {
		return nil, fmt.Errorf("the answer is %w", syntaxError(text))
	}
	p.json.ResetBytes(raw)
	if p.aux.JSON(&p.json, p.Limits.MaxDepth) != nil {
		p.aux.Reset()
		return nil, p.Limits.depthError()
	}
	return p.aux.Finish(nil), nil
}
