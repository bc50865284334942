// Package web serves the dashboard: pages rendered from the answers to GraphQL operations.
package web

import (
	"context"
	"net/http"

	"github.com/99designs/gqlgen/graphql"
)

// Executor runs GraphQL operations in process, with the rights of the request that ctx belongs to.
type Executor interface {
	// Execute runs a query or a mutation. Errors carry their code in the extension "code".
	Execute(ctx context.Context, query string, variables map[string]any) *graphql.Response
	// CanWrite reports whether mutations would be let through.
	CanWrite(ctx context.Context) bool
}

// Handler serves the dashboard's pages, forms and static files. It is mounted at "/".
func Handler(exec Executor) http.Handler {
	return http.NotFoundHandler()
}
