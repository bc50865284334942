package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// bucketBits sets how many documents of a field are counted together, so that a page reads only its own.
const bucketBits = 12

// valueKey returns the expression that is the same for the outcomes of one annotation in both runs of a sample. The
// extra values of a cell share one, as do those of all extra rows. Where a document was stored again with its rows
// in another order, its annotations are known by their text alone.
func (r *Reader) valueKey(ctx context.Context, m *Sample) (string, error) {
	const place = "cityHash64(annotated_parents, annotated_row)"
	before, after := m.sides[0], m.sides[1]
	return Cached(ctx, r, "value key "+m.Key(), func(ctx context.Context) (key string, _ int, err error) {
		var stored, moved []uint32
		if before.Dataset.Revision != after.Dataset.Revision {
			err = r.db.One(ctx, r.grouping("documents stored again", nil, "SELECT groupArray(doc) FROM %s", r.shardwise(
				`SELECT doc, maxIf(batch, %[2]s) AS before, maxIf(batch, %[3]s) AS after FROM documents WHERE node = %[1]d
				GROUP BY doc HAVING before != after AND least(before, after) > 0`,
				after.Dataset.Node, db.InBatches(before.Dataset.Batches), db.InBatches(after.Dataset.Batches)),
			), &stored)
		}
		if err == nil && len(stored) > 0 {
			p := &db.Params{}
			err = r.db.One(ctx, r.grouping("moved rows", p, "SELECT groupArray(doc) FROM %s", r.shardwise(`
				SELECT doc FROM outcomes WHERE %s AND doc IN %s AND annotated != '' GROUP BY doc
				HAVING sumIf(cityHash64(field, %s, annotated), %s) != sumIf(cityHash64(field, %[3]s, annotated), %[5]s)`,
				m.where(p), db.Numbers(stored), place, before.is(), after.is()),
			), &moved)
		}
		if key = "cityHash64(" + place + ", annotated)"; len(moved) > 0 {
			key = fmt.Sprintf("cityHash64(if(doc IN %s, 0, %s), annotated)", db.Numbers(moved), place)
		}
		return key, len(key), err
	})
}

// errRunGone is for rows that one query finds and the next does not.
var errRunGone = fault.New(fault.NotFound, "one of the runs has just been deleted")

// valueAt names the outcomes of one cell that have one key.
type valueAt struct {
	field taxonomy.ID
	doc   uint32
	key   uint64
}

// outcomesAt returns the outcomes at some places, with their documents' ids, by run.
func (r *Reader) outcomesAt(ctx context.Context, vs Views, key string, places []valueAt) (map[valueAt]map[uint32][]*Outcome, error) {
	result := map[valueAt]map[uint32][]*Outcome{}
	if len(places) == 0 {
		return result, nil
	}
	var cells []string
	var docs []uint32
	var keys []uint64
	for _, at := range places {
		result[at] = map[uint32][]*Outcome{}
		cells, docs, keys = append(cells, fmt.Sprintf("(%d, %d)", at.field, at.doc)), append(docs, at.doc), append(keys, at.key)
	}
	ids, err := r.DocumentIDs(ctx, vs, docs)
	if err != nil {
		return nil, err
	}
	var (
		run uint32
		at  valueAt
		row Outcome
	)
	return result, r.db.Each(ctx, db.Statement{Name: "outcomes by key", SQL: fmt.Sprintf(
		"SELECT run, %s AS key, %s FROM outcomes WHERE %s AND (field, doc) IN (%s) AND key IN %s ORDER BY %s, pair",
		key, outcomeRow, vs.committed(), strings.Join(cells, ", "), db.Numbers(keys), withinCell,
	)}, append([]any{&run, &at.key}, row.dest()...), func() error {
		at.field, at.doc, row.DocumentID = row.Field, row.Doc, ids[RunDoc{run, row.Doc}]
		if byRun := result[at]; byRun != nil {
			byRun[run] = append(byRun[run], new(row))
		}
		return nil
	})
}

// countedPage returns a page, as yet without items, of a list whose length is known.
func countedPage[T any](w Window, total int64) *Page[T] {
	return &Page[T]{
		Items: []T{}, Window: w, HasNext: int64(w.Offset+w.Limit) < total,
		Total: func(context.Context) (int64, error) { return total, nil },
	}
}

// ValueChange is what became of a value that is wrong in either of two runs.
type ValueChange string

// The kinds of change.
const (
	Fixed      ValueChange = "FIXED"
	Broken     ValueChange = "BROKEN"
	StillWrong ValueChange = "STILL_WRONG"
)

