package pairing

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Places counts, for the paths in some records, the keys of the taxonomy that stand right below each.
type Places struct {
	fields map[string]int
	paths  []string
}

// Add takes in a record, with the part of the taxonomy that is for its type.
func (p *Places) Add(part *taxonomy.Index, r *record.Record) {
	for _, object := range []record.Tree{r.Values, r.Extra} {
		if object == nil {
			continue
		}
		for name, member := range object.View().Members() {
			if !slices.Contains(record.KeysOfValues, string(name)) {
				p.add(part, string(name), member)
			}
		}
	}
}

func (p *Places) add(part *taxonomy.Index, path string, v record.View) {
	if !isUsable(path) {
		return
	}
	if v.Is(record.String) && bytes.ContainsAny(v.Text(), "{[") {
		answer, err := input.ParseAnswer(v.String())
		if err != nil {
			return
		}
		v = answer.View()
	}
	p.count(part, path, "", v)
	p.count(part, path, record.RowsGroup, v.Item(0))
	for name, member := range v.Members() {
		p.add(part, path+"."+string(name), member)
	}
	// The answer is the last message of a conversation, and the first choice of a completion.
	switch length := v.Len(); {
	case !v.Is(record.Array) || length == 0:
	case length == 1:
		p.add(part, path+"[0]", v.Item(0))
	default:
		p.add(part, path+"[-1]", v.Item(-1))
	}
}

func (p *Places) count(part *taxonomy.Index, path, group string, object record.View) {
	for name := range object.Members() {
		target := part.Resolve(group, string(name))
		if target.Field == nil && target.Group == nil {
			continue
		}
		if p.fields == nil {
			p.fields = map[string]int{}
		}
		if p.fields[path] == 0 {
			p.paths = append(p.paths, path)
		}
		p.fields[path]++
	}
}

// Best returns the path that has the most, or "".
func (p *Places) Best() string {
	if p.paths == nil {
		return ""
	}
	return slices.MaxFunc(p.paths, func(a, b string) int { return cmp.Compare(p.fields[a], p.fields[b]) })
}
