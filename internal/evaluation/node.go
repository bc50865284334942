package evaluation

import (
	"context"
	"maps"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

const maxNameLength = 200

// NormalizeName returns a node's name as it is stored and compared.
func NormalizeName(name string) string { return input.NormalizeID(name) }

func checkName(what, name string) error {
	switch {
	case name == "":
		return fault.New(fault.BadInput, "a %s must not be empty", what)
	case utf8.RuneCountInString(name) > maxNameLength:
		return fault.New(fault.BadInput, "a %s has at most %d characters", what, maxNameLength)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return fault.New(fault.BadInput, "the %s %q has a control character", what, name)
	}
	return nil
}

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

func (s *Service) newNode(ctx context.Context, name string) (*model.Node, error) {
	name = NormalizeName(name)
	if err := checkName("node's name", name); err != nil {
		return nil, err
	}
	temporary, err := s.checkTemporary(name)
	if err != nil {
		return nil, err
	}
	id, err := s.Store.NewID(ctx)
	state := emptyState()
	state.Temporary = temporary
	state.ID, state.Dataset.Node, state.Name, state.CreatedAt = id, id, name, now()
	return &model.Node{State: state}, err
}

func emptyState() model.State {
	return model.State{InfersTaxonomy: true, Definition: model.Definition{Index: taxonomy.NewIndex(&taxonomy.Taxonomy{})}}
}

// CreateNode creates a node. Without a taxonomy it infers one from its annotations.
func (s *Service) CreateNode(ctx context.Context, name string, file *TaxonomyFile, change ModelChange) (*model.Node, error) {
	return s.editOrCreate(ctx, name, true, func(d *nodeEdit) error {
		if _, err := s.Node(ctx, name); err == nil {
			return fault.New(fault.Conflict, "there is already a node called %q", d.Name)
		}
		if err := s.giveTaxonomy(d, file); err != nil {
			return err
		}
		return s.configure(d, change)
	})
}

// RenameNode gives a node another name.
func (s *Service) RenameNode(ctx context.Context, name, newName string) (*model.Node, error) {
	return s.edit(ctx, name, func(d *nodeEdit) error {
		d.Name = NormalizeName(newName)
		if d.Temporary || strings.HasPrefix(d.Name, temporaryPrefix) {
			return fault.New(fault.BadInput, "a node cannot be renamed to or from a name that starts with %q", temporaryPrefix)
		}
		return checkName("node's name", d.Name)
	})
}

// DeleteNode deletes a node with all that it has.
func (s *Service) DeleteNode(ctx context.Context, name string) error {
	unlock, err := s.lockNode(ctx, name)
	if err != nil {
		return err
	}
	defer unlock()
	node, err := s.Node(ctx, name)
	if err != nil {
		return err
	}
	if err := s.cancelSessions(ctx, func(other *session) bool { return other.node == node.ID }); err != nil {
		return err
	}
	return s.Store.DeleteNode(ctx, node.ID)
}

func (s *Service) editVersion(ctx context.Context, name string, number int, change func(*nodeEdit, *model.Version) error) (*model.Node, error) {
	return s.edit(ctx, name, func(d *nodeEdit) error {
		version, err := FindVersion(&d.Node, number)
		if err != nil {
			return err
		}
		return change(d, version)
	})
}

// StarVersion stars a version or takes its star away.
func (s *Service) StarVersion(ctx context.Context, name string, number int, starred bool) (*model.Node, error) {
	return s.editVersion(ctx, name, number, func(d *nodeEdit, version *model.Version) error {
		changed := *version
		changed.Starred = starred
		d.Versions[number-1] = &changed
		return nil
	})
}

// PublishVersion moves a tag to a version.
func (s *Service) PublishVersion(ctx context.Context, name string, number int, tag model.VersionTag) (*model.Node, error) {
	return s.editVersion(ctx, name, number, func(d *nodeEdit, _ *model.Version) error {
		d.publish(tag, number)
		return nil
	})
}

// Unpublish takes a tag from the version that has it.
func (s *Service) Unpublish(ctx context.Context, name string, tag model.VersionTag) (*model.Node, error) {
	return s.edit(ctx, name, func(d *nodeEdit) error {
		d.publish(tag, 0)
		return nil
	})
}

func (d *nodeEdit) publish(tag model.VersionTag, number int) {
	published := map[model.VersionTag]int{}
	maps.Copy(published, d.Published)
	published[tag] = number
	d.Published = published
}

// Revert makes a version's definition the node's.
func (s *Service) Revert(ctx context.Context, name string, number int, basedOn *string) (*model.Node, error) {
	return s.editVersion(ctx, name, number, func(d *nodeEdit, version *model.Version) error {
		if err := d.checkTaxonomy(basedOn); err != nil {
			return err
		}
		d.Definition.Model = version.Definition.Model
		d.BeforeRuns = nil
		return s.setTaxonomy(d, version.Definition.Index.Taxonomy)
	})
}
