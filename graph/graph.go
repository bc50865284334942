// Package graph serves the schema. It has the root resolvers; those of other types are methods in graph/object.
package graph

//go:generate go -C .. tool gqlgen generate

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"github.com/fieldscore/fieldscore/graph/generated"
	"github.com/fieldscore/fieldscore/graph/object"
	"github.com/fieldscore/fieldscore/internal/evaluation"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// NewSchema returns the API of a service.
func NewSchema(service *evaluation.Service) graphql.ExecutableSchema {
	return generated.NewExecutableSchema(generated.Config{Resolvers: root{service}})
}

type (
	root         struct{ service *evaluation.Service }
	queries      root
	mutation     root
	subscription root
	group        struct{}
)

func (r root) Query() generated.QueryResolver               { return queries(r) }
func (r root) Mutation() generated.MutationResolver         { return mutation(r) }
func (r root) Subscription() generated.SubscriptionResolver { return subscription(r) }
func (root) Group() generated.GroupResolver                 { return group{} }

func (group) Name(_ context.Context, g *taxonomy.Group) (string, error) {
	return object.GroupName(g), nil
}
