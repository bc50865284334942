package input

import (
	"strings"
	"testing"
)

func mapped(opts Options, entries ...string) Options {
	opts.Map = map[string]string{}
	for _, entry := range entries {
		from, to, _ := strings.Cut(entry, "=")
		opts.Map[from] = to
	}
	return opts
}

func withValues(values string) string { return `{"id":"a","values":` + values + "}" }

func TestMap(t *testing.T) {
	known := Options{Taxonomy: invoices}
	parties := Options{Taxonomy: index(`groups: [{name: vendor, fields: [name, city]}, {name: buyer, fields: [name]}]`)}
	runExamples(t, []example{
		{about: "names", opts: mapped(predicted, "Sum=totals.total", "Lines.Count=items.qty", "descr=name", "Tax=tax"), notice: `"Tax"`,
			content: `{"id":"a","values":{"sum":1,"Lines":[{"Count":2,"Descr":"x"}]},"confidence":{"sum":0.5,"Lines":0.1}}`,
			want:    `{"id":"a","values":{"totals.total":1,"items":[{"qty":2,"name":"x"}]},"confidence":{"totals.total":0.5,"items":[{"qty":0.1,"name":0.1}]}}`},
		{about: "a swap", opts: mapped(Options{}, "a=b", "b=a"), content: withValues(`{"a":1,"b":2}`), want: withValues(`{"b":1,"a":2}`)},
		{about: "out of wrappers", opts: mapped(predicted, "v.value=v", "n.value=n", "n.unit=unit", "e.value=e"),
			content: `{"id":"a","values":{"v":{"value":"x"},"n":{"value":1,"unit":"kg"},"e":{"value":null}},"confidence":{"v":{"value":0.5}}}`,
			want:    `{"id":"a","values":{"v":"x","n":1,"e":null,"unit":"kg"},"confidence":{"v":0.5,"n":null,"e":null,"unit":null}}`},
		{about: "out of wrappers that have more", opts: mapped(Options{}, "v.value=v", "w.value=w"), content: withValues(`{"v":{"value":"x","page":1},"w":{"page":2}}`),
			want: `{"id":"a","values":{"v":"x","w":null},"_leaves":{"v":{"value":"x","page":1},"w":{"page":2}}}`},
		{about: "out of the wrappers in a list", opts: mapped(Options{}, "v.value=v"), content: withValues(`{"v":[{"value":1},{"value":2}]}`), want: withValues(`{"v":[1,2]}`)},
		{about: "out of the wrappers in a table", opts: mapped(Options{}, "Lines.Count.value=items.qty"),
			content: withValues(`{"Lines":[{"Count":{"value":1},"x":2}]}`), want: withValues(`{"items":[{"x":2,"qty":1}]}`)},
		{about: "up from a group", opts: mapped(known, "head.sums.gross=total"), content: withValues(`{"head":{"sums":{"gross":1},"no":2}}`), want: withValues(`{"head":{"no":2},"total":1}`)},
		{about: "a table up from a group", opts: mapped(known, "result.Lines.Count=items.qty"), content: withValues(`{"result":{"Lines":[{"Count":1}]}}`), want: withValues(`{"items":[{"qty":1}]}`)},
		{about: "between groups", opts: mapped(parties, "vendor.client=buyer.name"), content: withValues(`{"vendor":{"name":"v","client":"b"}}`),
			want: withValues(`{"vendor":{"name":"v"},"buyer.name":"b"}`)},
		{about: "a group along with its field", opts: mapped(parties, "Seller.Nm=vendor.name"), content: withValues(`{"Seller":{"Nm":"v","city":"c"}}`),
			want: withValues(`{"vendor":{"name":"v","city":"c"}}`)},
		{about: "to a name in the same group", opts: mapped(parties, "vendor.Nm=name"), content: withValues(`{"vendor":{"Nm":"v"}}`), want: withValues(`{"vendor":{"name":"v"}}`)},
		{about: "never out of a table", opts: mapped(known, "items.Count=qty"), content: withValues(`{"items":[{"Count":1}]}`), want: withValues(`{"items":[{"qty":1}]}`)},
		{about: "the same with and without a taxonomy", opts: mapped(known, "Items.Count=items.qty"), content: withValues(`{"Items":[{"Count":1}]}`), want: withValues(`{"items":[{"qty":1}]}`)},
		{about: "accepted answers whole", opts: mapped(Options{}, "v=w", "anyOf=x"), content: withValues(`{"v":{"anyOf":[1,null]}}`), want: withValues(`{"w":{"anyOf":[1,null]}}`)},
		{about: "a column of predictions", opts: mapped(predicted, "Count=items[].qty", "v.value=v"), content: "id,Count,v.value\na,1,x\na,2,\n",
			want: withValues(`{"v":"x","items":[{"qty":"1"},{"qty":"2"}]}`)},
	})
}

