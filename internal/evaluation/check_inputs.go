package evaluation

import (
	"cmp"
	"context"
	"errors"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/pairing"
)

// Inputs are the files of an evaluation, and the name of its node. Any may be nil.
type Inputs struct {
	Annotations, Predictions *Records
	Taxonomy                 *TaxonomyFile
	Node                     *string
}

func (in Inputs) uploadIDs() (ids []*string) {
	for _, records := range []*Records{in.Annotations, in.Predictions} {
		if records != nil && records.Upload != nil {
			ids = append(ids, records.Upload)
		}
	}
	if in.Taxonomy != nil && in.Taxonomy.Upload != nil {
		ids = append(ids, in.Taxonomy.Upload)
	}
	return ids
}

// InputsReport says what inputs are read as, and how they meet.
type InputsReport struct{ Annotations, Predictions *CheckedInput }

// CheckedInput is what one input is read as.
type CheckedInput struct {
	Name, Form string
	Problem    *string
	IDs, Keys  Names
	Pairings
	Notices  []string
	Proposal *Proposal
}

// Proposal is settings under which an input would pair more.
type Proposal struct {
	Settings model.Reading
	Pairings
}

// Pairings say how an input meets its counterpart. Each is nil where that has nothing to meet.
type Pairings struct{ IDPairing, KeyPairing *Pairing }

// Pairing sorts ids or keys by whether both sides have them, only the input, or only its counterpart.
type Pairing struct{ Paired, Unpaired, Lacking Names }

// Names counts ids or keys, and has the first few.
type Names struct {
	Count int64
	First []string
}

func (n *Names) add(names ...string) {
	const shown = 20
	n.Count += int64(len(names))
	n.First = append(n.First, names[:min(len(names), shown-len(n.First))]...)
}

// CheckInputs reads inputs as Evaluate would, and stores nothing.
func (s *Service) CheckInputs(ctx context.Context, in Inputs) (*InputsReport, error) {
	for _, id := range in.uploadIDs() {
		defer s.DiscardUpload(id)
	}
	if in.Annotations == nil && in.Predictions == nil {
		return nil, fault.New(fault.BadInput, "give annotations, predictions or both")
	}
	c := &inputsCheck{service: s, node: nodeEdit{Node: model.Node{State: emptyState()}}}
	defer c.close()
	if in.Node != nil {
		node, err := s.Node(ctx, *in.Node)
		if err == nil {
			c.node.State = node.State
		} else if in.Annotations == nil || !fault.Is(err, fault.NotFound) {
			return nil, err
		}
	}
	if err := s.giveTaxonomy(&c.node, in.Taxonomy); err != nil {
		return nil, err
	}
	report, err := c.report(ctx, in)
	for _, src := range c.sources {
		err = cmp.Or(err, src.failure)
	}
	return report, err
}

// inputsCheck is one call of CheckInputs.
type inputsCheck struct {
	service *Service
	node    nodeEdit
	sources []*source
}

func (c *inputsCheck) close() {
	for _, src := range c.sources {
		src.closeAllBut(nil)
		c.service.uploads.discard(src.upload)
	}
}

// outcome is how a source is read, and how it could be.
type outcome struct {
	*source
	current, best *attempt
}

func (c *inputsCheck) read(ctx context.Context, src source) outcome {
	c.sources = append(c.sources, &src)
	current, _ := src.settle(ctx)
	return outcome{&src, current, src.propose(ctx, current)}
}

func (c *inputsCheck) open(ctx context.Context, in Records, role input.Role, to *counterpart) (outcome, error) {
	u, err := c.service.takeRecords(ctx, in)
	if err != nil {
		return outcome{}, err
	}
	return c.read(ctx, source{counterpart: to, upload: u, in: in, role: role, meter: &meter{}}), nil
}

