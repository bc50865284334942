package web

import "time"

// The types below hold answers of the API, and are named as in its schema. An operation fills in what it selects.

type answer struct {
	ExtractNodes      page[node]
	ExtractNode       *node
	Extractors        []struct{ Name, Kind, Model string }
	MetricDefinitions []metricDefinition
	Run               *run
	Dataset           *struct {
		Added, Updated, Unchanged int
		Notices                   []string
	}
}

type page[T any] struct {
	Items      []T
	TotalCount int
	PageInfo   struct {
		Offset                    int
		HasNextPage               bool
		EndCursor, PreviousCursor string
	}
}

type metricDefinition struct {
	Metric, Name, Label, Description, Category string
	Rate                                       bool
	HigherIsBetter                             *bool
}

// metrics are by name. A rate can be null.
type metrics map[string]*float64

func (m metrics) count(name string) float64 {
	if value := m[name]; value != nil {
		return *value
	}
	return 0
}

type node struct {
	Name                                  string
	InfersTaxonomy                        bool
	Download, DownloadZip                 string
	Definition                            nodeDefinition
	Dataset                               dataset
	Health                                *health
	UnevaluatedChanges, VersionDifference []difference
	Live, Staging                         *version
	Versions                              page[version]
	Runs, RunCount                        page[*run]
	Run                                   *run
	SuspectAnnotations                    page[placedValue]
}

// placedValue is an annotation with what runs predicted for it.
type placedValue struct {
	DocumentID                          string
	Field                               field
	AnnotatedRows, Runs                 []int
	Annotated, Predicted, Before, After *string
}

type nodeDefinition struct {
	Taxonomy taxonomy
	Model    struct {
		Name, Extractor string
		Settings        map[string]any
	}
}

type health struct {
	Score              *float64
	Rating, Model      string
	Healthy            bool
	AnnotatedDocuments int
	Version            version
	Run                run
	Trend              []run
	Warnings           []struct {
		Kind  string
		Count int
	}
}

type version struct {
	Number                  int
	CreatedAt               time.Time
	Model                   string
	Starred, MatchesCurrent bool
	Tags                    []string
	Definition              nodeDefinition
	Run                     *run
}

type difference struct{ Kind, Path, Description, Before, After string }

type taxonomy struct {
	Instructions, YAML, Fingerprint string
	Defaults                        map[string]any
	Groups                          []*group
}

type group struct {
	Path, Name, Instructions string
	Repeating                bool
	Parent                   *group
	Fields                   []*field
}

type field struct {
	ID                             int
	Name, Path, Type, Instructions string
	Aliases                        []string
	Choices                        []struct{ Value string }
	Options                        map[string]any
}

type dataset struct {
	Revision, DocumentCount, FullyAnnotated, PartlyAnnotated, Unannotated int
	Documents                                                             page[document]
	Document                                                              *document
	Tags                                                                  []struct {
		Tag   string
		Count int
	}
}

type document struct {
	ID, Annotation, URI, Text, Fingerprint string
	Tags                                   []string
	Corrected                              bool
	Values                                 any
	PendingFields                          []field
	Source                                 *struct {
		Name, MediaType, URL string
		Size                 uint64
	}
}

type run struct {
	Number, DocumentCount, InputTokens, OutputTokens                  int
	Name, Status, Error, Source, ProjectRating                        string
	Partial, MatchesCurrent                                           bool
	StartedAt                                                         time.Time
	Score, SupportedScore, DocumentErrorRate, DurationMs              *float64
	XLSX, FieldsCSV, DocumentsCSV, ResultsCSV, Parquet, JSON, Records string

	Node    *node
	Version *version
	Narrow  *run
	Subset  *struct {
		Tags          []string
		PredictedOnly bool
	}
	Progress struct {
		Stage       string
		Done, Total int
	}
	Metrics  metrics
	Latency  *struct{ Mean, P50, P90, P95, P99, Max *float64 }
	Notices  []string
	Warnings []struct {
		Code, Message string
		Count         int
		Examples      []struct{ DocumentID, Path, Detail string }
	}
	QuickFilters []struct {
		Kind, Label string
		Count       int
	}
	FieldGroups  []groupResult
	FieldsByGain []fieldResult
	Field        *fieldResult
	Documents    page[documentResult]
	Document     *documentResult
	Comparison   *comparison
	analysis
}

// analysis is what a run and a field both have.
type analysis struct {
	Diagnoses []struct {
		Kind, Path, Evidence, Causes, Advice, Cure string
		Field                                      *field
		DocumentIDs                                []string
	}
	MismatchReasons []struct {
		Reason       string
		Count        float64
		OtherField   *field
		F1IfForgiven *float64
	}
	Slices page[struct {
		Tag, Rating   string
		DocumentCount int
		Metrics       metrics
	}]
	Confidence *confidence
}

type groupResult struct {
	Path, Name, Rating string
	Rows               *struct{ Annotated, Missed, Extra int }
	Metrics            metrics
	Fields             []fieldResult
	changes            []change
}

type fieldResult struct {
	Path, Name, Rating string
	Field              field
	Warnings           []string
	Metrics            metrics
	ScoreGain          float64
	Variability        *interval
	Documents          page[documentResult]
	Predictions        page[prediction]
	WrongPairs         []struct {
		Annotated, Predicted *string
		Count                int
	}
	Trend []struct {
		Run     run
		Metrics metrics
	}
	analysis
	changes []change
}

type documentResult struct {
	DocumentID, Status, Error, Rating string
	Tags                              []string
	LatencyMs                         *float64
	AnnotationChanged                 bool
	Metrics                           metrics
	Document                          *document
	PredictedValues                   any
	Rows                              page[alignedRow]
}

type alignedRow struct {
	Number      int
	CurrentRows *[]int
	Predictions []prediction
}

type prediction struct {
	DocumentID, Outcome, Reason  string
	Field                        field
	OtherField                   *field
	Annotated, Predicted         *string
	Confidence                   *float64
	AnnotatedRow, PredictedRow   *int
	AnnotatedRows, PredictedRows []int
	AlignedRow                   int
}

type interval struct{ Low, High float64 }

type change struct {
	Metric, Direction, Verdict, Display string
	Before, After, Delta                *float64
	Interval                            *interval
}

type comparison struct {
	Baseline                                 *run
	DocumentsCompared                        int
	Notes                                    []string
	Score, DocumentErrorRate, Change, Pooled change
	FieldGroups                              []struct {
		Result  groupResult
		Changes []change
		Fields  []struct {
			Result  fieldResult
			Changes []change
		}
	}
	Fields page[struct {
		Path       string
		OtherRules bool
		Change     change
	}]
	Documents page[struct {
		DocumentID string
		Changes    []change
	}]
	Broken, Fixed, StillWrong, ChangedPredictions page[placedValue]
}

type confidence struct {
	Values, ValuesWithout int
	Curve                 []threshold
	At90, At95, At99      *threshold
	Calibration           struct {
		ECE  float64
		Bins []struct {
			Values                    int
			MeanConfidence, Precision float64
		}
	}
}

type threshold struct {
	Threshold, PercentValuesAccepted, PercentDocumentsAccepted float64
	Precision, Recall, F1, PercentAcceptedDocumentsWrong       *float64
}
