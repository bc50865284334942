package service

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/record"
)

// expenses reads all ExpenseDocuments as one document, since Textract makes one of each page of an invoice.
func (r *reader) expenses(pages []record.View, root *record.Slot) {
	for _, page := range pages {
		for _, document := range page.Get("ExpenseDocuments").Items() {
			r.expenseFields(document.Get("SummaryFields"), root)
			for _, table := range document.Get("LineItemGroups").Items() {
				for _, item := range table.Get("LineItems").Items() {
					r.expenseFields(item.Get("LineItemExpenseFields"), root.Member("LineItems").NewRow())
				}
			}
		}
	}
}

func (r *reader) expenseFields(fields record.View, row *record.Slot) {
	for _, field := range fields.Items() {
		name := field.Get("Type", "Text").String()
		label := caption(field.Get("LabelDetection", "Text").String())
		v := field.Get("ValueDetection", "Text").Scalar()
		if name == "OTHER" || name == "" {
			if v.Blank() {
				continue
			}
			name = label
		}
		// EXPENSE_ROW is the text of the whole row once more.
		if name == "" || name == "EXPENSE_ROW" {
			continue
		}
		into := row
		group := field.Get("GroupProperties").Item(0).Get("Types").Item(0).String()
		if group != "" {
			into = row.Member(group)
		}
		into = into.Member(name)
		r.addAs(r.expenseIdentity(into, name, label, v.Trimmed()), into, v, percentOf(field.Get("ValueDetection", "Confidence")))
	}
}

var (
	// A document has one of each of these amounts, under whatever label it repeats it.
	singleAmounts = []string{"TOTAL", "SUBTOTAL", "AMOUNT_DUE", "AMOUNT_PAID", "PRIOR_BALANCE", "PRICE", "UNIT_PRICE"}
	// It can have several of these, such as two taxes, and they can be equal.
	addedAmounts = []string{"TAX", "DISCOUNT", "SERVICE_CHARGE", "GRATUITY", "SHIPPING_HANDLING_CHARGE"}

	plainAmount = regexp.MustCompile(`^([^\d(%-]*)(\d[\d,. ]*?)(?:[.,](\d{1,2}))?([^\d)%.,-]*)$`)
	grouping    = strings.NewReplacer(",", "", ".", "", " ", "")
)

// expenseIdentity returns what a value shares with its repeats: "$28.60" and "28.60" are one amount.
func (r *reader) expenseIdentity(field *record.Slot, name, label, text string) string {
	isAdded := slices.Contains(addedAmounts, name)
	if !isAdded && !slices.Contains(singleAmounts, name) {
		return text
	}
	identity := text
	parts := plainAmount.FindStringSubmatch(text)
	if parts != nil {
		amount := grouping.Replace(parts[2]) + "." + strings.TrimRight(parts[3], "0")
		identity = r.qualified(field, amount, strings.TrimSpace(parts[1]+parts[4]))
	}
	if isAdded {
		identity = r.qualified(field, identity+"\n", strings.ToLower(label))
	}
	return identity
}

// qualified tells values of one identity apart by their currency or label. A value that has none is a repeat of the first.
func (r *reader) qualified(field *record.Slot, identity, qualifier string) string {
	key := valueKey{field, identity}
	r.firstQualifier[key] = cmp.Or(r.firstQualifier[key], qualifier)
	if qualifier == "" || qualifier == r.firstQualifier[key] {
		return identity
	}
	return identity + " " + qualifier
}
