package record

import "encoding/binary"

// Builder packs a Tree from calls in document order. The zero value is ready, and Finish readies it again.
type Builder struct {
	body  []byte
	table []byte
	open  []int // offsets of the containers not yet ended

	// Keys are interned across trees, since one file repeats them in every document.
	known   map[string]*knownKey
	last    *knownKey
	tree    uint64
	keysNow uint64
}

type knownKey struct {
	name  string
	next  *knownKey // what followed it last time, which spares most map look-ups
	tree  uint64    // the tree in which index is valid, plus one
	index uint64
}

// maxKnownKeys bounds the memory that a file of ever new keys can take.
const maxKnownKeys = 1 << 16

// Key starts an object's member; its value comes next.
func (b *Builder) Key(name []byte) {
	var key *knownKey
	if b.last != nil && b.last.next != nil && b.last.next.name == string(name) {
		key = b.last.next
	} else {
		key = b.intern(name)
	}
	b.last = key
	if key.tree != b.tree+1 {
		key.tree = b.tree + 1
		key.index = b.keysNow
		b.keysNow++
		b.table = append(binary.AppendUvarint(b.table, uint64(len(name))), name...)
	}
	b.body = binary.AppendUvarint(b.body, key.index)
}

func (b *Builder) intern(name []byte) *knownKey {
	key := b.known[string(name)]
	if key == nil {
		if b.known == nil {
			b.known = map[string]*knownKey{}
		}
		key = &knownKey{name: string(name)}
		b.known[key.name] = key
	}
	if b.last != nil {
		b.last.next = key
	}
	return key
}

// Null adds null.
func (b *Builder) Null() { b.body = append(b.body, byte(Null)) }

// Bool adds true or false.
func (b *Builder) Bool(v bool) {
	if v {
		b.body = append(b.body, byte(True))
	} else {
		b.body = append(b.body, byte(False))
	}
}

// String adds a string, which must be valid UTF-8.
func (b *Builder) String(text []byte) { b.scalar(String, shortString, text) }

// Number adds a number, which must be a JSON literal.
func (b *Builder) Number(literal []byte) { b.scalar(Number, shortNumber, literal) }

func (b *Builder) scalar(kind Kind, short int, text []byte) {
	if len(text) < short {
		b.body = append(append(b.body, byte(short+len(text))), text...)
		return
	}
	b.body = append(binary.LittleEndian.AppendUint32(append(b.body, byte(kind)), uint32(len(text))), text...)
}

// BeginObject opens an object, to be closed by End.
func (b *Builder) BeginObject() { b.begin(Object) }

// BeginArray opens an array, to be closed by End.
func (b *Builder) BeginArray() { b.begin(Array) }

func (b *Builder) begin(kind Kind) {
	b.open = append(b.open, len(b.body))
	b.body = append(b.body, byte(kind), 0, 0, 0, 0)
}

// End closes the innermost open object or array.
func (b *Builder) End() {
	start := b.open[len(b.open)-1]
	b.open = b.open[:len(b.open)-1]
	binary.LittleEndian.PutUint32(b.body[start+1:], uint32(len(b.body)-start-longHeader))
}

// Depth returns how many containers are open.
func (b *Builder) Depth() int { return len(b.open) }

// Copy adds a node of another tree, whose keys are given.
func (b *Builder) Copy(n Node, keys [][]byte) {
	switch n.Kind() {
	case Null:
		b.Null()
	case Object:
		b.BeginObject()
		for key, member := range n.Members() {
			b.Key(keys[key])
			b.Copy(member, keys)
		}
		b.End()
	case Array:
		b.BeginArray()
		for _, item := range n.Items() {
			b.Copy(item, keys)
		}
		b.End()
	default:
		b.body = append(b.body, n...)
	}
}

// Add adds a value of another tree.
func (b *Builder) Add(v View) { b.Copy(v.Node, v.keys) }

// AddMember adds a value of another tree under a key.
func (b *Builder) AddMember(key []byte, v View) {
	b.Key(key)
	b.Add(v)
}

// Finish appends the tree to dst[:0] and returns it, or nil if nothing was added.
func (b *Builder) Finish(dst []byte) Tree {
	defer b.Reset()
	if len(b.body) == 0 {
		return nil
	}
	dst = binary.LittleEndian.AppendUint32(dst[:0], uint32(4+len(b.body)))
	return append(append(dst, b.body...), b.table...)
}

// Reset drops what was added since the last Finish.
func (b *Builder) Reset() {
	b.body = b.body[:0]
	b.table = b.table[:0]
	b.open = b.open[:0]
	b.tree++
	b.keysNow = 0
	if len(b.known) > maxKnownKeys {
		b.known = nil
		b.last = nil
	}
}
