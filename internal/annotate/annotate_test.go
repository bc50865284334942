package annotate_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/annotate"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

func index(t *testing.T) *taxonomy.Index {
	t.Helper()
	parsed, err := taxonomy.Parse("t", []byte(`
fields: [{name: total, aliases: [sum, old.total]}, {name: moved, aliases: [g.moved]}]
groups:
  - {name: g, fields: [a, b], groups: [{name: h, fields: [c]}]}
  - name: t
    aliases: [lines]
    repeating: true
    fields: [x, y]
    groups: [{name: s, repeating: true, fields: [z]}, {name: p, fields: [q]}]`))
	if err != nil {
		t.Fatal(err)
	}
	numbered, _, err := taxonomy.Registry{}.Assign(parsed, nil)
	if err != nil {
		t.Fatal(err)
	}
	return taxonomy.NewIndex(numbered)
}

func tree(t *testing.T, text string) record.Tree {
	t.Helper()
	if text == "" {
		return nil
	}
	values, err := record.FromJSON([]byte(strings.ReplaceAll(text, "'", `"`)))
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func show(values record.Tree) string { return strings.ReplaceAll(string(values.JSON()), `"`, "'") }

var cases = []struct {
	before, path string
	rows         []int
	was, after   string
}{
	{"", "total", nil, "null", "{'total':9}"},
	{"{'other':1.50,'SUM':1}", "total", nil, "1", "{'other':1.50,'SUM':9}"},
	{"{'total':1,'old':{'total':2}}", "total", nil, "[1,2]", "{'total':9,'old':{}}"},
	{"{'g':{'moved':1}}", "moved", nil, "1", "{'g':{'moved':9}}"},
	{"{'old':[{'total':1}]}", "total", nil, "1", "{'old':[{'total':9}]}"},
	{"{'g.a':1}", "g.a", nil, "1", "{'g.a':9}"},
	{"{'G':{'g.a':[1,2]}}", "g.a", nil, "[1,2]", "{'G':{'g.a':9}}"},
	{"{'G':[{'a':1}]}", "g.b", nil, "null", "{'G':[{'a':1,'b':9}]}"},
	{"{'g':null}", "g.h.c", nil, "null", "{'g':{'h':{'c':9}}}"},
	{"{'g':'stray'}", "g.a", nil, "null", "{'g':'stray','g.a':9}"},
	{"{}", "t.s.z", []int{0, 0}, "null", "{'t':[{'s':[{'z':9}]}]}"},
	{"{'lines':[null,{'X':1}]}", "t.x", []int{1}, "1", "{'lines':[null,{'X':9}]}"},
	{"{'lines':[null,{'X':1}]}", "t.p.q", []int{0}, "null", "{'lines':[{'p':{'q':9}},{'X':1}]}"},
	{"{'t':{'x':1}}", "t.x", []int{0}, "1", "{'t':{'x':9}}"},
	{"{'t':{'x':1}}", "t.x", []int{1}, "null", "{'t':[{'x':1},{'x':9}]}"},
	{"{'t.x':1}", "t.x", []int{0}, "1", "{'t.x':9}"},
	{"{'t.x':1}", "t.p.q", []int{0}, "null", "{'t.x':1,'t.p':{'q':9}}"},
	{"{'t.x':1}", "t.y", []int{1}, "null", "{'t':[{'x':1},{'y':9}]}"},
}

func TestGetAndSet(t *testing.T) {
	ix := index(t)
	for _, c := range cases {
		before, field := tree(t, c.before), ix.FieldAt(c.path)
		if got := show(annotate.Get(before, ix, field, c.rows)); got != c.was {
			t.Errorf("%s%v of %s: got %s, want %s", c.path, c.rows, c.before, got, c.was)
		}
		after, err := annotate.Set(before, ix, field, c.rows, tree(t, "9"))
		if err != nil || show(after) != c.after {
			t.Errorf("setting %s%v of %s: got %s, %v, want %s", c.path, c.rows, c.before, show(after), err, c.after)
		}
	}
}

func TestMissingIsWrittenAsNull(t *testing.T) {
	ix := index(t)
	after, err := annotate.Set(tree(t, "{}"), ix, ix.FieldAt("g.a"), nil, nil)
	if want := "{'g':{'a':null}}"; err != nil || show(after) != want {
		t.Errorf("got %s, %v, want %s", show(after), err, want)
	}
}

func TestBadRows(t *testing.T) {
	ix := index(t)
	for _, c := range []struct {
		path string
		rows []int
		want string
	}{
		{"total", []int{0}, "in no table"},
		{"t.s.z", []int{0}, "(t, t.s)"},
		{"t.x", []int{3}, "has 2 rows"},
		{"t.x", []int{-1}, "has 2 rows"},
		{"t.x", []int{1}, "single value"},
	} {
		_, err := annotate.Set(tree(t, "{'t':[{'x':1},'stray']}"), ix, ix.FieldAt(c.path), c.rows, nil)
		if !fault.Is(err, fault.BadInput) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s%v: got %v, want %q", c.path, c.rows, err, c.want)
		}
	}
}

