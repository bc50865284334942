package draft_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/draft"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

func newDrafter(t *testing.T, text string) (*draft.Drafter, *taxonomy.Index) {
	t.Helper()
	parsed, err := taxonomy.Parse("taxonomy.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	ix := taxonomy.NewIndex(parsed)
	return draft.New(ix, score.Limits{}), ix
}

func draftOf(t *testing.T, d *draft.Drafter, seed uint64, predicted ...string) (string, model.Review) {
	t.Helper()
	var predictions []draft.Prediction
	for i, text := range predicted {
		values, err := record.FromJSON([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		predictions = append(predictions, draft.Prediction{Run: i + 1, Values: values})
	}
	values, review, err := d.Draft(t.Context(), predictions, seed)
	if err != nil {
		t.Fatal(err)
	}
	return string(values.JSON()), review
}

func TestVotesOnACell(t *testing.T) {
	d, _ := newDrafter(t, `fields: [{name: a}]`)
	for votes, want := range map[string]string{
		`"x"|"y"|"y"`:                           `"y"`,
		`"x"|null|""`:                           `null`,
		`null|"x"`:                              `"x"`,
		`"x"|"y"`:                               `"x"`,
		`"Acme Ltd (2)"|"Acme Ltd"|"cme Ltd"`:   `"Acme Ltd"`,
		`"a long name"|null|"b"`:                `"a long name"`,
		`["x","y"]|["y","x"]|"z"`:               `["x","y"]`,
		`["x","y","p"]|["x","q"]|["y","r","x"]`: `["x","y"]`,
	} {
		var predicted []string
		for vote := range strings.SplitSeq(votes, "|") {
			predicted = append(predicted, `{"a":`+vote+`}`)
		}
		if got, review := draftOf(t, d, 1, predicted...); got != `{"a":`+want+`}` || review.Doubts() != 1 {
			t.Errorf("%s gave %s with %d doubts, want %s", votes, got, review.Doubts(), want)
		}
	}
}

func TestOneWrongVoterIsOutvotedInAnyOrderOfRows(t *testing.T) {
	type part struct {
		Code string `json:"code"`
		Size string `json:"size"`
		Note string `json:"note"`
	}
	type line struct {
		Name  string `json:"name"`
		Count string `json:"count"`
		Price string `json:"price"`
		Parts []part `json:"parts"`
	}
	d, _ := newDrafter(t, `groups: [{name: lines, repeating: true, fields: [name, count, price], groups: [{name: parts, repeating: true, fields: [code, size, note]}]}]`)
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 1))
		word := func() string { return fmt.Sprint("w", r.Uint64()) }
		truth := []line{}
		for range r.IntN(6) {
			l := line{word(), word(), word(), []part{}}
			for range r.IntN(3) {
				l.Parts = append(l.Parts, part{word(), word(), word()})
			}
			truth = append(truth, l)
		}
		text := func(lines []line) string {
			data, _ := json.Marshal(map[string]any{"lines": lines})
			return string(data)
		}
		// The second voter misreads or drops each row, and the third invents one. Both shuffle theirs.
		var sloppy []line
		for _, l := range truth {
			if l.Count = word(); r.IntN(3) > 0 {
				sloppy = append(sloppy, l)
			}
		}
		inventive := append(slices.Clone(truth), line{word(), word(), word(), nil})
		for _, lines := range [][]line{sloppy, inventive} {
			r.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		}
		got, review := draftOf(t, d, seed, text(truth), text(sloppy), text(inventive))
		if got != text(truth) || review.Doubts() != int64(len(truth)+1) {
			t.Fatalf("seed %d: with %d doubts, drafted\n%s\nwant\n%s", seed, review.Doubts(), got, text(truth))
		}
	}
}

// Errors cluster in hard documents, and the reviewer does the checks in the queue's order, all of them or some.
func TestTheIntervalCoversTheShareOfWrongLabels(t *testing.T) {
	const fields, trials = 20, 400
	names := make([]string, fields)
	for i := range names {
		names[i] = fmt.Sprint("f", i)
	}
	d, _ := newDrafter(t, "fields: ["+strings.Join(names, ", ")+"]")
	agreed := `{"` + strings.Join(names, `": "x", "`) + `": "x"}`
	var pool []model.Review
	for seed := range uint64(5000) {
		_, review := draftOf(t, d, seed, agreed, agreed)
		pool = append(pool, review)
	}
	r := rand.New(rand.NewPCG(16, 0))
	var coveredInAll int
	cases := []struct {
		documents, checks int
		rate              float64
	}{{25, 300, 0.05}, {100, 300, 0.03}, {500, 300, 0.01}, {500, 300, 0.04}, {500, 60, 0.1}}
	for _, c := range cases {
		covered := 0
		for range trials {
			q := draft.Quality{Drafting: model.Drafting{Cells: int64(c.documents * fields), Agreed: int64(c.documents * fields)}}
			var wrong int64
			var checks []model.Task
			for range c.documents {
				rate := c.rate * []float64{0.25, 0.25, 0.25, 0.25, 4}[r.IntN(5)]
				drawn := pool[r.IntN(len(pool))].Tasks
				for cell := range fields {
					finding := model.Right
					if r.Float64() < rate {
						finding = model.Wrong
						wrong++
					}
					if cell < len(drawn) && drawn[cell].Lot < draft.Bound(q.Drafting) {
						checks = append(checks, model.Task{Lot: drawn[cell].Lot, Finding: finding})
					}
				}
			}
			slices.SortFunc(checks, func(a, b model.Task) int { return cmp.Compare(a.Lot, b.Lot) })
			for _, check := range checks[:min(len(checks), c.checks)] {
				q.Checked++
				if check.Finding == model.Wrong {
					q.Wrong++
				}
			}
			if left, interval := 100*float64(wrong-q.Wrong)/float64(q.Cells), q.Interval(); interval.Low <= left && left <= interval.High {
				covered++
			}
		}
		t.Logf("%+v: %.1f%%", c, 100*float64(covered)/trials)
		if covered < trials*92/100 {
			t.Errorf("%+v: the interval covered %d of %d", c, covered, trials)
		}
		coveredInAll += covered
	}
	if share := float64(coveredInAll) / float64(len(cases)*trials); share < 0.94 || share > 0.975 {
		t.Errorf("the interval covered a share of %.3f", share)
	}
}
