package evaluation

import (
	"context"
	"fmt"
	"slices"

	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// loadAndFit reads records and fits the edited node's taxonomy to them. With survey, or while the taxonomy is
// inferred, it also returns the paths that they have.
func (s *Service) loadAndFit(ctx context.Context, d *nodeEdit, in Records, role input.Role, m *meter, survey bool) (*loaded, []taxonomy.Seen, error) {
	ix := d.Definition.Index
	var shares []*taxonomy.Inference
	var visit func() func(*record.Record)
	if survey || d.InfersTaxonomy {
		visit = func() func(*record.Record) {
			share := taxonomy.NewInference(ix)
			shares = append(shares, share)
			return func(r *record.Record) { share.Add(r.Values) }
		}
	}
	in.keepLists = d.Dataset.LastDoc == 0
	records, err := s.read(ctx, in, role, ix, m, visit)
	if err != nil {
		return nil, nil, err
	}
	inference := taxonomy.NewInference(ix)
	for _, share := range shares {
		inference.Merge(share)
	}
	if d.InfersTaxonomy {
		err = s.setTaxonomy(d, records.withDecimalCommas(inference.Taxonomy()))
	} else if d.Dataset.LastDoc == 0 {
		err = s.fitToLists(d, records)
	}
	if err != nil {
		records.close()
		return nil, nil, err
	}
	records.noteDecimalCommas(d.Definition.Index)
	if d.InfersTaxonomy {
		records.notices = append(records.notices, inference.Notices()...)
	}
	return records, inference.Paths(), nil
}

// fitToLists makes a taxonomy of one row serve documents that are lists of rows.
func (s *Service) fitToLists(d *nodeEdit, records *loaded) error {
	var r record.Record
	reader := records.Reader()
	for i := 0; i < records.Len() && r.Values == nil; i++ {
		if _, err := reader.Read(i, &r); err != nil {
			return err
		}
	}
	current := d.Definition.Index.Taxonomy
	if !taxonomy.IsList(r.Values) || taxonomy.Same(current, current.ForLists()) {
		return nil
	}
	return s.setTaxonomy(d, current.ForLists().WithoutIDs())
}

// withDecimalCommas returns an inferred taxonomy in which the number fields that this input typed read its decimal
// commas. Inference sees each field alone, and 1,250 alone shows nothing.
func (l *loaded) withDecimalCommas(inferred *taxonomy.Taxonomy) *taxonomy.Taxonomy {
	if len(l.DecimalCommas()) == 0 {
		return inferred
	}
	ix := taxonomy.NewIndex(inferred.Clone())
	for _, field := range l.misreadFields(ix) {
		earlier := l.readBy.FieldAt(field.Path)
		if earlier == nil || earlier.Untyped && l.readBy.Rule(earlier).Options.DecimalSeparator == nil {
			field.DecimalSeparator = new(value.DecimalComma)
		}
	}
	return ix.Taxonomy.Clone()
}

// misreadFields returns the number fields that would not read the input's decimal commas as such.
func (l *loaded) misreadFields(ix *taxonomy.Index) []*taxonomy.Field {
	var fields []*taxonomy.Field
	seen := map[*taxonomy.Field]bool{}
	for _, path := range l.DecimalCommas() {
		field := ix.FieldAt(path)
		if field == nil || seen[field] || field.Type != value.Number && field.Type != value.Money {
			continue
		}
		seen[field] = true
		separator := ix.Rule(field).Options.DecimalSeparator
		if separator == nil || *separator != value.DecimalComma {
			fields = append(fields, field)
		}
	}
	return fields
}

func (l *loaded) noteDecimalCommas(ix *taxonomy.Index) {
	var paths []string
	for _, field := range l.misreadFields(ix) {
		paths = append(paths, field.Path)
	}
	if paths == nil {
		return
	}
	slices.Sort(paths)
	l.notices = append(l.notices, fmt.Sprintf("%s has decimal commas, so 1,250 in it means 1.25 and 1.250 means 1250. "+
		"These fields have such numbers and read them otherwise: %s. Set their `decimalSeparator` to \",\".", l.name, reading.List(paths)))
}
