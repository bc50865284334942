package web

import (
	"github.com/fieldscore/fieldscore/internal/client"
)

type nodesPage struct {
	*view
	Nodes []client.NodesPageExtractNodesExtractNodePageItemsExtractNode
	Pager *pager
}

func loadNodes(v *view) (nodesPage, error) {
	pager := v.pager("page", 25)
	data, err := client.NodesPage(v.ctx, v, v.Here.text("search"), pager.size, pager.offset)
	pager.setTotal(data.ExtractNodes.TotalCount)
	return nodesPage{v, data.ExtractNodes.Items, pager}, err
}
