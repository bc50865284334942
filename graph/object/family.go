package object

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
)

// family is the objects of one list. What one of them is asked for is loaded for all at once, so no list costs
// a query per item.
type family[T any] struct {
	members []T
	loads   sync.Map
}

// adopt puts the objects of a list together, and tells each through join.
func adopt[T any](members []T, join func(T, *family[T])) []T {
	f := &family[T]{members: members}
	for _, member := range members {
		join(member, f)
	}
	return members
}

// shared calls load once for each key, which is a field's name and its arguments.
// Subscribers share objects, so a load that one of them cancels is forgotten, and the others make their own.
func shared[T, V any](f *family[T], key []any, load func(members []T) (V, error)) (V, error) {
	text, err := json.Marshal(key)
	if err != nil {
		var none V
		return none, err
	}
	for {
		once, theirs := f.loads.Load(string(text))
		if !theirs {
			own := sync.OnceValues(func() (V, error) { return load(f.members) })
			once, theirs = f.loads.LoadOrStore(string(text), &own)
		}
		value, err := (*once.(*func() (V, error)))()
		if !errors.Is(err, context.Canceled) {
			return value, err
		}
		f.loads.CompareAndDelete(string(text), once)
		if !theirs {
			return value, err
		}
	}
}
