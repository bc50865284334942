package input

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/input/service"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/value"
)

// serviceOutput returns what a service may have written of a record: its values, as they were before any key or list
// got a meaning here.
func (p *parser) serviceOutput(doc *document) record.View {
	values := doc.values.View()
	if isList(values) {
		return values.Member(record.RowsGroup)
	}
	text := doc.meta.Member("text")
	failure := doc.meta.Member("error")
	if !doc.bare || !text.Exists() && !failure.Exists() {
		return values
	}
	var b record.Builder
	b.BeginObject()
	b.AddMember([]byte("text"), text)
	b.AddMember([]byte("error"), failure)
	for key, member := range values.Members() {
		b.AddMember(key, member)
	}
	b.End()
	return b.Finish(nil).View()
}

// serviceRecords emits a record for each document of a service's output, or holds back what may be a part of one.
// Of the output, only values and confidences are kept.
func (p *parser) serviceRecords(doc *document, output record.View, responses []service.Response, name naming) error {
	first := responses[0]
	p.notes.Add(reading.FormRead, first.Service())
	if err := p.readRecordKeys(doc); err != nil {
		return err
	}
	r := &p.record
	if !doc.bare {
		r.Extra = p.extra(doc)
	}
	if first.Listed {
		shared := *r
		for i, response := range responses {
			*r = shared
			if err := p.identifyResponse(doc, response, len(responses) > 1, name); err != nil {
				return err
			}
			if err := p.readResponses(responses[i : i+1]); err != nil {
				return err
			}
		}
		return nil
	}
	if err := p.identifyResponse(doc, first, false, name); err != nil {
		return err
	}
	if first.Part && p.hold != nil {
		r.Values = output.Tree()
		p.hold(r)
		return nil
	}
	return p.readResponses(responses)
}

// identifyResponse completes the record's id. One that the user gave stays, unless the output has several documents.
func (p *parser) identifyResponse(doc *document, response service.Response, several bool, name naming) error {
	r := &p.record
	own := p.documentID(response.ID)
	isServiceID := doc.bare && !doc.idAsked && response.OwnsID != nil && response.OwnsID(doc.meta.Member("id").String())
	switch {
	case response.Listed && own != "" && (several || r.ID == "" || isServiceID):
		r.ID = own
	case r.ID == "" || isServiceID && !response.Listed:
		r.ID = cmp.Or(name.id, own, r.ID)
	}
	if r.ID == "" && response.Part {
		r.ID = name.ofFile
	}
	if r.ID == name.id && !name.matched && response.NameSuffix != "" && strings.HasSuffix(r.ID, response.NameSuffix) {
		r.ID = p.documentID(strings.TrimSuffix(r.ID, response.NameSuffix))
	}
	if r.ID == "" && !p.idOptional {
		return fmt.Errorf(`%w: %s output has none, so add an "id" key to it, or save each document as <id>.json in a folder`,
			errNoServiceID, response.Service())
	}
	return nil
}

// errNoServiceID differs from reading.ErrNoID, after which a record is tried as a collection of documents.
var errNoServiceID = errors.New(reading.ErrNoID.Error())

// readResponses gives the record the values of all responses for its document, and emits it.
func (p *parser) readResponses(responses []service.Response) error {
	root := p.collector.Root()
	outcome, err := service.Read(responses, root, service.Options{
		Predictions: p.Role == Predictions,
		IsText:      p.isText,
		Limits:      p.Limits,
		Notes:       p.notes,
	})
	if err != nil {
		return err
	}
	if outcome.Failure != "" && p.Role == Annotations {
		return errors.New("it cannot serve as annotations: " + outcome.Failure)
	}
	r := &p.record
	if !strings.Contains(r.Error, outcome.Failure) {
		r.Error = strings.TrimSuffix(outcome.Failure+": "+r.Error, ": ")
	}
	if p.Role == Annotations {
		r.Text = cmp.Or(r.Text, outcome.Text)
	}
	w := record.SlotWriter{Builder: &record.Builder{}, MaxDepth: p.Limits.MaxDepth}
	w.Object(root)
	if w.TooDeep {
		return p.Limits.DepthError()
	}
	r.Values = w.Finish(nil)
	r.Confidence = nil
	if p.collector.HasConfidences() && p.Role == Predictions {
		w.Confidences = true
		w.Object(root)
		r.Confidence = w.Finish(nil)
	}
	if outcome.Unannotated {
		r.Values = nil
		r.Given = record.ValuesLeftOut
	}
	p.reshape(&document{})
	p.emitRecord()
	return nil
}

// isText reports whether the taxonomy makes text of the field that a service has at a path.
func (p *parser) isText(path string) bool {
	mapped, _ := p.mapping.path(path)
	field := p.fieldAt(mapped)
	return field != nil && field.Type == value.Text && !field.Untyped
}
