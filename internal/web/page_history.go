package web

import (
	"github.com/fieldscore/fieldscore/internal/client"
)

type historyPage struct {
	*view
	Node  *client.DatasetHistoryPageExtractNode
	Pager *pager
}

func loadHistory(v *view) (historyPage, error) {
	pager := v.pager("page", 50)
	node, err := client.NodeOf(client.DatasetHistoryPage(v.ctx, v, v.NodeName, pager.size, pager.offset))
	if err != nil {
		return historyPage{}, err
	}
	pager.setTotal(node.Dataset.History.TotalCount)
	return historyPage{v, node, pager}, nil
}

// undo deletes documents only if its question has said so.
func undo(f form) (reply, error) {
	data, err := client.UndoAction(f.ctx, f.api, f.node, f.number("change"), f.Has("delete", "true"))
	return sayChange(data.UndoChange.DatasetChange), err
}
