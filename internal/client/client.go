// Package client talks to a fieldscore server: GraphQL operations, uploads and downloads.
// The operations are written in operations/*.graphql, and `go generate` makes a typed function of each.
package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// Client is safe for concurrent use.
type Client struct {
	url, token string
}

// New returns a client of the server at a base URL. The token may be empty.
func New(baseURL, token string) *Client {
	return &Client{url: strings.TrimSuffix(strings.TrimSuffix(baseURL, "/"), "/graphql"), token: token}
}

// Vars are an operation's variables, or an input object among them.
type Vars = map[string]any

// Request is one GraphQL operation.
type Request struct {
	Query     string `json:"query"`
	Operation string `json:"operationName,omitempty"`
	Variables Vars   `json:"variables,omitempty"`
}

// Response is the server's answer to a Request.
type Response struct {
	Data   json.RawMessage `json:"data"`
	Errors []Error         `json:"errors"`
	// Body is the whole answer as it was sent.
	Body []byte `json:"-"`
}

// Error is one that the server reported.
type Error struct {
	Message    string `json:"message"`
	Extensions struct {
		Code fault.Code `json:"code"`
	} `json:"extensions"`
}

func (e Error) Error() string { return e.Message }

// Unwrap lets package fault read the code.
func (e Error) Unwrap() error {
	code := e.Extensions.Code
	if strings.HasPrefix(string(code), "GRAPHQL_") { // as for a value that does not fit its variable
		code = fault.BadInput
	}
	return &fault.Error{Code: code, Message: e.Message}
}

// Err returns the response's distinct errors as one, or nil.
func (r *Response) Err() error {
	var distinct []error
	seen := map[string]bool{}
	for _, e := range r.Errors {
		if !seen[e.Message] {
			seen[e.Message] = true
			distinct = append(distinct, e)
		}
	}
	return errors.Join(distinct...)
}

func (r *Response) decode(out any) error {
	if err := r.Err(); err != nil || out == nil {
		return err
	}
	return json.Unmarshal(r.Data, out)
}

// Do runs an operation and decodes its data into out, which may be nil. Any GraphQL error is an error.
func (c *Client) Do(ctx context.Context, query string, vars Vars, out any) error {
	response, err := c.Send(ctx, Request{Query: query, Variables: vars})
	if err != nil {
		return err
	}
	return response.decode(out)
}

// Send runs an operation. It fails only if there is no GraphQL response; one with errors is returned as it is.
func (c *Client) Send(ctx context.Context, request Request) (*Response, error) {
	answer, err := c.post(ctx, request, "application/json")
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	return c.readResponse(answer)
}

// Subscribe runs a subscription, and calls each with the data of every event until the server ends it.
func Subscribe[T any](ctx context.Context, c *Client, query string, vars Vars, each func(T)) error {
	answer, err := c.post(ctx, Request{Query: query, Variables: vars}, "text/event-stream")
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	if mediaType(answer) != "text/event-stream" {
		return c.refusal(answer)
	}
	for lines := bufio.NewReader(answer.Body); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return c.lost(err)
		}
		if string(bytes.TrimSpace(line)) == "event: complete" {
			return nil
		}
		if event, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			var response Response
			var data T
			if err := json.Unmarshal(event, &response); err != nil {
				return err
			}
			if err := response.decode(&data); err != nil {
				return err
			}
			each(data)
		}
	}
}

// Download copies what the server has at a path, such as an exportUrl. A transfer that is cut short is an error.
func (c *Client) Download(ctx context.Context, path string, to io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.url+path, nil)
	if err != nil {
		return err
	}
	answer, err := c.roundTrip(request)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		return c.refusal(answer)
	}
	_, err = io.Copy(to, answer.Body)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return c.lost(err)
	}
	return err
}

func (c *Client) post(ctx context.Context, operation Request, accept string) (*http.Response, error) {
	body, err := json.Marshal(operation)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url+"/graphql", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", accept)
	return c.roundTrip(request)
}

func (c *Client) roundTrip(request *http.Request) (*http.Response, error) {
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	answer, err := http.DefaultClient.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("no answer from the server at %s: %w", request.URL.Host, failure.Err)
	}
	return answer, err
}

func (c *Client) lost(cause error) error {
	return fmt.Errorf("the server stopped in the middle of its answer: %w", cause)
}

func (c *Client) readResponse(answer *http.Response) (*Response, error) {
	body, err := io.ReadAll(answer.Body)
	if err != nil {
		return nil, c.lost(err)
	}
	response := &Response{Body: body}
	if json.Unmarshal(body, response) == nil && (response.Data != nil || len(response.Errors) > 0) {
		return response, nil
	}
	// Text says why a request was refused, unless the path itself is wrong.
	wrongPath := answer.Request.Method == http.MethodPost && (answer.StatusCode == http.StatusNotFound || answer.StatusCode == http.StatusMethodNotAllowed)
	if text := bytes.TrimSpace(body); mediaType(answer) == "text/plain" && len(text) > 0 && answer.StatusCode != http.StatusOK && !wrongPath {
		return nil, fmt.Errorf("%.2000s (HTTP %d)", text, answer.StatusCode)
	}
	return nil, fmt.Errorf("%s answered %q, not as a fieldscore server does", answer.Request.URL.Redacted(), answer.Status)
}

// refusal is the error that an unexpected answer stands for.
func (c *Client) refusal(answer *http.Response) error {
	response, err := c.readResponse(answer)
	if err == nil {
		err = response.Err()
	}
	if err == nil {
		err = fmt.Errorf("unexpected answer from the server: %s", answer.Status)
	}
	return err
}

func mediaType(answer *http.Response) string {
	name, _, _ := mime.ParseMediaType(answer.Header.Get("Content-Type"))
	return name
}
