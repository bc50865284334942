package source

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/annotate"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

const (
	maxMarks = 200
	// maxClues is the most cells of a row, or words of a name, that are looked for.
	maxClues = 40
)

// Location is where a value stands in a document.
type Location struct {
	// Searchable is false if having no marks says nothing about the value.
	Searchable bool
	// Marks has the likeliest first.
	Marks []Mark
}

// Mark is one occurrence: on a Page of a PDF, or from Start to End in a text, in UTF-16 units.
type Mark struct {
	Page       *int
	Boxes      []Box
	Start, End *int
}

// Box is a part of a page, in shares from 0 to 1.
type Box struct{ Left, Top, Width, Height float64 }

// Cell is one of an annotation, with the value to find for it.
type Cell struct {
	// Index is the part of the taxonomy for the document's type.
	Index      *taxonomy.Index
	Annotation record.Tree
	Field      *taxonomy.Field
	Rows       []int
	// Value is nil for the annotation's.
	Value record.Tree
}

// Locate finds a cell's value in a source file, which may be nil, or if that has no text in the document's own text.
func Locate(ctx context.Context, file *record.Source, text string, cell Cell) (*Location, error) {
	if tables := len(cell.Field.Group.Tables()); len(cell.Rows) != tables || tables > 0 && slices.Min(cell.Rows) < 0 {
		return nil, fault.New(fault.BadInput, "the field %.200q needs a position, from 0, in each of the %d tables around it", cell.Field.Path, tables)
	}
	l, err := layoutOf(ctx, file, text)
	if err != nil {
		return nil, err
	}
	if cell.Value == nil {
		cell.Value = annotate.Get(cell.Annotation, cell.Index, cell.Field, cell.Rows)
	}
	items, err := l.findItems(ctx, cell)
	if err != nil {
		return nil, err
	}
	// Each item's likeliest comes before any item's second.
	var spans []span
	for i := range maxMarks {
		for _, item := range items {
			if i < len(item) && len(spans) < maxMarks && !slices.Contains(spans, item[i]) {
				spans = append(spans, item[i])
			}
		}
	}
	isPrinted := cell.Field.Type != value.Boolean // which is often a tick, or only implied
	return &Location{len(spans) > 0 || l.whole && l.folded.text != "" && isPrinted, l.marks(spans)}, nil
}

func layoutOf(ctx context.Context, file *record.Source, text string) (*layout, error) {
	if file != nil && file.MediaType == pdfType {
		l, err := pdfLayout(ctx, file)
		if err != nil || l.folded.text != "" {
			return l, err
		}
	} else if file != nil && isText(file) {
		content, err := readText(ctx, file)
		if err != nil {
			return nil, err
		}
		return textLayout(ctx, keyOf(file), content, file.MediaType)
	}
	content := excerpt{text[:min(len(text), maxSearchedRunes)], len(text) <= maxSearchedRunes}
	return textLayout(ctx, fmt.Sprintf("%x", sha256.Sum256([]byte(text))), content, "")
}

// scalars returns the first few of the values, items and answers that a cell holds.
func scalars(v record.View, most int) (all []record.Scalar) {
	if v.IsAnyOf() {
		v = v.Member("anyOf")
	}
	if s := v.Scalar(); !s.Blank() {
		return []record.Scalar{s}
	}
	for _, item := range v.Items() {
		if len(all) < most {
			all = append(all, scalars(item, most-len(all))...)
		}
	}
	return all
}

// find returns the occurrences of one value, in the order of the text.
func (l *layout) find(ctx context.Context, rule value.Rule, wanted record.Scalar) (found []span, err error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	kind := rule.ComparedAs()
	isFigure := (rule.Kind() == value.Number || kind == value.Date) && value.ReadsAs(kind, wanted.Text, wanted.Kind)
	if isFigure {
		found, err = l.findFigure(ctx, kind, rule.Options, wanted)
		if len(found) > 0 || kind != value.Date {
			return distinct(found), err
		}
	}
	for _, text := range spellings(rule, wanted) {
		found = append(found, l.findText(text)...)
	}
	// Models are often asked for a date or a number in a field of text.
	if guess := value.Guess(new(value.Scratch), wanted).Kind; len(found) == 0 && kind == value.Text && (guess == value.Date || guess == value.Number) {
		found, err = l.findFigure(ctx, guess, rule.Options, wanted)
	}
	return distinct(found), err
}

