package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"html"
	"io"
	"log/slog"
	"os"
	"path/filepath"
)

// Database is the database that Start creates. The engine's user may create others whose names begin with it.
const Database = "fieldscore"

// DefaultMaxMemory leaves room below 4 GiB for what ClickHouse does not count.
const DefaultMaxMemory = 3584 << 20

const (
	host = "127.0.0.1"
	user = "fieldscore"
)

// Config says where and how an engine runs.
type Config struct {
	// Dir holds the data. Start creates it, and makes it private to the user.
	Dir string
	// MaxMemory caps the engine's memory, in bytes. 0 is DefaultMaxMemory.
	MaxMemory int64
	// Port and Password are fixed only where engines must know each other. Otherwise they are a free port and a random password.
	Port     int
	Password string
	// Clusters gives, for each cluster's name, the ports of its shards: engines on this machine with the same Password.
	Clusters map[string][]int
	// Progress receives the report on fetching the library. It may be nil.
	Progress io.Writer
	// Logger is told when the engine dies. It may be nil.
	Logger *slog.Logger
}

// tree is a ClickHouse configuration. A list stands for a repeated element.
type tree = map[string]any

func (c Config) server(port int) tree {
	clusters := tree{}
	for name, ports := range c.Clusters {
		var shards []any
		for _, port := range ports {
			shards = append(shards, tree{"replica": tree{"host": host, "port": port, "user": user, "password": c.Password}})
		}
		clusters[name] = tree{"shard": shards}
	}
	return tree{
		"listen_host":    host,
		"tcp_port":       port,
		"users_config":   filepath.Join(c.Dir, "users.xml"),
		"tmp_path":       filepath.Join(c.Dir, "tmp") + "/",
		"remote_servers": clusters,
		"timezone":       "UTC",

		"max_server_memory_usage":                     c.MaxMemory,
		"merges_mutations_memory_usage_soft_limit":    c.MaxMemory / 4,
		"mark_cache_size":                             c.MaxMemory / 16,
		"database_atomic_delay_before_drop_table_sec": 0,
	}
}

func (c Config) users() tree {
	digest := sha256.Sum256([]byte(c.Password))
	loopback := tree{"ip": host}
	grants := []any{
		"GRANT ALL ON " + Database + "*.*",
		"GRANT CREATE TEMPORARY TABLE, KILL QUERY ON *.*",
		"GRANT TABLE ENGINE ON MergeTree",
		"GRANT TABLE ENGINE ON ReplacingMergeTree",
		"GRANT TABLE ENGINE ON Memory",
	}
	for _, table := range []string{"clusters", "columns", "databases", "disks", "merges", "mutations", "parts", "processes", "tables"} {
		grants = append(grants, "GRANT SELECT ON system."+table)
	}
	if len(c.Clusters) > 0 {
		grants = append(grants, "GRANT TABLE ENGINE ON Distributed", "GRANT REMOTE ON *.*")
	}
	return tree{
		"profiles": tree{
			"default": tree{"log_queries": 0},
			"boot":    tree{"max_sessions_for_user": 1},
		},
		"quotas": tree{"default": tree{}},
		"users": tree{
			// The session that opens the port must be this user, without a password.
			// It keeps the user's only place, so nobody else gets in that way.
			"default": tree{"password": "", "profile": "boot", "networks": loopback,
				"grants": tree{"query": "GRANT SYSTEM LISTEN ON *.*"}},
			user: tree{"password_sha256_hex": hex.EncodeToString(digest[:]), "profile": "default", "networks": loopback,
				"grants": tree{"query": grants}},
		},
	}
}

// arguments writes the configuration files and returns the command line of clickhouse-local.
func (c Config) arguments(port int) ([]string, error) {
	for name, content := range map[string]tree{"config.xml": c.server(port), "users.xml": c.users()} {
		if err := os.WriteFile(filepath.Join(c.Dir, name), appendXML(nil, "clickhouse", content), 0o600); err != nil {
			return nil, err
		}
	}
	return []string{
		"clickhouse", "--path=" + c.Dir, "--config-file=" + filepath.Join(c.Dir, "config.xml"),
		"--interactive", "--disable_suggestion", "--history_file=" + os.DevNull, "--query=SYSTEM START LISTEN TCP",
	}, nil
}

func appendXML(dst []byte, name string, value any) []byte {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			dst = appendXML(dst, name, item)
		}
		return dst
	case tree:
		dst = fmt.Appendf(dst, "<%s>\n", name)
		for key, item := range value {
			dst = appendXML(dst, key, item)
		}
		return fmt.Appendf(dst, "</%s>\n", name)
	}
	return fmt.Appendf(dst, "<%s>%s</%[1]s>\n", name, html.EscapeString(fmt.Sprint(value)))
}
