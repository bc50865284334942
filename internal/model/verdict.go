package model

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"

	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// PairID identifies an annotated and a predicted value under one judge and rule.
type PairID uint64

// PairOf returns the id of a pair. The hash is one that no value can be made to collide in.
func PairOf(judge, rule string, annotated, predicted []byte) PairID {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %d %d %s%s%s%s", len(judge), len(rule), len(annotated), judge, rule, annotated, predicted))
	return PairID(binary.BigEndian.Uint64(sum[:]))
}

func (p PairID) String() string { return fmt.Sprintf("%016x", uint64(p)) }

// ParsePairID is the reverse of String.
func ParsePairID(text string) (PairID, error) {
	number, err := strconv.ParseUint(text, 16, 64)
	return PairID(number), err
}

// Verdict is what a judge said of a pair. Each run keeps a copy of those that it used.
type Verdict struct {
	Pair PairID
	// Field is one that has the pair.
	Field                taxonomy.ID
	Annotated, Predicted string
	Same                 bool
	Reason               string
}

// Overruling is a person's verdict, which takes the place of the judge's.
type Overruling struct {
	Same   bool   `json:"same"`
	Author string `json:"author,omitempty"`
}

// Judging is a run's dealings with the judges of its fields.
type Judging struct {
	// Open says that all documents are scored, but without the verdicts.
	Open bool `json:"open,omitempty"`
	// Batches are those of its verdicts.
	Batches Batches `json:"batches,omitempty"`
	// Asked counts the pairs that judges were asked about for it, and the tokens are what that took.
	Asked        int64 `json:"asked,omitempty"`
	InputTokens  int64 `json:"inputTokens,omitempty"`
	OutputTokens int64 `json:"outputTokens,omitempty"`
	// Overrulings is the node's count of them when the run was scored.
	Overrulings int `json:"overrulings,omitempty"`
}
