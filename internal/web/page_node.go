package web

import (
	"slices"

	"github.com/fieldscore/fieldscore/internal/client"
)

type nodePage struct {
	*view
	Node    *client.NodePageExtractNode
	Trend   *lineChart
	Pinned  []client.ListedVersion // published or starred
	Changes []client.Difference
	Pager   *pager
	Types   typeTable
}

func loadNode(v *view) (nodePage, error) {
	node, err := client.NodeOf(client.NodePage(v.ctx, v, v.NodeName))
	if err != nil {
		return nodePage{}, err
	}
	p := nodePage{view: v, Node: node, Pager: v.pager("page", 10)}
	if node.Size.FullyAnnotated > 0 || node.RunCount.TotalCount == 0 { // else its runs had nothing to evaluate
		p.Changes = cut(p.Pager, node.UnevaluatedChanges)
	}
	if node.Health != nil {
		run := node.Health.Run
		p.Types = newTypeTable(v, v.Here.Node("/run", "run", run.Number), run.DocumentTypes)
	}
	var points []trendPoint
	for _, run := range client.Value(node.Health).Trend {
		points = append(points, trendPoint{run.Number, run.Name, v.Here.Node("/run", "run", run.Number), []*float64{run.Score}})
	}
	p.Trend = trendChart("Score by run", []string{"Score"}, points)
	p.pin(node.Live)
	p.pin(node.Staging)
	for _, starred := range node.Starred.Items {
		p.pin(&starred)
	}
	return p, nil
}

// Relabelled reports whether annotations have changed since the latest full run.
func (p nodePage) Relabelled() bool {
	return slices.ContainsFunc(p.Node.UnevaluatedChanges, func(c client.Difference) bool { return c.Kind == client.ChangeKindAnnotations })
}

func (p *nodePage) pin(version *client.ListedVersion) {
	if version != nil && !slices.ContainsFunc(p.Pinned, func(pinned client.ListedVersion) bool { return pinned.Number == version.Number }) {
		p.Pinned = append(p.Pinned, *version)
	}
}

func renameNode(f form) (reply, error) {
	data, err := client.RenameNode(f.ctx, f.api, f.node, f.Get("name"))
	return reply{Location: link{Path: "/node"}.Set("node", data.RenameExtractNode.Name).String()}, err
}

func deleteNode(f form) (reply, error) {
	_, err := client.DeleteNode(f.ctx, f.api, f.node)
	return say("The node %s was deleted.", f.node), err
}