func TestKeysAsRows(t *testing.T) {
	at := func(paths ...string) Options { return Options{KeysAsRows: paths} }
	const stock = `{"t":[{"key":"A1","value":1},{"key":"B2","value":2}]}`
	runExamples(t, []example{
		{about: "an object", opts: at("t"), content: withValues(`{"t":{"A1":1,"B2":2,"C3":null}}`), want: withValues(stock)},
		{about: "a list of objects", opts: at("T[]"), content: withValues(`{"t":[{"A1":1},{"B2":2}]}`), want: withValues(stock)},
		{about: "rows already", opts: at("t"), content: withValues(stock), want: withValues(stock)},
		{about: "one row already", opts: at("t"), content: withValues(`{"t":{"key":"A1","value":1}}`), want: withValues(`{"t":{"key":"A1","value":1}}`)},
		{about: "a key that is called key", opts: at("t"), content: withValues(`{"t":[{"key":1},{"door":2}]}`),
			want: withValues(`{"t":[{"key":"key","value":1},{"key":"door","value":2}]}`)},
		{about: "objects as values", opts: at("t"), content: withValues(`{"t":{"2024-01":{"n":1,"key":"k"},"2024-02":{"n":null}}}`),
			want: withValues(`{"t":[{"key":"2024-01","n":1,"value.key":"k"}]}`)},
		{about: "lists and accepted answers as values", opts: at("t", "v"), notice: `"v"`, content: withValues(`{"t":{"a":[1,2],"b":{"anyOf":[1,null]}},"v":{"anyOf":[1]}}`),
			want: withValues(`{"t":[{"key":"a","value":[1,2]},{"key":"b","value":{"anyOf":[1,null]}}],"v":{"anyOf":[1]}}`)},
		{about: "the top level", opts: at("."), content: `{"id":"a","A1":1}`, want: withValues(`{"rows":[{"key":"A1","value":1}]}`)},
		{about: "a list at the top level", opts: at("."), content: withValues(`[{"A1":1}]`), want: withValues(`{"rows":[{"key":"A1","value":1}]}`)},
		{about: "rows at the top level", opts: at("."), content: withValues(`[{"key":"A1","n":1}]`), want: withValues(`{"rows":[{"key":"A1","n":1}]}`)},
		{about: "within rows", opts: at("years", "years.sales"), content: withValues(`{"years":{"2024":{"sales":{"May":1}}}}`),
			want: withValues(`{"years":[{"key":"2024","sales":[{"key":"May","value":1}]}]}`)},
		{about: "after the map", opts: mapped(at("t"), "stock=t"), content: withValues(`{"stock":{"A1":1,"B2":2}}`), want: withValues(stock)},
		{about: "in a wide table", opts: at("t"), content: "id,t.A1,t.B2\na,,2\n", want: withValues(`{"t":[{"key":"B2","value":"2"}]}`)},
		{about: "with confidences", opts: Options{Role: Predictions, KeysAsRows: []string{"t"}},
			content: `{"id":"a","values":{"t":{"A1":1,"B2":{"value":2,"confidence":0.2}}},"confidence":{"t":{"A1":0.1}}}`,
			want:    `{"id":"a","values":` + stock + `,"confidence":{"t":[{"key":null,"value":0.1},{"key":null,"value":0.2}]}}`},
	})
}
