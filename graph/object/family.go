package object

import (
	"encoding/json"
	"sync"
)

// family is the objects of one list. What one of them is asked for is loaded for all at once, so no list costs
// a query per item.
type family[T any] struct {
	members []T
	loads   sync.Map
}

// adopt makes objects a family, telling each through join.
func adopt[T any](members []T, join func(T, *family[T])) []T {
	f := &family[T]{members: members}
	for _, member := range members {
		join(member, f)
	}
	return members
}

// shared calls load once for each key, which is a field's name and its arguments.
func shared[T, V any](f *family[T], key []any, load func(members []T) (V, error)) (V, error) {
	text, err := json.Marshal(key)
	if err != nil {
		var none V
		return none, err
	}
	once, found := f.loads.Load(string(text))
	if !found {
		once, _ = f.loads.LoadOrStore(string(text), sync.OnceValues(func() (V, error) { return load(f.members) }))
	}
	return once.(func() (V, error))()
}
