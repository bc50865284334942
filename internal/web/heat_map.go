package web

import (
	"math"
	"slices"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
)

const darkestShade = 5

// heatMap has a figure for each pair of keys. The worse it is, or else the larger, the darker its cell.
type heatMap struct {
	Down, Across string
	Columns      []key
	Rows         []heatRow
	// Judged says that darker is worse.
	Judged            bool
	Lightest, Darkest string
}

type heatRow struct {
	Key   key
	Cells []*heatCell // nil where there is no such pair
}

type heatCell struct {
	Text, Title, To string
	Shade           int
	Same            bool // whether it is on the diagonal of a confusion matrix
	Arrow           *arrow

	value *float64
}

func newHeatMap(down, across string, rows, columns []key) *heatMap {
	h := &heatMap{Down: down, Across: across, Columns: columns}
	for _, k := range rows {
		h.Rows = append(h.Rows, heatRow{k, make([]*heatCell, len(columns))})
	}
	return h
}

// shade writes and shades the cells, which hold values of a figure.
func (h *heatMap) shade(f figure) {
	var cells []*heatCell
	lightest := math.Inf(1)
	darkest := math.Inf(-1)
	for _, row := range h.Rows {
		for _, c := range row.Cells {
			if c == nil {
				continue
			}
			c.Text = f.Text(c.value)
			if c.value != nil {
				cells = append(cells, c)
				lightest = min(lightest, *c.value)
				darkest = max(darkest, *c.value)
			}
		}
	}
	if lightest >= darkest {
		return
	}
	h.Judged = f.HigherIsBetter != nil
	if client.Value(f.HigherIsBetter) {
		lightest, darkest = darkest, lightest
	}
	h.Lightest = f.Text(&lightest)
	h.Darkest = f.Text(&darkest)
	for _, c := range cells {
		share := (*c.value - lightest) / (darkest - lightest)
		if !f.Rate && !f.IsMeasure() { // one large count would leave all others white
			share = math.Sqrt(share)
		}
		c.Shade = int(math.Round(share * darkestShade))
	}
}

// shadeMistakes writes the counts of a confusion matrix, and shades those off its diagonal by their share of the row.
func (h *heatMap) shadeMistakes() {
	h.Judged = true
	for _, row := range h.Rows {
		cells := slices.DeleteFunc(slices.Clone(row.Cells), func(c *heatCell) bool { return c == nil })
		total := 0.0
		for _, c := range cells {
			total += *c.value
		}
		for _, c := range cells {
			c.Text = format.Count(c.value)
			if !c.Same {
				c.Shade = int(math.Ceil(math.Sqrt(*c.value/total) * darkestShade))
			}
		}
	}
}
