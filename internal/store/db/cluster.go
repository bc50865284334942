package db

import (
	"context"
	"fmt"
	"maps"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
	"golang.org/x/sync/errgroup"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// On a cluster each of these tables is a Distributed one, over a table on every shard whose name ends in localSuffix.
// All rows of one document lie on one shard. The catalog stays on the server that the store is connected to.
var shardingKeys = map[string]string{
	"documents": "doc", "sources": "doc", "predictions": "doc", "outcomes": "doc", "cells": "doc", "document_totals": "doc",
	"document_attributes": "doc", "run_attributes": "doc",
	"verdicts": "pair",
	"totals":   "item", // partial sums, which may lie anywhere
}

const localSuffix = "_local"

// DataTables returns the tables whose rows are written in batches.
func DataTables() []string { return slices.Sorted(maps.Keys(shardingKeys)) }

// Servers returns those that hold rows, and what they add to the name of a table.
func (d *DB) Servers() (servers []*DB, suffix string) {
	if d.shards == nil {
		return []*DB{d}, ""
	}
	return d.shards, localSuffix
}

// LocalTable returns the name under which a shard has its own rows of a table.
func (d *DB) LocalTable(table string) string {
	if d.shards == nil {
		return table
	}
	return identifier(d.database) + "." + table + localSuffix
}

// Locally returns a query in which the names of the tables stand for one shard's own rows.
func (d *DB) Locally(query string) string {
	if d.shards == nil {
		return query
	}
	var tables []string
	for _, table := range DataTables() {
		tables = append(tables, fmt.Sprintf("%s AS (SELECT * FROM %s)", table, d.LocalTable(table)))
	}
	return fmt.Sprintf("WITH %s SELECT * FROM (%s)", strings.Join(tables, ", "), query)
}

func identifier(name string) string {
	return "`" + strings.NewReplacer(`\`, `\\`, "`", "\\`").Replace(name) + "`"
}

var clusterName = regexp.MustCompile(`^[\w.-]+$`)

// connectShards opens a connection to each shard, with the credentials of the first. Tables are made and
// changed over these, which needs neither Keeper nor ON CLUSTER.
func (d *DB) connectShards(ctx context.Context, options clickhouse.Options) error {
	name := d.config.Cluster
	if !clusterName.MatchString(name) {
		return fault.New(fault.BadInput, "a cluster's name has only letters, digits, _, . and -, unlike %q", name)
	}
	var (
		p       = &Params{}
		host    string
		port    uint16
		replica uint32
	)
	err := d.Each(ctx, Statement{
		Name: "shards", Params: p,
		SQL: "SELECT currentDatabase(), host_name, port, replica_num FROM system.clusters WHERE cluster = " + p.Bind(name) + " ORDER BY shard_num",
	}, []any{&d.database, &host, &port, &replica}, func() error {
		if replica > 1 {
			return fault.New(fault.BadInput, "cluster %q has replicas, which fieldscore does not support; name a cluster with one server for each shard", name)
		}
		own := options
		own.Addr = []string{net.JoinHostPort(host, strconv.Itoa(int(port)))}
		own.DialContext = nil
		conn, err := clickhouse.Open(&own)
		if err != nil {
			return err
		}
		shard := &DB{config: d.config, conn: conn, database: d.database}
		d.shards = append(d.shards, shard)
		return shard.checkServer(ctx)
	})
	if err == nil && d.shards == nil {
		return fault.New(fault.BadInput, "ClickHouse has no cluster %q; it must be among its remote_servers", name)
	}
	return err
}

// Layout describes how the tables are spread. It must not change, since a document's shard follows from it.
func (d *DB) Layout() string {
	if d.shards == nil {
		return "one server"
	}
	return fmt.Sprintf("cluster %s with %d shards", d.config.Cluster, len(d.shards))
}

// ExecOnShards runs a statement on each shard, or without a cluster on the one server.
func (d *DB) ExecOnShards(ctx context.Context, st Statement) error {
	if d.shards == nil {
		return d.Exec(ctx, st)
	}
	g, ctx := errgroup.WithContext(ctx)
	for _, shard := range d.shards {
		g.Go(func() error { return shard.Exec(ctx, st) })
	}
	return g.Wait()
}

// WithinShards returns a table expression with the rows that a query gives on each shard. The query may group and
// join by document as it likes; the one around it must sum what the shards give.
func (d *DB) WithinShards(query string) string {
	if d.shards == nil {
		return "(" + query + ")"
	}
	return fmt.Sprintf("cluster('%s', view(%s))", d.config.Cluster, d.Locally(query))
}

// DefineTable runs a CREATE TABLE or ALTER TABLE of a migration where its table lies.
func (d *DB) DefineTable(ctx context.Context, st Statement) error {
	head, table, rest := cutTableName(st.SQL)
	key, sharded := shardingKeys[table]
	if d.shards == nil || !sharded {
		return d.Exec(ctx, st)
	}
	st.SQL = head + d.LocalTable(table) + " " + rest
	if err := d.ExecOnShards(ctx, st); err != nil {
		return err
	}
	// The Distributed table holds no rows, and takes its columns from the shards' as they now are.
	st.SQL = fmt.Sprintf("CREATE OR REPLACE TABLE %s ENGINE = Distributed('%s', currentDatabase(), %s, %s)", table, d.config.Cluster, table+localSuffix, key)
	return d.Exec(ctx, st)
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
