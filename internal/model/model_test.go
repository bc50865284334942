package model

import (
	"math/rand/v2"
	"testing"
)

// Several owners begin batches in turn. Some commit, some fail, and now and then the server restarts.
func TestBatchesHaveJustWhatTheirOwnerCommitted(t *testing.T) {
	const owners = 3
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		var lists [owners]Batches
		var previous [owners]uint32
		ownerOf, committed := map[uint32]int{}, map[uint32]bool{}
		breaks := owners
		for id := uint32(1); id < 60; id++ {
			owner := random.IntN(owners)
			batch := Batch{ID: id, Previous: previous[owner]}
			previous[owner], ownerOf[id] = id, owner
			switch random.IntN(10) {
			case 0:
				previous = [owners]uint32{}
				breaks += owners
			case 1:
				breaks++
			default:
				earlier := lists[owner]
				lists[owner], committed[id] = earlier.With(batch), true
				if earlier.Has(id) || lists[owner].Last() != id {
					t.Fatalf("seed %d: adding %d turned %v into %v", seed, id, earlier, lists[owner])
				}
			}
		}
		for id, owner := range ownerOf {
			if lists[owner].Has(id) != committed[id] {
				t.Fatalf("seed %d: batch %d, committed %v, and the list %v", seed, id, committed[id], lists[owner])
			}
		}
		if spans := len(lists[0]) + len(lists[1]) + len(lists[2]); spans > breaks {
			t.Errorf("seed %d: %d spans after %d breaks", seed, spans, breaks)
		}
	}
}

func TestARescoringServesOnlyTheStatesThatItWasMadeFor(t *testing.T) {
	baseline, run := &Run{ID: 10, Number: 1, Batches: Batches{{11, 11}}}, &Run{ID: 20, Number: 2, Batches: Batches{{21, 21}}}
	node := &Node{Runs: []*Run{baseline, run}}
	run.AddRescoring(baseline, 30)
	if run.RescoredBatch(baseline) != 30 || !node.RunBatches()[10].Has(30) || baseline.Batches.Has(30) {
		t.Errorf("the rescoring is not listed beside the baseline's own batches: %v", node.RunBatches())
	}
	resumed := *baseline
	resumed.Batches = resumed.Batches.With(Batch{ID: 31, Previous: 30})
	if run.RescoredBatch(&resumed) != 0 || resumed.Batches.Has(30) {
		t.Errorf("a resumed baseline has the batches %v and the rescoring %d", resumed.Batches, run.RescoredBatch(&resumed))
	}
	for id := range uint32(maxRescorings) {
		run.AddRescoring(&Run{ID: 100 + id}, 200+id)
	}
	if batches := node.RunBatches(); len(run.Rescorings) != maxRescorings || batches[10].Has(30) || len(batches) != 2 {
		t.Errorf("rescorings that were pushed out, or are of deleted runs, are kept: %v", batches)
	}
}
