package evaluation

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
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
	Upload                               *string
	Records                              []json.RawMessage
	IDKey, ValuesAt, IDPattern, Encoding string
	Map, KeysAsRows                      []string
	TypesFromFolders, SourcesOnly        bool

	// alone says that the mutation has no other input, whose settings a message could mean.
	alone bool
	// keepLists is the reader's option of that name.
	keepLists bool
	// storedTypes spares looking up those of the dataset, if they are at hand.
	storedTypes map[string]string
}

// loaded is an input that has proved sound.
type loaded struct {
	*input.Spool
	name    string
	discard func()
	// readBy is the taxonomy before it was fitted to the input.
	readBy  *taxonomy.Index
	notices []string
	role    input.Role
	// storedTypes has the type that each of the dataset's documents states. It is nil while no type is in play.
	storedTypes map[string]string
}

func (l *loaded) close() {
	_ = l.Close()
	l.discard()
}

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

// load reads records by a taxonomy that stays as it is. The caller closes the result.
func (s *Service) load(ctx context.Context, in Records, role input.Role, ds model.Dataset, ix *taxonomy.Index, m *meter) (*loaded, error) {
	l, err := s.read(ctx, in, role, ds, ix, m)
	if err == nil {
		l.noteDecimalCommas(ix)
	}
	return l, err
}

func (s *Service) read(ctx context.Context, in Records, role input.Role, ds model.Dataset, ix *taxonomy.Index, m *meter) (_ *loaded, err error) {
	if in.storedTypes == nil && len(ix.Types) > 0 {
		in.storedTypes, err = s.storedTypes(ctx, ds)
		if err != nil {
			return nil, err
		}
	}
	u, err := s.takeRecords(ctx, in)
	if err != nil {
		return nil, err
	}
	l := &loaded{name: u.name, readBy: ix, role: role, storedTypes: in.storedTypes, discard: func() { s.uploads.discard(u) }}
	options := input.Options{
		Role:             role,
		Name:             u.name,
		IDKey:            in.IDKey,
		ValuesAt:         in.ValuesAt,
		IDPattern:        in.IDPattern,
		Encoding:         in.Encoding,
		KeysAsRows:       in.KeysAsRows,
		KeepLists:        in.keepLists,
		Limits:           s.limits.Limits,
		TempDir:          s.tempDir,
		TypesFromFolders: in.TypesFromFolders,
		SourcesOnly:      in.SourcesOnly,
		StoredTypes:      in.storedTypes,
		Progress:         func(done, total int64) { m.begin("Reading "+u.name, done, total) },
	}
	if len(ix.Fields)+len(ix.Types) > 0 {
		options.Taxonomy = ix
	}
	options.Map, err = parseMap(in.Map)
	if err == nil {
		l.Spool, err = input.Load(ctx, u.path, options)
	}
	reword := func(message string) string { return message }
	if role == input.Annotations && !in.alone {
		reword = ofAnnotations
	}
	if err != nil {
		l.discard()
		if coded, is := errors.AsType[*fault.Error](err); is {
			err = fault.Wrap(coded.Cause, coded.Code, "%s", reword(coded.Message))
		}
		return nil, diskFault(err)
	}
	for _, notice := range l.Spool.Notices() {
		l.notices = append(l.notices, reword(notice))
	}
	return l, nil
}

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
	id, err := s.SaveUpload(ctx, "records.jsonl", &lines)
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
