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

// stateKey tells the states of a dataset's documents apart.
const stateKey = "doc * 4294967296 + batch"

// from returns the table with the condition for its committed rows, and the further condition that a row is of its
// document's latest state. The states of deleted documents may be left out.
func (f keyFamily) from(ds model.Dataset, vs Views, deletedToo bool) (from, latest string) {
	if f.perRun {
		return "run_attributes WHERE " + vs.committed(), "true"
	}
	committed := fmt.Sprintf("node = %d AND %s", ds.Node, db.InBatches(ds.Batches))
	latest = "true"
	if !ds.Batches.Single() {
		latest = fmt.Sprintf("%s IN (SELECT doc * 4294967296 + max(batch) FROM documents WHERE %s GROUP BY doc HAVING %t OR NOT argMax(deleted, batch))",
			stateKey, committed, deletedToo)
	}
	return "document_attributes WHERE " + committed, latest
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

func (f keyFamily) lists(ds model.Dataset, k keyKind) func(*db.Params, Views) []string {
	columns := "doc"
	if f.perRun {
		columns = "run, doc"
	}
	return func(p *db.Params, vs Views) []string {
		from, latest := f.from(ds, vs, true)
		if k.outdated != nil && latest != "true" {
			latest = fmt.Sprintf("batch IN %s AND %s NOT IN %s", db.Numbers(k.batches), stateKey, db.Numbers(k.outdated))
		}
		return []string{fmt.Sprintf("SELECT %s, %s AS list FROM %s AND key = %s AND %s", columns, listOf(k.kind), from, p.Bind(k.key), latest)}
	}
}

// keyKind is a key with the kind that its values have in common.
type keyKind struct {
	key     string
	kind    value.Type
	whyText string
	// batches are those in which a latest state has the key, and outdated has their other states with it, unless those
	// are many. They save a query the search for the latest.
	batches  []uint32
	outdated []uint64
}

const fewOutdated = 200

// kinds returns the keys that pass a test, in order.
func (f keyFamily) kinds(ctx context.Context, s *Scope, test, argument string) ([]keyKind, error) {
	p := &db.Params{}
	from, latest := f.from(s.dataset, s.views, true)
	st := db.Statement{Name: "keys of attributes", Params: p, SQL: fmt.Sprintf(`
		SELECT toString(key) AS name, toString(min(lowest) AS first), toBool(first != max(highest)), arraySort(groupArray(batch)), groupArrayArray(%d)(outdated)
		FROM (SELECT key, batch, minIf(kind, latest) AS lowest, maxIf(kind, latest) AS highest, groupArrayIf(%[1]d)(state, NOT latest) AS outdated
			FROM (SELECT key, batch, kind, %s AS state, %s AS latest FROM %s AND %s(key, %s)) GROUP BY key, batch HAVING max(latest))
		GROUP BY key ORDER BY name LIMIT %d`,
		fewOutdated, stateKey, latest, from, test, p.Bind(argument), MaxKeys)}
	return Cached(ctx, s.reader, st.SQL+p.String(), func(ctx context.Context) (keys []keyKind, size int, err error) {
		var row keyKind
		var mixed bool
		err = s.reader.db.Each(ctx, st, []any{&row.key, (*string)(&row.kind), &mixed, &row.batches, &row.outdated}, func() (err error) {
			found := row
			if mixed {
				found, err = f.settle(ctx, s, row.key)
			}
			found.batches = row.batches
			found.outdated = nil
			if len(row.outdated) < fewOutdated {
				found.outdated = append([]uint64{0}, slices.Sorted(slices.Values(row.outdated))...)
			}
			keys = append(keys, found)
			size += 64 + len(found.key) + len(found.whyText) + 4*len(found.batches) + 8*len(found.outdated)
			return err
		})
		return keys, size, err
	})
}

// settle returns the kind of a key whose values differ in theirs. Deleted documents have no say, since nobody can correct them.
func (f keyFamily) settle(ctx context.Context, s *Scope, key string) (keyKind, error) {
	p := &db.Params{}
	found := keyKind{key: key, kind: value.Text}
	from, latest := f.from(s.dataset, s.views, false)
	var kinds []string
	err := s.reader.db.One(ctx, db.Statement{Name: "kinds of a key", Params: p, SQL: fmt.Sprintf(`
		SELECT groupArray(toString(kind)), argMin(example, (kind != 'TEXT', documents, kind))
		FROM (SELECT kind, count() AS documents, min(leftUTF8(texts[1], 100)) AS example FROM %s AND key = %s AND %s GROUP BY kind)`,
		from, p.Bind(key), latest,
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
	d.lists = f.lists(s.dataset, k)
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
		"SELECT doc, texts FROM document_attributes WHERE node = %d AND key = '%s' AND doc IN %[4]s AND (doc, batch) IN (SELECT doc, max(batch) FROM documents WHERE node = %[1]d AND %[3]s AND doc IN %s GROUP BY doc)",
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
