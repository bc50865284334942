package demo

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/fieldscore/fieldscore/internal/evaluation"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// unfinished names the node until it is whole, so that a load which is cut short is not taken for the demo.
const unfinished = "invoices (demo, loading)"

// Load stores the demo, unless a node has its name. Version 2 is live, and version 3 is starred and staging.
func Load(ctx context.Context, svc *evaluation.Service) error {
	if _, err := svc.Node(ctx, Node); !fault.Is(err, fault.NotFound) {
		return err
	}
	if err := svc.DeleteNode(ctx, unfinished); err != nil && !fault.Is(err, fault.NotFound) {
		return err
	}
	l := loader{svc, Generate()}
	for _, step := range []func(context.Context) error{l.dataset, l.runs, l.publish} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	_, err := svc.RenameNode(ctx, unfinished, Node)
	return err
}

type loader struct {
	*evaluation.Service
	demo Demo
}

func (l loader) dataset(ctx context.Context) error {
	if _, err := l.CreateNode(ctx, unfinished, &evaluation.TaxonomyFile{Text: new(taxonomyFile)}, evaluation.ModelChange{}); err != nil {
		return err
	}
	upload, err := l.SaveUpload(ctx, "truth.jsonl", bytes.NewReader(l.demo.Truth))
	if err != nil {
		return err
	}
	if _, err := l.CommitDataset(ctx, unfinished, evaluation.Records{Upload: &upload}, evaluation.Merge{}); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(l.demo.Sources)) {
		upload, err := l.SaveUpload(ctx, l.demo.Sources[id].Name, bytes.NewReader(l.demo.Sources[id].Data))
		if err != nil {
			return err
		}
		if _, err := l.AttachSource(ctx, unfinished, id, upload); err != nil {
			return err
		}
	}
	return nil
}

// runs makes run 1 with a broader instruction than the later ones have, which accounts for their regression.
func (l loader) runs(ctx context.Context) error {
	broader := taxonomy.ChangeField{Path: RegressedField, Instructions: new("The last day for payment, however it is labelled.")}
	if _, err := l.EditTaxonomy(ctx, unfinished, []taxonomy.Edit{{ChangeField: &broader}}, nil); err != nil {
		return err
	}
	for i, run := range l.demo.Runs {
		upload, err := l.SaveUpload(ctx, run.Model+".jsonl", bytes.NewReader(run.Predictions))
		if err != nil {
			return err
		}
		e := evaluation.Evaluation{
			Predictions: evaluation.Records{Upload: &upload},
			Options:     evaluation.RunOptions{Name: run.Name, Model: &run.Model},
		}
		if i == 1 {
			e.Taxonomy = &evaluation.TaxonomyFile{Text: new(taxonomyFile)}
		}
		if _, _, err := l.Evaluate(ctx, unfinished, e); err != nil {
			return err
		}
		if _, err := l.SetPrices(ctx, unfinished, run.Model, &run.Prices); err != nil {
			return err
		}
	}
	return nil
}

func (l loader) publish(ctx context.Context) error {
	if _, err := l.PublishVersion(ctx, unfinished, 2, model.Live); err != nil {
		return err
	}
	if _, err := l.PublishVersion(ctx, unfinished, 3, model.Staging); err != nil {
		return err
	}
	_, err := l.StarVersion(ctx, unfinished, 3, true)
	return err
}
