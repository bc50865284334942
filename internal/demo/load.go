package demo

import (
	"archive/zip"
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/fieldscore/fieldscore/internal/evaluation"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Load stores each of the demo's nodes, unless a node has its name. In the first, version 2 is live, and version 3 is
// starred and staging.
func Load(ctx context.Context, svc *evaluation.Service) error {
	if err := load(ctx, svc, Node, Generate, loader.dataset, loader.runs, loader.publish); err != nil {
		return err
	}
	return load(ctx, svc, DraftsNode, GenerateDrafts, loader.folder, loader.drafts)
}

func load(ctx context.Context, svc *evaluation.Service, name string, generate func() Demo, steps ...func(loader, context.Context) error) error {
	if _, err := svc.Node(ctx, name); !fault.Is(err, fault.NotFound) {
		return err
	}
	l := loader{svc, generate(), name + " (demo, loading)"}
	if err := svc.DeleteNode(ctx, l.unfinished); err != nil && !fault.Is(err, fault.NotFound) {
		return err
	}
	if _, err := l.CreateNode(ctx, l.unfinished, &evaluation.TaxonomyFile{Text: new(taxonomyFile)}, evaluation.ModelChange{}); err != nil {
		return err
	}
	for _, step := range steps {
		if err := step(l, ctx); err != nil {
			return err
		}
	}
	_, err := svc.RenameNode(ctx, l.unfinished, name)
	return err
}

type loader struct {
	*evaluation.Service
	demo Demo
	// unfinished names the node until it is whole, so that a load which is cut short is not taken for the demo.
	unfinished string
}

func (l loader) dataset(ctx context.Context) error {
	upload, err := l.SaveUpload(ctx, "truth.jsonl", bytes.NewReader(l.demo.Truth))
	if err != nil {
		return err
	}
	if _, err := l.CommitDataset(ctx, l.unfinished, evaluation.Records{Upload: &upload}, evaluation.Merge{}); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(l.demo.Sources)) {
		upload, err := l.SaveUpload(ctx, l.demo.Sources[id].Name, bytes.NewReader(l.demo.Sources[id].Data))
		if err != nil {
			return err
		}
		if _, err := l.AttachSource(ctx, l.unfinished, id, upload); err != nil {
			return err
		}
	}
	return nil
}

// runs makes run 1 with a broader instruction than the later ones have, which accounts for their regression.
func (l loader) runs(ctx context.Context) error {
	broader := taxonomy.ChangeField{Path: RegressedField, Instructions: new("The last day for payment, however it is labelled.")}
	if _, err := l.EditTaxonomy(ctx, l.unfinished, []taxonomy.Edit{{ChangeField: &broader}}, nil); err != nil {
		return err
	}
	for i, run := range l.demo.Runs {
		var changed *evaluation.TaxonomyFile
		if i == 1 {
			changed = &evaluation.TaxonomyFile{Text: new(taxonomyFile)}
		}
		if err := l.evaluate(ctx, run, changed); err != nil {
			return err
		}
	}
	return nil
}

func (l loader) evaluate(ctx context.Context, run Run, changed *evaluation.TaxonomyFile) error {
	upload, err := l.SaveUpload(ctx, run.Model+".jsonl", bytes.NewReader(run.Predictions))
	if err != nil {
		return err
	}
	e := evaluation.Evaluation{
		Predictions: evaluation.Records{Upload: &upload},
		Options:     evaluation.RunOptions{Name: run.Name, Model: &run.Model},
		Taxonomy:    changed,
	}
	if _, _, err := l.Evaluate(ctx, l.unfinished, e); err != nil {
		return err
	}
	_, err = l.SetPrices(ctx, l.unfinished, run.Model, &run.Prices)
	return err
}

func (l loader) publish(ctx context.Context) error {
	if _, err := l.PublishVersion(ctx, l.unfinished, 2, model.Live); err != nil {
		return err
	}
	if _, err := l.PublishVersion(ctx, l.unfinished, 3, model.Staging); err != nil {
		return err
	}
	_, err := l.StarVersion(ctx, l.unfinished, 3, true)
	return err
}

// folder makes a document of each source file.
func (l loader) folder(ctx context.Context) error {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, id := range slices.Sorted(maps.Keys(l.demo.Sources)) {
		file, err := w.Create(l.demo.Sources[id].Name)
		if err != nil {
			return err
		}
		_, _ = file.Write(l.demo.Sources[id].Data) // Close reports it
	}
	if err := w.Close(); err != nil {
		return err
	}
	upload, err := l.SaveUpload(ctx, "invoices.zip", &archive)
	if err != nil {
		return err
	}
	_, err = l.CommitDataset(ctx, l.unfinished, evaluation.Records{Upload: &upload}, evaluation.Merge{})
	return err
}

func (l loader) drafts(ctx context.Context) error {
	for _, run := range l.demo.Runs {
		if err := l.evaluate(ctx, run, nil); err != nil {
			return err
		}
	}
	_, err := l.DraftAnnotations(ctx, l.unfinished, []int{1, 2, 3}, query.Choice{})
	return err
}
