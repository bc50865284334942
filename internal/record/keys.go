package record

import (
	"slices"
	"strings"
)

// MetadataKey is the key of an annotation record that holds what is known of its document.
const MetadataKey = "metadata"

// KeysOfValues are the other keys that the reader gives a record to keep parts of its values. New values outdate them.
var KeysOfValues = []string{"_leaves", "_values", "_answer"}

// maxPathBytes keeps the paths of nested keys from taking more memory than their record.
const maxPathBytes = 200

// Leaves returns the scalars of a record's other keys, by their paths. Nested keys are joined by dots, and the items
// of a list share its path. Blank ones are left out.
func Leaves(extra Tree) map[string][]Scalar {
	if len(extra) == 0 {
		return nil
	}
	leaves := map[string][]Scalar{}
	for key, member := range extra.View().Members() {
		if !slices.Contains(KeysOfValues, string(key)) {
			addLeaves(leaves, string(key), member)
		}
	}
	return leaves
}

func addLeaves(leaves map[string][]Scalar, path string, v View) {
	if len(path) > maxPathBytes {
		return
	}
	for key, member := range v.Members() {
		addLeaves(leaves, path+"."+string(key), member)
	}
	for _, item := range v.Items() {
		addLeaves(leaves, path, item)
	}
	if !v.Scalar().Blank() {
		leaves[path] = append(leaves[path], v.Scalar())
	}
}

// Metadata returns an annotation record's: the members of its key "metadata", and its other keys. It is nil if there is none.
func Metadata(extra Tree) Tree {
	if len(extra) == 0 {
		return nil
	}
	var b Builder
	b.BeginObject()
	own := extra.View().Member(MetadataKey)
	taken := map[string]bool{}
	add := func(name string, v View) {
		if !taken[name] && v.HasValue() {
			b.AddMember([]byte(name), v)
			taken[name] = true
		}
	}
	for key, member := range own.Members() {
		add(string(key), member)
	}
	for key, member := range extra.View().Members() {
		if !slices.Contains(KeysOfValues, string(key)) && (string(key) != MetadataKey || !own.Is(Object)) {
			add(metadataName(key), member)
		}
	}
	b.End()
	if len(taken) == 0 {
		return nil
	}
	return b.Finish(nil)
}

// metadataName returns the name in the metadata of a key beside the values, which a data frame spells metadata.KEY.
func metadataName(key []byte) string { return strings.TrimPrefix(string(key), MetadataKey+".") }

// Update returns a stored record's other keys with those of an upload. Metadata changes key by key, wherever each
// stands, and null removes one.
func Update(stored, upload Tree) Tree {
	if len(stored) == 0 || len(upload) == 0 {
		return Overlay(stored, upload)
	}
	given := upload.View().Member(MetadataKey)
	var outdatedBeside, outdatedWithin []string
	for key := range given.Members() {
		outdatedBeside = append(outdatedBeside, string(key), MetadataKey+"."+string(key))
	}
	for key := range upload.View().Members() {
		outdatedWithin = append(outdatedWithin, metadataName(key))
	}
	result := Overlay(Without(stored, outdatedBeside...), upload)
	kept := stored.View().Member(MetadataKey)
	if !kept.Is(Object) || !given.Is(Object) && !given.Is(Null) {
		return result
	}
	merged := Without(kept.Tree(), outdatedWithin...)
	if given.Is(Object) {
		merged = Overlay(merged, given.Tree())
	}
	if merged == nil {
		return Without(result, MetadataKey)
	}
	var b Builder
	b.BeginObject()
	b.AddMember([]byte(MetadataKey), merged.View())
	b.End()
	return Overlay(result, b.Finish(nil))
}
