package service

import (
	"github.com/fieldscore/fieldscore/internal/record"
)

// donut reads a line of the metadata.jsonl with which Donut is trained. Its ground_truth is JSON text that has
// the values under gt_parse.
var donut = &service{
	name:  "Donut",
	keys:  []string{"ground_truth"},
	alone: true,
	find: func(line record.View) []Response {
		truth := line.Member("ground_truth")
		if truth.Is(record.String) {
			tree, _ := record.FromJSON(truth.Text()) // other text is an ordinary value
			truth = tree.View()
		}
		values := truth.Member("gt_parse")
		if !values.Is(record.Object) {
			return nil
		}
		return []Response{{view: values, ID: line.Member("file_name").String(), Listed: true}}
	},
	read: func(_ *reader, parses []record.View, root *record.Slot) {
		for key, member := range parses[0].Members() {
			addJSON(root.Member(string(key)), member, noConfidence)
		}
	},
}
