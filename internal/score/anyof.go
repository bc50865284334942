package score

import (
	"strings"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// IsAnyOf reports whether an outcome's Annotated or Predicted is the JSON of an anyOf.
func IsAnyOf(text string) bool { return strings.HasPrefix(text, `{"`+taxonomy.AnyOfKey+`":[`) }

// Alternatives returns the texts of the scalars that an outcome's Annotated accepts: those of its anyOf, or itself.
func Alternatives(annotated string) []string {
	if !IsAnyOf(annotated) {
		return []string{annotated}
	}
	tree, err := record.FromJSON([]byte(annotated))
	_, items, ok := taxonomy.SoleList(tree.Root())
	if err != nil || !ok {
		return []string{annotated}
	}
	var texts []string
	for _, item := range items.Items() {
		if !value.Blank(item.Text()) {
			texts = append(texts, string(item.Text()))
		}
	}
	return texts
}

// anyOf returns the list of an object of the form {"anyOf": […]}.
func (r *reader) anyOf(n record.Node) (items record.Node, ok bool) {
	key, items, ok := taxonomy.SoleList(n)
	return items, ok && r.keys[key].name == taxonomy.AnyOfKey
}

// readAnyOf adds one value that matches whatever one of the items does. In a prediction it matches nothing, so that
// a model gains nothing by hedging.
func (r *reader) readAnyOf(f *field, n, items, confidence record.Node, row int32) {
	d := r.document
	if r.side == predicted {
		switch {
		case r.countValues(items) == 0:
		case f.pending:
			f.unscored++
		default:
			text := r.misshapenText(f, n)
			d.addLeaf(d.reach(row, f.owner), f, value.Unreadable(text), text, record.Object, parseConfidence(confidence))
		}
		return
	}
	row = d.reach(row, f.owner)
	alternatives, optional := r.appendAlternatives(nil, f, items)
	if len(alternatives) == 0 {
		return
	}
	values := make([]value.Value, len(alternatives))
	for i := range alternatives {
		values[i] = alternatives[i].Value
	}
	v := r.scratch.AnyOf(values...)
	if optional {
		v.Key = max(value.Mix(v.Key), 2) // it is not the same value as without null
	}
	d.addLeaf(row, f, v, r.compactJSON(n), record.Object, NoConfidence)
	added := &d.leaves[len(d.leaves)-1]
	added.optional = optional
	if d.alternatives == nil {
		d.alternatives = map[int32][]leaf{}
	}
	d.alternatives[added.order] = alternatives
}

// appendAlternatives appends the values among the items of an anyOf, and reports whether one of the items is no value.
func (r *reader) appendAlternatives(values []leaf, f *field, items record.Node) (_ []leaf, optional bool) {
	for _, item := range items.Items() {
		if inner, isAnyOf := r.anyOf(item); isAnyOf {
			var innerOptional bool
			values, innerOptional = r.appendAlternatives(values, f, inner)
			optional = optional || innerOptional
			continue
		}
		l := leaf{text: item.Text(), kind: item.Kind()}
		if (l.kind == record.Object || l.kind == record.Array) && r.countValues(item) > 0 {
			l = leaf{text: r.misshapenText(f, item), kind: record.String}
		}
		l.Value = f.matcher.Parse(&r.scratch, l.text, l.kind)
		if l.Key == 0 {
			optional = true
		} else {
			values = append(values, l)
		}
	}
	return values, optional
}

// how says how a prediction matched. Of an anyOf, the first value is the one that is preferred.
func (s *Scorer) how(f *field, a, p *leaf) value.Match {
	if a.kind == record.Object {
		a = &s.documents[annotated].alternatives[a.order][0]
		if !f.matcher.Match(&s.scratch, a.Value, p.Value) {
			return value.MatchAlternative
		}
	}
	return f.matcher.How(&s.scratch, a.Value, p.Value, a.text, p.text)
}

// explain says why a prediction is wrong. Of an anyOf, it takes the value that gives the first reason.
func (s *Scorer) explain(f *field, a, p *leaf) (value.Reason, value.Doubt) {
	switch {
	case p.kind == record.Object:
		return value.ReasonOther, value.NoDoubt
	case a.kind != record.Object:
		return f.matcher.Explain(&s.scratch, a.raw(), p.raw())
	}
	first, firstDoubt := value.ReasonOther, value.NoDoubt
	for _, alternative := range s.documents[annotated].alternatives[a.order] {
		reason, doubt := f.matcher.Explain(&s.scratch, alternative.raw(), p.raw())
		if reason < first || reason == first && doubt > firstDoubt {
			first, firstDoubt = reason, doubt
		}
	}
	return first, firstDoubt
}
