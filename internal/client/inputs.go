package client

import (
	"fmt"

	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/model"
)

// Settings lists those that are set.
func (s ReadingSettings) Settings() []model.Setting {
	return model.Reading{IDKey: s.IdKey, IDPattern: s.IdPattern, ValuesAt: s.ValuesAt, Map: s.Map, KeysAsRows: s.KeysAsRows}.Settings()
}

// Role says what a reading is for.
func (r RememberedReading) Role() string {
	if r.ForPredictions {
		return "predictions"
	}
	return "annotations"
}

// InputFact is a line of what an input is read as.
type InputFact struct {
	Label, Text string
	// Examples are the first of what Text counts.
	Examples []string
	// Unmet marks what would not be scored.
	Unmet bool
}

// Facts says what an input is read as, and how it meets the documents and the fields.
func (c CheckedInput) Facts(isPredictions bool) (facts []InputFact) {
	add := func(label string, names Names, shown int, unmet bool) {
		examples := names.First[:min(shown, len(names.First)):min(shown, len(names.First))]
		if names.Count > len(examples) {
			examples = append(examples, "…")
		}
		if names.Count > 0 {
			facts = append(facts, InputFact{label, format.Count(names.Count), examples, unmet})
		}
	}
	const ids, keys = 3, 12
	facts = append(facts, InputFact{Label: "Form", Text: c.Form})
	add("Documents", c.Ids, ids, false)
	add("Keys", c.Keys, keys, false)
	if p := c.IdPairing; p != nil && isPredictions {
		facts = append(facts, InputFact{Label: "Ids paired", Text: p.share(), Unmet: p.Paired.Count == 0})
		if p.Paired.Count > 0 {
			add("Unknown ids", p.Unpaired, ids, true)
		}
		add("Unpredicted", p.Lacking, ids, true)
	} else if p != nil {
		add("In dataset", p.Paired, ids, false)
		add("New", p.Unpaired, ids, false)
	}
	if p := c.KeyPairing; p != nil && c.Keys.Count > 0 {
		facts = append(facts, InputFact{Label: "Keys paired", Text: p.share(), Unmet: p.Paired.Count == 0})
		if p.Paired.Count > 0 {
			add("Unknown keys", p.Unpaired, keys, true)
		}
		add("Empty fields", p.Lacking, keys, false)
	}
	return facts
}

func (p *Pairing) share() string {
	return format.Count(p.Paired.Count) + " of " + format.Count(p.Paired.Count+p.Unpaired.Count)
}

// Effect says what accepting a proposal would do.
func (p Proposal) Effect() string {
	switch {
	case p.IdPairing != nil && p.KeyPairing != nil:
		return fmt.Sprintf("%s ids and %s keys would pair", p.IdPairing.share(), p.KeyPairing.share())
	case p.IdPairing != nil:
		return p.IdPairing.share() + " ids would pair"
	case p.KeyPairing != nil:
		return p.KeyPairing.share() + " keys would pair"
	}
	return "the documents would have the predictions’ ids"
}
