package service

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// documentIntelligence reads the AnalyzeResult of Azure Document Intelligence, alone or in its operation.
var documentIntelligence = &service{
	name: "Azure Document Intelligence",
	keys: []string{"analyzeResult", "apiVersion", "lastUpdatedDateTime"},
	find: func(output record.View) []Response {
		result := output.Get("analyzeResult")
		failure := azureFailure(output)
		switch {
		case result.Is(record.Object):
			return []Response{{view: result, failure: failure}}
		case output.Get("apiVersion").Exists() && output.Get("modelId").Exists():
			return []Response{{view: output}}
		case output.Get("createdDateTime").Exists() && output.Get("lastUpdatedDateTime").Exists() && failure != "":
			return []Response{{failure: failure}}
		}
		return nil
	},
	read: func(r *reader, results []record.View, root *record.Slot) {
		for _, result := range results {
			documents := record.FirstOf(result.Get("documents"), result.Get("documentResults")) // the latter in v2
			for _, document := range documents.Items() {
				r.azureFields(document.Get("fields"), root, "", noConfidence)
			}
			if documents.IsEmpty() {
				r.azurePairs(result.Get("keyValuePairs"), root)
			}
		}
	},
}

// azureFailure says why an operation has no whole result, or returns "".
func azureFailure(operation record.View) string {
	status := operation.Get("status").String()
	switch strings.ToLower(status) {
	case "notstarted", "running", "failed", "canceled", "skipped":
		return "the analysis has the status " + status
	}
	return ""
}

func (r *reader) azurePairs(pairs record.View, root *record.Slot) {
	for _, pair := range pairs.Items() {
		name := caption(pair.Get("key", "content").String())
		if name != "" {
			r.addOnce(root.Member(name), selectionOrText(pair.Get("value", "content").String()), confidenceOf(pair.Get("confidence")))
		}
	}
}

// selectionOrText reads the text by which Azure stands for a tick box.
func selectionOrText(text string) record.Scalar {
	switch text {
	case ":selected:":
		return record.BoolScalar(true)
	case ":unselected:":
		return record.BoolScalar(false)
	}
	return record.TextScalar(text)
}

var uuid = regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)

// contentUnderstanding reads the result of Azure Content Understanding, alone or in its operation.
var contentUnderstanding = &service{
	name: "Azure Content Understanding",
	keys: []string{"analyzerId"},
	find: func(output record.View) []Response {
		for _, result := range []record.View{output.Get("result"), output} {
			failure := azureFailure(output)
			if result.Get("analyzerId").Exists() && (result.Get("contents").Is(record.Array) || failure != "") {
				return []Response{{view: result, failure: failure, OwnsID: uuid.MatchString}}
			}
		}
		return nil
	},
	read: func(r *reader, results []record.View, root *record.Slot) {
		for _, result := range results {
			for _, warning := range result.Get("warnings").Items() {
				text := warning.Get("code").String() + ": " + warning.Get("message").String()
				if strings.Contains(strings.ToLower(text), "truncat") {
					r.fail("the response is incomplete: " + text)
				}
			}
			for _, content := range result.Get("contents").Items() {
				r.azureFields(content.Get("fields"), root, "", noConfidence)
			}
		}
	},
}

const labelsSuffix = ".labels"

// azureLabels reads the files that Azure's labelling tools save. That of Content Understanding has typed fields.
// That of Document Intelligence has a list of labels, each with its words.
var azureLabels = &service{
	name: "Azure labels",
	keys: []string{"fieldLabels", "boundingBoxes", "$schema"},
	find: func(output record.View) []Response {
		hasSchema := strings.HasSuffix(output.Member("$schema").String(), "/labels.json")
		labels := output.Get("labels")
		hasWords := labels.Item(0).Get("value").Item(0).Get("boundingBoxes").Exists() && output.Get("document").Exists()
		typed := output.Get("fieldLabels")
		if typed.Is(record.Object) && (hasSchema || areAzureFields(typed)) || labels.Is(record.Array) && (hasSchema || hasWords) {
			return []Response{{view: output, NameSuffix: labelsSuffix}}
		}
		return nil
	},
	read: func(r *reader, files []record.View, root *record.Slot) {
		for _, file := range files {
			r.azureFields(file.Get("fieldLabels"), root, "", noConfidence)
			for _, label := range file.Get("labels").Items() {
				r.azureLabel(label, root)
			}
		}
	},
}

var labelEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// azureLabel reads a label such as "Total" or, in a table, "Items/0/Amount".
func (r *reader) azureLabel(label record.View, root *record.Slot) {
	steps := strings.Split(label.Get("label").String(), "/")
	if len(steps) > r.Limits.MaxDepth {
		r.refuse(r.Limits.DepthError())
		return
	}
	field := root
	for i, step := range steps {
		row, err := strconv.ParseUint(step, 10, 31)
		if err == nil && i > 0 && i < len(steps)-1 {
			field = field.Row(int(row))
		} else {
			field = field.Member(labelEscapes.Replace(step))
		}
	}
	var words []string
	for _, word := range label.Get("value").Items() {
		words = append(words, word.Get("text").String())
	}
	text := strings.Join(words, " ")
	if text == "selected" || text == "unselected" {
		text = ":" + text + ":"
	}
	add(field, selectionOrText(text), noConfidence)
}

// azureFields reads typed fields that were taken out of a result or a labels file.
var azureFields = &service{
	name:  "Azure fields",
	keys:  []string{"valueString", "valueNumber", "valueInteger", "valueDate", "valueTime", "valueBoolean", "valueCurrency", "valueArray", "valueObject"},
	alone: true,
	find: func(output record.View) []Response {
		if areAzureFields(output) {
			return []Response{{view: output, NameSuffix: labelsSuffix}}
		}
		return nil
	},
	read: func(r *reader, all []record.View, root *record.Slot) { r.azureFields(all[0], root, "", noConfidence) },
}

// areAzureFields reports whether all members of an object name their type, and one has a value of that type.
func areAzureFields(object record.View) bool {
	hasValue := false
	for _, field := range object.Members() {
		kind := field.Get("type").String()
		if kind == "" {
			return false
		}
		hasValue = hasValue || field.Get("value"+kind).Exists()
	}
	return hasValue
}

func (r *reader) azureFields(fields record.View, into *record.Slot, path string, confidence float64) {
	for name, field := range fields.Members() {
		r.azureField(field, into.Member(string(name)), taxonomy.Join(path, string(name)), confidence)
	}
}

// azureField reads a typed field. The REST API has its value under "value" and its type, as in valueDate;
// the Python SDK for v3 has value and value_type, with some types named as in Python; that for JavaScript has kind,
// and value, values or properties.
func (r *reader) azureField(field record.View, into *record.Slot, path string, confidence float64) {
	kind := record.FirstOf(field.Get("type"), field.Get("valueType"), field.Get("kind")).String()
	v := record.FirstOf(field.Get("value"+kind), field.Get("value"), field.Get("values"), field.Get("properties"))
	own := confidenceOf(field.Get("confidence"))
	if own != noConfidence {
		confidence = own
	}
	written := record.FirstOf(field.Get("content"), field.Get("text")).Scalar()
	normalized := v.Scalar()
	switch strings.ToLower(strings.ReplaceAll(kind, "_", "")) {
	case "array", "list":
		into.MakeList()
		for _, item := range v.Items() {
			r.azureField(item, into.NewRow(), path, confidence)
		}
		return
	case "object", "dictionary":
		r.azureFields(v, into, path, confidence)
		return
	case "json":
		addJSON(into, v, confidence)
		return
	case "selectiongroup":
		for _, item := range v.Items() {
			r.addOnce(into, item.Scalar(), confidence)
		}
		return
	case "currency":
		// A symbol such as "kr" stands for several currencies, so only the code says what the service answered.
		unit := record.FirstOf(v.Get("currencyCode"), v.Get("code"), v.Get("currencySymbol"), v.Get("symbol"))
		normalized = reading.Amount(v.Get("amount").Text(), unit.String())
	case "selectionmark", "signature":
		if !normalized.Blank() {
			written = normalized
			normalized = record.BoolScalar(v.String() == "selected" || v.String() == "signed")
		}
	case "string":
		if !normalized.Blank() {
			written = normalized
		}
	case "phonenumber":
		if !written.Blank() {
			normalized = written
		}
	}
	r.addOnce(into, r.choose(path, normalized, written), confidence)
}
