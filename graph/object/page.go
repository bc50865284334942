package object

import (
	"context"
	"encoding/base64"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

// MaxPageSize bounds the argument first.
const MaxPageSize = 1000

const (
	cursorPrefix = "offset:"
	offsetBits   = 40
)

// Window reads the arguments first, after and offset.
func Window(first int, after *string, offset *int64) (query.Window, error) {
	w := query.Window{Limit: first}
	if first < 0 {
		return w, fault.New(fault.BadInput, "first must not be negative")
	}
	if first > MaxPageSize {
		return w, fault.New(fault.LimitExceeded, "first is at most %d; ask for further pages with after, or use an export", MaxPageSize)
	}
	switch {
	case after != nil && offset != nil:
		return w, fault.New(fault.BadInput, "give either after or offset")
	case Or(offset) < 0 || Or(offset) >= 1<<offsetBits:
		return w, fault.New(fault.BadInput, "offset must be from 0 to under 2^%d", offsetBits)
	case after == nil:
		w.Offset = int(Or(offset))
		return w, nil
	}
	text, _ := base64.RawURLEncoding.DecodeString(*after)
	digits, prefixed := strings.CutPrefix(string(text), cursorPrefix)
	skipped, err := strconv.ParseUint(digits, 10, offsetBits)
	if !prefixed || err != nil {
		return w, fault.New(fault.BadInput, "after must be the endCursor of an earlier page")
	}
	w.Offset = int(skipped)
	return w, nil
}

// Cursor returns the argument after that skips so many items.
func Cursor(offset int) string {
	return base64.RawURLEncoding.EncodeToString([]byte(cursorPrefix + strconv.Itoa(offset)))
}

// Page is what the schema's page types have in common.
type Page[T any] struct {
	Items    []T
	PageInfo PageInfo
	total    func(context.Context) (int64, error)
}

// PageInfo says where a page stands in its list.
type PageInfo struct {
	HasNextPage               bool
	EndCursor, PreviousCursor *string
	Offset                    int
}

// TotalCount counts the whole list.
func (p Page[T]) TotalCount(ctx context.Context) (int64, error) { return p.total(ctx) }

// pageOf turns a page of the store into one of the schema. A nil page is that of an empty list.
func pageOf[T, U any](page *query.Page[T], items func([]T) []U) Page[U] {
	if page == nil {
		page = query.PageOf([]T{}, query.Window{})
	}
	w := page.Window
	info := PageInfo{HasNextPage: page.HasNext, Offset: w.Offset}
	if len(page.Items) > 0 {
		info.EndCursor = new(Cursor(w.Offset + len(page.Items)))
	}
	if w.Offset > w.Limit {
		info.PreviousCursor = new(Cursor(w.Offset - w.Limit))
	}
	return Page[U]{Items: items(page.Items), PageInfo: info, total: page.Total}
}

// The page types.
type (
	AlignedRowPage     struct{ Page[*AlignedRow] }
	DocumentPage       struct{ Page[*Document] }
	DocumentResultPage struct{ Page[*DocumentResult] }
	ExtractNodePage    struct{ Page[*ExtractNode] }
	FieldResultPage    struct{ Page[*FieldResult] }
	PredictionPage     struct{ Page[*Prediction] }
	RunPage            struct{ Page[*Run] }
	VersionPage        struct{ Page[*Version] }
)

const descending Direction = "DESC"

// Order sorts by a metric.
type Order struct {
	Metric    Metric
	Direction Direction
}

func (o *Order) order() query.Order {
	if o == nil {
		return query.Order{}
	}
	return query.Order{Term: metric.Terms.Find(string(o.Metric)), Descending: o.Direction == descending}
}

// RunOrder sorts runs by a metric or by another key.
type RunOrder struct {
	Metric    *Metric
	By        *RunSortKey
	Direction Direction
}

func (o *RunOrder) order(language metric.Language) (query.Order, error) {
	if o == nil {
		return query.Order{}, nil
	}
	if (o.Metric == nil) == (o.By == nil) {
		return query.Order{}, fault.New(fault.BadInput, "an order of runs has either metric or by")
	}
	term, err := language.Term(string(Or(o.Metric)) + string(Or(o.By)))
	return query.Order{Term: term, Descending: o.Direction == descending}, err
}

// matches reports whether any of the texts holds what is searched for, in any case.
func matches(search *string, texts ...string) bool {
	wanted := strings.ToLower(searchText(search))
	for _, text := range texts {
		if strings.Contains(strings.ToLower(text), wanted) {
			return true
		}
	}
	return false
}

func searchText(search *string) string { return input.NormalizeID(Or(search)) }

// orAll makes an empty list of things to keep mean what none does: keep all.
func orAll[T any](list []T) []T {
	if len(list) == 0 {
		return nil
	}
	return list
}
