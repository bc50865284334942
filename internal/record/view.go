package record

import (
	"iter"
	"strconv"
	"strings"
)

// AnyOf is the one key of an object that lists the accepted answers for one value.
const AnyOf = "anyOf"

// View is a node with the keys of its tree. The zero View is absent, and so is all that is asked of it.
type View struct {
	Node
	keys [][]byte
}

// View returns the outermost value.
func (t Tree) View() View { return View{t.Root(), t.Keys(nil)} }

// ViewIn is View without allocation: it keeps the keys in space, so the view is valid until that is used again.
func (t Tree) ViewIn(space *[][]byte) View {
	*space = t.Keys((*space)[:0])
	return View{t.Root(), *space}
}

// TextView returns text, which must be valid UTF-8, as a value of no tree.
func TextView(text string) View {
	var b Builder
	b.String([]byte(text))
	return View{Node: b.body}
}

// Tree returns a copy of the value as a tree of its own, or nil if it is absent.
func (v View) Tree() Tree {
	if !v.Exists() {
		return nil
	}
	var b Builder
	b.Add(v)
	return b.Finish(nil)
}

// Exists tells null from a value that is absent.
func (v View) Exists() bool { return v.Node != nil }

// Is reports whether the value is of a kind. One that is absent is Null.
func (v View) Is(kind Kind) bool { return v.Kind() == kind }

// IsEmpty reports whether the value has no members and no items.
func (v View) IsEmpty() bool { return len(v.Children()) == 0 }

// IsAnyOf reports whether the value is {"anyOf": […]}, which is one value and no group.
func (v View) IsAnyOf() bool {
	if !v.Is(Object) || v.IsEmpty() {
		return false
	}
	key, answers, rest := v.Children().Member()
	return len(rest) == 0 && answers.Kind() == Array && string(v.keys[key]) == AnyOf
}

// String returns the text of a scalar, and "" for anything else.
func (v View) String() string { return string(v.Text()) }

// JSON returns the value as compact JSON.
func (v View) JSON() []byte { return v.AppendJSON(nil, v.keys) }

// With returns a view of another node of the same tree.
func (v View) With(n Node) View { return View{n, v.keys} }

// Key returns the key that has this index in the view's tree.
func (v View) Key(index int) []byte { return v.keys[index] }

// Members yields the members of an object with their keys.
func (v View) Members() iter.Seq2[[]byte, View] {
	return func(yield func([]byte, View) bool) {
		for key, member := range v.Node.Members() {
			if !yield(v.keys[key], v.With(member)) {
				return
			}
		}
	}
}

// Items yields the elements of a list with their positions.
func (v View) Items() iter.Seq2[int, View] {
	return func(yield func(int, View) bool) {
		for i, item := range v.Node.Items() {
			if !yield(i, v.With(item)) {
				return
			}
		}
	}
}

// Len counts the members of an object or the elements of a list.
func (v View) Len() int {
	n := 0
	for range v.Node.Members() {
		n++
	}
	for range v.Node.Items() {
		n++
	}
	return n
}

// Item returns an element of a list. A negative position counts from the end.
func (v View) Item(position int) View {
	if position < 0 {
		position += v.Len()
	}
	for i, item := range v.Items() {
		if i == position {
			return item
		}
	}
	return View{}
}

// Member returns the member with exactly this key.
func (v View) Member(name string) View {
	for key, member := range v.Members() {
		if string(key) == name {
			return member
		}
	}
	return View{}
}

// Get follows names, each spelt loosely, so that "valueString" also finds value_string.
func (v View) Get(names ...string) View {
	for _, name := range names {
		var next View
		for key, member := range v.Members() {
			if SameName(key, name) {
				next = member
				break
			}
		}
		v = next
	}
	return v
}

// Step follows one step of a path: a position in a list, or a key as it is spelt or else loosely.
func (v View) Step(step string) View {
	if v.Is(Array) {
		position, err := strconv.Atoi(step)
		if err != nil {
			return View{}
		}
		return v.Item(position)
	}
	exact := v.Member(step)
	if exact.Exists() {
		return exact
	}
	return v.Get(step)
}

// At follows the steps of a path.
func (v View) At(path string) View {
	for _, step := range Steps(path) {
		v = v.Step(step)
	}
	return v
}

// Steps splits a path such as "result.fields", "choices[0].message" or "[-1]".
func Steps(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '.' || r == '[' || r == ']' })
}

// FirstOf returns the first view that is neither absent nor null.
func FirstOf(views ...View) View {
	for _, v := range views {
		if !v.Is(Null) {
			return v
		}
	}
	return View{}
}

// SameName reports whether two names differ only in ASCII letter case, spaces, "_" and "-".
func SameName[T ~[]byte | ~string](a T, b string) bool {
	i := 0
	j := 0
	for {
		for i < len(a) && isSpacing(a[i]) {
			i++
		}
		for j < len(b) && isSpacing(b[j]) {
			j++
		}
		if i == len(a) || j == len(b) {
			return i == len(a) && j == len(b)
		}
		if lower(a[i]) != lower(b[j]) {
			return false
		}
		i++
		j++
	}
}

// AppendLoose appends the spelling that a name shares with all for which SameName holds.
func AppendLoose(dst, name []byte) []byte {
	for _, c := range name {
		if !isSpacing(c) {
			dst = append(dst, lower(c))
		}
	}
	return dst
}

func isSpacing(c byte) bool { return c == '_' || c == '-' || c == ' ' }

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
