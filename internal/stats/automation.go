package stats

import "gonum.org/v1/gonum/stat/distuv"

// Level is the documents whose lowest confidence is the same.
type Level struct {
	Documents, WrongDocuments int64
	// Values are the predicted values in them, some of which are Correct.
	Values, Correct int64
}

// Automation is what follows from letting the documents of the highest levels pass unreviewed.
type Automation struct {
	// Levels is how many pass, and Level their sum.
	Levels int
	Level
	// Passing is the interval of their share of all documents, and Wrong that of the share of them that have an error.
	Passing, Wrong Interval
}

// separateThresholds is how many thresholds that have nothing in common offer as much to choose from as any number of
// nested ones. It follows from the distribution of a maximally selected statistic (Miller and Siegmund, 1982).
const separateThresholds = 20

// Automate passes as many levels, highest first, as keep the precision of their values at a percentage or above. It
// is nil if none do. Its intervals hold for all thresholds at once, and so for the one that was chosen on these documents.
func Automate(levels []Level, documents int64, precision float64) *Automation {
	var best *Automation
	var sum Level
	for i, level := range levels {
		sum = Level{sum.Documents + level.Documents, sum.WrongDocuments + level.WrongDocuments, sum.Values + level.Values, sum.Correct + level.Correct}
		if float64(100*sum.Correct) >= precision*float64(sum.Values) {
			best = &Automation{Levels: i + 1, Level: sum}
		}
	}
	if best != nil {
		alpha := Alpha / float64(min(len(levels), separateThresholds))
		best.Passing = clopperPearson(best.Documents, documents, alpha)
		best.Wrong = clopperPearson(best.WrongDocuments, best.Documents, alpha)
	}
	return best
}

func clopperPearson(part, whole int64, alpha float64) Interval {
	interval := Interval{0, 100}
	if part > 0 {
		interval.Low = 100 * distuv.Beta{Alpha: float64(part), Beta: float64(whole - part + 1)}.Quantile(alpha/2)
	}
	if part < whole {
		interval.High = 100 * distuv.Beta{Alpha: float64(part + 1), Beta: float64(whole - part)}.Quantile(1-alpha/2)
	}
	return interval
}
