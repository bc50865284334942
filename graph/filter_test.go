package graph_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	graphobject "github.com/fieldscore/fieldscore/graph/object"
	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/metric"
)

// condition is one filter as text, as typed input, and as a function that gives 1, 0 for null, or -1.
type condition struct {
	text  string
	where vars
	truth func(figures) int
}

func randomCondition(r *rand.Rand, rows []row, depth int) condition {
	switch choice := r.IntN(5); {
	case depth > 0 && choice == 0:
		c := randomCondition(r, rows, depth-1)
		return condition{"not (" + c.text + ")", vars{"not": c.where}, func(f figures) int { return -c.truth(f) }}
	case depth > 0 && choice <= 2:
		a, b, word := randomCondition(r, rows, depth-1), randomCondition(r, rows, depth-1), []string{"", "and", "or"}[choice]
		return condition{"(" + a.text + " " + word + " " + b.text + ")", vars{word: []vars{a.where, b.where}}, func(f figures) int {
			if word == "and" {
				return min(a.truth(f), b.truth(f))
			}
			return max(a.truth(f), b.truth(f))
		}}
	}
	// Bounds are values that occur, so that equality and the edges are tried.
	m, op, bound := metric.All[r.IntN(len(metric.All))], r.IntN(6), 50.0
	if v := rows[r.IntN(len(rows))].Metrics[m.Name]; v != nil {
		bound = *v
	}
	return condition{
		text:  fmt.Sprint([]string{m.Name, m.Label}[r.IntN(2)], []string{"<", "<=", ">", ">=", "=", "!="}[op], strconv.FormatFloat(bound, 'f', -1, 64)),
		where: vars{m.Name: vars{[]string{"lt", "lte", "gt", "gte", "eq", "ne"}[op]: bound}},
		truth: func(f figures) int {
			v := f[m.Name]
			switch {
			case v == nil:
				return 0
			case []bool{*v < bound, *v <= bound, *v > bound, *v >= bound, *v == bound, *v != bound}[op]:
				return 1
			}
			return -1
		},
	}
}

func TestAFilterReturnsExactlyTheRowsThatSatisfyItInOrder(t *testing.T) {
	a := start(t)
	for seed := range uint64(5) {
		s := randomSample(seed, 30)
		s.truth = randomSample(0, 30).truth
		a.evaluateSample("n", s)
	}
	a.get(`mutation { startRun(node: "n", batches: true) { number } }`) // all its figures are null
	r := rand.New(rand.NewPCG(3, 4))
	for _, table := range []struct{ list, input string }{
		{`run { fields(%s) { items { key: path %s } } }`, "MetricFilter"},
		{`run { fieldGroups(%s) { key: path %s } }`, "MetricFilter"},
		{`run { documents(%s) { items { key: documentId %s } } }`, "MetricFilter"},
		{`run { field(path: "t.x") { documents(%s) { items { key: documentId %s } } } }`, "MetricFilter"},
		{`runs(%s) { items { key: id %s } }`, "RunFilter"},
	} {
		list := func(variables vars) (rows []row) {
			arguments := "filter: $text, where: $where"
			if order, ok := variables["order"].(string); ok {
				arguments += ", orderBy: " + order
			}
			if strings.Contains(table.list, "fieldGroups") {
				arguments = strings.NewReplacer("filter:", "groupFilter:", "where:", "groupWhere:", "orderBy:", "groupOrderBy:").Replace(arguments)
			}
			a.into(&rows, "query($text: String, $where: "+table.input+") "+onNode(fmt.Sprintf(table.list, arguments, allMetrics)), variables)
			return rows
		}
		all := list(vars{})
		for range 12 {
			c, by, sign := randomCondition(r, all, 3), metric.All[r.IntN(len(metric.All))], 1-2*r.IntN(2)
			want := slices.DeleteFunc(slices.Clone(all), func(r row) bool { return c.truth(r.Metrics) != 1 })
			slices.SortStableFunc(want, func(a, b row) int {
				x, y := a.Metrics[by.Name], b.Metrics[by.Name]
				switch {
				case x == nil && y == nil:
					return 0
				case x == nil:
					return 1
				case y == nil:
					return -1
				}
				return sign * cmp.Compare(*x, *y)
			})
			order := fmt.Sprintf("{metric: %s, direction: %s}", by.Enum, map[int]string{1: "ASC", -1: "DESC"}[sign])
			for _, variables := range []vars{{"text": c.text, "order": order}, {"where": c.where, "order": order}} {
				if got := list(variables); !slices.EqualFunc(got, want, func(a, b row) bool { return a.Key == b.Key }) {
					t.Fatalf("%s with %v: %d rows, want %d or another order", table.list, variables, len(got), len(want))
				}
			}
		}
	}
}

