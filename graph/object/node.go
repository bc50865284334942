package object

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/evaluation"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/store"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// ExtractNode is a node as it was when the request first saw it.
type ExtractNode struct {
	*model.Node
	service  *evaluation.Service
	siblings *siblings[*ExtractNode]
}

func newNodes(service *evaluation.Service, nodes []*model.Node) []*ExtractNode {
	return linkSiblings(each(nodes, func(node *model.Node) *ExtractNode { return &ExtractNode{Node: node, service: service} }),
		func(n *ExtractNode, list *siblings[*ExtractNode]) { n.siblings = list })
}

// NewNode returns the object of one node.
func NewNode(service *evaluation.Service, node *model.Node) *ExtractNode {
	return newNodes(service, []*model.Node{node})[0]
}

// NewNodePage returns a page of the nodes whose name matches.
func NewNodePage(service *evaluation.Service, catalog store.Catalog, search *string, w query.Window) *ExtractNodePage {
	nodes := slices.DeleteFunc(catalog.Sorted(), func(node *model.Node) bool { return !matches(search, node.Name) })
	return &ExtractNodePage{pageOf(query.PageOf(nodes, w), func(nodes []*model.Node) []*ExtractNode { return newNodes(service, nodes) })}
}

// ID survives renaming.
func (n *ExtractNode) ID() string { return strconv.FormatUint(uint64(n.Node.ID), 10) }

// Definition returns the current one.
func (n *ExtractNode) Definition() *Definition { return n.newDefinition(n.Node.Definition) }

// ModelPrices is the prices of one model.
type ModelPrices struct {
	Model string
	*model.Prices
}

// Prices lists those of all its models, by name.
func (n *ExtractNode) Prices() []ModelPrices {
	return each(slices.Sorted(maps.Keys(n.Node.Prices)), func(name string) ModelPrices { return ModelPrices{name, n.Node.Prices[name]} })
}

// Dataset returns the current revision.
func (n *ExtractNode) Dataset() *Dataset { return &Dataset{Dataset: n.Node.Dataset, node: n} }

// Versions lists the starred versions, then the others, the newest first.
func (n *ExtractNode) Versions(starred *bool, first int, after *string, offset *int64) (*VersionPage, error) {
	w, err := Window(first, after, offset)
	if err != nil {
		return nil, err
	}
	var versions []*model.Version
	for _, wanted := range []bool{true, false} {
		for _, version := range slices.Backward(n.Node.Versions) {
			if version.Starred == wanted && (starred == nil || *starred == wanted) {
				versions = append(versions, version)
			}
		}
	}
	return &VersionPage{pageOf(query.PageOf(versions, w), n.newVersions)}, nil
}

// Version finds one by number or tag.
func (n *ExtractNode) Version(number *int, tag *model.VersionTag) (*Version, error) {
	switch {
	case number != nil && tag != nil:
		return nil, fault.New(fault.BadInput, "give either number or tag")
	case number != nil:
		return n.VersionAt(*number), nil
	case tag != nil:
		return n.VersionAt(n.Published[*tag]), nil
	}
	return n.VersionAt(len(n.Node.Versions)), nil
}

// VersionAt returns the version with this number, or nil.
func (n *ExtractNode) VersionAt(number int) *Version {
	if version := n.Node.Version(number); version != nil {
		return n.newVersions([]*model.Version{version})[0]
	}
	return nil
}

// VersionDifference compares a version with another, or with the current definition.
func (n *ExtractNode) VersionDifference(from int, to *int) ([]taxonomy.Change, error) {
	earlier, err := evaluation.FindVersion(n.Node, from)
	if err != nil {
		return nil, err
	}
	if to == nil {
		return earlier.Definition.Diff(n.Node.Definition), nil
	}
	later, err := evaluation.FindVersion(n.Node, *to)
	if err != nil {
		return nil, err
	}
	return earlier.Definition.Diff(later.Definition), nil
}

