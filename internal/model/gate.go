package model

// GateStatus is where a run stands with gates. It is empty for a run that was never put to one.
type GateStatus string

// The gate statuses.
const (
	GatePending GateStatus = "PENDING"
	GatePassed  GateStatus = "PASSED"
	GateFailed  GateStatus = "FAILED"
)

// GateBaseline returns the run that a gate compares a run with unless it is told another, or nil. A gated run
// qualifies only by passing, so neither a retry nor a parallel job is compared with a run that nobody accepted.
func (n *Node) GateBaseline(run *Run) *Run {
	return n.LatestRun(func(r *Run) bool {
		return r.Number < run.Number && r.CompletedFull() && (r.Gate == "" || r.Gate == GatePassed)
	})
}
