package db

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/rand"
	"reflect"
	"sync"
	"testing"
	"testing/quick"

	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
)

func TestMain(m *testing.M) { enginetest.Main(m) }

func TestEncodedValuesComeBack(t *testing.T) {
	type values struct {
		Flag     bool
		Small    int8
		Large    uint64
		Counts   [3]int64
		Rough    float32
		Optional *float64
		Texts    []string
		ByID     map[uint16]*struct{ Lists [][]uint32 }
	}
	comesBack := func(want, got values) bool {
		rest := decode(append(encode(nil, reflect.ValueOf(want)), 7), reflect.ValueOf(&got).Elem())
		return reflect.DeepEqual(got, want) && len(rest) == 1
	}
	if err := quick.Check(comesBack, &quick.Config{MaxCount: 20, Rand: rand.New(rand.NewSource(1))}); err != nil {
		t.Error(err)
	}
	full := values{Flag: true, Counts: [3]int64{1, 2, 3}, Optional: new(1.0), Texts: []string{"a"}}
	for _, want := range []values{{}, {Optional: new(0.0), Texts: []string{}}, {Small: -1, Optional: new(math.Inf(-1)), Texts: []string{"", "\xff\x00"}}} {
		if !comesBack(want, full) {
			t.Errorf("%+v does not come back", want)
		}
	}
}

// The queries here give random numbers, which are the same only if they were remembered.
func TestWhichResultsAreRemembered(t *testing.T) {
	connection, err := Open(t.Context(), Config{Options: enginetest.Options(t), Logger: slog.Default()})
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	if err := connection.Exec(t.Context(), Statement{SQL: "CREATE TABLE prepared (run UInt32, baseline UInt32, stamp String, keys String) ENGINE = ReplacingMergeTree ORDER BY run"}); err != nil {
		t.Fatal(err)
	}
	d := connection.Remembering()
	sum := func(d *DB, st Statement) (sum uint64) {
		var n uint64
		if err := d.Each(t.Context(), st, []any{&n}, func() error { sum += n; return nil }); err != nil {
			t.Error(err)
		}
		return sum
	}
	numbers := func(rows int) string { return fmt.Sprintf("SELECT rand64() AS batch FROM numbers(%d)", rows) }
	for name, c := range map[string]struct {
		db         *DB
		statement  Statement
		remembered bool
	}{
		"plain":          {d, Statement{SQL: numbers(3)}, true},
		"bulk":           {d, Statement{SQL: numbers(3), Bulk: true}, false},
		"of the store":   {connection, Statement{SQL: numbers(3)}, false},
		"names no batch": {d, Statement{SQL: "SELECT rand64()"}, false},
		"large":          {d, Statement{SQL: numbers(250_000)}, false},
	} {
		var sums [3]uint64
		var group sync.WaitGroup
		for i := range sums {
			group.Go(func() { sums[i] = sum(c.db, c.statement) })
		}
		group.Wait()
		if same := sums[0] == sums[1] && sums[0] == sums[2]; same != c.remembered || sums[1] == 0 {
			t.Errorf("%s: %v", name, sums)
		}
	}

	with := func(value any) Statement {
		p := &Params{}
		return Statement{SQL: numbers(1) + " WHERE notEmpty(" + p.Bind(value) + ")", Params: p}
	}
	if first := sum(d, with([]string{"a b"})); first == sum(d, with([]string{"a", "b"})) || first != sum(d, with([]string{"a b"})) {
		t.Error("a result does not go by its parameters")
	}

	for _, stop := range []error{errors.New("enough"), context.Canceled} {
		st := Statement{SQL: "SELECT number AS batch FROM numbers(10) ORDER BY batch LIMIT 4", Total: new(int64)}
		if err := d.Each(t.Context(), st, []any{new(uint64)}, func() error { return stop }); !errors.Is(err, stop) {
			t.Errorf("got %v, want %v", err, stop)
		}
		st.Total = new(int64)
		if got := sum(d, st); got != 6 || *st.Total != 10 {
			t.Errorf("after a reader that stopped early: a sum of %d, and %d rows in all", got, *st.Total)
		}
	}
}
