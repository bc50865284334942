package query

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Likeness is what is known of a value that is sought. Any part but its field may be nil.
type Likeness struct {
	Field                taxonomy.ID
	AnnotatedRows        []int
	Annotated, Predicted *string
}

// RowLike returns the aligned row of the value of a document that fits best, or nil if the field has no value there.
// The annotation counts before its place, since rows may have moved since another run.
func (r *Reader) RowLike(ctx context.Context, v View, doc uint32, like Likeness) (*uint32, error) {
	p := &db.Params{}
	from := OutcomeQuery{Docs: []uint32{doc}, Fields: []taxonomy.ID{like.Field}}.from(p, Views{v})
	differs := func(column string, text *string) string {
		return fmt.Sprintf("leftUTF8(%s, 100) != leftUTF8(%s, 100)", column, p.Bind(*text))
	}
	var order []string
	if like.Annotated != nil {
		order = append(order, differs("annotated", like.Annotated))
	}
	if like.AnnotatedRows != nil {
		order = append(order, "if(annotated_parents = '', '', annotated_parents || '.') || toString(annotated_row) != "+p.Bind(storedPosition(like.AnnotatedRows)))
	}
	if like.Predicted != nil {
		order = append(order, differs(predictedText, like.Predicted))
	}
	order = append(order, "NOT "+isError, "pair")
	var pair uint32
	var found *uint32
	err := r.db.Each(ctx, db.Statement{
		Name: "row like", Params: p, SQL: fmt.Sprintf("SELECT pair FROM %s ORDER BY %s LIMIT 1", from, strings.Join(order, ", ")),
	}, []any{&pair}, func() error {
		found = &pair
		return nil
	})
	return found, err
}

// storedPosition undoes Positions.
func storedPosition(rows []int) string {
	texts := make([]string, len(rows))
	for i, row := range rows {
		texts[i] = strconv.Itoa(row + 1)
	}
	return strings.Join(texts, ".")
}

// RowsBefore counts the aligned rows that come before one. That is not its number, since a row may have no values.
func (r *Reader) RowsBefore(ctx context.Context, v View, q OutcomeQuery, pair int) (rows int64, err error) {
	p := &db.Params{}
	err = r.db.One(ctx, db.Statement{Name: "rows before", Params: p, SQL: fmt.Sprintf(
		"SELECT toInt64(uniqExact(pair)) FROM %s AND pair < %d", q.from(p, Views{v}), pair,
	)}, &rows)
	return rows, err
}
