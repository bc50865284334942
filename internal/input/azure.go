package input

import (
	"strings"

	"github.com/fieldscore/fieldscore/internal/record"
)

// azure reads the AnalyzeResult of Azure Document Intelligence v3 and v4, alone or in its operation.
var azure = service{
	name: "Azure Document Intelligence",
	keys: []string{"analyzeResult", "apiVersion", "lastUpdatedDateTime"},
	find: func(output view) []result {
		switch status := output.get("status").text(); {
		case output.get("analyzeResult").is(record.Object):
			return []result{{view: output.get("analyzeResult")}}
		case output.get("apiVersion").exists() && output.get("modelId").exists():
			return []result{{view: output}}
		case output.get("createdDateTime").exists() && output.get("lastUpdatedDateTime").exists() &&
			(status == "failed" || status == "running" || status == "notStarted" || status == "canceled"):
			return []result{{failure: "the analysis has the status " + status}}
		}
		return nil
	},
	read: func(p *parser, res view, root *draft) error {
		documents := res.get("documents")
		for _, document := range documents.items() {
			p.azureFields(document.get("fields"), root, "", noConfidence)
		}
		if len(documents.Children()) > 0 {
			return nil
		}
		for _, pair := range res.get("keyValuePairs").items() {
			if name := label(pair.get("key", "content")); name != "" {
				root.member(name).addOnce(scalarOf(pair.get("value", "content")), confidenceOf(pair.get("confidence")))
			}
		}
		return nil
	},
}

func (p *parser) azureFields(fields view, into *draft, path string, confidence float64) {
	for name, field := range fields.members() {
		p.azureField(field, into.member(string(name)), joinPath(path, string(name)), confidence)
	}
}

// azureField reads a DocumentField. The REST API has its value under "value" and its type, as in valueDate;
// the Python SDK for v3 has value and value_type, with some types named as in Python; that for JavaScript has kind,
// and value, values or properties.
func (p *parser) azureField(field view, into *draft, path string, confidence float64) {
	kind := firstOf(field.get("type"), field.get("valueType"), field.get("kind")).text()
	v := firstOf(field.get("value"+kind), field.get("value"), field.get("values"), field.get("properties"))
	if own := confidenceOf(field.get("confidence")); own >= 0 {
		confidence = own
	}
	written, normalized := scalarOf(field.get("content")), scalarOf(v)
	switch strings.ToLower(strings.ReplaceAll(kind, "_", "")) {
	case "array", "list":
		into.isList = true
		for _, item := range v.items() {
			p.azureField(item, into.newRow(), path, confidence)
		}
		return
	case "object", "dictionary":
		p.azureFields(v, into, path, confidence)
		return
	case "selectiongroup":
		for _, item := range v.items() {
			into.addOnce(scalarOf(item), confidence)
		}
		return
	case "currency":
		// The symbol is read from the document, while the code may be the service's guess.
		unit := firstOf(v.get("currencySymbol"), v.get("symbol"), v.get("currencyCode"), v.get("code"))
		normalized = amount(v.get("amount").Text(), unit.text())
	case "selectionmark", "signature":
		if state := v.text(); state != "" {
			normalized, written = boolValue(state == "selected" || state == "signed"), normalized
		}
	case "string":
		if !normalized.blank() {
			written = normalized
		}
	case "phonenumber":
		if !written.blank() {
			normalized = written
		}
	}
	into.addOnce(p.choose(path, normalized, written), confidence)
}

func boolValue(v bool) scalar {
	if v {
		return scalar{record.True, []byte("true")}
	}
	return scalar{record.False, []byte("false")}
}
