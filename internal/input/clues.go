package input

import (
	"errors"
	"maps"
	"regexp"
	"slices"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

// Clues are the texts of some of an input's documents that their ids could be taken from.
type Clues struct {
	IDs []string
	// Files are the names of those that are one document each.
	Files []string
	Keys  map[string][]string

	// withoutID counts the records that had none, and tableWithoutID says that a whole table had none.
	withoutID      int
	tableWithoutID bool
}

// LackedIDs reports whether an input that failed had no ids of its own, as against some faulty ones among its documents.
// The clues may be nil.
func (c *Clues) LackedIDs(documents int) bool {
	return c != nil && (c.tableWithoutID || c.Files != nil || c.withoutID >= min(documents, reading.MaxProblems))
}

// Add takes in a record.
func (c *Clues) Add(r *record.Record) {
	c.IDs = append(c.IDs, r.ID)
	if r.Origin.Line == 0 {
		c.Files = append(c.Files, r.Origin.File)
	}
	texts := textsOf(r.Values)
	maps.Copy(texts, textsOf(r.Extra))
	if r.URI != "" {
		texts["uri"] = []string{r.URI}
	}
	c.addTexts(texts)
}

func (c *Clues) addTexts(texts map[string][]string) {
	if c.Keys == nil {
		c.Keys = map[string][]string{}
	}
	const mostKeys = 1000
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		if len(c.Keys) < mostKeys || c.Keys[key] != nil {
			c.Keys[key] = append(c.Keys[key], texts[key]...)
		}
	}
}

// textsOf returns, by their paths, the values that an object has once.
func textsOf(object record.Tree) map[string][]string {
	texts := map[string][]string{}
	for path, values := range record.Leaves(object) {
		if len(values) == 1 {
			texts[path] = []string{values[0].Trimmed()}
		}
	}
	return texts
}

// CluesIn returns those in an error of Load, or nil if other ids would not mend the input.
func CluesIn(err error) *Clues {
	var c Clues
	problems, _ := errors.AsType[reading.Problems](err)
	for _, problem := range problems {
		missing, lacksID := errors.AsType[*reading.MissingID](problem)
		placed, isPlaced := errors.AsType[*reading.Problem](problem)
		switch {
		case lacksID:
			c.addTexts(missing.Texts)
			c.withoutID++
			c.tableWithoutID = c.tableWithoutID || missing.OfTable
		case isPlaced && placed.At.Document != "" && placed.At.Line == 0 && placed.At.Sheet == "":
			c.Files = append(c.Files, placed.At.File) // files of one name in several folders have one id
		}
	}
	if c.Keys == nil && c.Files == nil {
		return nil
	}
	return &c
}

// IDFinder returns functions that give the id of a text and of a file's name under an id pattern, which may be empty.
func IDFinder(pattern string) (ofText, ofFile func(string) string) {
	s := &settings{Options: Options{IDPattern: pattern}}
	if pattern != "" {
		s.pattern, _ = regexp.Compile(pattern) // one that is not valid matches nothing
	}
	return s.documentID, func(name string) string { return s.nameOf(name).id }
}
