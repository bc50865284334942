package web

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
)

// reviewPage is a frame that static/review.js fills: with one document, or without an id with those of the queue.
type reviewPage struct {
	*view
	DocumentID string
	Runs       []offeredRun
}

// offeredRun is a run that the queue's end offers to score again.
type offeredRun struct {
	client.RunToRescore
	Chosen bool
}

// Operations are those that the script runs, by its names for them.
func (reviewPage) Operations() map[string]string {
	return map[string]string{
		"taxonomy":    client.ReviewTaxonomyPage_Operation,
		"document":    client.ReviewDocumentPage_Operation,
		"latest":      client.ReviewLatestPage_Operation,
		"source":      client.ReviewSourcePage_Operation,
		"locate":      client.ReviewLocatePage_Operation,
		"predicted":   client.ReviewPredictedPage_Operation,
		"prediction":  client.ReviewPredictionPage_Operation,
		"basis":       client.ReviewBasisPage_Operation,
		"unreadable":  client.ReviewUnreadablePage_Operation,
		"history":     client.ReviewHistoryPage_Operation,
		"queue":       client.ReviewQueuePage_Operation,
		"unconfirmed": client.ReviewUnconfirmedPage_Operation,
		"correct":     client.ReviewCorrectAction_Operation,
		"addRow":      client.ReviewAddRowAction_Operation,
		"removeRow":   client.ReviewRemoveRowAction_Operation,
		"moveRow":     client.ReviewMoveRowAction_Operation,
		"settle":      client.ReviewSettleAction_Operation,
		"restore":     client.ReviewRestoreAction_Operation,
		"undo":        client.ReviewUndoAction_Operation,
		"state":       client.ReviewStateAction_Operation,
		"tag":         client.ReviewTagAction_Operation,
		"type":        client.ReviewTypeAction_Operation,
		"missing":     client.ReviewMissingAction_Operation,
	}
}

func loadReview(v *view) (reviewPage, error) {
	p := reviewPage{view: v, DocumentID: v.Here.Get("document")}
	if p.DocumentID == "" {
		node, err := client.NodeOf(client.ReviewEndPage(v.ctx, v, v.NodeName))
		if err == nil {
			p.Runs = offerRuns(node.Runs.Items)
		}
		return p, err
	}
	v.number("run") // refuses one that is no number
	node, err := client.NodeOf(client.ReviewPage(v.ctx, v, v.NodeName, p.DocumentID))
	if err == nil && node.Dataset.Document == nil {
		err = fault.New(fault.NotFound, "the dataset has no document %q", p.DocumentID)
	}
	return p, err
}

// offerRuns takes runs from the latest, and offers each set of predictions once. It chooses the latest of each model,
// and those with predictions that were not scored.
func offerRuns(runs []client.RunToRescore) (offered []offeredRun) {
	const most = 12
	origins := map[int]bool{}
	models := map[string]bool{}
	for _, run := range runs {
		origin := run.Number
		if run.RescoredFrom != nil {
			origin = *run.RescoredFrom
		}
		if !origins[origin] && len(offered) < most {
			offered = append(offered, offeredRun{run, !models[run.Model] || run.KeptPredictions > 0})
		}
		origins[origin] = true
		models[run.Model] = true
	}
	slices.Reverse(offered)
	return offered
}

func redirectToReview(w http.ResponseWriter, r *http.Request) {
	http.Redirect(w, r, link{"/review", r.URL.Query()}.String(), http.StatusMovedPermanently)
}

func confirmEveryDraft(f form) (reply, error) {
	var (
		ids   []string
		after *string
	)
	for {
		node, err := client.NodeOf(client.ReviewUnconfirmedPage(f.ctx, f.api, f.node, []client.AnnotationState{client.AnnotationStateDraft}, after))
		if err != nil {
			return reply{}, err
		}
		drafts := node.Dataset.Documents
		for _, draft := range drafts.Items {
			ids = append(ids, draft.DocumentId)
		}
		if !drafts.PageInfo.HasNextPage {
			break
		}
		after = drafts.PageInfo.EndCursor
	}
	if ids == nil {
		return say("There are no drafts."), nil
	}
	_, err := client.SetAnnotationState(f.ctx, f.api, f.node, ids, client.AnnotationStateFull)
	return say("Confirmed %s.", format.Plural(len(ids), "draft")), err
}

func rescoreChosenRuns(f form) (next reply, err error) {
	numbers := f.All("run")
	if len(numbers) == 0 {
		return next, fault.New(fault.BadInput, "choose at least one run")
	}
	for _, text := range numbers {
		number, _ := strconv.Atoi(text) // the API refuses 0
		data, err := client.ReviewRescoreAction(f.ctx, f.api, f.node, number)
		if err != nil {
			return next, err
		}
		next = openRun(f.node, data.RescoreRun.Number)
	}
	if len(numbers) > 1 {
		next.Location = f.Node("/runs").String()
	}
	return next, nil
}

// rowsKey writes a position as the review page's address has it.
func rowsKey(rows []int) string {
	texts := make([]string, len(rows))
	for i, row := range rows {
		texts[i] = strconv.Itoa(row)
	}
	return strings.Join(texts, ".")
}
