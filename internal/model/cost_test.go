package model

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/value"
)

func TestUsageIsReadAsProvidersGiveIt(t *testing.T) {
	for given, want := range map[string]string{
		`{"cost": 0}`: "0 0 0", `{"Cost": "$0.02"}`: "0.02 0 0", `{"cost": null}`: "-1 0 0", `{"cost": -3}`: "-1 0 0", `{"cost": "free"}`: "-1 0 0",
		`{"usage": {"prompt_tokens": 10, "completion_tokens": 2, "cost": 0.5}}`:                                "0.5 10 2",
		`{"meta": {"usage": {"input_tokens": 10, "cache_read_input_tokens": 5, "output_tokens": 2}}}`:          "-1 15 2",
		`{"usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 2, "thoughtsTokenCount": 30}}`:     "-1 10 32",
		`{"usage": {"input_tokens": 10, "input_tokens_details": {"cached_tokens": 5}, "output_tokens": null}}`: "-1 10 0",
	} {
		extra, err := record.FromJSON([]byte(given))
		u := UsageOf(&record.Record{Extra: extra}, new(value.Scratch))
		if got := fmt.Sprint(*cmp.Or(u.Cost, new(-1.0)), u.InputTokens, u.OutputTokens); err != nil || got != want {
			t.Errorf("%s: %s, %v, want %s", given, got, err, want)
		}
	}
}
