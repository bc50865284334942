package analysis

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/stats"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

const (
	// searchedDimensions bounds those of a search: tags first, then metadata, then annotated values.
	searchedDimensions = 50
	diagnosedSlices    = 3
)

// WeakSlice is documents in which the error rate is higher than elsewhere, or in a comparison rose more.
type WeakSlice struct {
	Only   *metric.Filter
	PValue float64
}

// WeakSlices returns the run's, the clearest first.
func (r *Run) WeakSlices(ctx context.Context) ([]WeakSlice, error) {
	if !r.HasFigures() {
		return nil, nil
	}
	m, err := r.sample(ctx)
	if err != nil {
		return nil, err
	}
	return r.weakSlices(ctx, m)
}

// WeakSlices returns the comparison's, the clearest first.
func (c *Comparison) WeakSlices(ctx context.Context) ([]WeakSlice, error) {
	return c.Run.weakSlices(ctx, c.Sample)
}

func (r *Run) weakSlices(ctx context.Context, m *query.Sample) ([]WeakSlice, error) {
	if m.Documents < 2*stats.MinSliceDocuments {
		return nil, nil
	}
	dimensions, err := r.scope().Dimensions(ctx, query.OfDocument)
	if err != nil {
		return nil, err
	}
	dimensions = slices.DeleteFunc(dimensions, func(d *query.Dimension) bool { return d.Name == "document" })
	dimensions = dimensions[:min(len(dimensions), searchedDimensions)]
	key := fmt.Sprint("weak slices ", m.Key(), r.node.Dataset.Batches)
	for _, d := range dimensions {
		key += fmt.Sprintf("%q %s", d.Name, d.Kind)
	}
	search := &sliceSearch{reader: r.reader, sample: m}
	found, err := query.Remembered(ctx, r.reader, key, func(ctx context.Context) ([]foundSlice, error) { return search.run(ctx, dimensions) })
	var weak []WeakSlice
	for _, slice := range found {
		var only *metric.Filter
		for _, part := range slice.Parts {
			only = metric.And(only, part.only(&dimensions[part.Dimension].Term))
		}
		weak = append(weak, WeakSlice{only, slice.PValue})
	}
	return weak, err
}

// foundSlice is a WeakSlice in a form that can be stored.
type foundSlice struct {
	Parts  []slicePart
	PValue float64
}

// slicePart is the documents in which a dimension, by its place among the searched ones, is null, or else equal to a
// value, or else within bounds.
type slicePart struct {
	Dimension int
	Null      bool
	Equal     *metric.Value
	Low, High *float64
}

func (p slicePart) only(term *metric.Term) *metric.Filter {
	switch {
	case p.Null:
		return metric.Test(term, metric.IsNull)
	case p.Equal != nil:
		return metric.Test(term, metric.Equal, *p.Equal)
	}
	return cmp.Or(metric.Range(term, p.Low, p.High), metric.Not(metric.Test(term, metric.IsNull)))
}

// sliceSearch prepares a sample for stats.WeakSlices.
type sliceSearch struct {
	reader *query.Reader
	sample *query.Sample
	// Each document that has outcomes has a place in counts and scores. A score is its error rate, or the change of that.
	places []int32          // by document, from 1
	counts [][2]stats.Ratio // in the baseline, if there is one, and in the run
	scores []float64
}

