package web

import (
	"encoding/json"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
)

// selected returns the ids of the documents that are ticked in the dataset's list, or of all that it has on any page.
func (f form) selected() (ids []string, err error) {
	if !f.Has("all", "on") {
		return f.All("document"), nil
	}
	var after *string
	for {
		node, err := client.NodeOf(client.SelectionAction(f.ctx, f.api, f.node, f.text("search"), f.text("only"), statesOf(f.link), after))
		if err != nil {
			return nil, err
		}
		page := node.Dataset.Documents
		for _, d := range page.Items {
			ids = append(ids, d.DocumentId)
		}
		if !page.PageInfo.HasNextPage {
			return ids, f.checkRevision() // or other documents may match than were counted
		}
		after = page.PageInfo.EndCursor
	}
}

func (f form) checkRevision() error {
	node, err := client.NodeOf(client.RevisionAction(f.ctx, f.api, f.node))
	if err == nil && node.Dataset.Revision != f.number("revision") {
		return fault.New(fault.Conflict, "the dataset has changed since this list was shown; load the page again")
	}
	return err
}

var errNoSelection = fault.New(fault.BadInput, "no document is selected")

// onSelection makes an action of one change to all selected documents.
func onSelection(change func(f form, ids []string) (client.DatasetChange, error)) action {
	return func(f form) (reply, error) {
		ids, err := f.selected()
		if err != nil {
			return reply{}, err
		}
		if len(ids) == 0 {
			return reply{}, errNoSelection
		}
		changed, err := change(f, ids)
		return sayChange(changed), err
	}
}

func tagDocuments(f form, ids []string) (client.DatasetChange, error) {
	data, err := client.TagDocuments(f.ctx, f.api, f.node, ids, f.lines("add"), f.lines("remove"))
	return data.TagDocuments.DatasetChange, err
}

func markDocuments(f form, ids []string) (client.DatasetChange, error) {
	data, err := client.SetAnnotationState(f.ctx, f.api, f.node, ids, client.Enum[client.AnnotationState](f.Get("as")))
	return data.SetAnnotationState.DatasetChange, err
}

func typeDocuments(f form, ids []string) (client.DatasetChange, error) {
	if err := f.checkRevision(); err != nil { // a record would bring back a document that was deleted since
		return client.DatasetChange{}, err
	}
	var records []json.RawMessage
	for _, id := range ids {
		records = append(records, json.RawMessage(format.JSON(client.Vars{"id": id, "documentType": f.Get("type")})))
	}
	data, err := client.CommitAction(f.ctx, f.api, f.node, client.RecordsInput{Records: records}, false, false, nil)
	return data.CommitDataset.DatasetChange, err
}

func deleteDocuments(f form, ids []string) (client.DatasetChange, error) {
	data, err := client.DeleteDocuments(f.ctx, f.api, f.node, ids)
	return data.DeleteDocuments.DatasetChange, err
}

func exportDocuments(f form) (reply, error) {
	match := f.link
	if !f.Has("all", "on") {
		if len(f.All("document")) == 0 {
			return reply{}, errNoSelection
		}
		match = link{}.Set("only", oneOf("document", f.All("document")...))
	}
	states := statesOf(match)
	node, err := client.NodeOf(client.ExportAction(f.ctx, f.api, f.node, client.Enum[client.NodeExportFormat](f.Get("format")), match.text("search"), match.text("only"), states))
	if err != nil {
		return reply{}, err
	}
	d := node.Dataset
	holds := newStateCounts(d.Full.TotalCount, d.Partial.TotalCount, d.Draft.TotalCount, d.None.TotalCount).describe(states)
	return reply{Download: node.ExportUrl, Message: "The export holds " + holds + "."}, nil
}
