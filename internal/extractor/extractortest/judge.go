package extractortest

import (
	"encoding/json"
	"slices"
	"strings"
)

// Pairs is the id under which the calls of a judge are counted and scripted.
const Pairs = "pairs"

// judge answers a list of pairs, and returns nil for any other text. It takes values for the same if they start with one word.
func judge(text string) map[string]any {
	var pairs []struct {
		ID, Given string
		Expected  []string
	}
	if json.Unmarshal([]byte(text), &pairs) != nil {
		return nil
	}
	start := func(value string) string {
		word, _, _ := strings.Cut(value, " ")
		return strings.ToLower(word)
	}
	verdicts := []any{}
	for _, pair := range pairs {
		same := slices.ContainsFunc(pair.Expected, func(expected string) bool { return start(expected) == start(pair.Given) })
		reason := map[bool]string{true: "One name.", false: "The names differ."}[same]
		verdicts = append(verdicts, map[string]any{"id": []string{pair.ID}, "reason": []string{reason}, "same": []bool{same}})
	}
	return map[string]any{"verdicts": verdicts}
}
