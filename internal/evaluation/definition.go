package evaluation

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// TaxonomyFile is a taxonomy in any form, given as text or as an upload.
type TaxonomyFile struct{ Text, Upload *string }

// ReadTaxonomy parses a taxonomy and stores nothing.
func (s *Service) ReadTaxonomy(file TaxonomyFile) (*taxonomy.Taxonomy, error) {
	if (file.Text == nil) == (file.Upload == nil) {
		return nil, fault.New(fault.BadInput, "give a taxonomy as either text or upload")
	}
	if file.Text != nil {
		return taxonomy.Parse("taxonomy", []byte(*file.Text))
	}
	u, err := s.uploads.take(*file.Upload)
	if err != nil {
		return nil, err
	}
	defer s.uploads.discard(u)
	if u.size > s.limits.MaxDocumentBytes {
		return nil, fault.New(fault.LimitExceeded, "%s: a taxonomy has at most %d bytes; `maxDocumentSize` raises the limit", u.name, s.limits.MaxDocumentBytes)
	}
	data, err := os.ReadFile(u.path)
	if err != nil {
		return nil, err
	}
	if archive, err := zip.NewReader(bytes.NewReader(data), u.size); err == nil {
		return taxonomy.ParseFolder(u.name, archive, s.limits.MaxDocumentBytes, input.Hidden)
	}
	return taxonomy.Parse(u.name, data)
}

// SetTaxonomy replaces a node's taxonomy.
func (s *Service) SetTaxonomy(ctx context.Context, name string, file TaxonomyFile, basedOn *string) (*model.Node, error) {
	defer s.DiscardUpload(file.Upload)
	return s.edit(ctx, name, func(d *nodeEdit) error {
		if err := d.checkTaxonomy(basedOn); err != nil {
			return err
		}
		return s.giveTaxonomy(d, &file)
	})
}

// TaxonomyFingerprint is equal for equal taxonomies.
func TaxonomyFingerprint(t *taxonomy.Taxonomy) string {
	stored, _ := json.Marshal(t) // a taxonomy is plain data
	return strconv.FormatUint(xxh3.Hash(stored), 36)
}

// checkTaxonomy refuses an edit that was made from another taxonomy than the node has now. basedOn may be nil.
func (d *nodeEdit) checkTaxonomy(basedOn *string) error {
	if basedOn != nil && *basedOn != TaxonomyFingerprint(d.Definition.Index.Taxonomy) {
		return fault.New(fault.Conflict, "the taxonomy has changed since this edit began, so nothing was saved; read it again and repeat the edit there")
	}
	return nil
}

// giveTaxonomy sets the taxonomy of a file, if there is one.
func (s *Service) giveTaxonomy(d *nodeEdit, file *TaxonomyFile) error {
	if file == nil {
		return nil
	}
	next, err := s.ReadTaxonomy(*file)
	if err != nil {
		return err
	}
	d.InfersTaxonomy = false
	return s.setTaxonomy(d, next)
}

// EditTaxonomy applies edits to a node's taxonomy.
func (s *Service) EditTaxonomy(ctx context.Context, name string, edits []taxonomy.Edit, basedOn *string) (*model.Node, error) {
	return s.edit(ctx, name, func(d *nodeEdit) error {
		if err := d.checkTaxonomy(basedOn); err != nil {
			return err
		}
		next, err := taxonomy.Apply(d.Definition.Index.Taxonomy, edits)
		if err != nil {
			return err
		}
		// Inference would bring back what was removed.
		if slices.ContainsFunc(edits, func(e taxonomy.Edit) bool { return e.RemoveField != nil || e.RemoveGroup != nil }) {
			d.InfersTaxonomy = false
		}
		return s.setTaxonomy(d, next)
	})
}

func (s *Service) setTaxonomy(d *nodeEdit, next *taxonomy.Taxonomy) error {
	if err := next.Validate(s.limits.MaxFields); err != nil {
		return err
	}
	next, registry, err := d.Registry.Assign(next, d.Definition.Index.Taxonomy)
	if err != nil {
		return err
	}
	d.Definition.Index, d.Registry = taxonomy.NewIndex(next), registry
	d.CurrentVersion = versionOf(&d.Node, d.Definition)
	return nil
}

// versionOf returns the number of the version with a definition, or 0.
func versionOf(node *model.Node, definition model.Definition) int {
	return 1 + slices.IndexFunc(node.Versions, func(v *model.Version) bool { return v.Definition.Same(definition) })
}

// snapshot returns the number of the version with a definition, making it if there is none.
func (d *nodeEdit) snapshot(definition model.Definition) int {
	number := versionOf(&d.Node, definition)
	if number == 0 {
		number = len(d.Versions) + 1
		d.Versions = append(d.Versions, &model.Version{Number: number, CreatedAt: now(), Definition: definition})
		d.CurrentVersion = versionOf(&d.Node, d.Definition)
	} else if version := *d.Version(number); !reflect.DeepEqual(version.Definition.Index.Taxonomy, definition.Index.Taxonomy) {
		// After a rename and a revert, documents may use the name in between, and a resumed run must read them by it.
		version.Definition = definition
		d.Versions[number-1] = &version
	}
	return number
}

// ModelChange changes the parts of a model configuration that are not nil.
type ModelChange struct {
	Name, Extractor, Prompt *string
	Settings                json.RawMessage
	// Prices go to the model that the configuration then names.
	Prices *model.Prices
}

// SetModel changes a node's model configuration.
func (s *Service) SetModel(ctx context.Context, name string, change ModelChange) (*model.Node, error) {
	return s.edit(ctx, name, func(d *nodeEdit) error {
		d.BeforeRuns = nil
		return s.configure(d, change)
	})
}

