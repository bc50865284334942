package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// Subject is what a dimension describes.
type Subject string

// The subjects.
const (
	OfDocument Subject = "DOCUMENT"
	// OfResult is a document in a run.
	OfResult Subject = "RESULT"
	OfValue  Subject = "VALUE"
	OfRun    Subject = "RUN"
)

// grain is the coarsest table that has what a dimension needs: document_totals, cells or outcomes.
type grain int

const (
	documentGrain grain = iota
	cellGrain
	valueGrain
)

// Dimension is something to choose and group by. Its values come from the SQL of its term, which is a column of the
// table of its grain, or else from column or lists.
type Dimension struct {
	metric.Term
	Of          Subject
	Description string
	grain       grain
	column      func(*db.Params, Views) string
	// lists returns queries that together have a row for each document that may have values: doc, list and, if perRun, run.
	lists  func(*db.Params, Views) []string
	perRun bool
	// complete says that a document without values is known to have none, so that it passes the negation of a test.
	complete bool
	// bind completes a copy with what depends on the node and its runs.
	bind func(*Scope, *Dimension)
	// load then adds what takes a query, before it is used.
	load func(context.Context, *Scope, *Dimension) error
	// typeName is set for the type of a document, and gives the value of one.
	typeName func(*taxonomy.Group) string
	// family is set for a name that ends in KEY or PATH, and stands for one dimension for each.
	family family
}

// Dimensions declares them all.
var Dimensions = []Dimension{
	{Term: text("document", "id"), Of: OfDocument, Description: "The document's id.", bind: spellAsID},
	{Term: text(DocumentType, "document_type"), Of: OfDocument, Description: "The document's type.", bind: bindType, load: loadTypes},
	{Term: text(TagKey, ""), Of: OfDocument, Description: "Each of the document's tags.", complete: true, bind: bindTags, load: loadTags},
	{Term: text(TagPrefix+"KEY", ""), Of: OfDocument, Description: "The rest of a tag that starts with the key and a colon.", family: keyFamily{}},
	{Term: text(MetadataPrefix+"KEY", ""), Of: OfDocument, Description: "A key of the document's metadata.", family: keyFamily{}},
	{
		Term: text("annotated.PATH", ""), Of: OfDocument, family: headerFamily{},
		Description: "The annotated value of a field outside tables, read by the field's type.",
	},

	{
		Term: text("predicted.PATH", ""), Of: OfResult, family: headerFamily{predicted: true},
		Description: "The predicted value of a field outside tables, read by the field's type.",
	},
	{Term: text(PredictedType, "predicted_type"), Of: OfResult, Description: "The type that its prediction states.", bind: bindType},
	{
		Term: enum("status", "toUInt8(status)", 0, string(model.Predicted), string(model.MissingPrediction), string(model.FailedExtraction)),
		Of:   OfResult, Description: "Whether the document had a prediction.",
	},
	{Term: number("latency", "latency_ms"), Of: OfResult, Description: "How long its extraction took, in milliseconds."},
	{Term: number("cost", ""), Of: OfResult, Description: "What its extraction cost.", column: costColumn},
	{Term: number("input tokens", "nullIf(input_tokens, 0)"), Of: OfResult, Description: "The tokens that the model was sent."},
	{Term: number("output tokens", "nullIf(output_tokens, 0)"), Of: OfResult, Description: "The tokens that the model produced."},
	{
		Term: number("lowest confidence", ""), Of: OfResult, lists: lowestConfidences, perRun: true,
		Description: "The lowest confidence of its predicted values. It is null if one of them has none.",
	},
	{
		Term: text(ResponsePrefix+"KEY", ""), Of: OfResult, family: keyFamily{perRun: true},
		Description: "Any other key of the prediction's record, with nested keys joined by dots.",
	},

	{Term: text("field", "field"), Of: OfValue, grain: cellGrain, Description: "The path of the value's field.", bind: bindFields},
	{
		Term: text(FieldName, "field"), Of: OfValue, grain: cellGrain, bind: bindFieldNames,
		Description: "That path within its document type, which pools the fields of one name across types.",
	},
	{Term: text("group", "field"), Of: OfValue, grain: cellGrain, Description: "The path of its field's group. It is empty for the root.", bind: bindGroups},
	{Term: enum("outcome", "toUInt8(outcome)", 0, score.KindNames[:]...), Of: OfValue, grain: valueGrain, Description: "What became of the value."},
	{Term: enum("reason", "reason", 1, value.ReasonNames[1:]...), Of: OfValue, grain: valueGrain, Description: "Why an incorrect or extra value is wrong."},
	{Term: enum("match", "match", 1, value.MatchNames[1:]...), Of: OfValue, grain: valueGrain, Description: "How a correct value matched."},
	{Term: text("annotated", "annotated"), Of: OfValue, grain: valueGrain, Description: "The annotation, as it was written."},
	{Term: text("predicted", predictedText), Of: OfValue, grain: valueGrain, Description: "The prediction, as it was written."},
	{Term: number("confidence", writtenConfidence("confidence")), Of: OfValue, grain: valueGrain, Description: "The model's confidence, from 0 to 1."},
	{
		Term: number("row", "if(annotated_row = 0, NULL, annotated_row - 1)"), Of: OfValue, grain: valueGrain,
		Description: "The position of its annotated row in the table, from 0.",
	},
	{
		Term: number("predicted row", "if(predicted_row = 0, NULL, predicted_row - 1)"), Of: OfValue, grain: valueGrain,
		Description: "The position of its predicted row in the table, from 0.",
	},
	{
		Term: text("other field", "other_field"), Of: OfValue, grain: valueGrain, bind: bindFields,
		Description: "The field whose value was predicted, where that is the reason.",
	},

	{Term: number("run", ""), Of: OfRun, Description: "The run's number.", column: ofEachRun(func(v View) int { return v.Number })},
	{Term: number("version", ""), Of: OfRun, Description: "The number of the run's version.", column: ofEachRun(func(v View) int { return v.Version })},
	{Term: text("model", "run"), Of: OfRun, Description: "The name of the run's model or, if it names none, the run's own name.", bind: bindModels},
}

