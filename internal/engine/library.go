package engine

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/npmcache"
)

const (
	libraryVersion = "26.7.3-stable.1"
	libraryFile    = "libchdb.so"
	otherWays      = "Instead, you can set CHDB_LIB_PATH to an installed " + libraryFile + ", or give `clickhouse` the DSN of a ClickHouse server"
)

// builds lists chDB's packages. Only linux/amd64 has been run, so only it has a pinned digest.
var builds = map[string]npmcache.Package{
	"linux/amd64": {
		Name:      "@chdb/lib-linux-x64-gnu",
		Integrity: "sha512-XP97mMqnc5tZpKQywR8N7cLTsHNiTmHr30pC5mzo3jWmukjKn2IBa60c2B/gWUNcuFjOMjWoorQICCqBVj5wpw==",
	},
	"linux/arm64":  {Name: "@chdb/lib-linux-arm64-gnu"},
	"darwin/amd64": {Name: "@chdb/lib-darwin-x64"},
	"darwin/arm64": {Name: "@chdb/lib-darwin-arm64"},
}

// Library returns the path of chDB, ClickHouse as a shared library, and fetches it at first use.
func Library(ctx context.Context, progress io.Writer) (string, error) {
	if path := os.Getenv("CHDB_LIB_PATH"); path != "" {
		if info, err := os.Stat(path); err != nil || info.IsDir() {
			return "", fault.New(fault.BadInput, "CHDB_LIB_PATH is %q, which is not a file; it must name %s itself", path, libraryFile)
		}
		return filepath.Abs(path)
	}
	platform := runtime.GOOS + "/" + runtime.GOARCH
	build, ok := builds[platform]
	if !ok {
		return "", fault.New(fault.Unavailable, "there is no embedded ClickHouse for %s.\n%s", platform, otherWays)
	}
	build.Version = libraryVersion
	build.Files = []string{libraryFile}
	build.Purpose = "the ClickHouse engine"
	dir, err := build.Fetch(ctx, progress)
	if fault.Is(err, fault.Unavailable) {
		err = fault.Wrap(err, fault.Unavailable, "%v.\n%s", err, otherWays)
	}
	return filepath.Join(dir, libraryFile), err
}
