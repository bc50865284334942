package input

import (
	"bytes"
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// fuzzOptions turns the bits of a byte into options.
func fuzzOptions(bits byte) Options {
	opts := Options{Role: Role(bits & 1)}
	if bits&2 != 0 {
		opts.Taxonomy = invoices
	}
	if bits&4 != 0 {
		opts.ValuesAt = "data"
	}
	if bits&8 != 0 {
		opts.IDKey = "doc"
	}
	return opts
}

func checkRefusal(t *testing.T, err error) {
	if code := fault.From(err).Code; code != fault.BadInput && code != fault.LimitExceeded || !utf8.ValidString(err.Error()) {
		t.Fatalf("%s: %q", code, err)
	}
}

// FuzzRecord checks that only valid JSON is accepted, and that what is accepted prints as JSON that reads the same.
func FuzzRecord(f *testing.F) {
	for bits, seed := range []string{
		`{"id":"a","values":{"n":-1.5e3,"t":[{"x":null},true]},"tags":["\u00e9"],"annotation":"none","text":"t","other":{}}`,
		`{"id":1,"x":{"value":[1],"confidence":0.5},"confidence":{"x":1},"latencyMs":3,"error":{"a":1},"inputTokens":1}`,
		labels, `{"total":{"value":1,"confidence":null,"page":1},"items":[{"qty":2}]}`, expense,
		"{\"data\":\"```json\\n[{}]```\"}", entitiesFromPython, `{"id":2,"data":` + azureResult + "}", `{"doc":"a","id":"b","uri":"u"}`,
	} {
		f.Add([]byte(seed), byte(bits))
	}
	f.Fuzz(func(t *testing.T, data []byte, bits byte) {
		opts := fuzzOptions(bits)
		r, err := ParseRecord(data, opts)
		if err != nil {
			checkRefusal(t, err)
			return
		}
		line := r.AppendJSON(nil)
		if !json.Valid(bytes.TrimPrefix(data, []byte(byteOrderMark))) || !json.Valid(line) || !utf8.Valid(line) {
			t.Fatalf("%q is accepted, and printed as %q", data, line)
		}
		again, err := ParseRecord(line, Options{Role: opts.Role, Taxonomy: opts.Taxonomy, Limits: Limits{MaxDepth: 2 * DefaultMaxDepth}})
		if err != nil || again.ID != r.ID || !bytes.Equal(again.Pack(nil), r.Pack(nil)) {
			t.Fatalf("%s reads back as %+v: %v", line, again, err)
		}
	})
}

// FuzzFile checks that any text, above all a table, gives a user's error or records that read back the same.
func FuzzFile(f *testing.F) {
	for bits, seed := range []string{
		wide, "id;field;row;value;confidence\na;t.x;1;1,234;0,5\n;t.y;2.1;\"1,5\"\n", "Title\r\n\r\nid\titems.qty\titems.parts.code\r\na\t1\t5\" x\r\nTotal\t1\r\n",
		"id,total,values.x,confidence.x,t[0].y[],tags\na,\"[{}]\",1,1,2,p\n", "[\n" + `{"id":1,"data":[]},{"id":2}]`, "id,data\na,{}\n", two,
	} {
		f.Add(seed, byte(bits))
	}
	f.Fuzz(func(t *testing.T, content string, bits byte) {
		opts := fuzzOptions(bits)
		spool, err := upload(t, "-", content, opts)
		if err != nil {
			checkRefusal(t, err)
			return
		}
		checkReadsBack(t, spool, opts)
	})
}
