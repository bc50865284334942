package query

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/value"
)

// Grouping is a dimension that rows are made by: one for each of its values, or for each range of them.
type Grouping struct {
	*Dimension
	// Heading is the grouping as it can be written.
	Heading string
	// edges are those of bins. period is "day", "week" or "month". At most one is set.
	edges  []float64
	period string
	// ranked has the distinct values of a dimension that has members, and ranks the place there of each member, from 1.
	ranked []metric.Value
	ranks  []uint32
}

const maxEdges = 100

var groupingFunction = regexp.MustCompile("(?is)^(bins|day|week|month)\\s*\\(\\s*(`(?:[^`]|``)*`|[^,]*?)\\s*(?:,(.*))?\\)$")

// Groupings reads names of dimensions, or bins(NAME, EDGE…), day(NAME), week(NAME) or month(NAME).
func (s *Scope) Groupings(ctx context.Context, texts []string) (groupings []*Grouping, err error) {
	for _, text := range texts {
		g, err := s.grouping(ctx, text)
		if err != nil {
			return nil, err
		}
		groupings = append(groupings, g)
	}
	return groupings, nil
}

func (s *Scope) grouping(ctx context.Context, text string) (*Grouping, error) {
	name := strings.TrimSpace(text)
	call := groupingFunction.FindStringSubmatch(name)
	if call != nil {
		name = call[2]
	}
	d, err := s.Dimension(ctx, metric.UnquoteName(name))
	if err != nil {
		return nil, err
	}
	g := groupingOf(d)
	if call == nil {
		return g, nil
	}
	function := strings.ToLower(call[1])
	g.Heading = function + "(" + metric.QuoteName(d.Name)
	if function != "bins" {
		if call[3] != "" {
			return nil, fault.New(fault.BadInput, "%s(…) takes only a dimension", function)
		}
		g.period = function
		g.Heading += ")"
		return g, d.Need(function+"(…)", value.Date)
	}
	for given := range strings.SplitSeq(call[3], ",") {
		edge, err := strconv.ParseFloat(strings.TrimSpace(given), 64)
		rising := len(g.edges) == 0 || edge > g.edges[len(g.edges)-1]
		if err != nil || math.IsNaN(edge) || math.IsInf(edge, 0) || !rising || len(g.edges) == maxEdges {
			return nil, fault.New(fault.BadInput, "bins(…) takes a dimension and from 1 to %d rising numbers, as in bins(%s, 1, 5, 20)", maxEdges, metric.QuoteName(d.Name))
		}
		g.edges = append(g.edges, edge)
		g.Heading += ", " + d.Format(metric.Value{Number: edge})
	}
	g.Heading += ")"
	return g, d.Need("bins(…)", value.Number)
}

func groupingOf(d *Dimension) *Grouping {
	g := &Grouping{Dimension: d, Heading: d.Name}
	places := map[metric.Value]uint32{}
	for _, m := range d.Members {
		if places[m.Value] == 0 {
			g.ranked = append(g.ranked, m.Value)
			places[m.Value] = uint32(len(g.ranked))
		}
		g.ranks = append(g.ranks, places[m.Value])
	}
	return g
}

// hashed reports whether the code of a value is its hash, so that its text must be looked up again.
func (g *Grouping) hashed() bool { return g.Textual() && g.Members == nil && g.ofDocuments() }

// nullBits are those of a NaN, by which the bits of a number are changed so that the code 0 is null.
const nullBits = "0x7FF8000000000001"

