package taxonomy

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkLargest takes a taxonomy at the default limit from inference through a file to a node, and renames a group.
func BenchmarkLargest(b *testing.B) {
	groups := make([]string, 4)
	for g := range groups {
		fields := make([]string, DefaultMaxFields/len(groups))
		for f := range fields {
			fields[f] = fmt.Sprintf(`"field %d": %[1]d`, f)
		}
		groups[g] = fmt.Sprintf(`"g%d": {%s}`, g, strings.Join(fields, ","))
	}
	document := tree(b, "{"+strings.Join(groups, ",")+"}")
	for b.Loop() {
		in := NewInference(nil)
		in.Add(document)
		var n node
		err := n.set(parse(b, string(in.Taxonomy().YAML())))
		before := n.current
		if err != nil || n.try(Edit{ChangeGroup: &ChangeGroup{Path: "g0", Name: new("h")}}) != nil || len(Diff(before, n.current)) != 1 {
			b.Fatal("the rename failed", err)
		}
	}
}
