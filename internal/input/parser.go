package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/go-faster/jx"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/input/service"
	"github.com/fieldscore/fieldscore/internal/input/table"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// parser turns one document at a time into a record, reusing its buffers. Each goroutine has its own.
type parser struct {
	*settings
	notes       reading.Notes
	confidences confidenceTally
	// emit takes a record, which is valid during the call. hold takes a part of a service's response, and may be nil.
	emit, hold func(*record.Record)

	member  bufio.Reader // of a folder
	decoded []byte       // its text, as UTF-8
	json    jx.Decoder
	// A document's top-level members are sorted as they are read, so that the usual record is packed only once.
	values, meta, other treeMaker
	extras, confidence  treeMaker
	hasValues           bool
	keyTable            []byte // the last one inspected
	traits              traits
	knownTraits         map[string]traits // by key table, of which each document type has its own
	collector           record.Collector
	assembler           *table.Assembler
	splitter            splitter
	unpacker            unpacker
	mover               mover
	reshaped            record.Builder
	document            document
	record              record.Record
	// part is what of the taxonomy serves the record, and at is where that stands. Either may be nil.
	part *taxonomy.Index
	at   *reading.Place
}

func newParser(s *settings) *parser {
	return &parser{settings: s, part: s.merged, knownTraits: map[string]traits{}, notes: reading.Notes{}}
}

// treeMaker is a builder with buffers for its result.
type treeMaker struct {
	record.Builder
	tree record.Tree
	keys [][]byte
}

// finish returns a tree that is valid until the next call.
func (m *treeMaker) finish() record.Tree {
	tree := m.Finish(m.tree)
	if tree != nil {
		m.tree = tree
	}
	return tree
}

// begin starts a document, whose members then go to the builders that route gives.
func (p *parser) begin() {
	p.values.Reset()
	p.meta.Reset()
	p.other.Reset()
	p.meta.BeginObject()
	p.other.BeginObject()
	p.hasValues = false
}

// route returns the builder that takes the value of a top-level key, and how deep that may nest.
func (p *parser) route(key []byte) (*record.Builder, int) {
	switch {
	case p.envelope != "" && string(key) == p.envelope:
	case string(key) == "values" && !p.hasValues:
		p.hasValues = true
		return &p.values.Builder, p.Limits.MaxDepth
	case reading.IsRecordKey(string(key)) || p.IDKey != "" && string(key) == p.IDKey:
		p.meta.Key(key)
		return &p.meta.Builder, p.Limits.MaxDepth + 1
	}
	p.other.Key(key)
	return &p.other.Builder, p.Limits.MaxDepth + len(p.valueSteps)
}

// parse reads one JSON text, which is valid UTF-8, and emits its record; some service output has several.
func (p *parser) parse(text []byte, name naming) error {
	p.begin()
	d := &p.json
	d.ResetBytes(text)
	var err error
	switch kind := d.Next(); {
	case kind == jx.Object:
		err = d.ObjBytes(func(d *jx.Decoder, key []byte) error {
			b, depth := p.route(key)
			return b.JSON(d, depth)
		})
	case name.whole && (kind == jx.Array || kind == jx.String):
		b, depth := p.route([]byte("values"))
		err = b.JSON(d, depth)
	case kind == jx.Array && jx.Valid(text):
		return errors.New("a record must be a JSON object, and this is a list" + dataFrameHint)
	case jx.Valid(text):
		return fmt.Errorf("a record must be a JSON object, and this is %s", describeJSON(text))
	default:
		return syntaxError(text)
	}
	if errors.Is(err, record.ErrTooDeep) {
		return p.Limits.DepthError()
	}
	if err != nil || !record.AtEnd(d) {
		return syntaxError(text)
	}
	return p.interpret(name)
}

const dataFrameHint = `; a data frame is read if it is saved with orient="records"`

// document is a record on its way from the members that route sorted.
type document struct {
	meta, other record.View
	// bare says that the other keys are the values.
	bare bool

	idKey       string // the top-level key that the id was taken from
	idAsked     bool   // IDKey named it
	idOverruled bool   // by the name of the file

	values record.Tree
	// stated says that the record has a place for values, though that may hold null.
	stated bool
	// placed is the node that ValuesAt led to.
	placed record.View
	// failure is why a prediction has no values.
	failure error
	extra   []member
}

