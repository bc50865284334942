package query

import "slices"

func init() {
	ofRuns := slices.IndexFunc(Dimensions, func(d Dimension) bool { return d.Of == OfRun })
	Dimensions = slices.Insert(Dimensions, ofRuns,
		Dimension{
			Term: number("predicted row", "if(predicted_row = 0, NULL, predicted_row - 1)"), Of: OfValue, grain: valueGrain,
			Description: "The position of its predicted row in the table, from 0.",
		},
		Dimension{
			Term: text("other field", "other_field"), Of: OfValue, grain: valueGrain, bind: bindFields,
			Description: "The field whose value was predicted, where that is the reason.",
		},
	)
}
