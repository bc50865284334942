package metric

// The API binds its Metrics type to these methods.

// F1 returns that metric.
func (c Counts) F1() *float64 { return F1.Value(c) }

// Precision returns that metric.
func (c Counts) Precision() *float64 { return Precision.Value(c) }

// Recall returns that metric.
func (c Counts) Recall() *float64 { return Recall.Value(c) }

// ErrorRate returns that metric.
func (c Counts) ErrorRate() *float64 { return ErrorRate.Value(c) }

// ErrorRateExcludingMissing returns that metric.
func (c Counts) ErrorRateExcludingMissing() *float64 { return ErrorRateExcludingMissing.Value(c) }

// TotalErrors returns that metric.
func (c Counts) TotalErrors() int64 { return TotalErrors.Numerator.Of(c) }

// IncorrectValues returns that metric.
func (c Counts) IncorrectValues() int64 { return IncorrectValues.Numerator.Of(c) }

// MissedPredictions returns that metric.
func (c Counts) MissedPredictions() int64 { return MissedPredictions.Numerator.Of(c) }

// ExtraPredictions returns that metric.
func (c Counts) ExtraPredictions() int64 { return ExtraPredictions.Numerator.Of(c) }

// TotalPredictions returns that metric.
func (c Counts) TotalPredictions() int64 { return TotalPredictions.Numerator.Of(c) }

// PredictedValues returns that metric.
func (c Counts) PredictedValues() int64 { return PredictedValues.Numerator.Of(c) }

// CorrectValues returns that metric.
func (c Counts) CorrectValues() int64 { return CorrectValues.Numerator.Of(c) }

// CorrectMissing returns that metric.
func (c Counts) CorrectMissing() int64 { return CorrectMissing.Numerator.Of(c) }

// TotalAnnotations returns that metric.
func (c Counts) TotalAnnotations() int64 { return TotalAnnotations.Numerator.Of(c) }

// AnnotatedValues returns that metric.
func (c Counts) AnnotatedValues() int64 { return AnnotatedValues.Numerator.Of(c) }

// AnnotatedAsMissing returns that metric.
func (c Counts) AnnotatedAsMissing() int64 { return AnnotatedAsMissing.Numerator.Of(c) }

// DocumentsWithErrors returns that metric.
func (c Counts) DocumentsWithErrors() int64 { return DocumentsWithErrors.Numerator.Of(c) }

// AnnotatedDocuments returns that metric.
func (c Counts) AnnotatedDocuments() int64 { return AnnotatedDocuments.Numerator.Of(c) }

// PercentDocumentsWithErrors returns that metric.
func (c Counts) PercentDocumentsWithErrors() *float64 { return PercentDocumentsWithErrors.Value(c) }
