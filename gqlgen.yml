# The schema is bound straight to Go types: those of graph/object, found by name, and the ones listed below.
schema: [schema.graphqls]
exec:
  package: generated
  layout: single-file
  worker_limit: 8
  filename: graph/generated/generated.go
autobind:
  - github.com/fieldscore/fieldscore/graph/object
omit_complexity: true
omit_root_models: true
skip_mod_tidy: true
skip_validation: true

models:
  ID: {model: github.com/99designs/gqlgen/graphql.ID}
  Int:
    model:
      - github.com/fieldscore/fieldscore/graph/object.Int
      - github.com/99designs/gqlgen/graphql.Int32
      - github.com/99designs/gqlgen/graphql.Uint16
  Long:
    model: [github.com/99designs/gqlgen/graphql.Int64, github.com/99designs/gqlgen/graphql.Int]
  JSON: {model: github.com/fieldscore/fieldscore/graph/object.JSON}

  MetricFilter: {model: "map[string]interface{}"}
  RunFilter: {model: "map[string]interface{}"}
  Bounds: {model: github.com/fieldscore/fieldscore/internal/metric.Bounds}
  Metrics: {model: github.com/fieldscore/fieldscore/internal/metric.Counts}
  Metric:
    model: [github.com/fieldscore/fieldscore/graph/object.Metric, github.com/99designs/gqlgen/graphql.String]
  MetricDefinition:
    model: github.com/fieldscore/fieldscore/internal/metric.Metric
    fields:
      metric: {fieldName: Enum}
  Rating: {model: github.com/fieldscore/fieldscore/internal/metric.Rating}
  ProjectRating: {model: github.com/fieldscore/fieldscore/internal/metric.Rating}

  Field:
    model: github.com/fieldscore/fieldscore/internal/taxonomy.Field
    fields:
      aliases: {fieldName: AllAliases}
      fieldId: {fieldName: ID}
  Run:
    fields:
      keptPredictions: {fieldName: Kept}
  Document:
    fields:
      documentId: {fieldName: ID}
  Group:
    model: github.com/fieldscore/fieldscore/internal/taxonomy.Group
    fields:
      aliases: {fieldName: AllAliases}
      groupId: {fieldName: ID}
      isDocumentType: {fieldName: IsType}
      defaults: {fieldName: TypeDefaults}
      name: {resolver: true}
  Change: {model: github.com/fieldscore/fieldscore/internal/taxonomy.Change}
  ChangeKind: {model: github.com/fieldscore/fieldscore/internal/taxonomy.ChangeKind}
  TaxonomyEdit: {model: github.com/fieldscore/fieldscore/internal/taxonomy.Edit}
  AddField: {model: github.com/fieldscore/fieldscore/internal/taxonomy.AddField}
  ChangeField: {model: github.com/fieldscore/fieldscore/internal/taxonomy.ChangeField}
  AddGroup: {model: github.com/fieldscore/fieldscore/internal/taxonomy.AddGroup}
  ChangeGroup: {model: github.com/fieldscore/fieldscore/internal/taxonomy.ChangeGroup}
  FieldType: {model: github.com/fieldscore/fieldscore/internal/value.Type}
  Choice: {model: github.com/fieldscore/fieldscore/internal/value.Alternative}
  ChoiceInput: {model: github.com/fieldscore/fieldscore/internal/value.Alternative}
  MatchOptions: {model: github.com/fieldscore/fieldscore/internal/value.Options}
  MatchOptionsInput: {model: github.com/fieldscore/fieldscore/internal/value.Options}

  AnnotationState: {model: github.com/fieldscore/fieldscore/internal/record.Annotation}
  WarningCode: {model: github.com/fieldscore/fieldscore/internal/score.Code}
  Extractor: {model: github.com/fieldscore/fieldscore/internal/extractor.Extractor}
  PdfForm: {model: github.com/99designs/gqlgen/graphql.String}
  RowCounts: {model: github.com/fieldscore/fieldscore/internal/store/query.RowCounts}
  TagCount: {model: github.com/fieldscore/fieldscore/internal/store/query.TagCount}

  DocumentStatus: {model: github.com/fieldscore/fieldscore/internal/model.DocumentStatus}
  GateStatus: {model: github.com/fieldscore/fieldscore/internal/model.GateStatus}
  Latency: {model: github.com/fieldscore/fieldscore/internal/model.Latency}
  Progress: {model: github.com/fieldscore/fieldscore/internal/model.Progress}
  RunSource: {model: github.com/fieldscore/fieldscore/internal/model.Source}
  RunStatus: {model: github.com/fieldscore/fieldscore/internal/model.Status}
  Subset: {model: github.com/fieldscore/fieldscore/internal/model.Subset}
  VersionTag: {model: github.com/fieldscore/fieldscore/internal/model.VersionTag}
  WarningExample: {model: github.com/fieldscore/fieldscore/internal/model.Example}

  CheckedInput: {model: github.com/fieldscore/fieldscore/internal/evaluation.CheckedInput}
  InputsReport: {model: github.com/fieldscore/fieldscore/internal/evaluation.InputsReport}
  Names: {model: github.com/fieldscore/fieldscore/internal/evaluation.Names}
  Pairing: {model: github.com/fieldscore/fieldscore/internal/evaluation.Pairing}
  Proposal: {model: github.com/fieldscore/fieldscore/internal/evaluation.Proposal}
  ReadingSettings: {model: github.com/fieldscore/fieldscore/internal/model.Reading}
  RememberedReading:
    model: github.com/fieldscore/fieldscore/internal/model.RememberedReading
    fields:
      readingId: {fieldName: ID}
      settings: {fieldName: Reading}

  CellInput: {model: github.com/fieldscore/fieldscore/internal/evaluation.Cell}
  FieldCount: {model: github.com/fieldscore/fieldscore/internal/evaluation.FieldCount}
  ModelConfigurationInput: {model: github.com/fieldscore/fieldscore/internal/evaluation.ModelChange}
  RecordsInput: {model: github.com/fieldscore/fieldscore/internal/evaluation.Records}
  RunOptions: {model: github.com/fieldscore/fieldscore/internal/evaluation.RunOptions}
  TaxonomyFile: {model: github.com/fieldscore/fieldscore/internal/evaluation.TaxonomyFile}

  Box: {model: github.com/fieldscore/fieldscore/internal/source.Box}
  Location: {model: github.com/fieldscore/fieldscore/internal/source.Location}
  Mark: {model: github.com/fieldscore/fieldscore/internal/source.Mark}

  Calibration: {model: github.com/fieldscore/fieldscore/internal/analysis.Calibration}
  CalibrationBin: {model: github.com/fieldscore/fieldscore/internal/analysis.Bin}
  ChangeDirection: {model: github.com/fieldscore/fieldscore/internal/analysis.Direction}
  ChangeDisplay: {model: github.com/fieldscore/fieldscore/internal/analysis.Display}
  ChangeFigure: {model: github.com/fieldscore/fieldscore/internal/store/query.Figure}
  ChangedCounts: {model: github.com/fieldscore/fieldscore/internal/store/query.ChangedCounts}
  Confidence: {model: github.com/fieldscore/fieldscore/internal/analysis.Confidence}
  Diagnosis: {model: github.com/fieldscore/fieldscore/internal/analysis.Diagnosis}
  DiagnosisKind: {model: github.com/fieldscore/fieldscore/internal/analysis.Kind}
  GateReason: {model: github.com/fieldscore/fieldscore/internal/analysis.Reason}
  GateReasonKind: {model: github.com/fieldscore/fieldscore/internal/analysis.ReasonKind}
  GateRules: {model: github.com/fieldscore/fieldscore/internal/analysis.Rules}
  Interval: {model: github.com/fieldscore/fieldscore/internal/stats.Interval}
  PredictionChange: {model: github.com/fieldscore/fieldscore/internal/store/query.ValueChange}
  Spread: {model: github.com/fieldscore/fieldscore/internal/stats.Spread}
  Threshold: {model: github.com/fieldscore/fieldscore/internal/analysis.Threshold}
  Verdict: {model: github.com/fieldscore/fieldscore/internal/stats.Verdict}

  Automation: {model: github.com/fieldscore/fieldscore/internal/analysis.Automation}
  Condition: {model: github.com/fieldscore/fieldscore/internal/metric.Typed}
  Confusion: {model: github.com/fieldscore/fieldscore/internal/analysis.Confusion}
  Decision: {model: github.com/fieldscore/fieldscore/internal/evaluation.Decision}
  HistoryKind: {model: github.com/fieldscore/fieldscore/internal/model.ChangeKind}
  LabelQuality: {model: github.com/fieldscore/fieldscore/internal/draft.Quality}
  TaskKind: {model: github.com/fieldscore/fieldscore/internal/model.TaskKind}
  Cost: {model: github.com/fieldscore/fieldscore/internal/model.Cost}
  DimensionKind: {model: github.com/fieldscore/fieldscore/internal/value.Type}
  DimensionSubject: {model: github.com/fieldscore/fieldscore/internal/store/query.Subject}
  DimensionValue: {model: github.com/fieldscore/fieldscore/internal/store/query.Suggestion}
  LeaderboardLevel: {model: github.com/fieldscore/fieldscore/internal/analysis.Level}
  Measure: {model: github.com/fieldscore/fieldscore/internal/store/query.Measure}
  PricesInput: {model: github.com/fieldscore/fieldscore/internal/model.Prices}
