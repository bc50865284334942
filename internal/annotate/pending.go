package annotate

import (
	"bytes"

	"github.com/fieldscore/fieldscore/internal/record"
)

// pendingKey lists, among a record's other keys, the fields that were added after its document was annotated.
const pendingKey = "pendingFields"

// WithPending returns a record's other keys with a list of pending fields.
func WithPending(extra record.Tree, paths []string) record.Tree {
	var b record.Builder
	b.BeginArray()
	for _, path := range paths {
		b.String([]byte(path))
	}
	b.End()
	root := newObject()
	root.children = unpack(extra).children
	root.add(pendingKey, unpack(b.Finish(nil)))
	return root.pack()
}

// TakePending is the reverse of WithPending.
func TakePending(extra record.Tree) (rest record.Tree, paths []string) {
	if !bytes.Contains(extra.KeyTable(), []byte(pendingKey)) {
		return extra, nil
	}
	others := newObject()
	for _, member := range unpack(extra).children {
		if member.key != pendingKey {
			others.add(member.key, member)
			continue
		}
		for _, item := range member.items() {
			paths = append(paths, string(item.scalar.Text()))
		}
	}
	if len(others.children) == 0 {
		return nil, paths
	}
	return others.pack(), paths
}
