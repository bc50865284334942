package web

import (
	"bytes"
	"cmp"
	"encoding/json"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
)

type promptPage struct {
	*view
	Model      client.PromptTemplateExtractNodeDefinitionModelModelConfiguration
	Extractors []string
	// Extractor is the chosen one. Preview is nil if there is none, or for the reason in Obstacle.
	Extractor, Obstacle string
	Preview             *client.RunPreview
}

func loadPrompt(v *view) (promptPage, error) {
	data, err := client.PromptTemplate(v.ctx, v, v.NodeName)
	node, err := client.NodeOf(data, err)
	if err != nil {
		return promptPage{}, err
	}
	p := promptPage{view: v, Model: node.Definition.Model}
	for _, e := range data.Extractors {
		p.Extractors = append(p.Extractors, e.Name)
		if p.Extractor == "" || e.Name == p.Model.Extractor {
			p.Extractor = e.Name
		}
	}
	p.Extractor = client.Value(cmp.Or(v.Here.text("extractor"), &p.Extractor))
	if p.Extractor == "" {
		return p, nil
	}
	found, err := client.NodeOf(client.PreviewRun(v.ctx, v, v.NodeName, &p.Extractor, client.RunOptions{}, v.Here.text("document")))
	if fault.Is(err, fault.BadInput) || fault.Is(err, fault.NotFound) || fault.Is(err, fault.LimitExceeded) {
		p.Obstacle = inLabels(fault.From(err).Message)
		return p, nil
	}
	if err == nil {
		p.Preview = &found.PreviewRun
	}
	return p, err
}

// Calls says how many a run makes.
func (p promptPage) Calls() string {
	return format.Calls(p.Preview.Calls, p.Preview.FindsPdfForm, p.Preview.Judged)
}

// Request returns the body, indented.
func (p promptPage) Request() (string, error) {
	var text bytes.Buffer
	err := json.Indent(&text, p.Preview.Request, "", "  ")
	return text.String(), err
}

func setPrompt(f form) (reply, error) {
	_, err := client.SetModel(f.ctx, f.api, f.node, client.ModelConfigurationInput{Prompt: new(f.Get("prompt"))})
	return say("The template is saved. The next run makes a version of it."), err
}

func tryPrompt(f form) (reply, error) {
	options := client.RunOptions{Name: new("Trial"), Ids: []string{f.Get("document")}}
	data, err := client.StartRun(f.ctx, f.api, f.node, nil, false, f.text("extractor"), options)
	return openRun(f.node, data.StartRun.Number), err
}
