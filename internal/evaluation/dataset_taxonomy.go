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

// fitting says what else loadAndFit does.
type fitting struct {
	// survey has it return the paths that the records have, as it does anyway while the taxonomy is inferred.
	survey bool
	// replace says that the documents which the records lack are about to be deleted.
	replace bool
}

// loadAndFit reads records and fits the edited node's taxonomy to them.
func (s *Service) loadAndFit(ctx context.Context, d *nodeEdit, in Records, role input.Role, m *meter, how fitting) (*loaded, []taxonomy.Seen, error) {
	in.keepLists = d.Dataset.LastDoc == 0
	records, err := s.counterpartOf(&d.State).read(ctx, in, role, m, d.Remember)
	if err != nil {
		return nil, nil, err
	}
	seen, err := s.fit(ctx, d, records, how)
	if err != nil {
		records.close()
		return nil, nil, err
	}
	return records, seen, nil
}

func (s *Service) fit(ctx context.Context, d *nodeEdit, records *loaded, how fitting) (seen []taxonomy.Seen, err error) {
	var found *inference
	if how.survey || d.InfersTaxonomy {
		found, err = s.infer(ctx, d, records, how.replace)
		if err != nil {
			return nil, err
		}
		seen = found.paths()
	}
	if d.InfersTaxonomy {
		err = s.setTaxonomy(d, records.withDecimalCommas(found.taxonomy(records.HasTables())))
	} else if d.Dataset.LastDoc == 0 {
		err = s.fitToLists(d, records)
	}
	records.noteDecimalCommas(d.Definition.Index)
	if d.InfersTaxonomy {
		records.notices = append(records.notices, found.notices()...)
	}
	return seen, err
}

// fitToLists makes each part of a taxonomy that describes one row serve documents that are lists of rows.
func (s *Service) fitToLists(d *nodeEdit, records *loaded) error {
	ix := d.Definition.Index
	isList := map[*taxonomy.Group]bool{} // by the first document that has values
	var r record.Record
	reader := records.Reader()
	for i := 0; i < records.Len() && len(isList) < len(ix.Types)+min(1, len(ix.Part(nil).Fields)); i++ {
		if _, err := reader.Read(i, &r); err != nil {
			return err
		}
		documentType := records.typeIn(ix, &r)
		if _, known := isList[documentType]; !known && r.Values != nil && len(ix.Part(documentType).Fields) > 0 {
			isList[documentType] = taxonomy.IsList(r.Values)
		}
	}
	fitted := ix.Taxonomy.Clone()
	own := slices.Concat([]*taxonomy.Group{nil}, fitted.Types())
	for i, documentType := range ix.Parts() {
		if isList[documentType] {
			fitted.SetPart(own[i], ix.Part(documentType).Taxonomy.ForLists().WithoutIDs())
		}
	}
	if taxonomy.Same(ix.Taxonomy, fitted) {
		return nil
	}
	return s.setTaxonomy(d, fitted)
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
		for _, field := range ix.FieldsNamed(path) {
			if seen[field] || field.Type != value.Number && field.Type != value.Money {
				continue
			}
			seen[field] = true
			separator := ix.Rule(field).Options.DecimalSeparator
			if separator == nil || *separator != value.DecimalComma {
				fields = append(fields, field)
			}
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
