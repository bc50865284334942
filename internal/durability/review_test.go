package durability_test

import (
	"encoding/json"
	"testing"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
)

// reviewed is a node with document types, drafts, a history and runs without a score.
const reviewed = "reviewed"

func predictBills(model, total string) change {
	return mutation(reviewed, `evaluate(node: $node, options: {model: %q}, predictions: {records: [
		{id: "a", documentType: "bill", values: {total: %s, items: [{name: "bolt"}]}}, {id: "b", documentType: "lease", values: {total: %[2]s}}]}) { number }`, model, total)
}

var review = []change{
	mutation(reviewed, `commitDataset(node: $node, create: true,
		taxonomy: {text: "documentTypes: [{name: bill, fields: [total], groups: [{name: items, repeating: true, fields: [name]}]}, {name: lease, fields: [rent]}]"},
		annotations: {records: [{id: "a", documentType: "bill"}, {id: "b", documentType: "bill"}]}) { added }`),
	predictBills("elm", "1"), predictBills("oak", "2"),
	mutation(reviewed, `draftAnnotations(node: $node, runs: [1, 2]) { updated }
		correctAnnotation(node: $node, id: "b", path: "total", value: 2, alsoAccept: true) { id }
		setAnnotationState(node: $node, ids: ["b"], state: FULL) { updated }`),
	predictBills("elm", "3"),
}

// reviewOf leaves out what is drawn at random, and times.
func reviewOf(t *testing.T, s *apptest.Server) string {
	t.Helper()
	var data json.RawMessage
	s.Query(t, `query($node: String!) { extractNode(name: $node) {
		reviewQueue(first: 1) { doubts items { kind field { path } document { documentId } candidates { value models } } }
		dataset { drafts labelQuality { cells agreed } history { items { kind description documentCount } }
			documents { items { documentType origin draftedBy history { totalCount } predicted(path: "total") { value matches } } } }
		runs { items { keptPredictions draftedDocuments documents { items { documentType predictedType } } } } } }`, vars{"node": reviewed}, &data)
	return string(data)
}
