package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

const (
	// valueKey is the same for the outcomes of one annotation in all runs. An extra value that has no empty cell to
	// stand for it is known by its own text.
	valueKey = "cityHash64(annotated_parents, annotated_row, annotated, if(outcome = 'EXTRA' AND NOT annotated_as_missing, predicted, ''))"
	// bucketBits sets how many documents of a field are counted together, so that a page reads only its own.
	bucketBits = 12
)

// valueAt names the outcomes of one cell that have one key.
type valueAt struct {
	field taxonomy.ID
	doc   uint32
	key   uint64
}

// outcomesAt returns the outcomes at some places, with their documents' ids, by run.
func (s *Store) outcomesAt(ctx context.Context, v View, key string, places []valueAt) (map[valueAt]map[uint32][]*Outcome, error) {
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
	ids, err := s.DocumentIDs(ctx, v, docs)
	if err != nil {
		return nil, err
	}
	var (
		run uint32
		at  valueAt
		row Outcome
	)
	return result, s.each(ctx, statement{name: "outcomes by key", sql: fmt.Sprintf(
		"SELECT run, %s AS key, %s FROM outcomes WHERE %s AND (field, doc) IN (%s) AND key IN %s ORDER BY %s, pair",
		key, outcomeRow, v.committed(), strings.Join(cells, ", "), numbers(keys), withinCell,
	)}, append([]any{&run, &at.key}, row.dest()...), func() error {
		at.field, at.doc, row.DocumentID = row.Field, row.Doc, ids[RunDoc{run, row.Doc}]
		if byRun := result[at]; byRun != nil {
			byRun[run] = append(byRun[run], new(row))
		}
		return nil
	})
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
	Field      *taxonomy.Field
	DocumentID *string
	Window     Window
}

// errorsByValue returns a table expression with the number of errors that each side has under each key.
func (m *Sample) errorsByValue(p *params, documentID *string, condition string) string {
	if documentID != nil {
		condition += fmt.Sprintf(" AND doc IN (SELECT doc FROM document_totals WHERE %s AND id = %s)", m.run.committed(), p.bind(*documentID))
	}
	return fmt.Sprintf(`(SELECT field, doc, %s AS key, min(pair) AS place, toInt64(countIf(%s)) AS before, toInt64(countIf(%s)) AS after
		FROM outcomes WHERE %s GROUP BY field, doc, key)`, valueKey, m.sides[0].is(), m.sides[1].is(), all(m.where(p), isError, condition))
}

// buckets returns the counts of all changes, in the order of a list of them.
func (s *Store) buckets(ctx context.Context, m *Sample, documentID *string) ([]bucket, error) {
	key := "changes " + m.Key()
	if documentID != nil {
		key += "|" + *documentID
	}
	return Cached(ctx, s, key, func(ctx context.Context) (list []bucket, _ int, err error) {
		p := &params{}
		var row bucket
		err = s.each(ctx, s.grouping("count changed values", p, `
			SELECT field, first, sum(was - still), sum(now - still), sum(still) FROM %s GROUP BY field, first ORDER BY field, first`,
			s.shardwise(`SELECT field, bitShiftLeft(bitShiftRight(doc, %d), %[1]d) AS first,
					sum(before) AS was, sum(after) AS now, sum(least(before, after)) AS still
				FROM %s GROUP BY field, first`, bucketBits, m.errorsByValue(p, documentID, all())),
		), []any{&row.field, &row.first, &row.Fixed, &row.Broken, &row.StillWrong}, func() error {
			list = append(list, row)
			return nil
		})
		return list, 32 * len(list), err
	})
}

