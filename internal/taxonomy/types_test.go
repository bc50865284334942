package taxonomy

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/value"
)

func drawTyped(r *rand.Rand) *Taxonomy {
	fields := func() (all []*Field) {
		for _, name := range []string{"x", "y", "z"} {
			if r.IntN(3) > 0 {
				all = append(all, &Field{Name: name, Type: value.Text})
			}
		}
		return all
	}
	t := &Taxonomy{}
	if r.IntN(3) == 0 {
		t.Fields = fields()
	}
	for _, name := range []string{"a", "b", "c.d"} {
		if r.IntN(3) > 0 {
			documentType := &Group{Name: name, IsType: true, Fields: fields(), Groups: []*Group{{Name: "a", Repeating: true, Fields: fields()}}}
			documentType.TypeDefaults.IgnoreCase = new(r.IntN(2) == 0)
			t.Groups = append(t.Groups, documentType)
		}
	}
	return t
}

func TestIDsOfTypesHoldThroughAnyHistory(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		var registry Registry
		var current *Taxonomy
		for step := range 6 {
			next, after, err := registry.Assign(drawTyped(r), current)
			if err != nil {
				t.Fatalf("seed %d, step %d: %v", seed, step, err)
			}
			ix, before := indexCopy(next), indexCopy(current)
			ids := map[ID]bool{0: true}
			for _, m := range ix.members() {
				old, kept := before.memberAt(m.path)
				if ids[*m.id] || kept && *old.id != *m.id || slices.ContainsFunc(after.Removed, func(gone Removed) bool { return gone.ID == *m.id }) {
					t.Fatalf("seed %d, step %d: %s has the id %d in\n%s", seed, step, m.path, *m.id, next.YAML())
				}
				ids[*m.id] = true
			}
			for _, f := range ix.Fields {
				part := ix.Part(f.Group.DocumentType())
				if own := part.FieldAt(f.LocalPath()); own.ID != f.ID || showOptions(part.Rule(own).Options) != showOptions(ix.Rule(f).Options) {
					t.Fatalf("seed %d: %s is %+v in its part", seed, f.Path, own)
				}
			}
			printed, err := Parse("t.yaml", next.YAML())
			if err != nil || !Same(printed, next) {
				t.Fatalf("seed %d: %v in\n%s", seed, err, next.YAML())
			}
			current, registry = next, after
		}
	}
}

func TestAnAliasStaysWithinItsType(t *testing.T) {
	parsed, err := Parse("t.yaml", []byte(`documentTypes:
  - {name: a, groups: [{name: vendor, fields: [{name: name, aliases: [Seller]}]}]}
  - {name: b, fields: [{name: shop, aliases: [Seller]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	ix := NewIndex(parsed)
	if got := fmt.Sprint(ix.FieldAt("Seller") == nil, ix.FieldAt("a.Seller").Path, " ", ix.FieldAt("b.seller").Path); got != "truea.vendor.name b.shop" {
		t.Error(got)
	}
}

func TestMistakesInTypes(t *testing.T) {
	for file, want := range map[string]string{
		"documentTypes: [a, a]":                                 `line 1: the document type "a" has the name of another type`,
		"fields: [a.total]\ndocumentTypes: [a]":                 `leads into the document type "a"`,
		"documentTypes: [{name: a, repeating: true}]":           `a document type has no key "repeating"`,
		"documentTypes: [{name: a, defaults: {similarity: 2}}]": `the defaults of the document type "a"`,
	} {
		if _, err := Parse("t.yaml", []byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", file, err, want)
		}
	}
}
