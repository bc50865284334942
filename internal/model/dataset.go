package model

import (
	"cmp"

	"github.com/zeebo/xxh3"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Dataset is one revision of a node's documents: for each, the row in the latest of its batches.
type Dataset struct {
	Node     uint32  `json:"node"`
	Revision int     `json:"revision"`
	Batches  Batches `json:"batches"`
	LastDoc  uint32  `json:"lastDoc"`
	Tally
}

// Docs returns the numbers of all documents that it has or had.
func (ds Dataset) Docs() []uint32 {
	docs := make([]uint32, ds.LastDoc)
	for i := range docs {
		docs[i] = uint32(i + 1)
	}
	return docs
}

// Until returns as much of an earlier revision as it takes to read its documents: the batches up to one.
func (ds Dataset) Until(batch uint32) Dataset {
	earlier := Dataset{Node: ds.Node, LastDoc: ds.LastDoc}
	for _, span := range ds.Batches {
		if span.From <= batch {
			earlier.Batches = append(earlier.Batches, Span{span.From, min(span.To, batch)})
		}
	}
	return earlier
}

// Tally sums up a dataset's documents, or what a change does to them.
type Tally struct {
	Full     int64    `json:"full"`
	Partial  int64    `json:"partial"`
	None     int64    `json:"none"`
	Draft    int64    `json:"draft,omitempty"`
	Drafting Drafting `json:"drafting,omitzero"`
	// Digest is equal for datasets that score alike. Edits counts the changes to it.
	Digest uint64 `json:"digest"`
	Edits  int64  `json:"edits"`
}

// Documents returns how many documents there are.
func (t Tally) Documents() int64 { return t.Full + t.Partial + t.None + t.Draft }

// Add adds another tally.
func (t *Tally) Add(other Tally) {
	t.Full += other.Full
	t.Partial += other.Partial
	t.None += other.None
	t.Draft += other.Draft
	t.Drafting.add(other.Drafting, 1)
	t.Digest += other.Digest
	t.Edits += other.Edits
}

// Replace counts a document in place of its earlier state, which is nil for a new one.
func (t *Tally) Replace(before, after *Document) {
	digest := t.Digest
	t.count(before, -1)
	t.count(after, 1)
	if t.Digest != digest {
		t.Edits++
	}
}

func (t *Tally) count(d *Document, sign int64) {
	if d == nil || d.Deleted {
		return
	}
	t.Drafting.add(Drafting{Cells: d.Review.Cells, Agreed: d.Review.Agreed, Doubts: d.Review.Doubts()}, sign)
	switch d.Annotation {
	case record.Full:
		t.Full += sign
		// The odd factor ties the hash to its document, so that swapped annotations give another sum.
		const golden = 0x9e3779b97f4a7c15
		t.Digest += uint64(sign) * (d.Hash + d.typeHash() + uint64(d.FieldSet+1)*golden) * (uint64(d.Doc)*golden<<1 | 1)
	case record.Partial:
		t.Partial += sign
	case record.Draft:
		t.Draft += sign
	default:
		t.None += sign
	}
}

// Document is one state of a document in a dataset.
type Document struct {
	record.Record
	// Doc numbers the document within its node, from 1. It stays the same through every change.
	Doc     uint32
	Deleted bool
	// Hash is that of the values.
	Hash uint64
	// FieldSet indexes the node's FieldSets.
	FieldSet uint32
	// Corrected is set from a correction until an upload agrees with it or overwrites it.
	Corrected bool
	File      *File
	Review    Review
}

func (d *Document) typeHash() uint64 {
	if d.DocumentType == "" {
		return 0
	}
	return xxh3.HashString(d.DocumentType)
}

// TypeIn returns the document's type in a taxonomy, or nil.
func (d *Document) TypeIn(ix *taxonomy.Index) *taxonomy.Group { return ix.TypeOf(d.ID, d.DocumentType) }

// TypeNameIn returns the name of its type as a taxonomy spells it or, if that lacks it, as the document does.
func (d *Document) TypeNameIn(ix *taxonomy.Index) string {
	return cmp.Or(taxonomy.TypeName(d.TypeIn(ix)), d.DocumentType)
}

// PartOf returns the part of a taxonomy that its values are read by.
func (d *Document) PartOf(ix *taxonomy.Index) *taxonomy.Index { return ix.Part(d.TypeIn(ix)) }

// File is a document's stored source.
type File struct {
	Name      string `json:"name"`
	MediaType string `json:"mediaType"`
	Size      int64  `json:"size"`
	SHA256    string `json:"sha256"`
	// Batch is the one that holds its bytes.
	Batch uint32 `json:"batch"`
}
