package metric

import (
	"cmp"
	"regexp"
	"strings"
)

var measureName = regexp.MustCompile(`(?is)^(total )?(.*?)(?: (count|sum|mean|min|p50|p90|p95|p99|max))?$`)

// CutMeasure reads the name of a measure, such as "total cost" or "latency p95". One that says no statistic is the mean.
func CutMeasure(name string) (dimension, statistic string, said bool) {
	if rest, found := strings.CutPrefix(name, "totalCost"); found {
		name = "total cost" + rest
	}
	parts := measureName.FindStringSubmatch(name)
	statistic = strings.ToLower(parts[3])
	if statistic == "" && parts[1] != "" {
		statistic = "sum"
	}
	return UnquoteName(parts[2]), cmp.Or(statistic, "mean"), statistic != ""
}
