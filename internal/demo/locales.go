package demo

// locale is what a supplier's country does to an invoice.
type locale struct {
	language, currency, country string
	dateLayout                  string
	taxPercent                  int
	vendors, streets, articles  []string
	charges                     []string
	terms                       string
}

var (
	american = locale{
		language: "en", currency: "USD", country: "US", dateLayout: "Jan 2, 2006", taxPercent: 8,
		vendors:  []string{"Cedar Relay Inc.", "Bluewater Fasteners LLC", "Prairie Valve & Pump Co.", "Granite Peak Tooling Inc."},
		streets:  []string{"Foundry Road, Dayton, OH", "Harbor Avenue, Tacoma, WA", "Depot Street, Madison, WI"},
		articles: englishArticles, charges: englishCharges,
		terms: "Payment within 30 days. Goods remain our property until paid in full.",
	}
	british = locale{
		language: "en", currency: "GBP", country: "GB", dateLayout: "2 January 2006", taxPercent: 20,
		vendors:  []string{"Pennine Bearings Ltd", "Estuary Cable Supplies Ltd", "Old Quarry Instruments plc"},
		streets:  []string{"Canal Wharf, Leeds", "Station Approach, Bristol", "Kiln Lane, Derby"},
		articles: englishArticles, charges: englishCharges,
		terms: "Payment is due within thirty days of the date of this invoice, without deduction or set-off, to the account shown above. " +
			"Interest accrues daily on any overdue amount at four per cent a year above the base rate. Title to the goods stays with the seller " +
			"until all sums owed have been received in cleared funds, although risk passes on delivery. Shortages and damage in transit must be " +
			"reported in writing within five working days, quoting the invoice number and the article numbers concerned. Articles that were cut, " +
			"machined or calibrated to order cannot be returned; others are taken back in their original packaging within ninety days, less a " +
			"restocking fee of fifteen per cent. Pallets and reels remain the seller's and are charged for unless returned within six months.",
	}
	german = locale{
		language: "de", currency: "EUR", country: "DE", dateLayout: "02.01.2006", taxPercent: 19,
		vendors:  []string{"Nordlicht Antriebstechnik GmbH", "Talbrücke Werkzeuge AG", "Südhang Dichtungen GmbH & Co. KG"},
		streets:  []string{"Am Güterbahnhof, Kassel", "Mühlenweg, Ulm", "Hafenallee, Lübeck"},
		articles: []string{"Sechskantschraube", "Kugellager", "Dichtungsring", "Kühlmittelschlauch", "Spannhülse", "Zahnriemenscheibe"},
		charges:  []string{"Versand", "Verpackung", "Transportversicherung"},
		terms:    "Zahlbar innerhalb von 30 Tagen ohne Abzug. Die Ware bleibt bis zur Bezahlung unser Eigentum.",
	}
	japanese = locale{
		language: "ja", currency: "JPY", country: "JP", dateLayout: "2006年1月2日", taxPercent: 10,
		vendors:  []string{"株式会社あおぞら精機", "みなと電装株式会社", "有限会社こもれび工具"},
		streets:  []string{"東京都大田区京浜島", "大阪府東大阪市荒本北", "愛知県名古屋市港区港明"},
		articles: []string{"六角ボルト", "玉軸受", "圧力センサー", "ステンレス配管継手", "制御用ケーブル", "防振ゴム"},
		charges:  []string{"送料", "梱包費", "運送保険料"},
		terms:    "お支払いは請求日から30日以内にお願いいたします。振込手数料は貴社にてご負担ください。",
	}
	emirati = locale{
		language: "ar", currency: "AED", country: "AE", dateLayout: "02/01/2006", taxPercent: 5,
		vendors:  []string{"شركة الواحة للمعدات الصناعية", "مؤسسة المرسى للتوريدات", "مصنع الكثبان للكابلات"},
		streets:  []string{"شارع الميناء، الشارقة", "المنطقة الصناعية، دبي", "طريق المطار، أبوظبي"},
		articles: []string{"صمام نحاسي", "مضخة مياه", "كابل كهربائي", "مرشح هواء", "حساس ضغط", "أنبوب فولاذي"},
		charges:  []string{"الشحن", "التغليف", "التأمين"},
		terms:    "يستحق الدفع خلال ثلاثين يوماً من تاريخ الفاتورة. تبقى البضاعة ملكاً للبائع حتى السداد الكامل.",
	}

	// locales take turns, so the first documents show them all.
	locales = []*locale{&american, &british, &german, &japanese, &american, &emirati, &british}

	englishArticles = []string{
		"Hex bolt", "Ball bearing", "Pressure sensor", "Steel bracket", "Nylon washer", "Control cable", "Gate valve", "Air filter",
		"Drive belt", "Hose clamp", "Terminal block",
		"On-site inspection, cleaning and recalibration of the dosing line, including travel, consumables, disposal of the worn " +
			"seals and a signed test report for each of the measuring heads, nominal bore",
	}
	englishCharges = []string{"Freight", "Packaging", "Transit insurance"}
)
