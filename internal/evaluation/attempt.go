package evaluation

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/pairing"
	"github.com/fieldscore/fieldscore/internal/record"
)

// source is an upload that may be read more than once, to find the settings under which it meets its counterpart.
type source struct {
	*counterpart
	upload *upload
	in     Records
	role   input.Role
	meter  *meter

	attempts []*attempt
	// failure is the first that is no fault of the input. After one, no attempt can be trusted to be the best.
	failure error
}

// attempt is one reading of a source.
type attempt struct {
	*loaded // nil if it failed
	err     error
	// settings are those that had a bearing or, if it failed, all that were given.
	settings model.Reading
	// sample is the positions of the documents that it is judged by.
	sample []int
	keys   *pairing.Keys
	clues  *input.Clues
}

// closeAllBut releases the attempts other than one, which may be nil.
func (src *source) closeAllBut(kept *attempt) {
	for _, a := range src.attempts {
		if a != kept && a.loaded != nil {
			_ = a.Close()
		}
	}
}

func (src *source) fail(err error) { src.failure = cmp.Or(src.failure, err) }

// attempt reads the upload by some settings.
func (src *source) attempt(ctx context.Context, settings model.Reading) *attempt {
	a := &attempt{settings: settings}
	src.attempts = append(src.attempts, a)
	a.loaded, a.err = src.load(ctx, settings)
	if a.err != nil {
		if !fault.Is(a.err, fault.BadInput) && !fault.Is(a.err, fault.LimitExceeded) {
			src.fail(a.err)
		}
		a.clues = input.CluesIn(a.err)
		return a
	}
	a.settings = onlyUsed(settings, a.Used())
	const sampleBytes, fewest, most = 1 << 20, 5, 1000
	a.sample = a.spread(min(max(int(sampleBytes*int64(a.Len())/max(a.Size(), 1)), fewest), most))
	return a
}

func onlyUsed(r model.Reading, used input.Used) model.Reading {
	if !used.IDKey {
		r.IDKey = ""
	}
	if !used.IDPattern {
		r.IDPattern = ""
	}
	if !used.ValuesAt {
		r.ValuesAt = ""
	}
	r.Map = slices.DeleteFunc(slices.Clone(r.Map), func(entry string) bool { return !slices.Contains(used.Names, nameIn(entry)) })
	r.KeysAsRows = used.RowPaths
	return r
}

// nameIn returns the name that an entry of `map` replaces.
func nameIn(entry string) string {
	from, _, _ := strings.Cut(entry, "=")
	return strings.TrimSpace(from)
}

// filled returns settings with those of more that they leave open.
func filled(r, more model.Reading) model.Reading {
	r.IDKey = cmp.Or(r.IDKey, more.IDKey)
	r.IDPattern = cmp.Or(r.IDPattern, more.IDPattern)
	r.ValuesAt = cmp.Or(r.ValuesAt, more.ValuesAt)
	for _, entry := range more.Map {
		if !slices.ContainsFunc(r.Map, func(own string) bool { return nameIn(own) == nameIn(entry) }) {
			r.Map = append(slices.Clip(r.Map), entry)
		}
	}
	if len(r.KeysAsRows) == 0 {
		r.KeysAsRows = more.KeysAsRows
	}
	return r
}

func sameSettings(a, b model.Reading) bool {
	return slices.EqualFunc(a.Settings(), b.Settings(), model.Setting.Equal)
}

// keysAt returns the keys of some documents.
func (src *source) keysAt(a *attempt, positions []int) *pairing.Keys {
	keys := pairing.NewKeys()
	src.fail(a.each(positions, func(r *record.Record) { keys.Add(src.ix.Part(a.typeIn(src.ix, r)), r.Values) }))
	return keys
}

func (src *source) keysOf(a *attempt) *pairing.Keys {
	if a.keys == nil {
		a.keys = src.keysAt(a, a.sample)
	}
	return a.keys
}

// cluesOf returns nil for an attempt that failed for another reason than its ids.
func (src *source) cluesOf(a *attempt) *input.Clues {
	if a.clues == nil && a.err == nil {
		a.clues = &input.Clues{}
		const most = 200
		src.fail(a.each(a.spread(min(len(a.sample), most)), a.clues.Add))
	}
	return a.clues
}