// CountChanges counts the changed values of a sample of two runs: of one field, or of all if it is nil.
func (s *Store) CountChanges(ctx context.Context, m *Sample, field *taxonomy.Field) (sum ChangedCounts, err error) {
	list, err := s.buckets(ctx, m, nil)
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
func (s *Store) ChangedValues(ctx context.Context, m *Sample, q ChangeQuery) (*Page[*ChangedValue], error) {
	list, err := s.buckets(ctx, m, q.DocumentID)
	if err != nil {
		return nil, err
	}
	var total, skipped int64
	var ranges []string
	from, to := int64(q.Window.Offset), int64(q.Window.Offset+q.Window.Limit)
	for _, part := range ofField(list, q.Field) {
		n := part.of(q.Kind)
		if total+n <= from {
			skipped += n
		} else if n > 0 && total < to {
			ranges = append(ranges, fmt.Sprintf("field = %d AND doc BETWEEN %d AND %d", part.field, part.first, part.first+1<<bucketBits-1))
		}
		total += n
	}
	page := &Page[*ChangedValue]{
		Items: []*ChangedValue{}, Window: q.Window, HasNext: to < total,
		Total: func(context.Context) (int64, error) { return total, nil },
	}
	if len(ranges) == 0 {
		return page, nil
	}
	var (
		p      = &params{}
		at     valueAt
		nth    int64
		kind   string
		places []valueAt
		nths   []int64
	)
	err = s.each(ctx, s.grouping("changed values", p, `
		SELECT field, doc, key, nth, multiIf(nth >= before, '%s', nth >= after, '%s', '%s') AS kind
		FROM %s ARRAY JOIN range(greatest(before, after)) AS nth
		WHERE %s IN ('', kind) ORDER BY field, doc, place, key, nth LIMIT %d OFFSET %d`,
		Broken, Fixed, StillWrong, s.shardwise("SELECT * FROM %s", m.errorsByValue(p, q.DocumentID, "("+strings.Join(ranges, " OR ")+")")),
		p.bind(string(q.Kind)), q.Window.Limit, from-skipped,
	), []any{&at.field, &at.doc, &at.key, &nth, &kind}, func() error {
		places, nths, page.Items = append(places, at), append(nths, nth), append(page.Items, &ChangedValue{Kind: ValueChange(kind)})
		return nil
	})
	if err != nil {
		return nil, err
	}
	outcomes, err := s.outcomesAt(ctx, m.whole(), valueKey, places)
	if err != nil {
		return nil, err
	}
	for i, item := range page.Items {
		wasWrong, before := nthError(outcomes[places[i]][m.sides[0].ID], nths[i])
		isWrong, after := nthError(outcomes[places[i]][m.sides[1].ID], nths[i])
		item.Outcome, item.Before, item.After = cmp.Or(isWrong, wasWrong), before, after
	}
	return page, nil
}

// nthError returns one of the errors under a key and its prediction; past the last, the right prediction.
func nthError(outcomes []*Outcome, nth int64) (_ *Outcome, predicted string) {
	for _, o := range outcomes {
		switch {
		case o.Kind == score.Correct || o.Kind == score.CorrectMissing:
			predicted = o.Predicted
		case nth == 0:
			return o, o.Predicted
		default:
			nth--
		}
	}
	return nil, predicted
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

// Suspects returns a page of the errors of the view's last run that others of its runs, at most 64, share.
func (s *Store) Suspects(ctx context.Context, v View, q SuspectQuery) (*Page[*Suspect], error) {
	const key = "cityHash64(annotated_parents, annotated_row, annotated, predicted, toUInt8(outcome))"
	var (
		p        = &params{}
		last     = len(v.Runs) - 1
		at       valueAt
		agreeing uint64
		places   []valueAt
	)
	if len(v.Runs) < q.MinRuns {
		return PageOf([]*Suspect{}, q.Window), nil
	}
	conditions := []string{v.committed(), isError}
	if q.Kinds != nil {
		conditions = append(conditions, oneOf(p, "outcome", q.Kinds))
	}
	if q.Field != nil {
		conditions = append(conditions, fmt.Sprintf("field = %d", q.Field.ID))
	}
	result, err := pages(ctx, s, listing{
		name: "suspect annotations", columns: "field, doc, key, runs", owner: "0", owners: []uint32{0},
		order: "bitCount(runs) DESC, field, doc, key", params: p,
		from: s.shardwise(`SELECT field, doc, %s AS key, groupBitOr(bitShiftLeft(toUInt64(1), toUInt8(indexOf(%s, run) - 1))) AS runs
			FROM outcomes WHERE %s GROUP BY field, doc, key HAVING bitTest(runs, %d) AND bitCount(runs) >= %d`,
			key, numbers(v.runIDs()), all(conditions...), last, q.MinRuns),
	}, q.Window, []any{&at.field, &at.doc, &at.key, &agreeing}, func() *Suspect {
		places = append(places, at)
		suspect := &Suspect{}
		for i, run := range v.Runs {
			if agreeing>>i&1 == 1 {
				suspect.Runs = append(suspect.Runs, run.Number)
			}
		}
		return suspect
	})
	if err != nil {
		return nil, err
	}
	outcomes, err := s.outcomesAt(ctx, View{Runs: v.Runs[last:]}, key, places)
	if err != nil {
		return nil, err
	}
	for i, item := range result[0].Items {
		item.Outcome, _ = nthError(outcomes[places[i]][v.Runs[last].ID], 0)
	}
	return result[0], nil
}
