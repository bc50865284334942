package score

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-faster/jx"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/value"
)

// reader fills a flatDocument from a tree.
type reader struct {
	*Scorer
	side                 int
	document             *flatDocument
	keys, confidenceKeys []*key
	objects              uint64 // confidence objects entered so far
	shadowed             []shadow
	json                 jx.Writer // the text of objects that stand in a field's place
}

// keyConfidence is a member of the confidence object with the given number.
type keyConfidence struct {
	object uint64
	node   record.Node
}

// shadow is what a key held before a nested confidence object used it too.
type shadow struct {
	key    *key
	before keyConfidence
}

func (r *reader) read(side int, values, confidence record.Tree) {
	const confidenceTable = 2
	if side == annotated {
		r.json.Reset()
	}
	r.side = side
	r.document = &r.documents[side]
	r.keys = r.loadKeys(side, values)
	r.confidenceKeys = r.loadKeys(confidenceTable, confidence)
	r.document.reset(r.groups[0])
	if root := values.Root(); root.Kind() == record.Object {
		r.object(root, confidence.Root(), r.place(""), 0)
	}
	if r.withinCells(r.groups[0], r.document.size) {
		r.document.finish()
	}
}

// object reads members into a row, or into those that their keys lead to. A confidence that is a number holds for
// all values below it.
func (r *reader) object(n, confidence record.Node, at *place, row int32) {
	object, shadowed := uint64(0), len(r.shadowed)
	if confidence.Kind() == record.Object {
		r.objects++
		object = r.objects
		for index, member := range confidence.Members() {
			k := r.confidenceKeys[index]
			r.shadowed = append(r.shadowed, shadow{k, k.confidence})
			k.confidence = keyConfidence{object, member}
		}
	}
	here := r.document.rows[row].group
	for c := n.Children(); len(c) > 0; {
		index, member, rest := c.Member()
		c = rest
		k := r.keys[index]
		if k.last == nil || k.last.place != at {
			r.bind(k, at)
		}
		if object != 0 {
			confidence = nil
			if k.confidence.object == object {
				confidence = k.confidence.node
			}
		}
		b, kind := k.last, member.Kind()
		if f := b.field; f != nil && kind >= record.String && f.owner == here && !f.pending {
			text := member.Text()
			if v := f.matcher.Parse(&r.scratch, text, kind); v.Key != 0 {
				r.document.addLeaf(row, f, v, text, kind, parseConfidence(confidence))
			}
		} else {
			r.member(b, member, confidence, row)
		}
	}
	for i := len(r.shadowed) - 1; i >= shadowed; i-- {
		r.shadowed[i].key.confidence = r.shadowed[i].before
	}
	r.shadowed = r.shadowed[:shadowed]
}

func (r *reader) member(b *binding, n, confidence record.Node, row int32) {
	kind := n.Kind()
	if b.field != nil && r.side == annotated {
		b.field.pending = false
	}
	switch {
	case kind == record.Null:
	case b.group != nil:
		r.group(b, n, confidence, row)
	case kind == record.Array && (b.field != nil || b.inside != nil):
		confidences := followItems(confidence)
		for _, item := range n.Items() {
			r.member(b, item, confidences.next(), row)
		}
	case kind == record.Object && b.field != nil:
		if inner, own, wrapped := r.unwrap(n); wrapped {
			if own.Kind() != record.Null {
				confidence = own
			}
			r.member(b, inner, confidence, row)
		} else if items, isAnyOf := r.anyOf(n); isAnyOf {
			r.readAnyOf(b.field, n, items, confidence, row)
		} else if b.inside != nil {
			r.object(n, confidence, b.inside, row)
		} else if r.countValues(n) > 0 {
			r.objectAsValue(b.field, n, confidence, row)
		}
	case kind == record.Object && b.inside != nil:
		r.object(n, confidence, b.inside, row)
	case b.field != nil:
		r.value(b.field, n.Text(), kind, confidence, row)
	default:
		if count := r.countValues(n); count > 0 {
			r.note(UnknownField, b.path, r.side, count)
		}
	}
}

func (r *reader) value(f *field, text []byte, kind record.Kind, confidence record.Node, row int32) {
	if f.pending {
		if !value.Blank(text) {
			f.unscored++
		}
		return
	}
	row = r.document.reach(row, f.owner)
	if v := f.matcher.Parse(&r.scratch, text, kind); v.Key != 0 {
		r.document.addLeaf(row, f, v, text, kind, parseConfidence(confidence))
	}
}

// parseConfidence is small enough to be inlined, since most values have none.
func parseConfidence(n record.Node) float32 {
	if n == nil {
		return NoConfidence
	}
	return parseGivenConfidence(n)
}

func parseGivenConfidence(n record.Node) float32 {
	// Both numbers of this division are exact, so it rounds as the parser would.
	if digits, found := bytes.CutPrefix(n.Text(), []byte("0.")); found && len(digits) <= 7 {
		whole, scale := uint32(0), uint32(1)
		for len(digits) > 0 && digits[0]-'0' <= 9 {
			whole = 10*whole + uint32(digits[0]-'0')
			scale *= 10
			digits = digits[1:]
		}
		if len(digits) == 0 {
			return float32(whole) / float32(scale)
		}
	}
	if n.Kind() >= record.String {
		if c, err := strconv.ParseFloat(string(n.Text()), 32); err == nil && c >= 0 && c <= 1 {
			return float32(c)
		}
	}
	return NoConfidence
}

