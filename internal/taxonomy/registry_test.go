package taxonomy

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/value"
)

// node keeps a taxonomy and its registry by way of JSON, as the store does.
type node struct {
	current  *Taxonomy
	registry Registry
}

func (n *node) set(next *Taxonomy) error {
	next, registry, err := n.registry.Assign(next, n.current)
	if err != nil {
		return err
	}
	stored, err := json.Marshal([]any{next, registry})
	if err != nil {
		return err
	}
	*n = node{}
	return json.Unmarshal(stored, &[]any{&n.current, &n.registry})
}

func (n *node) must(t *testing.T, next *Taxonomy) {
	t.Helper()
	if err := n.set(next); err != nil {
		t.Fatal(err)
	}
}

func (n *node) try(edits ...Edit) error {
	next, err := Apply(n.current, edits)
	if err != nil {
		return err
	}
	return n.set(next)
}

func (n *node) edit(t *testing.T, edits ...Edit) {
	t.Helper()
	if err := n.try(edits...); err != nil {
		t.Fatal(err)
	}
}

func TestUploadsKeepIDs(t *testing.T) {
	const table = "groups: [{name: t, repeating: true, fields: [a]}]"
	for _, c := range []struct{ name, files, want, paths string }{
		{"by path", "fields: [a, b] | fields: [c, b]", "c#3:text b#2:text", ""},
		{"by id", "fields: [a, b] | fields: [{name: c, id: 1}, b]", "c#1:text b#2:text", "a=c"},
		{"by alias, which a later file may leave out", "fields: [a] | fields: [{name: b, aliases: [a]}] | fields: [b]", "b#1:text", "a=b"},
		{"by spelling", "fields: [due_date] | fields: [Due Date]", "Due Date#1:text", "due_date=Due Date"},
		{"returning", "fields: [a] | fields: [{name: b, id: 1}] | fields: [c] | fields: [b, d]", "b#1:text d#3:text", "a=b"},
		{"ids of another node", "fields: [a, {name: b, id: 1}, {name: c, id: 65535}]", "a#2:text b#1:text c#65535:text", ""},
		{"an alias beside a namesake", "{fields: [a], groups: [{name: g, fields: [{name: b, aliases: [a]}]}]} |" +
			"{fields: [a], groups: [{name: g, fields: [{name: b, aliases: [a]}]}]}", "a#1:text g#2{b#3:text}", "a=a g.a=g.b"},
		{"merged and split", "fields: [a, b] | fields: [{name: a, aliases: [b]}] | fields: [a, b]", "a#1:text b#2:text", ""},
		{"renamed twice in a renamed table", table + " | groups: [{name: t, repeating: true, fields: [{name: b, aliases: [a]}]}] |" +
			"groups: [{name: u, aliases: [t], repeating: true, fields: [b]}]", "u#1[b#2:text]", "t.a=u.b t.b=u.b"},
		{"moved", "fields: [a] | groups: [{name: g, fields: [{name: b, aliases: [a]}]}]", "g#2{b#1:text}", "a=g.b"},
		{"a field is no group", "fields: [t] | " + table, "t#2[a#3:text]", ""},
		{"a claimed key", "fields: [a] | fields: [{name: b, aliases: [a]}, {name: a, aliases: [a]}]", "b#1:text a#2:text", "a=a"},
		{"a claimed swap", "fields: [a, b] | fields: [{name: b, id: 1, aliases: [b]}, {name: a, id: 2, aliases: [a]}]", "b#1:text a#2:text", "a=a"},
		{"the schema of a row again", "groups: [{name: rows, repeating: true, fields: [a]}] | fields: [a, b]", "rows#1[a#2:text b#3:text]", ""},
		{"the schema of a table again", "groups: [{name: t, aliases: [rows], repeating: true, fields: [a]}] | " + table, "t#1[a#2:text]", "rows.a=t.a"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var n node
			for file := range strings.SplitSeq(c.files, "|") {
				n.must(t, parse(t, file))
			}
			equal(t, outline(n.current), c.want)
			for pair := range strings.FieldsSeq(strings.ReplaceAll(c.paths, "Due Date", "Due\x00Date")) {
				key, path, _ := strings.Cut(strings.ReplaceAll(pair, "\x00", " "), "=")
				equal(t, NewIndex(n.current).Resolve("", key).Path, path)
			}
		})
	}
}