// member is a key and value on their way to Record.Extra.
type member struct {
	key   string
	value record.View
}

func (d *document) keep(key string, v record.View) { d.extra = append(d.extra, member{key, v}) }

func (d *document) keeps(key string) bool {
	return slices.ContainsFunc(d.extra, func(m member) bool { return m.key == key })
}

// interpret makes a record of what was routed since begin.
func (p *parser) interpret(name naming) error {
	p.meta.End()
	p.other.End()
	other := p.other.finish()
	doc := &p.document
	*doc = document{
		meta:   p.meta.finish().ViewIn(&p.meta.keys),
		other:  other.ViewIn(&p.other.keys),
		bare:   !p.hasValues && p.ValuesAt == "",
		values: p.values.finish(),
		stated: p.hasValues,
	}
	if doc.bare {
		doc.values = other
	}
	p.record = record.Record{}
	if err := p.identify(doc, name); err != nil {
		return err
	}
	err := p.complete(doc, name)
	if err != nil && p.record.ID != "" {
		return &documentError{p.record.ID, err}
	}
	return err
}

// documentError is a problem of a document whose id is known.
type documentError struct {
	id string
	error
}

func (e *documentError) Unwrap() error { return e.error }

// complete gives the record all but its id, and emits it.
func (p *parser) complete(doc *document, name naming) error {
	if doc.other.Member("values").Exists() && p.envelope != "values" {
		return errors.New(`the key "values" is there twice`)
	}
	if err := p.chooseType(doc); err != nil {
		return err
	}
	if err := p.findValues(doc, name); err != nil {
		return err
	}
	if p.inspect(doc.values).service {
		output := p.serviceOutput(doc)
		responses := service.Find(output)
		if responses != nil {
			return p.serviceRecords(doc, output, responses, name)
		}
	}
	r := &p.record
	if r.ID == "" && !p.idOptional {
		return p.missingID(doc)
	}
	if doc.idOverruled {
		p.notes.Add(idOverruled, r.ID)
	}
	r.Values = doc.values
	if doc.bare {
		r.Values = p.bareValues(doc, p.setAside(doc, name))
	}
	if p.Role == Annotations {
		r.Given = doc.given(r.Values)
	}
	if err := p.readRecordKeys(doc); err != nil {
		return err
	}
	if doc.failure != nil && p.Role == Predictions && r.Error == "" {
		r.Error = doc.failure.Error()
	}
	p.fitList()
	p.splitConfidences(doc)
	p.reshape(doc)
	r.Extra = p.extra(doc)
	if name.fromTable && p.Role == Annotations {
		r.Extra = withoutBlanks(r.Extra)
	}
	p.emitRecord()
	return nil
}

func (d *document) given(values record.Tree) record.Given {
	switch {
	case d.stated:
		return record.ValuesStated
	case values != nil:
		return record.ValuesBare
	}
	return record.ValuesLeftOut
}

func (p *parser) emitRecord() {
	r := &p.record
	if p.Role == Annotations && r.Annotation == "" && r.Given != record.ValuesLeftOut {
		r.Annotation = record.DefaultAnnotation(r.Values)
	}
	p.emit(r)
}

// traits say what a tree may hold, judged by its keys alone, which most documents of a file share.
type traits struct{ confidence, service bool }

func (p *parser) inspect(tree record.Tree) traits {
	table := tree.KeyTable()
	if bytes.Equal(table, p.keyTable) {
		return p.traits
	}
	p.keyTable = append(p.keyTable[:0], table...)
	found, known := p.knownTraits[string(table)]
	if !known {
		found = traitsOf(tree)
		const mostTables, longestTable = 256, 4 << 10
		if len(p.knownTraits) < mostTables && len(table) <= longestTable {
			p.knownTraits[string(table)] = found
		}
	}
	p.traits = found
	return found
}

func traitsOf(tree record.Tree) (t traits) {
	var space [64][]byte
	for _, key := range tree.Keys(space[:0]) {
		t.confidence = t.confidence || string(key) == "confidence"
		t.service = t.service || service.IsKey(key)
	}
	return t
}

func describeJSON(text []byte) string {
	switch jx.Raw(text).Type() {
	case jx.Array:
		return "a list"
	case jx.Object:
		return "an object"
	case jx.String:
		return "text"
	case jx.Number:
		return "a number"
	default:
		return string(bytes.TrimSpace(text))
	}
}
