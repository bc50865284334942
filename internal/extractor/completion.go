package extractor

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/record"
)

// completion is a chat endpoint's response.
type completion struct {
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Message      message
		Error        json.RawMessage
	}
	Usage struct {
		PromptTokens     uint32 `json:"prompt_tokens"`
		CompletionTokens uint32 `json:"completion_tokens"`
	}
}

type message struct {
	// Content is text, or a list of parts.
	Content any
	Refusal string
}

// read returns what the model said, without the parts that hold its reasoning.
func (m message) read() (answer, refusal string) {
	answer, _ = m.Content.(string)
	parts, _ := m.Content.([]any)
	var text strings.Builder
	for _, item := range parts {
		part, _ := item.(object)
		switch part["type"] {
		case "text", "output_text":
			words, _ := part["text"].(string)
			text.WriteString(words)
		case "refusal":
			refusal, _ = part["refusal"].(string)
		}
	}
	return strings.TrimSpace(answer + text.String()), cmp.Or(m.Refusal, refusal)
}

// brokenOff are the finish reasons with which a provider, and not the model, ends an answer.
var brokenOff = []string{"error", "abort", "aborted", "network_error", "insufficient_system_resource"}

func (c *chat) answer(doc Document, response *response) (*record.Record, *failure) {
	reported, found := errorIn(response.body)
	if found {
		return nil, c.extractor.failureOf(response, reported)
	}
	var parsed completion
	if err := json.Unmarshal([]byte(response.body), &parsed); err != nil || len(parsed.Choices) == 0 {
		return nil, &failure{kind: transient,
			cause: "the response is not a chat completion: " + cmp.Or(c.extractor.secrets.quote(reported.Message), "it is empty")}
	}
	choice := parsed.Choices[0]
	if reported, found := errorIn(`{"error":` + string(choice.Error) + `}`); found {
		return nil, c.extractor.failureOf(response, reported)
	}
	prediction := &record.Record{InputTokens: parsed.Usage.PromptTokens, OutputTokens: parsed.Usage.CompletionTokens}
	if c.sentPDF != nil && doc.Source != nil && mediaTypeOf(doc.Source) == pdfType {
		c.sentPDF(c.form) // it was settled before the request was made
	}
	answer, refusal := choice.Message.read()
	switch reason := choice.FinishReason; {
	case slices.Contains(brokenOff, reason):
		return nil, &failure{kind: transient, cause: "the provider broke off the answer, with the finish reason " + reason}
	case refusal != "":
		prediction.Error = "the model refused: " + refusal
	case reason == "length" || reason == "model_length":
		prediction.Error = "the answer was cut off at the token limit; raise max_completion_tokens in the model's settings"
	case strings.HasPrefix(reason, "content_filter"):
		prediction.Error = "the provider's content filter withheld the answer"
	case answer == "" && reason == "":
		return nil, &failure{kind: transient, cause: "the response has neither an answer nor a finish reason"}
	case answer == "":
		prediction.Error = "invalid answer: it is empty"
	default:
		values, err := input.ParseAnswer(answer)
		if err != nil {
			prediction.Error = "invalid answer: " + err.Error()
			break
		}
		q, _ := c.get(doc.Taxonomy) // the request was made of it
		prediction.Values = q.members.restore(values)
	}
	return prediction, nil
}
