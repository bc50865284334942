package extractor

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// plain posts the document and the definition, and takes a prediction record back.
type plain struct {
	taxonomy   *taxonomy.Index
	definition json.RawMessage
}

func newPlain(job Job) (protocol, error) {
	settings := job.Settings
	if settings == nil {
		settings = map[string]any{}
	}
	definition, err := json.Marshal(map[string]any{
		"model": job.Model, "settings": settings, "taxonomy": job.Taxonomy.Taxonomy,
		"prompt": prompt(job.Taxonomy), "schema": schema(job.Taxonomy),
	})
	if err != nil {
		return nil, fault.New(fault.BadInput, "the model's settings are not JSON: %v", err)
	}
	return &plain{taxonomy: job.Taxonomy, definition: definition}, nil
}

func (p *plain) request(doc *record.Record, file *sourceFile) ([]byte, error) {
	type document struct {
		ID     string      `json:"id"`
		Text   string      `json:"text,omitempty"`
		URI    string      `json:"uri,omitempty"`
		Source *sourceFile `json:"source,omitempty"`
	}
	return json.Marshal(struct {
		Document   document        `json:"document"`
		Definition json.RawMessage `json:"definition"`
	}{document{doc.ID, doc.Text, doc.URI, file}, p.definition})
}

func (p *plain) answer(doc *record.Record, body string) (*record.Record, error) {
	if strings.HasPrefix(strings.TrimSpace(body), "<") {
		return nil, errors.New("the endpoint answered with HTML or XML, not with a prediction record; check the extractor's url")
	}
	prediction, err := input.ParseRecord([]byte(body), input.Options{Role: input.Predictions, Name: "the answer", Taxonomy: p.taxonomy})
	if err != nil {
		return &record.Record{Error: "invalid answer: " + err.Error()}, nil //nolint:nilerr // the document fails, and the run goes on
	}
	if prediction.ID != "" && prediction.ID != doc.ID {
		return &record.Record{Error: fmt.Sprintf("invalid answer: it is for the document %q", prediction.ID)}, nil
	}
	return prediction, nil
}
