package taxonomy

import "github.com/fieldscore/fieldscore/internal/value"

// Rule returns how the field's values are compared, with the taxonomy's defaults applied.
func (ix *Index) Rule(f *Field) value.Rule {
	return value.Rule{Type: f.Type, Options: f.Over(ix.Taxonomy.Defaults), Choices: f.Choices}
}
