package value

import (
	"bytes"
	"math"
	"strconv"
	"time"

	"github.com/fieldscore/fieldscore/internal/record"
)

// Canonical is a value in one spelling for all that read alike, by which documents can be grouped and ordered.
type Canonical struct {
	// Kind is Text, Number, Date or Boolean.
	Kind Type
	Text string
	// Number is set for a number, and for a date to its days from 1970.
	Number float64
}

// Kind returns that of the values that the rule reads.
func (r Rule) Kind() Type { return kindOfClass[classOfType[r.ComparedAs()]] }

var kindOfClass = [...]Type{classText: Text, classNumber: Number, classDate: Date, classBoolean: Boolean, classChoice: Text}

// Normalize returns a text without the differences of typesetting that never count.
func Normalize(text string) string { return string(new(Scratch).normalize([]byte(text))) }

// IsCanonical reports whether a value needs no rule to be read: it is normal text, a plain number, an ISO date that
// ClickHouse has, or true or false. It may miss one.
func (m *Matcher) IsCanonical(s *Scratch, text []byte) bool {
	if m.rewrites() {
		return false
	}
	switch m.class {
	case classNumber:
		mantissa, decimals, plain := plainNumber(text)
		return plain && (mantissa != 0 || text[0] != '-') && (decimals != 3 || m.decimal == '.') && (!m.strictDigits || text[0] > '0')
	case classDate:
		d := &s.dates[0]
		return d.parseISO(text) && d.year >= 1900 && d.year < 2300
	case classBoolean:
		return string(text) == "true" || string(text) == "false"
	case classChoice:
		key, listed := m.choices.find(s, text)
		return listed && m.choiceValues[key] == string(text)
	}
	return isPlain(text) || bytes.Equal(s.normalize(text), text)
}

// Canonical reads a value by the rule. It fails for one that is not of the field's type, and for a date that the rule
// leaves in doubt.
func (m *Matcher) Canonical(s *Scratch, raw Raw) (c Canonical, ok bool) {
	raw.Text = s.normalize(raw.Text)
	if m.rewrites() {
		raw = m.rewrite(s, raw)
	}
	c = Canonical{Kind: kindOfClass[m.class], Text: string(raw.Text)}
	switch m.class {
	case classNumber:
		if n := m.number(s, 0, raw.Text, raw.Kind); n != nil {
			c.Number, ok = n.float(m.decimal)
		}
	case classDate:
		if d := m.date(s, 0, raw.Text); d != nil {
			c.Number, ok = d.days(m.order)
		}
	case classBoolean:
		bit, isBoolean := parseBoolean(s.fold(raw.Text, m.folding|foldCase))
		c.Text = strconv.FormatBool(bit == 1)
		ok = isBoolean
	default:
		if key, listed := m.choices.find(s, raw.Text); listed {
			c.Text = m.choiceValues[key]
		}
		ok = true
	}
	return c, ok
}

// Reads reports whether a value is of the field's type, though perhaps in doubt, or stands for none.
func (m *Matcher) Reads(s *Scratch, raw Raw) bool {
	if m.Parse(s, raw.Text, raw.Kind).Key == 0 {
		return true
	}
	c, ok := m.Canonical(s, raw)
	switch m.class {
	case classDate:
		return m.date(s, 0, []byte(c.Text)) != nil
	case classChoice:
		_, ok = m.choices.find(s, []byte(c.Text))
	}
	return ok
}

func (n *number) float(decimal byte) (float64, bool) {
	var space [32]byte
	x, _ := strconv.ParseFloat(string(n.appendTo(space[:0], n.expBy(decimal))), 64)
	return x + 0, !math.IsInf(x, 0) // -0 becomes 0, since a set in ClickHouse tells them apart
}

func (d *date) days(by order) (float64, bool) {
	month := d.month
	day := d.day
	if d.doubtful && by == monthFirst {
		month = d.day
		day = d.month
	}
	settled := !d.doubtful || d.dotted || month == day || by == dayFirst || by == monthFirst
	const secondsPerDay = 24 * 3600
	return float64(time.Date(d.year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay), settled && d.year != 0
}

// Guess reads a value that has no rule, such as one of metadata. It is text unless it can only be something else.
// The text stays as it is written, since the other values of its key may make it text after all.
func Guess(s *Scratch, given record.Scalar) Canonical {
	text := bytes.TrimSpace(given.Text)
	c := Canonical{Kind: Text, Text: string(text)}
	if bytes.EqualFold(text, []byte("true")) || bytes.EqualFold(text, []byte("false")) {
		c.Kind = Boolean
	} else if x, ok := guessNumber(s, text, given.Kind); ok {
		c.Kind = Number
		c.Number = x
	} else if x, ok := guessDate(s, text); ok {
		c.Kind = Date
		c.Number = x
	}
	return c
}

// guessNumber leaves out amounts with units, identifiers, and 1,250, whose comma could mean either.
func guessNumber(s *Scratch, text []byte, kind record.Kind) (float64, bool) {
	if !isDigit(text[0]) && text[0] != '-' || !isDigit(text[len(text)-1]) {
		return 0, false
	}
	n := withoutRule.number(s, 0, text, kind)
	if n == nil || n.unit != 0 || n.doubtful == ',' || n.codeLike && kind != record.Number || len(n.digits) >= floatDigits && n.exp >= 0 {
		return 0, false
	}
	return n.float('.')
}

func guessDate(s *Scratch, text []byte) (float64, bool) {
	d := &s.dates[0]
	if !d.parseISO(text) && (dateTrigrams.excludes(text) || !d.parse(text, noOrder)) || d.weak || d.shortYear {
		return 0, false
	}
	return d.days(noOrder)
}

// WithoutNoise drops the last digits of a sum of floats, which depend on the order of adding.
func WithoutNoise(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 14, 64), 64)
	return rounded
}