func text(name, sql string) metric.Term { return metric.Term{Name: name, Kind: value.Text, SQL: sql} }

func number(name, sql string) metric.Term {
	return metric.Term{Name: name, Kind: value.Number, SQL: sql}
}

// enum returns a term whose values are names of the API in lower case, with their codes from first on.
func enum(name, sql string, first int, names ...string) metric.Term {
	term := text(name, sql)
	term.Words = true
	var words []string
	for i, name := range names {
		words = append(words, strings.ToLower(name))
		term.Members = append(term.Members, member(first+i, words[i]))
	}
	term.Spell = func(given string) (string, error) {
		if i := slices.IndexFunc(words, func(word string) bool { return metric.Fold(word) == metric.Fold(given) }); i >= 0 {
			return words[i], nil
		}
		return "", fault.New(fault.BadInput, "%s is one of %s, and not %.80q", name, strings.Join(words, ", "), given)
	}
	return term
}

func member[N ~int | ~uint16 | ~uint32 | ~uint64](code N, text string) metric.Member {
	return metric.Member{Code: uint64(code), Value: metric.Value{Text: text}}
}

func spellAsID(_ *Scope, d *Dimension) {
	d.Spell = func(id string) (string, error) { return reading.Normalize(id), nil }
}

func bindTags(s *Scope, d *Dimension) {
	spellAsID(s, d)
	d.lists = keyFamily{}.lists(s.dataset, keyKind{key: TagKey, kind: value.Text})
}

// loadTags finds the latest states once, and not in each query.
func loadTags(ctx context.Context, s *Scope, d *Dimension) error {
	if s.dataset.Batches.Single() {
		return nil
	}
	keys, err := keyFamily{}.kinds(ctx, s, "equals", TagKey)
	for _, k := range keys {
		k.kind = value.Text
		d.lists = keyFamily{}.lists(s.dataset, k)
	}
	return err
}

