package evaluation

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Records is annotations or predictions, as an upload or in place, and how to read them.
type Records struct {
	Upload  *string
	Records []json.RawMessage
	model.Reading
	Encoding                      string
	TypesFromFolders, SourcesOnly bool

	// alone says that the mutation has no other input, whose settings a message could mean.
	alone bool
	// keepLists is the reader's option of that name.
	keepLists bool
}

// loaded is an input that has proved sound.
type loaded struct {
	*input.Spool
	name string
	// readBy is the taxonomy before it was fitted to the input.
	readBy  *taxonomy.Index
	notices []string
	role    input.Role
	// storedTypes has the type that each of the dataset's documents states. It is nil while no type is in play.
	storedTypes map[string]string
}

func (l *loaded) close() { _ = l.Close() }

// Notices says what was decided or left out in reading the input.
func (l *loaded) Notices() []string { return l.notices }

// statedType returns what gives a record's document its type. A prediction's own counts only outside the dataset.
func (l *loaded) statedType(r *record.Record) string {
	stored, isStored := l.storedTypes[r.ID]
	if isStored && (l.role == input.Predictions || r.DocumentType == "") {
		return stored
	}
	return r.DocumentType
}

func (l *loaded) typeIn(ix *taxonomy.Index, r *record.Record) *taxonomy.Group {
	return ix.TypeOf(r.ID, l.statedType(r))
}

func (s *Service) storedTypes(ctx context.Context, ds model.Dataset) (map[string]string, error) {
	types := make(map[string]string, ds.Documents())
	return types, s.Store.EachHead(ctx, query.DatasetView{Dataset: ds}, nil, func(h query.Head) {
		if !h.Deleted {
			types[h.ID] = h.DocumentType
		}
	})
}

// spread returns the positions of n documents, from all over the input.
func (l *loaded) spread(n int) []int {
	total := l.Len()
	positions := make([]int, min(n, total))
	for i := range positions {
		positions[i] = i * total / len(positions)
	}
	return positions
}

// each calls visit with the records at some positions. A record is valid during the call.
func (l *loaded) each(positions []int, visit func(*record.Record)) error {
	var r record.Record
	reader := l.Reader()
	for _, i := range positions {
		if _, err := reader.Read(i, &r); err != nil {
			return err
		}
		visit(&r)
	}
	return nil
}

// loadPredictions reads them by the edited node's taxonomy. The caller closes the result.
func (s *Service) loadPredictions(ctx context.Context, d *nodeEdit, in Records, m *meter) (*loaded, error) {
	l, err := s.counterpartOf(&d.State).read(ctx, in, input.Predictions, m, d.Remember)
	if err == nil {
		l.noteDecimalCommas(d.Definition.Index)
	}
	return l, err
}

// loadBatch reads predictions by the run's taxonomy and documents. The caller closes the result.
func (n *session) loadBatch(ctx context.Context, in Records) (*loaded, error) {
	node, run, err := n.result()
	if err != nil {
		return nil, err
	}
	to := &counterpart{service: n.service, ix: n.index, dataset: run.Dataset, readings: node.Readings, types: n.roster.types}
	l, err := to.read(ctx, in, input.Predictions, &meter{}, func(model.RememberedReading) {})
	if err == nil {
		l.noteDecimalCommas(n.index)
	}
	return l, err
}

// read returns records, and calls remember if settings that came with them had a bearing.
func (c *counterpart) read(ctx context.Context, in Records, role input.Role, m *meter, remember func(model.RememberedReading)) (*loaded, error) {
	u, err := c.service.takeRecords(ctx, in)
	if err != nil {
		return nil, err
	}
	defer c.service.uploads.discard(u) // a spool that has source files keeps it open
	src := &source{counterpart: c, upload: u, in: in, role: role, meter: m}
	a, hadSettings := src.settle(ctx)
	if a.err == nil && role == input.Predictions {
		src.noteProposal(ctx, a)
	}
	if err := cmp.Or(src.failure, a.err); err != nil {
		src.closeAllBut(nil)
		return nil, err
	}
	src.closeAllBut(a)
	if hadSettings {
		remember(model.RememberedReading{Reading: a.settings, ForPredictions: role == input.Predictions})
	}
	return a.loaded, nil
}

// inPlaceName is what messages call the records that come within a mutation.
const inPlaceName = "records.jsonl"

// takeRecords returns the upload that records name, or one that it makes of those in place.
func (s *Service) takeRecords(ctx context.Context, in Records) (*upload, error) {
	if (in.Upload == nil) == (in.Records == nil) {
		return nil, fault.New(fault.BadInput, "give either `upload` or `records`")
	}
	if in.Upload != nil {
		return s.uploads.take(*in.Upload)
	}
	var lines bytes.Buffer
	for _, r := range in.Records {
		lines.Write(r)
		lines.WriteByte('\n')
	}
	id, err := s.SaveUpload(ctx, inPlaceName, &lines)
	if err != nil {
		return nil, err
	}
	return s.uploads.take(id)
}

var readingSettings = []string{"idKey", "valuesAt", "idPattern", "encoding", "map", "keysAsRows"}

// ofAnnotations makes a message say that its settings are those of the annotations, and not of the predictions.
func ofAnnotations(message string) string {
	return fault.Reword(message, func(setting string) string {
		if !slices.Contains(readingSettings, setting) {
			return ""
		}
		return "`annotations." + setting + "`"
	})
}

func parseMap(pairs []string) (map[string]string, error) {
	names := map[string]string{}
	for _, pair := range pairs {
		from, to, _ := strings.Cut(pair, "=")
		from = strings.TrimSpace(from)
		to = strings.TrimSpace(to)
		if from == "" || to == "" {
			return nil, fault.New(fault.BadInput, "`map` takes entries of the form from=to, not %.200q", pair)
		}
		names[from] = to
	}
	return names, nil
}
