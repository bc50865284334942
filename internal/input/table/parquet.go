package table

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-faster/jx"
	"github.com/parquet-go/parquet-go"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

const binaryIgnored reading.Topic = "These columns were left out, since they hold bytes and not text or numbers: %s."

var errDamagedParquet = errors.New("it cannot be read: it is a Parquet file that is damaged, cut short or encrypted")

// ReadParquet reads a Parquet file as a table. Its lists, structs and maps are cells of JSON.
func (r *Reader) ReadParquet(name string, content io.ReaderAt, size int64) (err error) {
	p := &parquetFile{Reader: r}
	// The library indexes by numbers that a damaged file gives.
	defer func() {
		if recover() != nil {
			err = errDamagedParquet
		}
		if errors.Is(err, errDamagedParquet) && p.hasVersion2 {
			// In deep lists pyarrow miscounts the nulls of such pages, and the library goes by that count.
			err = fmt.Errorf(`%w; if pyarrow wrote it with data_page_version="2.0", write it again without that`, err)
		}
	}()
	if err := r.checkFooter(content, size); err != nil {
		return err
	}
	file, err := parquet.OpenFile(content, size,
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.FileCompressionCodecs(boundedCodecs...))
	if err != nil {
		return errDamagedParquet
	}
	p.file = file
	p.groups = file.RowGroups()
	defer p.closeGroup()
	var headings []string
	for _, column := range file.Root().Columns() {
		field := p.newField(column)
		if field != nil {
			p.fields = append(p.fields, field)
			headings = append(headings, reading.Normalize(field.name))
		}
	}
	if err := p.checkPages(); err != nil {
		return err
	}
	idColumn, _ := r.findID(headings)
	if idColumn < 0 {
		return r.missingID(headings)
	}
	t := &table{file: name, onlyData: true}
	if err := r.plan(t, headings); err != nil {
		return err
	}
	r.store.beginFile()
	r.notes.Add(reading.FormRead, t.formName("Parquet"))
	return r.gather(t, p.next)
}

// parquetFile reads the lines of a Parquet file. It opens only the columns that it needs, so images cost nothing.
type parquetFile struct {
	*Reader
	file   *parquet.File
	fields []*parquetField
	leaves []*parquetLeaf
	groups []parquet.RowGroup // that are still to be read
	left   int64              // lines of the open group
	line   line
	out    jx.Writer // the text of the line's cells

	hasVersion2 bool // among its pages
}

// next is a lineReader.
func (p *parquetFile) next() (line, error) {
	for p.ctx.Err() == nil {
		if p.left <= 0 {
			if len(p.groups) == 0 {
				return line{}, io.EOF
			}
			p.openGroup()
			continue
		}
		p.left--
		p.line.number++
		p.line.cells = p.line.cells[:0]
		p.out.Reset()
		for _, field := range p.fields {
			cell, err := p.readCell(field)
			if err != nil {
				return line{}, err
			}
			p.line.cells = append(p.line.cells, cell)
		}
		if !p.line.blank() {
			return p.line, nil
		}
	}
	return line{}, p.ctx.Err()
}

func (p *parquetFile) openGroup() {
	p.closeGroup()
	group := p.groups[0]
	p.groups = p.groups[1:]
	p.left = group.NumRows()
	chunks := group.ColumnChunks()
	for _, leaf := range p.leaves {
		leaf.pages = chunks[leaf.index].Pages()
	}
}

func (p *parquetFile) closeGroup() {
	for _, leaf := range p.leaves {
		leaf.close()
	}
}

func (p *parquetFile) readCell(field *parquetField) (record.Scalar, error) {
	start := len(p.out.Buf)
	if field.leaf == nil || field.repeated {
		if err := p.writeField(field); err != nil {
			return record.Scalar{}, err
		}
		text := p.out.Buf[start:]
		if string(text) == "null" {
			return record.Scalar{}, nil
		}
		return record.Scalar{Kind: record.Object, Text: text}, nil
	}
	cell, err := field.leaf.take()
	if err != nil {
		return record.Scalar{}, err
	}
	p.out.Raw(cell.Text)
	cell.Text = p.out.Buf[start:]
	return cell, p.checkSize()
}

func (p *parquetFile) checkSize() error {
	if int64(len(p.out.Buf)) > p.Limits.MaxDocumentBytes {
		return p.Limits.DocumentError()
	}
	return nil
}
