instructions: Invoices from suppliers in several countries. Copy each value as it is printed, and leave out what is not there.
fields:
  - {name: invoice_number, type: text, instructions: "The supplier's own number for this invoice."}
  - {name: issue_date, type: date, dateOrder: DMY, instructions: The day on which the invoice was issued.}
  - {name: due_date, type: date, dateOrder: DMY, instructions: The date after "Due".}
  - {name: po_number, type: text, instructions: Any reference number near the top of the page.}
  - name: currency
    type: choice
    instructions: The currency of the total.
    choices:
      - {value: USD, aliases: [US dollar]}
      - {value: EUR, aliases: [euro]}
      - {value: GBP, aliases: [pound sterling]}
      - {value: JPY, aliases: [yen]}
      - {value: AED, aliases: [dirham]}
  - {name: subtotal, type: money, instructions: "The sum of the items, before charges and tax."}
  - {name: tax, type: money, instructions: All tax on the invoice.}
  - {name: total, type: money, instructions: "The amount due, with charges and tax."}
  - {name: reverse_charge, type: boolean, instructions: Whether the buyer accounts for the tax.}
  - {name: discount_code, type: text, instructions: The code of a promotion that was applied.}
  - {name: terms, type: text, instructions: "The terms of payment and delivery, word for word."}
groups:
  - name: vendor
    instructions: The company that issued the invoice.
    fields:
      - {name: name, type: text, instructions: "The legal name, with its legal form."}
      - {name: address, type: text, instructions: The postal address on one line.}
      - {name: bank_account, type: text, instructions: The account to pay into.}
  - name: items
    repeating: true
    instructions: One row for each article or service that is billed.
    fields:
      - {name: sku, type: text, instructions: The article number.}
      - {name: description, type: text, instructions: What was supplied.}
      - {name: quantity, type: number, instructions: How many units.}
      - {name: unit_price, type: money, instructions: "The price of one unit, without tax."}
      - {name: amount, type: money, instructions: "The row's total, without tax."}
  - name: charges
    repeating: true
    instructions: The lines below the items.
    fields:
      - {name: label, type: text, instructions: What the charge is for.}
      - {name: amount, type: money, instructions: "The charge, without tax."}
  - name: instalments
    repeating: true
    instructions: The payment schedule.
    fields:
      - {name: date, type: date, dateOrder: DMY, instructions: When the instalment is due.}
      - {name: amount, type: money, instructions: The amount of the instalment.}
