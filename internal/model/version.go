package model

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// VersionTag is what a version is published as.
type VersionTag string

// The tags.
const (
	Live    VersionTag = "LIVE"
	Staging VersionTag = "STAGING"
)

// Version is a numbered snapshot of a definition.
type Version struct {
	Number     int        `json:"number"`
	CreatedAt  time.Time  `json:"createdAt"`
	Definition Definition `json:"definition"`
	Starred    bool       `json:"starred,omitempty"`
	Name       string     `json:"name,omitempty"`
	Note       string     `json:"note,omitempty"`
}

// Configuration says which model makes the predictions, and how.
type Configuration struct {
	Name      string `json:"name,omitempty"`
	Extractor string `json:"extractor,omitempty"`
	// Settings is a JSON object with sorted keys, or empty.
	Settings string `json:"settings,omitempty"`
	// Prompt is the template of the system message, or empty for the default.
	Prompt string `json:"prompt,omitempty"`
}

// Definition is what to extract, and with which model.
type Definition struct {
	Index *taxonomy.Index
	Model Configuration
}

type storedDefinition struct {
	Taxonomy *taxonomy.Taxonomy `json:"taxonomy"`
	Model    Configuration      `json:"model"`
}

// MarshalJSON stores the taxonomy without its index.
func (d Definition) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedDefinition{d.Index.Taxonomy, d.Model})
}

// UnmarshalJSON reads the taxonomy and indexes it.
func (d *Definition) UnmarshalJSON(data []byte) error {
	stored := storedDefinition{Taxonomy: &taxonomy.Taxonomy{}}
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	*d = Definition{taxonomy.NewIndex(stored.Taxonomy), stored.Model}
	return nil
}

// The kinds of change that lie outside the taxonomy.
const (
	ModelChange      taxonomy.ChangeKind = "MODEL_CONFIGURATION"
	AnnotationChange taxonomy.ChangeKind = "ANNOTATIONS"
)

// Same reports whether a run of either definition is a run of the other.
func (d Definition) Same(other Definition) bool {
	return d.Model == other.Model && slices.Equal(FieldIDs(d.Index.Fields), FieldIDs(other.Index.Fields)) &&
		taxonomy.Same(d.Index.Taxonomy, other.Index.Taxonomy)
}

// Diff lists what changes from d to the other definition.
func (d Definition) Diff(to Definition) []taxonomy.Change {
	changes := taxonomy.Diff(d.Index.Taxonomy, to.Index.Taxonomy)
	for _, part := range []struct{ name, before, after string }{
		{"model", d.Model.Name, to.Model.Name},
		{"extractor", d.Model.Extractor, to.Model.Extractor},
		{"model settings", d.Model.Settings, to.Model.Settings},
	} {
		if part.before != part.after {
			changes = append(changes, taxonomy.Change{
				Kind: ModelChange, Before: part.before, After: part.after,
				Description: fmt.Sprintf("Changed the %s from %s to %s", part.name, orNone(part.before), orNone(part.after)),
			})
		}
	}
	if d.Model.Prompt != to.Model.Prompt {
		changes = append(changes, taxonomy.Change{Kind: ModelChange, Before: d.Model.Prompt, After: to.Model.Prompt, Description: "Changed the prompt template"})
	}
	return changes
}

func orNone(s string) string {
	if s == "" {
		return "none"
	}
	return s
}

// UnevaluatedChanges lists what has changed since the run that the node's health comes from; before
// there is one, all that the node has.
func (n *Node) UnevaluatedChanges() []taxonomy.Change {
	definition, dataset := Definition{Index: taxonomy.NewIndex(&taxonomy.Taxonomy{})}, Dataset{}
	if run := n.HealthRun(); run != nil {
		definition, dataset = n.Version(run.Version).Definition, run.Dataset
	}
	changes := definition.Diff(n.Definition)
	if dataset.Digest != n.Dataset.Digest {
		changes = append(changes, taxonomy.Change{
			Kind:        AnnotationChange,
			Description: "Added, changed or removed annotated documents: " + format.Plural(n.Dataset.Edits-dataset.Edits, "change"),
			Before:      format.Plural(dataset.Full, "annotated document"), After: format.Plural(n.Dataset.Full, "annotated document"),
		})
	}
	return changes
}
