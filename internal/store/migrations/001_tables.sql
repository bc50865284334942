-- Nodes, versions and runs, as JSON. One insert here is the commit of a change: rows of the other tables count only
-- once a body lists their batch. An empty body is a deletion.
CREATE TABLE IF NOT EXISTS catalog (
    node UInt32,
    kind Enum8('STORE' = 0, 'NODE' = 1, 'VERSION' = 2, 'RUN' = 3),
    id UInt32,
    seq UInt32,
    body String
) ENGINE = ReplacingMergeTree(seq) ORDER BY (node, kind, id) SETTINGS {{.Settings}};

-- The tables that take large blocks wait for many parts before they merge: by default, merges would write each row
-- several times over while its run is still loading. More than 32 is unsafe: so many full parts must fit in one merge,
-- and ClickHouse lowers its bound of 100 parts a merge as they pile up.

-- Each state of each document of a dataset. `record` is packed; the columns before it serve filters.
CREATE TABLE IF NOT EXISTS documents (
    node UInt32,
    doc UInt32,
    batch UInt32,
    id String,
    deleted Bool,
    annotation Enum8('FULL' = 0, 'PARTIAL' = 1, 'NONE' = 2),
    tags Array(String),
    hash UInt64 CODEC(NONE),
    field_set UInt32,
    corrected Bool,
    file String,
    record String
) ENGINE = MergeTree ORDER BY (node, doc, batch) SETTINGS index_granularity = 512, min_parts_to_merge_at_once = 16, {{.Settings}};

-- Source files, in chunks.
CREATE TABLE IF NOT EXISTS sources (
    node UInt32,
    doc UInt32,
    batch UInt32,
    chunk UInt32,
    data String
) ENGINE = MergeTree ORDER BY (node, doc, batch, chunk) SETTINGS index_granularity = 4, {{.Settings}};

-- Each document of a run with its packed prediction. Predictions that the run does not score have doc 0.
CREATE TABLE IF NOT EXISTS predictions (
    run UInt32,
    batch UInt32,
    doc UInt32,
    id String,
    status Enum8('PREDICTED' = 0, 'MISSING_PREDICTION' = 1, 'FAILED_EXTRACTION' = 2, 'UNSCORED' = 3),
    error String,
    tags Array(String),
    annotation_hash UInt64 CODEC(NONE),
    latency_ms Nullable(Float64),
    input_tokens UInt32,
    output_tokens UInt32,
    -- For each table in turn: its group's id, then its paired, exact, missed and extra rows.
    table_rows Array(UInt32),
    record String
) ENGINE = MergeTree ORDER BY (run, batch, doc) SETTINGS index_granularity = 512, min_parts_to_merge_at_once = 32, {{.Settings}};

-- One row per outcome. Every figure comes from here.
CREATE TABLE IF NOT EXISTS outcomes (
    run UInt32,
    batch UInt32,
    field UInt16,
    doc UInt32 CODEC(Delta, LZ4),
    -- Numbers the document's aligned rows; 0 is outside tables.
    pair UInt32,
    -- Positions in the inputs from 1, or 0 for no row; those of enclosing rows are joined by dots.
    annotated_row UInt32,
    predicted_row UInt32 CODEC(T64),
    annotated_parents String,
    predicted_parents String,
    outcome Enum8('CORRECT' = 0, 'CORRECT_MISSING' = 1, 'INCORRECT' = 2, 'MISSED' = 3, 'EXTRA' = 4),
    annotated_as_missing Bool,
    reason UInt8,
    other_field UInt16,
    annotated String,
    -- Empty also where a correct prediction is spelt like its annotation.
    predicted String,
    -- -1 for none.
    confidence Float32 DEFAULT -1,
    INDEX confidences confidence TYPE minmax GRANULARITY 64,
    INDEX batches batch TYPE minmax GRANULARITY 8,
    INDEX docs doc TYPE minmax GRANULARITY 1
) ENGINE = MergeTree ORDER BY (run, field, doc) SETTINGS min_parts_to_merge_at_once = 32, {{.Settings}};

-- The outcomes counted by field and document.
CREATE TABLE IF NOT EXISTS cells (
    run UInt32,
    batch UInt32,
    field UInt16,
    doc UInt32 CODEC(Delta, LZ4),
    correct UInt32 CODEC(T64),
    correct_missing UInt32 CODEC(T64),
    incorrect UInt32 CODEC(T64),
    missed UInt32 CODEC(T64),
    extra UInt32 CODEC(T64),
    as_missing UInt32 CODEC(T64),
    documents_with_errors UInt8,
    annotated_documents UInt8,
    INDEX batches batch TYPE minmax GRANULARITY 8,
    INDEX docs doc TYPE minmax GRANULARITY 1
) ENGINE = MergeTree ORDER BY (run, field, doc) SETTINGS min_parts_to_merge_at_once = 32, {{.Settings}};

-- The cells summed by document, beside what `predictions` says of it.
CREATE TABLE IF NOT EXISTS document_totals (
    run UInt32,
    batch UInt32,
    doc UInt32,
    id String,
    status Enum8('PREDICTED' = 0, 'MISSING_PREDICTION' = 1, 'FAILED_EXTRACTION' = 2, 'UNSCORED' = 3),
    error String,
    tags Array(String),
    annotation_hash UInt64 CODEC(NONE),
    latency_ms Nullable(Float64),
    input_tokens UInt32,
    output_tokens UInt32,
    table_rows Array(UInt32),
    correct UInt32,
    correct_missing UInt32,
    incorrect UInt32,
    missed UInt32,
    extra UInt32,
    as_missing UInt32,
    documents_with_errors UInt8,
    annotated_documents UInt8
) ENGINE = MergeTree ORDER BY (run, doc) SETTINGS index_granularity = 2048, min_parts_to_merge_at_once = 32, {{.Settings}};

-- The cells summed by field and by group, which share one sequence of ids. An item has several rows: sum them.
CREATE TABLE IF NOT EXISTS totals (
    run UInt32,
    batch UInt32,
    item UInt16,
    correct UInt64,
    correct_missing UInt64,
    incorrect UInt64,
    missed UInt64,
    extra UInt64,
    as_missing UInt64,
    documents_with_errors UInt64,
    annotated_documents UInt64,
    rows_paired UInt64,
    rows_exact UInt64,
    rows_missed UInt64,
    rows_extra UInt64
) ENGINE = MergeTree ORDER BY (run, item) SETTINGS index_granularity = 1024, {{.Settings}};
