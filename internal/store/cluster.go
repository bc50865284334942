package store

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
	"totals": "item", // partial sums, which may lie anywhere
}

const localSuffix = "_local"

var shardedTable = regexp.MustCompile(`\b((?:FROM|JOIN|INTO|TABLE|EXISTS)\s+)(` + strings.Join(slices.Collect(maps.Keys(shardingKeys)), "|") + `)\b`)

// local rewrites our own SQL, which holds no text of users', to use the tables of one shard.
func (s *Store) local(sql string) string {
	return shardedTable.ReplaceAllString(sql, "${1}"+strings.ReplaceAll(identifier(s.database), "$", "$$")+".${2}"+localSuffix)
}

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
		if err == nil {
			s.shards = append(s.shards, conn)
		}
		return err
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

// execOnShards runs a statement on the rows of each shard, there. Without a cluster it is exec.
func (s *Store) execOnShards(ctx context.Context, st statement) error {
	if s.shards == nil {
		return s.exec(ctx, st)
	}
	st.sql = s.local(st.sql)
	g, ctx := errgroup.WithContext(ctx)
	for _, conn := range s.shards {
		g.Go(func() error {
			return s.run(ctx, st, func(ctx context.Context, args []any) error { return conn.Exec(ctx, st.sql, args...) })
		})
	}
	return g.Wait()
}

// withinShards returns a table expression with the rows that a query gives on each shard. The query may group and
// join by document as it likes; the one around it must sum what the shards give.
func (s *Store) withinShards(query string) string {
	if s.shards == nil {
		return "(" + query + ")"
	}
	return fmt.Sprintf("cluster('%s', view(%s))", s.config.Cluster, s.local(query))
}

// migrateTable runs one statement of a migration where its table lies.
func (s *Store) migrateTable(ctx context.Context, st statement) error {
	match := shardedTable.FindStringSubmatch(st.sql)
	if s.shards == nil || match == nil {
		return s.exec(ctx, st)
	}
	if err := s.execOnShards(ctx, st); err != nil {
		return err
	}
	// The Distributed table holds no rows, and takes its columns from the shards' as they now are.
	table := match[2]
	st.sql = fmt.Sprintf("CREATE OR REPLACE TABLE %s ENGINE = Distributed('%s', currentDatabase(), %[1]s%[3]s, %[4]s)",
		table, s.config.Cluster, localSuffix, shardingKeys[table])
	return s.exec(ctx, st)
}
