-- How a correct value matched, as a value.Match. The default is right for a prediction that is spelt like its annotation.
ALTER TABLE outcomes ADD COLUMN IF NOT EXISTS match UInt8 DEFAULT outcome = 'CORRECT' AND predicted = '' AFTER reason;

-- The cost that a prediction states. From this format on, the column `tags` of these two tables stays empty.
ALTER TABLE predictions ADD COLUMN IF NOT EXISTS cost Nullable(Float64) AFTER output_tokens;

ALTER TABLE document_totals ADD COLUMN IF NOT EXISTS cost Nullable(Float64) AFTER output_tokens;

-- The type that a document states. In a run, its type and the predicted one as the run's taxonomy spells them.
ALTER TABLE documents ADD COLUMN IF NOT EXISTS document_type String AFTER annotation;
ALTER TABLE predictions ADD COLUMN IF NOT EXISTS document_type String AFTER cost, ADD COLUMN IF NOT EXISTS predicted_type String AFTER document_type;
ALTER TABLE document_totals ADD COLUMN IF NOT EXISTS document_type String AFTER cost, ADD COLUMN IF NOT EXISTS predicted_type String AFTER document_type;

-- `review` is a model.Review as JSON, and the columns after it serve the queue: the number of tasks other than spot
-- checks, the lot and the finding of each spot check, and the keys of the values that a person has judged.
ALTER TABLE documents MODIFY COLUMN annotation Enum8('FULL' = 0, 'PARTIAL' = 1, 'NONE' = 2, 'DRAFT' = 3),
    ADD COLUMN IF NOT EXISTS review String, ADD COLUMN IF NOT EXISTS doubts UInt32,
    ADD COLUMN IF NOT EXISTS lots Array(Float32), ADD COLUMN IF NOT EXISTS findings Array(UInt8), ADD COLUMN IF NOT EXISTS seen Array(UInt64);

-- The change that wrote the state: its time in milliseconds from 1970, its author, its kind and what it did.
ALTER TABLE documents ADD COLUMN IF NOT EXISTS changed_at Int64, ADD COLUMN IF NOT EXISTS changed_by String,
    ADD COLUMN IF NOT EXISTS change_kind String, ADD COLUMN IF NOT EXISTS change_note String;

-- The tags and metadata of each state of a document, a row for each key. A deleted document has those that it last had.
-- `kind` is that of all the values, or else TEXT. `numbers` has them for NUMBER and DATE, the dates as days from 1970.
CREATE TABLE IF NOT EXISTS document_attributes (
    node UInt32,
    batch UInt32,
    key LowCardinality(String),
    doc UInt32 CODEC(Delta, LZ4),
    kind Enum8('TEXT' = 0, 'NUMBER' = 1, 'DATE' = 2, 'BOOLEAN' = 3),
    texts Array(String),
    numbers Array(Float64)
) ENGINE = MergeTree ORDER BY (node, key, doc, batch) SETTINGS min_parts_to_merge_at_once = 16, {{.Settings}};

-- The same for a document of a run: the other keys of its prediction, and the values outside tables as their field's
-- rule reads them. Those are left out where `outcomes` has them in that spelling, as it has most.
CREATE TABLE IF NOT EXISTS run_attributes (
    run UInt32,
    batch UInt32,
    key LowCardinality(String),
    doc UInt32 CODEC(Delta, LZ4),
    kind Enum8('TEXT' = 0, 'NUMBER' = 1, 'DATE' = 2, 'BOOLEAN' = 3),
    texts Array(String),
    numbers Array(Float64)
) ENGINE = MergeTree ORDER BY (run, key, doc) SETTINGS min_parts_to_merge_at_once = 32, {{.Settings}};

-- What a judge said of an annotated and a predicted value. `pair` is a model.PairID.
CREATE TABLE IF NOT EXISTS verdicts (
    run UInt32,
    batch UInt32,
    pair UInt64,
    field UInt32,
    annotated String,
    predicted String,
    same Bool,
    reason String
) ENGINE = MergeTree ORDER BY (run, pair) SETTINGS {{.Settings}};

-- The results of the queries that a large run's pages make, which can be made again at any time. `keys` has 16 bytes
-- for each. It stays on the server of the catalog, and out of backups.
CREATE TABLE IF NOT EXISTS prepared (
    run UInt32,
    baseline UInt32,
    stamp String,
    keys String,
    results Array(String) CODEC(ZSTD)
) ENGINE = ReplacingMergeTree ORDER BY run SETTINGS index_granularity = 1, {{.Settings}};

-- A block of records becomes one file, not two for each column, each of which would be synced.
ALTER TABLE documents MODIFY SETTING min_bytes_for_wide_part = 33554432;
ALTER TABLE predictions MODIFY SETTING min_bytes_for_wide_part = 33554432;
