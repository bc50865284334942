package metric

var (
	predicted   = Sum{correct: 1, incorrect: 1, extra: 1}
	annotated   = Sum{correct: 1, incorrect: 1, missed: 1}
	annotations = Sum{correct: 1, incorrect: 1, missed: 1, asMissing: 1}
	wrong       = Sum{incorrect: 1, missed: 1, extra: 1}
)

// All lists the metrics in the order in which tables show them.
var All = []*Metric{
	F1, Precision, Recall, ErrorRate, ErrorRateExcludingMissing,
	TotalErrors, IncorrectValues, MissedPredictions, ExtraPredictions,
	TotalPredictions, PredictedValues, CorrectValues, CorrectMissing,
	TotalAnnotations, AnnotatedValues, AnnotatedAsMissing,
	DocumentsWithErrors, AnnotatedDocuments, PercentDocumentsWithErrors,
}

// The metrics.
var (
	F1 = &Metric{
		Name: "f1", Enum: "F1", Label: "F1",
		Category: Performance, Better: Higher, Numerator: Sum{correct: 2}, Denominator: Sum{correct: 2, incorrect: 2, missed: 1, extra: 1},
		Description: "Twice the correct values, as a share of predicted plus annotated values.",
	}
	Precision = &Metric{
		Name: "precision", Enum: "PRECISION", Label: "Precision",
		Category: Performance, Better: Higher, Numerator: Sum{correct: 1}, Denominator: predicted,
		Description: "The share of predicted values that are correct.",
	}
	Recall = &Metric{
		Name: "recall", Enum: "RECALL", Label: "Recall",
		Category: Performance, Better: Higher, Numerator: Sum{correct: 1}, Denominator: annotated,
		Description: "The share of annotated values that were predicted correctly.",
	}
	ErrorRate = &Metric{
		Name: "errorRate", Enum: "ERROR_RATE", Label: "Error rate",
		Category: Performance, Better: Lower, Numerator: wrong, Denominator: annotations,
		Description: "Total errors as a share of total annotations. Extra rows can take it past 100.",
	}
	ErrorRateExcludingMissing = &Metric{
		Name: "errorRateExcludingMissing", Enum: "ERROR_RATE_EXCLUDING_MISSING", Label: "Error rate excluding missing",
		Category: Performance, Better: Lower, Numerator: Sum{incorrect: 1, missed: 1}, Denominator: annotated,
		Description: "The share of annotated values that were predicted wrongly or not at all.",
	}
	TotalErrors = &Metric{
		Name: "totalErrors", Enum: "TOTAL_ERRORS", Label: "Total errors",
		Category: Errors, Better: Lower, Numerator: wrong,
		Description: "Incorrect values, missed predictions and extra predictions.",
	}
	IncorrectValues = &Metric{
		Name: "incorrectValues", Enum: "INCORRECT_VALUES", Label: "Incorrect values",
		Category: Errors, Better: Lower, Numerator: Sum{incorrect: 1},
		Description: "Annotated values for which another value was predicted.",
	}
	MissedPredictions = &Metric{
		Name: "missedPredictions", Enum: "MISSED_PREDICTIONS", Label: "Missed predictions",
		Category: Errors, Better: Lower, Numerator: Sum{missed: 1},
		Description: "Annotated values for which nothing was predicted.",
	}
	ExtraPredictions = &Metric{
		Name: "extraPredictions", Enum: "EXTRA_PREDICTIONS", Label: "Extra predictions",
		Category: Errors, Better: Lower, Numerator: Sum{extra: 1},
		Description: "Predicted values where none is annotated.",
	}
	TotalPredictions = &Metric{
		Name: "totalPredictions", Enum: "TOTAL_PREDICTIONS", Label: "Total predictions",
		Category: Predictions, Better: Neither, Numerator: Sum{correct: 1, correctMissing: 1, incorrect: 1},
		Description: "Correct values, correct missing and incorrect values.",
	}
	PredictedValues = &Metric{
		Name: "predictedValues", Enum: "PREDICTED_VALUES", Label: "Predicted values",
		Category: Predictions, Better: Neither, Numerator: predicted,
		Description: "Values that the model gave: correct, incorrect or extra.",
	}
	CorrectValues = &Metric{
		Name: "correctValues", Enum: "CORRECT_VALUES", Label: "Correct values",
		Category: Predictions, Better: Higher, Numerator: Sum{correct: 1},
		Description: "Predicted values that match their annotation.",
	}
	CorrectMissing = &Metric{
		Name: "correctMissing", Enum: "CORRECT_MISSING", Label: "Correct missing",
		Category: Predictions, Better: Higher, Numerator: Sum{correctMissing: 1},
		Description: "Cells that are empty in both the annotation and the prediction.",
	}
	TotalAnnotations = &Metric{
		Name: "totalAnnotations", Enum: "TOTAL_ANNOTATIONS", Label: "Total annotations",
		Category: Annotations, Better: Neither, Numerator: annotations,
		Description: "Annotated values plus cells annotated as missing.",
	}
	AnnotatedValues = &Metric{
		Name: "annotatedValues", Enum: "ANNOTATED_VALUES", Label: "Annotated values",
		Category: Annotations, Better: Neither, Numerator: annotated,
		Description: "Values in the annotations: correct, incorrect or missed.",
	}
	AnnotatedAsMissing = &Metric{
		Name: "annotatedAsMissing", Enum: "ANNOTATED_AS_MISSING", Label: "Annotated as missing",
		Category: Annotations, Better: Neither, Numerator: Sum{asMissing: 1},
		Description: "Cells of annotated rows that hold no value.",
	}
	DocumentsWithErrors = &Metric{
		Name: "documentsWithErrors", Enum: "DOCUMENTS_WITH_ERRORS", Label: "Documents with errors",
		Category: Documents, Better: Lower, Numerator: Sum{documentsWithErrors: 1},
		Description: "Documents with at least one error.",
	}
	AnnotatedDocuments = &Metric{
		Name: "annotatedDocuments", Enum: "ANNOTATED_DOCUMENTS", Label: "Annotated documents",
		Category: Documents, Better: Neither, Numerator: Sum{annotatedDocuments: 1},
		Description: "Documents with at least one annotated value.",
	}
	PercentDocumentsWithErrors = &Metric{
		Name: "percentDocumentsWithErrors", Enum: "PERCENT_DOCUMENTS_WITH_ERRORS", Label: "% documents with errors",
		Category: Documents, Better: Lower, Numerator: Sum{documentsWithErrors: 1}, Denominator: Sum{annotatedDocuments: 1},
		Description: "Documents with errors as a share of annotated documents. It can pass 100.",
	}
)
