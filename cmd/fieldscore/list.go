package main

import (
	"cmp"
	"errors"
	"math"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/report/table"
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

func listFlags(cmd *cobra.Command) *listing { return bindListing(cmd, formatFlag(cmd), "") }

// tableFlags is listFlags for a list that has all formats.
func tableFlags(cmd *cobra.Command) *listing {
	l := bindListing(cmd, allFormatsFlag(cmd), ", as CSV always does")
	cmd.Args = cobra.MatchAll(cmd.Args, func(*cobra.Command, []string) error {
		if *l.output == "csv" && cmd.Flags().Changed("limit") && l.limit > 0 {
			return errors.New("--format csv has all rows, and takes no --limit")
		}
		return nil
	})
	return l
}

func bindListing(cmd *cobra.Command, output *string, note string) *listing {
	l := &listing{output: output}
	cmd.Flags().UintVar(&l.limit, "limit", 100, "print at most `N`; 0 prints all"+note)
	return l
}

// A fetcher gets one page of a list.
type fetcher[T any] = func(first, offset int) (items []T, total int, err error)

// fetchPages gets a list's items up to a limit.
func fetchPages[T any](limit int, fetch fetcher[T]) (items []T, total int, err error) {
	const pageSize = 500
	items = []T{}
	total = limit
	for len(items) < min(limit, total) {
		page, all, err := fetch(min(pageSize, limit-len(items)), len(items))
		if err != nil {
			return nil, 0, err
		}
		items = append(items, page...)
		total = all
		if len(page) == 0 {
			break
		}
	}
	return items, total, nil
}

// list fetches pages up to the limit, and prints their items through draw or as a JSON array.
func list[T any](s *session, l *listing, draw func([]T), fetch fetcher[T]) error {
	items, total, err := fetchPages(int(min(cmp.Or(l.limit, math.MaxInt), math.MaxInt)), fetch)
	if err != nil {
		return err
	}
	err = show(s, *l.output, items, draw, l.messages...)
	if err == nil && len(items) < total {
		stderr.Printf("These are %s of %s; --limit 0 prints all.", format.Count(len(items)), format.Count(total))
	}
	return err
}

// listTable is list for items that make a table, which may be printed as Markdown.
func listTable[T any](s *session, l *listing, fetch fetcher[T], tableOf func([]T) table.Table) error {
	return list(s, l, func(items []T) { _ = s.print.Table(*l.output, tableOf(items)) }, fetch) // the screen keeps an error
}

// show prints a value through draw, or as JSON with these messages of the server in it.
func show[T any](s *session, output string, value T, draw func(T), messages ...string) error {
	if output == "json" {
		return s.print.JSON(value, messages...)
	}
	draw(value)
	return nil
}
