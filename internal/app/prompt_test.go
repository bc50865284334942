package app_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fieldscore/fieldscore/internal/extractor"
)

type preview struct {
	Calls              int
	DocumentID, Prompt string
	Request            any
	FindsPDFForm       bool
}

func (l *loop) preview(arguments string) preview {
	l.t.Helper()
	var data struct{ ExtractNode struct{ PreviewRun preview } }
	l.Query(l.t, `{ extractNode(name: "bills") { previewRun(`+arguments+`) { calls documentId prompt request findsPdfForm } } }`, nil, &data)
	return data.ExtractNode.PreviewRun
}

func TestAPreviewIsWhatARunSends(t *testing.T) {
	for _, kind := range []string{extractor.KindOpenAI, extractor.KindHTTP} {
		t.Run(kind, func(t *testing.T) {
			l := startLoop(t, kind)
			l.edit(`{instructions: "Mind {{keys}}."}`)
			l.mutate(`setModelConfiguration(node: "bills", model: {prompt: "Read {\"a\": {\"b\": 1}}.\r\n{{ instructions }}\n{{keys}}"}) { name }`, `{"name": "bills"}`)
			p := l.preview(`options: {tags: ["scan"]}`)
			if p.Calls != 5 || p.DocumentID != "d15" || !strings.HasPrefix(p.Prompt, "Read {\"a\": {\"b\": 1}}.\nMind {{keys}}.\n- \"total\"") || l.model.TotalCalls() != 0 {
				t.Errorf("got %+v, with %d calls", p, l.model.TotalCalls())
			}
			l.expect(`versions { totalCount }`, `{"versions": {"totalCount": 0}}`)
			l.mutate(`startRun(node: "bills", options: {ids: ["d15"]}) { number }`, `{"number": 1}`)
			l.awaitStatus(1, "COMPLETED")
			var sent any
			if err := json.Unmarshal(l.model.Request("d15"), &sent); err != nil || l.model.TotalCalls() != 1 {
				t.Fatal(err, l.model.TotalCalls())
			}
			if diff := cmp.Diff(sent, p.Request); diff != "" {
				t.Error(diff)
			}

			l.attachPDF("scan", []byte(strings.Repeat("%PDF", 512)))
			p = l.preview(`id: "scan"`)
			if text, _ := json.Marshal(p.Request); !strings.Contains(string(text), "(2.0 KiB)") || p.Calls != 21 || p.FindsPDFForm != (kind == extractor.KindOpenAI) {
				t.Errorf("got %+v", p)
			}
		})
	}
}

func TestATemplateIsPartOfTheVersion(t *testing.T) {
	l := startLoop(t, extractor.KindOpenAI)
	first := l.score()
	usual := l.preview(`id: "d0"`).Prompt
	l.refused(`setModelConfiguration(node: "bills", model: {prompt: "Read {{document}}"}) { name }`, "BAD_INPUT", "can have only {{instructions}} and {{keys}}")
	l.mutate(`setModelConfiguration(node: "bills", model: {prompt: "Read it."}) { unevaluatedChanges { description after } }`,
		`{"unevaluatedChanges": [{"description": "Changed the prompt template", "after": "Read it."}]}`)
	if second := l.score(); second == first {
		t.Error("the template made no version")
	}
	l.mutate(`revertToVersion(node: "bills", number: 1) { definition { model { ownPrompt } } }`, `{"definition": {"model": {"ownPrompt": false}}}`)
	l.Query(t, `mutation($prompt: String) { setModelConfiguration(node: "bills", model: {prompt: $prompt}) { name } }`, map[string]any{"prompt": extractor.DefaultPrompt + "\n"}, nil)
	if l.score() != first || l.preview(`id: "d0"`).Prompt != usual {
		t.Error("the default, saved as it is, is another template")
	}
}
