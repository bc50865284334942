package service

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// documentAI reads a Document of Google Document AI, alone or in its ProcessResponse. A batch job writes a long
// document as several shards.
var documentAI = &service{
	name: "Google Document AI",
	keys: []string{"entities", "pages", "shardInfo"},
	find: func(output record.View) []Response {
		for _, document := range []record.View{output, output.Get("document")} {
			if isDocument(document) {
				return []Response{{view: document, Part: shardCount(document) > 1, failure: document.Get("error", "message").String()}}
			}
		}
		return nil
	},
	read: func(r *reader, shards []record.View, root *record.Slot) {
		slices.SortStableFunc(shards, func(a, b record.View) int { return cmp.Compare(shardIndex(a), shardIndex(b)) })
		r.checkShards(shards)
		// The Form Parser also lists names and dates that it came across, which are not the fields of the form.
		isForm := slices.ContainsFunc(shards, hasFormFields) && !slices.ContainsFunc(shards, hasOwnEntities)
		for _, document := range shards {
			s := shard{reader: r, document: document}
			if isForm {
				s.formFields(root)
			} else {
				s.entities(document.Get("entities"), root, "")
			}
		}
	},
}

func isDocument(v record.View) bool {
	page := v.Get("pages").Item(0)
	hasLayout := page.Get("dimension").Exists() && page.Get("layout").Exists()
	hasForm := page.Get("formFields").Item(0).Get("fieldName", "textAnchor").Exists()
	if page.Get("pageNumber").Exists() && hasLayout || hasForm || shardCount(v) > 0 {
		return true
	}
	for _, e := range v.Get("entities").Items() {
		if e.Get("type").Exists() && record.FirstOf(e.Get("mentionText"), e.Get("textAnchor"), e.Get("pageAnchor")).Exists() {
			return true
		}
	}
	return false
}

func shardCount(document record.View) int { return integerOf(document.Get("shardInfo", "shardCount")) }

func shardIndex(document record.View) int { return integerOf(document.Get("shardInfo", "shardIndex")) }

// checkShards makes sure that sorted shards are all those of one document. Documents that are whole are its pages.
func (r *reader) checkShards(shards []record.View) {
	if !slices.ContainsFunc(shards, func(document record.View) bool { return shardCount(document) > 1 }) {
		return
	}
	count := shardCount(shards[0])
	for i, document := range shards {
		index := shardIndex(document)
		if shardCount(document) != count || index < 0 || index >= count || i > 0 && index == shardIndex(shards[i-1]) {
			r.refuse(errTwoResponses)
		}
	}
	if len(shards) < count {
		r.fail(fmt.Sprintf("the response is incomplete: %d of its %d shards came with this id", len(shards), count))
		r.Notes.Add(shardsApart, "")
	}
}

const shardsApart reading.Topic = "Some documents lack shards. If those are in other files, such as inv-0.json and inv-1.json, " +
	"set `idPattern` to \"^(.*)-[0-9]+[.]json\"."

func hasFormFields(document record.View) bool {
	for _, page := range document.Get("pages").Items() {
		if !page.Get("formFields").IsEmpty() {
			return true
		}
	}
	return false
}

func hasOwnEntities(document record.View) bool {
	for _, entity := range document.Get("entities").Items() {
		if entity.Get("type").String() != "generic_entities" {
			return true
		}
	}
	return false
}

// shard reads one Document, to whose text its anchors point.
type shard struct {
	*reader
	document record.View
	text     []rune // once it is needed
}

func (s *shard) anchored(anchor record.View) string {
	content := anchor.Get("content").String()
	if content != "" {
		return content
	}
	var text strings.Builder
	for _, segment := range anchor.Get("textSegments").Items() {
		if s.text == nil {
			s.text = []rune(s.document.Get("text").String())
		}
		part := s.excerpt(s.text, integerOf(segment.Get("startIndex")), integerOf(segment.Get("endIndex")))
		if part == "" && len(s.text) == 0 {
			s.fail(`the response is incomplete: its fields point to a "text" that it lacks`)
		}
		text.WriteString(part)
	}
	return text.String()
}

func (s *shard) formFields(root *record.Slot) {
	for _, page := range s.document.Get("pages").Items() {
		for _, field := range page.Get("formFields").Items() {
			name := caption(cmp.Or(field.Get("correctedKeyText").String(), s.anchored(field.Get("fieldName", "textAnchor"))))
			if name == "" {
				continue
			}
			var v record.Scalar
			switch kind := field.Get("valueType").String(); kind {
			case "filled_checkbox", "unfilled_checkbox":
				v = record.BoolScalar(kind == "filled_checkbox")
			default:
				text := cmp.Or(field.Get("correctedValueText").String(), s.anchored(field.Get("fieldValue", "textAnchor")))
				v = record.TextScalar(strings.TrimSpace(text))
			}
			s.addOnce(root.Member(name), v, confidenceOf(field.Get("fieldValue", "confidence")))
		}
	}
}

// entities adds a field for each entity, or a row for one that has properties.
func (s *shard) entities(list record.View, into *record.Slot, parent string) {
	for _, entity := range list.Items() {
		// A property's type may start with its parent's, as in line_item/amount.
		name := entity.Get("type").String()
		if parent != "" {
			name = name[strings.LastIndex(name, "/")+1:]
		}
		if name == "" {
			continue
		}
		path := taxonomy.Join(parent, name)
		properties := entity.Get("properties")
		if !properties.IsEmpty() {
			s.entities(properties, into.Member(name).NewRow(), path)
			continue
		}
		written := entity.Get("mentionText").Scalar()
		if written.Blank() {
			written = record.TextScalar(s.anchored(entity.Get("textAnchor")))
		}
		normalized := entity.Get("normalizedValue")
		v := s.choose(path, typedEntity(normalized), written)
		// The currency's text is its ISO code, where the document may have only a symbol.
		text := normalized.Get("text").Scalar()
		if v.Blank() || name == "currency" && !text.Blank() {
			v = text
		}
		s.addOnce(into.Member(name), v, confidenceOf(entity.Get("confidence")))
	}
}

// typedEntity returns a NormalizedValue that is a date, an amount, a number or a boolean. Other kinds, such as
// addresses and company names, are rewritten from outside knowledge and no longer say what the document does.
func typedEntity(normalized record.View) record.Scalar {
	text := normalized.Get("text")
	number, unit, _ := bytes.Cut(text.Text(), []byte(" "))
	isNumber := jx.Raw(number).Type() == jx.Number && jx.Valid(number)
	date := record.FirstOf(normalized.Get("dateValue"), normalized.Get("datetimeValue"))
	flag := record.FirstOf(normalized.Get("booleanValue"), normalized.Get("signatureValue"))
	money := normalized.Get("moneyValue")
	switch {
	case flag.Text() != nil:
		return flag.Scalar()
	case integerOf(date.Get("year")) != 0:
		return text.Scalar()
	case isNumber && money.Exists():
		return reading.Amount(number, cmp.Or(string(unit), money.Get("currencyCode").String()))
	case isNumber && len(unit) == 0 && !date.Exists():
		return record.Scalar{Kind: record.Number, Text: bytes.TrimSpace(number)}
	}
	// Some processors write no text for a number.
	return record.FirstOf(normalized.Get("integerValue"), normalized.Get("floatValue")).Scalar()
}
