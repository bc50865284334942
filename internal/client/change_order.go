package client

import "github.com/fieldscore/fieldscore/internal/metric"

// ChangeOrderOf reads a sort key such as "recall", "-F1 delta", "f1_delta" or "baseline F1". It is nil for any other text.
func ChangeOrderOf(sort string) *ChangeOrder {
	key, direction := SortKey(sort)
	for _, figure := range AllChangeFigure {
		for _, m := range metric.All {
			for _, name := range []string{m.Name, m.Label} {
				switch figure {
				case ChangeFigureValue:
				case ChangeFigureBaseline:
					name = string(figure) + name
				default:
					name += string(figure)
				}
				if metric.Fold(name) == metric.Fold(key) {
					return &ChangeOrder{Metric: Metric(m.Enum), By: figure, Direction: direction}
				}
			}
		}
	}
	return nil
}
