package export_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/ClickHouse/clickhouse-go/v2"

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
}

// The files are larger than what the server prepares ahead, so it is still reading when something happens.
func TestLongValues(t *testing.T) {
	const documents = 18
	var records strings.Builder
	for doc := range documents {
		fmt.Fprintf(&records, `{"id": "d%d", "values": {"text": %q}}`+"\n", doc, strings.Repeat("x", 4<<20))
	}
	s := apptest.Start(t)
	evaluate(t, s, "large", `fields: [{name: text, type: text}]`, records.String(), records.String())
	t.Run("a dataset comes whole and in order", func(t *testing.T) {
		if got := string(s.Get(t, "/exports?node=large&format=dataset")); got != strings.ReplaceAll(records.String(), " ", "") {
			t.Errorf("%d bytes, from %.40q", len(got), got)
		}
	})
	readAfter := func(t *testing.T, happen func()) ([]byte, error) {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+"/exports?node=large&format=results", nil))(t)
		response, err := http.DefaultClient.Do(request)
		if err != nil || response.StatusCode != http.StatusOK {
			t.Fatal(response, err)
		}
		defer response.Body.Close()
		happen()
		return io.ReadAll(response.Body)
	}
	t.Run("a failure after the first byte breaks the connection", func(t *testing.T) {
		database := must(clickhouse.Open(s.Config().Database))(t)
		defer database.Close()
		rename := func(tables string) {
			if err := database.Exec(t.Context(), "RENAME TABLE "+tables); err != nil {
				t.Fatal(err)
			}
		}
		if body, err := readAfter(t, func() { rename("outcomes TO away") }); err == nil {
			t.Errorf("%d bytes ended as a whole file does", len(body))
		}
		rename("away TO outcomes")
	})
	t.Run("a run that is deleted meanwhile comes whole", func(t *testing.T) {
		body := must(readAfter(t, func() { s.Query(t, `mutation { deleteRun(node: "large", number: 1) }`, nil, nil) }))(t)
		same(t, 1+documents, bytes.Count(body, []byte("\n")))
	})
}
