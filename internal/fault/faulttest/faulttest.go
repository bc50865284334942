// Package faulttest finds the messages in the source, for tests of how they name settings.
package faulttest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// Texts returns every string literal outside cmd and tests, by its place. root is the folder of go.mod.
func Texts(t *testing.T, root string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	files := token.NewFileSet()
	visit := func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil || ast.IsGenerated(file) {
			return err
		}
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				texts[files.Position(literal.Pos()).String()], _ = strconv.Unquote(literal.Value)
			}
		}
		return nil
	}
	for _, folder := range []string{"graph", "internal"} {
		if err := filepath.WalkDir(filepath.Join(root, folder), visit); err != nil {
			t.Fatal(err)
		}
	}
	return texts
}

// Settings returns each setting that a message names, with one place where it does.
func Settings(t *testing.T, root string) map[string]string {
	t.Helper()
	settings := map[string]string{}
	for place, text := range Texts(t, root) {
		fault.Reword(text, func(setting string) string {
			settings[setting] = place
			return ""
		})
	}
	if settings["idKey"] == "" {
		t.Fatalf("the search for settings found only %v", settings)
	}
	return settings
}
