package service

import (
	"bytes"
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

// reader is the state of reading one document.
type reader struct {
	Options
	Outcome
	err error

	added map[valueKey]addedValue
	// firstQualifier has the currency or label with which an amount first came.
	firstQualifier map[valueKey]string
	copied         int64 // bytes of text that the output only points to
}

type valueKey struct {
	field    *record.Slot
	identity string
}

type addedValue struct {
	position   int
	confidence float64
}

// fail makes the document a failed extraction. The first reason stays.
func (r *reader) fail(reason string) { r.Failure = cmp.Or(r.Failure, reason) }

// refuse makes the document a problem of the input. The first reason stays.
func (r *reader) refuse(err error) {
	if r.err == nil {
		r.err = err
	}
}

var errTwoResponses = errors.New("the id is a duplicate: it has several responses that are not the parts of one")

// afford reports whether this much more text may be copied. Output can point to one long text any number of times.
func (r *reader) afford(size int) bool {
	r.copied += int64(size) + 1
	if r.copied > r.Limits.MaxDocumentBytes {
		r.refuse(r.Limits.DocumentError())
	}
	return r.err == nil
}

const noConfidence = -1

// confidenceOf reads a confidence from 0 to 1. Services write -1 or nothing where they have none.
func confidenceOf(v record.View) float64 { return numberUpTo(v, 1) }

// percentOf reads a confidence from 0 to 100.
func percentOf(v record.View) float64 {
	percent := numberUpTo(v, 100)
	if percent == noConfidence {
		return noConfidence
	}
	return reading.FromPercent(percent)
}

func numberUpTo(v record.View, most float64) float64 {
	n, err := strconv.ParseFloat(string(bytes.TrimSpace(v.Text())), 64)
	if err == nil && n >= 0 && n <= most {
		return n
	}
	return noConfidence
}

// integerOf returns 0 for anything but a whole number, which may be text. Protocol buffers leave out a 0.
func integerOf(v record.View) int {
	n, _ := strconv.Atoi(v.String())
	return n
}

func confidenceText(confidence float64) []byte {
	if confidence == noConfidence {
		return nil
	}
	return strconv.AppendFloat(nil, confidence, 'g', -1, 64)
}

func add(field *record.Slot, v record.Scalar, confidence float64) {
	field.Add(v, confidenceText(confidence))
}

// addOnce is add for a value that a document may show several times, such as on every page.
func (r *reader) addOnce(field *record.Slot, v record.Scalar, confidence float64) {
	r.addAs(v.Trimmed(), field, v, confidence)
}

// addAs adds a value unless the field has one of the same identity, which then keeps the higher confidence.
func (r *reader) addAs(identity string, field *record.Slot, v record.Scalar, confidence float64) {
	if v.Blank() {
		return
	}
	key := valueKey{field, identity}
	earlier, repeated := r.added[key]
	switch {
	case !repeated:
		r.added[key] = addedValue{field.Len(), confidence}
		add(field, v, confidence)
	case confidence > earlier.confidence:
		r.added[key] = addedValue{earlier.position, confidence}
		field.SetConfidence(earlier.position, confidenceText(confidence))
	}
}

// addJSON adds a value of any shape as it stands.
func addJSON(field *record.Slot, v record.View, confidence float64) {
	if !v.Is(record.Null) {
		add(field, record.Scalar{Kind: record.Object, Text: v.JSON()}, confidence)
	}
}

// choose picks between a value as the service normalized it and as the document has it. The former is free of the
// document's locale; but a text field is compared letter by letter with what an annotator read.
func (r *reader) choose(path string, normalized, written record.Scalar) record.Scalar {
	if normalized.Blank() || !written.Blank() && r.IsText(path) {
		return written
	}
	return normalized
}

// caption returns the words that a document puts before a value, as the name of a field.
func caption(words string) string {
	return strings.Join(strings.Fields(strings.TrimRight(strings.ReplaceAll(words, ".", " "), ": \n")), " ")
}

// lists reports whether a list has this text among its items.
func lists(list record.View, text string) bool {
	for _, item := range list.Items() {
		if string(item.Text()) == text {
			return true
		}
	}
	return false
}

// excerpt returns the characters of text from start up to end, or "" if it does not have them.
func (r *reader) excerpt(text []rune, start, end int) string {
	if start < 0 || start > end || end > len(text) || !r.afford(end-start) {
		return ""
	}
	return string(text[start:end])
}
