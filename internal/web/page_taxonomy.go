package web

import (
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
)

type taxonomyPage struct {
	*view
	Node        *client.TaxonomyPageExtractNode
	Editing     bool
	Rows        []taxonomyRow
	Pager       *pager
	Unevaluated unevaluatedChanges
}

// taxonomyRow is a field, or a document type that has none.
type taxonomyRow struct {
	Type, Group *client.TaxonomyGroup // Type is nil outside types
	Field       *client.TaxonomyField
}

func loadTaxonomy(v *view) (taxonomyPage, error) {
	editing := v.CanWrite && v.Here.Has("edit", "1")
	node, err := client.NodeOf(client.TaxonomyPage(v.ctx, v, v.NodeName, editing))
	if err != nil {
		return taxonomyPage{}, err
	}
	var rows []taxonomyRow
	search := strings.ToLower(strings.TrimSpace(v.Here.Get("search")))
	found := func(path string) bool { return strings.Contains(strings.ToLower(path), search) }
	groups := node.Definition.Taxonomy.Groups
	types := map[string]*client.TaxonomyGroup{} // by the path of each group within them
	for g, group := range groups {              // a parent comes before its groups
		types[group.Path] = types[client.Value(group.Parent).Path]
		if group.IsDocumentType {
			types[group.Path] = &group
			hasGroups := g+1 < len(groups) && !groups[g+1].IsDocumentType
			if len(group.Fields) == 0 && !hasGroups && found(group.Path) {
				rows = append(rows, taxonomyRow{Type: &group, Group: &group})
			}
		}
		for i, field := range group.Fields {
			if found(field.Path) {
				rows = append(rows, taxonomyRow{types[group.Path], &group, &group.Fields[i]})
			}
		}
	}
	pager := v.pager("page", fieldsPerPage)
	return taxonomyPage{v, node, editing, cut(pager, rows), pager, newUnevaluatedChanges(v, node.Unevaluated)}, nil
}

func setTaxonomy(f form) (reply, error) {
	file := client.TaxonomyFile{Upload: f.text("taxonomy")}
	if file.Upload == nil {
		file.Text = new(f.Get("text"))
	}
	_, err := client.SetTaxonomy(f.ctx, f.api, f.node, file, new(f.Get("basedOn")))
	return say("The taxonomy was saved. The next run evaluates it."), err
}
