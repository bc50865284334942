package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"
	"github.com/go-faster/jx"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

// parquetLeaf steps through the values of one column of a row group.
type parquetLeaf struct {
	index   int
	path    string
	convert func(parquet.Value) record.Scalar
	// kindsOfLevel counts which of repetition levels and definition levels its pages have.
	kindsOfLevel int

	pages  parquet.Pages
	page   parquet.Page
	values parquet.ValueReader
	space  [32]parquet.Value
	ahead  []parquet.Value
}

// newParquetLeaf returns nil for a column of a type that is no value, such as an image's bytes.
func newParquetLeaf(column *parquet.Column) *parquetLeaf {
	convert := logicalConverter(logicalType(column))
	if convert == nil {
		convert = physicalConverters[column.Type().Kind()]
	}
	if convert == nil {
		return nil
	}
	return &parquetLeaf{
		index:        column.Index(),
		path:         strings.Join(column.Path(), "."),
		convert:      convert,
		kindsOfLevel: min(column.MaxRepetitionLevel(), 1) + min(column.MaxDefinitionLevel(), 1),
	}
}

// fill reads ahead if need be, and reports whether the column has another value.
func (l *parquetLeaf) fill() (bool, error) {
	for len(l.ahead) == 0 {
		if l.values != nil {
			n, err := l.values.ReadValues(l.space[:])
			l.ahead = l.space[:n]
			if n > 0 {
				break
			}
			if !errors.Is(err, io.EOF) {
				return false, errDamagedParquet
			}
		}
		l.releasePage()
		page, err := l.pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return false, nil
		}
		if err != nil {
			return false, errDamagedParquet
		}
		l.page = page
		l.values = page.Values()
	}
	return true, nil
}

func (l *parquetLeaf) peek() (parquet.Value, error) {
	more, _ := l.fill()
	if !more {
		return parquet.Value{}, errDamagedParquet
	}
	return l.ahead[0], nil
}

// repeatsAt reports whether the next value begins a further item of the list with this repetition level.
func (l *parquetLeaf) repeatsAt(level int) (bool, error) {
	more, err := l.fill()
	return more && l.ahead[0].RepetitionLevel() == level, err
}

// take returns the next value, which is valid until the leaf is used again.
func (l *parquetLeaf) take() (record.Scalar, error) {
	v, err := l.peek()
	if err != nil {
		return record.Scalar{}, err
	}
	l.ahead = l.ahead[1:]
	if v.IsNull() {
		return record.Scalar{}, nil
	}
	converted := l.convert(v)
	if !utf8.Valid(converted.Text) {
		return record.Scalar{}, fmt.Errorf("the column %s has text that is not valid UTF-8", reading.Quote(l.path))
	}
	return converted, nil
}

func (l *parquetLeaf) releasePage() {
	parquet.Release(l.page)
	l.page = nil
	l.values = nil
}

func (l *parquetLeaf) close() {
	l.releasePage()
	l.ahead = nil
	if l.pages != nil {
		l.pages.Close()
		l.pages = nil
	}
}

var physicalConverters = map[parquet.Kind]func(parquet.Value) record.Scalar{
	parquet.Boolean: func(v parquet.Value) record.Scalar { return record.BoolScalar(v.Boolean()) },
	parquet.Int32:   func(v parquet.Value) record.Scalar { return number(strconv.Itoa(int(v.Int32()))) },
	parquet.Int64:   func(v parquet.Value) record.Scalar { return number(strconv.FormatInt(v.Int64(), 10)) },
	parquet.Float:   func(v parquet.Value) record.Scalar { return float(float64(v.Float()), 32) },
	parquet.Double:  func(v parquet.Value) record.Scalar { return float(v.Double(), 64) },
	parquet.Int96:   julianMoment,
}

// logicalConverter returns nil where the physical type says all.
func logicalConverter(logical format.LogicalTypeValue) func(parquet.Value) record.Scalar {
	switch t := logical.(type) {
	case *format.StringType, *format.EnumType:
		return func(v parquet.Value) record.Scalar { return record.Scalar{Kind: record.String, Text: v.ByteArray()} }
	case *format.JsonType:
		return jsonValue
	case *format.NullType:
		return func(parquet.Value) record.Scalar { return record.Scalar{} }
	case *format.UUIDType:
		return func(v parquet.Value) record.Scalar {
			b := v.ByteArray()
			return record.TextScalar(fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]))
		}
	case *format.DecimalType:
		return func(v parquet.Value) record.Scalar { return decimal(v, t.Scale) }
	case *format.DateType:
		return func(v parquet.Value) record.Scalar {
			return dateOrMoment(time.Unix(int64(v.Int32())*secondsPerDay, 0).UTC())
		}
	case *format.TimeType:
		return func(v parquet.Value) record.Scalar { return timeOfDay(sinceEpoch(v, t.Unit)) }
	case *format.TimestampType:
		return func(v parquet.Value) record.Scalar { return dateOrMoment(sinceEpoch(v, t.Unit)) }
	case *format.IntType:
		if !t.IsSigned {
			return unsigned
		}
	}
	return nil
}

func number(digits string) record.Scalar {
	return record.Scalar{Kind: record.Number, Text: []byte(digits)}
}

func unsigned(v parquet.Value) record.Scalar {
	if v.Kind() == parquet.Int32 {
		return number(strconv.FormatUint(uint64(v.Uint32()), 10))
	}
	return number(strconv.FormatUint(v.Uint64(), 10))
}

// float reads NaN as a data frame means it: there is no value.
func float(n float64, bits int) record.Scalar {
	switch {
	case math.IsNaN(n):
		return record.Scalar{}
	case math.IsInf(n, 0):
		return record.TextScalar(fmt.Sprint(n))
	}
	return number(strconv.FormatFloat(n, 'f', -1, bits))
}

func jsonValue(v parquet.Value) record.Scalar {
	if !jx.Valid(v.ByteArray()) {
		return record.Scalar{Kind: record.String, Text: v.ByteArray()}
	}
	return record.Scalar{Kind: record.Object, Text: v.ByteArray()}
}

// decimal reads a whole number with a scale. As bytes it is in two's complement, the high end first.
func decimal(v parquet.Value, scale int32) record.Scalar {
	const longest = 100 // digits or bytes; no writer allows as many
	unscaled := big.NewInt(integer(v))
	if v.Kind() == parquet.ByteArray || v.Kind() == parquet.FixedLenByteArray {
		digits := v.ByteArray()
		digits = digits[:min(len(digits), longest)]
		unscaled.SetBytes(digits)
		if len(digits) > 0 && digits[0] >= 0x80 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
		}
	}
	exact := apd.NewWithBigInt(new(apd.BigInt).SetMathBigInt(unscaled), -min(max(scale, 0), longest))
	return number(exact.Text('f'))
}

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

const secondsPerDay = 24 * 60 * 60

func sinceEpoch(v parquet.Value, unit format.TimeUnit) time.Time {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return time.UnixMilli(integer(v)).UTC()
	case *format.MicroSeconds:
		return time.UnixMicro(integer(v)).UTC()
	}
	return time.Unix(0, integer(v)).UTC()
}

// julianMoment reads a time as Spark writes it: nanoseconds of the day, then the Julian day.
func julianMoment(v parquet.Value) record.Scalar {
	const unixEpoch = 2_440_588
	words := v.Int96()
	nanoseconds := int64(words[1])<<32 | int64(words[0])
	return dateOrMoment(time.Unix((int64(words[2])-unixEpoch)*secondsPerDay, nanoseconds).UTC())
}
