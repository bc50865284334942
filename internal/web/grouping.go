package web

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
)

// grouping is one of a breakdown's `by`.
type grouping struct {
	client.NamedDimension // zero if the node is not known to have it
	text                  string
	function              string // bins, day, week or month, if any
}

var groupingFunction = regexp.MustCompile("(?is)^(bins|day|week|month)\\s*\\(\\s*(`(?:[^`]|``)*`|[^,)]*)")

func newGrouping(text string, dimensions []client.NamedDimension) grouping {
	g := grouping{text: strings.TrimSpace(text)}
	name := g.text
	if call := groupingFunction.FindStringSubmatch(name); call != nil {
		g.function = strings.ToLower(call[1])
		name = strings.TrimSpace(call[2])
	}
	for _, d := range dimensions {
		if name == d.Quoted || name == d.Name || g.Name == "" && strings.EqualFold(name, d.Name) {
			g.NamedDimension = d
		}
	}
	return g
}

func (g grouping) ofRuns() bool { return g.Of == client.DimensionSubjectRun }

// ordered reports whether its keys lie on an axis.
func (g grouping) ordered() bool {
	return g.function != "" || g.Kind == client.DimensionKindNumber || g.Kind == client.DimensionKindDate
}

// key is one of a row's keys, in a form that can be compared.
type key struct {
	Text string
	Null bool
}

func keyOf(text *string) key { return key{format.Key(text), text == nil} }

// place returns where a key lies on the grouping's axis. That of a bin is its lower edge. It is 0 without an axis.
func (g grouping) place(k key) float64 {
	if !g.ordered() {
		return 0
	}
	for _, layout := range []string{time.DateOnly, "2006-01"} {
		if day, err := time.Parse(layout, k.Text); err == nil {
			return float64(day.Unix())
		}
	}
	first, _, _ := strings.Cut(k.Text, " ")
	if first == "under" {
		return math.Inf(-1)
	}
	number, _ := strconv.ParseFloat(first, 64)
	return number
}

// sort puts keys in their own order, with null last.
func (g grouping) sort(keys []key) {
	slices.SortFunc(keys, func(a, b key) int {
		switch {
		case a == b:
			return 0
		case a.Null:
			return 1
		case b.Null:
			return -1
		}
		return cmp.Or(cmp.Compare(g.place(a), g.place(b)), cmp.Compare(a.Text, b.Text))
	})
}
