-- How a correct value matched, as a value.Match. The default is right for a prediction that is spelt like its annotation.
ALTER TABLE outcomes ADD COLUMN IF NOT EXISTS match UInt8 DEFAULT outcome = 'CORRECT' AND predicted = '' AFTER reason;
