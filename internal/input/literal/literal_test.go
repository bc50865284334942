package literal

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

// literals has the JSON of each text, or "" if it is no literal.
var literals = map[string]string{
	`['a', "b'c", 'd\'e\n\xa0\u20ac\U0001f600', u'f',]`:        `["a","b'c","d'e\n` + "\u00a0€😀" + `","f"]`,
	`["\ud83d\ude00", "\/"]`:                                   `["😀","/"]`,
	`{'a': {1: None, True: (1,), 2.5: ()}, 'b': {'x', 'y'}}`:   `{"a":{"1":null,"true":[1],"2.5":[]},"b":["x","y"]}`,
	`[nan, NaN, <NA>, NaT, null, False, -1e-07]`:               `[null,null,null,null,null,false,-1e-07]`,
	"[{'a': 1}\n {'a': 2}]":                                    `[{"a":1},{"a":2}]`,
	`[ 1.   2.5  1.e+16]`:                                      `[1,2.5,1e+16]`,
	`{'a': array(['x', None], dtype=object)}`:                  `{"a":["x",null]}`,
	`{'a': array(['x'], dtype='<U1')}`:                         `{"a":["x"]}`,
	`[np.float64(1.5), np.str_('x'), np.True_]`:                `[1.5,"x",true]`,
	`[Decimal('1.250'), Decimal('NaN')]`:                       `[1.250,"NaN"]`,
	`[datetime.date(2024, 3, 5), Timestamp('2024', tz='UTC')]`: `["2024-03-05","2024"]`,
	`[datetime.datetime(2024, 3, 5, 10, 30)]`:                  `["2024-03-05T10:30:00"]`,

	`'a'`: "", `('a')`: "", `['a'`: "", `['a''b']`: "", `[1] x`: "", `[007]`: "", `[a]`: "", `[1 ... 9]`: "", `[,]`: "",
	`{'a': 1 'b': 2}`: "", `{[1]: 2}`: "", `{'a'`: "", `[open('x')]`: "", `['\q']`: "", `[datetime.date(2024)]`: "",
}

func TestParse(t *testing.T) {
	for text, want := range literals {
		got, ok := Parse([]byte(text))
		if string(got.JSON) != want || ok != (want != "") {
			t.Errorf("%s gives %s, want %s", text, got.JSON, want)
		}
	}
	if _, ok := Parse([]byte(strings.Repeat("[", 1<<20))); ok {
		t.Error("a million brackets are a literal")
	}
}

func TestOnlyNumbers(t *testing.T) {
	for text, want := range map[string]bool{`[1]`: true, `(1, 2)`: true, `[]`: false, `[1, None]`: false, `{1: 2}`: false, `[np.int64(1)]`: false} {
		if got, _ := Parse([]byte(text)); got.OnlyNumbers != want {
			t.Errorf("%s: got %v", text, got.OnlyNumbers)
		}
	}
}

// FuzzParse checks that the result is valid JSON, and that JSON keeps its meaning.
func FuzzParse(f *testing.F) {
	for text := range literals {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		parsed, ok := Parse([]byte(text))
		if !ok {
			return
		}
		if !json.Valid(parsed.JSON) || !utf8.Valid(parsed.JSON) {
			t.Fatalf("%q gives %q", text, parsed.JSON)
		}
		var want, got any
		hasSurrogate := strings.Contains(strings.ToLower(text), `\ud`) // decoders differ on one that has no partner
		if json.Unmarshal([]byte(text), &want) == nil && !hasSurrogate && (json.Unmarshal(parsed.JSON, &got) != nil || !reflect.DeepEqual(want, got)) {
			t.Fatalf("%q gives %q", text, parsed.JSON)
		}
	})
}
