package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// WithFile fills what c leaves unset from a config file. An empty path is no file.
func (c Server) WithFile(path string) (Server, error) {
	if path == "" {
		return c, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return c, fault.Wrap(err, fault.BadInput, "cannot read the config file %s: %v", path, errors.Unwrap(err))
	}
	text, _, _ = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), text)
	file, err := decode(text)
	if err != nil {
		return c, fault.New(fault.BadInput, "%s: %s", path, describe(text, err))
	}
	if file.Data != "" && !filepath.IsAbs(file.Data) {
		file.Data = filepath.Join(filepath.Dir(path), file.Data)
	}
	fill(reflect.ValueOf(&c).Elem(), reflect.ValueOf(file), c.Given)
	return c, nil
}

func decode(text []byte) (Server, error) {
	var file Server
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&file); !errors.Is(err, io.EOF) {
		return file, err
	}
	return file, nil
}

// fill copies each setting of from that into leaves at zero, unless that zero is a false or a 0 that was given.
// An empty text is never taken as given, since an unset shell variable makes one.
func fill(into, from reflect.Value, given []string) {
	for field, value := range into.Fields() {
		zeroIsGiven := value.Kind() != reflect.String && slices.Contains(given, field.Tag.Get("yaml"))
		switch other := from.FieldByIndex(field.Index); {
		case value.Kind() == reflect.Struct:
			fill(value, other, given)
		case value.IsZero() && !zeroIsGiven:
			value.Set(other)
		}
	}
}

// UnmarshalYAML reads a size from the config file.
func (s *Size) UnmarshalYAML(node *yaml.Node) error {
	if s.Set(node.Value) != nil {
		return &yaml.TypeError{Errors: []string{fmt.Sprintf("line %d: cannot unmarshal a value into Size", node.Line)}}
	}
	return nil
}

// The forms of the library's messages.
var (
	unknownKey   = regexp.MustCompile(`^(line \d+): field ([A-Za-z_-]+) not found`)
	repeatedKey  = regexp.MustCompile(`^(line \d+): mapping key .* already defined at (line \d+)$`)
	wrongValue   = regexp.MustCompile(`(?s)^(line \d+): cannot unmarshal .* into (\S+)$`)
	syntaxPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)
	quotedText   = regexp.MustCompile("(?s) (`.*`|'[^']{2,}')")
)

var expectedValues = map[string]string{
	"bool": "true or false", "int": "a whole number", "int64": "a whole number", "string": "one text", "extractor.PDFForm": "one text",
	"time.Duration": "a time such as 90s", "Size": "a size such as 64MiB",
	"[]string": "a list", "[]extractor.Config": "a list",
}

// describe rewords an error of the library, which quotes the file, and so perhaps a password.
func describe(text []byte, err error) string {
	mistakes, ok := errors.AsType[*yaml.TypeError](err)
	if !ok {
		return fmt.Sprintf("line %d: %s", lineOf(text, err), describeSyntax(err))
	}
	first := mistakes.Errors[0]
	if m := unknownKey.FindStringSubmatch(first); m != nil {
		return fmt.Sprintf("%s: unknown key %q", m[1], m[2])
	}
	if m := repeatedKey.FindStringSubmatch(first); m != nil {
		return fmt.Sprintf("%s: the key is already at %s", m[1], m[2])
	}
	if m := wrongValue.FindStringSubmatch(first); m != nil {
		return fmt.Sprintf("%s: expected %s", m[1], cmp.Or(expectedValues[m[2]], "keys with values, with a space after each colon"))
	}
	line, _, _ := strings.Cut(first, ":")
	return line + ": unknown key"
}

// lineOf finds the line with which a syntax error appears. The library often gives another, or none.
func lineOf(text []byte, err error) int {
	var number, end int
	for line := range bytes.Lines(text) {
		number++
		end += len(line)
		if _, early := decode(text[:end]); early != nil && early.Error() == err.Error() {
			break
		}
	}
	return number
}

func describeSyntax(err error) string {
	message := syntaxPrefix.ReplaceAllString(err.Error(), "")
	switch {
	case strings.HasPrefix(message, "unknown anchor"):
		return "a value starts with *, and so needs quotes around it"
	case strings.HasPrefix(message, "invalid map key"):
		return "a key is a list or has keys itself"
	}
	return quotedText.ReplaceAllString(message, "")
}
