// Package format is the one way in which figures and names are written for people, in every interface.
package format

import (
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// None stands for a null figure.
const None = "–"

// Number is a figure in any of the forms that the API and the store give. A nil pointer is null.
type Number interface {
	~int | ~int32 | ~int64 | ~float64 | *int | *int64 | *float64
}

// Figure reads any Number, for callers that do not know its type. It is nil for null.
func Figure(n any) *float64 {
	v := reflect.Indirect(reflect.ValueOf(n))
	switch {
	case !v.IsValid():
		return nil
	case v.CanInt():
		return new(float64(v.Int()))
	}
	return new(v.Float())
}

func read[N Number](n N) (x float64, present bool) {
	if figure := Figure(n); figure != nil {
		return *figure, true
	}
	return 0, false
}

// Rate writes a percentage with one decimal. It never rounds to a flawless 0 or 100: one error in 3,000 is ">99.9".
func Rate[N Number](n N) string { return rate(n, 1) }

// Score is Rate with two decimals, for a run's headline figures. Next to 0 and 100 it reads as Rate does.
func Score[N Number](n N) string { return rate(n, 2) }

func rate[N Number](n N, decimals int) string {
	x, present := read(n)
	switch {
	case !present:
		return None
	case x > 0 && fixed(x, 1) == "0.0":
		return "<0.1"
	case x < 100 && fixed(x, 1) == "100.0":
		return ">99.9"
	}
	return fixed(x, decimals)
}

func fixed(x float64, decimals int) string { return strconv.FormatFloat(x, 'f', decimals, 64) }

// Percent is Rate with its sign.
func Percent[N Number](n N) string {
	if _, present := read(n); !present {
		return None
	}
	return Rate(n) + "%"
}

// Delta writes a change of a rate in points. Only no change is "0.0": a small one keeps its sign and its first digit.
func Delta[N Number](n N) string {
	const mostDecimals = 9 // as deltas are computed
	x, present := read(n)
	if !present {
		return None
	}
	for decimals := 1; decimals <= mostDecimals; decimals++ {
		if size := fixed(math.Abs(x), decimals); size != fixed(0, decimals) {
			return sign(x) + size
		}
	}
	return "0.0"
}

func sign(x float64) string {
	if x < 0 {
		return "-"
	}
	return "+"
}

// Points is Delta without its sign, for where a word or an arrow gives the direction.
func Points[N Number](n N) string { return strings.TrimLeft(Delta(n), "+-") }

// Tick writes a round number on an axis.
func Tick(x float64) string { return humanize.Ftoa(x) }

// Interval writes the ends of a change's interval.
func Interval(low, high float64) string { return Delta(low) + " to " + Delta(high) }

// Beside writes a figure with enough decimals not to look like the limit that it misses.
func Beside(x, limit float64) string {
	const mostDecimals = 12
	decimals := 1
	for decimals < mostDecimals && fixed(x, decimals) == fixed(limit, decimals) {
		decimals++
	}
	return fixed(x, decimals)
}

// PValue writes a p-value with its name.
func PValue(p float64) string {
	if p < 0.001 {
		return "p < 0.001"
	}
	return "p = " + fixed(p, 3)
}

// Count writes a whole number with commas.
func Count[N Number](n N) string {
	x, present := read(n)
	if !present {
		return None
	}
	return humanize.Comma(int64(math.Round(x)))
}

// CountDelta writes a change of a count.
func CountDelta[N Number](n N) string {
	if x, _ := read(n); x > 0 {
		return "+" + Count(n)
	}
	return Count(n)
}

// Plural writes a count with its noun: "1 field", "1,200 fields".
func Plural[N Number](n N, noun string) string {
	x, _ := read(n)
	return Count(n) + " " + english.PluralWord(int(x), noun, "")
}

// Confidence writes a confidence or a threshold, which are read to four decimals.
func Confidence[N Number](n N) string {
	x, present := read(n)
	if !present {
		return None
	}
	return strings.TrimSuffix(strings.TrimSuffix(fixed(x, 4), "0"), "0")
}

// Milliseconds writes a duration to about three digits.
func Milliseconds[N Number](n N) string {
	ms, present := read(n)
	switch {
	case !present:
		return None
	case ms < 999.5:
		return fixed(ms, 0) + " ms"
	case ms < 9995:
		return fixed(ms/1000, 2) + " s"
	case ms < 59950:
		return fixed(ms/1000, 1) + " s"
	}
	return (time.Duration(ms) * time.Millisecond).Round(time.Second).String()
}

// Bytes writes a size.
func Bytes[N Number](n N) string {
	x, _ := read(n)
	return humanize.IBytes(uint64(x))
}

// Cost writes an amount of money, whose currency is not known: to the cent, or to three significant digits if that says more.
func Cost[N Number](n N) string {
	x, present := read(n)
	switch {
	case !present:
		return None
	case x == 0 || math.Abs(x) >= 1:
		return humanize.FormatFloat("#,###.##", x)
	}
	whole, decimals, _ := strings.Cut(significant(x, 3), ".")
	return whole + "." + decimals + "00"[min(len(decimals), 2):]
}

// Measure writes a number of any other dimension, such as the mean of metadata.pages.
func Measure[N Number](n N) string {
	x, present := read(n)
	switch {
	case !present:
		return None
	case math.Abs(x) >= 1:
		return humanize.Commaf(math.Round(x*100) / 100)
	}
	return significant(x, 3)
}

func significant(x float64, digits int) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return fixed(rounded, -1)
}
