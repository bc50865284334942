package query

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/store/db"
)

// Source returns a document's source file, or nil. Its bytes are read under ctx, a few chunks at a time.
func (r *Reader) Source(ctx context.Context, node uint32, d *model.Document) *record.Source {
	if d.File == nil {
		return nil
	}
	file := *d.File
	where := fmt.Sprintf("node = %d AND doc = %d AND batch = %d", node, d.Doc, file.Batch)
	return &record.Source{Name: file.Name, MediaType: file.MediaType, SHA256: file.SHA256, Open: func() (io.ReadCloser, error) {
		return io.NopCloser(&sourceReader{ctx: ctx, db: r.db, where: where, left: file.Size}), nil
	}}
}

type sourceReader struct {
	ctx    context.Context
	db     *db.DB
	where  string
	next   int
	left   int64 // not yet fetched
	buffer bytes.Buffer
}

func (r *sourceReader) Read(p []byte) (int, error) {
	const chunksPerQuery = 4
	if r.buffer.Len() == 0 && r.left > 0 {
		var data string
		err := r.db.Each(r.ctx, db.Statement{Name: "source", SQL: fmt.Sprintf(
			"SELECT data FROM sources WHERE %s AND chunk >= %d AND chunk < %d ORDER BY chunk", r.where, r.next, r.next+chunksPerQuery,
		)}, []any{&data}, func() error {
			_, err := r.buffer.WriteString(data)
			return err
		})
		if err != nil {
			return 0, err
		}
		if r.buffer.Len() == 0 {
			return 0, io.ErrUnexpectedEOF
		}
		r.next, r.left = r.next+chunksPerQuery, r.left-int64(r.buffer.Len())
	}
	return r.buffer.Read(p)
}
