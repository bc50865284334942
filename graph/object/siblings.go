package object

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
)

// siblings are the objects of one list. What one of them is asked for is loaded for all at once, so no list costs
// a query per item.
type siblings[T any] struct {
	members []T
	loads   sync.Map
}

// linkSiblings puts the objects of a list together, and tells each through join.
func linkSiblings[T any](members []T, join func(T, *siblings[T])) []T {
	list := &siblings[T]{members: members}
	for _, member := range members {
		join(member, list)
	}
	return members
}

// shared calls load once for each key, which is a field's name and its arguments.
// Subscribers share objects, so a load that one of them cancels is forgotten, and the others make their own.
func shared[T, V any](list *siblings[T], key []any, load func(members []T) (V, error)) (V, error) {
	text, err := json.Marshal(key)
	if err != nil {
		var none V
		return none, err
	}
	for {
		once, theirs := list.loads.Load(string(text))
		if !theirs {
			own := sync.OnceValues(func() (V, error) { return load(list.members) })
			once, theirs = list.loads.LoadOrStore(string(text), &own)
		}
		value, err := (*once.(*func() (V, error)))()
		if !errors.Is(err, context.Canceled) {
			return value, err
		}
		list.loads.CompareAndDelete(string(text), once)
		if !theirs {
			return value, err
		}
	}
}