func TestPagesCoverAListOnce(t *testing.T) {
	a := start(t)
	a.evaluateSample("n", randomSample(2, 25))
	for _, list := range []string{
		`run { fields(orderBy: {metric: ANNOTATED_DOCUMENTS}, %s) { items { path } %s } }`,
		`run { documents(orderBy: {metric: MISSED_PREDICTIONS}, %s) { items { documentId } %s } }`,
		`run { field(path: "a") { predictions(%s) { items { documentId annotated predicted } %s } } }`,
		`run { predictions(outcomes: [INCORRECT], %s) { items { documentId field { path } alignedRow annotated } %s } }`,
		`dataset { documents(%s) { items { id } %s } }`,
	} {
		type page struct {
			Items      []any
			TotalCount int
			PageInfo   struct {
				HasNextPage bool
				EndCursor   *string
			}
		}
		query := "query($first: Int!, $after: String) " + onNode(fmt.Sprintf(list, "first: $first, after: $after", "totalCount pageInfo { hasNextPage endCursor }"))
		var whole, p page
		a.into(&whole, query, vars{"first": 1000})
		var items []any
		for more := true; more; more = p.PageInfo.HasNextPage {
			after := p.PageInfo.EndCursor
			p = page{}
			a.into(&p, query, vars{"first": 7, "after": after})
			if items = append(items, p.Items...); p.TotalCount != len(whole.Items) {
				t.Fatalf("%s: totalCount %d of %d", list, p.TotalCount, len(whole.Items))
			}
		}
		if len(items) <= 7 || fmt.Sprint(items) != fmt.Sprint(whole.Items) {
			t.Errorf("%s: pages give\n%v\nand the whole\n%v", list, items, whole.Items)
		}
	}
	a.refuse(onRun(`documents(first: 1001) { totalCount }`), "LIMIT_EXCEEDED", "1000")
	a.refuse(onRun(`documents(after: "x") { totalCount }`), "BAD_INPUT", "endCursor")
	a.refuse(onRun(`fields(filter: "F1 < 5 or recal > 1") { totalCount }`), "BAD_INPUT", `position 11: no metric is called "recal"; the nearest is "Recall"`)
	a.refuse(onRun(`field(path: "party.cc") { path }`), "NOT_FOUND", `did you mean "party.c"`)
}

func TestQuickFiltersSearchAndGroups(t *testing.T) {
	a := start(t)
	var truth, predictions []string
	for i := range 10 { // F1: good 100, half 50, bad 0, and rare 100 on one value
		half, rare := []string{"x", "y"}[i%2], map[bool]string{true: `"x"`, false: "null"}[i == 0]
		truth = append(truth, fmt.Sprintf(`{"id": %d, "good": "x", "Items": [{"half": "x", "bad": "x", "rare": %s}]}`, i, rare))
		predictions = append(predictions, fmt.Sprintf(`{"id": %d, "good": "x", "Items": [{"half": %q, "bad": "y", "rare": %s}]}`, i, half, rare))
	}
	predictions[1] = `{"id": 1, "good": "x", "Items": [{"half": "y", "bad": "y"}, {"bad": "z"}]}`
	a.get(evaluate, vars{"truth": a.file(truth...), "predictions": a.file(predictions...)})
	a.expect(onRun(`quickFilters { kind count }`),
		`[{"kind": "FEW_ANNOTATED_VALUES", "count": 1}, {"kind": "F1_BELOW_50", "count": 1}, {"kind": "F1_50_TO_70", "count": 1}]`)
	a.expect(onRun(`fields(quickFilters: [F1_BELOW_50, FEW_ANNOTATED_VALUES]) { items { path warnings } }`),
		`[{"path": "Items.bad", "warnings": ["POOR_RATING"]}, {"path": "Items.rare", "warnings": ["FEW_ANNOTATED_VALUES"]}]`)
	a.expect(onRun(`fieldGroups(search: "ITEM", filter: "f1 < 100", orderBy: {metric: F1}) {
		name metrics { correctValues } rows { annotated predicted missed extra exact } fields { name } }`),
		`[{"name": "Items", "metrics": 6, "rows": {"annotated": 10, "predicted": 11, "missed": 0, "extra": 1, "exact": 0}, "fields": ["bad", "half"]}]`)
	a.expect(onNode(`health { score rating healthy warnings { count } }`), `{"score": 62.5, "rating": "AVERAGE", "healthy": false, "warnings": [1, 1, 1]}`)
	a.expect(onRun(`fields(where: {or: []}) { totalCount }`), `0`)
}

