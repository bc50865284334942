package db

import (
	"context"

	"github.com/ClickHouse/clickhouse-go/v2/lib/proto"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// Older servers lack settings that the tables and queries use.
var (
	oldestServer = proto.Version{Major: 24, Minor: 11}
	testedServer = proto.Version{Major: 26, Minor: 7}
)

// pushConditions would send a query's conditions to the shards along with its subquery, where the tables that they name do not exist.
const pushConditions = "allow_push_predicate_ast_for_distributed_subqueries"

func checkVersion(version proto.Version) error {
	if proto.CheckMinVersion(oldestServer, version) {
		return nil
	}
	return fault.New(fault.BadInput, "ClickHouse %s is too old: fieldscore needs %d.%d or later, and is tested on %d.%d",
		version, oldestServer.Major, oldestServer.Minor, testedServer.Major, testedServer.Minor)
}

// checkServer refuses a ClickHouse on which commits would not hold. They rely on one server that runs a query id only
// once at a time and shows every insert at once, which replicas do not.
func (d *DB) checkServer(ctx context.Context) error {
	server, err := d.conn.ServerVersion()
	if err != nil {
		return translate(err)
	}
	if err := checkVersion(server.Version); err != nil {
		return err
	}
	d.pushesConditions = proto.CheckMinVersion(proto.Version{Major: 25, Minor: 1}, server.Version)
	var cloud bool
	var databaseEngine, tableEngine string
	p := &Params{}
	err = d.One(ctx, Statement{Name: "engines", Params: p, SQL: `
		SELECT toBool(getSetting('cloud_mode')),
			ifNull((SELECT any(engine) FROM system.databases WHERE name = currentDatabase()), ''),
			ifNull((SELECT any(engine) FROM system.tables WHERE database = currentDatabase() AND engine LIKE '%_MergeTree'
				AND engine != 'ReplacingMergeTree' AND ` + OneOf(p, "name", tableNames()) + `), '')`,
	}, &cloud, &databaseEngine, &tableEngine)
	const need = "fieldscore needs an Atomic database with plain MergeTree tables, on one server for each shard"
	switch {
	case err != nil:
		return err
	case cloud:
		return fault.New(fault.BadInput, "ClickHouse Cloud is not supported, since it spreads queries over replicas; %s", need)
	case databaseEngine != "Atomic":
		return fault.New(fault.BadInput, "the ClickHouse database has the engine %s; %s", databaseEngine, need)
	case tableEngine != "":
		return fault.New(fault.BadInput, "the store has tables with the engine %s; %s", tableEngine, need)
	}
	return nil
}

// tableNames returns every name that one of the store's tables can have.
func tableNames() []string {
	names := []string{"catalog", "migrations"}
	for _, table := range DataTables() {
		names = append(names, table, table+localSuffix)
	}
	return names
}
