package extractor

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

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

var (
	imageTypes      = []string{"image/png", "image/jpeg", "image/webp", "image/gif"}
	imageExtensions = []string{".png", ".jpg", ".jpeg", ".webp", ".gif"}
)

// chat speaks OpenAI's chat completions.
type chat struct {
	extractor *Extractor
	perTaxonomy[*question]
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
	c := &chat{extractor: e}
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
		return &question{prompt: prompt(ix), parameters: parameters, members: membersOf(&ix.Taxonomy.Group)}, nil
	}
	return c, nil
}

func (c *chat) request(_ context.Context, doc Document, file *sourceFile) ([]byte, error) {
	q, err := c.get(doc.Taxonomy)
	if err != nil {
		return nil, err
	}
	content, err := userContent(doc, file)
	if err != nil {
		return nil, &failure{kind: unsendable, cause: err.Error()}
	}
	request := maps.Clone(q.parameters)
	request["messages"] = []object{{"role": "system", "content": q.prompt}, {"role": "user", "content": content}}
	return json.Marshal(request)
}

// userContent is the document as a message: a plain string where it is all text, which every server takes.
func userContent(doc Document, file *sourceFile) (any, error) {
	text := doc.Text
	var attachment object
	switch {
	case file == nil:
		if text == "" && isImageLink(doc.URI) {
			attachment = imagePart(doc.URI)
		}
	case file.MediaType == "application/pdf":
		attachment = object{"type": "file", "file": object{"filename": "document.pdf", "file_data": file.dataURL()}}
	case slices.Contains(imageTypes, file.MediaType):
		attachment = imagePart(file.dataURL())
	case text != "":
		// The text stands in for a file that cannot be attached.
	case strings.HasPrefix(file.MediaType, "image/") || !utf8.Valid(file.Data):
		return nil, fmt.Errorf("a chat endpoint takes PDF, PNG, JPEG, WebP, GIF or UTF-8 text, and the source file %q (%s) is none of them",
			file.Name, file.MediaType)
	default:
		text = string(file.Data)
	}
	switch {
	case attachment != nil && text != "":
		return []object{attachment, {"type": "text", "text": text}}, nil
	case attachment != nil:
		return []object{attachment}, nil
	case text != "":
		return text, nil
	case doc.URI != "":
		return nil, errors.New("the document has only a uri, and a chat endpoint follows links to images only; attach its source file or give its text")
	}
	return nil, errors.New("the document has no text and no source file to extract from")
}

func imagePart(link string) object {
	return object{"type": "image_url", "image_url": object{"url": link}}
}

func isImageLink(uri string) bool {
	link, err := url.Parse(uri)
	return err == nil && (link.Scheme == "https" || link.Scheme == "http") &&
		slices.Contains(imageExtensions, strings.ToLower(path.Ext(link.Path)))
}

func (f *sourceFile) dataURL() string {
	return "data:" + f.MediaType + ";base64," + base64.StdEncoding.EncodeToString(f.Data)
}
