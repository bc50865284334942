// Package pairing works out the settings under which an input's ids and keys would meet those of annotations.
// What it finds are proposals: the caller reads the input by them to see whether they hold.
package pairing

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
)

// Known are the ids to be met.
type Known struct {
	Has func(id string) bool
	// Some are a few of them.
	Some []string
}

// KnownOf returns texts as known ids.
func KnownOf(ids []string) Known {
	set := map[string]bool{}
	for _, id := range ids {
		set[id] = true
	}
	return Known{Has: func(id string) bool { return set[id] }, Some: ids[:min(len(ids), 100)]}
}

// idWay is a way to find ids. Its weight is the length of those that it pairs, since short ones pair by chance.
type idWay struct {
	model.Reading
	weight int
}

func (w *idWay) offer(other idWay) {
	if other.weight > w.weight {
		*w = other
	}
}

// IDs returns the id key and the id pattern that pair the most of an input's documents, and whether any does.
func IDs(c *input.Clues, known Known) (model.Reading, bool) {
	best := findIDs(c, known)
	return best.Reading, best.weight > 0
}

func findIDs(c *input.Clues, known Known) (best idWay) {
	// Files come first, since a pattern that matches a file's name is applied to that, with its extension.
	best.offer(findPattern(c.Files, true, known))
	best.offer(findPattern(c.IDs, false, known))
	for _, key := range shortestFirst(c.Keys) {
		way := findPattern(c.Keys[key], false, known)
		way.IDKey = key
		best.offer(way)
	}
	return best
}

// OwnIDs is IDs for annotations, whose ids the predictions' may yet have to be cut down to.
func OwnIDs(annotations, predictions *input.Clues) (model.Reading, bool) {
	var best idWay
	offer := func(r model.Reading, texts []string) {
		ofText, _ := input.IDFinder(r.IDPattern)
		var ids []string
		for _, text := range texts {
			ids = append(ids, ofText(text))
		}
		named := &input.Clues{IDs: predictions.IDs, Files: predictions.Files}
		best.offer(idWay{r, findIDs(named, KnownOf(ids)).weight})
	}
	for _, key := range append([]string{""}, shortestFirst(annotations.Keys)...) {
		texts := annotations.Keys[key]
		if key == "" {
			texts = annotations.IDs
		}
		offer(model.Reading{IDKey: key}, texts)
		offer(model.Reading{IDKey: key, IDPattern: withoutEnding(texts)}, texts)
	}
	best.offer(findIDs(annotations, KnownOf(predictions.IDs)))
	return best.Reading, best.weight > 0
}

func shortestFirst(keys map[string][]string) []string {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(keys)), func(name string) bool { return !isUsable(name) })
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
	return names
}

// isUsable reports whether a name can stand in a setting, and that in a message.
func isUsable(name string) bool {
	return name != "" && len(name) <= longestText && !strings.ContainsAny(name, "=`") && !strings.ContainsFunc(name, unicode.IsControl)
}

const longestText = 300

var lastWord = regexp.MustCompile(`[^\pL\pN]+\pL[\pL\pN]*$`)

// withoutEnding returns a pattern that takes off the word that all texts end with, such as ".pdf", or "".
func withoutEnding(texts []string) string {
	if len(texts) == 0 {
		return ""
	}
	ending := lastWord.FindString(texts[0])
	if !isUsable(ending) || slices.ContainsFunc(texts, func(text string) bool { return !strings.HasSuffix(text, ending) }) {
		return ""
	}
	return "^(.*)" + regexp.QuoteMeta(ending) + "$"
}