func TestUsersTextStaysText(t *testing.T) {
	a := start(t)
	const text = `it's a \ "@p0" ? {x:String} $1 FROM outcomes; -- 日本`
	record := object{"id": text, "tags": []string{text}, "values": object{text: text}}
	a.get(evaluate, vars{"node": text, "truth": a.records([]object{record, {"id": "other", "values": object{}}}), "predictions": a.records([]object{record})})
	a.expect(`query($t: String!) { extractNode(name: $t) {
		dataset { documents(tags: [$t], search: $t) { totalCount } document(id: $t) { id } }
		run { narrow(tags: [$t], documentIds: [$t]) { documents(search: $t) { items { predictions { items { predicted } } } } } } } }`,
		fmt.Sprintf(`{"dataset": {"documents": 1, "document": %q}, "run": [[%[1]q]]}`, text), vars{"t": text})
}

func TestNoQueryPerListItem(t *testing.T) {
	a := start(t, apptest.With(func(c *config.Server) { c.LogLevel = "debug" }))
	for seed := range uint64(4) {
		a.evaluateSample("n", randomSample(seed, 12))
		a.evaluateSample(fmt.Sprint("n", seed), randomSample(seed, 12))
	}
	for _, query := range []string{
		`{ extractNodes(first: %d) { items { health { score run { quickFilters { count } } } dataset { tags { tag } documents(first: 2) { totalCount } }
			runs(first: 5, orderBy: {by: SCORE}) { items { fields(first: 2) { totalCount } } } } } }`,
		onNode(`runs(first: %d) { items { fieldGroups { path } field(path: "a") { path } document(id: "d1") { rating } narrow(tags: ["tag1"]) { score }
			documents(first: 2) { totalCount } predictions(first: 2) { items { documentId } } } }`),
		onRun(`fields(first: %d) { items { documents(first: 2) { totalCount } predictions(first: 2) { totalCount } } }`),
		onRun(`documents(first: %d) { items { document { id } predictions(first: 1) { totalCount } rows(first: 1) { items { number } } } }`),
	} {
		queries := func(items int) int {
			before := len(a.Log())
			a.get(fmt.Sprintf(query, items))
			log := a.Log()[before:]
			return strings.Count(log, "msg=query") - strings.Count(log, `name="prepared runs"`) // which goes by the clock
		}
		if one, four := queries(1), queries(4); one == 0 || one != four {
			t.Errorf("%d queries for one item and %d for four: %s", one, four, query)
		}
	}
}

// From the 2,000th value on, a page is found in another way.
func TestADeepPageContinuesTheList(t *testing.T) {
	a := start(t)
	a.evaluateSample("n", randomSample(3, 2100))
	for _, list := range []string{`field(path: "a") { predictions(%s) { %s } }`, `predictions(%s) { %s }`} {
		page := func(offset, first int) (p struct {
			Items      []any
			TotalCount int
		},
		) {
			a.into(&p, onRun(fmt.Sprintf(list, fmt.Sprintf("first: %d, after: %q", first, graphobject.Cursor(offset)),
				"totalCount items { documentId field { path } alignedRow annotated predicted }")))
			return p
		}
		shallow := page(1999, 100)
		for skipped := 1; skipped < 15; skipped++ {
			if deep := page(1999+skipped, 5); fmt.Sprint(deep.Items) != fmt.Sprint(shallow.Items[skipped:skipped+5]) || deep.TotalCount != shallow.TotalCount {
				t.Errorf("%s after %d: %v, want %v", list, 1999+skipped, deep, shallow.Items[skipped:skipped+5])
			}
		}
		if last, past := page(shallow.TotalCount-1, 5), page(shallow.TotalCount+9, 5); len(last.Items) != 1 || len(past.Items) != 0 {
			t.Errorf("%s: the last page is %v, and one past it %v", list, last, past)
		}
	}
}
