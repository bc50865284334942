package input

import (
	"bytes"
	"strings"

	"github.com/go-faster/jx"

	"github.com/fieldscore/fieldscore/internal/record"
)

// documentAI reads the entities of a Document of Google Document AI, alone or in its ProcessResponse.
var documentAI = service{
	name: "Google Document AI",
	keys: []string{"entities", "pages"},
	find: func(output view) []result {
		for _, document := range []view{output, output.get("document")} {
			page := document.get("pages").item(0)
			found := page.get("pageNumber").exists() && page.get("dimension").exists() && page.get("layout").exists()
			for _, e := range document.get("entities").items() {
				found = found || e.get("type").exists() && firstOf(e.get("mentionText"), e.get("textAnchor"), e.get("pageAnchor")).exists()
			}
			if found {
				return []result{{view: document, failure: document.get("error", "message").text()}}
			}
		}
		return nil
	},
	read: func(p *parser, document view, root *draft) error {
		p.entities(document.get("entities"), root, "")
		return nil
	},
}

// entities adds a field for each entity, or a row for one that has properties.
func (p *parser) entities(list view, into *draft, parent string) {
	for _, entity := range list.items() {
		// A property's type may start with its parent's, as in line_item/amount.
		name := entity.get("type").text()
		if parent != "" {
			name = name[strings.LastIndex(name, "/")+1:]
		}
		if name == "" {
			continue
		}
		path := joinPath(parent, name)
		if properties := entity.get("properties"); len(properties.Children()) > 0 {
			p.entities(properties, into.member(name).newRow(), path)
			continue
		}
		written := scalarOf(entity.get("mentionText"))
		if written.blank() {
			written = scalarOf(entity.get("textAnchor", "content"))
		}
		normalized := entity.get("normalizedValue")
		v := p.choose(path, typedEntity(normalized), written)
		// The currency's text is its ISO code, where the document may have only a symbol.
		if text := scalarOf(normalized.get("text")); v.blank() || name == "currency" && !text.blank() {
			v = text
		}
		into.member(name).addOnce(v, confidenceOf(entity.get("confidence")))
	}
}

// typedEntity returns a NormalizedValue that is a date, an amount, a number or a boolean. Other kinds, such as
// addresses and company names, are rewritten from outside knowledge and no longer say what the document does.
func typedEntity(normalized view) scalar {
	text := normalized.get("text")
	number, unit, _ := bytes.Cut(text.Text(), []byte(" "))
	isNumber := jx.Raw(number).Type() == jx.Number && jx.Valid(number)
	date := firstOf(normalized.get("dateValue"), normalized.get("datetimeValue"))
	flag := firstOf(normalized.get("booleanValue"), normalized.get("signatureValue"))
	switch year := date.get("year").text(); {
	case flag.Text() != nil:
		return scalarOf(flag)
	case date.exists() && year != "" && year != "0":
		return scalarOf(text)
	case isNumber && normalized.get("moneyValue").exists():
		return amount(number, string(unit))
	case isNumber && len(unit) == 0 && !date.exists():
		return scalar{record.Number, bytes.TrimSpace(number)}
	}
	// Some processors write no text for a number.
	return scalarOf(firstOf(normalized.get("integerValue"), normalized.get("floatValue")))
}