func (s *sliceSearch) run(ctx context.Context, dimensions []*query.Dimension) (found []foundSlice, err error) {
	if err := s.loadScores(ctx); err != nil {
		return nil, err
	}
	factors := make([]factor, len(dimensions))
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(min(1+runtime.GOMAXPROCS(0), 8))
	for i := range factors {
		g.Go(func() error { return s.loadFactor(ctx, dimensions[i], &factors[i]) })
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	searched := make([]stats.Factor, len(factors))
	for i, f := range factors {
		searched[i] = f.Factor
	}
	for _, slice := range stats.WeakSlices(s.scores, searched, s.isWorse) {
		weak := foundSlice{PValue: slice.PValue}
		for _, part := range slice.Parts {
			weak.Parts = append(weak.Parts, factors[part.Factor].describe(part))
		}
		found = append(found, weak)
	}
	return found, nil
}

func (s *sliceSearch) loadScores(ctx context.Context) error {
	documents, err := s.reader.DocumentErrors(ctx, s.sample)
	if len(documents.Docs) > 0 {
		s.places = make([]int32, slices.Max(documents.Docs)+1)
	}
	s.counts = make([][2]stats.Ratio, 0, len(documents.Docs))
	s.scores = make([]float64, 0, len(documents.Docs))
	for i, doc := range documents.Docs {
		var counts [2]stats.Ratio
		sides := counts[len(counts)-len(documents.Errors):]
		for side := range sides {
			sides[side] = stats.Ratio{Num: float64(documents.Errors[side][i]), Den: float64(documents.Annotations[side][i])}
		}
		if counts != [2]stats.Ratio{} {
			s.places[doc] = int32(len(s.scores)) + 1
			s.counts = append(s.counts, counts)
			s.scores = append(s.scores, cappedRate(counts[1])-cappedRate(counts[0]))
		}
	}
	return err
}

func (s *sliceSearch) placeOf(doc uint32) (place int32, searched bool) {
	if int(doc) < len(s.places) {
		place = s.places[doc]
	}
	return place - 1, place > 0
}

// cappedRate keeps a document with many extra values from outweighing the others.
func cappedRate(r stats.Ratio) float64 { return r.Num / max(r.Num, r.Den, 1) }

// isWorse reports whether the pooled figures, which are the ones shown, agree with the test of documents' own rates.
func (s *sliceSearch) isWorse(documents []int32) bool {
	var inside, outside [2]stats.Ratio
	for place, counts := range s.counts {
		sum := &outside
		if len(documents) > 0 && int(documents[0]) == place {
			sum = &inside
			documents = documents[1:]
		}
		for side, ratio := range counts {
			sum[side].Num += ratio.Num
			sum[side].Den += ratio.Den
		}
	}
	rise := func(sum [2]stats.Ratio) float64 { return sum[1].Num/max(sum[1].Den, 1) - sum[0].Num/max(sum[0].Den, 1) }
	return rise(inside) > max(rise(outside), 0)
}

// factor is a dimension's cells, with what makes a condition of them.
type factor struct {
	stats.Factor
	// values has that of each cell, or the lowest of a range; nil for null.
	values []*metric.Value
	// exact says that each of the ordered cells has one value.
	exact bool
}

func (f *factor) add(value *metric.Value, documents []int32) {
	f.values = append(f.values, value)
	f.Cells = append(f.Cells, documents)
}

func (f *factor) describe(part stats.Part) slicePart {
	first := f.values[part.From]
	p := slicePart{Dimension: part.Factor, Null: first == nil}
	if p.Null || part.From >= f.Ordered || part.From == part.To && f.exact {
		p.Equal = first
		return p
	}
	if part.From > 0 {
		p.Low = &first.Number
	}
	if part.To+1 < f.Ordered {
		p.High = &f.values[part.To+1].Number
	}
	return p
}

func (s *sliceSearch) loadFactor(ctx context.Context, d *query.Dimension, f *factor) error {
	known := make([]bool, len(s.scores))
	if !d.Textual() {
		docs, numbers, err := s.reader.Numbers(ctx, s.sample, d)
		if err != nil || s.addRanges(f, docs, numbers, known) {
			f.addNull(known)
			return err
		}
	}
	postings, err := s.reader.Postings(ctx, s.sample, d, stats.MinSliceDocuments)
	slices.SortStableFunc(postings, func(a, b query.Posting) int { return cmp.Compare(len(b.Docs), len(a.Docs)) })
	for _, posting := range postings {
		documents := make([]int32, 0, len(posting.Docs))
		for _, doc := range posting.Docs {
			if place, searched := s.placeOf(doc); searched {
				documents = append(documents, place)
				known[place] = true
			}
		}
		if posting.Value == nil {
			continue
		}
		// A tag with a key is found under that key.
		if _, _, hasKey := query.CutTag(posting.Value.Text); !hasKey || d.Name != query.TagKey {
			f.add(posting.Value, documents)
		}
	}
	f.addNull(known)
	return err
}

// addNull puts the cell of the documents without a value among the others by its size, but after the ordered ones.
func (f *factor) addNull(known []bool) {
	var documents []int32
	for place, has := range known {
		if !has {
			documents = append(documents, int32(place))
		}
	}
	at := f.Ordered
	for at < len(f.Cells) && len(f.Cells[at]) >= len(documents) {
		at++
	}
	f.Cells = slices.Insert(f.Cells, at, documents)
	f.values = slices.Insert(f.values, at, nil)
}

// A dimension with more than fewNumbers distinct values is cut at these shares of its documents.
var cuts = []float64{0, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97}

const fewNumbers = 24

// addRanges gives a factor its ordered cells, unless a document has several numbers.
func (s *sliceSearch) addRanges(f *factor, docs []uint32, numbers []float64, known []bool) bool {
	byPlace := make([]float64, len(known))
	var edges []float64
	for i, doc := range docs {
		place, searched := s.placeOf(doc)
		if !searched {
			continue
		}
		if known[place] {
			return false
		}
		known[place] = true
		byPlace[place] = numbers[i]
		if len(edges) <= fewNumbers && !slices.Contains(edges, numbers[i]) {
			edges = append(edges, numbers[i])
		}
	}
	slices.Sort(edges)
	f.exact = len(edges) <= fewNumbers
	if !f.exact {
		edges = cutsOf(byPlace, known)
	}
	f.Ordered = len(edges)
	cells := make([]uint8, len(known))
	sizes := make([]int, len(edges))
	for place, number := range byPlace {
		if known[place] {
			for _, edge := range edges[1:] {
				if edge <= number {
					cells[place]++
				}
			}
			sizes[cells[place]]++
		}
	}
	for cell, edge := range edges {
		f.add(&metric.Value{Number: edge}, make([]int32, 0, sizes[cell]))
	}
	for place, cell := range cells {
		if known[place] {
			f.Cells[cell] = append(f.Cells[cell], int32(place))
		}
	}
	return true
}

// cutsOf returns the known numbers at the cuts, which a few thousand of them give well enough.
func cutsOf(byPlace []float64, known []bool) (edges []float64) {
	var drawn []float64
	numbers := make([]float64, 0, len(byPlace))
	for place, number := range byPlace {
		if known[place] {
			numbers = append(numbers, number)
		}
	}
	for part := range slices.Chunk(numbers, 1+len(numbers)/5000) {
		drawn = append(drawn, part[len(drawn)%len(part)])
	}
	slices.Sort(drawn)
	for _, share := range cuts {
		edges = append(edges, drawn[int(math.Round(share*float64(len(drawn)-1)))])
	}
	return slices.Compact(edges)
}

// sliceDiagnoses returns those of the run's clearest weak slices.
func (r *Run) sliceDiagnoses(ctx context.Context) (diagnoses []*Diagnosis, err error) {
	weak, err := r.WeakSlices(ctx)
	if err != nil || weak == nil {
		return nil, err
	}
	whole, err := r.summary(ctx)
	if err != nil {
		return nil, err
	}
	for _, slice := range weak[:min(len(weak), diagnosedSlices)] {
		own, err := r.narrow(slice.Only).summary(ctx)
		if err != nil {
			return nil, err
		}
		rest := whole.Counts
		for i, n := range own.Counts {
			rest[i] -= n
		}
		diagnoses = append(diagnoses, &Diagnosis{
			Kind: WeakSliceFound, Only: new(slice.Only.String()), errors: own.Counts.TotalErrors(),
			Evidence: fmt.Sprintf("In the %s where %s, the error rate is %s, against %s elsewhere (corrected %s).", format.Plural(own.Documents, "document"),
				shorten(slice.Only.String()), format.Percent(own.Counts.ErrorRate()), format.Percent(rest.ErrorRate()), format.PValue(slice.PValue)),
			Causes: "Those documents have something in common that the model handles badly, such as a layout, a language or a poor scan.",
			Advice: "Narrow the run to them, and see which fields fail there and why.",
		})
	}
	return diagnoses, nil
}
