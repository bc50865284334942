package extractortest

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// The token counts of every chat completion.
const (
	InputTokens  = 120
	OutputTokens = 30
)

// task is what a request of either kind asks for.
type task struct {
	id, text string
	schema   *jsonschema.Schema
}

var schemaName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// readChat checks a request against OpenAI's reference for POST /chat/completions.
func readChat(body []byte) (task, error) {
	var request struct {
		Model    string
		Messages []struct {
			Role    string
			Content json.RawMessage
		}
		ResponseFormat struct {
			Type       string
			JSONSchema struct {
				Name   string
				Strict bool
				Schema *jsonschema.Schema
			} `json:"json_schema"`
		} `json:"response_format"`
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return task{}, err
	}
	format := request.ResponseFormat.JSONSchema
	switch {
	case request.Model == "" || len(request.Messages) == 0:
		return task{}, errors.New("model and messages are required")
	case request.ResponseFormat.Type == "json_object" && !strings.Contains(strings.ToLower(string(request.Messages[0].Content)), "json"):
		return task{}, errors.New("messages must contain the word json")
	case request.ResponseFormat.Type == "json_object" || request.ResponseFormat.Type == "":
	case request.ResponseFormat.Type != "json_schema" || !format.Strict || !schemaName.MatchString(format.Name):
		return task{}, errors.New("response_format must be a named, strict json_schema")
	case format.Schema == nil || format.Schema.Type != "object":
		return task{}, errors.New("the schema's root must be an object")
	}
	if problem := strictProblem(format.Schema); problem != "" {
		return task{}, errors.New("invalid schema: " + problem)
	}
	text, err := contentText(request.Messages[len(request.Messages)-1].Content)
	t := task{text: text, schema: format.Schema}
	if ids := parsePage(text, "\n", ":")["document"]; ids != nil {
		t.id = ids[0]
	}
	return t, err
}

// pdfStrings puts each string that an uncompressed PDF shows on a line of its own.
var pdfStrings = strings.NewReplacer("Td (", "\n", "T*(", "\n", ")Tj", "\n")

// contentText joins a message's parts. This model reads the bytes of a file or an image as text.
func contentText(content json.RawMessage) (string, error) {
	var text string
	if json.Unmarshal(content, &text) == nil {
		return text, nil
	}
	var parts []struct {
		Type, Text string
		ImageURL   struct{ URL string } `json:"image_url"`
		File       struct {
			Filename string
			FileData string `json:"file_data"`
		}
	}
	if err := json.Unmarshal(content, &parts); err != nil {
		return "", err
	}
	for _, part := range parts {
		var link string
		switch {
		case part.Type == "text":
			text += part.Text + "\n"
		case part.Type == "image_url" && (strings.HasPrefix(part.ImageURL.URL, "data:image/") || strings.HasPrefix(part.ImageURL.URL, "http")):
			link = part.ImageURL.URL
		case part.Type == "file" && part.File.Filename != "" && strings.HasPrefix(part.File.FileData, "data:application/pdf;base64,"):
			link = part.File.FileData
		default:
			return "", fmt.Errorf("invalid content part of type %q", part.Type)
		}
		_, encoded, _ := strings.Cut(link, ";base64,")
		data, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			return "", err
		}
		text += pdfStrings.Replace(string(data)) + "\n"
	}
	return text, nil
}

func readPlain(body []byte) (task, error) {
	var request struct {
		Document struct {
			ID, Text string
			Source   struct{ Data []byte }
		}
		Definition struct{ Schema *jsonschema.Schema }
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return task{}, err
	}
	if request.Document.ID == "" || request.Definition.Schema == nil {
		return task{}, errors.New("document.id and definition.schema are required")
	}
	return task{request.Document.ID, request.Document.Text + "\n" + string(request.Document.Source.Data), request.Definition.Schema}, nil
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have gone
}

func completion(message map[string]any, finishReason string) http.HandlerFunc {
	message["role"] = "assistant"
	return func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, map[string]any{
			"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": Model,
			"choices": []any{map[string]any{"index": 0, "message": message, "finish_reason": finishReason, "logprobs": nil}},
			"usage":   map[string]int{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens},
		})
	}
}

// Completion replies with a chat completion, whose content is text or a list of parts.
func Completion(content any, finishReason string) http.HandlerFunc {
	return completion(map[string]any{"content": content, "refusal": nil}, finishReason)
}

// Refusal replies with a chat completion in which the model refuses.
func Refusal(words string) http.HandlerFunc {
	return completion(map[string]any{"content": nil, "refusal": words}, "stop")
}

// Error replies with an error in OpenAI's shape. Headers come in pairs of name and value.
func Error(status int, code, message string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		writeJSON(w, status, map[string]any{"error": map[string]any{"message": message, "type": "invalid_request_error", "param": nil, "code": code}})
	}
}

// Raw replies with a body as it is.
func Raw(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body)) // the client may have gone
	}
}
