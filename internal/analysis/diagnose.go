package analysis

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// The thresholds of diagnoses, besides metric.GoodF1 and metric.EnoughValues.
const (
	// nearlyPerfect is the F1 from which scattered errors need no explanation.
	nearlyPerfect = 95
	// enoughErrors is how many errors it takes to speak of a pattern.
	enoughErrors    = 10
	enoughDocuments = 10
	// leadingShare is how large a class of errors must be, beside the largest, to be named too.
	leadingShare = 0.8
	// Errors are concentrated if documents with manyErrors each, one in fewDocuments at most, hold concentratedShare.
	manyErrors        = 3
	fewDocuments      = 10
	concentratedShare = 0.8
	listedDocuments   = 20
	// notableMove is the change of a rare field's F1, in points, that is pointed out.
	notableMove = 10
)

// Kind is what a diagnosis found.
type Kind string

// The kinds of diagnosis.
const (
	OverExtraction     Kind = "OVER_EXTRACTION"
	UnderExtraction    Kind = "UNDER_EXTRACTION"
	WrongValues        Kind = "WRONG_VALUES"
	SystematicMismatch Kind = "SYSTEMATIC_MISMATCH"
	RowsMissing        Kind = "ROWS_MISSING"
	RowsExtra          Kind = "ROWS_EXTRA"
	ConcentratedErrors Kind = "CONCENTRATED_ERRORS"
	LowSupport         Kind = "LOW_SUPPORT"
	WeakSliceFound     Kind = "WEAK_SLICE"
	TypesConfused      Kind = "TYPES_CONFUSED"
)

// Diagnosis says why a field, a group or, with neither, a run scores as it does.
type Diagnosis struct {
	Kind                     Kind
	Field                    *taxonomy.Field
	Group                    *taxonomy.Group
	Evidence, Causes, Advice string
	// Cure is lines of the taxonomy's YAML, or nil.
	Cure        *string
	DocumentIDs []string
	// Only is the condition of a weak slice or of confused types, or nil.
	Only *string
	// errors is how many it explains.
	errors int64
}

// Path returns that of the field or group.
func (d *Diagnosis) Path() string {
	switch {
	case d.Field != nil:
		return d.Field.Path
	case d.Group != nil:
		return d.Group.Path
	}
	return ""
}

// Diagnoses are all those of a run.
type Diagnoses struct {
	// All has the run's own first, and then those that explain most errors.
	All []*Diagnosis
	// Of has those of each field and group. A field's include its table's, where they replace its own.
	Of map[taxonomy.ID][]*Diagnosis
}

// diagnoser makes the diagnoses of one run.
type diagnoser struct {
	*Run
	Diagnoses
	summary        *model.Summary
	fields, groups Totals
	// previous is nil for a node's first run.
	previous *Run
	errors   map[taxonomy.ID][]query.ErrorCount
}

// AllDiagnoses is Diagnoses.All after the confused types and the weak slices. Those change with the dataset's
// tags and metadata, and are no field's, so they are sought apart.
func (r *Run) AllDiagnoses(ctx context.Context) ([]*Diagnosis, error) {
	var diagnoses *Diagnoses
	var weak, confused []*Diagnosis
	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() (err error) {
		diagnoses, err = r.Diagnose(ctx)
		return err
	})
	g.Go(func() (err error) {
		weak, err = r.sliceDiagnoses(ctx)
		return err
	})
	g.Go(func() (err error) {
		confused, err = r.confusionDiagnoses(ctx)
		return err
	})
	if err := g.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(confused, weak, diagnoses.All), nil
}

// Diagnose examines the run, its groups and its fields.
func (r *Run) Diagnose(ctx context.Context) (*Diagnoses, error) {
	if summary, err := r.summary(ctx); err != nil || !r.HasFigures() || summary.Documents == 0 {
		return &Diagnoses{}, err
	}
	dx := &diagnoser{Run: r, Diagnoses: Diagnoses{Of: map[taxonomy.ID][]*Diagnosis{}}}
	key := "diagnoses " + r.Key()
	if previous := r.node.PreviousRun(r.Run); previous != nil {
		dx.previous = r.sibling(previous)
		key = fmt.Sprint(key, "|", previous.ID)
	}
	return query.Cached(ctx, r.reader, key, func(ctx context.Context) (*Diagnoses, int, error) {
		for _, step := range []func(context.Context) error{dx.load, dx.rows, dx.values, dx.concentration, dx.support} {
			if err := step(ctx); err != nil {
				return nil, 0, err
			}
		}
		slices.SortStableFunc(dx.All, func(a, b *Diagnosis) int { return cmp.Compare(b.errors, a.errors) })
		return new(dx.Diagnoses), 1024 * len(dx.All), nil
	})
}

func (dx *diagnoser) load(ctx context.Context) error {
	var errs [4]error
	dx.summary, errs[0] = dx.Run.summary(ctx)
	dx.fields, errs[1] = dx.totals(ctx, query.ByField)
	dx.groups, errs[2] = dx.totals(ctx, query.ByGroup)
	dx.errors, errs[3] = dx.reader.ErrorCounts(ctx, dx.View)
	return cmp.Or(errs[:]...)
}

