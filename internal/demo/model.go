package demo

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/fieldscore/fieldscore/internal/model"
)

// persona is a made-up model, described by how often it makes each mistake.
type persona struct {
	run, name string
	latencyMs float64
	prices    model.Prices
	// noise is the share of all values that it misreads, on a clean document.
	noise float64
	// misread has higher shares for some fields.
	misread map[string]float64
	// dueDateMissed and the next four are shares of the documents on which the mistake can be made.
	dueDateMissed, orderInvented, nameRecased, lastInstalmentLost, chargeInvented float64
	// faxAmounts is the share of item amounts that it misreads on a fax.
	faxAmounts float64
	// The models differ in what they get wrong, so that they all agree only where an annotation is wrong.
	recase      func(string) string
	orderPrefix string
	strayCharge string
	// strayDigits is how many digits it misreads along with a sign or a separator.
	strayDigits int
	timesOutOn  []string
	// overconfidence is what it adds to its confidence in a wrong value.
	overconfidence float64
}

var models = []persona{
	{
		run: "First try", name: "sparrow-1", latencyMs: 900, noise: 0.05, prices: model.Prices{Input: 0.15, Output: 0.6},
		misread:       map[string]float64{"vendor.bank_account": 0.78, "items.sku": 0.36, "vendor.address": 0.28},
		dueDateMissed: 0.03, orderInvented: 0.8, nameRecased: 0.34, lastInstalmentLost: 1, chargeInvented: 0.75, faxAmounts: 0.97,
		recase: strings.ToLower, orderPrefix: "DN-", strayCharge: "Carried forward", strayDigits: 1,
		timesOutOn: []string{"d61", "d202"}, overconfidence: 0.2,
	},
	{
		run: "Larger model", name: "heron-2", latencyMs: 2100, noise: 0.014, prices: model.Prices{Input: 3, Output: 15},
		misread:       map[string]float64{"vendor.bank_account": 0.66, "items.sku": 0.07, "vendor.address": 0.09},
		dueDateMissed: 0.55, orderInvented: 0.66, nameRecased: 0.27, lastInstalmentLost: 0.98, chargeInvented: 0.65, faxAmounts: 0.95,
		recase: strings.ToUpper, orderPrefix: "INV-", strayCharge: "Subtotal", overconfidence: 0.12,
	},
	{
		run: "Tuned model", name: "heron-2-tuned", latencyMs: 1600, noise: 0.004, prices: model.Prices{Input: 1.25, Output: 5},
		misread:       map[string]float64{"vendor.bank_account": 0.45},
		dueDateMissed: 0.48, orderInvented: 0.55, nameRecased: 0.19, lastInstalmentLost: 0.95, chargeInvented: 0.58, faxAmounts: 0.9,
		recase: strings.ToUpper, orderPrefix: "INV-", strayCharge: "Subtotal", overconfidence: 0.06,
	},
}

// modelReader makes one run's predictions.
type modelReader struct {
	persona
	random *rand.Rand
	// mistakes counts them by field. Their kinds take turns, so that none becomes a pattern by chance.
	mistakes map[string]int
}

func (m *modelReader) chance(p float64) bool { return m.random.Float64() < p }

func (m *modelReader) predict(inv *invoice) object {
	inv.errors = append(inv.errors, 0)
	if slices.Contains(m.timesOutOn, inv.id) {
		return object{"id": inv.id, "error": "no answer within 30 s", "latencyMs": 30_000}
	}
	values, confidence := m.readRow(inv, "", inv.header)
	for _, t := range inv.tables {
		rows, confidences := m.readTable(inv, t)
		values[t.name], confidence[t.name] = rows, confidences
	}
	size := 0.6 + 0.08*float64(len(inv.tables[0].rows))
	latency := math.Round(m.latencyMs * size * math.Exp(0.3*m.random.NormFloat64()))
	return object{
		"id": inv.id, "values": values, "confidence": confidence, "latencyMs": latency,
		"inputTokens": 900 + 750*inv.pages(), "outputTokens": 160 + 45*len(inv.tables[0].rows),
	}
}

// countErrors adds to those of the model that is reading the invoice.
func (inv *invoice) countErrors(n int) { inv.errors[len(inv.errors)-1] += n }

