package taxonomy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// maxVisits bounds the work on a small file whose anchors or references multiply.
const maxVisits = 2_000_000

// Parse reads a taxonomy in our YAML or JSON form, a JSON Schema or a UiPath IXP taxonomy. name is the file's, for
// messages. The result is valid but for the limit on fields, and has ids only where the file gives them.
func Parse(name string, data []byte) (*Taxonomy, error) {
	if name == "" {
		name = "the taxonomy"
	}
	r := &reader{name: name, lines: map[any]int{}, pairs: map[*yaml.Node][]pair{}}
	t := r.taxonomy(r.document(data))
	if r.err != nil {
		return nil, r.err
	}
	if culprit, err := t.validate(maxMembers); err != nil {
		r.failAt(r.lines[culprit], fault.From(err).Code, "%v", err)
		return nil, r.err
	}
	return t, nil
}

// reader walks a parsed file. It keeps the first error, after which its methods return nothing.
type reader struct {
	name   string
	err    error
	lines  map[any]int // of each *Field and *Group, and of the defaults
	pairs  map[*yaml.Node][]pair
	visits int
	depth  int
}

type pair struct {
	key   string
	at    *yaml.Node
	value *yaml.Node
}

func (r *reader) taxonomy(root *yaml.Node) *Taxonomy {
	if root == nil {
		r.fail(nil, `the file is empty; a taxonomy lists "fields" and "groups"`)
		return nil
	}
	if root.Kind != yaml.MappingNode {
		r.fail(root, `expected a taxonomy with "fields" and "groups", a JSON Schema or a UiPath IXP taxonomy, but found %s`, describe(root))
		return nil
	}
	var t *Taxonomy
	if ixp := r.unwrap(root, r.isIXP, "Data", "dataset", "taxonomy"); ixp != nil {
		t = r.ixp(ixp)
	} else if schema := r.unwrap(root, r.isSchema, schemaWrappers...); schema != nil {
		t = r.jsonSchema(schema)
	} else {
		t = r.native(root)
	}
	if len(t.Fields)+len(t.Groups) == 0 && r.get(root, "fields") == nil {
		r.fail(nil, "the file describes no fields")
	}
	return t
}

// unwrap returns n if it passes the test, else what does within the keys that other tools wrap it in, else nil.
func (r *reader) unwrap(n *yaml.Node, test func(*yaml.Node) bool, wrappers ...string) *yaml.Node {
	const deepest = 4
	for depth := 0; n != nil && depth < deepest; depth++ {
		if test(n) {
			return n
		}
		var inner *yaml.Node
		for _, key := range wrappers {
			if inner == nil {
				inner = r.get(n, key)
			}
		}
		n = inner
	}
	return nil
}

func (r *reader) document(data []byte) *yaml.Node {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		r.fail(nil, "the file is not valid UTF-8 text; save it as UTF-8")
		return nil
	}
	// JSON has escapes that YAML lacks, and clearer errors of its own.
	if start := bytes.TrimSpace(data); bytes.HasPrefix(start, []byte("{")) &&
		(strings.EqualFold(path.Ext(r.name), ".json") || jsontext.Value(data).IsValid()) {
		return r.jsonDocument(data)
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); r.err == nil; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			line, problem := findSyntaxError(data, err)
			r.failAt(line, fault.BadInput, "not valid YAML: %s%s", problem, yamlHint(data))
		} else if n := plain(document.Content[0]); n != nil && root != nil {
			r.fail(n, "a second YAML document starts here, and a taxonomy is one")
		} else if n != nil {
			root = n
		}
	}
	return root
}

// jsonDocument reads JSON into the nodes that YAML is read into.
func (r *reader) jsonDocument(data []byte) *yaml.Node {
	decoder := jsontext.NewDecoder(bytes.NewReader(data))
	line, counted := 1, 0
	lineAt := func(offset int64) int {
		end := min(max(int(offset), counted), len(data))
		line, counted = line+bytes.Count(data[counted:end], []byte("\n")), end
		return line
	}
	open := []*yaml.Node{{}}
	for {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return open[0].Content[0]
		}
		if err != nil {
			offset := decoder.InputOffset()
			if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
				offset, err = syntax.ByteOffset, syntax.Err
			}
			r.failAt(lineAt(offset), fault.BadInput, "not valid JSON: %v", err)
			return nil
		}
		n := &yaml.Node{Kind: yaml.ScalarNode, Value: token.String(), Line: lineAt(decoder.InputOffset())}
		parent := open[len(open)-1]
		switch token.Kind() {
		case '}', ']':
			open = open[:len(open)-1]
			continue
		case '{':
			n.Kind, n.Value, open = yaml.MappingNode, "", append(open, n)
		case '[':
			n.Kind, n.Value, open = yaml.SequenceNode, "", append(open, n)
		case '"':
			n.Tag = "!!str"
		}
		if parent.Content = append(parent.Content, n); len(open[0].Content) > 1 {
			r.fail(n, "a second JSON value starts here, and a taxonomy is one; is this a file of documents?")
			return nil
		}
	}
}

