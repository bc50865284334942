package web

import (
	"slices"

	"github.com/fieldscore/fieldscore/internal/client"
)

// choices is what Explore and Models offer to ask about.
type choices struct {
	*view
	Node *client.Choices
	// Chosen are the runs that the address names.
	Chosen []int

	metrics metricDefinitions
}

func loadChoices(v *view) (choices, error) {
	c := choices{view: v, Chosen: v.numbers("run")}
	data, err := client.ChoicesPage(v.ctx, v, v.NodeName, c.Chosen)
	c.Node, err = client.NodeOf(data, err)
	if err == nil {
		c.Node.Runs.Items = slices.DeleteFunc(c.Node.Runs.Items, func(run client.OfferedRunsItemsRun) bool { return run.DocumentCount == 0 })
	}
	v.queries = nil // so that the playground opens with the question itself
	c.metrics = data.MetricDefinitions
	return c, err
}

// Offered lists the latest completed runs, and any other that the address names.
func (c choices) Offered() []client.OfferedRunsItemsRun {
	runs := slices.Clone(c.Node.Runs.Items)
	for _, number := range append(c.numbers("baseline"), c.Chosen...) {
		if !slices.ContainsFunc(runs, func(run client.OfferedRunsItemsRun) bool { return run.Number == number }) {
			runs = append(runs, client.OfferedRunsItemsRun{Number: number})
		}
	}
	return runs
}

// Drafters lists those of some runs whose model helped to draft the labels that they were scored against.
func (c choices) Drafters(numbers []int) (drafters []int) {
	for _, run := range c.Node.Runs.Items {
		if run.DraftedDocuments > 0 && slices.Contains(numbers, run.Number) {
			drafters = append(drafters, run.Number)
		}
	}
	return drafters
}

// HasRuns reports whether there is anything to ask about.
func (c choices) HasRuns() bool { return len(c.Chosen)+len(c.Node.Runs.Items) > 0 }

// latestFull lists some of the latest completed runs over all documents, newest first.
func (c choices) latestFull(most int) (numbers []int) {
	for _, run := range c.Node.Runs.Items {
		if run.Subset == nil && len(numbers) < most {
			numbers = append(numbers, run.Number)
		}
	}
	return numbers
}

// refuse shows a mistake of the user's beside the form, which keeps what was typed. It returns any other error.
func (c choices) refuse(err error) error {
	if !isMistake(err) {
		return err
	}
	c.Problems["question"] = inLabels(err.Error())
	return nil
}