func TestCanonical(t *testing.T) {
	ix := index(t)
	for before, want := range map[string]string{
		"{'SUM':1.50,'what':{'ever':[1]}}":        "{'total':1.50,'what':{'ever':[1]}}",
		"{'old':{'total':1,'rest':2},'total':3}":  "{'total':[1,3],'old.rest':2}",
		"{'g.a':1,'G':{'moved':2,'h.c':3,'u':4}}": "{'g':{'a':1,'h':{'c':3},'u':4},'moved':2}",
		"{'lines':[null,{'X':1,'s':{'z':2}}]}":    "{'t':[null,{'x':1,'s':[{'z':2}]}]}",
		"{'t.x':1,'t.y':null,'g':'stray'}":        "{'t':[{'x':1,'y':null}],'g':'stray'}",
	} {
		if got := show(annotate.Canonical(tree(t, before), ix)); got != want {
			t.Errorf("%s: got %s, want %s", before, got, want)
		}
	}
}

// cells returns every value of the first rows, by path and position.
func cells(values record.Tree, ix *taxonomy.Index) map[string]string {
	all := map[string]string{}
	for _, f := range ix.Fields {
		for i := range 9 {
			rows := []int{i / 3, i % 3}[:len(f.Group.Tables())]
			all[fmt.Sprint(f.Path, rows)] = show(annotate.Get(values, ix, f, rows))
		}
	}
	return all
}

func TestSetChangesOneCell(t *testing.T) {
	ix := index(t)
	random, scorer := rand.New(rand.NewPCG(1, 0)), score.NewScorer(ix, score.Limits{})
	for range 200 {
		values := tree(t, cases[random.IntN(len(cases))].before)
		for step := range 8 {
			f := ix.Fields[random.IntN(len(ix.Fields))]
			rows := []int{random.IntN(3), random.IntN(2)}[:len(f.Group.Tables())]
			after, err := annotate.Set(values, ix, f, rows, tree(t, fmt.Sprint(100+step)))
			if err != nil {
				continue
			}
			want := cells(values, ix)
			want[fmt.Sprint(f.Path, rows)] = fmt.Sprint(100 + step)
			for _, form := range []record.Tree{after, annotate.Canonical(after, ix)} {
				if got := cells(form, ix); fmt.Sprint(got) != fmt.Sprint(want) {
					t.Fatalf("setting %s%v of %s gave %s", f.Path, rows, show(values), show(form))
				}
			}
			values = after
			result, err := scorer.Score(t.Context(), score.Document{Annotated: values, Predicted: annotate.Canonical(values, ix)})
			if err != nil {
				t.Fatal(err)
			}
			found := false
			for _, o := range result.Outcomes {
				if o.Kind != score.Correct && o.Kind != score.CorrectMissing {
					t.Fatalf("%s scores %s against its canonical form", show(values), o.Kind)
				}
				if o.Field == f.ID && string(o.Annotated) == fmt.Sprint(100+step) {
					found = len(rows) == 0 || int(result.Pairs[o.Pair].AnnotatedRow) == rows[len(rows)-1]+1
				}
			}
			if !found {
				t.Fatalf("the scorer does not find %s%v where it was set in %s", f.Path, rows, show(values))
			}
		}
	}
}
