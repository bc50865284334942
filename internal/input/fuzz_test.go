package input

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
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
	if bits&16 != 0 {
		opts.Map = map[string]string{"a.value": "a", "t.x": "items.qty", "n": "g.n", "g.h.i": "total"}
	}
	if bits&32 != 0 {
		opts.KeysAsRows = []string{"t", "."}
	}
	return opts
}

// reshapes reports whether options can give values any shape, also that of a confidence leaf or a service's output,
// which would then be read as that.
func reshapes(opts Options) bool { return opts.Map != nil || opts.KeysAsRows != nil }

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
		`{"a":{"value":1,"b":2},"t":[{"x":{"anyOf":[1,null]}}],"g":{"h":{"i":1}},"confidence":{"t":"high","a":90}}`,
		understood, labelledWords, form, queriesAndForm, identity, automated, task, `[` + firstPage + "," + lastPage + `]`,
	} {
		f.Add([]byte(seed), byte(bits))
		f.Add([]byte(seed), byte(1+16*(bits%4)))
	}
	f.Fuzz(func(t *testing.T, data []byte, bits byte) {
		opts := fuzzOptions(bits)
		r, err := ParseRecord(data, opts)
		if err != nil {
			checkRefusal(t, err)
			return
		}
		line := r.AppendJSON(nil)
		if !json.Valid(bytes.TrimPrefix(data, []byte(reading.ByteOrderMark))) || !json.Valid(line) || !utf8.Valid(line) {
			t.Fatalf("%q is accepted, and printed as %q", data, line)
		}
		if reshapes(opts) {
			return
		}
		again, err := ParseRecord(line, Options{Role: opts.Role, Taxonomy: opts.Taxonomy, Limits: Limits{MaxDepth: 2 * DefaultMaxDepth}})
		if err == nil {
			// A stored record always states its values.
			r.Given = again.Given
			r.Annotation = cmp.Or(r.Annotation, again.Annotation)
		}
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
		"id,x,y,v.anyOf\na,1,\"[{'k': None}]\",['p' 'q']\na,2,\"[1, 2]\",\n,3\n", `{"id":"a",` + firstPage[1:] + "\n" + `{"id":"a",` + lastPage[1:],
	} {
		f.Add(seed, byte(bits))
		f.Add(seed, byte(16*(bits%4)))
	}
	f.Fuzz(func(t *testing.T, content string, bits byte) {
		opts := fuzzOptions(bits)
		spool, err := upload(t, "-", content, opts)
		if err != nil {
			checkRefusal(t, err)
			return
		}
		if !reshapes(opts) {
			checkReadsBack(t, spool, opts)
		} else if lines := printed(spool); !json.Valid([]byte("[" + strings.Join(lines, ",") + "]")) {
			t.Fatalf("%q is printed as %q", content, lines)
		}
	})
}

// FuzzAnswer checks that any text gives an object or a user's error, and that an answer after reasoning is found.
func FuzzAnswer(f *testing.F) {
	for answer := range answers {
		f.Add(answer)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tree, err := ParseAnswer(text)
		if err != nil {
			checkRefusal(t, err)
		} else if tree.Root().Kind() != record.Object || !json.Valid(tree.JSON()) || !utf8.Valid(tree.JSON()) {
			t.Fatalf("%q gives %q", text, tree.JSON())
		}
		if !utf8.ValidString(text) || strings.ContainsAny(text, "<[◁") {
			return
		}
		tree, err = ParseAnswer("<think>" + text + `</think>{"x": 1}`)
		if err != nil || string(tree.JSON()) != `{"x":1}` {
			t.Fatalf("after the reasoning %q: %s, %v", text, tree.JSON(), err)
		}
	})
}

// FuzzParquet checks that any bytes between Parquet's marks give a user's error or records that read back the same.
func FuzzParquet(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/pandas.parquet")))
	f.Add([]byte(parquetOf(parquetInvoices, parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.DeltaByteArray), parquet.DataPageVersion(1))))
	for _, codec := range parquetCodecs {
		f.Add([]byte(parquetOf(parquetInvoices, parquet.Compression(codec))))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		opts := Options{Limits: Limits{MaxDocumentBytes: 1 << 20, MaxUploadBytes: 4 << 20}}
		spool, err := upload(t, "t.parquet", string(content), opts)
		if err != nil {
			checkRefusal(t, err)
			return
		}
		checkReadsBack(t, spool, opts)
	})
}
