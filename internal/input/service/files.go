package service

import (
	"path"
	"strings"
)

// SideFiles returns those among the names in a folder, with slashes, that a service or a labelling tool saves beside
// the files with values. They are JSON, but no documents.
func SideFiles(names []string) map[string]bool {
	labelled := map[string]bool{} // documents and their folders
	hasCustomOutput := false
	for _, name := range names {
		document, isLabels := strings.CutSuffix(name, labelsSuffix+".json")
		if isLabels {
			labelled[document] = true
			labelled[path.Dir(name)+"/"] = true
		}
		hasCustomOutput = hasCustomOutput || strings.Contains("/"+name, "/custom_output/")
	}
	side := map[string]bool{}
	for _, name := range names {
		document := strings.TrimSuffix(strings.TrimSuffix(name, ".ocr.json"), ".result.json")
		switch {
		case document != name && labelled[document]:
		case path.Base(name) == "fields.json" && labelled[path.Dir(name)+"/"]:
		case hasCustomOutput && strings.Contains("/"+name, "/standard_output/"):
		default:
			continue
		}
		side[name] = true
	}
	return side
}
