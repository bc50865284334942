package record

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
)

// A packed record is packVersion, a uvarint of flags, and the parts that the flags name, in their order.
// Text and trees are a uvarint length and bytes. The layout is part of the store's format.
const packVersion = 1

const (
	annotationBits = 3 // an index into annotations
	hasValues      = 1 << (iota + 1)
	hasTags
	hasConfidence
	hasLatency
	hasExtra
	hasText
	hasURI
	hasError
	hasTokens
	hasType
	isDraft
	// These two are set only while an upload is read, and never stored.
	valuesBare
	valuesLeftOut
	endOfFlags
)

var annotations = []Annotation{"", Full, Partial, None}

var errDamaged = errors.New("a packed record is damaged")

func flagIf(present bool, flag uint64) uint64 {
	if present {
		return flag
	}
	return 0
}

func appendSized[T ~[]byte | ~string](dst []byte, part T) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(part))), part...)
}

func appendPresent[T ~[]byte | ~string](dst []byte, part T) []byte {
	if len(part) == 0 {
		return dst
	}
	return appendSized(dst, part)
}

// Pack appends all of the record but ID, Source and Origin to dst.
func (r *Record) Pack(dst []byte) []byte {
	flags := uint64(max(0, slices.Index(annotations, r.Annotation))) |
		flagIf(len(r.Values) > 0, hasValues) |
		flagIf(r.Tags != nil, hasTags) |
		flagIf(len(r.Confidence) > 0, hasConfidence) |
		flagIf(r.LatencyMs != nil, hasLatency) |
		flagIf(len(r.Extra) > 0, hasExtra) |
		flagIf(r.Text != "", hasText) |
		flagIf(r.URI != "", hasURI) |
		flagIf(r.Error != "", hasError) |
		flagIf(r.InputTokens > 0 || r.OutputTokens > 0, hasTokens) |
		flagIf(r.DocumentType != "", hasType) |
		flagIf(r.Annotation == Draft, isDraft) |
		flagIf(r.Given == ValuesBare, valuesBare) |
		flagIf(r.Given == ValuesLeftOut, valuesLeftOut)
	dst = binary.AppendUvarint(append(dst, packVersion), flags)
	dst = appendPresent(dst, r.Values)
	if r.Tags != nil {
		dst = binary.AppendUvarint(dst, uint64(len(r.Tags)))
		for _, tag := range r.Tags {
			dst = appendSized(dst, tag)
		}
	}
	dst = appendPresent(dst, r.Confidence)
	if r.LatencyMs != nil {
		dst = binary.AppendUvarint(dst, math.Float64bits(*r.LatencyMs))
	}
	dst = appendPresent(dst, r.Extra)
	dst = appendPresent(dst, r.Text)
	dst = appendPresent(dst, r.URI)
	dst = appendPresent(dst, r.Error)
	if flags&hasTokens != 0 {
		dst = binary.AppendUvarint(binary.AppendUvarint(dst, uint64(r.InputTokens)), uint64(r.OutputTokens))
	}
	return appendPresent(dst, r.DocumentType)
}

// Unpack sets all of the record but ID, Source and Origin from what Pack wrote. Its trees then alias b.
func (r *Record) Unpack(b []byte) error {
	if len(b) == 0 {
		return errDamaged
	}
	if b[0] != packVersion {
		return fmt.Errorf("a packed record has format %d, and this program reads format %d", b[0], packVersion)
	}
	u := unpacker{rest: b[1:]}
	u.flags = u.number()
	*r = Record{ID: r.ID, Source: r.Source, Origin: r.Origin, Annotation: annotations[u.flags&annotationBits]}
	if u.flags&isDraft != 0 {
		r.Annotation = Draft
	}
	r.Values = u.part(hasValues)
	switch {
	case u.flags&valuesBare != 0:
		r.Given = ValuesBare
	case u.flags&valuesLeftOut != 0:
		r.Given = ValuesLeftOut
	}
	if u.flags&hasTags != 0 {
		r.Tags = []string{}
		for n := u.number(); n > 0 && !u.damaged; n-- {
			r.Tags = append(r.Tags, string(u.part(hasTags)))
		}
	}
	r.Confidence = u.part(hasConfidence)
	if u.flags&hasLatency != 0 {
		r.LatencyMs = new(math.Float64frombits(u.number()))
	}
	r.Extra = u.part(hasExtra)
	r.Text = string(u.part(hasText))
	r.URI = string(u.part(hasURI))
	r.Error = string(u.part(hasError))
	if u.flags&hasTokens != 0 {
		r.InputTokens = uint32(u.number())
		r.OutputTokens = uint32(u.number())
	}
	r.DocumentType = string(u.part(hasType))
	if u.damaged || len(u.rest) > 0 || u.flags >= endOfFlags {
		return errDamaged
	}
	return nil
}

type unpacker struct {
	rest    []byte
	flags   uint64
	damaged bool
}

func (u *unpacker) number() uint64 {
	v, n := binary.Uvarint(u.rest)
	if n <= 0 {
		u.damaged = true
		return 0
	}
	u.rest = u.rest[n:]
	return v
}

func (u *unpacker) part(flag uint64) []byte {
	if u.flags&flag == 0 {
		return nil
	}
	size := u.number()
	if size > uint64(len(u.rest)) {
		u.damaged = true
		return nil
	}
	part := u.rest[:size:size]
	u.rest = u.rest[size:]
	return part
}
