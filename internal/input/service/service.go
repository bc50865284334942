// Package service reads the output of extraction services and labelling tools, which it recognises by its shape.
// Keys are matched loosely, which covers both a REST API's spelling and the snake_case of Python SDKs.
package service

import (
	"fmt"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

// service is one form of output.
type service struct {
	name string
	keys []string // its output has one of these somewhere
	// find returns the responses in output, or nil if it is not this service's.
	find func(output record.View) []Response
	// read adds the values of a document, all of whose responses it gets.
	read func(r *reader, responses []record.View, root *record.Slot)
	// alone says that a list of such outputs is the rows of a table, and not the pages of a document.
	alone bool
}

var services = []*service{
	documentIntelligence, contentUnderstanding, azureLabels, azureFields,
	documentAI, textract, bedrock, uiPathResults, uiPathPredictions, labelStudio, donut,
}

var serviceKeys = func() map[string]bool {
	keys := map[string]bool{}
	for _, s := range services {
		for _, key := range s.keys {
			keys[string(record.AppendLoose(nil, []byte(key)))] = true
		}
	}
	return keys
}()

// IsKey reports whether a document that has this key somewhere may be a service's output.
func IsKey(key []byte) bool {
	var space [64]byte
	return serviceKeys[string(record.AppendLoose(space[:0], key))]
}

// Response is a service's output for one document, or for a part of one.
type Response struct {
	// ID is what the output calls the document, or "".
	ID string
	// Listed says that the output can hold many documents, so the name of its file is not this one's id.
	Listed bool
	// Part says that the rest of the document may be in another file or record.
	Part bool
	// OwnsID reports whether the key "id" of the output is the service's own, and so no id of a document. It may be nil.
	OwnsID func(id string) bool
	// NameSuffix is what the service adds to a document's name to name its file, before the extension.
	NameSuffix string

	service *service
	view    record.View
	failure string
}

// Service returns the name of the service.
func (r Response) Service() string { return r.service.name }

// Find returns the responses in a service's output or in a list of such outputs, and nil for anything else.
func Find(output record.View) []Response {
	if !output.Is(record.Array) {
		return find(output)
	}
	var all []Response
	for i, item := range output.Items() {
		found := find(item)
		switch {
		case i == 0 && (found == nil || found[0].service.alone):
			return nil
		case i > 0 && (found == nil || found[0].service != all[0].service):
			all[0].failure = fmt.Sprintf("item %d of the list is not a response of %s, as the first is", i+1, all[0].Service())
			return all
		}
		all = append(all, found...)
	}
	return all
}

func find(output record.View) []Response {
	for _, s := range services {
		found := s.find(output)
		for i := range found {
			found[i].service = s
		}
		if found != nil {
			return found
		}
	}
	return nil
}

// Options say how to read responses.
type Options struct {
	// Predictions chooses among what a labelling tool holds.
	Predictions bool
	// IsText reports whether the taxonomy makes text of the field at a path.
	IsText func(path string) bool
	Limits reading.Limits
	Notes  reading.Notes
}

// Outcome is what responses say about their document, besides its values.
type Outcome struct {
	// Failure is why the extraction failed or is incomplete, or "".
	Failure string
	// Unannotated says that a labelling tool has no annotation of the document.
	Unannotated bool
	// Text is the document's, where a labelling tool has it.
	Text string
}

// Read adds to root the values of the responses for one document.
func Read(responses []Response, root *record.Slot, opts Options) (Outcome, error) {
	r := &reader{Options: opts, added: map[valueKey]addedValue{}, firstQualifier: map[valueKey]string{}}
	first := responses[0]
	views := make([]record.View, len(responses))
	for i, response := range responses {
		if response.service != first.service {
			return Outcome{}, fmt.Errorf("the id is a duplicate: it has responses of both %s and %s", first.Service(), response.Service())
		}
		r.fail(response.failure)
		views[i] = response.view
	}
	first.service.read(r, views, root)
	return r.Outcome, r.err
}
