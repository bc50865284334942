instructions: Invoices from hardware suppliers.
fields:
  - {name: vendor, type: text}
  - {name: date, type: date}
  - {name: total, type: money}
groups:
  - name: items
    repeating: true
    fields:
      - {name: name, type: text}
      - {name: qty, type: number}