// findPattern returns the pattern that takes the most known ids from texts. It is empty if they are ids as they stand.
func findPattern(texts []string, areFiles bool, known Known) (best idWay) {
	const mostTexts, mostExamples = 200, 3
	texts = slices.Compact(slices.Clone(texts[:min(len(texts), mostTexts)]))
	patterns := []string{""}
	examples := 0
	for _, text := range texts {
		before, after, found := cutID(text, known)
		if found {
			patterns = append(patterns, patternsAround(before, after, areFiles)...)
			examples++
		}
		if examples == mostExamples {
			break
		}
	}
	if examples == 0 {
		return best
	}
	for _, pattern := range patterns {
		best.offer(idWay{model.Reading{IDPattern: pattern}, weigh(pattern, texts, areFiles, known)})
	}
	return best
}

// weigh returns the weight of a pattern. It has none if it gives two texts one id, or would change a known id.
func weigh(pattern string, texts []string, areFiles bool, known Known) (weight int) {
	ofText, ofFile := input.IDFinder(pattern)
	if slices.ContainsFunc(known.Some, func(id string) bool { return ofText(id) != id }) {
		return 0
	}
	find := ofText
	if areFiles {
		find = ofFile
	}
	sources := map[string]string{}
	for _, text := range texts {
		id := find(text)
		source, seen := sources[id]
		if seen && source != text {
			return 0
		}
		sources[id] = text
		if !seen && known.Has(id) {
			weight += len(id)
		}
	}
	return weight
}

// cutID finds the longest known id that stands in a text as whole words, and returns what is around it.
func cutID(text string, known Known) (before, after string, found bool) {
	if !isUsable(text) {
		return "", "", false
	}
	starts := []int{0}
	var ends []int
	for at, r := range text {
		if !unicode.In(r, unicode.L, unicode.N, unicode.M) {
			ends = append(ends, at)
			starts = append(starts, at+len(string(r)))
		}
	}
	ends = append(ends, len(text))
	const mostWords = 30
	if len(ends) > mostWords {
		return "", "", false
	}
	longest := 0
	for _, start := range starts {
		for _, end := range ends {
			if end-start > longest && known.Has(text[start:end]) {
				longest = end - start
				before = text[:start]
				after = text[end:]
			}
		}
	}
	return before, after, longest > 0
}

var firstWord = regexp.MustCompile(`^[^\pL\pN]+\pL+[^\pL\pN]`)

// patternsAround returns patterns for an id between two texts. Of what follows the id, the first takes only one word,
// since the rest often names the model, and so differs in the next run.
func patternsAround(before, after string, isFile bool) (patterns []string) {
	quote := regexp.QuoteMeta
	if isFile {
		_, before = path.Split(before)
	}
	folder, _, namesFolder := strings.Cut(after, "/")
	if isFile && namesFolder {
		return []string{quote(before) + "([^/]+)" + quote(folder) + "/" + quote(path.Base(after)) + "$", "([^/]+)/[^/]+$"}
	}
	heads := []string{"^" + quote(before)}
	if before != "" {
		separator := quote(string([]rune(before)[len([]rune(before))-1]))
		heads = append(heads, "^.*?"+separator, "^.*"+separator)
	}
	var tails []string
	if word := firstWord.FindString(after); word != "" {
		tails = append(tails, "(.*)"+quote(word))
	}
	tails = append(tails, "(.*)"+quote(after)+"$")
	if after != "" {
		separator := quote(string([]rune(after)[0]))
		tails = append(tails, "(.*)"+separator, "(.*?)"+separator)
	}
	for _, head := range heads {
		for _, tail := range tails {
			patterns = append(patterns, head+tail)
		}
	}
	return patterns
}

// Changes reports whether the settings for ids could give an input others.
func Changes(r model.Reading, c *input.Clues) bool {
	ofText, ofFile := input.IDFinder(r.IDPattern)
	_, asNamed := input.IDFinder("")
	for key := range c.Keys {
		if record.SameName(key, r.IDKey) {
			return true
		}
	}
	return r.IDKey == "*" || slices.ContainsFunc(c.IDs, func(id string) bool { return ofText(id) != id }) ||
		slices.ContainsFunc(c.Files, func(name string) bool { return ofFile(name) != asNamed(name) })
}