func TestChangesThatWouldMisreadAnnotations(t *testing.T) {
	const table = "groups: [{name: t, id: 1, repeating: true, fields: [{name: a, id: 2}]}]"
	for _, c := range []struct{ files, want string }{
		{"fields: [a, b] | fields: [{name: b, id: 1}, {name: a, id: 2}]", `the field "a" cannot take the key "a"`},
		{"fields: [a] | fields: [{name: b, id: 1}, a]", `the field that is now "b"`},
		{"fields: [a] | fields: [{name: b, id: 1}] | fields: [b, a]", `the field that is now "b"`},
		{"fields: [a, b] | fields: [{name: a, id: 2}]", "values of a removed field"},
		{table + " | fields: [{name: a, id: 2}]", "border of a table"},
		{table + " | fields: [{name: b, aliases: [t.a]}]", "border of a table"},
		{"fields: [a] | groups: [{name: t, repeating: true, fields: [{name: a, id: 1}]}]", "border of a table"},
		{"fields: [a] | groups: [{name: g, fields: [{name: a, id: 1}]}] | groups: [{name: g, repeating: true, fields: [a]}]", `former path "a"`},
	} {
		var n node
		files := strings.Split(c.files, "|")
		for _, file := range files[:len(files)-1] {
			n.must(t, parse(t, file))
		}
		wantError(t, n.set(parse(t, files[len(files)-1])), fault.Conflict, c.want)
	}
}

func TestThereAndBackIsTheSame(t *testing.T) {
	const a = "{fields: [x], groups: [{name: g, fields: [y]}, {name: t, repeating: true, fields: [z]}]}"
	for _, b := range []string{
		"fields: [other]",
		"{fields: [{name: x2, aliases: [x]}], groups: [{name: g2, aliases: [g], fields: [y]}, {name: t2, aliases: [t], repeating: true, fields: [z]}]}",
		"groups: [{name: h, fields: [{name: x, id: 1}], groups: [{name: g, id: 2, fields: [y]}, {name: t, id: 4, repeating: true, fields: [{name: w, id: 5}]}]}]",
	} {
		var n node
		var versions []*Taxonomy
		for _, file := range []string{a, b, b, a, b} {
			n.must(t, parse(t, file))
			versions = append(versions, n.current)
			n.must(t, parse(t, string(n.current.YAML())))
			equal(t, Same(n.current, versions[len(versions)-1]), true)
			n.current = versions[len(versions)-1]
		}
		equal(t, Same(versions[0], versions[1]), false)
		for _, pair := range [][2]int{{1, 2}, {0, 3}, {1, 4}} {
			equal(t, fmt.Sprint(Diff(versions[pair[0]], versions[pair[1]])), "[]")
			equal(t, outline(versions[pair[0]]), outline(versions[pair[1]]))
		}
	}
}

func TestEditsAndTheirDiff(t *testing.T) {
	var n node
	n.must(t, parse(t, "{fields: [a, b, {name: c, choices: [x]}, d], groups: [{name: t, repeating: true, fields: [e]}, {name: old, fields: [f]}]}"))
	before, printed := n.current, string(n.current.YAML())
	n.edit(t,
		Edit{Instructions: new("Read.")},
		Edit{Defaults: &value.Options{IgnoreCase: new(true)}},
		Edit{AddGroup: &AddGroup{Name: "g"}},
		Edit{ChangeField: &ChangeField{Path: "A", Group: new("g"), Instructions: new("Look.")}},
		Edit{ChangeField: &ChangeField{Path: "c", Type: new(value.Number), Position: new(int32(0)), Aliases: []string{"C2"}}},
		Edit{RemoveField: new("d")},
		Edit{ChangeGroup: &ChangeGroup{Path: "t", Name: new("u")}},
		Edit{AddField: &AddField{Group: "u", Name: "n", Type: value.Money}},
		Edit{RemoveGroup: new("old")},
	)
	equal(t, string(before.YAML()), printed)
	equal(t, outline(n.current), "c#3:number b#2:text u#5[e#6:text n#9:money] g#10{a#1:text}")
	equal(t, fmt.Sprint(n.current.Groups[0].Fields[0].AllAliases()), "[t.e]")
	var got []string
	for _, c := range Diff(before, n.current) {
		got = append(got, string(c.Kind[0])+" "+c.Description)
	}
	equal(t, strings.Join(got, "\n"), `I Changed the overall instructions
T Changed the default options from none to {"ignoreCase":true}
T Changed the type of the field "c" from choice to number
T Changed the choices of the field "c"
T Changed the aliases of the field "c" from none to "C2"
T Changed the order within the document
T Renamed the group "t" to "u"
T Added the field "u.n"
T Added the group "g"
T Moved the field "a" to "g.a"
I Changed the instructions of the field "g.a"
T Removed the group "old"
T Removed the field "d"
T Removed the field "old.f"`)
}

