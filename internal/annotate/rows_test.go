package annotate_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/annotate"
)

func TestRowsAreAddedAndRemovedHoweverTheTableIsWritten(t *testing.T) {
	ix := index(t)
	table := ix.GroupAt("t")
	cells := []annotate.Cell{{Field: ix.FieldAt("t.x"), Value: tree(t, "9")}, {Field: ix.FieldAt("t.p.q"), Value: tree(t, "8")}}
	for _, c := range []struct{ values, added, removed string }{
		{`{'t':[{'x':1},{'x':2}]}`, `{'t':[{'x':1},{'x':2},{'x':9,'p':{'q':8}}]}`, `{'t':[{'x':2}]}`},
		{`{'lines':{'x':1}}`, `{'lines':[{'x':1},{'x':9,'p':{'q':8}}]}`, `{'lines':[]}`},
		{`{'t.x':1,'total':2}`, `{'total':2,'t':[{'x':1},{'x':9,'p':{'q':8}}]}`, `{'total':2}`},
		{`{'t':[[{'x':1}],[{'x':2}]]}`, `{'t':[[{'x':1}],[{'x':2}],{'x':9,'p':{'q':8}}]}`, `{'t':[[],[{'x':2}]]}`},
	} {
		added, err := annotate.AddRow(tree(t, c.values), ix, table, nil, cells)
		if err != nil || show(added) != c.added {
			t.Errorf("adding to %s gives %s, %v", c.values, show(added), err)
		}
		removed, err := annotate.RemoveRow(tree(t, c.values), ix, table, []int{0})
		if err != nil || show(removed) != c.removed {
			t.Errorf("removing from %s gives %s, %v", c.values, show(removed), err)
		}
		if _, err := annotate.RemoveRow(tree(t, c.values), ix, table, []int{2}); err == nil {
			t.Errorf("%s has no third row to remove", c.values)
		}
	}
}

func TestAFingerprintCoversItsRowAndThoseAroundIt(t *testing.T) {
	ix := index(t)
	fingerprint := func(values string) string {
		return annotate.StateOf(tree(t, values), ix).RowFingerprint(ix.GroupAt("t.s"), []int{0, 0})
	}
	first := fingerprint(`{'t':[{'x':1,'s':[{'z':1}]}]}`)
	for values, same := range map[string]bool{
		`{'total':5,'lines':[{'s':[{'z':1},{'z':2}],'X':1,'y':null},{'x':2}]}`: true,
		`{'t':[{'x':2,'s':[{'z':1}]}]}`:                                        false,
		`{'t':[{'y':1,'s':[{'z':1}]}]}`:                                        false,
		`{'t':[{'x':1,'s':[{'z':'1'}]}]}`:                                      false,
		`{'t':[{'x':1,'s':[]}]}`:                                               false,
	} {
		if (fingerprint(values) == first) != same {
			t.Errorf("%s: the same fingerprint should be %v", values, same)
		}
	}
}

func TestRowsAreFollowedThroughShufflesEditsAndRemovals(t *testing.T) {
	ix := index(t)
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		write := func(rows []int, edited int) *annotate.State {
			var texts []string
			for _, row := range rows {
				y := row % 3
				if row == edited {
					y = -1
				}
				texts = append(texts, fmt.Sprintf(`{'x':%d,'y':%d,'p':{'q':'q%[1]d'}}`, row, y))
			}
			return annotate.StateOf(tree(t, `{'t':[`+strings.Join(texts, ",")+`]}`), ix)
		}
		before, after := random.Perm(12)[:8], random.Perm(12)[:8]
		follower := annotate.NewFollower(write(before, -1), write(after, random.IntN(12)))
		for i, row := range before {
			var want []int
			if now := slices.Index(after, row); now >= 0 {
				want = []int{now}
			}
			if got := follower.Follow(ix.GroupAt("t").Tables(), []int{i}); !slices.Equal(got, want) {
				t.Fatalf("seed %d: row %d of %v is at %v in %v", seed, i, before, got, after)
			}
		}
	}
}
