package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ClickHouse/ch-go/proto"
	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// params collects the values of a query. Users' text and numbers enter SQL only through bind.
type params struct{ args []any }

// bind returns the placeholder of a value, which must be of a plain type: the driver misquotes named string types.
func (p *params) bind(value any) string {
	name := "p" + strconv.Itoa(len(p.args))
	p.args = append(p.args, clickhouse.Named(name, value))
	return "@" + name
}

// oneOf returns the condition that a column has one of the texts.
func oneOf[S ~string](p *params, column string, texts []S) string {
	return column + " IN " + p.bind(plain(texts))
}

func plain[S ~string](texts []S) []string {
	out := make([]string, len(texts))
	for i, text := range texts {
		out[i] = string(text)
	}
	return out
}

// contains returns the condition that a column holds the text, in any case.
func contains(p *params, column, text string) string {
	return fmt.Sprintf("positionCaseInsensitiveUTF8(%s, %s) > 0", column, p.bind(text))
}

// numbers returns an array literal of our own ids.
func numbers[N ~uint8 | ~uint16 | ~uint32 | ~uint64](ids []N) string {
	text := []byte{'['}
	for i, id := range ids {
		if i > 0 {
			text = append(text, ',')
		}
		text = strconv.AppendUint(text, uint64(id), 10)
	}
	return string(append(text, ']'))
}

// all joins conditions.
func all(conditions ...string) string {
	if len(conditions) == 0 {
		return "true"
	}
	return strings.Join(conditions, " AND ")
}

// statement is SQL that is ready to run. Its name goes to the logs, ours and ClickHouse's.
type statement struct {
	name   string
	sql    string
	params *params // may be nil
	// bulk lifts the time limit, for work whose size the user chose: scoring, roll-ups, exports.
	bulk     bool
	settings clickhouse.Settings
}

// run is the one place that every statement passes.
func (s *Store) run(ctx context.Context, st statement, do func(ctx context.Context, args []any) error) error {
	settings := clickhouse.Settings{"log_comment": "fieldscore: " + st.name}
	if !st.bulk {
		settings["max_execution_time"] = s.config.QueryTimeout.Seconds()
		settings["max_memory_usage"] = s.config.QueryMemory
	}
	for name, value := range st.settings {
		settings[name] = value
	}
	var args []any
	if st.params != nil {
		args = st.params.args
	}
	var rowsRead atomic.Uint64
	start := time.Now()
	err := do(clickhouse.Context(ctx, clickhouse.WithSettings(settings), clickhouse.WithoutProfileEvents(),
		clickhouse.WithProgress(func(p *clickhouse.Progress) { rowsRead.Add(p.Rows) })), args)
	s.log.DebugContext(ctx, "query", "name", st.name, "duration", time.Since(start), "rowsRead", rowsRead.Load())
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if own, ok := errors.AsType[callerError](err); ok {
		return own.error
	}
	if err != nil {
		return translate(fmt.Errorf("%s: %w", st.name, err))
	}
	return nil
}

// callerError carries an error that is not the database's past translate.
type callerError struct{ error }

func (s *Store) exec(ctx context.Context, st statement) error {
	return s.run(ctx, st, func(ctx context.Context, args []any) error { return s.conn.Exec(ctx, st.sql, args...) })
}

// each scans every row of a result into dest and then calls row.
func (s *Store) each(ctx context.Context, st statement, dest []any, row func() error) error {
	return s.run(ctx, st, func(ctx context.Context, args []any) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		rows, err := s.conn.Query(ctx, st.sql, args...)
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

// one scans a result of one row, and leaves dest as it is if there is none.
func (s *Store) one(ctx context.Context, st statement, dest ...any) error {
	return s.each(ctx, st, dest, func() error { return nil })
}

// insert sends columns as one block, which ClickHouse stores whole or not at all.
func (s *Store) insert(ctx context.Context, table string, input proto.Input) error {
	return s.run(ctx, statement{name: "insert into " + table, bulk: true}, func(ctx context.Context, _ []any) error {
		return s.conn.(driver.InputInserter).InsertInput(ctx, "INSERT INTO "+table+" "+input.Columns(), input)
	})
}
