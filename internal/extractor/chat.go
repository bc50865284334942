package extractor

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

const chatPath = "/chat/completions"

// The values of Config.ResponseFormat.
const (
	formatSchema = "schema"
	formatJSON   = "json"
	formatNone   = "none"
)

const withoutSchema = "; the extractor's `responseFormat` can be json or none instead"

// tuningSettings are what a definition may pass on. It is a list of what is allowed, because gateways take further
// parameters that replace the prompt or send the request, with its key, to another address.
var tuningSettings = []string{
	"frequency_penalty", "logit_bias", "max_completion_tokens", "max_tokens", "min_p", "presence_penalty", "reasoning_effort",
	"repetition_penalty", "seed", "stop", "temperature", "top_k", "top_p", "verbosity",
}

// reservedSettings make up the request itself, so not even the operator can allow them.
var reservedSettings = []string{"model", "messages", "response_format", "stream"}

func isReserved(name string) bool { return slices.Contains(reservedSettings, strings.ToLower(name)) }

// chat speaks OpenAI's chat completions.
type chat struct {
	extractor *Extractor
	perTaxonomy[*question]

	sentPDF func(PDFForm)
	// formMu is held while the form is being found out.
	formMu  sync.Mutex
	form    PDFForm
	formErr error
}

// question is all of a request but its document.
type question struct {
	prompt     string
	parameters object
	members    members
}

type object = map[string]any

func newChat(e *Extractor, job Job) (protocol, error) {
	if job.Model == "" {
		return nil, fault.New(fault.BadInput, "extractor %q has no model of its own, so the node's model configuration must name one", e.Name())
	}
	allowed := slices.Concat(tuningSettings, e.config.AllowSettings)
	for _, name := range slices.Sorted(maps.Keys(job.Settings)) {
		if !slices.Contains(allowed, name) {
			hint := cmp.Or(fault.DidYouMean(name, allowed), "; it takes "+strings.Join(allowed, ", "))
			return nil, fault.New(fault.BadInput, "extractor %q does not take the setting %q%s", e.Name(), name, hint)
		}
	}
	c := &chat{extractor: e, form: cmp.Or(job.PDF, e.config.PDF), sentPDF: job.SentPDF}
	c.build = func(ix *taxonomy.Index) (*question, error) {
		parameters := object{"model": job.Model}
		maps.Copy(parameters, job.Settings)
		switch e.config.ResponseFormat {
		case formatSchema:
			if limit := pastLimit(ix); limit != "" {
				return nil, fault.New(fault.LimitExceeded, "extractor %q sends a strict schema, and the taxonomy is too large for one: %s%s", e.Name(), limit, withoutSchema)
			}
			parameters["response_format"] = object{
				"type":        "json_schema",
				"json_schema": object{"name": "extraction", "strict": true, "schema": schema(ix)},
			}
		case formatJSON:
			parameters["response_format"] = object{"type": "json_object"}
		}
		template := job.Prompt
		if ix == sampleTaxonomy {
			template = DefaultPrompt
		}
		return &question{prompt: prompt(template, ix), parameters: parameters, members: membersOf(&ix.Taxonomy.Group)}, nil
	}
	return c, nil
}

func (c *chat) request(ctx context.Context, doc Document, file *sourceFile) ([]byte, error) {
	if err := c.check(doc.Taxonomy); err != nil {
		return nil, err
	}
	var form PDFForm
	if file != nil && (file.MediaType == pdfType || file.MediaType == tiffType && doc.Text != "") {
		var err error
		form, err = c.pdfForm(ctx)
		if err != nil {
			return nil, err
		}
	}
	return c.requestIn(ctx, form, doc, file)
}

func (c *chat) requestIn(ctx context.Context, form PDFForm, doc Document, file *sourceFile) ([]byte, error) {
	q, err := c.get(doc.Taxonomy)
	if err != nil {
		return nil, err
	}
	content, err := userContent(ctx, form, doc, file)
	if fault.Is(err, fault.BadInput) || fault.Is(err, fault.LimitExceeded) {
		return nil, &failure{kind: unsendable, cause: err.Error()}
	}
	if err != nil {
		return nil, err
	}
	request := maps.Clone(q.parameters)
	request["messages"] = []object{{"role": "system", "content": q.prompt}, {"role": "user", "content": content}}
	return json.Marshal(request)
}
