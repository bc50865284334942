package input

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/go-faster/jx"

	"github.com/fieldscore/fieldscore/internal/record"
)

// naming says how the name of a file bears on the id of the record in it.
type naming struct {
	id string // what the name gives; service output takes it
	// whole marks a file that is one document. Its id is that of its name, unless it is a full record with its own.
	whole      bool
	matched    bool // by --id-pattern, which overrules the record
	sole       bool // the record is all of its file
	fromColumn bool // the id is that of a table's lines, and no key of the record
}

// parser turns one document at a time into a record, reusing its buffers. Each goroutine has its own.
type parser struct {
	*settings
	notes notes
	emit  func(*record.Record) // the record is valid during the call

	decoded []byte // a member of a folder, as UTF-8
	json    jx.Decoder
	// A document's top-level members are sorted as they are read, so that the usual record is packed only once.
	values, meta, other treeMaker
	aux, confidence     treeMaker
	hasValues           bool
	keyTable            []byte // the last one inspected
	traits              traits
	counted             map[string]bool
	countedTable        []byte
	drafts              drafts
	record              record.Record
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

func (m *treeMaker) view(tree record.Tree) view {
	m.keys = tree.Keys(m.keys[:0])
	return view{tree.Root(), m.keys}
}

func (m *treeMaker) member(key []byte, v view) {
	m.Key(key)
	m.Copy(v.Node, v.keys)
}

func newParser(s *settings) *parser {
	return &parser{settings: s, notes: notes{}, counted: map[string]bool{}}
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
	case p.ValuesAt != "" && string(key) == p.envelope:
	case string(key) == "values" && !p.hasValues:
		p.hasValues = true
		return &p.values.Builder, p.Limits.MaxDepth
	case isRecordKey(key) || p.IDKey != "" && string(key) == p.IDKey:
		p.meta.Key(key)
		return &p.meta.Builder, p.Limits.MaxDepth + 1
	}
	p.other.Key(key)
	return &p.other.Builder, p.Limits.MaxDepth + p.envelopeDepth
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
	case jx.Valid(text):
		return fmt.Errorf("a record must be a JSON object, and this is %s", describeJSON(text))
	default:
		return syntaxError(text)
	}
	if errors.Is(err, record.ErrTooDeep) {
		return p.Limits.depthError()
	}
	if err != nil || !record.AtEnd(d) {
		return syntaxError(text)
	}
	return p.interpret(name)
}

// document is the top-level members of a record, as route sorted them.
type document struct {
	meta, other view
	idKey       string // the top-level key that the id was taken from
	bare        bool
}

// interpret makes a record of what was routed since begin.
func (p *parser) interpret(name naming) error {
	p.meta.End()
	p.other.End()
	values, other := p.values.finish(), p.other.finish()
	doc := document{meta: p.meta.view(p.meta.finish()), other: p.other.view(other)}
	var placed view
	if p.ValuesAt != "" {
		placed = doc.other.at(p.ValuesAt)
	}
	doc.bare = !p.hasValues && p.ValuesAt == ""
	r := &p.record
	*r = record.Record{}
	if err := p.identify(&doc, name); err != nil {
		return err
	}
	err := p.fill(&doc, values, other, placed, name)
	if err != nil && r.ID != "" {
		return &documentError{r.ID, err}
	}
	return err
}

// documentError is a problem of a document whose id is known.
type documentError struct {
	id string
	error
}

func (e *documentError) Unwrap() error { return e.error }

func (p *parser) fill(doc *document, values, other record.Tree, placed view, name naming) error {
	r := &p.record
	var extra []member
	switch {
	case placed.exists():
		p.notes.add(valuesFound, "")
		if p.hasValues {
			extra = append(extra, member{"_values", viewOf(bytes.Clone(values))})
		}
		p.values.Copy(placed.Node, placed.keys)
		values = p.values.finish()
	case doc.bare:
		values = other
	case p.hasValues:
		p.notes.add(valuesFound, "")
	default:
		for key := range doc.other.members() {
			p.notes.add(valuesAbsent, string(key))
		}
	}
	if doc.other.member("values").exists() && p.envelope != "values" {
		return errors.New(`the key "values" is there twice`)
	}

	given := values
	values, failure := p.asObject(values)
	if isLimit(failure) || failure != nil && p.Role == Annotations {
		return failure
	}
	if failure != nil {
		extra = append(extra, member{"_answer", viewOf(given)})
	} else if !doc.bare && !p.hasValues && !placed.exists() {
		failure = fmt.Errorf("the record has nothing at %s", quote(p.ValuesAt))
	}
	if p.inspect(values).service {
		if s, results := recognise(viewOf(values)); s != nil {
			return p.serviceRecords(doc, placed, s, results, name)
		}
	}
	if r.ID == "" && !p.idOptional {
		return p.missingID(doc)
	}
	if doc.bare {
		values = p.bareValues(doc, values)
	}
	r.Values = values
	extra, err := p.recordKeys(doc, extra)
	if err != nil {
		return err
	}
	if failure != nil && p.Role == Predictions && r.Error == "" {
		r.Error = failure.Error()
	}
	if extra, err = p.splitConfidences(extra); err != nil {
		return err
	}
	r.Extra = p.extra(doc, placed, extra)
	return p.finish()
}

