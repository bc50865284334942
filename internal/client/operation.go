package client

import (
	"context"
	"encoding/json"
	"reflect"

	"github.com/Khan/genqlient/graphql"

	"github.com/fieldscore/fieldscore/internal/fault"
)

//go:generate go tool genqlient

// MakeRequest lets the generated operations run over HTTP.
func (c *Client) MakeRequest(ctx context.Context, request *graphql.Request, response *graphql.Response) error {
	return c.Do(ctx, request.Query, Members(request.Variables), response.Data)
}

// FollowRun calls each whenever a run advances, until it ends.
func (c *Client) FollowRun(ctx context.Context, node string, run int, each func(RunUpdate)) error {
	vars := Members(__RunProgressInput{Node: node, Run: run})
	return Subscribe(ctx, c, RunProgress_Operation, vars, func(event RunProgressResponse) { each(event.RunProgress) })
}

// HoldNode returns once a temporary node of this name can be made. The server deletes it when ctx or the connection ends.
func (c *Client) HoldNode(ctx context.Context, node string) error {
	held := make(chan error, 2)
	vars := Members(__HoldTemporaryNodeInput{Node: node})
	go func() {
		held <- Subscribe(ctx, c, HoldTemporaryNode_Operation, vars, func(HoldTemporaryNodeResponse) { held <- nil })
	}()
	return <-held
}

// Members returns the members of a generated struct that are not null, by their names in the schema, at any depth.
// Inputs are sent so, since a null is not the same as leaving out: it overrides a default, and counts in a @oneOf.
func Members(object any) Vars {
	members, _ := withoutNulls(reflect.ValueOf(object)).(Vars)
	return members
}

func withoutNulls(value reflect.Value) any {
	value = reflect.Indirect(value)
	switch {
	case !value.IsValid(), value.Kind() == reflect.Slice && value.IsNil():
		return nil
	case value.Kind() == reflect.Struct:
		members := Vars{}
		for field, member := range value.Fields() {
			if given := withoutNulls(member); given != nil {
				members[field.Tag.Get("json")] = given
			}
		}
		return members
	case value.Kind() == reflect.Slice && value.Type() != reflect.TypeFor[json.RawMessage]():
		items := make([]any, value.Len())
		for i := range items {
			items[i] = withoutNulls(value.Index(i))
		}
		return items
	}
	return value.Interface()
}

// The errors for a null in the place of what an operation asked for. Each interface adds the name.
var (
	ErrNoNode = fault.New(fault.NotFound, "there is no such node")
	ErrNoRun  = fault.New(fault.NotFound, "there is no such run")
)

// NodeOf takes an operation's results, and returns its node.
func NodeOf[Node any](data interface{ GetExtractNode() *Node }, err error) (*Node, error) {
	if err != nil {
		return nil, err
	}
	if data.GetExtractNode() == nil {
		return nil, ErrNoNode
	}
	return data.GetExtractNode(), nil
}

// RunOf takes the results of NodeOf, and returns the node's run.
func RunOf[Run any](node interface{ GetRun() *Run }, err error) (*Run, error) {
	if err != nil {
		return nil, err
	}
	if node.GetRun() == nil {
		return nil, ErrNoRun
	}
	return node.GetRun(), nil
}
