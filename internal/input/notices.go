package input

import "github.com/fieldscore/fieldscore/internal/input/reading"

// What a reading notes for itself.
const (
	valuesFound  reading.Topic = "values found"
	placeFound   reading.Topic = "place found"
	valuesAbsent reading.Topic = "values absent"
	rowPathFound reading.Topic = "row path found"
)

// What users are told.
const (
	keysTaken reading.Topic = `In records with no "values" key, these keys describe the document and are not scored: %s. ` +
		`A taxonomy that has such a field makes it one.`
	idOverruled reading.Topic = `These documents have the id of their file's name, not that of their "id" key: %s. ` +
		"To take the key, set `idKey` to \"id\"."
	mapUnused     reading.Topic = "These names of `map` are not in the input: %s."
	rowPathUnused reading.Topic = "These paths of `keysAsRows` lead to no object in the input: %s."
	placeUnused   reading.Topic = "No annotation has anything at %s, so the values were read from their usual place."
	filesIgnored  reading.Topic = "These files are neither a document nor the source of one, and were left out: %s."
	sourcesAlone  reading.Topic = "These source files came without a record: %s. Each goes to the document of its name, " +
		"or becomes a new document to annotate."
	keysIgnored       reading.Topic = "These keys beside the list of records were left out: %s."
	confidencePercent reading.Topic = "Most confidences are above 1, so all were read as percentages."
	confidenceUnread  reading.Topic = "These confidences are no numbers on the scale of the input, and were left out: %s. " +
		"Their values are scored all the same."
)