// itemConfidences steps through a list of confidences beside a list of values.
type itemConfidences struct {
	items  record.Cursor
	shared record.Node
}

func followItems(confidence record.Node) itemConfidences {
	if confidence.Kind() == record.Array {
		return itemConfidences{items: confidence.Children()}
	}
	return itemConfidences{shared: confidence}
}

func (c *itemConfidences) next() (item record.Node) {
	if len(c.items) == 0 {
		return c.shared
	}
	item, c.items = c.items.Item()
	return item
}

// unwrap takes apart a leaf of the form {"value": …, "confidence": …}.
func (r *reader) unwrap(n record.Node) (inner, confidence record.Node, ok bool) {
	for index, member := range n.Members() {
		switch r.keys[index].name {
		case "value":
			inner = member
		case "confidence":
			confidence = member
		}
	}
	return inner, confidence, inner != nil && confidence != nil
}

func (r *reader) countValues(n record.Node) (count int) {
	if inner, _, wrapped := r.unwrap(n); wrapped {
		return r.countValues(inner)
	}
	for _, member := range n.Members() {
		count += r.countValues(member)
	}
	for _, item := range n.Items() {
		count += r.countValues(item)
	}
	if !value.Blank(n.Text()) {
		count++
	}
	return count
}

// group reads what stands in a group's place.
func (r *reader) group(b *binding, n, confidence record.Node, row int32) {
	g := b.group
	if n.Kind() == record.Array && !g.Repeating {
		// A list that holds one object is that object, and merges with other keys of the group as it would.
		var only, onlyConfidence record.Node
		filled, confidences := 0, followItems(confidence)
		for _, item := range n.Items() {
			if own := confidences.next(); r.countValues(item) > 0 || only == nil {
				only, onlyConfidence = item, own
				filled += min(1, r.countValues(item))
			}
		}
		if filled <= 1 {
			r.member(b, only, onlyConfidence, row)
			return
		}
		if note := r.note(ShapeMismatch, g.Path, r.side, filled); note != nil {
			note.Detail = "a list where one object is expected"
		}
	}
	switch n.Kind() {
	case record.Object:
		r.object(n, confidence, b.inside, r.document.reach(row, g))
	case record.Array:
		r.rows(b, n, confidence, r.document.reach(row, g.parent))
	default:
		r.strayScalar(g, n)
	}
}

// rows reads a list of rows. Lists within it are flattened.
func (r *reader) rows(b *binding, n, confidence record.Node, parent int32) {
	g, d, confidences := b.group, r.document, followItems(confidence)
	// A list that is long enough to pass the limit is counted first, so that no memory is spent on it.
	if d.size+int64(len(n))*g.width > r.limits.MaxCells && !r.withinCells(g, d.size+countRows(n)*g.width) {
		return
	}
	for c := n.Children(); len(c) > 0 && !r.stopped(len(g.fields)+1); {
		var item record.Node
		item, c = c.Item()
		own := confidences.next()
		if item.Kind() == record.Array {
			r.rows(b, item, own, parent)
			continue
		}
		t := d.tableOf(parent, g)
		t.positions++
		if item.Kind() != record.Object {
			r.strayScalar(g, item)
			continue
		}
		d.size += g.width
		if r.withinCells(g, d.size) {
			r.object(item, own, b.inside, d.addRow(g, parent, t.positions))
		}
	}
}

func countRows(list record.Node) (count int64) {
	for _, item := range list.Items() {
		if item.Kind() == record.Object {
			count++
		}
	}
	return count
}

func (r *reader) strayScalar(g *group, n record.Node) {
	if value.Blank(n.Text()) {
		return
	}
	if note := r.note(ShapeMismatch, g.Path, r.side, 1); note != nil {
		note.Detail = strconv.Quote(excerpt(n.Text())) + " where an object is expected"
	}
}

func (r *reader) objectAsValue(f *field, n, confidence record.Node, row int32) {
	r.value(f, r.misshapenText(f, n), record.String, confidence, row)
}

// misshapenText notes an object or a list that stands in a value's place, and returns the text that it is compared by.
func (r *reader) misshapenText(f *field, n record.Node) []byte {
	text := r.compactJSON(n)
	if note := r.note(ShapeMismatch, f.Path, r.side, 1); note != nil {
		note.Detail = excerpt(text) + " where a value is expected"
	}
	return text
}

func (r *reader) compactJSON(n record.Node) []byte {
	start := len(r.json.Buf)
	r.writeSorted(n)
	return r.json.Buf[start:]
}

// writeSorted writes compact JSON with the keys in order, so that the order of the input's does not count.
func (r *reader) writeSorted(n record.Node) {
	type member struct {
		name string
		node record.Node
	}
	switch n.Kind() {
	case record.Object:
		members := make([]member, 0, 8)
		for index, node := range n.Members() {
			members = append(members, member{r.keys[index].name, node})
		}
		slices.SortFunc(members, func(a, b member) int {
			return cmp.Or(strings.Compare(a.name, b.name), slices.Compare(a.node.Text(), b.node.Text()))
		})
		r.json.ObjStart()
		for i, m := range members {
			if i > 0 {
				r.json.Comma()
			}
			r.json.FieldStart(m.name)
			r.writeSorted(m.node)
		}
		r.json.ObjEnd()
	case record.Array:
		r.json.ArrStart()
		for i, item := range n.Items() {
			if i > 0 {
				r.json.Comma()
			}
			r.writeSorted(item)
		}
		r.json.ArrEnd()
	default:
		r.json.Buf = n.AppendJSON(r.json.Buf, nil)
	}
}
