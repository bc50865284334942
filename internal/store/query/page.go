package query

import (
	"context"
	"fmt"
	"sync"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/db"
)

// Window is the part of a list that a page shows.
type Window struct{ Offset, Limit int }

// Everything is the window of a whole list.
var Everything = Window{Limit: 1 << 40}

// Page is part of a list.
type Page[T any] struct {
	Items   []T
	Window  Window
	HasNext bool
	// Total counts the whole list. It asks the database only if it must.
	Total func(context.Context) (int64, error)
}

// PageOf cuts a page from a list that is at hand.
func PageOf[T any](list []T, w Window) *Page[T] {
	from := min(w.Offset, len(list))
	to := min(from+w.Limit, len(list))
	return &Page[T]{
		Items: list[from:to], Window: w, HasNext: to < len(list),
		Total: func(context.Context) (int64, error) { return int64(len(list)), nil },
	}
}

// WithItems returns the same page with its items in another form.
func WithItems[T, U any](page *Page[T], items []U) *Page[U] {
	return &Page[U]{Items: items, Window: page.Window, HasNext: page.HasNext, Total: page.Total}
}

// Order sorts by a term, with nulls last. The zero Order leaves a list in its natural order.
type Order struct {
	Term       *metric.Term
	Descending bool
}

// then returns the ORDER BY list with the tie-breakers, which make the order total so that pages do not overlap.
func (o Order) then(tieBreakers string) string {
	switch {
	case o.Term == nil:
		return tieBreakers
	case o.Descending:
		return o.Term.SQL + " DESC NULLS LAST, " + tieBreakers
	}
	return o.Term.SQL + " ASC NULLS LAST, " + tieBreakers
}

// listing describes one list for each of several owners (runs, fields or documents), which one query reads together.
type listing struct {
	name    string
	columns string
	from    string // with its WHERE, which keeps to the owners
	owner   string // the column that tells the lists apart
	owners  []uint32
	order   string
	params  *db.Params
	// seek is a number by which the order starts and the table is sorted, if there is one. A deep page is found by
	// that alone, without sorting the rows before it.
	seek string
	// groups says that the rows are made by grouping, which may need the disk, and which counts them on the way.
	groups bool
}

// seekFrom is the offset from which a page is sought first.
const seekFrom = 2000

// skipTo returns the listing without the rows that come well before the offset, and the offset that is left.
func (r *Reader) skipTo(ctx context.Context, l listing, offset int) (listing, int, error) {
	if l.seek == "" || len(l.owners) != 1 || offset < seekFrom {
		return l, offset, nil
	}
	var last, passed uint64
	err := r.db.One(ctx, db.Statement{Name: "seek " + l.name, Params: l.params, SQL: fmt.Sprintf(
		"SELECT toUInt64(key), count() FROM (SELECT %s AS key FROM %s ORDER BY key LIMIT %d) GROUP BY key ORDER BY key DESC LIMIT 1", l.seek, l.from, offset,
	)}, &last, &passed)
	l.from += fmt.Sprintf(" AND %s >= %d", l.seek, last)
	return l, int(passed), err
}

// pages reads the same window of each list. Each row is scanned into dest, and item makes an item of it.
func pages[T any](ctx context.Context, r *Reader, l listing, w Window, dest []any, item func() T) (map[uint32]*Page[T], error) {
	totals := r.lazyTotals(l)
	l, offset, err := r.skipTo(ctx, l, w.Offset)
	if err != nil {
		return nil, err
	}
	sql := fmt.Sprintf("SELECT toUInt32(%s), %s FROM %s ORDER BY ", l.owner, l.columns, l.from)
	limit := fmt.Sprintf(" LIMIT %d OFFSET %d", w.Limit+1, offset) // one more tells whether a page follows
	if len(l.owners) == 1 {
		sql += l.order + limit
	} else {
		sql += l.owner + ", " + l.order + limit + " BY " + l.owner
	}
	result := make(map[uint32]*Page[T], len(l.owners))
	for _, owner := range l.owners {
		page := &Page[T]{Items: []T{}, Window: w}
		page.Total = func(ctx context.Context) (int64, error) {
			if !page.HasNext && (len(page.Items) > 0 || w.Offset == 0) {
				return int64(w.Offset + len(page.Items)), nil
			}
			counts, err := totals(ctx)
			return counts[owner], err
		}
		result[owner] = page
	}
	if len(l.owners) == 0 {
		return result, nil
	}
	st := db.Statement{Name: l.name, SQL: sql, Params: l.params}
	if l.groups {
		st = r.grouping(l.name, l.params, "%s", sql)
	}
	if l.groups && len(l.owners) == 1 {
		st.Total = new(int64)
		result[l.owners[0]].Total = func(context.Context) (int64, error) { return *st.Total, nil }
	}
	var owner uint32
	return result, r.db.Each(ctx, st, append([]any{&owner}, dest...), func() error {
		if page := result[owner]; len(page.Items) < w.Limit {
			page.Items = append(page.Items, item())
		} else {
			page.HasNext = true
		}
		return nil
	})
}

// lazyTotals returns a function that counts all lists at its first call that succeeds.
func (r *Reader) lazyTotals(l listing) func(context.Context) (map[uint32]int64, error) {
	var mu sync.Mutex
	var known map[uint32]int64
	return func(ctx context.Context) (_ map[uint32]int64, err error) {
		mu.Lock()
		defer mu.Unlock()
		if known == nil {
			known, err = r.totals(ctx, l)
		}
		return known, err
	}
}

func (r *Reader) totals(ctx context.Context, l listing) (map[uint32]int64, error) {
	sql := fmt.Sprintf("SELECT toUInt32(%s), toInt64(count()) FROM %s GROUP BY %[1]s", l.owner, l.from)
	if len(l.owners) == 1 {
		sql = fmt.Sprintf("SELECT toUInt32(%d), toInt64(count()) FROM %s", l.owners[0], l.from)
	}
	var owner uint32
	var count int64
	counts := map[uint32]int64{}
	err := r.db.Each(ctx, db.Statement{Name: "count " + l.name, SQL: sql, Params: l.params}, []any{&owner, &count}, func() error {
		counts[owner] = count
		return nil
	})
	if err != nil {
		return nil, err
	}
	return counts, nil
}