// configureForRun is configure for the model that a new run names, which the node keeps only as long as such a run.
func (s *Service) configureForRun(d *nodeEdit, change ModelChange) error {
	before := d.Definition.Model
	if err := s.configure(d, change); err != nil {
		return err
	}
	if d.BeforeRuns == nil && d.Definition.Model != before {
		d.BeforeRuns = &model.EarlierModel{Model: before, LastRun: d.LastRun}
	}
	return nil
}

// forgetModel gives a node the model that it would have without the runs that it no longer has.
func forgetModel(node *model.Node) {
	earlier := node.BeforeRuns
	if earlier == nil {
		return
	}
	latest := node.LatestRun(func(run *model.Run) bool { return run.Number > earlier.LastRun && !run.KeptModel })
	if latest != nil {
		node.Definition.Model = node.Version(latest.Version).Definition.Model
	} else {
		node.Definition.Model = earlier.Model
		node.BeforeRuns = nil
	}
	node.CurrentVersion = versionOf(node, node.Definition)
}

func (s *Service) configure(d *nodeEdit, change ModelChange) error {
	config := &d.Definition.Model
	if change.Extractor != nil {
		if config.Name == s.ownModel(config.Extractor) {
			config.Name = ""
		}
		if config.Extractor = *change.Extractor; config.Extractor != "" {
			if _, err := s.extractor(config.Extractor); err != nil {
				return err
			}
		}
	}
	if change.Name != nil {
		if config.Name = strings.TrimSpace(*change.Name); config.Name != "" {
			if err := checkName("model's name", config.Name); err != nil {
				return err
			}
		}
	}
	// Written into the definition, so that a version says which model it evaluated whatever the operator changes later.
	if config.Name == "" && (change.Name != nil || change.Extractor != nil) {
		config.Name = s.ownModel(config.Extractor)
	}
	if change.Prompt != nil {
		// A browser sends other line ends than a file has, which must make no new version.
		config.Prompt = strings.TrimSpace(strings.ReplaceAll(*change.Prompt, "\r\n", "\n"))
		if config.Prompt == extractor.DefaultPrompt {
			config.Prompt = ""
		}
		if err := extractor.CheckPrompt(config.Prompt); err != nil {
			return err
		}
	}
	if change.Settings != nil {
		settings, err := parseSettings(string(change.Settings))
		if err != nil {
			return err
		}
		if config.Settings = ""; len(settings) > 0 {
			sorted, err := json.Marshal(settings)
			if err != nil {
				return err
			}
			config.Settings = string(sorted)
		}
	}
	d.CurrentVersion = versionOf(&d.Node, d.Definition)
	if change.Prices == nil {
		return nil
	}
	if config.Name == "" {
		return fault.New(fault.BadInput, "prices belong to a model, so the configuration needs the model's `name`")
	}
	return d.setPrices(config.Name, change.Prices)
}

// SetPrices gives a model its prices, or with nil takes them away.
func (s *Service) SetPrices(ctx context.Context, name, modelName string, prices *model.Prices) (*model.Node, error) {
	return s.edit(ctx, name, func(d *nodeEdit) error {
		known := slices.AppendSeq([]string{d.Definition.Model.Name}, maps.Keys(d.Prices))
		for _, run := range d.Runs {
			known = append(known, d.ModelOf(run))
		}
		if modelName == "" || !slices.Contains(known, modelName) {
			return fault.New(fault.NotFound, "neither the node nor any of its runs has the model %.200q%s", modelName, fault.DidYouMean(modelName, known))
		}
		return d.setPrices(modelName, prices)
	})
}

func (d *nodeEdit) setPrices(modelName string, prices *model.Prices) error {
	const highest = 1e9
	if prices != nil && !(min(prices.Input, prices.Output) >= 0 && max(prices.Input, prices.Output) <= highest) {
		return fault.New(fault.BadInput, "a price must be from 0 to %s", format.Count(int64(highest)))
	}
	changed := map[string]*model.Prices{}
	maps.Copy(changed, d.Prices)
	changed[modelName] = prices
	if prices == nil {
		delete(changed, modelName)
	}
	d.Prices = changed
	return nil
}

// ownModel returns the model that the operator gave an extractor, or "".
func (s *Service) ownModel(name string) string {
	if e, err := s.extractor(name); err == nil {
		return e.Model()
	}
	return ""
}

func parseSettings(text string) (settings map[string]any, err error) {
	if text == "" {
		return nil, nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber() // a seed can have more digits than a float
	if err := decoder.Decode(&settings); err != nil {
		return nil, fault.Wrap(err, fault.BadInput, "a model's settings must be a JSON object")
	}
	return settings, nil
}

func (s *Service) extractor(name string) (*extractor.Extractor, error) {
	var names []string
	for _, e := range s.extractors {
		if e.Name() == name {
			return e, nil
		}
		names = append(names, e.Name())
	}
	if len(names) == 0 {
		return nil, fault.New(fault.NotFound, "this server has no extractors; the operator names them in its config file")
	}
	return nil, fault.New(fault.NotFound, "there is no extractor %.200q; this server has %s", name, strings.Join(names, ", "))
}

// FindField returns the field at a path, or an error that suggests another.
func FindField(ix *taxonomy.Index, path string) (*taxonomy.Field, error) {
	if field := ix.FieldAt(path); field != nil {
		return field, nil
	}
	return nil, fault.New(fault.NotFound, "there is no field %.200q%s", path, ix.SuggestField(path))
}
