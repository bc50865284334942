package value

import (
	"bytes"
	"strconv"
)

const (
	// floatDigits is the fewest digits that can show the binary rounding of a float64.
	floatDigits = 16
	// noisyDecimals is more than any currency has, so that a very large amount stays exact.
	noisyDecimals = 5
	// Noise follows a run of at least shortestRun zeros or nines, which ends no sooner than at digit number cleanDigits.
	shortestRun = 3
	cleanDigits = 12
	// mostFloatDigits is more than any program prints of a float64.
	mostFloatDigits = 64
)

// dropNoise turns 76.27999999999999 into 76.28, in a number of floatDigits or more.
// It leaves whole numbers alone, and decimals that no float64 is printed as.
func (n *number) dropNoise() {
	if -n.exp < noisyDecimals || len(n.digits) > mostFloatDigits || !n.shortenAsFloat() || len(n.digits) < floatDigits {
		return
	}
	for start := max(0, len(n.digits)+int(n.exp)); start < len(n.digits); {
		digit := n.digits[start]
		end := start + 1
		for end < len(n.digits) && n.digits[end] == digit {
			end++
		}
		if (digit == '0' || digit == '9') && end-start >= shortestRun && end >= cleanDigits {
			n.round(start)
			return
		}
		start = end
	}
}

// shortenAsFloat reports whether the number is a float64 as programs print it, and then takes its shortest form.
// Spreadsheets save 0.1 as 0.10000000000000001.
func (n *number) shortenAsFloat() bool {
	var buf [2 * mostFloatDigits]byte
	float, err := strconv.ParseFloat(string(n.appendTo(buf[:0], n.exp)), 64)
	if err != nil {
		return false
	}
	digitsOf := func(size int) (digits []byte, exp int64) {
		mantissa, exponent, _ := bytes.Cut(strconv.AppendFloat(buf[:0], max(float, -float), 'e', size-1, 64), []byte{'e'})
		exp, _ = strconv.ParseInt(string(exponent), 10, 64)
		if len(mantissa) > 1 {
			mantissa[1] = mantissa[0] // in place of the point
			mantissa = mantissa[1:]
		}
		return mantissa, exp - int64(len(mantissa)-1)
	}
	printed, _ := digitsOf(len(n.digits))
	isRounded := bytes.Equal(printed, n.digits)
	shortest, exp := digitsOf(0)
	if !isRounded && !bytes.Equal(shortest, n.digits) {
		return false
	}
	n.digits = append(n.digits[:0], shortest...)
	n.exp = exp
	return true
}

// round keeps the first size digits, rounding half up.
func (n *number) round(size int) {
	up := n.digits[size] >= '5'
	for up && size > 0 && n.digits[size-1] == '9' {
		size--
	}
	n.exp += int64(len(n.digits) - size)
	n.digits = n.digits[:size]
	if size == 0 {
		n.digits = append(n.digits, '1')
	} else if up {
		n.digits[size-1]++
	}
	n.trimZeros()
}
