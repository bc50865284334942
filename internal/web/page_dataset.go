package web

import (
	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
)

type datasetPage struct {
	*view
	Node  *client.DatasetPageExtractNode
	Pager *pager
}

func loadDataset(v *view) (datasetPage, error) {
	pager := v.pager("page", 50)
	states := client.Enums[client.AnnotationState](v.Here.All("state")...)
	node, err := client.NodeOf(client.DatasetPage(v.ctx, v, v.NodeName, v.Here.text("search"), v.Here.text("only"), states, pager.size, pager.offset))
	if err != nil {
		return datasetPage{}, err
	}
	pager.setTotal(node.Dataset.Documents.TotalCount)
	return datasetPage{v, node, pager}, nil
}

func commitDataset(f form) (reply, error) {
	data, err := client.CommitDataset(f.ctx, f.api, f.node, client.Value(f.records("annotations")), false, f.Has("overwrite", "on"))
	change := data.CommitDataset
	result := say("%s added, %s updated, %s unchanged.", format.Plural(change.Added, "document"), format.Count(change.Updated), format.Count(change.Unchanged))
	for _, notice := range change.Notices {
		result.Message += "\n" + inLabels(notice)
	}
	return result, err
}
