package web

import (
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
)

type taxonomyPage struct {
	*view
	Node    *client.TaxonomyPageExtractNode
	Editing bool
	Rows    []taxonomyRow
	Pager   *pager
}

type taxonomyRow struct {
	Group *client.TaxonomyGroup
	Field *client.TaxonomyField
}

func loadTaxonomy(v *view) (taxonomyPage, error) {
	editing := v.CanWrite && v.Here.Has("edit", "1")
	node, err := client.NodeOf(client.TaxonomyPage(v.ctx, v, v.NodeName, editing))
	if err != nil {
		return taxonomyPage{}, err
	}
	var rows []taxonomyRow
	search := strings.ToLower(strings.TrimSpace(v.Here.Get("search")))
	for _, group := range node.Definition.Taxonomy.Groups {
		for i, field := range group.Fields {
			if strings.Contains(strings.ToLower(field.Path), search) {
				rows = append(rows, taxonomyRow{&group, &group.Fields[i]})
			}
		}
	}
	pager := v.pager("page", fieldsPerPage)
	return taxonomyPage{v, node, editing, cut(pager, rows), pager}, nil
}

func setTaxonomy(f form) (reply, error) {
	_, err := client.SetTaxonomy(f.ctx, f.api, f.node, client.TaxonomyFile{Text: new(f.Get("text"))}, new(f.Get("basedOn")))
	return say("The taxonomy was saved. The next run evaluates it."), err
}
