package extractor_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/extractor/extractortest"
	"github.com/fieldscore/fieldscore/internal/fault"
)

func geminiQuota(retryDelay string) http.HandlerFunc {
	return extractortest.Raw(429, `[{"error": {"code": 429, "message": "You exceeded your current quota.", "status": "RESOURCE_EXHAUSTED", "details": [
		{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": "GenerateRequestsPerMinutePerProjectPerModel"}]},
		{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "`+retryDelay+`"}]}}]`)
}

func TestRateLimitsAreWaitedOutWithoutRetries(t *testing.T) {
	for name, limit := range map[string]http.HandlerFunc{
		"OpenAI":                   extractortest.Error(429, "rate_limit_exceeded", "Rate limit reached.", "Retry-After-Ms", "1"),
		"no wait named":            extractortest.Raw(429, "Too Many Requests"),
		"Gemini":                   geminiQuota("0.002s"),
		"Anthropic":                extractortest.Raw(529, `{"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}`),
		"OpenRouter, in the body":  extractortest.Raw(200, `{"error":{"code":429}}`),
		"OpenRouter, for a budget": extractortest.Error(402, "", "In-flight budget exhausted.", "Retry-After", "0.001"),
		"OpenRouter, no provider":  extractortest.Error(503, "", "No provider.", "Retry-After", "0.001"),
		"a code in words":          extractortest.Error(200, "rate_limit_exceeded", "Slow down."),
	} {
		for _, kind := range kinds {
			t.Run(name+" to "+kind, func(t *testing.T) {
				t.Parallel()
				model, docs := extractortest.Start(t), invoices(30)
				for _, doc := range docs {
					model.Script(doc.ID, append(slices.Repeat([]http.HandlerFunc{limit}, 3), nil)...)
				}
				config := model.Config("m", kind)
				config.Retries = new(0)
				for id, got := range mustRun(t, config, docs) {
					if got.Error != "" || model.Answers(id) != 1 {
						t.Errorf("%s: error %q, %d answers", id, got.Error, model.Answers(id))
					}
				}
			})
		}
	}
}

func TestALimitThatDoesNotLiftStopsTheRun(t *testing.T) {
	for delay, cause := range map[string]string{"0.001s": "still limited after 50ms", "52758s": "told to wait 14h39m18s"} {
		model := extractortest.Start(t)
		model.Script("d0", geminiQuota(delay))
		config := model.Config("m", extractor.KindOpenAI)
		config.MaxWait = 50 * time.Millisecond
		got, err := run(t, config, invoices(1))
		wantError(t, err, fault.Unavailable, cause+", so resume the run later: HTTP 429 Too Many Requests: You exceeded your current quota.")
		if len(got) != 0 {
			t.Errorf("%d documents were emitted", len(got))
		}
	}
}
