package model

import (
	"cmp"
	"time"

	"github.com/fieldscore/fieldscore/internal/metric"
)

// Status is where a run stands.
type Status string

// The statuses.
const (
	Running   Status = "RUNNING"
	Completed Status = "COMPLETED"
	Failed    Status = "FAILED"
	Cancelled Status = "CANCELLED"
)

// Source is where a run's predictions come from.
type Source string

// The sources.
const (
	Upload    Source = "UPLOAD"
	Extractor Source = "EXTRACTOR"
)

// MinPartialDocuments is how many documents an unfinished run must have scored to show figures.
const MinPartialDocuments = 10

// Run is one evaluation.
type Run struct {
	ID      uint32 `json:"id"`
	Number  int    `json:"number"`
	Name    string `json:"name"`
	Version int    `json:"version"`
	Source  Source `json:"source"`
	// InBatches marks an upload that comes in parts, and so can go on after a stop.
	InBatches bool `json:"inBatches,omitempty"`
	// KeptModel marks a run whose model is that of its predictions, and did not become the node's.
	KeptModel bool `json:"keptModel,omitempty"`
	// PDFForm is how the extractor sent PDFs: as "file", "images" or "text". It is empty until one has been answered.
	PDFForm string `json:"pdfForm,omitempty"`
	// Dataset is the revision that the run is pinned to.
	Dataset Dataset `json:"dataset"`
	// Subset is nil for a run over all annotated documents.
	Subset *Subset `json:"subset,omitempty"`
	// Covered is how many documents the run is to score.
	Covered int64 `json:"covered"`
	// Unannotated is how many more its extractor is to be asked about.
	Unannotated int64 `json:"unannotated,omitempty"`
	// Kept counts the predictions that it has for documents of the dataset which it does not score.
	Kept int64 `json:"kept,omitempty"`
	// RescoredFrom is the number of the run that first had its predictions, or 0.
	RescoredFrom int `json:"rescoredFrom,omitempty"`

	Status     Status     `json:"status"`
	Error      string     `json:"error,omitempty"`
	StartedAt  time.Time  `json:"startedAt"`
	DurationMs int64      `json:"durationMs"`
	Gate       GateStatus `json:"gate,omitempty"`

	// KeptUsage is what its extractor took for documents that it does not score. Summary includes it.
	KeptUsage Usages `json:"keptUsage,omitzero"`

	Batches  Batches  `json:"batches"`
	Summary  Summary  `json:"summary"`
	Warnings Warnings `json:"warnings,omitempty"`
	Notices  []string `json:"notices,omitempty"`

	Rescorings []Rescoring `json:"rescorings,omitempty"`
}

// CompletedFull reports whether the run has scored all documents that were annotated at its start, and there were some.
func (r *Run) CompletedFull() bool { return r.Status == Completed && r.Subset == nil && r.Covered > 0 }

// Original returns the number of the run that first had its predictions, which may be its own.
func (r *Run) Original() int { return cmp.Or(r.RescoredFrom, r.Number) }

// Done returns how many of its documents it has dealt with, and how many there are.
func (r *Run) Done() (done, total int64) {
	return r.Summary.Documents + min(r.Kept, r.Unannotated), r.Covered + r.Unannotated
}

// HasFigures reports whether the run has scored enough to show any.
func (r *Run) HasFigures() bool {
	return r.Status == Completed || r.Summary.Documents >= MinPartialDocuments
}

// Subset chooses documents by all of the parts that are set.
type Subset struct {
	Tags []string `json:"tags,omitempty"`
	IDs  []string `json:"ids,omitempty"`
	// Only is a condition on the documents.
	Only          string `json:"only,omitempty"`
	PredictedOnly bool   `json:"predictedOnly,omitempty"`
}

// Summary holds the figures of a whole run, as SQL gave them.
type Summary struct {
	Documents         int64         `json:"documents"`
	Counts            metric.Counts `json:"counts"`
	Score             *float64      `json:"score"`
	SupportedScore    *float64      `json:"supportedScore"`
	DocumentErrorRate *float64      `json:"documentErrorRate"`
	Latency           *Latency      `json:"latency"`
	InputTokens       int64         `json:"inputTokens"`
	OutputTokens      int64         `json:"outputTokens"`
	Spending          Spending      `json:"spending,omitzero"`
	// Typed counts the documents that have a type, and Classified those whose prediction states one.
	Typed      int64 `json:"typed,omitempty"`
	Classified int64 `json:"classified,omitempty"`
	// FieldWarnings counts the fields that have each of metric.FieldWarnings, by kind, where any has.
	FieldWarnings map[string]int64 `json:"fieldWarnings,omitempty"`
}

// Healthy reports whether the score is good and no field has a warning.
func (s *Summary) Healthy() bool {
	rating := metric.RateProject(s.Score)
	return rating != nil && (*rating == metric.Good || *rating == metric.Excellent) && len(s.FieldWarnings) == 0
}

// Latency describes how long extractions took, in milliseconds.
type Latency struct {
	Mean float64 `json:"mean"`
	P50  float64 `json:"p50"`
	P90  float64 `json:"p90"`
	P95  float64 `json:"p95"`
	P99  float64 `json:"p99"`
	Max  float64 `json:"max"`
}

// DocumentStatus says whether a document of a run had a prediction.
type DocumentStatus string

// The document statuses. Unscored marks a prediction that is kept for a document which the run does not cover.
const (
	Predicted         DocumentStatus = "PREDICTED"
	MissingPrediction DocumentStatus = "MISSING_PREDICTION"
	FailedExtraction  DocumentStatus = "FAILED_EXTRACTION"
	Unscored          DocumentStatus = "UNSCORED"
)

// Progress is how far some work has come.
type Progress struct {
	Stage       string
	Done, Total int64
}
