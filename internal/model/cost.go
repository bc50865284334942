package model

import (
	"cmp"
	"math"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/value"
)

// Prices are those of a million tokens. They belong to a model's name and not to a version, so that they serve its
// earlier runs too, and they are no part of what an extractor is given.
type Prices struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
}

// TokensPerPrice is how many tokens a price is for.
const TokensPerPrice = 1e6

// ModelOf returns the name of a run's model. Where its version names none, that is the run's own name.
func (n *Node) ModelOf(run *Run) string {
	return cmp.Or(n.Version(run.Version).Definition.Model.Name, run.Name)
}

// Spending is what the documents of a run say of their cost, before prices are applied.
type Spending struct {
	// Stated sums the costs of the StatedDocuments.
	Stated          float64 `json:"stated"`
	StatedDocuments int64   `json:"statedDocuments"`
	// The tokens are those of the TokenDocuments, which state no cost.
	InputTokens    int64 `json:"inputTokens"`
	OutputTokens   int64 `json:"outputTokens"`
	TokenDocuments int64 `json:"tokenDocuments"`
	// SilentDocuments have a prediction with neither.
	SilentDocuments int64 `json:"silentDocuments"`
}

// Cost is what the extraction of some documents cost.
type Cost struct {
	Total float64 `json:"total"`
	Mean  float64 `json:"mean"`
	// Documents are those whose cost is known.
	Documents int64 `json:"documents"`
}

// Cost is nil if that of no document is known. prices may be nil.
func (s Spending) Cost(prices *Prices) *Cost {
	total := s.Stated
	documents := s.StatedDocuments
	if prices != nil {
		total += (float64(s.InputTokens)*prices.Input + float64(s.OutputTokens)*prices.Output) / TokensPerPrice
		documents += s.TokenDocuments
	}
	if documents == 0 {
		return nil
	}
	return &Cost{Total: value.WithoutNoise(total), Mean: value.WithoutNoise(total / float64(documents)), Documents: documents}
}

// Complete reports whether the cost of every prediction is known.
func (s Spending) Complete(prices *Prices) bool {
	return s.SilentDocuments == 0 && (prices != nil || s.TokenDocuments == 0)
}

// Usage is what one extraction took.
type Usage struct {
	Cost                      *float64
	InputTokens, OutputTokens uint32
}

// Usages sums up what some extractions took.
type Usages struct {
	InputTokens  int64    `json:"inputTokens"`
	OutputTokens int64    `json:"outputTokens"`
	Spending     Spending `json:"spending"`
}

// Add counts one extraction, as the query for a run's summary does.
func (s *Usages) Add(u Usage, failed bool) {
	s.InputTokens += int64(u.InputTokens)
	s.OutputTokens += int64(u.OutputTokens)
	switch {
	case u.Cost != nil:
		s.Spending.add(Spending{Stated: *u.Cost, StatedDocuments: 1})
	case u.InputTokens > 0 || u.OutputTokens > 0:
		s.Spending.add(Spending{InputTokens: int64(u.InputTokens), OutputTokens: int64(u.OutputTokens), TokenDocuments: 1})
	case !failed:
		s.Spending.SilentDocuments++
	}
}

// AddTo adds them to the figures of the scored documents.
func (s *Usages) AddTo(summary *Summary) {
	summary.InputTokens += s.InputTokens
	summary.OutputTokens += s.OutputTokens
	summary.Spending.add(s.Spending)
}

func (s *Spending) add(other Spending) {
	s.Stated += other.Stated
	s.StatedDocuments += other.StatedDocuments
	s.InputTokens += other.InputTokens
	s.OutputTokens += other.OutputTokens
	s.TokenDocuments += other.TokenDocuments
	s.SilentDocuments += other.SilentDocuments
}

var money = value.NewMatcher(value.Rule{Type: value.Money})

// usageForms has the counts that add up to the tokens in each provider's usage object. The first whose first count is there serves.
var usageForms = []struct{ input, output []string }{
	// OpenAI's chat completions.
	{[]string{"promptTokens"}, []string{"completionTokens"}},
	// OpenAI's responses, Anthropic and Bedrock. The last two count cached tokens apart.
	{[]string{"inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens", "cacheWriteInputTokens"}, []string{"outputTokens"}},
	// Gemini.
	{[]string{"promptTokenCount"}, []string{"candidatesTokenCount", "thoughtsTokenCount"}},
}

// UsageOf reads a prediction's own keys, or else the usage object that a provider put among its other keys.
func UsageOf(prediction *record.Record, scratch *value.Scratch) Usage {
	u := Usage{InputTokens: prediction.InputTokens, OutputTokens: prediction.OutputTokens}
	if len(prediction.Extra) == 0 {
		return u
	}
	amount := func(v record.View) *float64 {
		if v.Scalar().Blank() {
			return nil
		}
		read, ok := money.Canonical(scratch, value.Raw{Text: v.Text(), Kind: v.Kind()})
		if !ok || read.Number < 0 || read.Number > math.MaxUint32 {
			return nil
		}
		return &read.Number
	}
	extra := prediction.Extra.View()
	usage := usageIn(extra)
	for _, envelope := range extra.Members() {
		usage = record.FirstOf(usage, usageIn(envelope))
	}
	tokens := func(names []string) uint32 {
		sum := 0.0
		for _, name := range names {
			sum += *cmp.Or(amount(usage.Get(name)), new(0.0))
		}
		return uint32(min(sum, math.MaxUint32))
	}
	u.Cost = cmp.Or(amount(extra.Get("cost")), amount(usage.Get("cost")))
	for _, form := range usageForms {
		if u.InputTokens == 0 && u.OutputTokens == 0 && usage.Get(form.input[0]).Exists() {
			u.InputTokens = tokens(form.input)
			u.OutputTokens = tokens(form.output)
		}
	}
	return u
}

func usageIn(v record.View) record.View {
	return record.FirstOf(v.Get("usage"), v.Get("usageMetadata"))
}
