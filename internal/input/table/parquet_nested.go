package table

import (
	"bytes"
	"strings"

	"github.com/go-faster/jx"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/fieldscore/fieldscore/internal/record"
)

// parquetField is a column of a Parquet file at any depth.
//
// Parquet stores only leaves. Each value has a definition level, which counts the optional and repeated fields above
// it that are present, and a repetition level, which says in which of the lists above it a new item begins.
type parquetField struct {
	name       string
	definition int // the least at which this field is present
	repetition int // that at which it begins a new item
	repeated   bool
	shape      parquetShape
	children   []*parquetField
	leaf       *parquetLeaf   // if it is one
	leaves     []*parquetLeaf // at or below it
}

type parquetShape int

const (
	asStruct parquetShape = iota
	asChild               // a wrapper, as there are two around the items of a list
	asEntry               // the key and the value of a map
)

// newField returns nil for a column that has nothing to read.
func (p *parquetFile) newField(column *parquet.Column) *parquetField {
	field := &parquetField{
		name:       strings.ToValidUTF8(column.Name(), "?"),
		definition: column.MaxDefinitionLevel(),
		repetition: column.MaxRepetitionLevel(),
		repeated:   column.Repeated(),
	}
	if column.Leaf() {
		field.leaf = newParquetLeaf(column)
		if field.leaf == nil {
			p.notes.Add(binaryIgnored, strings.Join(column.Path(), "."))
			return nil
		}
		field.leaves = []*parquetLeaf{field.leaf}
		p.leaves = append(p.leaves, field.leaf)
		return field
	}
	for _, below := range column.Columns() {
		child := p.newField(below)
		if child != nil {
			field.children = append(field.children, child)
			field.leaves = append(field.leaves, child.leaves...)
		}
	}
	if len(field.children) == 0 {
		return nil
	}
	field.unwrap(column)
	return field
}

// unwrap sees through the groups in which a list or a map is stored.
func (f *parquetField) unwrap(column *parquet.Column) {
	items := f.children[0]
	if len(column.Columns()) != 1 || !items.repeated {
		return
	}
	stored := len(column.Columns()[0].Columns())
	switch logicalType(column).(type) {
	case *format.ListType:
		f.shape = asChild
		// Under these names, older writers repeat the item itself.
		if stored == 1 && items.name != "array" && items.name != f.name+"_tuple" {
			items.shape = asChild
		}
	case *format.MapType:
		f.shape = asChild
		if len(items.children) == 2 && items.children[0].leaf != nil {
			items.shape = asEntry
		}
	}
}

func logicalType(column *parquet.Column) format.LogicalTypeValue {
	logical := column.Type().LogicalType()
	if logical == nil {
		return nil
	}
	return logical.Value
}

// writeField writes as JSON what the next values of a field's leaves hold.
func (p *parquetFile) writeField(f *parquetField) error {
	first, err := f.leaves[0].peek()
	if err != nil {
		return err
	}
	present := first.DefinitionLevel() >= f.definition
	if !f.repeated && present {
		return p.writePresent(f)
	}
	opening, closing := f.brackets()
	p.out.RawStr(opening)
	if present {
		err = p.writeItems(f)
	} else {
		err = f.skip()
	}
	p.out.RawStr(closing)
	return err
}

// brackets returns what stands around a field's items. A field that does not repeat is null where it is absent.
func (f *parquetField) brackets() (opening, closing string) {
	switch {
	case !f.repeated:
		return "null", ""
	case f.shape == asEntry:
		return "{", "}"
	}
	return "[", "]"
}

// skip passes over a field that is absent, for which each leaf has one null.
func (f *parquetField) skip() error {
	for _, leaf := range f.leaves {
		if _, err := leaf.take(); err != nil {
			return err
		}
	}
	return nil
}

func (p *parquetFile) writeItems(f *parquetField) error {
	for {
		if err := p.writePresent(f); err != nil {
			return err
		}
		if err := p.checkSize(); err != nil {
			return err
		}
		more, err := f.leaves[0].repeatsAt(f.repetition)
		if !more {
			return err
		}
		p.out.Comma()
	}
}

func (p *parquetFile) writePresent(f *parquetField) error {
	switch {
	case f.leaf != nil:
		return p.writeLeaf(f.leaf)
	case f.shape == asChild:
		return p.writeField(f.children[0])
	case f.shape == asEntry:
		key, err := f.children[0].leaf.take()
		if err != nil {
			return err
		}
		p.out.FieldStart(string(key.Text))
		return p.writeField(f.children[1])
	}
	p.out.ObjStart()
	for i, child := range f.children {
		if i > 0 {
			p.out.Comma()
		}
		p.out.FieldStart(child.name)
		if err := p.writeField(child); err != nil {
			return err
		}
	}
	p.out.ObjEnd()
	return nil
}

func (p *parquetFile) writeLeaf(leaf *parquetLeaf) error {
	v, err := leaf.take()
	switch {
	case v.Kind == record.Null:
		p.out.Null()
	case v.Kind == record.String && !isAnyOf(v.Text):
		p.out.ByteStr(v.Text)
	default:
		p.out.Raw(v.Text)
	}
	if err != nil {
		return err
	}
	return p.checkSize()
}

// isAnyOf reports whether text is JSON that lists accepted answers. A column has one type, so among text it is text.
func isAnyOf(text []byte) bool {
	return bytes.HasPrefix(text, []byte(`{"`+record.AnyOf+`"`)) && jx.Valid(text)
}
