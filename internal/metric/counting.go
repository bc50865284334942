package metric

// OutcomeCounts is how many of the base counts are of outcomes. The others count documents.
const OutcomeCounts = documentsWithErrors

// Count adds one outcome, whose kind has the number of its count.
func (c *Counts) Count(kind int, annotatedAsMissing bool) {
	c[kind]++
	if annotatedAsMissing {
		c[asMissing]++
	}
}

// Include is Add in place.
func (c *Counts) Include(other *Counts) {
	for i := range c {
		c[i] += other[i]
	}
}

// CountDocument sets the counts of documents, where all outcomes are of one.
func (c *Counts) CountDocument() {
	var errors, annotated int64
	for i := range OutcomeCounts {
		errors += TotalErrors.Numerator[i] * c[i]
		annotated += AnnotatedValues.Numerator[i] * c[i]
	}
	c[documentsWithErrors] = min(errors, 1)
	c[annotatedDocuments] = min(annotated, 1)
}
