package evaluation

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

// narrows reports whether the options choose some of the documents.
func (o RunOptions) narrows() bool {
	return len(o.Tags)+len(o.IDs) > 0 || o.PredictedOnly || strings.TrimSpace(o.Only) != "" || o.OnlyWhere != nil
}

// subset is nil for a run over all documents. Its condition is kept as text, for a rerun to read again.
func (s *Service) subset(ctx context.Context, d *nodeEdit, o RunOptions) (*model.Subset, error) {
	if !o.narrows() {
		return nil, nil
	}
	only, err := s.Store.DatasetScope(d.Dataset, d.Definition.Index).Only(ctx, query.Choice{Only: &o.Only, OnlyWhere: o.OnlyWhere})
	return &model.Subset{Tags: normalizeAll(o.Tags), IDs: normalizeAll(o.IDs), Only: only.String(), PredictedOnly: o.PredictedOnly}, err
}

// unmatched returns notices of the ids and tags that add no document to a subset, which may be nil.
func (s *Service) unmatched(ctx context.Context, ds model.Dataset, subset *model.Subset, r *roster) (notices []string, err error) {
	if subset == nil {
		return nil, nil
	}
	var ids, tags sample
	for _, id := range slices.Compact(slices.Sorted(slices.Values(subset.IDs))) {
		if !r.byID[id].covered {
			ids.add(id)
		}
	}
	if ids.count > 0 {
		notices = append(notices, fmt.Sprintf("Left out %s chosen by id (%s): not fully annotated, deleted, or outside the rest of the subset.",
			format.Plural(ids.count, "document"), &ids))
	}
	if len(subset.Tags) < 2 { // a run has documents, so its only tag is in use
		return notices, nil
	}
	used, err := s.Store.Tags(ctx, []query.DatasetView{{Dataset: ds}}, query.Everything)
	if err != nil {
		return nil, err
	}
	for _, tag := range subset.Tags {
		if !slices.ContainsFunc(used[ds.Node].Items, func(t query.TagCount) bool { return t.Tag == tag }) {
			tags.add(tag)
		}
	}
	if tags.count > 0 {
		notices = append(notices, fmt.Sprintf("No document has %s of the subset (%s).", format.Plural(tags.count, "tag"), &tags))
	}
	return notices, nil
}
