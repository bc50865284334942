package demo

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"
)

// cell is a printed value. Its text is empty where the invoice has none.
type cell struct {
	path, text string
	kind       kind
}

// kind decides how a value can be misread.
type kind int

const (
	words kind = iota
	amount
	date
	flag
)

type table struct {
	name string
	rows [][]cell
}

type invoice struct {
	id      string
	locale  *locale
	channel string
	header  []cell
	tables  []table
	// errors counts those of each model so far.
	errors []int
}

func newInvoice(i int, random *rand.Rand) *invoice {
	l := locales[i%len(locales)]
	inv := &invoice{id: "d" + strconv.Itoa(i), locale: l, channel: pick(random, []string{"source:email", "source:email", "source:portal", "source:scan"})}
	if i%12 == 7 {
		inv.channel = WorstSlice
	}
	items, subtotal := inv.items(random)
	charges, charged := inv.charges(random)
	tax := (subtotal + charged) * l.taxPercent / 100
	reverseCharge := l == &german && random.IntN(3) == 0
	if reverseCharge {
		tax = 0
	}
	total := subtotal + charged + tax
	issued := time.Date(2026, time.January, 5+random.IntN(300), 0, 0, 0, 0, time.UTC)
	inv.tables = []table{items, charges, inv.instalments(random, issued, total)}
	inv.header = []cell{
		{"invoice_number", fmt.Sprintf("INV-%d", 260_000+i*37+random.IntN(37)), words},
		{"issue_date", issued.Format(l.dateLayout), date},
		{"due_date", issued.AddDate(0, 0, 30).Format(l.dateLayout), date},
		{"po_number", onlyIf(random.IntN(100) < 38, fmt.Sprintf("PO-%05d", random.IntN(100_000))), words},
		{"vendor.name", pick(random, l.vendors), words},
		{"vendor.address", fmt.Sprintf("%d %s", 1+random.IntN(180), pick(random, l.streets)), words},
		{"vendor.bank_account", fmt.Sprintf("%s00-%04d-%04d-%04d", l.country, random.IntN(10_000), random.IntN(10_000), random.IntN(10_000)), words},
		{"currency", l.currency, flag},
		{"subtotal", inv.money(subtotal), amount},
		{"tax", onlyIf(tax > 0, inv.money(tax)), amount},
		{"total", inv.money(total), amount},
		{"reverse_charge", strconv.FormatBool(reverseCharge), flag},
		{"discount_code", onlyIf(i%50 == 11, fmt.Sprintf("SPRING%d", 10+random.IntN(20))), flag},
		{"terms", onlyIf(i < len(locales) || random.IntN(2) == 0, l.terms), words},
	}
	return inv
}

func onlyIf(present bool, text string) string {
	if present {
		return text
	}
	return ""
}

// money prints an amount in the currency's smallest unit.
func (inv *invoice) money(units int) string {
	switch inv.locale {
	case &japanese:
		return strconv.Itoa(units)
	case &german:
		return fmt.Sprintf("%d,%02d", units/100, units%100)
	}
	return fmt.Sprintf("%d.%02d", units/100, units%100)
}

func (inv *invoice) items(random *rand.Rand) (items table, sum int) {
	items.name = "items"
	count := 2 + random.IntN(7)
	if inv.channel == WorstSlice {
		count = 5 + random.IntN(4)
	}
	for range count {
		quantity, price := 2+random.IntN(24), 150+random.IntN(24_000)
		sum += quantity * price
		items.rows = append(items.rows, []cell{
			{"sku", fmt.Sprintf("%c%c-%05d", 'A'+random.IntN(26), 'A'+random.IntN(26), random.IntN(100_000)), words},
			{"description", fmt.Sprintf("%s %d mm", pick(random, inv.locale.articles), 4+random.IntN(120)), words},
			{"quantity", strconv.Itoa(quantity), amount},
			{"unit_price", inv.money(price), amount},
			{"amount", inv.money(quantity * price), amount},
		})
	}
	return items, sum
}

func (inv *invoice) charges(random *rand.Rand) (charges table, sum int) {
	charges.name = "charges"
	for _, label := range inv.locale.charges[:random.IntN(3)] {
		price := 500 + 50*random.IntN(160)
		sum += price
		charges.rows = append(charges.rows, []cell{{"label", label, words}, {"amount", inv.money(price), amount}})
	}
	return charges, sum
}

func (inv *invoice) instalments(random *rand.Rand, issued time.Time, total int) table {
	instalments := table{name: "instalments"}
	for left, month := pick(random, []int{0, 0, 0, 2, 3}), 2; left > 0; left, month = left-1, month+1 {
		part := total / left
		total -= part
		instalments.rows = append(instalments.rows, []cell{
			{"date", issued.AddDate(0, month, 0).Format(inv.locale.dateLayout), date},
			{"amount", inv.money(part), amount},
		})
	}
	return instalments
}

func (inv *invoice) printed(path string) string {
	return inv.header[slices.IndexFunc(inv.header, func(c cell) bool { return c.path == path })].text
}

func (inv *invoice) pages() int { return len(inv.tables[0].rows) - 1 }

// metadata plants FallenSlice, by giving its scanner to the documents that the last model did worse on.
func (inv *invoice) metadata(i int) object {
	scanner := []string{"s1", "s2"}[i/len(locales)%2]
	if last := len(inv.errors) - 1; last > 0 && inv.errors[last] > inv.errors[last-1] {
		scanner = "s3"
	}
	return object{"pages": inv.pages(), "scanner": scanner}
}

// annotation returns the record of the i-th document.
func (inv *invoice) annotation(i int) object {
	record := object{"id": inv.id, "tags": []string{inv.channel, "lang:" + inv.locale.language}, "text": inv.text(), "metadata": inv.metadata(i)}
	if i >= Scored+partial {
		record["annotation"] = "none"
		return record
	}
	values := annotated(inv.header)
	record["values"] = values
	if i >= Scored {
		record["annotation"] = "partial"
		return record
	}
	if slices.Contains(MisannotatedDocuments, inv.id) {
		values[MisannotatedField] = inv.printed("subtotal")
	}
	for _, t := range inv.tables {
		rows := []object{}
		for _, row := range t.rows {
			rows = append(rows, annotated(row))
		}
		values[t.name] = rows
	}
	return record
}

func annotated(cells []cell) object {
	values := object{}
	for _, c := range cells {
		if put(values, c.path, nil); c.text != "" {
			put(values, c.path, c.text)
		}
	}
	return values
}
