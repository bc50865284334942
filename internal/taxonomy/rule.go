package taxonomy

import (
	"encoding/json"

	"github.com/fieldscore/fieldscore/internal/value"
)

// Rule returns how the field's values are compared, with the taxonomy's defaults applied.
func (ix *Index) Rule(f *Field) value.Rule {
	options := f.Options
	if documentType := f.Group.DocumentType(); documentType != nil {
		options = options.Over(documentType.TypeDefaults)
	}
	return value.Rule{Type: f.Type, Options: options.Over(ix.Taxonomy.Defaults), Choices: f.Choices}
}

// Matchers returns a matcher for each field of a part. Where the defaults have patterns or aliases, which take time
// and memory to prepare, fields with the same rule share one.
func (ix *Index) Matchers() []*value.Matcher {
	matchers := make([]*value.Matcher, len(ix.Fields))
	defaults := ix.Taxonomy.Defaults
	shared := map[string]*value.Matcher{}
	for i, f := range ix.Fields {
		if len(defaults.Remove)+len(defaults.ValueAliases) == 0 {
			matchers[i] = value.NewMatcher(ix.Rule(f))
			continue
		}
		own, _ := json.Marshal(value.Rule{Type: f.Type, Options: f.Options, Choices: f.Choices}) // valid options always can be
		if shared[string(own)] == nil {
			shared[string(own)] = value.NewMatcher(ix.Rule(f))
		}
		matchers[i] = shared[string(own)]
	}
	return matchers
}
