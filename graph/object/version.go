package object

import (
	"cmp"
	"encoding/json"

	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// Version is a snapshot of a node's definition.
type Version struct {
	*model.Version
	node     *ExtractNode
	siblings *siblings[*Version]
}

func (n *ExtractNode) newVersions(versions []*model.Version) []*Version {
	return linkSiblings(each(versions, func(v *model.Version) *Version { return &Version{Version: v, node: n} }),
		func(v *Version, list *siblings[*Version]) { v.siblings = list })
}

// Model returns the model's name.
func (v *Version) Model() string { return v.Version.Definition.Model.Name }

// Definition returns the snapshot.
func (v *Version) Definition() *Definition { return v.node.newDefinition(v.Version.Definition) }

// Tags lists what it is published as.
func (v *Version) Tags() (tags []model.VersionTag) {
	for _, tag := range []model.VersionTag{model.Live, model.Staging} {
		if v.node.Published[tag] == v.Number {
			tags = append(tags, tag)
		}
	}
	return tags
}

// MatchesCurrent reports whether its definition is the node's.
func (v *Version) MatchesCurrent() bool { return v.node.CurrentVersion == v.Number }

// Run returns its latest completed full run, or nil.
func (v *Version) Run() *Run {
	return only(relatedRuns(v.siblings, v, []any{"run"}, func(v *Version) (*ExtractNode, []*model.Run) {
		return v.node, []*model.Run{v.node.VersionRun(v.Number)}
	}))
}

// Definition is a taxonomy with a model configuration.
type Definition struct {
	Taxonomy *Taxonomy
	Model    ModelConfiguration
}

// ModelConfiguration says which model makes the predictions, and how.
type ModelConfiguration struct {
	Name, Extractor, Prompt string
	OwnPrompt               bool
	Settings                json.RawMessage
	Prices                  *ModelPrices
}

func (n *ExtractNode) newDefinition(d model.Definition) *Definition {
	config := ModelConfiguration{Name: d.Model.Name, Extractor: d.Model.Extractor, Prompt: cmp.Or(d.Model.Prompt, extractor.DefaultPrompt), OwnPrompt: d.Model.Prompt != ""}
	if d.Model.Settings != "" {
		config.Settings = json.RawMessage(d.Model.Settings)
	}
	if prices := n.Node.Prices[config.Name]; prices != nil {
		config.Prices = &ModelPrices{config.Name, prices}
	}
	return &Definition{Taxonomy: NewTaxonomy(d.Index), Model: config}
}

// Taxonomy is the tree of groups and fields, flattened.
type Taxonomy struct {
	Instructions          string
	Defaults              value.Options
	Groups, DocumentTypes []*taxonomy.Group
	Fields                []*taxonomy.Field
	tree                  *taxonomy.Taxonomy
}

// NewTaxonomy returns the object of an indexed taxonomy.
func NewTaxonomy(ix *taxonomy.Index) *Taxonomy {
	return &Taxonomy{ix.Taxonomy.Instructions, ix.Taxonomy.Defaults, ix.Groups, ix.Types, ix.Fields, ix.Taxonomy}
}

// YAML returns the taxonomy as a file.
func (t *Taxonomy) YAML(ids bool) string {
	if ids {
		return string(t.tree.YAML())
	}
	return string(t.tree.WithoutIDs().YAML())
}

// GroupName returns what a group is shown as.
func GroupName(group *taxonomy.Group) string {
	if group.Parent == nil {
		return "Document"
	}
	return group.Name
}
