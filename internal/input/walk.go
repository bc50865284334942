package input

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Hidden reports whether a member of a folder or zip, named with slashes, is left out: a hidden file, or one
// that a system or an editor has put there.
func Hidden(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if strings.HasPrefix(part, ".") && part != "." && part != ".." || strings.HasPrefix(part, "~$") ||
			part == "__MACOSX" || part == "Thumbs.db" || part == "desktop.ini" {
			return true
		}
	}
	return false
}

// Files returns the names, with slashes, of the files below a folder, but nothing hidden. Links are followed, since to
// leave one out would drop documents silently; the system ends a cycle of them with an error.
func Files(root string) ([]string, error) { return appendFiles(nil, root, "") }

func appendFiles(names []string, root, dir string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(root, dir))
	for i := 0; i < len(entries) && err == nil; i++ {
		if Hidden(entries[i].Name()) {
			continue
		}
		name := path.Join(dir, entries[i].Name())
		mode := entries[i].Type()
		if mode&fs.ModeSymlink != 0 {
			target, err := os.Stat(filepath.Join(root, name))
			if err != nil {
				return nil, err
			}
			mode = target.Mode()
		}
		switch {
		case mode.IsDir():
			names, err = appendFiles(names, root, name)
		case mode.IsRegular():
			names = append(names, name)
		}
	}
	return names, err
}
