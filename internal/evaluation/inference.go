package evaluation

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// inference works out each part of a taxonomy from the documents of its type.
type inference struct {
	// ix is the node's taxonomy with the types that the input brings, which have no ids yet.
	ix    *taxonomy.Index
	parts partInferences
	// untyped are the uploaded documents that have values and no type.
	untyped sample
	// deserted are the parts whose last annotated documents the input takes away.
	deserted []*taxonomy.Group
	// uploaded are the parts for which the input has values, and origins those that a part's stored documents come from.
	uploaded map[*taxonomy.Group]bool
	origins  map[*taxonomy.Group]*taxonomy.Group
}

// partInferences serves one goroutine.
type partInferences map[*taxonomy.Group]*taxonomy.Inference

func (p partInferences) of(ix *taxonomy.Index, documentType *taxonomy.Group) *taxonomy.Inference {
	if p[documentType] == nil {
		p[documentType] = taxonomy.NewInference(ix.Part(documentType))
	}
	return p[documentType]
}

func (s *Service) infer(ctx context.Context, d *nodeEdit, in *loaded, replace bool) (*inference, error) {
	f := &inference{ix: d.Definition.Index, parts: partInferences{}, uploaded: map[*taxonomy.Group]bool{}, origins: map[*taxonomy.Group]*taxonomy.Group{}}
	if d.InfersTaxonomy && len(in.Types()) > 0 {
		typed := withTypes(f.ix, in.Types())
		if err := typed.Validate(s.limits.MaxFields); err != nil {
			return nil, err
		}
		f.ix = taxonomy.NewIndex(typed)
	}
	if len(f.ix.Types) > 0 && in.storedTypes == nil {
		var err error
		in.storedTypes, err = s.storedTypes(ctx, d.Dataset)
		if err != nil {
			return nil, err
		}
	}
	var shares []partInferences
	err := in.Visit(ctx, func() func(*record.Record) {
		share := partInferences{}
		shares = append(shares, share)
		return func(r *record.Record) {
			documentType := in.typeIn(f.ix, r)
			if documentType == nil && len(f.ix.Types) > 0 && r.Values != nil {
				f.untyped.add(r.ID)
			}
			if r.Values != nil {
				share.of(f.ix, documentType).Add(r.Values)
			}
		}
	})
	for _, share := range shares {
		for documentType, part := range share {
			f.parts.of(f.ix, documentType).Merge(part)
			f.uploaded[documentType] = true
		}
	}
	if err != nil || !d.InfersTaxonomy || len(f.ix.Types) == 0 {
		return f, err
	}
	return f, s.followStored(ctx, d, in, f, replace)
}

// withTypes returns a taxonomy with those of some counted types that it lacks. Spellings of one name are one type.
func withTypes(ix *taxonomy.Index, counts map[string]int) *taxonomy.Taxonomy {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	spellings := map[string]string{}
	for _, name := range slices.Backward(names) {
		if ix.Type(name) == nil {
			spellings[taxonomy.Fold(name)] = name
		}
	}
	t := ix.Taxonomy.Clone()
	for _, name := range slices.Sorted(maps.Values(spellings)) {
		t.Groups = append(t.Groups, &taxonomy.Group{Name: name, IsType: true})
	}
	return t
}

// followStored takes in the stored values of the documents that change their type, and finds the deserted parts.
func (s *Service) followStored(ctx context.Context, d *nodeEdit, in *loaded, f *inference, replace bool) error {
	var (
		left, kept = map[*taxonomy.Group]bool{}, map[*taxonomy.Group]bool{}
		moved      = map[uint32]*taxonomy.Group{}
		reader     = in.Reader()
		readErr    error
	)
	err := s.Store.EachHead(ctx, query.DatasetView{Dataset: d.Dataset}, nil, func(h query.Head) {
		if h.Deleted || readErr != nil {
			return
		}
		before := f.ix.Type(taxonomy.TypeName(d.Definition.Index.TypeOf(h.ID, h.DocumentType)))
		r := record.Record{ID: h.ID, Given: record.ValuesLeftOut}
		position, uploaded := in.Find(h.ID)
		if uploaded {
			_, readErr = reader.Read(position, &r)
		}
		after := in.typeIn(f.ix, &r)
		switch {
		case !uploaded && replace:
			left[before] = true
		case after == before:
			kept[before] = kept[before] || before != nil || h.Annotation != record.None
		default:
			left[before] = true
			kept[after] = true
			if r.Given == record.ValuesLeftOut {
				moved[h.Doc] = after
				f.origins[after] = before
			}
		}
	})
	if err = cmp.Or(err, readErr); err != nil {
		return err
	}
	for documentType := range left {
		if !kept[documentType] && f.parts[documentType] == nil {
			f.deserted = append(f.deserted, documentType)
		}
	}
	return s.Store.EachDocument(ctx, d.Dataset, slices.Sorted(maps.Keys(moved)), func(doc *model.Document) error {
		f.parts.of(f.ix, moved[doc.Doc]).Add(doc.Values)
		return nil
	})
}

// taxonomy returns the node's with all that was inferred.
func (f *inference) taxonomy(fromTables bool) *taxonomy.Taxonomy {
	t := f.ix.Taxonomy.Clone()
	own := slices.Concat([]*taxonomy.Group{nil}, t.Types())
	for i, documentType := range f.ix.Parts() {
		if slices.Contains(f.deserted, documentType) {
			t.RemovePart(own[i])
		}
		if f.parts[documentType] == nil {
			continue
		}
		part := f.parts[documentType].Taxonomy()
		// In a table, each document has the columns of the other types too.
		origin, moved := f.origins[documentType]
		switch {
		case len(f.ix.Types) > 0 && fromTables && f.uploaded[documentType]:
			part.DropEmpty(nil)
		case moved && hasEveryColumn(part, f.ix.Part(origin)):
			part.DropEmpty(f.ix.Part(origin))
		}
		if documentType != nil && documentType.ID == 0 && len(f.deserted) == 1 {
			part.Inherit(f.ix.Part(f.deserted[0]))
		}
		t.SetPart(own[i], part)
	}
	return t
}

// hasEveryColumn reports whether a part has all top-level fields of another, as if their documents shared a table.
func hasEveryColumn(part *taxonomy.Taxonomy, other *taxonomy.Index) bool {
	own := taxonomy.NewIndex(part.Clone())
	return !slices.ContainsFunc(other.Taxonomy.Fields, func(f *taxonomy.Field) bool { return own.FieldAt(f.Name) == nil })
}

// paths returns those that the input has, as the whole taxonomy spells them.
func (f *inference) paths() (all []taxonomy.Seen) {
	for _, documentType := range f.ix.Parts() {
		if f.parts[documentType] == nil {
			continue
		}
		for _, seen := range f.parts[documentType].Paths() {
			seen.Path = taxonomy.Join(taxonomy.TypeName(documentType), seen.Path)
			all = append(all, seen)
		}
	}
	return all
}

func (f *inference) notices() (notices []string) {
	for _, documentType := range f.ix.Parts() {
		if f.parts[documentType] != nil {
			notices = append(notices, f.parts[documentType].Notices()...)
		}
	}
	if f.untyped.count > 0 {
		notices = append(notices, fmt.Sprintf(`Some documents have a "documentType", but not these, which share the fields outside the types: %s (%s).`,
			format.Plural(f.untyped.count, "document"), &f.untyped))
	}
	return notices
}
