package extractor

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// plain posts the document and the definition, and takes a prediction record back.
type plain struct {
	extractor *Extractor
	perTaxonomy[*definition]
}

type definition struct {
	json json.RawMessage
	// renamed is nil unless the prompt and the schema have a key that is not a name.
	renamed members
}

func newPlain(e *Extractor, job Job) protocol {
	settings := job.Settings
	if settings == nil {
		settings = object{}
	}
	p := &plain{extractor: e}
	p.build = func(ix *taxonomy.Index) (*definition, error) {
		text, err := json.Marshal(object{
			"model": job.Model, "settings": settings, "taxonomy": ix.Taxonomy, "prompt": prompt(job.Prompt, ix), "schema": schema(ix),
		})
		if err != nil {
			return nil, fault.New(fault.BadInput, "the model's settings are not JSON: %v", err)
		}
		d := &definition{json: text}
		if slices.ContainsFunc(ix.FieldPaths(), func(path string) bool { return strings.ContainsFunc(path, needsEscape) }) {
			d.renamed = membersOf(&ix.Taxonomy.Group)
		}
		return d, nil
	}
	return p
}

func (p *plain) request(_ context.Context, doc Document, file *sourceFile) ([]byte, error) {
	definition, err := p.get(doc.Taxonomy)
	if err != nil {
		return nil, err
	}
	type document struct {
		ID     string      `json:"id"`
		Text   string      `json:"text,omitempty"`
		URI    string      `json:"uri,omitempty"`
		Source *sourceFile `json:"source,omitempty"`
	}
	return json.Marshal(struct {
		Document   document        `json:"document"`
		Definition json.RawMessage `json:"definition"`
	}{document{doc.ID, doc.Text, doc.URI, file}, definition.json})
}

func (p *plain) answer(doc Document, response *response) (*record.Record, *failure) {
	body := strings.TrimSpace(response.body)
	reported, found := errorIn(body)
	switch {
	case body == "":
		return nil, &failure{kind: transient, cause: "the response is empty"}
	case body[0] == '<':
		return nil, &failure{kind: rejected, cause: "the endpoint answered with HTML or XML, not with a prediction record; check the extractor's `url`"}
	case found && (reported.status() != 0 || ofTheRate.MatchString(reported.words())):
		// Any other error is the service's own report of a failed extraction.
		return nil, p.extractor.failureOf(response, reported)
	}
	prediction, err := input.ParseRecord([]byte(body), input.Options{Role: input.Predictions, Name: "the answer", Taxonomy: doc.Taxonomy})
	if err != nil {
		return &record.Record{Error: "invalid answer: " + err.Error()}, nil //nolint:nilerr // the document fails, and the run goes on
	}
	if prediction.ID != "" && prediction.ID != doc.ID {
		return &record.Record{Error: fmt.Sprintf("invalid answer: it is for the document %q", prediction.ID)}, nil
	}
	if definition, _ := p.get(doc.Taxonomy); definition.renamed != nil {
		prediction.Values = definition.renamed.restore(prediction.Values)
		prediction.Confidence = definition.renamed.restore(prediction.Confidence)
	}
	return prediction, nil
}
