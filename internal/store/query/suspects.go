package query

import (
	"context"
	"fmt"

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

// unsettled returns the condition that an outcome's document is still in a dataset, and no person has judged its value.
func (r *Reader) unsettled(ctx context.Context, ds model.Dataset) (string, error) {
	return Cached(ctx, r, fmt.Sprint("unsettled ", ds.Node, ds.Batches), func(ctx context.Context) (string, int, error) {
		var deleted []uint32
		var seen []uint64
		err := r.db.One(ctx, db.Statement{Name: "judged values", SQL: fmt.Sprintf(
			"SELECT arraySort(groupArrayIf(doc, deleted)), arraySort(groupArrayArray(arrayMap(key -> key + doc, seen))) FROM (%s)", heads(ds, "doc, deleted, seen", "true"),
		)}, &deleted, &seen)
		var conditions []string
		if len(deleted) > 0 {
			conditions = append(conditions, "doc NOT IN "+db.Numbers(deleted))
		}
		if len(seen) > 0 {
			conditions = append(conditions, seenKey+" NOT IN "+db.Numbers(seen))
		}
		condition := db.All(conditions...)
		return condition, len(condition), err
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

// suspectPlaces is a page of suspects before their outcomes are read.
type suspectPlaces struct {
	places []valueAt
	// runs has, for each, a bit for each run that agrees.
	runs  []uint64
	total int64
}

func (r *Reader) suspectPlaces(ctx context.Context, vs Views, ds model.Dataset, q SuspectQuery) (*suspectPlaces, error) {
	unsettled, err := r.unsettled(ctx, ds)
	if err != nil {
		return nil, err
	}
	p, conditions := &db.Params{}, []string{vs.committed(), isError, unsettled}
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

// Suspects returns a page of the errors of the last view that the others, at most 64, share, and that no
// person has judged in a dataset.
func (r *Reader) Suspects(ctx context.Context, vs Views, ds model.Dataset, q SuspectQuery) (*Page[*Suspect], error) {
	if len(vs) < q.MinRuns {
		return PageOf([]*Suspect{}, q.Window), nil
	}
	found, err := r.suspectPlaces(ctx, vs, ds, q)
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
		suspect := &Suspect{Outcome: outcomes[at][last.ID][0], Key: at.key}
		for bit, run := range vs {
			if found.runs[i]>>bit&1 == 1 {
				suspect.Runs = append(suspect.Runs, run.Number)
			}
		}
		page.Items = append(page.Items, suspect)
	}
	return page, nil
}
