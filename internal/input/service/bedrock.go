package service

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/record"
)

// bedrock reads the custom output of Amazon Bedrock Data Automation. A job writes a result.json for each segment of
// a document, and a job_metadata.json that lists them. The synchronous call has the same results as JSON text.
var bedrock = &service{
	name: "Amazon Bedrock Data Automation",
	keys: []string{"inference_result", "outputSegments", "output_metadata", "errorType"},
	find: func(output record.View) []Response {
		status := output.Get("status").String()
		segments := output.Get("outputSegments")
		switch {
		case isBedrockResult(output):
			return []Response{{view: output, Part: output.Get("split_document").Exists()}}
		case isJobMetadata(output):
			return []Response{{view: output, Part: true}}
		case segments.Is(record.Array) && (output.Get("semanticModality").Exists() || segments.Item(0).Get("customOutputStatus").Exists()):
			return []Response{{view: output}}
		case (status == "ServiceError" || status == "ClientError") && output.Get("errorType").Exists():
			return []Response{{failure: strings.TrimSuffix("the job has the status "+status+": "+output.Get("errorMessage").String(), ": ")}}
		}
		return nil
	},
	read: func(r *reader, outputs []record.View, root *record.Slot) {
		results := r.bedrockResults(outputs)
		slices.SortStableFunc(results, func(a, b record.View) int { return cmp.Compare(firstPage(a), firstPage(b)) })
		for _, result := range results {
			explained := result.Get("explainability_info")
			if explained.Is(record.Array) {
				explained = explained.Item(0)
			}
			r.bedrockValue(result.Get("inference_result"), explained, root)
		}
	},
}

func isBedrockResult(v record.View) bool {
	beside := record.FirstOf(v.Get("matched_blueprint"), v.Get("explainability_info"), v.Get("document_class"), v.Get("split_document"))
	return v.Get("inference_result").Is(record.Object) && beside.Exists()
}

func isJobMetadata(v record.View) bool {
	return v.Get("job_id").Exists() && v.Get("output_metadata").Is(record.Array)
}

func firstPage(result record.View) int {
	return integerOf(result.Get("split_document", "page_indices").Item(0))
}

// bedrockResults returns the result of each segment that matched a blueprint, and makes sure that all are there, once.
func (r *reader) bedrockResults(outputs []record.View) []record.View {
	var results []record.View
	matched := 0
	for _, output := range outputs {
		if isBedrockResult(output) {
			results = append(results, output)
		}
		for _, asset := range output.Get("output_metadata").Items() {
			for _, segment := range asset.Get("segment_metadata").Items() {
				if segment.Get("custom_output_status").String() == "MATCH" {
					matched++
				}
			}
		}
		for _, segment := range output.Get("outputSegments").Items() {
			if segment.Get("customOutputStatus").String() == "NO_MATCH" {
				continue
			}
			matched++
			result := customOutput(segment)
			if result.Get("inference_result").Is(record.Object) {
				results = append(results, result)
			}
		}
	}
	switch {
	case len(results) < matched:
		r.fail(fmt.Sprintf("the response is incomplete: it has the custom output of %d of its %d segments", len(results), matched))
	case len(results) == 0:
		r.fail("the document matched no blueprint")
	}
	pages := map[string]bool{}
	for _, result := range results {
		first := result.Get("split_document", "page_indices").Item(0)
		if first.Exists() && pages[first.String()] {
			r.refuse(errTwoResponses)
		}
		pages[first.String()] = true
	}
	return results
}

func customOutput(segment record.View) record.View {
	output := segment.Get("customOutput")
	if !output.Is(record.String) {
		return output
	}
	tree, _ := record.FromJSON(output.Text()) // the caller misses one that does not parse
	return tree.View()
}

// bedrockValue adds a value. Its explanation has the same shape, with an object that has a confidence for each scalar.
func (r *reader) bedrockValue(v, explained record.View, into *record.Slot) {
	explanations := explained.Companion()
	switch v.Kind() {
	case record.Object:
		for key, member := range v.Members() {
			r.bedrockValue(member, explanations.Member(key), into.Member(string(key)))
		}
	case record.Array:
		into.MakeList()
		for _, item := range v.Items() {
			r.bedrockValue(item, explanations.NextItem(), into.NewRow())
		}
	default:
		r.addOnce(into, v.Scalar(), confidenceOf(explained.Member("confidence")))
	}
}
