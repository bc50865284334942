package score

import (
	"cmp"
	"slices"

	"github.com/fieldscore/fieldscore/internal/value"
)

// tokenize gives each value of ix.rows its token. The neighbours of a fuzzy field may take so many steps to find, and
// so many entries in bags. It reports whether that was enough for all.
func (ix *index) tokenize(s *Scorer, steps, entries int64) (complete bool) {
	values := 0
	ix.exact = true
	for end, rows := range ix.rows {
		for _, at := range rows {
			r := &ix.documents[end].rows[at]
			values += int(r.values)
			ix.exact = ix.exact && !r.compound && r.group.printsExactly
		}
	}
	if s.scratch.HasReadings() {
		ix.each(func(_ int, _ *field, l *leaf) {
			if l.Several() {
				values += len(s.scratch.Readings(l.Value))
			}
		})
	}
	ix.numbers.reset(values)
	ix.details = ix.details[:0]
	ix.near.items = ix.near.items[:0]
	ix.near.ends = ix.near.ends[:0]
	var fuzzy map[*field]*[2][]*leaf
	add := func(end int, f *field, l *leaf) {
		if !l.Fuzzy() {
			l.token = ix.tokenOf(f, l.Key)
			if int(l.token) == len(ix.details) {
				ix.details = append(ix.details, l.Detail)
			}
			ix.exact = ix.exact && ix.details[l.token] == l.Detail
			return
		}
		if fuzzy == nil {
			fuzzy = map[*field]*[2][]*leaf{}
			ix.exact = false
		}
		if fuzzy[f] == nil {
			fuzzy[f] = new([2][]*leaf)
		}
		fuzzy[f][end] = append(fuzzy[f][end], l)
	}
	var split []splitValue
	ix.each(func(end int, f *field, l *leaf) {
		if !l.Several() {
			add(end, f, l)
			return
		}
		ix.exact = false
		readings := s.scratch.Readings(l.Value)
		parts := make([]leaf, len(readings))
		for i, reading := range readings {
			parts[i].Value = reading
			add(end, f, &parts[i])
		}
		split = append(split, splitValue{l, parts})
	})
	const spareEntries = 1 << 23
	complete = true
	for f, leaves := range fuzzy {
		if !ix.findNeighbours(s, f, leaves, steps, int64(4*len(leaves[source]))+min(entries, int64(spareEntries/len(fuzzy)))) {
			complete = false
			// One token for all says only that any two may match.
			for _, l := range slices.Concat(leaves[source], leaves[sink]) {
				l.token = ix.tokenOf(f, 0)
			}
		}
	}
	for _, v := range split {
		ix.joinTokens(v)
	}
	ix.tokens = extend(ix.tokens[:0], ix.numbers.len())
	return complete
}

// splitValue is a value with several readings, each of which gets its tokens as a value would.
type splitValue struct {
	whole    *leaf
	readings []leaf
}

// joinTokens gives a value the tokens of all its readings.
func (ix *index) joinTokens(v splitValue) {
	for i := range v.readings {
		ix.eachToken(&v.readings[i], func(id int32) { ix.near.items = append(ix.near.items, id) })
	}
	ix.near.ends = append(ix.near.ends, int32(len(ix.near.items)))
	v.whole.token = ^int32(len(ix.near.ends) - 1)
}

func (ix *index) tokenOf(f *field, key uint64) int32 { return ix.numbers.add(value.Mix(key + f.salt)) }

// findNeighbours gives each fuzzy source value of a field the tokens of the sink values that it can match. It gives up
// as soon as it is on course to pass the steps, or the entries in bags. Taking values by key makes that a fair sample,
// and the same in any order of the input.
func (ix *index) findNeighbours(s *Scorer, f *field, leaves *[2][]*leaf, steps, entries int64) bool {
	for _, list := range leaves {
		slices.SortFunc(list, func(a, b *leaf) int { return cmp.Compare(a.Key, b.Key) })
	}
	var distinct []value.Value
	var tokens []int32
	for i, l := range leaves[sink] {
		l.token = ix.tokenOf(f, l.Key)
		if i == 0 || l.Key != leaves[sink][i-1].Key {
			distinct = append(distinct, l.Value)
			tokens = append(tokens, l.token)
		}
	}
	const leastSample = 32
	neighbourhood, sources := f.matcher.Neighbourhood(&s.scratch, distinct), leaves[source]
	var filled int64
	start := s.scratch.Work
	for i, l := range sources {
		if i == 0 || l.Key != sources[i-1].Key {
			before := s.scratch.Work
			items := neighbourhood.Find(ix.near.items, l.Value)
			for at := len(ix.near.items); at < len(items); at++ {
				items[at] = tokens[items[at]]
			}
			ix.near.items = items
			ix.near.ends = append(ix.near.ends, int32(len(items)))
			if s.stopped(int(s.scratch.Work - before)) {
				return false
			}
		}
		l.token = ^int32(len(ix.near.ends) - 1)
		filled += int64(len(ix.near.at(^l.token)))
		share := min(1, float64(i+leastSample)/float64(len(sources)))
		if float64(s.scratch.Work-start) > share*float64(steps) || float64(filled) > share*float64(entries) {
			return false
		}
	}
	return true
}

// eachToken visits a value's token, or those of its neighbours or readings.
func (ix *index) eachToken(l *leaf, visit func(id int32)) {
	if l.token >= 0 {
		visit(l.token)
		return
	}
	for _, id := range ix.near.at(^l.token) {
		visit(id)
	}
}

// common reports whether a value has a token that is not rare.
func (ix *index) common(l *leaf) bool {
	if l.token >= 0 {
		return !ix.rare(l.token)
	}
	return slices.ContainsFunc(ix.near.at(^l.token), func(id int32) bool { return !ix.rare(id) })
}
