package record

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-faster/jx"
)

// ErrTooDeep is returned for JSON that nests deeper than allowed.
var ErrTooDeep = errors.New("nested too deep")

// JSON adds the decoder's next value, with at most maxDepth containers open at once.
func (b *Builder) JSON(d *jx.Decoder, maxDepth int) error {
	switch d.Next() {
	case jx.String:
		text, err := d.StrBytes()
		b.String(text)
		return err
	case jx.Number:
		literal, err := d.Raw()
		b.Number(bytes.TrimSpace(literal))
		return err
	case jx.Bool:
		v, err := d.Bool()
		b.Bool(v)
		return err
	case jx.Object:
		if b.Depth() >= maxDepth {
			return ErrTooDeep
		}
		b.BeginObject()
		err := d.ObjBytes(func(d *jx.Decoder, key []byte) error {
			b.Key(key)
			return b.JSON(d, maxDepth)
		})
		b.End()
		return err
	case jx.Array:
		if b.Depth() >= maxDepth {
			return ErrTooDeep
		}
		b.BeginArray()
		err := d.Arr(func(d *jx.Decoder) error { return b.JSON(d, maxDepth) })
		b.End()
		return err
	default:
		b.Null()
		return d.Null()
	}
}

// AtEnd reports whether the decoder has only white space left.
func AtEnd(d *jx.Decoder) bool { return d.Next() == jx.Invalid && errors.Is(d.Skip(), io.EOF) }

// FromJSON packs one JSON text that is already trusted to be of a sensible size.
func FromJSON(text []byte) (Tree, error) {
	const maxDepth = 1000
	var b Builder
	d := jx.DecodeBytes(text)
	if err := b.JSON(d, maxDepth); err != nil {
		return nil, err
	}
	if !AtEnd(d) {
		return nil, errors.New("text follows the JSON value")
	}
	return b.Finish(nil), nil
}

// JSON returns the tree as compact JSON.
func (t Tree) JSON() []byte { return t.Root().AppendJSON(nil, t.Keys(nil)) }

// AppendJSON appends the node as compact JSON, given the keys of its tree.
func (n Node) AppendJSON(dst []byte, keys [][]byte) []byte {
	w := jx.Writer{Buf: dst}
	n.write(&w, keys)
	return w.Buf
}

func (n Node) write(w *jx.Writer, keys [][]byte) {
	switch n.Kind() {
	case Null:
		w.Null()
	case String:
		w.ByteStr(n.Text())
	case Object:
		w.ObjStart()
		first := true
		for key, member := range n.Members() {
			if !first {
				w.Comma()
			}
			first = false
			w.ByteStr(keys[key])
			w.RawStr(":")
			member.write(w, keys)
		}
		w.ObjEnd()
	case Array:
		w.ArrStart()
		for i, item := range n.Items() {
			if i > 0 {
				w.Comma()
			}
			item.write(w, keys)
		}
		w.ArrEnd()
	default:
		w.Raw(n.Text())
	}
}
