package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/value"
)

// The keys of the tables of attributes, which are the names of their dimensions.
const (
	TagKey         = "tag"
	TagPrefix      = "tag."
	MetadataPrefix = "metadata."
	ResponsePrefix = "response."
)

// family is the dimensions whose names have one prefix. Its methods are given a pattern, of which they return copies.
type family interface {
	// find returns the one of a name, or an error that suggests another.
	find(ctx context.Context, s *Scope, pattern Dimension, prefix, rest string) (*Dimension, error)
	all(ctx context.Context, s *Scope, pattern Dimension, prefix string) ([]*Dimension, error)
}

// MaxKeys bounds the keys of one family that are listed. Any other can still be named.
const MaxKeys = 1000

// keyFamily is the keys of a table of attributes: that of runs, or that of the dataset.
type keyFamily struct{ perRun bool }

// latestStates returns the condition that a row of a dataset is of its document's latest state. The states of
// deleted documents may be left out.
func latestStates(ds model.Dataset, deletedToo bool) string {
	committed := fmt.Sprintf("node = %d AND %s", ds.Node, db.InBatches(ds.Batches))
	if ds.Batches.Single() {
		return committed
	}
	having := "true"
	if !deletedToo {
		having = "NOT argMax(deleted, batch)"
	}
	return fmt.Sprintf("%s AND doc * 4294967296 + batch IN (SELECT doc * 4294967296 + max(batch) FROM documents WHERE %[1]s GROUP BY doc HAVING %s)", committed, having)
}

func (f keyFamily) from(ds model.Dataset, vs Views, deletedToo bool) string {
	if f.perRun {
		return "run_attributes WHERE " + vs.committed()
	}
	return "document_attributes WHERE " + latestStates(ds, deletedToo)
}

// listOf returns the values of a row of attributes, as a dimension of some kind has them.
func listOf(kind value.Type) string {
	switch kind {
	case value.Text:
		return "texts"
	case value.Boolean:
		return "if(kind = 'BOOLEAN', arrayMap(v -> lower(v), texts), [])"
	}
	return fmt.Sprintf("if(kind = '%s', numbers, [])", kind)
}

func (f keyFamily) lists(ds model.Dataset, key string, kind value.Type) func(*db.Params, Views) []string {
	columns := "doc"
	if f.perRun {
		columns = "run, doc"
	}
	return func(p *db.Params, vs Views) []string {
		return []string{fmt.Sprintf("SELECT %s, %s AS list FROM %s AND key = %s", columns, listOf(kind), f.from(ds, vs, true), p.Bind(key))}
	}
}

// keyKind is a key with the kind that its values have in common.
type keyKind struct {
	key     string
	kind    value.Type
	whyText string
}

// kinds returns the keys that pass a test, in order.
func (f keyFamily) kinds(ctx context.Context, s *Scope, test, argument string) ([]keyKind, error) {
	p := &db.Params{}
	st := db.Statement{Name: "keys of attributes", Params: p, SQL: fmt.Sprintf(
		"SELECT toString(key) AS name, toString(min(kind)), toBool(min(kind) != max(kind)) FROM %s AND %s(key, %s) GROUP BY key ORDER BY name LIMIT %d",
		f.from(s.dataset, s.views, true), test, p.Bind(argument), MaxKeys)}
	return Cached(ctx, s.reader, st.SQL+p.String(), func(ctx context.Context) (keys []keyKind, size int, err error) {
		var row keyKind
		var mixed bool
		err = s.reader.db.Each(ctx, st, []any{&row.key, (*string)(&row.kind), &mixed}, func() (err error) {
			found := row
			if mixed {
				found, err = f.settle(ctx, s, row.key)
			}
			keys = append(keys, found)
			size += 64 + len(found.key) + len(found.whyText)
			return err
		})
		return keys, size, err
	})
}

// settle returns the kind of a key whose values differ in theirs. Deleted documents have no say, since nobody can correct them.
func (f keyFamily) settle(ctx context.Context, s *Scope, key string) (keyKind, error) {
	p := &db.Params{}
	found := keyKind{key: key, kind: value.Text}
	var kinds []string
	err := s.reader.db.One(ctx, db.Statement{Name: "kinds of a key", Params: p, SQL: fmt.Sprintf(`
		SELECT groupArray(toString(kind)), argMin(example, (kind != 'TEXT', documents, kind))
		FROM (SELECT kind, count() AS documents, min(leftUTF8(texts[1], 100)) AS example FROM %s AND key = %s GROUP BY kind)`,
		f.from(s.dataset, s.views, false), p.Bind(key),
	)}, &kinds, &found.whyText)
	if len(kinds) == 1 {
		return keyKind{key: key, kind: value.Type(kinds[0])}, err
	}
	return found, err
}

func (f keyFamily) dimension(s *Scope, d Dimension, k keyKind) *Dimension {
	d.Name = k.key
	d.Kind = k.kind
	d.WhyText = k.whyText
	d.perRun = f.perRun
	d.lists = f.lists(s.dataset, k.key, k.kind)
	return ready(d)
}

func (f keyFamily) find(ctx context.Context, s *Scope, pattern Dimension, prefix, rest string) (*Dimension, error) {
	name := prefix + rest
	keys, err := f.kinds(ctx, s, "equals", name)
	if err == nil && keys == nil {
		keys, err = f.kinds(ctx, s, "startsWith", prefix)
	}
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(keys, func(k keyKind) bool { return record.SameName(k.key, name) }); i >= 0 {
		return f.dimension(s, pattern, keys[i]), nil
	}
	var others []string
	for _, k := range keys {
		others = append(others, strings.TrimPrefix(k.key, prefix))
	}
	return nil, fault.New(fault.BadInput, "no document has %.200q%s", name, nearestWithin(prefix, rest, others))
}

func nearestWithin(prefix, rest string, others []string) string {
	if nearest := fault.Nearest(rest, others); nearest != "" {
		return fmt.Sprintf("; the nearest is %q", prefix+nearest)
	}
	return ""
}

func (f keyFamily) all(ctx context.Context, s *Scope, pattern Dimension, prefix string) (all []*Dimension, err error) {
	keys, err := f.kinds(ctx, s, "startsWith", prefix)
	for _, k := range keys {
		all = append(all, f.dimension(s, pattern, k))
	}
	return all, err
}

// TagsOf returns the tags that some documents have now, or had when they were deleted.
func (r *Reader) TagsOf(ctx context.Context, ds model.Dataset, docs []uint32) (map[uint32][]string, error) {
	result := map[uint32][]string{}
	var doc uint32
	var tags []string
	return result, r.db.Each(ctx, db.Statement{Name: "tags of documents", SQL: "SELECT * FROM " + r.shardwise(
		"SELECT doc, texts FROM document_attributes WHERE node = %d AND key = '%s' AND (doc, batch) IN (SELECT doc, max(batch) FROM documents WHERE node = %[1]d AND %[3]s AND doc IN %s GROUP BY doc)",
		ds.Node, TagKey, db.InBatches(ds.Batches), db.Numbers(docs),
	)}, []any{&doc, &tags}, func() error {
		result[doc] = tags
		tags = nil
		return nil
	})
}

// CutTag returns the key of a tag and the rest, if it has both.
func CutTag(tag string) (key, rest string, found bool) {
	key, rest, _ = strings.Cut(tag, ":")
	return key, rest, key != "" && strings.TrimSpace(rest) != ""
}
