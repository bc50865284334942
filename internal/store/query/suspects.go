package query

import (
	"context"
	"fmt"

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
	// Runs has their numbers.
	Runs []int
}

// suspectKey is the same for the same error in all runs.
const suspectKey = "cityHash64(annotated_parents, annotated_row, annotated, predicted, toUInt8(outcome))"

// suspectPlaces is a page of suspects before their outcomes are read.
type suspectPlaces struct {
	places []valueAt
	// runs has, for each, a bit for each run that agrees.
	runs  []uint64
	total int64
}

func (r *Reader) suspectPlaces(ctx context.Context, vs Views, q SuspectQuery) (*suspectPlaces, error) {
	p, conditions := &db.Params{}, []string{vs.committed(), isError}
	if q.Kinds != nil {
		conditions = append(conditions, db.OneOf(p, "outcome", q.Kinds))
	}
	if q.Field != nil {
		conditions = append(conditions, fmt.Sprintf("field = %d", q.Field.ID))
	}
	// The first row is always read, since it carries the total.
	st := r.grouping("suspect annotations", p, `
		SELECT field, doc, key, runs, total, toInt64(n) FROM (
			SELECT *, toInt64(count() OVER ()) AS total, row_number() OVER (ORDER BY bitCount(runs) DESC, field, doc, key) AS n FROM %s)
		WHERE n = 1 OR n BETWEEN %d AND %d ORDER BY n`, r.shardwise(`
			SELECT field, doc, %s AS key, groupBitOr(bitShiftLeft(toUInt64(1), toUInt8(indexOf(%s, run) - 1))) AS runs
			FROM outcomes WHERE %s GROUP BY field, doc, key HAVING bitTest(runs, %d) AND bitCount(runs) >= %d`,
		suspectKey, db.Numbers(vs.runIDs()), db.All(conditions...), len(vs)-1, q.MinRuns), q.Window.Offset+1, q.Window.Offset+q.Window.Limit)
	return Cached(ctx, r, fmt.Sprint(st.SQL, q.Kinds), func(ctx context.Context) (*suspectPlaces, int, error) {
		var (
			found suspectPlaces
			at    valueAt
			runs  uint64
			n     int64
		)
		err := r.db.Each(ctx, st, []any{&at.field, &at.doc, &at.key, &runs, &found.total, &n}, func() error {
			if int(n) > q.Window.Offset && q.Window.Limit > 0 {
				found.places, found.runs = append(found.places, at), append(found.runs, runs)
			}
			return nil
		})
		return &found, 24 * len(found.runs), err
	})
}

// Suspects returns a page of the errors of the last view that the others, at most 64, share.
func (r *Reader) Suspects(ctx context.Context, vs Views, q SuspectQuery) (*Page[*Suspect], error) {
	if len(vs) < q.MinRuns {
		return PageOf([]*Suspect{}, q.Window), nil
	}
	found, err := r.suspectPlaces(ctx, vs, q)
	if err != nil {
		return nil, err
	}
	last := vs[len(vs)-1]
	outcomes, err := r.outcomesAt(ctx, Views{last}, suspectKey, found.places)
	if err != nil {
		return nil, err
	}
	page := countedPage[*Suspect](q.Window, found.total)
	for i, at := range found.places {
		if len(outcomes[at][last.ID]) == 0 {
			return nil, errRunGone
		}
		suspect := &Suspect{Outcome: outcomes[at][last.ID][0]}
		for bit, run := range vs {
			if found.runs[i]>>bit&1 == 1 {
				suspect.Runs = append(suspect.Runs, run.Number)
			}
		}
		page.Items = append(page.Items, suspect)
	}
	return page, nil
}