func (c *inputsCheck) report(ctx context.Context, in Inputs) (report *InputsReport, err error) {
	report = &InputsReport{}
	stored := c.service.counterpartOf(&c.node.State)
	if in.Annotations == nil {
		predictions, err := c.open(ctx, *in.Predictions, input.Predictions, stored)
		if err == nil {
			report.Predictions = describe(ctx, predictions, predictions)
		}
		return report, err
	}
	records := *in.Annotations
	records.alone = in.Predictions == nil
	records.keepLists = c.node.Dataset.LastDoc == 0
	annotations, err := c.open(ctx, records, input.Annotations, stored)
	if err != nil {
		return nil, err
	}
	withAnnotations := c.with(ctx, annotations.current)
	if in.Predictions != nil {
		predictions, err := c.open(ctx, *in.Predictions, input.Predictions, withAnnotations)
		if err != nil {
			return nil, err
		}
		report.Predictions = describe(ctx, predictions, c.meetHalfway(ctx, &annotations, predictions))
	}
	report.Annotations = describe(ctx, annotations, annotations)
	return report, nil
}

// with returns the node as it would be with annotations. If they do not fit its taxonomy, their attempt has failed.
func (c *inputsCheck) with(ctx context.Context, annotations *attempt) *counterpart {
	d := c.node
	if annotations.err == nil {
		_, annotations.err = c.service.fit(ctx, &d, annotations.loaded, fitting{})
	}
	if annotations.err != nil {
		return c.service.counterpartOf(&c.node.State)
	}
	with := c.service.counterpartOf(&d.State)
	with.uploaded = annotations.loaded
	return with
}

// meetHalfway returns the predictions as they would be read once the annotations are read best. If no id pairs, it
// looks for other ids of the annotations too.
func (c *inputsCheck) meetHalfway(ctx context.Context, annotations *outcome, predictions outcome) outcome {
	against := func(a *attempt) outcome {
		return c.read(ctx, source{counterpart: c.with(ctx, a), upload: predictions.upload, in: predictions.in, role: input.Predictions, meter: &meter{}})
	}
	best := predictions
	if annotations.best != annotations.current {
		best = against(annotations.best)
	}
	own := annotations.cluesOf(annotations.best)
	other := predictions.cluesOf(predictions.current)
	if own == nil || other == nil || annotations.best.err == nil && best.pairedIDs(ctx, best.best) > 0 {
		return best
	}
	found, pairs := pairing.OwnIDs(own, other)
	if !pairs {
		return best
	}
	candidate := annotations.attempt(ctx, withIDs(annotations.best.settings, found))
	met := against(candidate)
	if candidate.err != nil || met.pairedIDs(ctx, met.best) == 0 {
		return best
	}
	annotations.best = candidate
	return met
}

// describe says how an input is read now, and proposes the best reading of another outcome.
func describe(ctx context.Context, now, then outcome) *CheckedInput {
	checked := &CheckedInput{Name: now.upload.name}
	if then.best != then.current && then.best.err == nil {
		checked.Proposal = &Proposal{Settings: then.best.settings, Pairings: then.pairings(ctx, then.best, then.allKeys(then.best))}
	}
	a := now.current
	if a.err != nil {
		if _, isCoded := errors.AsType[*fault.Error](a.err); !isCoded {
			now.fail(a.err)
		}
		checked.Problem = &fault.From(a.err).Message
		return checked
	}
	checked.Form = a.Form()
	checked.Notices = a.notices
	for i := range a.Len() {
		checked.IDs.add(a.ID(i))
	}
	keys := now.allKeys(a)
	paired, unknown := keys.Paths()
	checked.Keys.add(paired...)
	checked.Keys.add(unknown...)
	checked.Pairings = now.pairings(ctx, a, keys)
	return checked
}

func (src *source) allKeys(a *attempt) *pairing.Keys { return src.keysAt(a, a.spread(a.Len())) }

func (src *source) pairings(ctx context.Context, a *attempt, keys *pairing.Keys) (p Pairings) {
	src.fail(src.list(ctx))
	if len(src.ids) > 0 {
		p.IDPairing = &Pairing{}
		for i := range a.Len() {
			if src.has(a.ID(i)) {
				p.IDPairing.Paired.add(a.ID(i))
			} else {
				p.IDPairing.Unpaired.add(a.ID(i))
			}
		}
		for _, id := range src.ids {
			if _, found := a.Find(id); !found {
				p.IDPairing.Lacking.add(id)
			}
		}
	}
	if len(src.ix.Fields) > 0 {
		p.KeyPairing = &Pairing{}
		paired, unknown := keys.Paths()
		p.KeyPairing.Paired.add(paired...)
		p.KeyPairing.Unpaired.add(unknown...)
		p.KeyPairing.Lacking.add(keys.Lacking()...)
	}
	return p
}
