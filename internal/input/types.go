package input

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// chooseType gives the record its document type, and the parser the part of the taxonomy that the record is read by.
// A prediction is read by the type that its document has in the dataset, whatever it says itself.
func (p *parser) chooseType(doc *document) error {
	r := &p.record
	if p.Role == Annotations {
		r.DocumentType = p.typeOfPlace()
	}
	stored, isStored := p.StoredTypes[r.ID]
	p.usePart(cmp.Or(r.DocumentType, stored))
	given := doc.meta.Member(record.TypeKey)
	name := typeName(given)
	if name == "" {
		return nil
	}
	// Where it is the name of a field too, it gives the type only if nothing else does.
	if doc.bare && p.hasField(record.TypeKey) && (p.part != p.merged || p.Role == Predictions || len(p.Taxonomy.Types) == 0) {
		return nil
	}
	const longest = 200
	if utf8.RuneCountInString(name) > longest {
		if p.Role == Annotations {
			return wrongKind(record.TypeKey, "a name of at most 200 characters", given)
		}
		name = string([]rune(name)[:longest]) + "…"
	}
	r.DocumentType = name
	if p.Role == Annotations || !isStored {
		p.usePart(name)
	}
	return nil
}

// typeName reads text or a number, which may come with a confidence.
func typeName(v record.View) string {
	if v.Member("confidence").Exists() {
		v = v.Member("value")
	}
	return reading.Normalize(v.String())
}

func (p *parser) usePart(stated string) {
	p.part = p.merged
	if p.Taxonomy == nil {
		return
	}
	documentType := p.Taxonomy.TypeOf(p.record.ID, stated)
	if documentType != nil && len(documentType.Fields)+len(documentType.Groups) > 0 {
		p.part = p.Taxonomy.Part(documentType)
	}
}

// typeOfPlace returns the type that the record's worksheet or folder gives it.
func (p *parser) typeOfPlace() string {
	if p.at == nil {
		return ""
	}
	sheet := reading.Normalize(p.at.Sheet)
	if p.isType(sheet) {
		return sheet
	}
	ofFolder := p.typeOfFolder(p.at.File)
	if p.TypesFromFolders {
		return cmp.Or(ofFolder, sheet)
	}
	return ofFolder
}

func (s *settings) isType(name string) bool {
	return s.Taxonomy != nil && s.Taxonomy.Type(reading.Normalize(name)) != nil
}

// typeOfFolder returns the innermost folder around a member of the input that is named after a type. With
// TypesFromFolders, the folder that holds the member is one in any case.
func (s *settings) typeOfFolder(file string) string {
	typed := s.Taxonomy != nil && len(s.Taxonomy.Types) > 0
	isInput := file == s.Name || strings.HasPrefix(file, s.Name+", sheet ")
	if !typed && !s.TypesFromFolders || isInput || !strings.Contains(file, "/") {
		return ""
	}
	folders := strings.Split(path.Dir(file), "/")
	for _, folder := range slices.Backward(folders) {
		if s.isType(folder) {
			return reading.Normalize(folder)
		}
	}
	if s.TypesFromFolders {
		return reading.Normalize(folders[len(folders)-1])
	}
	return ""
}

func (s *Spool) countType(name string) {
	if name != "" && (len(s.types) <= taxonomy.MaxTypes || s.types[name] > 0) {
		s.types[name]++
	}
}

// Types counts the records that state each document type. It stops at one type more than a taxonomy can have.
func (s *Spool) Types() map[string]int { return s.types }

// HasTables reports whether the input had a table, in which every document has every column.
func (s *Spool) HasTables() bool { return s.hasTables }

// hasField reports whether the record's part has a field or group at this path.
func (p *parser) hasField(path string) bool {
	return p.fieldAt(path) != nil || p.groupAt(path) != nil
}

// fieldAt returns the part's field at a path, or nil.
func (p *parser) fieldAt(path string) *taxonomy.Field {
	if p.part == nil {
		return nil
	}
	return p.part.FieldAt(path)
}

// groupAt returns the part's group at a path, or nil.
func (p *parser) groupAt(path string) *taxonomy.Group {
	if p.part == nil {
		return nil
	}
	return p.part.GroupAt(path)
}
