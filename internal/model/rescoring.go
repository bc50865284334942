package model

import "slices"

// maxRescorings bounds what comparisons can add to the store. The oldest gives way, and is made again if need be.
const maxRescorings = 8

// Rescoring is a baseline's predictions scored against a run's annotations, in the documents where the two runs had
// different ones. Its rows are a further batch under the baseline's id, which only that comparison reads.
type Rescoring struct {
	Baseline uint32 `json:"baseline"`
	Batch    uint32 `json:"batch"`
	// BaselineUpTo and RunUpTo are the last batches that the runs had, since a resumed run gains documents.
	BaselineUpTo uint32 `json:"baselineUpTo"`
	RunUpTo      uint32 `json:"runUpTo"`
}

func (r *Run) rescoringOf(baseline *Run, batch uint32) Rescoring {
	return Rescoring{Baseline: baseline.ID, Batch: batch, BaselineUpTo: baseline.Batches.Last(), RunUpTo: r.Batches.Last()}
}

// RescoredBatch returns the batch of the run's rescoring of a baseline, or 0.
func (r *Run) RescoredBatch(baseline *Run) uint32 {
	for _, rescoring := range r.Rescorings {
		if rescoring == r.rescoringOf(baseline, rescoring.Batch) {
			return rescoring.Batch
		}
	}
	return 0
}

// AddRescoring lists a batch as the run's rescoring of a baseline.
func (r *Run) AddRescoring(baseline *Run, batch uint32) {
	kept := r.Rescorings[max(0, len(r.Rescorings)-maxRescorings+1):]
	r.Rescorings = append(slices.Clip(kept), r.rescoringOf(baseline, batch))
}

// RunBatches returns the committed batches under each run's id: its own, its verdicts, and the rescorings of it.
func (n *Node) RunBatches() map[uint32]Batches {
	batches := map[uint32]Batches{}
	for _, run := range n.Runs {
		batches[run.ID] = slices.Concat(run.Batches, run.Judging.Batches)
	}
	for _, run := range n.Runs {
		for _, rescoring := range run.Rescorings {
			if own, exists := batches[rescoring.Baseline]; exists {
				batches[rescoring.Baseline] = append(own, Span{rescoring.Batch, rescoring.Batch})
			}
		}
	}
	return batches
}