func (r *reader) fail(at *yaml.Node, format string, args ...any) {
	line := 0
	if at != nil {
		line = at.Line
	}
	r.failAt(line, fault.BadInput, format, args...)
}

func (r *reader) failAt(line int, code fault.Code, format string, args ...any) {
	if r.err != nil {
		return
	}
	place := r.name
	if line > 0 {
		place = fmt.Sprintf("%s, line %d", r.name, line)
	}
	r.err = fault.New(code, "%s: %s", place, fmt.Sprintf(format, args...))
}

// spend counts work, and reports whether reading may go on.
func (r *reader) spend(visits int) bool {
	if r.visits += visits; r.visits > maxVisits || len(r.lines) > maxMembers {
		r.failAt(0, fault.LimitExceeded, "with its references written out, it is too large: %v", errTooManyMembers())
	}
	return r.err == nil
}

// enter guards a recursion; where it returns true, leave must follow.
func (r *reader) enter(n *yaml.Node) bool {
	const deepest = 4 * maxPathSteps
	if r.depth >= deepest {
		r.failAt(n.Line, fault.LimitExceeded, "this contains itself, or nests more than %d deep", maxPathSteps)
	}
	if !r.spend(1) {
		return false
	}
	r.depth++
	return true
}

func (r *reader) leave() { r.depth-- }

// plain follows an alias, and returns nil for null.
func plain(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if n == nil || (n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null") {
		return nil
	}
	return n
}

func describe(n *yaml.Node) string {
	switch {
	case n == nil:
		return "nothing"
	case n.Kind == yaml.MappingNode:
		return "keys with values"
	case n.Kind == yaml.SequenceNode:
		return "a list"
	}
	return fmt.Sprintf("%.60q", n.Value)
}

// members returns a mapping's pairs, with those that YAML's "<<" merges in. Anything else has none.
func (r *reader) members(n *yaml.Node) []pair {
	if n == nil || n.Kind != yaml.MappingNode || !r.enter(n) {
		return nil
	}
	defer r.leave()
	pairs, done := r.pairs[n]
	if done {
		return pairs
	}
	var merged []pair
	seen := map[string]bool{}
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, value := n.Content[i], plain(n.Content[i+1])
		if key.Tag == "!!merge" {
			for _, source := range r.items(value) {
				merged = append(merged, r.members(source)...)
			}
			continue
		}
		if seen[key.Value] {
			r.fail(key, "the key %q appears twice", key.Value)
		}
		pairs, seen[key.Value] = append(pairs, pair{key.Value, key, value}), true
	}
	for _, p := range merged {
		if r.spend(1) && !seen[p.key] {
			pairs, seen[p.key] = append(pairs, p), true
		}
	}
	r.pairs[n] = pairs
	return pairs
}

// get returns the value of a key, or nil.
func (r *reader) get(n *yaml.Node, key string) *yaml.Node {
	for _, p := range r.members(n) {
		if p.key == key {
			return p.value
		}
	}
	return nil
}

// items returns a list's elements other than null. Anything else stands for a list of itself.
func (r *reader) items(n *yaml.Node) []*yaml.Node {
	if n == nil || !r.spend(len(n.Content)) {
		return nil
	}
	if n.Kind != yaml.SequenceNode {
		return []*yaml.Node{n}
	}
	var items []*yaml.Node
	for _, item := range n.Content {
		if item = plain(item); item != nil {
			items = append(items, item)
		}
	}
	return items
}

// text returns a scalar as it was written, so that 007 and no stay what they are.
func (r *reader) text(n *yaml.Node) string {
	if n == nil {
		return ""
	}
	if n.Kind != yaml.ScalarNode {
		r.fail(n, "expected text, but found %s", describe(n))
	}
	const bytesPerVisit = 32
	r.spend(len(n.Value) / bytesPerVisit)
	return n.Value
}

func (r *reader) texts(n *yaml.Node) []string {
	var texts []string
	for _, item := range r.items(n) {
		texts = append(texts, r.text(item))
	}
	return texts
}
