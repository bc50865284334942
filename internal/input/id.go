package input

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

// naming says how the name of a file bears on the id of the record in it.
type naming struct {
	id string // what the name gives; service output takes it
	// ofFile is what the name gives for any of several records in the file, if they are the parts of one response.
	ofFile string
	// whole marks a file that is one document. Its id is that of its name, unless it is a full record with its own.
	whole     bool
	matched   bool // by IDPattern, which overrules the record
	sole      bool // the record is all of its file
	fromTable bool // the id is that of a table's lines, and no key of the record
}

// nameOf returns the id that a file's name gives: what IDPattern takes from it, else the name less its extension.
func (s *settings) nameOf(name string) naming {
	base := path.Base(strings.ReplaceAll(name, `\`, "/"))
	// A pattern with a slash is about folders too.
	subject := base
	if strings.Contains(strings.ReplaceAll(s.IDPattern, "^/]", ""), "/") {
		subject = name
	}
	id := s.match(subject)
	if id != "" {
		return naming{id: id, whole: true, matched: true}
	}
	if strings.EqualFold(path.Ext(base), ".gz") {
		base = base[:len(base)-len(".gz")]
	}
	return naming{id: s.documentID(strings.TrimSuffix(base, path.Ext(base))), whole: true}
}

// match returns what IDPattern takes from text, or "".
func (s *settings) match(text string) string {
	if s.pattern == nil {
		return ""
	}
	groups := s.pattern.FindStringSubmatch(text)
	if groups == nil {
		return ""
	}
	if !s.patternMatched.Load() { // cores that only read it do not slow each other
		s.patternMatched.Store(true)
	}
	return NormalizeID(groups[min(1, len(groups)-1)])
}

// documentID returns the id that an input's text stands for.
func (s *settings) documentID(text string) string {
	id := NormalizeID(text)
	return cmp.Or(s.match(id), id)
}

// identify sets the record's id, if it has one.
func (p *parser) identify(doc *document, name naming) error {
	if name.fromTable {
		p.record.ID = name.id
		doc.idAsked = true
		return nil
	}
	if name.matched && p.IDKey == keysAreIDs {
		p.notes.Add(reading.IDKeyFound, "")
	}
	id := p.findID(doc, name)
	text := id.String()
	if id.Is(record.Number) {
		// Data frames write the whole number 7 as 7.0.
		text = strings.TrimSuffix(text, ".0")
	}
	own := p.documentID(text)
	if name.whole && !doc.idAsked && (own == "" || doc.bare || name.matched) {
		p.record.ID = name.id
		if doc.bare && p.hasField("id") {
			doc.idKey = ""
		} else {
			doc.idOverruled = own != "" && own != name.id
		}
		return nil
	}
	switch id.Kind() {
	case record.String, record.Number, record.Null:
		p.record.ID = own
		return nil
	case record.Object:
		return errors.New("the id must be text or a number, and it is an object" + dataFrameHint)
	}
	return fmt.Errorf("the id must be text or a number, and it is %s", describeJSON(id.JSON()))
}

// findID returns what IDKey names, or else the key "id".
func (p *parser) findID(doc *document, name naming) record.View {
	if p.IDKey != "" {
		id := doc.meta.Member(p.IDKey)
		doc.idKey = p.IDKey
		if !id.Exists() {
			id, _ = p.follow(doc.other, p.IDKey) // text that does not parse has no id
			doc.idKey = looseKey(doc.other, p.IDKey)
		}
		doc.idAsked = id.Exists()
		if doc.idAsked {
			p.notes.Add(reading.IDKeyFound, "")
			return id
		}
	}
	id := doc.meta.Member("id")
	doc.idKey = "id"
	if !id.Exists() && !name.whole {
		id = doc.other.Get("id")
		doc.idKey = looseKey(doc.other, "id")
	}
	return id
}

// looseKey returns the key of object that spells name loosely, or "".
func looseKey(object record.View, name string) string {
	for key := range object.Members() {
		if record.SameName(key, name) {
			return string(key)
		}
	}
	return ""
}

func (p *parser) missingID(doc *document) error {
	if doc.meta.Member(doc.idKey).Exists() {
		return errors.New("the id is missing: it is empty")
	}
	cure := "`idKey` names another key, and a folder takes ids from the names of its files"
	likeliest := likeliestID(doc)
	switch {
	case likeliest != "":
		cure = "if it is " + reading.Quote(likeliest) + ", set `idKey` to " + reading.Quote(likeliest)
	case holdsDocuments(doc.other):
		cure = "if its keys are the ids of documents, set `idKey` to " + reading.Quote(keysAreIDs)
	}
	texts := textsOf(doc.other.Tree())
	maps.Copy(texts, textsOf(doc.meta.Tree()))
	return &reading.MissingID{
		Cause: fmt.Errorf("%w: the record has no key %s; %s", reading.ErrNoID, reading.Quote(cmp.Or(p.IDKey, "id")), cure),
		Texts: texts,
	}
}

// likeliestID returns the key that is named most like an id, or "". One such as customer_id comes last.
func likeliestID(doc *document) string {
	best := ""
	bestRank := len(reading.IDNames) + 1
	for key, member := range doc.other.Members() {
		rank := slices.IndexFunc(reading.IDNames, func(name string) bool { return record.SameName(key, name) })
		if rank < 0 && strings.HasSuffix(strings.ToLower(string(key)), "_id") {
			rank = len(reading.IDNames)
		}
		isID := (member.Is(record.String) || member.Is(record.Number)) && member.HasValue()
		if isID && rank >= 0 && rank < bestRank {
			best = string(key)
			bestRank = rank
		}
	}
	return best
}

// holdsDocuments reports whether each of an object's several members could be a document.
func holdsDocuments(object record.View) bool {
	for _, member := range object.Members() {
		if !member.Is(record.Object) && !member.Is(record.Array) || member.IsAnyOf() {
			return false
		}
	}
	return object.Len() > 1
}
