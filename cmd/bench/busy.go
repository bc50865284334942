package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/fieldscore/fieldscore/graph/object"
	"github.com/fieldscore/fieldscore/internal/client"
)

// stored times the queries again as the store fills.
func (b *bench) stored() {
	s, large := b.loadedServer()
	defer s.close()
	unprepared := s.timeUnprepared()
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
	b.printRequests([]any{"Change with 17 large runs", fmt.Sprintf("And %s small ones", humanize.Comma(int64(b.smallRuns)))}, unprepared, first, withLarge, s.timeRequests())

	heading("The node of the small runs", "Work", "Time")
	row("Storing a run of 20 invoices, among the first tenth", percentile(times[:1+len(times)/10], 50))
	row("Among the last tenth", percentile(times[len(times)*9/10:], 50))
	for _, r := range []request{{name: "Page: node", text: "/node?node=small"}, {name: "Page: runs, by score", text: "/runs?node=small&sort=-score"}} {
		row(r.name, b.medians(func() time.Duration {
			s.restart()
			return timed(func() { check(s.send(r)) })
		})[0])
	}
}

// clients makes requests without a pause while a large run loads. With -program it can time an earlier release.
func (b *bench) clients() {
	s, large := b.basicServer()
	defer s.close()
	heading("32 clients while a large run loads", "Requests", "Answered", "Errors", "p50", "p99", "p99 of the page of nodes", "The run")
	s.underLoad("The same, over and over", large, func(text string, _ int) string { return text })
	s.underLoad("Other documents, bounds and pages each time", large, func(text string, n int) string {
		return strings.NewReplacer(
			"d77", fmt.Sprint("d", n%b.documents), "rate > 20", fmt.Sprint("rate > 20.", n), "F1 < 95", fmt.Sprint("F1 < 95.", n),
			object.Cursor(b.documents/2), object.Cursor(b.documents/2+n), "first: 50", fmt.Sprint("first: ", 25+n%50),
		).Replace(text)
	})
}

// underLoad starts from a new process. vary makes the text of each request, which it gives a number of its own.
func (s *server) underLoad(name string, large files, vary func(text string, n int) string) {
	const clients = 32
	s.settle()
	s.restart()
	requests := slices.DeleteFunc(s.basicRequests(), func(r request) bool { return r.text[0] != '/' && r.text[0] != '{' })
	var (
		group        sync.WaitGroup
		loaded       atomic.Bool
		sent, failed atomic.Int64
		times, cheap [clients][]time.Duration
	)
	for c := range clients {
		group.Go(func() {
			for i := c; !loaded.Load() && s.ctx.Err() == nil; i++ {
				r := request{text: vary(requests[i%len(requests)].text, int(sent.Add(1)))}
				took := timed(func() {
					if err := s.send(r); err != nil && failed.Add(1) == 1 {
						fmt.Fprintln(os.Stderr, err)
					}
				})
				times[c] = append(times[c], took)
				if r.text == "/" {
					cheap[c] = append(cheap[c], took)
				}
			}
		})
	}
	took := s.command("eval", "--node", "large", large.run(1))
	loaded.Store(true)
	group.Wait()
	all := slices.Concat(times[:]...)
	row(name, len(all), failed.Load(), percentile(all, 50), percentile(all, 99), percentile(slices.Concat(cheap[:]...), 99), took)
}
