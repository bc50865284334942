package query

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// PredictionsDigest is the same for runs that were given the same predictions, however they were scored.
func (r *Reader) PredictionsDigest(ctx context.Context, v View) (uint64, error) {
	return Cached(ctx, r, "predictions digest "+v.Key(), func(ctx context.Context) (digest uint64, _ int, err error) {
		err = r.db.One(ctx, db.Statement{
			Name: "digest of predictions",
			SQL:  "SELECT sum(cityHash64(id, record)) FROM predictions WHERE status != 'MISSING_PREDICTION' AND " + v.committed(),
		}, &digest)
		return digest, 0, err
	})
}

// SuspectQuery asks for errors on which at least MinRuns runs agree.
type SuspectQuery struct {
	MinRuns int
	Field   *taxonomy.Field // nil for all
	Kinds   []string        // nil for all
	Window  Window
}

// Suspect is an error that several runs make alike.
type Suspect struct {
	Outcome *Outcome
	// Key tells it from the others of its cell.
	Key uint64
	// Runs has their numbers.
	Runs []int
}

// suspectKey is the same for the same error in all runs.
const suspectKey = "cityHash64(annotated_parents, annotated_row, annotated, predicted, toUInt8(outcome))"

// seenKey is model.SeenKey for an outcome, plus its document. The annotation's text tells a value from others, or else the prediction's.
const seenKey = `bitXor(xxh3(concat(toString(field), ':', annotated_parents, if(annotated_parents != '' AND annotated_row > 0, '.', ''),
	if(annotated_row > 0, toString(annotated_row), ''))), xxh3(if(annotated_row = 0 AND pair > 0, predicted, annotated))) + doc`

// settling is what takes suspects off a list: their document is deleted, or a person has judged their value.
type settling struct {
	// docs are those in which anything is settled.
	docs, deleted []uint32
	seen          []uint64
}

func (r *Reader) settlingOf(ctx context.Context, ds model.Dataset) (*settling, error) {
	return Cached(ctx, r, fmt.Sprint("settling ", ds.Node, ds.Batches), func(ctx context.Context) (*settling, int, error) {
		var s settling
		err := r.db.One(ctx, db.Statement{Name: "judged values", SQL: fmt.Sprintf(
			`SELECT arraySort(groupArray(doc)), arraySort(groupArrayIf(doc, deleted)), arraySort(groupArrayArray(arrayMap(key -> key + doc, seen)))
			FROM (%s) WHERE deleted OR notEmpty(seen)`, heads(ds, "doc, deleted, seen", "true"),
		)}, &s.docs, &s.deleted, &s.seen)
		return &s, 8 * (len(s.docs) + len(s.seen)), err
	})
}

// SuspectPlace is where a suspect stands in a run.
type SuspectPlace struct {
	Doc   uint32
	Field taxonomy.ID
	Key   uint64
}

// SuspectAt returns the outcome at a place, or nil.
func (r *Reader) SuspectAt(ctx context.Context, v View, place SuspectPlace) (*Outcome, error) {
	at := valueAt{field: place.Field, doc: place.Doc, key: place.Key}
	outcomes, err := r.outcomesAt(ctx, Views{v}, suspectKey, []valueAt{at})
	if len(outcomes[at][v.ID]) == 0 {
		return nil, err
	}
	return outcomes[at][v.ID][0], err
}

// rankedSuspect is a suspect before its outcome is read.
type rankedSuspect struct {
	valueAt
	// runs has a bit for each run that agrees.
	runs uint64
}

// suspectOrder is what compareSuspects does, in SQL.
const suspectOrder = "bitCount(runs) DESC, field, doc, key"

func compareSuspects(a, b rankedSuspect) int {
	return cmp.Or(cmp.Compare(bits.OnesCount64(b.runs), bits.OnesCount64(a.runs)), cmp.Compare(a.field, b.field), cmp.Compare(a.doc, b.doc), cmp.Compare(a.key, b.key))
}

// ranking is a part of a list of suspects, and the length of the whole.
type ranking struct {
	items []rankedSuspect
	total int64
}

// rankedAtOnce is the least part of a list that is read.
const rankedAtOnce = 4096