func (dx *diagnoser) add(d *Diagnosis) {
	dx.All = append(dx.All, d)
	switch {
	case d.Field != nil:
		dx.Of[d.Field.ID] = append(dx.Of[d.Field.ID], d)
	case d.Group != nil:
		dx.Of[d.Group.ID] = append(dx.Of[d.Group.ID], d)
	}
}

func below(c metric.Counts, f1 float64) bool { return c.F1() != nil && *c.F1() < f1 }

// count sums a field's errors that satisfy a condition.
func (dx *diagnoser) count(field *taxonomy.Field, holds func(query.ErrorCount) bool) (n int64) {
	for _, count := range dx.errors[field.ID] {
		if holds(count) {
			n += count.Count
		}
	}
	return n
}

// unpaired counts a field's errors of one kind that lie in rows without a partner.
func (dx *diagnoser) unpaired(field *taxonomy.Field, kind score.Kind) int64 {
	return dx.count(field, func(c query.ErrorCount) bool { return c.Unpaired && c.Kind == kind })
}

// unanswered counts a field's errors in documents that have no prediction.
func (dx *diagnoser) unanswered(field *taxonomy.Field) int64 {
	return dx.count(field, func(c query.ErrorCount) bool { return c.Unanswered })
}

// blameUnanswered rewords a diagnosis of missed values if half of them lie in documents that have no prediction,
// which no instruction would mend.
func (d *Diagnosis) blameUnanswered(unanswered int64) bool {
	if 2*unanswered < d.errors {
		return false
	}
	d.Evidence += fmt.Sprintf(" Documents that have no prediction at all hold %s.", ofIts(unanswered, d.errors, "the", "missed value"))
	d.Causes = "The extraction failed on those documents, or the predictions leave them out or have other ids."
	d.Advice = "Read the run's warnings, and run those documents again. To score only the documents that have a prediction, make a subset run."
	return true
}

// rows finds the tables whose errors lie mostly in rows without a partner.
func (dx *diagnoser) rows(ctx context.Context) error {
	type table struct {
		counts                    metric.Counts
		missed, extra, unanswered int64
	}
	tables := map[*taxonomy.Group]table{}
	for _, field := range dx.Index.Fields {
		if g := field.Group.Table(); g != nil {
			t := tables[g]
			tables[g] = table{
				t.counts.Add(dx.fields[field.ID]),
				t.missed + dx.unpaired(field, score.Missed), t.extra + dx.unpaired(field, score.Extra), t.unanswered + dx.unanswered(field),
			}
		}
	}
	affected := func(ix *taxonomy.Index) (ids []taxonomy.ID) {
		for _, g := range ix.Groups {
			if t := tables[g]; below(t.counts, nearlyPerfect) && 2*(t.missed+t.extra) >= t.counts.TotalErrors() {
				ids = append(ids, g.ID)
			}
		}
		return ids
	}
	if len(affected(dx.Index)) == 0 {
		return nil
	}
	pages, err := dx.reader.Items(ctx, query.Views{dx.View}, query.ItemQuery{Groups: true, Candidates: affected, Window: query.Everything})
	if err != nil {
		return err
	}
	for _, item := range pages[dx.ID].Items {
		g := dx.Index.Group(item.ID)
		t := tables[g]
		all := t.counts.TotalErrors()
		// Each side is named if it has a quarter of the errors, which one of them must.
		if 4*t.missed >= all {
			d := &Diagnosis{
				Kind: RowsMissing, Group: g, errors: t.missed,
				Evidence: fmt.Sprintf("%s were not predicted. Annotated rows without a partner hold %s.", of(item.Rows.Missed, item.Rows.Annotated(), "annotated row"), ofIts(t.missed, all, "the table's", "error")),
				Causes:   "The answer is cut off, rows after a page break are overlooked, or rows that look alike are merged.",
				Advice:   "Ask for every row on every page, repeated ones too. If long documents lose their last rows, raise the output limit or extract page by page.",
			}
			d.blameUnanswered(t.unanswered)
			dx.add(d)
		}
		if 4*t.extra >= all {
			dx.add(&Diagnosis{
				Kind: RowsExtra, Group: g, errors: t.extra,
				Evidence: fmt.Sprintf("%s have no annotated row. Predicted rows without a partner hold %s.", of(item.Rows.Extra, item.Rows.Predicted(), "predicted row"), ofIts(t.extra, all, "the table's", "error")),
				Causes:   "Headings, totals or lines of another table are taken for rows, or a row is split or given twice.",
				Advice:   "Say in the table's instructions what makes one row, and which lines to leave out.",
			})
		}
	}
	return nil
}

