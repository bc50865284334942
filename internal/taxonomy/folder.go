package taxonomy

import (
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// ParseFolder reads a taxonomy that has a document type for each YAML or JSON file of a folder, named after the file.
// The files may have maxBytes in all. Those that hidden accepts are left out.
func ParseFolder(name string, folder fs.FS, maxBytes int64, hidden func(file string) bool) (*Taxonomy, error) {
	t := &Taxonomy{}
	files := map[string]string{} // by type
	left := maxBytes
	err := fs.WalkDir(folder, ".", func(file string, entry fs.DirEntry, err error) error {
		typeName := typeNameOf(file)
		switch {
		case err != nil || entry.IsDir() || typeName == "" || hidden(file):
			return err
		case files[typeName] != "":
			return fault.New(fault.BadInput, "%s: both %q and %q describe the document type %q", name, files[typeName], file, typeName)
		case len(files) == MaxTypes:
			return errTooManyTypes()
		}
		files[typeName] = file
		data, err := readAtMost(folder, file, left+1)
		if err != nil {
			return fault.Wrap(err, fault.BadInput, "%s: %q cannot be read", name, file)
		}
		left -= int64(len(data))
		if left < 0 {
			return fault.New(fault.LimitExceeded, "%s: a taxonomy has at most %d bytes; `maxDocumentSize` raises the limit", name, maxBytes)
		}
		return t.addFile(typeName, path.Join(name, file), data)
	})
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fault.New(fault.BadInput, "%s has no file that ends in .yaml, .yml or .json; it needs one for each document type", name)
	}
	return t, t.Validate(maxMembers)
}

// addFile leaves out ids, since each file may have been printed by another node.
func (t *Taxonomy) addFile(typeName, file string, data []byte) error {
	own, err := Parse(file, data)
	if err != nil {
		return err
	}
	if len(own.Types()) > 0 {
		return fault.New(fault.BadInput, "%s: a file of a folder describes one document type, and this one lists several; give the file itself", file)
	}
	documentType := &own.WithoutIDs().Group
	documentType.Name = typeName
	documentType.IsType = true
	documentType.TypeDefaults = own.Defaults
	t.Groups = append(t.Groups, documentType)
	return t.checkSize(maxMembers)
}

// typeNameOf returns a file's name without endings such as .schema.json, or "" if it holds no taxonomy.
func typeNameOf(file string) string {
	name := path.Base(file)
	cut := func(endings ...string) bool {
		ending := path.Ext(name)
		found := slices.Contains(endings, strings.ToLower(ending))
		if found {
			name = strings.TrimSuffix(name, ending)
		}
		return found
	}
	if !cut(".json", ".yaml", ".yml") {
		return ""
	}
	cut(".schema", ".taxonomy")
	return norm.NFC.String(strings.TrimSpace(name))
}

func readAtMost(folder fs.FS, name string, size int64) ([]byte, error) {
	file, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, size))
}
