package service

import (
	"cmp"
	"strings"

	"github.com/fieldscore/fieldscore/internal/record"
)

// region is all the results that have one id: a part of the document, with its label and its text.
type region struct {
	labels     []string
	values     []record.Scalar
	control    string // the name of the control that gave the values
	parent     *region
	parentID   string
	isParent   bool
	row        *record.Slot // if it is a parent
	confidence float64
}

type taskReader struct {
	*reader
	data  map[string]string // the task's texts, by their keys
	runes map[string][]rune // those that offsets point into
}

func newTaskReader(r *reader, data record.View) *taskReader {
	t := &taskReader{reader: r, data: map[string]string{}, runes: map[string][]rune{}}
	for key, member := range data.Members() {
		if member.Is(record.String) && !isLink(member.String()) {
			t.data[string(key)] = member.String()
		}
	}
	return t
}

// read adds a field for each label, and for each control that has values without one. A region that has others
// within it is a row of the table that its label names.
func (t *taskReader) read(results record.View, root *record.Slot) {
	var regions []*region
	byID := map[string]*region{}
	for _, result := range results.Items() {
		if !result.Member("value").Exists() { // a relation
			continue
		}
		id := result.Member("id").String()
		current := byID[id]
		if current == nil || id == "" {
			current = &region{confidence: noConfidence}
			byID[id] = current
			regions = append(regions, current)
		}
		t.addResult(current, result)
	}
	for _, child := range regions {
		parent := byID[child.parentID]
		if child.parentID != "" && parent != nil && parent != child && len(parent.labels) > 0 {
			child.parent = parent
			parent.isParent = true
		}
	}
	for _, current := range regions {
		if !current.isParent {
			t.addRegion(current, t.rowOf(current.parent, root, 0))
		}
	}
}

// rowOf returns the row that a region stands for, or root for none.
func (t *taskReader) rowOf(parent *region, root *record.Slot, depth int) *record.Slot {
	switch {
	case parent == nil:
		return root
	case depth > t.Limits.MaxDepth:
		t.refuse(t.Limits.DepthError())
		return root
	case parent.row == nil:
		parent.row = t.rowOf(parent.parent, root, depth+1).Member(parent.labels[0]).NewRow()
	}
	return parent.row
}

func (t *taskReader) addRegion(current *region, row *record.Slot) {
	names := current.labels
	if len(names) == 0 && len(current.values) > 0 {
		names = []string{current.control}
	}
	for _, name := range names {
		if len(current.values) == 0 {
			t.Notes.Add(regionsWithoutText, name)
		}
		for _, v := range current.values {
			const perValue = 64 // a region's values count once for each of its labels
			if !t.afford(len(v.Text) + perValue) {
				return
			}
			add(row.Member(name), v, current.confidence)
		}
	}
}

// labelsOf returns the list under "labels", "rectanglelabels" or the like.
func labelsOf(v record.View) record.View {
	for key, member := range v.Members() {
		if strings.HasSuffix(string(key), "labels") && member.Is(record.Array) {
			return member
		}
	}
	return record.View{}
}

func (t *taskReader) addResult(to *region, result record.View) {
	v := result.Member("value")
	to.parentID = cmp.Or(to.parentID, result.Member("parentID").String())
	to.confidence = max(to.confidence, confidenceOf(record.FirstOf(result.Member("score"), v.Member("score"))))
	for _, label := range labelsOf(v).Items() {
		to.labels = append(to.labels, label.String())
	}
	typed := record.FirstOf(v.Member("number"), v.Member("datetime"), v.Member("rating"))
	// What was typed in for a region replaces the text that it covers. A choice about it does not.
	isTypedIn := v.Member("text").Is(record.Array) || typed.Exists()
	if len(to.values) > 0 && !isTypedIn {
		return
	}
	var values []record.Scalar
	switch {
	case typed.Exists():
		values = scalarsOf(typed)
	case v.Member("choices").Exists():
		values = scalarsOf(v.Member("choices"))
	case v.Member("taxonomy").Exists():
		for _, branch := range v.Member("taxonomy").Items() {
			values = append(values, branch.Item(-1).Scalar())
		}
	case v.Member("text").Exists():
		values = scalarsOf(v.Member("text"))
	case v.Member("start").Is(record.Number):
		values = t.covered(result)
	}
	if len(values) > 0 {
		to.values = values
		to.control = result.Member("from_name").String()
	}
}

func scalarsOf(v record.View) []record.Scalar {
	if !v.Is(record.Array) {
		return []record.Scalar{v.Scalar()}
	}
	var all []record.Scalar
	for _, item := range v.Items() {
		all = append(all, item.Scalar())
	}
	return all
}

// covered returns the text between a result's offsets, if the task has it.
func (t *taskReader) covered(result record.View) []record.Scalar {
	key := result.Member("to_name").String()
	if t.data[key] == "" {
		key = "text"
	}
	if t.runes[key] == nil {
		t.runes[key] = []rune(t.data[key])
	}
	part := t.excerpt(t.runes[key], integerOf(result.Get("value", "start")), integerOf(result.Get("value", "end")))
	if part == "" {
		return nil
	}
	return []record.Scalar{record.TextScalar(part)}
}