// pairedIDs counts the documents that the counterpart has.
func (src *source) pairedIDs(ctx context.Context, a *attempt) (paired int) {
	src.fail(src.list(ctx))
	for i := 0; a.err == nil && i < a.Len(); i++ {
		if src.has(a.ID(i)) {
			paired++
		}
	}
	return paired
}

// lacksIDs reports whether other ids could serve better. Annotations may well be of new documents, so theirs are in
// doubt only if none is known.
func (src *source) lacksIDs(ctx context.Context, a *attempt) bool {
	paired := src.pairedIDs(ctx, a)
	return len(src.ids) > 0 && (paired == 0 || src.role == input.Predictions && paired < min(a.Len(), len(src.ids)))
}

// try reads by other settings, and returns the attempt that meets the counterpart better.
func (src *source) try(ctx context.Context, current *attempt, settings model.Reading) *attempt {
	tried := slices.ContainsFunc(src.attempts, func(a *attempt) bool { return sameSettings(a.settings, settings) })
	if tried || src.failure != nil {
		return current
	}
	next := src.attempt(ctx, settings)
	if src.isBetter(ctx, next, current) {
		return next
	}
	if next.loaded != nil {
		_ = next.Close()
	}
	return current
}

// isBetter reports whether each part of the settings that differs pairs more.
func (src *source) isBetter(ctx context.Context, next, current *attempt) bool {
	if next.err != nil {
		// With its ids found, an input shows what else is wrong with it.
		return current.err != nil && current.clues != nil && next.clues == nil
	}
	otherIDs := !sameSettings(next.settings.OfIDs(), current.settings.OfIDs())
	if current.err != nil {
		// Other ids must not paper over a mistake in the input's own.
		return !otherIDs || src.pairedIDs(ctx, next) > 0 || src.role == input.Annotations && current.clues.LackedIDs(next.Len())
	}
	if otherIDs && src.pairedIDs(ctx, next) <= src.pairedIDs(ctx, current) {
		return false
	}
	if sameSettings(next.settings.OfValues(), current.settings.OfValues()) {
		return otherIDs
	}
	return src.keysOf(next).Paired > src.keysOf(current).Paired && src.keysOf(next).Clashes <= src.keysOf(current).Clashes
}

// load reads the upload by some settings. The result does not own the upload.
func (src *source) load(ctx context.Context, settings model.Reading) (*loaded, error) {
	if err := src.listTypes(ctx); err != nil {
		return nil, err
	}
	name := src.upload.name
	l := &loaded{name: name, readBy: src.ix, role: src.role, storedTypes: src.types}
	options := input.Options{
		Role:             src.role,
		Name:             name,
		IDKey:            settings.IDKey,
		ValuesAt:         settings.ValuesAt,
		IDPattern:        settings.IDPattern,
		KeysAsRows:       settings.KeysAsRows,
		Encoding:         src.in.Encoding,
		KeepLists:        src.in.keepLists,
		TypesFromFolders: src.in.TypesFromFolders,
		SourcesOnly:      src.in.SourcesOnly,
		StoredTypes:      src.types,
		Limits:           src.service.limits.Limits,
		TempDir:          src.service.tempDir,
		Progress:         func(done, total int64) { src.meter.begin("Reading "+name, done, total) },
	}
	if len(src.ix.Fields)+len(src.ix.Types) > 0 {
		options.Taxonomy = src.ix
	}
	var err error
	options.Map, err = parseMap(settings.Map)
	if err == nil {
		l.Spool, err = input.Load(ctx, src.upload.path, options)
	}
	if coded, is := errors.AsType[*fault.Error](err); is {
		err = fault.Wrap(coded.Cause, coded.Code, "%s", src.reword(coded.Message))
	}
	if err != nil {
		return nil, diskFault(err)
	}
	for _, notice := range l.Spool.Notices() {
		l.notices = append(l.notices, src.reword(notice))
	}
	return l, nil
}

// reword makes a message say whose settings it names, where a mutation has two inputs.
func (src *source) reword(message string) string {
	if src.role == input.Annotations && !src.in.alone {
		return ofAnnotations(message)
	}
	return message
}