// spellings returns a value and the other names that its rule has for it.
func spellings(rule value.Rule, wanted record.Scalar) []string {
	rule.Options.Similarity = nil
	m := value.NewMatcher(rule)
	texts := []string{string(wanted.Text), m.Remainder(string(wanted.Text))}
	others := slices.Concat(rule.Choices, rule.Options.ValueAliases)
	if rule.Kind() == value.Boolean {
		others = append(others, value.Alternative{Value: "yes", Aliases: []string{"y", "true", "no", "n", "false"}})
	}
	var s value.Scratch
	v := m.Parse(&s, wanted.Text, wanted.Kind)
	for _, other := range others {
		for _, name := range append([]string{other.Value}, other.Aliases...) {
			if v.Key != 0 && m.Parse(&s, []byte(name), record.String).Key == v.Key {
				texts = append(texts, name)
			}
		}
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

// findItems returns the occurrences of each value of a cell, the likeliest first.
func (l *layout) findItems(ctx context.Context, cell Cell) (items [][]span, err error) {
	var clues []clue
	var nth int
	hasClues := false
	for _, item := range scalars(cell.Value.View(), maxMarks) {
		spans, err := l.find(ctx, cell.Index.Rule(cell.Field), item)
		if err != nil {
			return nil, err
		}
		if len(spans) > 1 && !hasClues {
			clues, nth, err = l.rowClues(ctx, cell, spans)
			if err != nil {
				return nil, err
			}
			if len(clues) == 0 && nth == 0 {
				clues = l.nameClues(cell.Field)
			}
			hasClues = true
		}
		spans = l.rank(spans, clues, nth)
		items = append(items, slices.Clone(spans[:min(len(spans), maxMarks)]))
	}
	return items, nil
}

// rowClues finds the other cells of a cell's row and of the rows around that. nth counts the earlier cells that no clue
// tells from it: those with its value in its row, and in equal rows.
func (l *layout) rowClues(ctx context.Context, cell Cell, own []span) (clues []clue, nth int, err error) {
	if len(cell.Rows) == 0 || cell.Annotation == nil {
		return nil, 0, nil
	}
	values := annotate.Canonical(cell.Annotation, cell.Index).View()
	tables := cell.Field.Group.Tables()
	twins := 0
	for _, field := range cell.Index.Fields {
		if field == cell.Field {
			nth = twins
			twins++
			continue
		}
		if !slices.Contains(tables, field.Group.Table()) || len(clues) >= maxClues {
			continue
		}
		for _, other := range scalars(groupAt(values, field.Group, cell.Rows).Member(field.Name), 1) {
			spans, err := l.find(ctx, cell.Index.Rule(field), other)
			switch {
			case err != nil:
				return nil, 0, err
			case field.Group == cell.Field.Group && slices.Equal(spans, own):
				twins++
			case tells(spans):
				clues = append(clues, clue{l.places(spans), 1 / math.Log2(float64(1+len(spans))), sameRow})
			}
		}
	}
	last := len(cell.Rows) - 1
	table := tables[last]
	row := groupAt(values, table, cell.Rows).JSON()
	for i, earlier := range groupAt(values, table.Parent, cell.Rows).Member(table.Name).Items() {
		if i < cell.Rows[last] && bytes.Equal(earlier.JSON(), row) {
			nth += twins
		}
	}
	return clues, nth, nil
}

// tells reports whether something occurs, and seldom enough to be a clue.
func tells(spans []span) bool { return len(spans) > 0 && len(spans) <= 10_000 }

// groupAt returns a group of canonical values, or one of its rows.
func groupAt(values record.View, g *taxonomy.Group, rows []int) record.View {
	if g.Parent == nil || g.IsType {
		return values
	}
	group := groupAt(values, g.Parent, rows).Member(g.Name)
	if g.Repeating && group.Is(record.Array) {
		return group.Item(rows[len(g.Tables())-1])
	}
	return group
}

var nameWord = regexp.MustCompile(`\p{Lu}?[^\p{Lu}\P{L}]+|\p{Lu}+|\d+`)

// nameClues finds a field's names, and each of their words.
func (l *layout) nameClues(field *taxonomy.Field) (clues []clue) {
	names := append([]string{field.Name}, field.Aliases...)
	texts := slices.Concat(names, nameWord.FindAllString(strings.Join(names, " ")+" "+field.Group.Name, -1))
	for _, text := range texts[:min(len(texts), maxClues)] {
		if spans := l.findText(text); tells(spans) && len(text) > 2 {
			clues = append(clues, clue{l.places(spans), 1 / math.Log2(float64(3+len(spans))), labelled})
		}
	}
	return clues
}
