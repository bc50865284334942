package record

import "slices"

// Overlay returns the object below with the members of the object above in place of its own, and after them.
// Either may be nil, and the result may be one of them.
func Overlay(below, above Tree) Tree {
	if len(below) == 0 {
		return above
	}
	if len(above) == 0 {
		return below
	}
	newer := map[string]View{}
	for key, member := range above.View().Members() {
		newer[string(key)] = member
	}
	var b Builder
	b.BeginObject()
	older := map[string]bool{}
	keptAny := false
	for key, member := range below.View().Members() {
		older[string(key)] = true
		replacement, replaced := newer[string(key)]
		if !replaced {
			replacement = member
			keptAny = true
		}
		b.AddMember(key, replacement)
	}
	if !keptAny {
		return above
	}
	for key, member := range above.View().Members() {
		if !older[string(key)] {
			b.AddMember(key, member)
		}
	}
	b.End()
	return b.Finish(nil)
}

// Without returns an object less its members of these names, or nil if none is left.
func Without(object Tree, names ...string) Tree {
	if len(object) == 0 {
		return nil
	}
	var b Builder
	b.BeginObject()
	kept := 0
	for key, member := range object.View().Members() {
		if !slices.Contains(names, string(key)) {
			b.AddMember(key, member)
			kept++
		}
	}
	b.End()
	if kept == 0 {
		return nil
	}
	return b.Finish(nil)
}
