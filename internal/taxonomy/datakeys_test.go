package taxonomy

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// repeated joins n texts with commas.
func repeated(n int, text func(i int) string) string {
	return strings.Join(documents(n, text), ",")
}

func documents(n int, text func(i int) string) []string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = text(i)
	}
	return texts
}

func dayKey(i int) string { return time.Date(2000, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) }

func TestKeysThatAreDataAreRefusedWhereTheyWouldBlowUp(t *testing.T) {
	for _, c := range []struct {
		documents []string
		want      []string
	}{
		{[]string{`{"items": [` + repeated(6000, func(i int) string { return fmt.Sprintf(`{"SKU%d": 1}`, i) }) + `]}`},
			[]string{`the keys of "items"`, "6,000 different", "read it as a table with `keysAsRows` \"items\"", "36,000,000 cells"}},
		{documents(5000, func(i int) string { return fmt.Sprintf(`{"name": "x", "a": {"by day": {%q: {"low": 1}}}}`, dayKey(i)) }),
			[]string{"`keysAsRows` \"a.by day\""}},
		{documents(2000, func(i int) string { return fmt.Sprintf(`{"total": 1, "order-%x": 1}`, 1e6+i) }),
			[]string{"at the top level", "`keysAsRows` \".\""}},
		{documents(3000, func(i int) string {
			return fmt.Sprintf(`{"s": {"A%d": 1, "A%d": 1, "A%d": 1}}`, i%1000, 1000+i%500, 2000+i%700)
		}),
			[]string{"`keysAsRows` \"s\""}},
		{[]string{`{"rates": {` + repeated(DefaultMaxFields+1, func(i int) string { return fmt.Sprintf(`%q: 1`, dayKey(i)) }) + `}}`},
			[]string{"10001 fields", "`maxFields`", "`keysAsRows` \"rates\""}},
	} {
		wantError(t, infer(t, nil, c.documents...).Taxonomy().Validate(0), fault.LimitExceeded, c.want...)
	}
}

func TestFewerSuchKeysGetANoticeOnce(t *testing.T) {
	for _, key := range []func(int) string{
		dayKey,
		func(i int) string { return fmt.Sprintf("%02d.01.2024", 1+i) },
		func(i int) string { return fmt.Sprintf("Q%d %d", 1+i%4, 2010+i/4) },
		func(i int) string { return fmt.Sprint("sku_", 100+i) },
		func(i int) string { return fmt.Sprint(4006381333931 + i) },
	} {
		texts := documents(30, func(i int) string { return fmt.Sprintf(`{"total": 1, "prices": {%q: 1}}`, key(i)) })
		in := infer(t, nil, texts[:10]...)
		in.Merge(infer(t, nil, texts[10:]...))
		equal(t, in.Taxonomy().Validate(0), nil)
		if notices := in.Notices(); len(notices) != 1 || !strings.HasSuffix(notices[0], "`keysAsRows` \"prices\"") {
			t.Errorf("%s: %q", key(0), notices)
		}
		equal(t, len(infer(t, in.Taxonomy(), texts...).Notices()), 0)
	}
}

func TestNamesOfFieldsAreNoData(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	object := func(format string, numbers []int) string {
		return "{" + repeated(len(numbers), func(i int) string { return fmt.Sprintf(`"`+format+`": 1`, numbers[i]) }) + "}"
	}
	for name, texts := range map[string][]string{
		"one wide document":  {object("R%05d", random.Perm(DefaultMaxFields))},
		"wide and full":      documents(3, func(int) string { return object("x%d", random.Perm(DefaultMaxFields)) }),
		"wide and sparse":    documents(150, func(int) string { return object("field_%d", random.Perm(DefaultMaxFields)[:20]) }),
		"wide, and recurs":   documents(400, func(int) string { return object("netAmount%d", random.Perm(DefaultMaxFields)[:100]) }),
		"the boxes of forms": documents(20, func(int) string { return object("box%d", random.Perm(60)[:2]) }),
		"years as columns":   documents(50, func(int) string { return object("201%d", random.Perm(10)) }),
	} {
		in := infer(t, nil, texts...)
		if err := in.Taxonomy().Validate(0); err != nil || in.Notices() != nil {
			t.Errorf("%s: %v %q", name, err, in.Notices())
		}
	}
}
