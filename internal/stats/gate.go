package stats

// The gate's limits on a fall of the pooled F1 that need not be significant.
const (
	// DefaultMaxDrop is in points.
	DefaultMaxDrop = 5.0
	// CollapseValues is how many correct values must be lost as well.
	CollapseValues = 50
)

// Regressions returns, by index, the corrected p-value of each test that is still Regressed after Holm's correction
// over all that could be made.
func Regressions(tests []Test) map[int]float64 {
	var made []int
	var pValues []float64
	for i, test := range tests {
		if test.PValue != nil {
			made, pValues = append(made, i), append(pValues, *test.PValue)
		}
	}
	found := map[int]float64{}
	for i, corrected := range Holm(pValues) {
		if tests[made[i]].Verdict == Regressed && corrected < Alpha {
			found[made[i]] = corrected
		}
	}
	return found
}

// Collapsed reports whether the pooled F1 fell too far to wait for significance: two long documents that come back
// empty are a collapse, though no test can tell from two documents.
func Collapsed(deltaF1, deltaCorrect, maxDrop float64) bool {
	return -deltaF1 > maxDrop+noise && -deltaCorrect >= CollapseValues
}

// Lost reports whether a field that worked has stopped, given the documents in which it was and is correct.
func Lost(correctBefore, correctAfter int64) bool {
	return correctBefore >= MinDocuments && correctAfter == 0
}
