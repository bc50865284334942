package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/fieldscore/fieldscore/internal/client"
)

// stored times the queries again as the store fills.
func (b *bench) stored() {
	s, large := b.loadedServer()
	defer s.close()
	first := s.timeRequests()
	for range 14 {
		s.command("eval", "--node", "large", large.run(1))
	}
	withLarge := s.timeRequests()

	small := b.invoices(20, 10)
	s.evaluate("small", small)
	var records []json.RawMessage
	for line := range bytes.Lines(must(os.ReadFile(small.run(2)))) {
		records = append(records, line)
	}
	var times []time.Duration
	for range b.smallRuns - 1 {
		times = append(times, timed(func() {
			check(s.api.Do(b.ctx, `mutation($records: [JSON!]) { evaluate(node: "small", predictions: {records: $records}) { number } }`,
				client.Vars{"records": records}, new(any)))
		}))
	}
	b.printRequests([]any{"Change with 17 large runs", fmt.Sprintf("And %s small ones", humanize.Comma(int64(b.smallRuns)))}, first, withLarge, s.timeRequests())

	heading("The node of the small runs", "Work", "Time")
	row("Storing a run of 20 invoices, among the first tenth", percentile(times[:1+len(times)/10], 50))
	row("Among the last tenth", percentile(times[len(times)*9/10:], 50))
	for _, r := range []request{{name: "Page: node", text: "/node?node=small"}, {name: "Page: runs, by score", text: "/runs?node=small&sort=-score"}} {
		row(r.name, b.medians(func() time.Duration { return timed(func() { check(s.send(r)) }) })[0])
	}
}

// clients makes requests without a pause while a large run loads.
func (b *bench) clients() {
	const clients = 32
	s, large := b.loadedServer()
	defer s.close()
	s.settle()
	requests := slices.DeleteFunc(b.requests(), func(r request) bool { return r.text[0] != '/' && r.text[0] != '{' })
	var (
		group  sync.WaitGroup
		loaded atomic.Bool
		failed atomic.Int64
		times  [clients][]time.Duration
	)
	for c := range clients {
		group.Go(func() {
			for i := c; !loaded.Load() && b.ctx.Err() == nil; i++ {
				times[c] = append(times[c], timed(func() {
					if err := s.send(requests[i%len(requests)]); err != nil && failed.Add(1) == 1 {
						fmt.Fprintln(os.Stderr, err)
					}
				}))
			}
		})
	}
	took := s.command("eval", "--node", "large", large.run(1))
	loaded.Store(true)
	group.Wait()
	all := slices.Concat(times[:]...)
	heading("32 clients while a large run loads", "Requests", "Errors", "p50", "p99", "The run")
	row(len(all), failed.Load(), percentile(all, 50), percentile(all, 99), took)
}