// ChangedCounts counts the values of each ValueChange.
type ChangedCounts struct{ Fixed, Broken, StillWrong int64 }

// of returns the count of one kind, or of all if it is empty.
func (c ChangedCounts) of(kind ValueChange) int64 {
	switch kind {
	case Fixed:
		return c.Fixed
	case Broken:
		return c.Broken
	case StillWrong:
		return c.StillWrong
	}
	return c.Fixed + c.Broken + c.StillWrong
}

// bucket is the changes of one field in a range of documents.
type bucket struct {
	field taxonomy.ID
	first uint32
	ChangedCounts
}

// ChangeQuery asks for changed values. Each part that is set must hold.
type ChangeQuery struct {
	Kind       ValueChange
	Fields     []taxonomy.ID // nil for all
	DocumentID *string
	Window     Window
}

// errors returns the table and the condition for the errors of both sides, perhaps in one document. A value is
// chosen if its error is on either side, or one that is still wrong in another way would seem fixed.
func (m *Sample) errors(p *db.Params, valueKey string, documentID *string) string {
	from := db.All(m.rows(p, valueGrain), isError)
	if grainOf(m.run.Only) == valueGrain {
		from = fmt.Sprintf("outcomes WHERE %s AND %s AND (field, doc, %s) IN (SELECT field, doc, %[3]s FROM %s)", m.where(p), isError, valueKey, from)
	}
	if documentID != nil {
		from += fmt.Sprintf(" AND doc IN (SELECT doc FROM document_totals WHERE %s AND id = %s)", m.run.committed(), p.Bind(*documentID))
	}
	return from
}

// buckets returns the counts of all changes, in the order of a list of them.
func (r *Reader) buckets(ctx context.Context, m *Sample, documentID *string) ([]bucket, error) {
	key := "changes " + m.Key()
	if documentID != nil {
		key += "|" + *documentID
	}
	return Cached(ctx, r, key, func(ctx context.Context) (list []bucket, _ int, err error) {
		valueKey, err := r.valueKey(ctx, m)
		if err != nil {
			return nil, 0, err
		}
		p := &db.Params{}
		var row bucket
		// Intersecting a bucket's keys is quicker than grouping by each. Keys that repeat are numbered first.
		err = r.db.Each(ctx, r.grouping("count changed values", p, `
			SELECT field, first, sum(was - still), sum(now - still), sum(still) FROM %s GROUP BY field, first ORDER BY field, first`,
			r.shardwise(`SELECT field, first, toInt64(length(before)) AS was, toInt64(length(after)) AS now,
					was + now - arrayUniq(arrayMap((k, n) -> k + n, arrayConcat(before, after), arrayConcat(arrayEnumerateUniq(before), arrayEnumerateUniq(after)))) AS still
				FROM (SELECT field, bitShiftLeft(bitShiftRight(doc, %d), %[1]d) AS first,
					groupArrayIf(cityHash64(doc, %s) AS key, %s) AS before, groupArrayIf(key, %s) AS after FROM %s GROUP BY field, first)`,
				bucketBits, valueKey, m.sides[0].is(), m.sides[1].is(), m.errors(p, valueKey, documentID)),
		), []any{&row.field, &row.first, &row.Fixed, &row.Broken, &row.StillWrong}, func() error {
			list = append(list, row)
			return nil
		})
		return list, 32 * len(list), err
	})
}

// CountChanges counts the changed values of a sample of two runs: of one field, or of all if it is nil.
func (r *Reader) CountChanges(ctx context.Context, m *Sample, field *taxonomy.Field) (sum ChangedCounts, err error) {
	list, err := r.buckets(ctx, m, nil)
	for _, part := range ofField(list, field) {
		sum = ChangedCounts{sum.Fixed + part.Fixed, sum.Broken + part.Broken, sum.StillWrong + part.StillWrong}
	}
	return sum, err
}

func ofField(list []bucket, field *taxonomy.Field) []bucket {
	if field == nil {
		return list
	}
	start := func(id int) int {
		i, _ := slices.BinarySearchFunc(list, id, func(s bucket, id int) int { return cmp.Compare(int(s.field), id) })
		return i
	}
	return list[start(int(field.ID)):start(int(field.ID)+1)]
}

// ChangedValue is an annotation beside the predictions of two runs.
type ChangedValue struct {
	Kind ValueChange
	// Outcome is a wrong one, the run's if it has one. It gives the place and the annotation.
	Outcome       *Outcome
	Before, After string // empty where there is no value
}