func (m *modelReader) readTable(inv *invoice, t table) (rows, confidences []object) {
	printed := t.rows
	if t.name == "instalments" && len(printed) > 0 && m.chance(m.lastInstalmentLost) {
		inv.countErrors(len(printed[0]))
		printed = printed[:len(printed)-1]
	}
	for _, row := range printed {
		values, confidence := m.readRow(inv, t.name+".", row)
		rows, confidences = append(rows, values), append(confidences, confidence)
	}
	if t.name == "charges" && m.chance(m.chargeInvented) {
		stray := inv.printed("subtotal")
		if m.strayCharge != "Subtotal" {
			stray = inv.money(1000 + m.random.IntN(90_000))
		}
		inv.countErrors(2)
		rows = append(rows, object{"label": m.strayCharge, "amount": stray})
		confidences = append(confidences, object{"label": m.confidence(false), "amount": m.confidence(false)})
	}
	return rows, confidences
}

func (m *modelReader) readRow(inv *invoice, prefix string, cells []cell) (values, confidence object) {
	values, confidence = object{}, object{}
	for _, c := range cells {
		text := m.read(inv, prefix+c.path, c)
		if text != c.text {
			inv.countErrors(1)
		}
		if text == "" {
			continue
		}
		put(confidence, c.path, m.confidence(text == c.text))
		// Models answer with ISO dates, which the date type matches to the printed ones.
		if day, err := time.Parse(inv.locale.dateLayout, text); err == nil && c.kind == date {
			text = day.Format(time.DateOnly)
		}
		put(values, c.path, text)
	}
	return values, confidence
}

// read returns what the model makes of one cell.
func (m *modelReader) read(inv *invoice, path string, c cell) string {
	rate := max(m.noise, m.misread[path])
	if inv.channel == WorstSlice {
		rate = max(rate, min(8*m.noise, 0.25))
	}
	switch {
	case path == MisannotatedField && slices.Contains(MisannotatedDocuments, inv.id):
		return c.text
	case path == "po_number" && c.text == "" && m.chance(m.orderInvented):
		return m.orderPrefix + strings.TrimPrefix(inv.printed("invoice_number"), "INV-")
	case path == RegressedField && m.chance(m.dueDateMissed):
		return ""
	case path == "vendor.name" && m.chance(m.nameRecased):
		return m.recase(c.text)
	case path == "items.amount" && inv.channel == WorstSlice:
		rate = m.faxAmounts
	}
	if c.text == "" || c.kind == flag || !m.chance(rate) {
		return c.text
	}
	m.mistakes[path]++
	return m.garble(inv, c, m.mistakes[path])
}

func (m *modelReader) garble(inv *invoice, c cell, turn int) string {
	letters := []rune(c.text)
	switch {
	case c.kind == date:
		day, _ := time.Parse(inv.locale.dateLayout, c.text) // it was printed with this layout
		return day.AddDate(0, 0, 1+m.random.IntN(9)).Format(inv.locale.dateLayout)
	case c.kind == amount && turn%3 == 0:
		return "-" + m.smudge(letters, m.strayDigits)
	case c.kind == amount && turn%3 == 1 && strings.ContainsAny(c.text, ".,"):
		return strings.NewReplacer(".", "", ",", "").Replace(m.smudge(letters, m.strayDigits))
	case c.kind == amount || turn%3 == 0:
		return m.smudge(letters, 1)
	case turn%3 == 1:
		return strings.TrimSpace(string(letters[:len(letters)/2+m.random.IntN(len(letters)/2)]))
	}
	return m.smudge(letters, len(letters))
}

// smudge changes up to n of the digits, or drops a letter if there are none.
func (m *modelReader) smudge(letters []rune, n int) string {
	if !slices.ContainsFunc(letters, unicode.IsDigit) {
		i := m.random.IntN(len(letters))
		return string(slices.Delete(letters, i, i+1))
	}
	for _, i := range m.random.Perm(len(letters)) {
		if n > 0 && unicode.IsDigit(letters[i]) {
			letters[i], n = '1'+(letters[i]-'0'+m.random.Int32N(8))%9, n-1
		}
	}
	return string(letters)
}

// confidence is higher for right values, but is no probability.
func (m *modelReader) confidence(right bool) float64 {
	doubt := 0.06 * m.random.ExpFloat64()
	if !right {
		doubt = math.Abs(0.4 - m.overconfidence + 0.17*m.random.NormFloat64())
	}
	return math.Round(1000*max(0.05, 0.995-doubt)) / 1000
}
