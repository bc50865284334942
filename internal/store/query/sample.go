package query

import (
	"context"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Sample is the documents and fields that statistics are made on: those of one run, or those that a run and its
// baseline scored against the same annotations.
type Sample struct {
	// Documents is how many it has. The next three count those that a sample of two runs leaves out.
	Documents, OnlyInRun, OnlyInBaseline, AnnotationsChanged int64

	run View
	// sides has the baseline, if there is one, and then the run.
	sides []Side
	// fields is nil for all of them.
	fields []taxonomy.ID
	// partly is set if a side has scored documents that the other has not.
	partly  bool
	changed []uint32
	// width is the number of bits that any count of one document fits in.
	width int
	// parts are the samples that it pools, if it does. Its sides then stand for all of theirs.
	parts []*Sample
}

// Side is one run of a sample.
type Side struct {
	View
	// Pending are the fields that it may have left unscored in some documents.
	Pending []taxonomy.ID
	// Parts has a number for each part of its taxonomy, by the name of the type. Parts that share fields have the same.
	Parts map[string]taxonomy.ID
}

func (s Side) is() string { return fmt.Sprintf("run = %d", s.ID) }

// Key identifies the sample, for caches.
func (m *Sample) Key() string {
	key := m.run.Key() + "|" + m.whole().Key()
	for _, part := range m.parts {
		key += part.Key()
	}
	return key
}

// Pool returns the sample in which each document has the sums of its counts in some samples of two runs. It serves
// Histogram and ScoreSpread.
func Pool(parts []*Sample) *Sample {
	if len(parts) == 1 {
		return parts[0]
	}
	m := &Sample{run: parts[0].run, parts: parts}
	for side := range uint32(2) {
		m.sides = append(m.sides, Side{View: View{Run: &model.Run{ID: side}}})
	}
	for _, part := range parts {
		m.width = max(m.width, part.width+bits.Len(uint(len(parts))))
		m.Documents = max(m.Documents, part.Documents)
	}
	return m
}

// whole is the view of all sides, not narrowed.
func (m *Sample) whole() (views Views) {
	for _, side := range m.sides {
		views = append(views, side.Whole())
	}
	return views
}

// hasDocument returns the condition that the column doc is one of the sample's.
func (m *Sample) hasDocument(p *db.Params) string {
	var conditions []string
	among := func(v View) {
		conditions = append(conditions, "doc IN (SELECT doc FROM document_totals WHERE "+Views{v}.documents(p)+")")
	}
	if documents, _ := split(m.run.Only); m.partly || documents != nil {
		among(m.run)
	}
	if m.partly {
		among(m.sides[0].Whole())
	}
	if len(m.changed) > 0 {
		conditions = append(conditions, "doc NOT IN "+db.Numbers(m.changed))
	}
	return db.All(conditions...)
}

// hasCell returns the condition that the columns field and doc name a cell which every side scored.
func (m *Sample) hasCell() string {
	var conditions, unscored []string
	if m.fields != nil {
		conditions = append(conditions, "field IN "+db.Numbers(m.fields))
	}
	// Whatever the prediction, a scored cell of an annotated row has an annotation, if only as missing.
	annotations := metric.TotalAnnotations.SQL("")
	var pending []taxonomy.ID
	for _, side := range m.sides {
		if len(side.Pending) > 0 {
			pending = append(pending, side.Pending...)
			unscored = append(unscored, fmt.Sprintf("field IN %s AND sumIf(%s, %s) = 0", db.Numbers(side.Pending), annotations, side.is()))
		}
	}
	if len(pending) > 0 {
		conditions = append(conditions, fmt.Sprintf(
			"(field, doc) NOT IN (SELECT field, doc FROM cells WHERE %s AND field IN %s GROUP BY field, doc HAVING sum(%s) > 0 AND (%s))",
			m.whole().committed(), db.Numbers(pending), annotations, strings.Join(unscored, " OR ")))
	}
	return db.All(conditions...)
}

// allCells reports whether the sample has all of each document, so that document_totals can stand for its cells.
func (m *Sample) allCells() bool {
	return m.parts == nil && m.hasCell() == db.All() && grainOf(m.run.Only) == documentGrain
}

// Complete reports whether the sample is all that its runs scored, so that their totals are its own.
func (m *Sample) Complete() bool {
	return m.allCells() && m.hasDocument(&db.Params{}) == db.All() && m.sides[0].Rescored == 0
}

// Changed returns the documents that it leaves out because their annotations differ, in order.
func (m *Sample) Changed() []uint32 { return m.changed }

// where returns the condition for the sample's documents and cells, whatever its run chooses among their values.
func (m *Sample) where(p *db.Params) string {
	return db.All(m.whole().committed(), m.hasDocument(p), m.hasCell())
}

// rows is Views.rows for the sample. The run chooses the documents, and each side its own values in them. Where
// document_totals cannot stand for the sample's cells, it gives those.
func (m *Sample) rows(p *db.Params, of grain) string {
	if m.parts != nil {
		var parts []string
		for _, part := range m.parts {
			parts = append(parts, fmt.Sprintf("SELECT toUInt32(%s) AS side, field, doc, %s FROM %s", part.sides[1].is(), countColumns, part.rows(p, cellGrain)))
		}
		return fmt.Sprintf("(SELECT side AS run, field, doc, %s FROM (%s) GROUP BY side, field, doc) WHERE true", summedCounts, strings.Join(parts, " UNION ALL "))
	}
	if !m.allCells() {
		of = max(of, cellGrain)
	}
	_, values := split(m.run.Only)
	return db.All(m.whole().Narrow(values).rows(p, of), m.hasDocument(p), m.hasCell())
}

// grouping is a statement whose GROUP BY has a key for each cell or value, and so may need the disk.
func (r *Reader) grouping(name string, p *db.Params, format string, args ...any) db.Statement {
	return db.Statement{Name: name, Params: p, SQL: fmt.Sprintf(format, args...), Settings: clickhouse.Settings{
		"max_bytes_before_external_group_by": r.db.QueryMemory() / 3,
	}}
}

// shardwise is withinShards for a format.
func (r *Reader) shardwise(format string, args ...any) string {
	return r.db.WithinShards(fmt.Sprintf(format, args...))
}

// largestCount is the largest count in a row of document_totals.
var largestCount = "greatest(" + eachColumn("%s", outcomeColumns) + ")"

// SampleOf returns the sample of the view's run.
func (r *Reader) SampleOf(ctx context.Context, v View) (*Sample, error) {
	m, p := &Sample{run: v, sides: []Side{{View: v}}}, &db.Params{}
	var largest uint32
	err := r.db.One(ctx, db.Statement{Name: "sample", Params: p, SQL: fmt.Sprintf(
		"SELECT toInt64(count()), max(%s) FROM document_totals WHERE %s", largestCount, Views{v}.documents(p),
	)}, &m.Documents, &largest)
	m.width = bits.Len32(largest)
	return m, err
}

// Pair returns the sample of two runs on some fields, nil for all. Both are narrowed alike, and the documents are
// chosen by what they are in the run.
func (r *Reader) Pair(ctx context.Context, baseline, run Side, fields []taxonomy.ID) (*Sample, error) {
	m := &Sample{run: run.View, sides: []Side{baseline, run}, fields: fields}
	if alike, err := r.pairAlike(ctx, m); alike || err != nil {
		return m, err
	}
	var (
		p                  = &db.Params{}
		largest            uint32
		rewritten, retyped []uint32
	)
	err := r.db.One(ctx, r.grouping("pair documents", p, `
		SELECT toInt64(countIf(chosen AND before)), toInt64(countIf(chosen AND NOT before)), toInt64(countIf(chosen_before AND NOT after)),
			toBool(countIf(before != after) > 0), max(largest), groupArrayIf(doc, chosen AND before AND rewritten AND NOT retyped),
			arraySort(groupArrayIf(doc, chosen AND before AND retyped))
		FROM %s`, r.shardwise(`SELECT doc, max(%s) AS before, max(%s) AS after, max(%s) AS chosen_before, max(%s) AS chosen,
				max(%s) AS largest, min(annotation_hash) != max(annotation_hash) AS rewritten, maxIf(%s, %[1]s) != maxIf(%[7]s, %[2]s) AND NOT max(batch = %[9]d) AS retyped
			FROM document_totals WHERE %[8]s GROUP BY doc`,
		baseline.is(), run.is(), Views{baseline.View}.documents(p), Views{m.run}.documents(p), largestCount, baseline.part(p), run.part(p),
		m.whole().committed(), baseline.Rescored),
	), &m.Documents, &m.OnlyInRun, &m.OnlyInBaseline, &m.partly, &largest, &rewritten, &retyped)
	m.width = bits.Len32(largest)
	if err == nil && len(rewritten) > 0 {
		m.changed, err = r.changedAnnotations(ctx, m, rewritten)
	}
	m.changed = slices.Sorted(slices.Values(append(m.changed, retyped...)))
	m.AnnotationsChanged = int64(len(m.changed))
	m.Documents -= m.AnnotationsChanged
	return m, err
}

// pairAlike completes the sample of two runs if they have just the same documents and annotations, as most do.
// Sums tell that, with no need to join them.
func (r *Reader) pairAlike(ctx context.Context, m *Sample) (alike bool, err error) {
	baseline, run := m.sides[0], m.sides[1]
	if baseline.Dataset.Digest != run.Dataset.Digest || baseline.Summary.Documents != run.Summary.Documents {
		return false, nil
	}
	p := &db.Params{}
	var largest uint32
	sum := func(s Side) string {
		return fmt.Sprintf("sumIf(cityHash64(doc, annotation_hash, toUInt64(%s)), %s)", s.part(p), s.is())
	}
	// A condition on documents may choose others in the baseline, but those are then in both runs all the same.
	err = r.db.One(ctx, db.Statement{Name: "runs alike", Params: p, SQL: fmt.Sprintf(
		"SELECT toBool(%s = %s), toInt64(countIf(%s)), max(%s) FROM document_totals WHERE %s",
		sum(baseline), sum(run), Views{m.run}.documents(p), largestCount, m.whole().committed(),
	)}, &alike, &m.Documents, &largest)
	m.width = bits.Len32(largest)
	return alike, err
}

// changedAnnotations leaves out of some rewritten ones those whose rows hold the same values of the fields that count.
func (r *Reader) changedAnnotations(ctx context.Context, m *Sample, rewritten []uint32) (changed []uint32, err error) {
	err = r.db.One(ctx, r.grouping("changed annotations", nil, "SELECT groupArray(doc) FROM %s", r.shardwise(`
			SELECT doc FROM (
				SELECT run, doc, sum(cityHash64(field, annotated)) AS content FROM outcomes
				WHERE %s AND doc IN %s AND %s AND annotated != '' GROUP BY run, doc, pair)
			GROUP BY doc HAVING sumIf(intHash64(content), %s) != sumIf(intHash64(content), %s)`,
		m.whole().committed(), db.Numbers(slices.Sorted(slices.Values(rewritten))), m.hasCell(), m.sides[0].is(), m.sides[1].is()),
	), &changed)
	return changed, err
}

// Size returns roughly how many bytes the sample holds.
func (m *Sample) Size() int { return 4*len(m.changed) + 2*len(m.fields) }
