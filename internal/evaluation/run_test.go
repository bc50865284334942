package evaluation_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
	"github.com/fieldscore/fieldscore/internal/evaluation"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store"
)

func TestMain(m *testing.M) { enginetest.Main(m) }

// holdAt is a log that keeps whoever has run a statement of some name waiting, until their work is cancelled.
type holdAt struct {
	slog.Handler
	statement string
}

func (holdAt) Enabled(context.Context, slog.Level) bool { return true }

func (h holdAt) Handle(ctx context.Context, entry slog.Record) error {
	entry.Attrs(func(a slog.Attr) bool {
		if a.Key == "name" && a.Value.String() == h.statement {
			<-ctx.Done()
		}
		return true
	})
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnUploadThatIsCancelledBeforeItIsStoredMustBeSentAgain(t *testing.T) {
	ctx := t.Context()
	st, err := store.Open(ctx, store.Config{Options: enginetest.Options(t), Temporary: true, Logger: slog.New(holdAt{slog.DiscardHandler, "insert into outcomes"})})
	must(t, err)
	defer st.Close()
	s, err := evaluation.New(ctx, st, evaluation.Config{TempDir: t.TempDir()})
	must(t, err)
	defer s.Close()
	records := evaluation.Records{Records: []json.RawMessage{[]byte(`{"id": "d", "total": 1}`)}}
	_, err = s.CreateNode(ctx, "n", nil, evaluation.ModelChange{})
	must(t, err)
	_, err = s.CommitDataset(ctx, "n", records, evaluation.Merge{})
	must(t, err)
	_, _, err = s.StartRun(ctx, "n", evaluation.Start{Predictions: &records})
	must(t, err)

	_, run, err := s.CancelRun(ctx, "n", 1)
	must(t, err)
	if run.Status != model.Cancelled || run.Error != "" || run.Summary.Documents != 0 {
		t.Errorf("the run is %+v", run)
	}
	_, _, resumed := s.ResumeRun(ctx, "n", 1)
	_, _, rerun := s.Rerun(ctx, "n", 1, false)
	for _, err := range []error{resumed, rerun} {
		if err == nil || !strings.Contains(err.Error(), "upload them again") {
			t.Errorf("got %v", err)
		}
	}
}
