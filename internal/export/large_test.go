package export_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
)

// startLarge makes a run with more documents than one read takes, and more values than one sort.
// It returns the rows that the export must have, as document, field, outcome, annotated and predicted.
func startLarge(t *testing.T) (s *apptest.Server, want []string) {
	const documents = 34_000
	random := rand.New(rand.NewPCG(1, 2))
	var truth, predictions strings.Builder
	for doc := range documents {
		var annotated, predicted []string
		id := fmt.Sprint("d", random.Uint64())
		for _, field := range []string{"e", "d", "c", "b", "a"} {
			a := fmt.Sprintf("%s%d-%x", field, doc, random.Uint64())
			p, outcome := a, "CORRECT"
			if random.IntN(10) == 0 {
				p, outcome = "wrong", "INCORRECT"
			}
			annotated, predicted = append(annotated, fmt.Sprintf("%q: %q", field, a)), append(predicted, fmt.Sprintf("%q: %q", field, p))
			want = append(want, strings.Join([]string{id, field, outcome, a, p}, "|"))
		}
		fmt.Fprintf(&truth, `{"id": %q, "values": {%s}}`+"\n", id, strings.Join(annotated, ","))
		fmt.Fprintf(&predictions, `{"id": %q, "values": {%s}}`+"\n", id, strings.Join(predicted, ","))
	}
	s = apptest.Start(t)
	evaluate(t, s, "large", `fields: [{name: e, type: text}, {name: d, type: text}, {name: c, type: text}, {name: b, type: text}, {name: a, type: text}]`,
		truth.String(), predictions.String())
	return s, want
}

func TestALargeRun(t *testing.T) {
	s, want := startLarge(t)
	check := func(t *testing.T, got []string) {
		if len(got) != len(want) {
			t.Fatalf("%d rows, want %d", len(got), len(want))
		}
		for i := range want {
			if got[i] != want[i] {
				t.Fatalf("row %d is %s, want %s", i, got[i], want[i])
			}
		}
	}
	t.Run("every value comes once and in order as CSV", func(t *testing.T) {
		check(t, pick(readCSV(t, s.Get(t, "/exports?node=large&format=results")), "documentId", "field", "outcome", "annotated", "predicted"))
	})
	t.Run("and as Parquet", func(t *testing.T) {
		var got []string
		for _, row := range readParquet(t, s.Get(t, "/exports?node=large&format=parquet")) {
			got = append(got, strings.Join([]string{row.DocumentID, row.Field, row.Outcome, *row.Annotated, *row.Predicted}, "|"))
		}
		check(t, got)
	})
	t.Run("a failure after the first byte breaks the connection", func(t *testing.T) {
		// The file is larger than the sockets' buffers, so the server is still writing when the run goes.
		response, err := http.Get(s.URL + "/exports?node=large&format=results")
		if err != nil || response.StatusCode != http.StatusOK {
			t.Fatal(response, err)
		}
		defer response.Body.Close()
		s.Query(t, `mutation { deleteRun(node: "large", number: 1) }`, nil, nil)
		if n, err := io.Copy(io.Discard, response.Body); err == nil {
			t.Errorf("%d bytes ended as a whole file does", n)
		}
	})
}
