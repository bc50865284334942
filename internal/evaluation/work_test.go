package evaluation

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync"
	"testing"

	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/record"
)

func TestWorkersGetEachItemOnceAndInOrder(t *testing.T) {
	for _, size := range []int{0, 1, 15, 33, 257, 100_003} {
		items := make([]int, size)
		for i := range items {
			items[i] = i
		}
		var mu sync.Mutex
		var all []int
		err := spread(t.Context(), items, func(_ context.Context, chunks iter.Seq[[]int]) error {
			own := slices.Concat(slices.Collect(chunks)...)
			if !slices.IsSorted(own) {
				t.Errorf("%d items: a worker's are out of order", size)
			}
			mu.Lock()
			defer mu.Unlock()
			all = append(all, own...)
			return nil
		})
		if slices.Sort(all); err != nil || !slices.Equal(all, items) {
			t.Errorf("%d items: %d were handed out, %v", size, len(all), err)
		}
	}
}

func TestWorkThatIsCutShortIsAnError(t *testing.T) {
	cause := errors.New("stopped")
	ctx, stop := context.WithCancelCause(t.Context())
	err := spread(ctx, make([]int, 1_000_000), func(_ context.Context, chunks iter.Seq[[]int]) error {
		for range chunks {
			stop(cause)
		}
		return nil
	})
	if !errors.Is(err, cause) {
		t.Errorf("got %v", err)
	}
}

func TestABatchScoresWhatNoEarlierOneDid(t *testing.T) {
	sc := &scoring{roster: &roster{
		byID: map[string]rosterEntry{"first": {1, true}, "second": {2, true}, "outside": {3, false}, "fourth": {4, true}, "fifth": {5, true}},
		docs: []uint32{1, 2, 4, 5}, ids: []string{"first", "second", "fourth", "fifth"},
	}}
	predictions, err := input.NewSpool(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer predictions.Close()
	for _, id := range []string{"fifth", "first", "outside", "fuorth", "second"} {
		if err := predictions.Add(&record.Record{ID: id}); err != nil {
			t.Fatal(err)
		}
	}
	earlier := func(id string) bool { return id == "first" }
	for last, want := range map[bool][]uint32{false: {2, 5}, true: {2, 4, 5}} {
		w := sc.plan(predictions, earlier, last)
		if !slices.Equal(w.docs, want) || !slices.Equal(w.unscored, []int{2, 3}) || len(w.warnings) != 1 || w.warnings[0].Count != 1 {
			t.Errorf("last %v: documents %v, unscored %v, warnings %v", last, w.docs, w.unscored, w.warnings)
		}
		if hint := w.warnings[0].Examples[0].Detail; last && hint != `did you mean "fourth"?` {
			t.Errorf("the unknown id has the hint %q", hint)
		}
	}
}