// rankSuspects returns a part of their list. rows is a condition on each outcome, and having one on those of a suspect together.
func (r *Reader) rankSuspects(ctx context.Context, vs Views, q SuspectQuery, rows, having string, from, to int) (*ranking, error) {
	p := &db.Params{}
	conditions := []string{vs.committed(), isError, rows}
	if q.Kinds != nil {
		conditions = append(conditions, db.OneOf(p, "outcome", q.Kinds))
	}
	if q.Field != nil {
		conditions = append(conditions, fmt.Sprintf("field = %d", q.Field.ID))
	}
	// The first row is always read, since it carries the total.
	st := r.grouping("suspect annotations", p, `
		SELECT field, doc, key, runs, total, toInt64(n) FROM (
			SELECT *, toInt64(count() OVER ()) AS total, row_number() OVER (ORDER BY %s) AS n FROM %s)
		WHERE n = 1 OR n BETWEEN %d AND %d ORDER BY n`, suspectOrder, r.shardwise(`
			SELECT field, doc, %s AS key, groupBitOr(bitShiftLeft(toUInt64(1), toUInt8(indexOf(%s, run) - 1))) AS runs
			FROM outcomes WHERE %s GROUP BY field, doc, key HAVING bitTest(runs, %d) AND bitCount(runs) >= %d AND %s`,
		suspectKey, db.Numbers(vs.runIDs()), db.All(conditions...), len(vs)-1, q.MinRuns, having), from+1, to)
	return Cached(ctx, r, fmt.Sprint("suspects ", xxh3.HashString128(st.SQL), q.Kinds), func(ctx context.Context) (*ranking, int, error) {
		var (
			found ranking
			item  rankedSuspect
			n     int64
		)
		err := r.db.Each(ctx, st, []any{&item.field, &item.doc, &item.key, &item.runs, &found.total, &n}, func() error {
			if int(n) > from {
				found.items = append(found.items, item)
			}
			return nil
		})
		return &found, 24 * len(found.items), err
	})
}

// settledSuspects returns those that are off the list, in its order.
func (r *Reader) settledSuspects(ctx context.Context, vs Views, ds model.Dataset, q SuspectQuery) ([]rankedSuspect, error) {
	s, err := r.settlingOf(ctx, ds)
	if err != nil || len(s.docs) == 0 {
		return nil, err
	}
	settled := []string{"false"}
	if len(s.deleted) > 0 {
		settled = append(settled, "doc IN "+db.Numbers(s.deleted))
	}
	if len(s.seen) > 0 {
		settled = append(settled, seenKey+" IN "+db.Numbers(s.seen))
	}
	found, err := r.rankSuspects(ctx, vs, q, "doc IN "+db.Numbers(s.docs), "max("+strings.Join(settled, " OR ")+")", 0, math.MaxInt)
	if err != nil {
		return nil, err
	}
	return found.items, nil
}

// openSuspects returns the query's window. Ranking takes a pass over the runs, so it leaves in what is settled, and
// stays in the cache while a person works.
func (r *Reader) openSuspects(ctx context.Context, vs Views, ds model.Dataset, q SuspectQuery) (*ranking, error) {
	settled, err := r.settledSuspects(ctx, vs, ds, q)
	if err != nil {
		return nil, err
	}
	from := q.Window.Offset / rankedAtOnce * rankedAtOnce
	to := ((q.Window.Offset+q.Window.Limit+len(settled))/rankedAtOnce + 1) * rankedAtOnce
	all, err := r.rankSuspects(ctx, vs, q, "true", "true", from, to)
	if err != nil {
		return nil, err
	}
	open := &ranking{total: all.total - int64(len(settled))}
	for i, item := range all.items {
		before, isSettled := slices.BinarySearchFunc(settled, item, compareSuspects)
		if !isSettled && from+i-before >= q.Window.Offset && len(open.items) < q.Window.Limit {
			open.items = append(open.items, item)
		}
	}
	return open, nil
}

// Suspects returns a page of the errors of the last view that the others, at most 64, share, and that no
// person has judged in a dataset.
func (r *Reader) Suspects(ctx context.Context, vs Views, ds model.Dataset, q SuspectQuery) (*Page[*Suspect], error) {
	if len(vs) < q.MinRuns {
		return PageOf([]*Suspect{}, q.Window), nil
	}
	found, err := r.openSuspects(ctx, vs, ds, q)
	if err != nil {
		return nil, err
	}
	last := vs[len(vs)-1]
	places := make([]valueAt, len(found.items))
	for i, item := range found.items {
		places[i] = item.valueAt
	}
	outcomes, err := r.outcomesAt(ctx, Views{last}, suspectKey, places)
	if err != nil {
		return nil, err
	}
	page := countedPage[*Suspect](q.Window, found.total)
	for i, at := range places {
		if len(outcomes[at][last.ID]) == 0 {
			return nil, errRunGone
		}
		suspect := &Suspect{Outcome: outcomes[at][last.ID][0], Key: at.key}
		for bit, run := range vs {
			if found.items[i].runs>>bit&1 == 1 {
				suspect.Runs = append(suspect.Runs, run.Number)
			}
		}
		page.Items = append(page.Items, suspect)
	}
	return page, nil
}
