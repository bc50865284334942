package web

import (
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
)

// preview is what the files of a form are read as, before anything is stored.
type preview struct {
	Inputs []previewedInput
	// Accepted is JSON of what accepting the proposals puts into the form's inputs, by their names. It is empty if there are none.
	Accepted string
	Problem  string
}

type previewedInput struct {
	client.CheckedInput
	Title         string
	IsPredictions bool
	Proposed      []shownSetting
}

// shownSetting is a reading option that is set.
type shownSetting struct {
	Label  string
	Values []string
}

func shownSettings(settings client.ReadingSettings) (shown []shownSetting) {
	for _, setting := range settings.Settings() {
		at := slices.IndexFunc(readingOptions, func(option readingOption) bool { return option.Setting == setting.Name })
		shown = append(shown, shownSetting{readingOptions[at].Label, setting.Values})
	}
	return shown
}

func (p *preview) add(name string, checked *client.CheckedInput, accepted map[string]string) {
	if checked == nil {
		return
	}
	in := previewedInput{CheckedInput: *checked, Title: format.Capital(name), IsPredictions: name == "predictions"}
	if checked.Proposal != nil {
		in.Proposed = shownSettings(checked.Proposal.Settings)
		for _, setting := range []string{"idKey", "idPattern", "valuesAt", "map", "keysAsRows"} {
			accepted[name+"."+setting] = ""
		}
		for _, setting := range checked.Proposal.Settings.Settings() {
			accepted[name+"."+setting.Name] = strings.Join(setting.Values, "\n")
		}
		p.Accepted = format.JSON(accepted)
	}
	p.Inputs = append(p.Inputs, in)
}

// previewFiles answers with the preview of a form's files, which the form of a new node has no node for.
func previewFiles(f form) (reply, error) {
	data, err := client.CheckInputs(f.ctx, f.api, f.records("annotations"), f.records("predictions"), f.taxonomy(), f.text("of"))
	var p preview
	if isMistake(err) {
		p.Problem = fault.From(err).Message
	} else if err != nil {
		return reply{}, err
	}
	accepted := map[string]string{}
	p.add("annotations", data.CheckInputs.Annotations, accepted)
	p.add("predictions", data.CheckInputs.Predictions, accepted)
	var html strings.Builder
	err = templates["new-node"]().ExecuteTemplate(&html, "previewed", p)
	return reply{Preview: html.String()}, err
}

// rememberedReading is one that a node remembers, as a page shows it.
type rememberedReading struct {
	ID, Role string
	Settings []shownSetting
}

func loadReadings(v *view) (readings []rememberedReading, err error) {
	node, err := client.NodeOf(client.ListReadings(v.ctx, v, v.NodeName))
	for _, r := range client.Value(node).Readings {
		readings = append(readings, rememberedReading{r.ReadingId, r.Role(), shownSettings(r.Settings)})
	}
	return readings, err
}

func forgetReading(f form) (reply, error) {
	_, err := client.ForgetReadings(f.ctx, f.api, f.node, f.text("reading"))
	return say("The node has forgotten those settings."), err
}
