package main

import (
	"cmp"
	"encoding/json"
	"math"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/terminal"
)

// listing is a command's way to print one of the API's paged lists.
type listing struct {
	format *string
	limit  uint
}

// pageVars and pageFields are what a listing's query must declare and select.
const (
	pageVars   = `$first: Int!, $after: String`
	pageFields = `totalCount pageInfo { hasNextPage endCursor }`
	pageSize   = 500
	// largestPage is the most that the API gives at once.
	largestPage = 1000
)

func listFlags(cmd *cobra.Command) *listing {
	l := &listing{format: formatFlag(cmd)}
	cmd.Flags().UintVar(&l.limit, "limit", 100, "print at most `N`; 0 prints all")
	return l
}

// list prints the items of the page at path, and of those after it, as a table with one row each or as a JSON array.
func list[T any](s *session, l *listing, query string, vars client.Vars, path string, columns []terminal.Column, row func(T) []span) error {
	items, total, limit := []json.RawMessage{}, 0, int(min(cmp.Or(l.limit, math.MaxInt), math.MaxInt))
	vars = s.withNode(vars)
	for more := true; more; {
		vars["first"] = min(pageSize, limit-len(items))
		var page struct {
			Items      []json.RawMessage
			TotalCount int
			PageInfo   struct {
				HasNextPage bool
				EndCursor   string
			}
		}
		if err := s.get(query, vars, path, &page); err != nil {
			return err
		}
		items, total, vars["after"] = append(items, page.Items...), page.TotalCount, page.PageInfo.EndCursor
		more = page.PageInfo.HasNextPage && len(items) < limit
	}
	data, err := json.Marshal(items)
	if err != nil {
		return err
	}
	err = present(*l.format, data, func(items []T) { printTable(columns, items, row) })
	if err == nil && len(items) < total {
		stderr.Printf("These are %s of %s; --limit 0 prints all.", count(len(items)), count(total))
	}
	return err
}

func printTable[T any](columns []terminal.Column, items []T, row func(T) []span) {
	if len(items) == 0 {
		stderr.Printf("There are none.")
		return
	}
	table := terminal.Table{Columns: columns}
	for _, item := range items {
		table.Add(row(item)...)
	}
	stdout.Table(table)
}