// Runs lists the node's runs.
func (n *ExtractNode) Runs(ctx context.Context, status []model.Status, version *int, search, filter *string, where map[string]any,
	orderBy *RunOrder, first int, after *string, offset *int64,
) (*RunPage, error) {
	pages, err := shared(n.siblings, []any{"runs", status, version, search, filter, where, orderBy, first, after, offset},
		func(nodes []*ExtractNode) (map[uint32]*query.Page[*model.Run], error) {
			q := query.RunQuery{Keep: func(node *model.Node, run *model.Run) bool {
				return (len(status) == 0 || slices.Contains(status, run.Status)) && (version == nil || *version == run.Version) &&
					(search == nil || matches(search, run.Name, node.Version(run.Version).Definition.Model.Name))
			}}
			var errs [3]error
			stored := each(nodes, func(n *ExtractNode) *model.Node { return n.Node })
			q.Filter, errs[0] = query.RunLanguage(stored, query.RunTerms).Compile(filter, where)
			q.Order, errs[1] = orderBy.order(query.RunLanguage(stored, query.RunSortTerms))
			q.Window, errs[2] = Window(first, after, offset)
			if err := cmp.Or(errs[:]...); err != nil {
				return nil, err
			}
			return n.service.Store.Runs(ctx, stored, q)
		})
	if err != nil {
		return nil, err
	}
	return &RunPage{pageOf(pages[n.Node.ID], func([]*model.Run) []*Run {
		return n.relatedRuns([]any{"page", status, version, search, filter, where, orderBy, first, after, offset},
			func(n *ExtractNode) []*model.Run { return pages[n.Node.ID].Items })
	})}, nil
}

// Run finds one by number, or the latest completed full one.
func (n *ExtractNode) Run(number *int) *Run {
	return only(n.relatedRuns([]any{"run", number}, func(n *ExtractNode) []*model.Run {
		if number == nil {
			return []*model.Run{n.LatestRun((*model.Run).CompletedFull)}
		}
		return []*model.Run{n.Node.Run(*number)}
	}))
}

// RunOf returns the object of one of the node's runs.
func (n *ExtractNode) RunOf(run *model.Run) *Run { return n.newRuns([]*model.Run{run})[0] }

func (n *ExtractNode) newRuns(runs []*model.Run) []*Run {
	return linkRuns(each(runs, func(run *model.Run) *Run { return n.newRun(run) }))
}

// runsOf returns the objects of views that are narrowed alike.
func (n *ExtractNode) runsOf(views query.Views) []*Run {
	return linkRuns(each(views, func(v query.View) *Run { return &Run{View: v, Node: n} }))
}

// scopeOf returns what names mean in some of its runs.
func (n *ExtractNode) scopeOf(views query.Views) *query.Scope {
	whole := each(views, query.View.Whole)
	slices.SortFunc(whole, func(a, b query.View) int { return cmp.Compare(a.Number, b.Number) })
	return n.reader().ScopeOf(n.Node, whole)
}

func (n *ExtractNode) relatedRuns(key []any, pick func(*ExtractNode) []*model.Run) []*Run {
	return relatedRuns(n.siblings, n, key, func(n *ExtractNode) (*ExtractNode, []*model.Run) { return n, pick(n) })
}

// ExportURL returns where the dataset or taxonomy can be fetched.
func (n *ExtractNode) ExportURL(format NodeExportFormat, only *string, annotation []record.Annotation, search *string) string {
	parameters := url.Values{}
	for _, state := range annotation {
		parameters.Add("annotation", strings.ToLower(string(state)))
	}
	setGiven(parameters, "search", Or(search))
	setGiven(parameters, "only", Or(only))
	return n.exportURL(string(format), parameters)
}

func (n *ExtractNode) exportURL(format string, query url.Values) string {
	query.Set("node", n.Name)
	query.Set("format", strings.ReplaceAll(strings.ToLower(format), "_", "-"))
	return "/exports?" + query.Encode()
}
