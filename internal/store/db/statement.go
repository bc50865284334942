package db

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ClickHouse/ch-go/proto"
	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/fieldscore/fieldscore/internal/model"
)

// Params collects the values of a query. Users' text and numbers enter SQL only through Bind.
type Params struct{ args []any }

// Bind returns the placeholder of a value, which must be of a plain type: the driver misquotes named string types.
func (p *Params) Bind(value any) string {
	name := "p" + strconv.Itoa(len(p.args))
	p.args = append(p.args, clickhouse.Named(name, value))
	return "@" + name
}

// OneOf returns the condition that a column has one of the texts.
func OneOf[S ~string](p *Params, column string, texts []S) string {
	return column + " IN " + p.Bind(plain(texts))
}

func plain[S ~string](texts []S) []string {
	out := make([]string, len(texts))
	for i, text := range texts {
		out[i] = string(text)
	}
	return out
}

// Contains returns the condition that a column holds the text, in any case.
func Contains(p *Params, column, text string) string {
	return fmt.Sprintf("positionCaseInsensitiveUTF8(%s, %s) > 0", column, p.Bind(text))
}

// Numbers returns an array literal of our own ids.
func Numbers[N ~uint8 | ~uint16 | ~uint32 | ~uint64](ids []N) string {
	text := []byte{'['}
	for i, id := range ids {
		if i > 0 {
			text = append(text, ',')
		}
		text = strconv.AppendUint(text, uint64(id), 10)
	}
	return string(append(text, ']'))
}

// All joins conditions.
func All(conditions ...string) string {
	if len(conditions) == 0 {
		return "true"
	}
	return strings.Join(conditions, " AND ")
}

// InBatches returns the condition that a row of an owner is committed.
func InBatches(batches model.Batches) string {
	if len(batches) == 0 {
		return "false"
	}
	spans := make([]string, len(batches))
	for i, span := range batches {
		spans[i] = fmt.Sprintf("batch BETWEEN %d AND %d", span.From, span.To)
		if span.From == span.To {
			spans[i] = fmt.Sprintf("batch = %d", span.From)
		}
	}
	return "(" + strings.Join(spans, " OR ") + ")"
}

// Statement is SQL that is ready to run. Its name goes to the logs, ours and ClickHouse's.
type Statement struct {
	Name   string
	SQL    string
	Params *Params // may be nil
	// Bulk lifts the time limit, for work whose size the user chose: scoring, roll-ups, exports.
	Bulk     bool
	Settings clickhouse.Settings
	// Total, if set, gets the number of rows that the query would give without its LIMIT.
	Total *int64
}

// run is the one place that every statement passes.
func (d *DB) run(ctx context.Context, st Statement, do func(ctx context.Context, args []any) error) error {
	settings := clickhouse.Settings{"log_comment": "fieldscore: " + st.Name}
	if !st.Bulk {
		settings["max_execution_time"] = d.config.QueryTimeout.Seconds()
		settings["max_memory_usage"] = d.config.QueryMemory
	}
	if d.shards != nil && d.pushesConditions {
		settings[pushConditions] = 0
	}
	for name, value := range st.Settings {
		settings[name] = value
	}
	if st.Total != nil {
		settings["exact_rows_before_limit"] = 1
		ctx = clickhouse.Context(ctx, clickhouse.WithProfileInfo(func(info *clickhouse.ProfileInfo) { *st.Total = int64(info.RowsBeforeLimit) }))
	}
	var args []any
	if st.Params != nil {
		args = st.Params.args
	}
	var rowsRead atomic.Uint64
	start := time.Now()
	err := do(clickhouse.Context(ctx, clickhouse.WithSettings(settings), clickhouse.WithoutProfileEvents(),
		clickhouse.WithProgress(func(p *clickhouse.Progress) { rowsRead.Add(p.Rows) })), args)
	d.config.Logger.DebugContext(ctx, "query", "name", st.Name, "duration", time.Since(start), "rowsRead", rowsRead.Load())
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if own, ok := errors.AsType[callerError](err); ok {
		return own.error
	}
	if err != nil {
		return translate(fmt.Errorf("%s: %w", st.Name, err))
	}
	return nil
}

// callerError carries an error that is not the database's past translate.
type callerError struct{ error }

func (d *DB) Exec(ctx context.Context, st Statement) error {
	return d.run(ctx, st, func(ctx context.Context, args []any) error { return d.conn.Exec(ctx, st.SQL, args...) })
}

// each is Each that always asks ClickHouse.
func (d *DB) each(ctx context.Context, st Statement, dest []any, row func() error) error {
	return d.run(ctx, st, func(ctx context.Context, args []any) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		rows, err := d.conn.Query(ctx, st.SQL, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			if err = rows.Scan(dest...); err == nil {
				if err = row(); err != nil {
					err = callerError{err}
				}
			}
			if err != nil {
				cancel() // or Close would read the rest
				return err
			}
		}
		return rows.Err()
	})
}

// One scans a result of one row, and leaves dest as it is if there is none.
func (d *DB) One(ctx context.Context, st Statement, dest ...any) error {
	return d.Each(ctx, st, dest, func() error { return nil })
}

// Insert sends columns as one block, which ClickHouse stores whole or not at all.
func (d *DB) Insert(ctx context.Context, table string, input proto.Input, settings clickhouse.Settings) error {
	return d.run(ctx, Statement{Name: "insert into " + table, Bulk: true, Settings: settings}, func(ctx context.Context, _ []any) error {
		return d.conn.(driver.InputInserter).InsertInput(ctx, "INSERT INTO "+table+" "+input.Columns(), input)
	})
}

// Columns lists the name and type of those that SELECT * gives and a plain INSERT takes.
func (d *DB) Columns(ctx context.Context, table string) (list string, err error) {
	err = d.run(ctx, Statement{Name: "columns of " + table}, func(ctx context.Context, _ []any) error {
		rows, err := d.conn.Query(ctx, "SELECT * FROM "+table+" LIMIT 0")
		if err != nil {
			return err
		}
		var columns []string
		for _, column := range rows.ColumnTypes() {
			columns = append(columns, column.Name()+" "+column.DatabaseTypeName())
		}
		list = strings.Join(columns, ", ")
		return rows.Close()
	})
	return list, err
}

// Begin starts a query that is meant to run on, under an id. Closing the result waits until it ends.
func (d *DB) Begin(ctx context.Context, id, sql string) (io.Closer, error) {
	rows, err := d.conn.Query(clickhouse.Context(ctx, clickhouse.WithQueryID(id), clickhouse.WithoutProfileEvents(),
		clickhouse.WithSettings(clickhouse.Settings{"max_block_size": 1, "max_threads": 1, "max_execution_time": 0, "use_concurrency_control": 0})), sql)
	return rows, translate(err)
}

// String returns the values, for the key of a cache.
func (p *Params) String() string { return fmt.Sprintf("%#v", cmp.Or(p, &Params{}).args) }
