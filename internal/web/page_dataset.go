package web

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
)

type datasetPage struct {
	*view
	Node *client.DatasetPageExtractNode
	// States counts the documents that meet the condition and the search.
	States  stateCounts
	Sources []draftSource
	// Drafting opens the dialog that drafts.
	Drafting bool
	Pager    *pager
}

var stateLabels = map[client.AnnotationState]string{
	client.AnnotationStateFull:    "Fully annotated",
	client.AnnotationStatePartial: "Partly annotated",
	client.AnnotationStateDraft:   "Draft",
	client.AnnotationStateNone:    "Not annotated",
}

type stateCount struct {
	State client.AnnotationState
	Count int
}

type stateCounts []stateCount

func newStateCounts(full, partial, draft, none int) stateCounts {
	return stateCounts{
		{client.AnnotationStateFull, full}, {client.AnnotationStatePartial, partial}, {client.AnnotationStateDraft, draft}, {client.AnnotationStateNone, none},
	}
}

// describe says what the documents in some states are, or in all for none.
func (counts stateCounts) describe(states []client.AnnotationState) string {
	total := 0
	var parts []string
	for _, c := range counts {
		if c.Count == 0 || states != nil && !slices.Contains(states, c.State) {
			continue
		}
		total += c.Count
		if c.State == client.AnnotationStateDraft {
			parts = append(parts, format.Plural(c.Count, "unconfirmed draft"))
		} else {
			parts = append(parts, format.Count(c.Count)+" "+format.State(c.State))
		}
	}
	if total == 0 {
		return "no documents"
	}
	return format.Plural(total, "document") + ": " + format.List(parts...)
}

// draftSource is a run that annotations can be drafted from.
type draftSource struct {
	client.DraftSourcesItemsRun
	Chosen bool
}

func statesOf(l link) []client.AnnotationState {
	return client.Enums[client.AnnotationState](l.All("state")...)
}

func loadDataset(v *view) (datasetPage, error) {
	p := datasetPage{view: v, Pager: v.pager("page", 50)}
	search := v.Here.text("search")
	only := v.Here.text("only")
	narrowed := search != nil || only != nil
	node, err := client.NodeOf(client.DatasetPage(v.ctx, v, v.NodeName, search, only, narrowed, statesOf(v.Here), p.Pager.size, p.Pager.offset))
	if err != nil {
		return p, err
	}
	p.Node = node
	d := node.Dataset
	p.Pager.setTotal(d.Documents.TotalCount)
	p.States = newStateCounts(node.Size.FullyAnnotated, d.PartlyAnnotated, d.Drafts, d.Unannotated)
	if narrowed {
		p.States = newStateCounts(d.Full.TotalCount, d.Partial.TotalCount, d.Draft.TotalCount, d.None.TotalCount)
	}
	p.Sources = draftSources(node.Runs.Items, v.Here.Get("draft"))
	p.Drafting = v.Here.Get("draft") != ""
	v.Here = v.Here.Set("draft", "")
	return p, nil
}

// draftSources offers the runs that keep predictions, and proposes the wanted one and the latest others, three in all.
func draftSources(runs []client.DraftSourcesItemsRun, wanted string) (sources []draftSource) {
	others := 3
	if slices.ContainsFunc(runs, func(run client.DraftSourcesItemsRun) bool { return strconv.Itoa(run.Number) == wanted }) {
		others--
	}
	for _, run := range runs {
		source := draftSource{run, strconv.Itoa(run.Number) == wanted}
		if !source.Chosen && run.KeptPredictions > 0 && run.RescoredFrom == nil && others > 0 {
			source.Chosen = true
			others--
		}
		if run.KeptPredictions > 0 {
			sources = append(sources, source)
		}
	}
	return sources
}

// Listed says what the list holds on all its pages.
func (p datasetPage) Listed() string { return p.States.describe(statesOf(p.Here)) }

// Label names a state.
func (datasetPage) Label(state client.AnnotationState) string { return stateLabels[state] }

// Match is what picks the listed documents. A condition with a mistake is left out, as it is from the list.
func (p datasetPage) Match() link {
	match := p.Here.keep("", "only", "search", "state")
	if p.Problems["only"] != "" {
		return match.Set("only", "")
	}
	return match
}

// sayChange lists what happened to documents, and the server's notes.
func sayChange(change client.DatasetChange) reply {
	var parts []string
	for i, count := range []int{change.Added, change.Updated, change.Deleted, change.Unchanged} {
		word := []string{" added", " updated", " deleted", " unchanged"}[i]
		if count > 0 && parts == nil {
			parts = append(parts, format.Plural(count, "document")+word)
		} else if count > 0 {
			parts = append(parts, format.Count(count)+word)
		}
	}
	lines := []string{cmp.Or(format.List(parts...), "Nothing was changed") + "."}
	for _, notice := range change.Notices {
		lines = append(lines, inLabels(notice))
	}
	return reply{Message: strings.Join(lines, "\n")}
}

func commitDataset(f form) (reply, error) {
	data, err := client.CommitAction(f.ctx, f.api, f.node, client.Value(f.records("annotations")), f.Has("overwrite", "on"), false, nil)
	return sayChange(data.CommitDataset.DatasetChange), err
}

// draft takes the selected documents, or all if none is.
func draft(f form) (reply, error) {
	runs := []int{}
	for _, text := range f.All("run") {
		number, _ := strconv.Atoi(text)
		runs = append(runs, number)
	}
	ids, err := f.selected()
	if err != nil {
		return reply{}, err
	}
	data, err := client.DraftAction(f.ctx, f.api, f.node, runs, ids)
	return sayChange(data.DraftAnnotations.DatasetChange), err
}
