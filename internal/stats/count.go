package stats

import "gonum.org/v1/gonum/stat/distuv"

// SureShare is the share of a count of independent events that chance does not explain: the lower end of Poisson's
// exact interval, over the count. It is 0.03 for one event, 0.48 for 10 and 0.81 for 100.
func SureShare(events int64) float64 {
	if events == 0 {
		return 0
	}
	return distuv.Gamma{Alpha: float64(events), Beta: 1}.Quantile(Alpha/2) / float64(events)
}
