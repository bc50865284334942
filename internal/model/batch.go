package model

import "slices"

// Batch marks the rows of one write. They count only once their owner, a dataset or a run, lists the batch.
type Batch struct {
	ID uint32
	// Previous is the last batch that was begun for the same owner, or 0 if that is not known.
	Previous uint32
}

// Span is a range of batch ids within which every batch of one owner is committed.
type Span struct {
	From uint32 `json:"from"`
	To   uint32 `json:"to"`
}

// Batches lists an owner's committed batches. It stays short: only a failed write or a restart starts a new span.
type Batches []Span

// With returns the list with one more batch.
func (b Batches) With(batch Batch) Batches {
	b = slices.Clone(b)
	if last := len(b) - 1; last >= 0 && b[last].To == batch.Previous {
		b[last].To = batch.ID
		return b
	}
	return append(b, Span{batch.ID, batch.ID})
}

// Has reports whether a batch of the owner is committed.
func (b Batches) Has(id uint32) bool {
	return slices.ContainsFunc(b, func(s Span) bool { return s.From <= id && id <= s.To })
}

// Single reports whether there is exactly one batch.
func (b Batches) Single() bool { return len(b) == 1 && b[0].From == b[0].To }

// Last returns the latest batch, or 0.
func (b Batches) Last() uint32 {
	if len(b) == 0 {
		return 0
	}
	return b[len(b)-1].To
}