func bindModels(s *Scope, d *Dimension) {
	var names []string
	d.Members = []metric.Member{}
	for _, run := range s.node.Runs {
		names = append(names, s.node.ModelOf(run))
		d.Members = append(d.Members, member(run.ID, s.node.ModelOf(run)))
	}
	slices.SortFunc(d.Members, func(a, b metric.Member) int { return cmp.Compare(a.Text, b.Text) })
	d.Spell = func(name string) (string, error) {
		if !slices.Contains(names, name) {
			return "", fault.New(fault.BadInput, "no run has the model %.200q%s", name, fault.DidYouMean(name, names))
		}
		return name, nil
	}
}

func ofEachRun(figure func(View) int) func(*db.Params, Views) string {
	return func(_ *db.Params, vs Views) string {
		figures := []uint32{0}
		for _, v := range vs {
			figures = append(figures, uint32(figure(v)))
		}
		return fmt.Sprintf("transform(run, %s, %s, 0)", db.Numbers(append([]uint32{0}, vs.runIDs()...)), db.Numbers(figures))
	}
}

// costColumn is the cost that a document states, or else that of its tokens.
func costColumn(p *db.Params, vs Views) string {
	var runs []uint32
	var input, output []float64
	for _, v := range vs {
		if v.Prices != nil {
			runs = append(runs, v.ID)
			input = append(input, v.Prices.Input)
			output = append(output, v.Prices.Output)
		}
	}
	if runs == nil {
		return "cost"
	}
	return fmt.Sprintf(`ifNull(cost, if(run IN %s AND input_tokens + output_tokens > 0,
		(input_tokens * %s[indexOf(%[1]s, run)] + output_tokens * %[3]s[indexOf(%[1]s, run)]) / %[4]v, NULL))`,
		db.Numbers(runs), floats(p, input), floats(p, output), model.TokensPerPrice)
}

func floats(p *db.Params, numbers []float64) string {
	return "CAST(" + p.Bind(numbers) + " AS Array(Float64))"
}

// writtenConfidence undoes the rounding of a Float32, in which 0.9 is a little less.
func writtenConfidence(stored string) string {
	return fmt.Sprintf("if(%s < 0, NULL, round(toFloat64(%[1]s), 7))", stored)
}

func lowestConfidences(_ *db.Params, vs Views) []string {
	return []string{fmt.Sprintf("SELECT run, doc, [assumeNotNull(%s)] AS list FROM outcomes WHERE %s AND %s GROUP BY run, doc HAVING min(confidence) >= 0",
		writtenConfidence("min(confidence)"), vs.committed(), isPredicted)}
}

// ready returns a copy of a declaration that is complete, and so can be found again from its term.
func ready(d Dimension) *Dimension {
	d.Source = &d
	return &d
}

func dimensionOf(t *metric.Term) *Dimension {
	d, _ := t.Source.(*Dimension)
	return d
}

// ofDocuments reports whether its values are found by document, rather than in each row of any table.
func (d *Dimension) ofDocuments() bool { return d.Of == OfDocument || d.Of == OfResult }

func (d *Dimension) sql(p *db.Params, vs Views) string {
	if d.column != nil {
		return d.column(p, vs)
	}
	return d.SQL
}

// joinKey returns the columns by which the rows of a dimension of documents meet those of the views.
func (d *Dimension) joinKey(vs Views) string {
	if len(vs) > 1 && (d.perRun || d.lists == nil) {
		return "run, doc"
	}
	return "doc"
}

// listsOf is lists as one query, for any dimension of documents.
func (d *Dimension) listsOf(p *db.Params, vs Views) string {
	if d.lists != nil {
		return strings.Join(d.lists(p, vs), " UNION ALL ")
	}
	return fmt.Sprintf("SELECT run, doc, [assumeNotNull(%s)] AS list FROM document_totals WHERE %s AND isNotNull(%[1]s)", d.sql(p, vs), vs.committed())
}