func TestOnlyAnEmptyListForgetsFormerPaths(t *testing.T) {
	var n node
	n.must(t, parse(t, "fields: [a]"))
	n.edit(t, Edit{ChangeField: &ChangeField{Path: "a", Name: new("b")}})
	n.edit(t, Edit{ChangeField: &ChangeField{Path: "b", Aliases: []string{"x"}}})
	equal(t, fmt.Sprint(n.current.Fields[0].AllAliases()), "[x a]")
	n.edit(t, Edit{ChangeField: &ChangeField{Path: "b", Aliases: []string{}}})
	equal(t, len(n.current.Fields[0].AllAliases()), 0)
	n.edit(t, Edit{AddField: &AddField{Name: "a"}})
	equal(t, outline(n.current), "b#1:text a#2:text")
}

func TestBadEdits(t *testing.T) {
	base := parse(t, "{fields: [total], groups: [{name: items, groups: [{name: inner}]}]}")
	for _, c := range []struct {
		edit Edit
		code fault.Code
		want string
	}{
		{Edit{}, fault.BadInput, "exactly one"},
		{Edit{RemoveField: new("total"), Instructions: new("")}, fault.BadInput, "exactly one"},
		{Edit{RemoveField: new("totl")}, fault.NotFound, `did you mean "total"?`},
		{Edit{AddField: &AddField{Group: "item", Name: "a"}}, fault.NotFound, `did you mean "items"?`},
		{Edit{AddField: &AddField{Name: "items"}}, fault.BadInput, `have the path "items"`},
		{Edit{ChangeField: &ChangeField{Path: "total", Name: new(" ")}}, fault.BadInput, "has no name"},
		{Edit{ChangeField: &ChangeField{Path: "total", Position: new(int32(-1))}}, fault.BadInput, "counts from 0"},
		{Edit{ChangeGroup: &ChangeGroup{Path: "items", Parent: new("items.inner")}}, fault.BadInput, "into itself"},
		{Edit{ChangeGroup: &ChangeGroup{Repeating: new(true)}}, fault.BadInput, "only the instructions"},
		{Edit{RemoveGroup: new("")}, fault.BadInput, "cannot be removed"},
	} {
		_, err := Apply(base, []Edit{c.edit})
		wantError(t, err, c.code, c.want)
	}
}

func randomEdit(random *rand.Rand, ix *Index) Edit {
	name := string(rune('a' + random.IntN(8)))
	group := func() *string { return &ix.Groups[random.IntN(len(ix.Groups))].Path }
	field := "none"
	if len(ix.Fields) > 0 {
		field = ix.Fields[random.IntN(len(ix.Fields))].Path
	}
	edits := []Edit{
		{AddField: &AddField{Group: *group(), Name: name}},
		{AddGroup: &AddGroup{Parent: *group(), Name: name, Repeating: random.IntN(2) == 0}},
		{ChangeField: &ChangeField{Path: field, Name: &name}},
		{ChangeField: &ChangeField{Path: field, Group: group()}},
		{ChangeGroup: &ChangeGroup{Path: *group(), Name: &name}},
		{ChangeGroup: &ChangeGroup{Path: *group(), Parent: group()}},
		{ChangeGroup: &ChangeGroup{Path: *group(), Repeating: new(random.IntN(2) == 0)}},
		{RemoveField: &field},
	}
	return edits[random.IntN(len(edits))]
}

// Whatever edits are accepted, a document that was stored at any time still gives each value to the same field.
func TestEditsNeverStrandAnnotations(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		var n node
		n.must(t, parse(t, "{fields: [a], groups: [{name: b, fields: [c]}, {name: d, repeating: true, fields: [e]}]}"))
		paths := map[ID][]string{}
		for range 40 {
			ix := indexCopy(n.current)
			kept := map[ID][]string{}
			for _, f := range ix.Fields {
				kept[f.ID] = union(paths[f.ID], []string{f.Path})
				for _, path := range kept[f.ID] {
					var at Target
					for key := range strings.SplitSeq(path, ".") {
						at = ix.Resolve(at.Path, key)
					}
					if at.Field != f {
						t.Fatalf("seed %d: %s no longer leads to %s in\n%s", seed, path, f.Path, n.current.YAML())
					}
				}
			}
			paths = kept
			if err := n.try(randomEdit(random, ix)); fault.Is(err, fault.Internal) {
				t.Fatal(err)
			}
			again := n
			if err := again.set(parse(t, string(n.current.YAML()))); err != nil || !Same(again.current, n.current) {
				t.Fatalf("seed %d: uploading its own taxonomy changed the node: %v\n%s", seed, err, n.current.YAML())
			}
		}
	}
}
