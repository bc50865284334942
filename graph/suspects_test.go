package graph_test

import (
	"fmt"
	"slices"
	"testing"
)

// The list is ranked in parts of 4,096, with what is settled still in it.
func TestPagesOfSuspectsCloseUpOverSettledOnes(t *testing.T) {
	a := start(t)
	var ids, truth, first, second []string
	for doc := range 4300 {
		id := fmt.Sprint("d", doc)
		ids = append(ids, id)
		truth = append(truth, fmt.Sprintf(`{"id": %q, "values": {"name": "a"}}`, id))
		first = append(first, fmt.Sprintf(`{"id": %q, "values": {"name": "b"}}`, id))
		second = append(second, fmt.Sprintf(`{"id": %q, "values": {"name": "b", "other": null}}`, id))
	}
	for _, predictions := range [][]string{first, second} {
		a.get(`mutation($truth: RecordsInput, $run: RecordsInput!) { evaluate(node: "n", annotations: $truth, predictions: $run) { number } }`,
			vars{"truth": a.file(truth...), "run": a.file(predictions...)})
	}
	check := func() {
		t.Helper()
		for _, offset := range []int{0, 4070, 4090, 4096, len(ids) - 10} {
			want := fmt.Sprint([]any{len(ids), ids[offset:min(offset+20, len(ids))]})
			got := a.get(onNode(fmt.Sprintf(`suspectAnnotations(first: 20, offset: %d) { totalCount items { documentId } }`, offset))).(map[string]any)
			if got := fmt.Sprint([]any{got["totalCount"], got["items"]}); got != want {
				t.Fatalf("from %d: got %s, want %s", offset, got, want)
			}
		}
	}
	check()
	for _, offset := range []int{4097, 4095, 3} {
		task := a.get(onNode(fmt.Sprintf(`suspectAnnotations(first: 1, offset: %d) { items { taskId } }`, offset))).([]any)[0].(string)
		a.get(settle(task, "KEEP"))
		ids = slices.Delete(ids, offset, offset+1)
		check()
	}
	a.get(`mutation($ids: [String!]!) { deleteDocuments(node: "n", ids: $ids) { deleted } }`, vars{"ids": ids[10:40]})
	ids = slices.Delete(ids, 10, 40)
	check()
}
