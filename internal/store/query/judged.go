package query

import (
	"context"
	"fmt"

	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// DocumentsWithIncorrect returns those of a run that have an incorrect value in one of some fields, in order.
func (r *Reader) DocumentsWithIncorrect(ctx context.Context, run *model.Run, fields []taxonomy.ID) (docs []uint32, err error) {
	var doc uint32
	err = r.db.Each(ctx, db.Statement{Name: "documents to judge", Bulk: true, SQL: fmt.Sprintf(
		"SELECT DISTINCT doc FROM outcomes WHERE %s AND field IN %s AND outcome = 'INCORRECT' ORDER BY doc", View{Run: run}.committed(), db.Numbers(fields),
	)}, []any{&doc}, func() error {
		docs = append(docs, doc)
		return nil
	})
	return docs, err
}
