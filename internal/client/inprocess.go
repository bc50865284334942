package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	gqlgen "github.com/99designs/gqlgen/graphql"
	"github.com/Khan/genqlient/graphql"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// Executor runs queries and mutations within the server, with the rights of the request that ctx belongs to.
type Executor interface {
	Execute(ctx context.Context, query string, variables map[string]any) *gqlgen.Response
}

// InProcess is a client that needs no connection.
type InProcess struct{ Executor }

// MakeRequest lets the generated operations run in process.
func (p InProcess) MakeRequest(ctx context.Context, request *graphql.Request, response *graphql.Response) error {
	return p.Do(ctx, request.Query, Members(request.Variables), response.Data)
}

// Do is Client.Do in process.
func (p InProcess) Do(ctx context.Context, query string, vars Vars, out any) error {
	// The executor takes variables as they come out of a request's body.
	body, err := json.Marshal(vars)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	var decoded Vars
	if err := decoder.Decode(&decoded); err != nil {
		return err
	}
	answer := p.Execute(ctx, query, decoded)
	response := Response{Data: answer.Data}
	for _, reported := range answer.Errors {
		e := Error{Message: reported.Message}
		e.Extensions.Code = fault.Code(fmt.Sprint(reported.Extensions["code"]))
		response.Errors = append(response.Errors, e)
	}
	return response.decode(out)
}
