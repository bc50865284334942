package web

import (
	"cmp"
	"strconv"
)

// pager is the page of a list that the address names under a key, and leads to the others.
type pager struct {
	Total int

	v            *view
	key          string
	size, offset int
}

func (v *view) pager(key string, size int) *pager {
	const mostPages = 1 << 30
	number, _ := strconv.Atoi(v.Here.Get(key))
	return &pager{v: v, key: key, size: size, offset: size * (max(1, min(number, mostPages)) - 1)}
}

// setTotal says how long the list is. In place of a page past its end, the last one is shown.
func (p *pager) setTotal(total int) {
	p.Total = total
	if p.offset > 0 && p.offset >= total {
		p.v.instead = new(cmp.Or(p.v.instead, &p.v.Here).Set(p.key, (total+p.size-1)/p.size))
	}
}

// cut returns the pager's page of a list that the API gives whole.
func cut[T any](p *pager, items []T) []T {
	p.setTotal(len(items))
	return items[min(p.offset, len(items)):p.To()]
}

// From counts the page's first item from 1.
func (p *pager) From() int { return p.offset + 1 }

// To counts the page's last item from 1.
func (p *pager) To() int { return min(p.offset+p.size, p.Total) }

// First is nil on the first page.
func (p *pager) First() *link { return p.linkIf(p.offset > 0, "") }

// Previous is nil on the first page.
func (p *pager) Previous() *link { return p.linkIf(p.offset > 0, p.offset/p.size) }

// Next is nil on the last page.
func (p *pager) Next() *link { return p.linkIf(p.To() < p.Total, p.offset/p.size+2) }

func (p *pager) linkIf(exists bool, number any) *link {
	if !exists {
		return nil
	}
	return new(p.v.Here.Set(p.key, number))
}
