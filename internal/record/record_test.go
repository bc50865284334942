package record

import (
	"bytes"
	"encoding/hex"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func tree(t *testing.T, text string) Tree {
	t.Helper()
	packed, err := FromJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return packed
}

func TestTreeKeepsOrderAndSpelling(t *testing.T) {
	var keys []string
	for i := range 300 {
		keys = append(keys, `"`+strings.Repeat("k", i)+`":"`+strings.Repeat("v", i)+`","n`+strings.Repeat("k", i)+`":1`+strings.Repeat("0", i))
	}
	for _, text := range []string{`null`, `1.50`, `{"b":[1e3,-0,true,false,null,{}],"a":"é\"\n","b":[]}`, "{" + strings.Join(keys, ",") + "}"} {
		if got := string(tree(t, text).JSON()); got != text {
			t.Errorf("got %s, want %s", got, text)
		}
	}
	for _, text := range []string{``, `{"a":}`, `[1,]`, `{} {}`, `{} [`, `01`, `1.`, `nul`} {
		if _, err := FromJSON([]byte(text)); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}

func everything(t *testing.T) Record {
	return Record{
		Values: tree(t, `{"a":1}`), Extra: tree(t, `{"b":"x"}`), Confidence: tree(t, `{"a":0}`), Tags: []string{"t", ""}, Annotation: Partial,
		Text: "T", URI: "U", Error: "E", LatencyMs: new(0.0), InputTokens: 1, OutputTokens: 300,
	}
}

func TestUnpackGivesWhatWasPacked(t *testing.T) {
	got := Record{ID: "kept"}
	for _, want := range []Record{everything(t), {}, {Tags: []string{}, Annotation: None}, {LatencyMs: new(1.5), Annotation: Full}, {Given: ValuesBare}, {Given: ValuesLeftOut}} {
		want.ID = "kept"
		packed := want.Pack(nil)
		if err := got.Unpack(packed); err != nil || !cmp.Equal(want, got) {
			t.Errorf("%v\n%s", err, cmp.Diff(want, got))
		}
		for size := range packed {
			if new(Record).Unpack(packed[:size]) == nil {
				t.Errorf("the first %d bytes of %x are accepted", size, packed)
			}
		}
	}
}

// Stores hold these bytes and hashes, so they must never change.
func TestStoredFormats(t *testing.T) {
	r := everything(t)
	const packed, hash = "01fe0f0e0c00000003030000000041310161020174000e0c00000003030000000041300161000e0c0000000303000000008178016201540155014501ac02", uint64(0x5d237b2fb018d651)
	if got := hex.EncodeToString(r.Pack(nil)); got != packed {
		t.Errorf("packed as %s", got)
	}
	if got := tree(t, `{"a":[1,"x",true]}`).Hash(); got != hash {
		t.Errorf("hashed as %#x", got)
	}
}

func TestHash(t *testing.T) {
	classes := [][]string{
		{`{}`, `null`, `{"a":null,"b":" ","c":[],"d":{"e":[{}]}}`},
		{`{"a":1,"b":2}`, `{"b":2,"c":"","a":1}`},
		{`{"a":2,"b":1}`},
		{`{"a":"1","b":2}`},
		{`{"a":0}`}, {`{"a":false}`}, {`{"b":0}`}, {`{"a":{"b":0}}`}, {`{"b":{"a":0}}`},
		{`{"a":[1,2]}`, `{"a":[2,null,1]}`},
		{`{"a":{"anyOf":[1,2]}}`, `{"a":{"anyOf":[2,1]}}`},
		{`{"a":{"anyOf":[1,2,null]}}`, `{"a":{"anyOf":["",2,1]}}`},
		{`{"a":[1,2,2]}`}, {`{"a":[1,1,2]}`},
		{`[{"a":1,"b":2},{"a":3,"b":4}]`, `[{"b":4,"a":3},{},{"a":1,"b":2}]`},
		{`[{"a":1,"b":4},{"a":3,"b":2}]`},
	}
	seen := map[uint64]string{}
	for _, class := range classes {
		hash := tree(t, class[0]).Hash()
		if other, taken := seen[hash]; taken {
			t.Errorf("%s hashes as %s does", class[0], other)
		}
		seen[hash] = class[0]
		for _, text := range class {
			if tree(t, text).Hash() != hash {
				t.Errorf("%s does not hash as %s does", text, class[0])
			}
		}
	}
}

func TestOverlay(t *testing.T) {
	const below = `{"a":1,"b":{"c":2}}`
	for above, want := range map[string]string{
		`{"a":1}`:             below,
		`{"d":4,"a":null}`:    `{"a":null,"b":{"c":2},"d":4}`,
		`{"b":3,"d":4,"a":1}`: `{"b":3,"d":4,"a":1}`,
	} {
		if got := Overlay(tree(t, below), tree(t, above)); !bytes.Equal(got, tree(t, want)) {
			t.Errorf("%s gives %s, want %s", above, got.JSON(), want)
		}
	}
}

func TestViewAt(t *testing.T) {
	v := tree(t, `{"a_b":[{"c":1},{"c":2},{"c":3}],"AB":{"0":4}}`).View()
	for path, want := range map[string]string{"a_b[0].c": "1", "aB.1.C": "2", "a_b[-1].c": "3", "AB.0": "4", "a_b[-4].c": "", "a_b.c": ""} {
		if got := v.At(path).String(); got != want {
			t.Errorf("%s gives %q, want %q", path, got, want)
		}
	}
}