// finish does what the records of every form need, and emits p.record.
func (p *parser) finish() error {
	r := &p.record
	if p.mapping != nil {
		r.Values, r.Confidence = p.rename(r.Values), p.rename(r.Confidence)
	}
	if p.Role == Annotations && r.Annotation == "" {
		r.Annotation = record.DefaultAnnotation(r.Values)
	}
	if err := p.countFields(r.Values); err != nil {
		return err
	}
	p.emit(r)
	return nil
}

// asObject returns values as an object: a list is rows, and a string is a model's answer.
func (p *parser) asObject(values record.Tree) (record.Tree, error) {
	switch root := values.Root(); root.Kind() {
	case record.Object:
		return values, nil
	case record.Null:
		return nil, nil
	case record.Array:
		return asRows(values), nil
	case record.String:
		return p.answer(root.Text())
	default:
		return nil, fmt.Errorf("the values must be an object or a list of rows, and they are %s", root.Text())
	}
}

func asRows(list record.Tree) record.Tree {
	var m treeMaker
	m.BeginObject()
	if len(list.Root().Children()) > 0 {
		m.member([]byte(record.RowsGroup), viewOf(list))
	}
	m.End()
	return m.finish()
}

// identify sets the record's id, if it has one.
func (p *parser) identify(doc *document, name naming) error {
	if name.fromColumn {
		p.record.ID = name.id
		return nil
	}
	var id view
	if p.IDKey != "" {
		if id = doc.meta.member(p.IDKey); id.exists() {
			doc.idKey = p.IDKey
		} else {
			id, doc.idKey = doc.other.at(p.IDKey), topKey(doc.other, p.IDKey)
		}
	}
	asked := id.exists()
	if !asked {
		id, doc.idKey = doc.meta.member("id"), "id"
	}
	if !id.exists() && !name.whole {
		id, doc.idKey = doc.other.get("id"), topKey(doc.other, "id")
	}
	own := NormalizeID(id.text())
	if id.is(record.Number) {
		// Data frames write the whole number 7 as 7.0.
		own = strings.TrimSuffix(own, ".0")
	}
	if name.whole && !asked && (own == "" || doc.bare || name.matched) {
		p.record.ID = name.id
		if doc.bare && p.hasField("id") {
			doc.idKey = ""
		} else if own != "" && own != name.id {
			p.notes.add(idOverruled, name.id)
		}
		return nil
	}
	if !id.is(record.String) && !id.is(record.Number) && !id.is(record.Null) {
		return fmt.Errorf("the id must be text or a number, and it is %s", describeJSON([]byte(id.json())))
	}
	p.record.ID = own
	return nil
}

// topKey returns the key of object that spells name loosely, or "".
func topKey(object view, name string) string {
	for key := range object.members() {
		if sameName(key, name) {
			return string(key)
		}
	}
	return ""
}

func (p *parser) missingID(doc *document) error {
	if doc.meta.member(doc.idKey).exists() {
		return errors.New("the id is missing: it is empty")
	}
	key, cure := "id", "--id-key names another key, and a folder takes ids from the names of its files"
	if p.IDKey != "" {
		key = p.IDKey
	}
	objects, members := 0, 0
	for name, member := range doc.other.members() {
		if members++; member.is(record.Object) || member.is(record.Array) {
			objects++
		}
		lower := strings.ToLower(string(name))
		if member.Text() != nil && (strings.HasSuffix(lower, "_id") || isIDHeading(lower)) {
			cure = "if it is " + quote(string(name)) + ", say so with --id-key"
			break
		}
	}
	if objects == members && members > 1 {
		cure = "if its keys are the ids of documents, say so with --id-key '" + keysAreIDs + "'"
	}
	return fmt.Errorf("%w: the record has no key %s; %s", errNoID, quote(key), cure)
}

func describeJSON(text []byte) string {
	switch kind := jx.Raw(text).Type(); kind {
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
