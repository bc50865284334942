package web

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/format"
)

// link is an address in the dashboard. Names, ids and paths go in its query, where any character is safe.
type link struct {
	Path  string
	query url.Values
}

// pagingKeys say which page of a list is shown. Any other change starts the lists again.
var pagingKeys = []string{"page", "fieldsPage", "slicesPage", "changesPage", "typesPage", "classesPage", "movedPage"}

func (l link) String() string {
	if len(l.query) == 0 {
		return l.Path
	}
	return l.Path + "?" + l.query.Encode()
}

// Get returns the first value of a key.
func (l link) Get(key string) string { return l.query.Get(key) }

// All returns the values of a key that are not empty.
func (l link) All(key string) []string {
	return slices.DeleteFunc(slices.Clone(l.query[key]), func(value string) bool { return value == "" })
}

// Has reports whether value is among those of key.
func (l link) Has(key, value string) bool { return slices.Contains(l.query[key], value) }

// Set returns the link with pairs of keys and values replaced. An empty value removes its key.
func (l link) Set(pairs ...any) link {
	query := url.Values{}
	maps.Copy(query, l.query)
	for pair := range slices.Chunk(pairs, 2) {
		key := fmt.Sprint(pair[0])
		value := fmt.Sprint(pair[1])
		if value == "" {
			query.Del(key)
		} else {
			query.Set(key, value)
		}
	}
	return link{l.Path, query}
}

// With is Set for a change of what is listed: it returns to the first page.
func (l link) With(pairs ...any) link {
	changed := l.Set(pairs...)
	for _, key := range pagingKeys {
		changed.query.Del(key)
	}
	return changed
}

// Toggle adds a value to those of key, or takes it away if it is there.
func (l link) Toggle(key, value string) link {
	changed := l.With()
	values := l.All(key)
	if l.Has(key, value) {
		changed.query[key] = slices.DeleteFunc(values, func(v string) bool { return v == value })
	} else {
		changed.query[key] = append(values, value)
	}
	return changed
}

// withAll is With for a key that can be repeated.
func (l link) withAll(key string, values []string) link {
	changed := l.With()
	changed.query[key] = values
	return changed
}

func (l link) withRuns(numbers []int) link {
	var texts []string
	for _, number := range numbers {
		texts = append(texts, fmt.Sprint(number))
	}
	return l.withAll("run", texts)
}

// at returns the link to another page with the same query.
func (l link) at(path string) link { return link{path, l.query} }

// Node returns the link to another page of the same node.
func (l link) Node(path string, pairs ...any) link { return l.keep(path, "node").Set(pairs...) }

// Run returns the link to another page of the same run, with the same condition, baseline and columns.
func (l link) Run(path string, pairs ...any) link {
	return l.keep(path, "node", "run", "only", "baseline", "show", "column").Set(pairs...)
}

// Completion returns the address that completes conditions on the same node and runs.
func (l link) Completion() link { return l.keep("/complete", "node", "run") }

// Explore returns the link to a tab of Explore for the same run and condition.
func (l link) Explore(path string) link { return l.keep(path, "node", "run", "only") }

// Saved returns the link to the page as a file.
func (l link) Saved() link { return l.With().at(l.Path + "/saved") }

func (l link) keep(path string, keys ...string) link {
	query := url.Values{}
	for _, key := range keys {
		query[key] = l.query[key]
	}
	return link{path, query}
}

// Except returns what a form must carry in hidden inputs, given the keys that it has inputs for.
func (l link) Except(keys ...string) url.Values { return l.With().without(keys...) }

func (l link) without(keys ...string) url.Values {
	query := l.Set().query
	for _, key := range keys {
		query.Del(key)
	}
	return query
}

// text returns the value of a key, or nil if it is blank.
func (l link) text(key string) *string {
	if strings.TrimSpace(l.Get(key)) == "" {
		return nil
	}
	return new(l.Get(key))
}

// Values returns the link that lists those of its run's values which also meet a condition.
func (l link) Values(condition string) link { return l.Explore("/explore/values").Narrow(condition) }

// Adds is the count on the switch for a value of a key. Beside other values it is what the switch adds to their list,
// and while the switch is on there is none, since a click takes the value away.
func (l link) Adds(key, value string, count int) string {
	switch {
	case l.Has(key, value):
		return ""
	case len(l.All(key)) > 0:
		return "+" + format.Count(count)
	}
	return format.Count(count)
}
