package draft

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/fieldscore/fieldscore/internal/annotate"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// TablesOf returns those around a field or down to a table, and false if the taxonomy has no such item at such rows.
func TablesOf(ix *taxonomy.Index, item taxonomy.ID, rows []int) ([]*taxonomy.Group, bool) {
	g := ix.Group(item)
	if field := ix.Field(item); field != nil {
		g = field.Group
	} else if g == nil || !g.Repeating {
		return nil, false
	}
	return g.Tables(), len(g.Tables()) == len(rows)
}

// CellJudged returns the review after a person has looked at a cell, which had one value and now has another or the same.
func CellJudged(r model.Review, ix *taxonomy.Index, field *taxonomy.Field, rows []int, before, after record.Tree) model.Review {
	var tasks []model.Task
	for _, task := range r.Tasks {
		if task.Item == field.ID && slices.Equal(task.Rows, rows) {
			if task.Kind != model.SpotCheck {
				continue
			}
			task.Finding = model.Wrong
			if drafted, _ := record.FromJSON(task.Candidates[0].Value); Accepts(ix, field, after, drafted) {
				task.Finding = model.Right
			}
		}
		tasks = append(tasks, task)
	}
	r.Tasks = tasks
	if before.Hash() == after.Hash() {
		return r
	}
	items := annotate.Items(before)
	if items == nil {
		return SeenValue(r, field, rows, "")
	}
	for _, item := range items {
		if !slices.ContainsFunc(annotate.Items(after), func(kept record.Tree) bool { return kept.Hash() == item.Hash() }) {
			r = SeenValue(r, field, rows, Text(item))
		}
	}
	return r
}

// Text returns one value as an outcome has it.
func Text(item record.Tree) string {
	if item.Root().Kind() == record.Object {
		return string(item.JSON())
	}
	return string(item.Root().Text())
}

// SeenValue returns the review in which a value at a place is no suspect.
func SeenValue(r model.Review, field *taxonomy.Field, rows []int, text string) model.Review {
	key := model.SeenKey(field.ID, rows, xxh3.HashString(text))
	if !slices.ContainsFunc(r.Seen, func(seen model.Seen) bool { return slices.Contains(seen.Keys, key) }) {
		r.Seen = append(slices.Clip(r.Seen), model.Seen{Keys: []uint64{key}})
	}
	return r
}

// Dismissed is SeenValue for a value that stands, and so is followed when its row moves.
func Dismissed(r model.Review, field *taxonomy.Field, rows []int, text string) model.Review {
	hash := xxh3.HashString(text)
	r.Seen = append(slices.Clip(r.Seen), model.Seen{Keys: []uint64{model.SeenKey(field.ID, rows, hash)}, Field: field.ID, Rows: rows, Text: hash})
	return r
}

// Accepts reports whether a cell's annotation takes a value for right. Either may be nil.
func Accepts(ix *taxonomy.Index, field *taxonomy.Field, annotation, given record.Tree) bool {
	accepted, values := annotate.Items(annotation), annotate.Items(given)
	if len(accepted) == 1 && accepted[0].View().IsAnyOf() {
		for _, answer := range accepted[0].View().Member(record.AnyOf).Items() {
			if Accepts(ix, field, answer.Tree(), given) {
				return true
			}
		}
		return false
	}
	if len(accepted) != 1 || len(values) != 1 {
		return annotate.List(accepted).Hash() == annotate.List(values).Hash()
	}
	var scratch value.Scratch
	matcher := value.NewMatcher(ix.Rule(field))
	parse := func(t record.Tree) value.Value { return matcher.Parse(&scratch, t.Root().Text(), t.Root().Kind()) }
	return matcher.Match(&scratch, parse(accepted[0]), parse(values[0]))
}

// Gone stands for the position of a row that is not in its table.
const Gone = -1

// RowMoved returns the review after a row of a table has gone from one position to another. outer has the positions
// in the tables around it.
func RowMoved(r model.Review, ix *taxonomy.Index, table *taxonomy.Group, outer []int, from, to int) model.Review {
	// follow returns where a place is now, or nil. A gap is the place before a row, which stays when that goes.
	follow := func(item taxonomy.ID, rows []int, gap bool) []int {
		tables, fits := TablesOf(ix, item, rows)
		depth := len(outer)
		if !fits || len(tables) <= depth || tables[depth].ID != table.ID || !slices.Equal(rows[:depth], outer) {
			return append([]int{}, rows...)
		}
		now := slices.Clone(rows)
		if rows[depth] == from && (!gap || len(rows) > depth+1) {
			now[depth] = to
			if to == Gone {
				return nil
			}
			return now
		}
		if from != Gone && now[depth] > from {
			now[depth]--
		}
		if to != Gone && now[depth] >= to {
			now[depth]++
		}
		return now
	}
	var tasks []model.Task
	for _, task := range r.Tasks {
		task.Rows = follow(task.Item, task.Rows, task.Absent)
		if task.Rows == nil && task.Kind == model.SpotCheck {
			task.Item = 0 // of no cell any more
			task.Finding = model.Wrong
		} else if task.Rows == nil {
			continue
		}
		tasks = append(tasks, task)
	}
	r.Tasks = tasks
	r.Seen = slices.Clone(r.Seen)
	for i, seen := range r.Seen {
		if now := follow(seen.Field, seen.Rows, false); now == nil {
			r.Seen[i] = model.Seen{Keys: seen.Keys}
		} else if !slices.Equal(now, seen.Rows) {
			r.Seen[i].Rows = now
			r.Seen[i].Keys = append(slices.Clip(seen.Keys), model.SeenKey(seen.Field, now, seen.Text))
		}
	}
	return r
}

// Without returns the review without some tasks.
func Without(r model.Review, done func(model.Task) bool) model.Review {
	r.Tasks = slices.DeleteFunc(slices.Clone(r.Tasks), done)
	return r
}
