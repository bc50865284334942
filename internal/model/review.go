package model

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Review is what a document keeps of how its annotation was made and checked. Its lists are shared: change copies.
type Review struct {
	// DraftedBy has the runs that its annotation was drafted from. A number is 0 where only the model is known.
	DraftedBy []Drafter `json:"draftedBy,omitempty"`
	// ByHand marks an annotation that a person began.
	ByHand bool `json:"byHand,omitempty"`
	// Worked marks a draft that a person has worked on. Unlike Corrected, it outlasts an upload of the same values.
	Worked bool `json:"worked,omitempty"`
	// Cells counts those of the draft, and Agreed those of them that no task was needed for.
	Cells  int64  `json:"cells,omitempty"`
	Agreed int64  `json:"agreed,omitempty"`
	Tasks  []Task `json:"tasks,omitempty"`
	// Seen has the values that a person has judged, which are no suspects.
	Seen []Seen `json:"seen,omitempty"`
}

// Drafter is a run that a draft was made from.
type Drafter struct {
	Run   int    `json:"run,omitempty"`
	Model string `json:"model"`
}

// TaskKind says why someone should look at a place.
type TaskKind string

// The kinds of task. A Suspect is found in runs, and not stored.
const (
	Disputed      TaskKind = "DISPUTED"
	LowConfidence TaskKind = "LOW_CONFIDENCE"
	Suspect       TaskKind = "SUSPECT"
	SpotCheck     TaskKind = "SPOT_CHECK"
)

// Finding is what became of a spot check. The numbers are stored.
type Finding uint8

// The findings.
const (
	Open Finding = iota
	Right
	Wrong
)

// Task is a cell or a row to look at. Once it is done, only a spot check stays.
type Task struct {
	Number uint32   `json:"number"`
	Kind   TaskKind `json:"kind"`
	// Item is a field or a table, and Rows the positions in the tables down to it.
	Item taxonomy.ID `json:"item"`
	Rows []int       `json:"rows,omitempty"`
	// Absent marks a row that the annotation lacks, and that would go to the last of Rows.
	Absent bool `json:"absent,omitempty"`
	// Candidates has the drafted one first.
	Candidates []Candidate `json:"candidates"`
	// Lot is drawn evenly from 0 to 1 for a spot check. Those below any bound are a fair sample.
	Lot     float32 `json:"lot,omitempty"`
	Finding Finding `json:"finding,omitempty"`
}

// Candidate is a value or a row that some runs gave. It is nil for none.
type Candidate struct {
	Value json.RawMessage `json:"value,omitempty"`
	Runs  []int           `json:"runs,omitempty"`
}

// Seen is a value of a field that a person has judged.
type Seen struct {
	// Keys has a SeenKey for each place that the value has had.
	Keys []uint64 `json:"keys"`
	// The rest is set for a value that stands, so that it is followed when rows move.
	Field taxonomy.ID `json:"field,omitempty"`
	Rows  []int       `json:"rows,omitempty"`
	Text  uint64      `json:"text,omitempty"`
}

// SeenKey identifies a field's value by the hash of its text and its rows. The query for suspects computes it too.
func SeenKey(field taxonomy.ID, rows []int, text uint64) uint64 {
	positions := make([]string, len(rows))
	for i, row := range rows {
		positions[i] = strconv.Itoa(row + 1)
	}
	return xxh3.HashString(strconv.Itoa(int(field))+":"+strings.Join(positions, ".")) ^ text
}

// IsZero reports whether there is nothing to store.
func (r Review) IsZero() bool {
	return r.DraftedBy == nil && !r.ByHand && len(r.Tasks)+len(r.Seen) == 0
}

// Models returns the names of those that drafted the annotation.
func (r Review) Models() (names []string) {
	for _, drafter := range r.DraftedBy {
		if !slices.Contains(names, drafter.Model) {
			names = append(names, drafter.Model)
		}
	}
	return names
}

// SeenKeys returns those of all values that a person has judged.
func (r Review) SeenKeys() (keys []uint64) {
	for _, seen := range r.Seen {
		keys = append(keys, seen.Keys...)
	}
	return keys
}

// Doubts counts the tasks other than spot checks.
func (r Review) Doubts() (count int64) {
	for _, task := range r.Tasks {
		if task.Kind != SpotCheck {
			count++
		}
	}
	return count
}

// Drafting sums up the reviews of a dataset's documents.
type Drafting struct {
	Cells  int64 `json:"cells"`
	Agreed int64 `json:"agreed"`
	Doubts int64 `json:"doubts"`
}

func (d *Drafting) add(other Drafting, sign int64) {
	d.Cells += sign * other.Cells
	d.Agreed += sign * other.Agreed
	d.Doubts += sign * other.Doubts
}

// ChangeKind says what changed a dataset.
type ChangeKind string

// The kinds of change. Format 1 kept none, and its states have the empty one.
const (
	Uploaded ChangeKind = "UPLOAD"
	Drafted  ChangeKind = "DRAFT"
	Edited   ChangeKind = "EDIT"
	Undone   ChangeKind = "UNDO"
)

// Change describes a batch of a dataset.
type Change struct {
	Kind ChangeKind
	// Note says what was done, in words.
	Note string
	// Author is the name of the token, or empty.
	Author string
	At     time.Time
}
