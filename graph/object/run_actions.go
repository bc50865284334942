package object

// RunAction is something to do with a run.
type RunAction string

// Actions lists what can be done with it now.
func (r *Run) Actions() []RunAction {
	return convert[RunAction](r.Node.service.ActionsOn(r.Node.Node, r.Run))
}
