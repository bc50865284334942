package web

import (
	"github.com/fieldscore/fieldscore/internal/client"
)

type suspectsPage struct {
	*view
	Suspects []client.Suspect
	Pager    *pager
}

func loadSuspects(v *view) (suspectsPage, error) {
	pager := v.pager("page", 50)
	node, err := client.NodeOf(client.SuspectsPage(v.ctx, v, v.NodeName, pager.size, pager.offset))
	if err != nil {
		return suspectsPage{}, err
	}
	pager.setTotal(node.SuspectAnnotations.TotalCount)
	return suspectsPage{v, node.SuspectAnnotations.Items, pager}, nil
}
