package evaluation

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/pairing"
	"github.com/fieldscore/fieldscore/internal/record"
)

// errUnpaired is the cause of a refusal because no id or no key meets the annotations'.
var errUnpaired = errors.New("the input does not pair")

// propose returns the attempt that pairs the most, by settings that it works out.
func (src *source) propose(ctx context.Context, a *attempt) *attempt {
	if src.cluesOf(a) != nil && src.lacksIDs(ctx, a) {
		found, pairs := pairing.IDs(a.clues, src.known())
		if pairs && len(found.Settings()) > 0 {
			a = src.recall(ctx, src.try(ctx, a, withIDs(a.settings, found)))
		}
	}
	if a.err != nil {
		return a
	}
	return src.proposeValues(ctx, a)
}

func withIDs(settings, found model.Reading) model.Reading {
	settings.IDKey = cmp.Or(found.IDKey, settings.IDKey)
	settings.IDPattern = found.IDPattern
	return settings
}

func (src *source) proposeValues(ctx context.Context, a *attempt) *attempt {
	paired, unknown := src.keysOf(a).Paths()
	if len(paired) < max(len(unknown), 1) && len(src.ix.Fields) > 0 {
		a = src.try(ctx, a, filled(model.Reading{ValuesAt: src.findPlace(a)}, a.settings))
	}
	names := pairing.NewNames(src.keysOf(a))
	if names == nil {
		return a
	}
	src.fail(src.compareValues(ctx, a, names))
	return src.try(ctx, a, filled(a.settings, model.Reading{Map: names.Entries()}))
}

// compared is the most documents whose values go into a proposal.
const compared = 100

func (src *source) findPlace(a *attempt) string {
	var places pairing.Places
	src.fail(a.each(a.spread(min(len(a.sample), compared)), func(r *record.Record) { places.Add(src.ix.Part(a.typeIn(src.ix, r)), r) }))
	return places.Best()
}

// compareValues shows names some documents that are on both sides.
func (src *source) compareValues(ctx context.Context, a *attempt, names *pairing.Names) error {
	if err := src.list(ctx); err != nil {
		return err
	}
	var ids []string
	for i := 0; i < a.Len() && len(ids) < min(len(a.sample), compared); i++ {
		if src.has(a.ID(i)) {
			ids = append(ids, a.ID(i))
		}
	}
	return src.eachAnnotation(ctx, ids, func(id string, annotated record.Tree) error {
		position, _ := a.Find(id)
		return a.each([]int{position}, func(r *record.Record) { names.Add(src.ix.Part(a.typeIn(src.ix, r)), annotated, r.Values) })
	})
}

// noteProposal tells of settings that would score more of predictions. Those that have only unknown keys are refused instead.
func (src *source) noteProposal(ctx context.Context, a *attempt) {
	paired, unknown := src.keysOf(a).Paths()
	if len(paired) == 0 && len(unknown) > 0 {
		return
	}
	better := src.proposeValues(ctx, a)
	if better != a {
		a.notices = append(a.notices, "Some values that are not scored seem to be of fields. To score them, set:\n  "+spell(better.settings.OfValues()))
	}
}

// spell writes settings for a message, in a form that the command line turns into flags.
func spell(r model.Reading) string {
	var settings []string
	for _, setting := range r.Settings() {
		var values []string
		for _, value := range setting.Values {
			values = append(values, strconv.Quote(value))
		}
		settings = append(settings, "`"+setting.Name+"`: "+strings.Join(values, ", "))
	}
	return strings.Join(settings, "; ")
}

// Advise runs a mutation that takes inputs. If that refuses them for ids or keys that do not pair, it adds the
// settings under which they would.
func (s *Service) Advise(ctx context.Context, in Inputs, mutate func() error) error {
	var held []*upload
	for _, id := range in.uploadIDs() {
		if u := s.uploads.hold(*id); u != nil {
			defer s.uploads.discard(u)
			held = append(held, u)
		}
	}
	refusal := mutate()
	if !errors.Is(refusal, errUnpaired) && input.CluesIn(refusal) == nil {
		return refusal
	}
	for _, u := range held {
		s.keepUpload(u)
		defer s.DiscardUpload(&u.id)
	}
	report, err := s.CheckInputs(ctx, in)
	if err != nil {
		return refusal
	}
	advice := report.advice()
	if advice == "" {
		return refusal
	}
	return fault.Wrap(refusal, fault.BadInput, "%s\nTo make the ids and keys meet, set:\n  %s", fault.From(refusal).Message, advice)
}

func (r *InputsReport) advice() string {
	var parts []string
	if r.Annotations != nil && r.Annotations.Proposal != nil {
		parts = append(parts, spell(r.Annotations.Proposal.Settings))
		if r.Predictions != nil {
			parts[0] = ofAnnotations(parts[0])
		}
	}
	if r.Predictions != nil && r.Predictions.Proposal != nil {
		parts = append(parts, spell(r.Predictions.Proposal.Settings))
	}
	return strings.Join(parts, "; ")
}
