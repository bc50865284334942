package web

import (
	"slices"

	"github.com/fieldscore/fieldscore/internal/client"
)

type suspectsPage struct {
	*view
	Suspects []client.Suspect
	Pager    *pager

	outline outline
}

func loadSuspects(v *view) (suspectsPage, error) {
	pager := v.pager("page", 50)
	node, err := client.NodeOf(client.SuspectsPage(v.ctx, v, v.NodeName, pager.size, pager.offset))
	if err != nil {
		return suspectsPage{}, err
	}
	pager.setTotal(node.SuspectAnnotations.TotalCount)
	return suspectsPage{v, node.SuspectAnnotations.Items, pager, newOutline(node.Definition.Taxonomy)}, nil
}

// InExtraRow reports whether the annotation lacks the suspect's whole row.
func (p suspectsPage) InExtraRow(s client.Suspect) bool {
	at := p.outline.byID[s.Field.FieldId]
	return at != nil && len(s.AnnotatedRows) < at.depth
}

// Review leads to the suspect beside its document's source.
func (p suspectsPage) Review(s client.Suspect) link {
	return p.Here.Node("/review", "document", s.DocumentId, "path", s.Field.Path, "rows", rowsKey(s.AnnotatedRows), "task", s.TaskId, "run", slices.Max(s.Runs))
}

func settleSuspect(f form) (reply, error) {
	data, err := client.ReviewSettleAction(f.ctx, f.api, f.node, f.Get("task"), client.Enum[client.Decision](f.Get("decision")), 1)
	if err != nil {
		return reply{}, err
	}
	return say("%s.", data.SettleTask.History.Items[0].Description), nil
}
