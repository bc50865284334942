// Package model has the things that fieldscore keeps: nodes, versions, datasets and runs. Their JSON forms are stored.
// A value that was read from the store is shared and never changed: change a copy.
package model

import (
	"cmp"
	"slices"
	"time"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Node is a project with all that belongs to it.
type Node struct {
	State
	Versions []*Version // by number
	Runs     []*Run     // by number
}

// State is what a node holds itself.
type State struct {
	ID        uint32    `json:"id"`
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"createdAt"`
	// Temporary marks a node that lasts only while its client is connected.
	Temporary bool `json:"temporary,omitempty"`

	Definition Definition `json:"definition"`
	// BeforeRuns is set while the definition's model is one that a run named.
	BeforeRuns *EarlierModel `json:"beforeRuns,omitempty"`
	// CurrentVersion is the number of the version with this definition, or 0.
	CurrentVersion int               `json:"currentVersion"`
	InfersTaxonomy bool              `json:"infersTaxonomy"`
	Registry       taxonomy.Registry `json:"registry"`
	// Published has the version number of each tag.
	Published map[VersionTag]int `json:"published,omitempty"`
	// Prices has those of models, by name.
	Prices map[string]*Prices `json:"prices,omitempty"`

	// Readings are those of earlier uploads, the latest first.
	Readings []RememberedReading `json:"readings,omitempty"`

	// Overrulings has people's verdicts by their pairs, and Overruled counts the changes to them.
	Overrulings map[string]Overruling `json:"overrulings,omitempty"`
	Overruled   int                   `json:"overruled,omitempty"`

	Dataset Dataset `json:"dataset"`
	// FieldSets are the sorted sets of fields that documents were submitted under. The list only grows.
	FieldSets [][]taxonomy.ID `json:"fieldSets"`
	LastRun   int             `json:"lastRun"`
}

// EarlierModel is the model that a node had until a run named another.
type EarlierModel struct {
	Model Configuration `json:"model"`
	// LastRun is the number of the last run before that one.
	LastRun int `json:"lastRun"`
}

// Version returns the version with this number, or nil.
func (n *Node) Version(number int) *Version {
	if number < 1 || number > len(n.Versions) {
		return nil
	}
	return n.Versions[number-1]
}

func (n *Node) findRun(number int) (int, bool) {
	return slices.BinarySearchFunc(n.Runs, number, func(r *Run, number int) int { return cmp.Compare(r.Number, number) })
}

// Run returns the run with this number, or nil.
func (n *Node) Run(number int) *Run {
	if i, found := n.findRun(number); found {
		return n.Runs[i]
	}
	return nil
}

// FindRun returns the run with this number, or an error that says that there is none.
func (n *Node) FindRun(number int) (*Run, error) {
	if run := n.Run(number); run != nil {
		return run, nil
	}
	return nil, fault.New(fault.NotFound, "node %q has no run %d", n.Name, number)
}

// PutRun adds the run, or replaces the one with its number.
func (n *Node) PutRun(run *Run) {
	n.RemoveRun(run.Number)
	i, _ := n.findRun(run.Number)
	n.Runs = slices.Concat(n.Runs[:i], []*Run{run}, n.Runs[i:])
}

// RemoveRun takes out the run with this number, if there is one.
func (n *Node) RemoveRun(number int) {
	if i, found := n.findRun(number); found {
		n.Runs = slices.Concat(n.Runs[:i], n.Runs[i+1:])
	}
}

// LatestRun returns the run with the highest number that satisfies keep, or nil.
func (n *Node) LatestRun(keep func(*Run) bool) *Run {
	for _, run := range slices.Backward(n.Runs) {
		if keep(run) {
			return run
		}
	}
	return nil
}

// VersionRun returns the latest completed full run of a version, or nil.
func (n *Node) VersionRun(version int) *Run {
	return n.LatestRun(func(r *Run) bool { return r.Version == version && r.CompletedFull() })
}

// PreviousRun returns the completed run before this one, or nil. For a full run it is a full one too.
func (n *Node) PreviousRun(run *Run) *Run {
	return n.LatestRun(func(r *Run) bool {
		return r.Number < run.Number && r.Status == Completed && r.Covered > 0 && (r.Subset == nil || run.Subset != nil)
	})
}

// HealthRun returns the run that the node's health comes from, or nil.
func (n *Node) HealthRun() *Run {
	return cmp.Or(n.VersionRun(n.CurrentVersion), n.LatestRun((*Run).CompletedFull))
}

// Index returns the taxonomy that a run was scored by.
func (n *Node) Index(run *Run) *taxonomy.Index { return n.Version(run.Version).Definition.Index }

// FieldSet returns the position of a set of fields in FieldSets, adding it if it is new.
func (s *State) FieldSet(ids []taxonomy.ID) uint32 {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	i := slices.IndexFunc(s.FieldSets, func(set []taxonomy.ID) bool { return slices.Equal(set, ids) })
	if i < 0 {
		i = len(s.FieldSets)
		s.FieldSets = append(slices.Clip(s.FieldSets), ids)
	}
	return uint32(i)
}

// Pending returns the fields of ix that documents of a field set were submitted without; nil if there are none.
func (s *State) Pending(ix *taxonomy.Index, fieldSet uint32) (pending map[taxonomy.ID]bool) {
	for _, field := range ix.Fields {
		if _, found := slices.BinarySearch(s.FieldSets[fieldSet], field.ID); !found {
			if pending == nil {
				pending = map[taxonomy.ID]bool{}
			}
			pending[field.ID] = true
		}
	}
	return pending
}

// FieldIDs returns the ids of fields, in their order.
func FieldIDs(fields []*taxonomy.Field) []taxonomy.ID {
	ids := make([]taxonomy.ID, len(fields))
	for i, field := range fields {
		ids[i] = field.ID
	}
	return ids
}
