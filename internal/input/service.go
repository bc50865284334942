package input

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// service is an extraction service whose output is recognised by its shape. Keys are matched loosely, which
// covers both the REST API's spelling and the snake_case of Python SDKs.
type service struct {
	name string
	keys []string // its output has one of these somewhere
	// find returns the result for each document in output, or nil if it is not this service's.
	find func(output view) []result
	read func(p *parser, result view, root *draft) error
}

// result is a service's output for one document.
type result struct {
	view
	id      string // the service's own
	listed  bool   // it is one of a list, so the file's name is not its id
	failure string
}

var services = []service{azure, documentAI, textract, uiPathResults, uiPathPredictions}

func isServiceKey(key []byte) bool {
	for i := range services {
		if slices.ContainsFunc(services[i].keys, func(name string) bool { return sameName(key, name) }) {
			return true
		}
	}
	return false
}

func recognise(output view) (*service, []result) {
	for i := range services {
		if results := services[i].find(output); results != nil {
			return &services[i], results
		}
	}
	return nil, nil
}

// serviceRecords emits a record for each result. Of the output, only values and confidences are kept.
func (p *parser) serviceRecords(doc *document, placed view, s *service, results []result, name naming) error {
	p.notes.add(formRead, s.name)
	r := &p.record
	extra, err := p.recordKeys(doc, nil)
	if err != nil {
		return err
	}
	if !doc.bare {
		r.Extra = p.extra(doc, placed, extra)
	}
	shared := *r
	for _, res := range results {
		switch *r = shared; {
		case res.listed && (len(results) > 1 || r.ID == ""):
			r.ID = NormalizeID(res.id)
		case r.ID == "":
			r.ID = cmp.Or(name.id, NormalizeID(res.id))
		}
		if r.ID == "" && !p.idOptional {
			return errors.New(`the id is missing: ` + s.name + ` output has none, so add an "id" key to it, or save each document as <id>.json in a folder`)
		}
		root := p.drafts.root()
		if err := s.read(p, res.view, root); err != nil {
			return err
		}
		if res.failure != "" && p.Role == Annotations {
			return errors.New("the extraction failed, so it cannot serve as annotations: " + res.failure)
		}
		var values, confidence record.Builder
		w := draftWriter{Builder: &values, maxDepth: p.Limits.MaxDepth}
		if w.object(root); w.err != nil {
			return p.Limits.depthError()
		}
		r.Values, r.Confidence = values.Finish(nil), nil
		if res.failure != "" {
			r.Error = strings.TrimSuffix(res.failure+": "+r.Error, ": ")
		}
		if p.drafts.confident && p.Role == Predictions {
			w.Builder, w.confidences = &confidence, true
			w.object(root)
			r.Confidence = confidence.Finish(nil)
		}
		if err := p.finish(); err != nil {
			return err
		}
	}
	return nil
}

// scalarOf returns a scalar as it stands; anything else is blank.
func scalarOf(v view) scalar { return scalar{v.Kind(), v.Text()} }

// confidenceOf reads a confidence from 0 to 1. Services write -1 or nothing where they have none.
func confidenceOf(v view) float64 {
	if c, isNumber := numberOf(v); isNumber && c >= 0 && c <= 1 {
		return c
	}
	return noConfidence
}

// choose picks between a value as the service normalized it and as the document has it. The former is free of the
// document's locale; but a text field is compared letter by letter with what an annotator read.
func (p *parser) choose(path string, normalized, written scalar) scalar {
	if normalized.blank() {
		return written
	}
	if r, mapped := p.mapping[taxonomy.Fold(path)]; mapped {
		path = r.to
	}
	if f := p.fieldAt(path); f != nil && f.Type == value.Text && !f.Untyped && !written.blank() {
		return written
	}
	return normalized
}

// amount writes a number that has a decimal point, with its unit, so that no decimalSeparator reads it otherwise.
func amount(number []byte, unit string) scalar {
	if point := bytes.IndexByte(number, '.'); point >= 0 && len(number)-point == len(".000") {
		number = append(slices.Clip(number), '0')
	}
	if len(number) == 0 {
		return scalar{}
	}
	return textValue(strings.TrimSpace(string(number) + " " + unit))
}

// label returns the caption that a document gives a value, as the name of a field.
func label(caption view) string {
	return strings.Join(strings.Fields(strings.TrimRight(strings.ReplaceAll(caption.text(), ".", " "), ": \n")), " ")
}
