package model

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"
)

// Reading says where the ids and the values are in a file that has its own layout.
type Reading struct {
	IDKey      string   `json:"idKey,omitempty"`
	IDPattern  string   `json:"idPattern,omitempty"`
	ValuesAt   string   `json:"valuesAt,omitempty"`
	Map        []string `json:"map,omitempty"`
	KeysAsRows []string `json:"keysAsRows,omitempty"`
}

// Setting is one that a reading has, by its name in the API.
type Setting struct {
	Name   string
	Values []string
}

// Equal reports whether two settings are the same.
func (s Setting) Equal(other Setting) bool {
	return s.Name == other.Name && slices.Equal(s.Values, other.Values)
}

// Settings lists those that are set.
func (r Reading) Settings() []Setting {
	all := []Setting{
		{"idKey", []string{r.IDKey}}, {"idPattern", []string{r.IDPattern}}, {"valuesAt", []string{r.ValuesAt}},
		{"map", r.Map}, {"keysAsRows", r.KeysAsRows},
	}
	return slices.DeleteFunc(all, func(s Setting) bool { return len(s.Values) == 0 || s.Values[0] == "" })
}

// OfIDs returns the settings that find the ids.
func (r Reading) OfIDs() Reading { return Reading{IDKey: r.IDKey, IDPattern: r.IDPattern} }

// OfValues returns the settings that find the values.
func (r Reading) OfValues() Reading {
	return Reading{ValuesAt: r.ValuesAt, Map: r.Map, KeysAsRows: r.KeysAsRows}
}

// RememberedReading is how an earlier upload to a node was read.
type RememberedReading struct {
	Reading        Reading `json:"settings"`
	ForPredictions bool    `json:"forPredictions,omitempty"`
}

// ID is equal for equal readings.
func (r RememberedReading) ID() string {
	stored, _ := json.Marshal(r) // it is plain text
	return strconv.FormatUint(xxh3.Hash(stored)>>24, 36)
}

// maxReadings bounds how often an input that fits none of them is read.
const maxReadings = 12

// Remember puts a reading first among the node's, unless it has no settings.
func (s *State) Remember(r RememberedReading) {
	if len(r.Reading.Settings()) == 0 {
		return
	}
	s.Forget(r.ID())
	s.Readings = slices.Concat([]RememberedReading{r}, s.Readings[:min(len(s.Readings), maxReadings-1)])
}

// Forget takes out the reading with an id, and reports whether there was one.
func (s *State) Forget(id string) bool {
	before := len(s.Readings)
	s.Readings = slices.DeleteFunc(slices.Clone(s.Readings), func(r RememberedReading) bool { return r.ID() == id })
	return len(s.Readings) < before
}
