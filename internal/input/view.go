package input

import (
	"iter"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/record"
)

// view is a node with the keys of its tree. The zero view is absent, and so is all that is asked of it.
type view struct {
	record.Node
	keys [][]byte
}

func viewOf(t record.Tree) view { return view{t.Root(), t.Keys(nil)} }

func (v view) exists() bool { return v.Node != nil }

func (v view) is(kind record.Kind) bool { return v.Kind() == kind }

func (v view) text() string { return string(v.Text()) }

func (v view) json() string { return string(v.AppendJSON(nil, v.keys)) }

func (v view) members() iter.Seq2[[]byte, view] {
	return func(yield func([]byte, view) bool) {
		for key, member := range v.Members() {
			if !yield(v.keys[key], view{member, v.keys}) {
				return
			}
		}
	}
}

func (v view) items() iter.Seq2[int, view] {
	return func(yield func(int, view) bool) {
		for i, item := range v.Items() {
			if !yield(i, view{item, v.keys}) {
				return
			}
		}
	}
}

func (v view) item(position int) view {
	for i, item := range v.items() {
		if i == position {
			return item
		}
	}
	return view{}
}

// member returns the member with exactly this key.
func (v view) member(name string) view {
	for key, member := range v.members() {
		if string(key) == name {
			return member
		}
	}
	return view{}
}

// get follows names, each spelt loosely, so that "valueString" also finds value_string.
func (v view) get(names ...string) view {
	for _, name := range names {
		var next view
		for key, member := range v.members() {
			if sameName(key, name) {
				next = member
				break
			}
		}
		v = next
	}
	return v
}

var indexBrackets = strings.NewReplacer("[", ".", "]", "")

// at follows a path such as "result.fields" or "choices[0].message".
func (v view) at(path string) view {
	if found := v.member(path); found.exists() {
		return found
	}
	for step := range strings.SplitSeq(indexBrackets.Replace(path), ".") {
		if position, err := strconv.Atoi(step); err == nil && v.is(record.Array) {
			v = v.item(position)
		} else if found := v.member(step); found.exists() {
			v = found
		} else {
			v = v.get(step)
		}
	}
	return v
}

// sameName reports whether two names differ only in ASCII letter case, spaces, "_" and "-".
func sameName[T ~[]byte | ~string](a T, b string) bool {
	skipped := func(c byte) bool { return c == '_' || c == '-' || c == ' ' }
	lower := func(c byte) byte {
		if 'A' <= c && c <= 'Z' {
			return c + 'a' - 'A'
		}
		return c
	}
	for i, j := 0, 0; ; i, j = i+1, j+1 {
		for i < len(a) && skipped(a[i]) {
			i++
		}
		for j < len(b) && skipped(b[j]) {
			j++
		}
		if i == len(a) || j == len(b) {
			return i == len(a) && j == len(b)
		}
		if lower(a[i]) != lower(b[j]) {
			return false
		}
	}
}

// firstOf returns the first view that is neither absent nor null.
func firstOf(views ...view) view {
	for _, v := range views {
		if !v.is(record.Null) {
			return v
		}
	}
	return view{}
}

func joinPath(parent, key string) string {
	if parent == "" {
		return key
	}
	return parent + "." + key
}
