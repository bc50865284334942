package evaluation

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/pairing"
)

// settle reads the upload as it is given, and by what the node remembers where that pairs more. So a remembered
// setting never changes how a file is read that pairs without it.
func (src *source) settle(ctx context.Context) (a *attempt, hadSettings bool) {
	given := src.attempt(ctx, src.in.Reading)
	a = src.recall(ctx, given)
	if a != given && a.err == nil {
		var names []string
		for _, setting := range a.settings.Settings() {
			if !slices.ContainsFunc(given.settings.Settings(), setting.Equal) {
				names = append(names, "`"+setting.Name+"`")
			}
		}
		a.notices = append(a.notices, src.reword(fmt.Sprintf("%.200q was read with what the node remembers from an earlier upload: %s.",
			src.upload.name, strings.Join(names, ", "))))
	}
	return a, len(given.settings.Settings()) > 0
}

func (src *source) recall(ctx context.Context, a *attempt) *attempt {
	for {
		before := a
		for _, r := range src.readings {
			if r.ForPredictions == (src.role == input.Predictions) {
				a = src.tryRemembered(ctx, a, r.Reading)
			}
		}
		// The ids of one may show that the values of another fit.
		if a == before {
			return a
		}
	}
}

// tryRemembered tries the parts of a reading that could help, together and then alone.
func (src *source) tryRemembered(ctx context.Context, a *attempt, r model.Reading) *attempt {
	var candidates []model.Reading
	switch {
	case fault.Is(a.err, fault.BadInput):
		candidates = append(candidates, r.OfIDs(), r)
	case a.err == nil:
		if len(r.OfIDs().Settings()) > 0 && pairing.Changes(r, src.cluesOf(a)) && src.lacksIDs(ctx, a) {
			candidates = append(candidates, r.OfIDs())
		}
		if src.keysOf(a).ChangedBy(r) {
			candidates = append(candidates, r.OfValues())
		}
		if len(candidates) > 1 {
			candidates = slices.Insert(candidates, 0, r)
		}
	}
	for _, candidate := range candidates {
		next := src.try(ctx, a, filled(a.settings, candidate))
		if next != a {
			return next
		}
	}
	return a
}

// ForgetReadings makes a node forget the reading with an id, or all for nil.
func (s *Service) ForgetReadings(ctx context.Context, name string, id *string) (*model.Node, error) {
	return s.edit(ctx, name, func(d *nodeEdit) error {
		if id == nil {
			d.Readings = nil
		} else if !d.Forget(*id) {
			return fault.New(fault.NotFound, "node %q remembers no reading %.100q", d.Name, *id)
		}
		return nil
	})
}
