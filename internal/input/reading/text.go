package reading

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/fieldscore/fieldscore/internal/record"
)

// ByteOrderMark starts a file from Windows, and stays inside files that were joined.
const ByteOrderMark = "\ufeff"

// Normalize returns an id, a tag or a heading as it is stored and compared.
func Normalize(name string) string { return norm.NFC.String(strings.TrimSpace(name)) }

// IDNames are those that a column or key of ids is known by, the likeliest first.
var IDNames = []string{"id", "document id", "doc id", "document", "doc", "document name", "file name", "file"}

// RecordKeys are the keys of a record, other than "values", that say something about its document.
var RecordKeys = []string{"id", "tags", "annotation", "text", "uri", "confidence", "latencyMs", "error", "inputTokens", "outputTokens", record.TypeKey}

// IsRecordKey reports whether a key is one of RecordKeys.
func IsRecordKey(key string) bool { return slices.Contains(RecordKeys, key) }

// IsMetadata reports whether a key or a heading is "metadata", or a path within that.
func IsMetadata[T ~[]byte | ~string](key T) bool {
	size := len(record.MetadataKey)
	return len(key) >= size && string(key[:size]) == record.MetadataKey && (len(key) == size || key[size] == '.')
}

// IsCost reports whether a key or a heading is that of a prediction's cost.
func IsCost[T ~[]byte | ~string](key T) bool { return record.SameName(key, "cost") }

// Amount writes a number that has a decimal point as text with its unit. Three decimals get a fourth, so that no
// decimalSeparator reads them as thousands.
func Amount(number []byte, unit string) record.Scalar {
	if len(number) == 0 {
		return record.Scalar{}
	}
	text := string(number)
	point := bytes.IndexByte(number, '.')
	if point >= 0 && len(number)-point == len(".000") {
		text += "0"
	}
	return record.TextScalar(strings.TrimSpace(text + " " + unit))
}

// FromPercent divides by 100 in decimal, so that 99.9 gives 0.999 and not 0.9990000000000001.
func FromPercent(percent float64) float64 {
	share, _ := strconv.ParseFloat(strconv.FormatFloat(percent, 'f', -1, 64)+"e-2", 64)
	return share
}
