package literal

import (
	"bytes"
	"strconv"
	"strings"
	"time"

	"github.com/go-faster/jx"
)

// constants are the names of values, as Python, NumPy, pandas and JSON spell them.
var constants = map[string]string{
	"None": "null", "null": "null", "nan": "null", "NaN": "null", "NaT": "null", "np.nan": "null",
	"True": "true", "true": "true", "np.True_": "true",
	"False": "false", "false": "false", "np.False_": "false",
}

// name consumes a name or a number.
func (p *parser) name() string {
	p.skipSpace()
	end := bytes.IndexAny(p.rest, " \t\r\n,:=()[]{}'\"")
	if end < 0 {
		end = len(p.rest)
	}
	name := string(p.rest[:end])
	p.rest = p.rest[end:]
	return name
}

// word reads a constant, a number or a call.
func (p *parser) word() bool {
	name := p.name()
	json, isConstant := constants[name]
	switch {
	case isConstant:
		return p.constant(json)
	case bytes.HasPrefix(p.rest, []byte("(")):
		p.others++
		return p.take("(") && p.call(name)
	}
	// NumPy prints 2.0 as "2.".
	number := strings.TrimSuffix(strings.Replace(name, ".e", "e", 1), ".")
	if jx.Raw(number).Type() != jx.Number || !jx.Valid([]byte(number)) {
		return false
	}
	p.numbers++
	p.out.RawStr(number)
	return true
}

// call reads the arguments of what Python prints as a call, such as np.float64(1.5) or Decimal('1.50').
func (p *parser) call(function string) bool {
	switch {
	case function == "datetime.date" || function == "datetime.datetime":
		return p.date()
	case function == "Decimal":
		start := len(p.out.Buf)
		if !p.value() {
			return false
		}
		p.unquoteNumber(start)
		return p.take(")")
	case function == "array" || function == "Timestamp" || strings.HasPrefix(function, "np."):
		return p.value() && p.skipOptions()
	}
	return false
}

// unquoteNumber makes a number of the text that was written from start on, so that no decimalSeparator applies to it.
func (p *parser) unquoteNumber(start int) {
	digits := bytes.Trim(p.out.Buf[start:], `"`)
	if jx.Raw(digits).Type() == jx.Number && jx.Valid(digits) {
		p.out.Buf = append(p.out.Buf[:start], digits...)
	}
}

// skipOptions passes over arguments such as dtype=object and tz='UTC', and the bracket after them.
func (p *parser) skipOptions() bool {
	for p.take(",") {
		if p.name() == "" || !p.take("=") {
			return false
		}
		if p.name() != "" {
			continue
		}
		written := len(p.out.Buf)
		if !p.value() {
			return false
		}
		p.out.Buf = p.out.Buf[:written]
	}
	return p.take(")")
}

// date reads a year, a month and a day, and perhaps a time.
func (p *parser) date() bool {
	var parts [7]int
	count := 0
	for count == 0 || p.take(",") {
		number, err := strconv.Atoi(p.name())
		if err != nil || count == len(parts) {
			return false
		}
		parts[count] = number
		count++
	}
	moment := time.Date(parts[0], time.Month(parts[1]), parts[2], parts[3], parts[4], parts[5], 0, time.UTC)
	const dateParts = 3
	if count > dateParts {
		p.out.Str(moment.Format("2006-01-02T15:04:05"))
	} else {
		p.out.Str(moment.Format(time.DateOnly))
	}
	return count >= dateParts && p.take(")")
}
