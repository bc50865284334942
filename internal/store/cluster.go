package store

import (
	"context"
	"fmt"
	"net"
	"regexp"
	"strconv"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"golang.org/x/sync/errgroup"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// On a cluster each of these tables is a Distributed one, over a table on every shard whose name ends in localSuffix.
// All rows of one document lie on one shard. The catalog stays on the server that the store is connected to.
var shardingKeys = map[string]string{
	"documents": "doc", "sources": "doc", "predictions": "doc", "outcomes": "doc", "cells": "doc", "document_totals": "doc",
	"totals": "item", // partial sums, which may lie anywhere
}

const localSuffix = "_local"

// localTable returns the name under which a shard has its own rows of a table.
func (s *Store) localTable(table string) string {
	if s.shards == nil {
		return table
	}
	return identifier(s.database) + "." + table + localSuffix
}

// locally returns a query in which the names of the tables stand for one shard's own rows.
func (s *Store) locally(query string) string {
	if s.shards == nil {
		return query
	}
	var tables []string
	for _, table := range dataTables() {
		tables = append(tables, fmt.Sprintf("%s AS (SELECT * FROM %s)", table, s.localTable(table)))
	}
	return fmt.Sprintf("WITH %s SELECT * FROM (%s)", strings.Join(tables, ", "), query)
}

// on returns a store that only runs statements, on one connection.
func (s *Store) on(conn driver.Conn) *Store { return &Store{config: s.config, conn: conn, log: s.log} }

func identifier(name string) string {
	return "`" + strings.NewReplacer(`\`, `\\`, "`", "\\`").Replace(name) + "`"
}

var clusterName = regexp.MustCompile(`^[\w.-]+$`)

// connectShards opens a connection to each shard, with the credentials of the first. Tables are made and roll-ups
// run over these, which needs neither Keeper nor ON CLUSTER.
func (s *Store) connectShards(ctx context.Context, options clickhouse.Options) error {
	name := s.config.Cluster
	if !clusterName.MatchString(name) {
		return fault.New(fault.BadInput, "a cluster's name has only letters, digits, _, . and -, unlike %q", name)
	}
	var (
		p       = &params{}
		host    string
		port    uint16
		replica uint32
	)
	err := s.each(ctx, statement{
		name: "shards", params: p,
		sql: "SELECT currentDatabase(), host_name, port, replica_num FROM system.clusters WHERE cluster = " + p.bind(name) + " ORDER BY shard_num",
	}, []any{&s.database, &host, &port, &replica}, func() error {
		if replica > 1 {
			return fault.New(fault.BadInput, "cluster %q has replicas, which fieldscore does not support; name a cluster with one server for each shard", name)
		}
		shard := options
		shard.Addr, shard.DialContext = []string{net.JoinHostPort(host, strconv.Itoa(int(port)))}, nil
		conn, err := clickhouse.Open(&shard)
		if err != nil {
			return err
		}
		s.shards = append(s.shards, conn)
		return s.checkServer(ctx, conn)
	})
	if err == nil && s.shards == nil {
		return fault.New(fault.BadInput, "ClickHouse has no cluster %q; it must be among its remote_servers", name)
	}
	return err
}

// layout describes how the tables are spread. It must not change, since a document's shard follows from it.
func (s *Store) layout() string {
	if s.shards == nil {
		return "one server"
	}
	return fmt.Sprintf("cluster %s with %d shards", s.config.Cluster, len(s.shards))
}

// execOnShards runs a statement on each shard, or without a cluster on the one server.
func (s *Store) execOnShards(ctx context.Context, st statement) error {
	if s.shards == nil {
		return s.exec(ctx, st)
	}
	g, ctx := errgroup.WithContext(ctx)
	for _, conn := range s.shards {
		g.Go(func() error { return s.on(conn).exec(ctx, st) })
	}
	return g.Wait()
}

// withinShards returns a table expression with the rows that a query gives on each shard. The query may group and
// join by document as it likes; the one around it must sum what the shards give.
func (s *Store) withinShards(query string) string {
	if s.shards == nil {
		return "(" + query + ")"
	}
	return fmt.Sprintf("cluster('%s', view(%s))", s.config.Cluster, s.locally(query))
}

// defineTable runs a CREATE TABLE or ALTER TABLE of a migration where its table lies.
func (s *Store) defineTable(ctx context.Context, st statement) error {
	head, table, rest := cutTableName(st.sql)
	key, sharded := shardingKeys[table]
	if s.shards == nil || !sharded {
		return s.exec(ctx, st)
	}
	st.sql = head + s.localTable(table) + " " + rest
	if err := s.execOnShards(ctx, st); err != nil {
		return err
	}
	// The Distributed table holds no rows, and takes its columns from the shards' as they now are.
	st.sql = fmt.Sprintf("CREATE OR REPLACE TABLE %s ENGINE = Distributed('%s', currentDatabase(), %s, %s)", table, s.config.Cluster, table+localSuffix, key)
	return s.exec(ctx, st)
}

func cutTableName(definition string) (head, table, rest string) {
	for _, head := range []string{"CREATE TABLE IF NOT EXISTS ", "ALTER TABLE "} {
		if _, named, found := strings.Cut(definition, head); found {
			table, rest, _ = strings.Cut(named, " ")
			return head, table, rest
		}
	}
	panic("a statement of a migration names no table: " + definition)
}