// concentration finds the fields whose errors lie mostly in a few documents.
func (dx *diagnoser) concentration(ctx context.Context) error {
	var found []taxonomy.ID
	worst := map[taxonomy.ID]int64{}
	for _, field := range dx.Index.Fields {
		counts := dx.fields[field.ID]
		// The totals rule most fields out: each document with errors has at least one, also those beyond the worst few.
		beyond := counts.DocumentsWithErrors() - (dx.summary.Documents+fewDocuments-1)/fewDocuments
		if !below(counts, nearlyPerfect) || counts.TotalErrors() < max(enoughErrors, counts.DocumentsWithErrors()+manyErrors-1) ||
			float64(counts.TotalErrors()-beyond) < concentratedShare*float64(counts.TotalErrors()) {
			continue
		}
		histogram, err := dx.histogram(ctx, query.ByField)
		if err != nil {
			return err
		}
		documents, few, errors, values := worstDocuments(histogram[field.ID])
		if documents < enoughDocuments || float64(errors) < concentratedShare*float64(counts.TotalErrors()) || 2*values >= counts.AnnotatedValues() {
			continue
		}
		found = append(found, field.ID)
		worst[field.ID] = few
		verb := "hold"
		if few == 1 {
			verb = "holds"
		}
		dx.add(&Diagnosis{
			Kind: ConcentratedErrors, Field: field, errors: errors,
			Evidence: fmt.Sprintf("%s with this field %s %s, but only %s of its annotated values.",
				of(few, documents, "document"), verb, ofIts(errors, counts.TotalErrors(), "its", "error"),
				format.Percent(percent(values, counts.AnnotatedValues()))),
			Causes: "Those documents have an unusual layout or a bad scan, or their extraction failed.",
			Advice: "Open the worst documents and see what they share before changing an instruction that works on the others.",
		})
	}
	if found == nil {
		return nil
	}
	pages, err := dx.reader.FieldDocuments(ctx, dx.View, found, query.DocumentQuery{
		Order: query.Order{Term: metric.Terms.Find(metric.TotalErrors.Name), Descending: true}, Window: query.Window{Limit: listedDocuments},
	})
	if err != nil {
		return err
	}
	for _, id := range found {
		d := dx.Of[id][len(dx.Of[id])-1]
		for _, document := range pages[uint32(id)].Items[:min(worst[id], listedDocuments)] {
			d.DocumentIDs = append(d.DocumentIDs, document.ID)
		}
	}
	return nil
}

// worstDocuments counts the documents that have a field, and sums up the errors and annotated values of the worst of them.
func worstDocuments(histogram []query.Alike) (documents, few, errors, values int64) {
	for _, alike := range histogram {
		if alike.After.F1() != nil {
			documents += alike.Documents
		}
	}
	for _, alike := range slices.SortedStableFunc(slices.Values(histogram), func(a, b query.Alike) int {
		return cmp.Compare(b.After.TotalErrors(), a.After.TotalErrors())
	}) {
		if alike.After.TotalErrors() >= manyErrors {
			n := min(alike.Documents, (documents+fewDocuments-1)/fewDocuments-few)
			few += n
			errors += n * alike.After.TotalErrors()
			values += n * alike.After.AnnotatedValues()
		}
	}
	return documents, few, errors, values
}

// support finds what rests on too few documents or values.
func (dx *diagnoser) support(ctx context.Context) (err error) {
	const causes = "With so little to go on, a figure is only a direction: one document can move it by many points."
	if n := dx.summary.Documents; n < enoughDocuments {
		dx.add(&Diagnosis{
			Kind: LowSupport, errors: math.MaxInt64, Evidence: fmt.Sprintf("The run has only %s.", format.Plural(n, "document")),
			Causes: causes, Advice: fmt.Sprintf("Annotate at least %d documents, of all the layouts that you expect.", enoughDocuments),
		})
	} else {
		for _, g := range dx.Index.Groups {
			if n := dx.groups[g.ID].AnnotatedDocuments(); n > 0 && n < enoughDocuments {
				dx.add(&Diagnosis{
					Kind: LowSupport, Group: g, Evidence: fmt.Sprintf("The group is annotated in only %s.", format.Plural(n, "document")),
					Causes: causes, Advice: "Annotate more documents that have this group.",
				})
			}
		}
	}
	var before Totals
	for _, field := range dx.Index.Fields {
		counts := dx.fields[field.ID]
		if counts.AnnotatedValues() >= metric.EnoughValues {
			continue
		}
		if before == nil && dx.previous != nil {
			if before, err = dx.previous.totals(ctx, query.ByField); err != nil {
				return err
			}
		}
		evidence := fmt.Sprintf("The field has only %s.", format.Plural(counts.AnnotatedValues(), "annotated value"))
		if counts.AnnotatedValues() == 0 {
			evidence = "The field has no annotated value."
		}
		if move := difference(counts.F1(), before[field.ID].F1()); move != nil && math.Abs(*move) >= notableMove {
			evidence += fmt.Sprintf(" Its F1 moved by %s points against run %d, which so few values cannot tell from chance.", signed(move), dx.previous.Number)
		}
		dx.add(&Diagnosis{Kind: LowSupport, Field: field, Evidence: evidence, Causes: causes, Advice: "Annotate more documents that have this field."})
	}
	return nil
}