// code returns what a value is grouped by. It is a number wherever that can be, since those group much faster, and
// is 0 or empty for null, which is also what a join gives a document that has no value.
func (g *Grouping) code(p *db.Params, v string) string {
	switch {
	case g.Members != nil:
		codes := []uint64{math.MaxUint32}
		for _, m := range g.Members {
			codes = append(codes, m.Code)
		}
		return fmt.Sprintf("toUInt32(transform(toUInt32(%s), %s, %s, 0))", v, db.Numbers(codes), db.Numbers(append([]uint32{0}, g.ranks...)))
	case g.hashed():
		return "cityHash64(" + v + ")"
	case g.Textual():
		return v
	}
	v = "toFloat64(" + v + ")"
	switch {
	case g.edges != nil:
		v = fmt.Sprintf("roundDown(%s, arrayPushFront(%s, -inf))", v, floats(p, g.edges))
	case g.period == "week": // 1970 began on a Thursday
		v = fmt.Sprintf("(%s - positiveModulo(toInt64(%[1]s) + 3, 7))", v)
	case g.period == "month": // ClickHouse's dates span the 400 years from 1900, after which the calendar repeats
		v = fmt.Sprintf("(%s + 1 - toDayOfMonth(addDays(toDate32('1900-01-01'), positiveModulo(toInt64(%[1]s) + 25567, 146097))))", v)
	}
	return fmt.Sprintf("ifNull(bitXor(reinterpretAsUInt64(if(%s = 0, 0., %[1]s)), %s), 0)", v, nullBits)
}

// key returns the value of a code, which sorts as the rows should. A hashed one's is the text that was looked up.
func (g *Grouping) key(code, text string) string {
	switch {
	case g.Members != nil:
		return fmt.Sprintf("toFloat64(if(%s = 0, %d, %[1]s))", code, len(g.ranked)+1)
	case g.hashed():
		return "nullIf(" + text + ", '')"
	case g.Textual():
		return "nullIf(" + code + ", '')"
	}
	return fmt.Sprintf("if(%s = 0, NULL, reinterpretAsFloat64(bitXor(%[1]s, %s)))", code, nullBits)
}

// keyTerm returns the term by which a filter names the row's key. That of a range is its start.
func (g *Grouping) keyTerm(key string) *metric.Term {
	term := g.Term
	term.Name = g.Heading
	term.SQL = key
	term.Source = nil
	if g.Members != nil {
		term.Members = []metric.Member{}
		for i, v := range g.ranked {
			term.Members = append(term.Members, metric.Member{Code: uint64(i + 1), Value: v})
		}
	}
	return &term
}

// scanner returns the destination of a key, and a function that gives the scanned value, or nil for null.
func (g *Grouping) scanner() (dest any, scanned func() *metric.Value) {
	var text *string
	var number *float64
	dest = &number
	if g.Textual() && g.Members == nil {
		dest = &text
	}
	return dest, func() *metric.Value {
		t := take(&text)
		n := take(&number)
		switch {
		case t != nil:
			return &metric.Value{Text: *t}
		case n == nil || g.Members != nil && int(*n) > len(g.ranked):
			return nil
		case g.Members != nil:
			return &g.ranked[int(*n)-1]
		}
		return &metric.Value{Number: *n}
	}
}

// bounds returns the range that starts at a key. Either end is nil if it is open, and both if the key is no range.
func (g *Grouping) bounds(key float64) (low, high *float64) {
	switch {
	case g.period == "week":
		return &key, new(key + 7)
	case g.period == "month":
		start := time.Date(1970, time.January, 1+int(key), 0, 0, 0, 0, time.UTC)
		return &key, new(key + start.AddDate(0, 1, 0).Sub(start).Hours()/24)
	case g.edges == nil:
		return nil, nil
	}
	next := slices.Index(g.edges, key) + 1
	if next > 0 {
		low = &key
	}
	if next < len(g.edges) {
		high = &g.edges[next]
	}
	return low, high
}

// Label returns a key as text, or nil for null.
func (g *Grouping) Label(key *metric.Value) *string {
	if key == nil {
		return nil
	}
	label := g.Format(*key)
	low, high := g.bounds(key.Number)
	switch {
	case g.period == "month":
		label = label[:len(label)-len("-01")]
	case g.edges == nil:
	case low == nil:
		label = "under " + g.Format(metric.Value{Number: *high})
	case high == nil:
		label += " or more"
	default:
		label += " to under " + g.Format(metric.Value{Number: *high})
	}
	return &label
}

// Only returns the condition that selects a key.
func (g *Grouping) Only(key *metric.Value) *metric.Filter {
	if key == nil {
		return metric.Test(&g.Term, metric.IsNull)
	}
	if low, high := g.bounds(key.Number); low != nil || high != nil {
		return metric.Range(&g.Term, low, high)
	}
	return metric.Test(&g.Term, metric.Equal, *key)
}