// ChangedValues returns a page of the values of a sample of two runs that are wrong in either, by field and document.
func (r *Reader) ChangedValues(ctx context.Context, m *Sample, q ChangeQuery) (*Page[*ChangedValue], error) {
	list, err := r.buckets(ctx, m, q.DocumentID)
	if err != nil {
		return nil, err
	}
	chosen := map[taxonomy.ID]bool{}
	for _, id := range q.Fields {
		chosen[id] = true
	}
	var total, skipped int64
	var ranges []string
	from, to := int64(q.Window.Offset), int64(q.Window.Offset+q.Window.Limit)
	for _, part := range list {
		if q.Fields != nil && !chosen[part.field] {
			continue
		}
		n := part.of(q.Kind)
		if total+n <= from {
			skipped += n
		} else if n > 0 && total < to {
			ranges = append(ranges, fmt.Sprintf("field = %d AND doc BETWEEN %d AND %d", part.field, part.first, part.first+1<<bucketBits-1))
		}
		total += n
	}
	page := countedPage[*ChangedValue](q.Window, total)
	if len(ranges) == 0 {
		return page, nil
	}
	valueKey, err := r.valueKey(ctx, m)
	if err != nil {
		return nil, err
	}
	var (
		p      = &db.Params{}
		at     valueAt
		nth    int64
		places []valueAt
		nths   []int64
	)
	err = r.db.Each(ctx, r.grouping("changed values", p, `
		WITH multiIf(nth >= before, '%s', nth >= after, '%s', '%s') AS kind SELECT field, doc, key, nth
		FROM %s ARRAY JOIN range(greatest(before, after)) AS nth
		WHERE %s IN ('', kind) ORDER BY field, doc, place, key, nth LIMIT %d OFFSET %d`,
		Broken, Fixed, StillWrong, r.shardwise(`
			SELECT field, doc, %s AS key, min(pair) AS place, toInt64(countIf(%s)) AS before, toInt64(countIf(%s)) AS after
			FROM %s AND (%s) GROUP BY field, doc, key`,
			valueKey, m.sides[0].is(), m.sides[1].is(), m.errors(p, valueKey, q.DocumentID), strings.Join(ranges, " OR ")),
		p.Bind(string(q.Kind)), q.Window.Limit, from-skipped,
	), []any{&at.field, &at.doc, &at.key, &nth}, func() error {
		places, nths = append(places, at), append(nths, nth)
		return nil
	})
	if err != nil {
		return nil, err
	}
	outcomes, err := r.outcomesAt(ctx, m.whole(), valueKey, places)
	if err != nil {
		return nil, err
	}
	changes := map[valueAt][]ChangedValue{}
	for at, byRun := range outcomes {
		changes[at] = changesOf(byRun[m.sides[0].ID], byRun[m.sides[1].ID])
	}
	for i, at := range places {
		if int(nths[i]) >= len(changes[at]) {
			return nil, errRunGone
		}
		page.Items = append(page.Items, &changes[at][nths[i]])
	}
	return page, nil
}

// changesOf pairs the errors that two runs have under one key, those with the same prediction first. An error
// that is left over stands beside the other run's right prediction.
func changesOf(before, after []*Outcome) (changes []ChangedValue) {
	split := func(outcomes []*Outcome) (wrong []*Outcome, right string) {
		for _, o := range outcomes {
			if o.Kind == score.Correct || o.Kind == score.CorrectMissing {
				right = o.Predicted
			} else {
				wrong = append(wrong, o)
			}
		}
		return wrong, right
	}
	before, wasRight := split(before)
	after, isRight := split(after)
	balance := map[string]int{}
	for _, o := range before {
		balance[o.Predicted]++
	}
	after = slices.DeleteFunc(after, func(o *Outcome) bool {
		if balance[o.Predicted]--; balance[o.Predicted] >= 0 {
			changes = append(changes, ChangedValue{StillWrong, o, o.Predicted, o.Predicted})
		}
		return balance[o.Predicted] >= 0
	})
	before = slices.DeleteFunc(before, func(o *Outcome) bool {
		balance[o.Predicted]--
		return balance[o.Predicted] < 0
	})
	for i := range max(len(before), len(after)) {
		switch {
		case i >= len(before):
			changes = append(changes, ChangedValue{Broken, after[i], wasRight, after[i].Predicted})
		case i >= len(after):
			changes = append(changes, ChangedValue{Fixed, before[i], before[i].Predicted, isRight})
		default:
			changes = append(changes, ChangedValue{StillWrong, after[i], before[i].Predicted, after[i].Predicted})
		}
	}
	return changes
}
