package main

import (
	"cmp"
	"math"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/format"
)

// listing is a command's way to print one of the API's paged lists.
type listing struct {
	output *string
	limit  uint
	// messages are the server's among the items.
	messages []string
}

// largestPage is the most that the API gives at once.
const largestPage = 1000

func listFlags(cmd *cobra.Command) *listing {
	l := &listing{output: formatFlag(cmd)}
	cmd.Flags().UintVar(&l.limit, "limit", 100, "print at most `N`; 0 prints all")
	return l
}

// list fetches pages up to the limit, and prints their items through draw or as a JSON array.
func list[T any](s *session, l *listing, draw func([]T), fetch func(first, offset int) (items []T, total int, err error)) error {
	const pageSize = 500
	limit := int(min(cmp.Or(l.limit, math.MaxInt), math.MaxInt))
	items := []T{}
	total := limit
	for len(items) < min(limit, total) {
		page, all, err := fetch(min(pageSize, limit-len(items)), len(items))
		if err != nil {
			return err
		}
		items = append(items, page...)
		total = all
		if len(page) == 0 {
			break
		}
	}
	err := show(s, *l.output, items, draw, l.messages...)
	if err == nil && len(items) < total {
		stderr.Printf("These are %s of %s; --limit 0 prints all.", format.Count(len(items)), format.Count(total))
	}
	return err
}

// show prints a value through draw, or as JSON with these messages of the server in it.
func show[T any](s *session, output string, value T, draw func(T), messages ...string) error {
	if output == "json" {
		return s.print.JSON(value, messages...)
	}
	draw(value)
	return nil
}
