// Package demo generates two nodes to look around in. One has invoices, their annotations and three models' predictions,
// with known faults; the other has PDFs with drafts to review. Everything in them is made up.
package demo

import (
	_ "embed"
	"encoding/json"
	"math/rand/v2"
	"strings"

	"github.com/fieldscore/fieldscore/internal/model"
)

// Node is the name of the demo's first node.
const Node = "invoices"

// The demo's documents are d0 to d299. The last of them are partly annotated, and the very last not at all.
const (
	documents   = 300
	partial     = 4
	unannotated = 4
	// Scored is how many documents are fully annotated.
	Scored = documents - partial - unannotated
)

// What comparing the runs should find.
const (
	// RegressedField is the one field that run 2 extracts worse than run 1.
	RegressedField = "due_date"
	// WorstSlice is the tag of the documents that all runs do worst on.
	WorstSlice = "source:fax"
	// FallenSlice is the documents that the last run does worse on than the one before.
	FallenSlice = `metadata.scanner = "s3"`
	// MisannotatedField is wrongly annotated in the MisannotatedDocuments, where all runs have the printed value.
	MisannotatedField = "total"
)

// MisannotatedDocuments have a wrong annotation of MisannotatedField.
var MisannotatedDocuments = []string{"d23", "d88", "d140", "d251"}

// Fault is a diagnosis that the last run should get.
type Fault struct {
	// Path is a field's, or for ROWS_MISSING and ROWS_EXTRA a group's.
	Path string
	Kind string
}

// Planted lists the last run's faults. Its other fields and groups are healthy.
var Planted = []Fault{
	{"po_number", "OVER_EXTRACTION"},
	{"due_date", "UNDER_EXTRACTION"},
	{"vendor.bank_account", "WRONG_VALUES"},
	{"vendor.name", "SYSTEMATIC_MISMATCH"},
	{"instalments", "ROWS_MISSING"},
	{"charges", "ROWS_EXTRA"},
	{"items.amount", "CONCENTRATED_ERRORS"},
	{"discount_code", "LOW_SUPPORT"},
}

//go:embed taxonomy.yaml
var taxonomyFile string

// Demo is the input files of one node.
type Demo struct {
	Node string
	// Taxonomy is YAML, and Truth JSON Lines.
	Taxonomy, Truth []byte
	Runs            []Run
	// Sources has the source files of a few documents, by id.
	Sources map[string]Source
}

// Run is one model's predictions, as JSON Lines.
type Run struct {
	Name, Model string
	Prices      model.Prices
	Predictions []byte
}

// Source is the file that a document stands for.
type Source struct {
	Name, MediaType string
	Data            []byte
}

// Generate returns the first node, which is the same every time.
func Generate() Demo {
	const seed = 7
	d := Demo{Node: Node, Taxonomy: []byte(taxonomyFile), Sources: map[string]Source{}}
	random := rand.New(rand.NewPCG(seed, 0))
	invoices := make([]*invoice, documents)
	for i := range invoices {
		invoices[i] = newInvoice(i, random)
		if i < len(locales)*2 {
			d.Sources[invoices[i].id] = invoices[i].source()
		}
	}
	for n, m := range models {
		run := Run{Name: m.run, Model: m.name, Prices: m.prices}
		reader := modelReader{persona: m, random: rand.New(rand.NewPCG(seed, uint64(n+1))), mistakes: map[string]int{}}
		for _, inv := range invoices[:Scored] {
			run.Predictions = appendLine(run.Predictions, reader.predict(inv))
		}
		d.Runs = append(d.Runs, run)
	}
	for i, inv := range invoices {
		d.Truth = appendLine(d.Truth, inv.annotation(i))
	}
	return d
}

// object is a JSON object.
type object = map[string]any

func appendLine(lines []byte, record object) []byte {
	line, _ := json.Marshal(record) // it holds only strings and finite numbers
	return append(append(lines, line...), '\n')
}

// put sets the value at a path of one or two steps.
func put(o object, path string, value any) {
	group, name, nested := strings.Cut(path, ".")
	if !nested {
		o[path] = value
		return
	}
	if o[group] == nil {
		o[group] = object{}
	}
	o[group].(object)[name] = value
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }
