package value

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/currency"
)

// unit is what a number counts: nothing (0), an ISO 4217 code as its trigram, or one of those below.
type unit uint32

const (
	firstMeasure unit = 1 << 15 // plus an index into measures
	firstSign    unit = 1 << 16 // plus an index into signMeanings
	otherSign    unit = 1 << 24 // plus a currency symbol that the tables lack

	percent = firstMeasure
)

// measures has a line for each unit of measure: its name, under which CLDR adds its words, then its abbreviations.
// Letter case counts only in those that have a capital.
var measures = [...]string{
	"percent % pct", "permille ‰", "basispoint basispoints bp bps",
	"microgram μg mcg", "milligram milligrams mg", "gram g gr gm gms grs г 克", "kilogram kg kgs kgm kilo kilos кг 公斤",
	"ton tons tonne tonnes tonnen t т 吨 トン", "ounce oz", "pound lb lbs", "carat carats",
	"micrometer μm", "millimeter mm мм", "centimeter cm см", "meter m mtr mtrs м 米", "kilometer km kms км",
	`inch in "`, "foot ft '", "yard yd yds", "mile mi",
	"squaremeter squaremeters squaremetres m² m2 sqm qm м² 平方米", "squarekilometer km² km2", "squarecentimeter cm² cm2",
	"squaremillimeter mm² mm2", "squarefoot squarefeet ft² ft2 sqft sf", "hectare ha га", "acre",
	"milliliter ml мл", "centiliter cl", "deciliter dl", "liter l ltr ltrs lt л 升", "gallon gal gals", "fluid-ounce floz", "barrel barrels bbl",
	"cubicmeter cubicmeters cubicmetres m³ m3 cbm м³", "cubiccentimeter cm³ cm3 cc", "cubicfoot cubicfeet ft³ ft3 cuft",
	"millisecond ms", "second sec secs 秒", "minute min mins", "hour h hr hrs std", "day", "week wk wks", "month mos", "year yr yrs",
	"watt watts W", "kilowatt kw", "megawatt MW", "milliwatt mW", "watthour wh", "kilowatthour kwh", "megawatthour MWh MWH",
	"volt volts V", "kilovolt kv", "kilovoltampere kva", "ampere amp amps", "milliampere mA", "milliamperehour mah", "horsepower hp",
	"hertz hz", "kilohertz khz", "megahertz mhz", "gigahertz ghz", "kilocalorie kcal", "kilojoule kj", "gigajoule gj", "therm therms",
	"bar", "psi", "kilopascal kpa", "megapascal MPa", "mmhg", "rpm", "km/h kmh kph", "mph", "m/s",
	"mg/dl", "mg/l", "mg/ml", "g/dl", "g/l", "mmol/l", "ppm", "iu",
	"degree degrees deg °", "celsius °c", "fahrenheit °f", "kilobyte kb", "megabyte mb", "gigabyte gb", "terabyte tb",
	"piece pieces pc pcs pce ea each unit units nos stk stück pz pza uds шт 個 个 件 개", "dozen doz", "pair pairs", "set sets",
	"box boxes", "carton cartons ctn ctns", "pack packs pk pkg pkgs", "pallet pallets plt", "bag bags", "roll rolls", "bottle bottles btl",
}

// signs lists spellings, and after the colon what they can mean, the likeliest first. Letter case does not count.
var signs = [...]string{
	"$ dollar dollars:" + dollars, "US$ U$S $US USdollar USdollars:USD", "C$:CAD NIO", "CA$ CAN$ CDN$ $CA:CAD", "A$ AU$ $AU:AUD", "NZ$ $NZ:NZD",
	"S$ SG$ $SG:SGD", "HK$ $HK:HKD", "NT$:TWD", "MX$ Mex$ $MX:MXN", "AR$ $AR:ARS", "CL$ $CL:CLP", "CO$ COL$ $CO:COP", "$U UY$:UYU", "EC$:XCD",
	"TT$:TTD", "J$ JM$:JMD", "peso pesos:MXN ARS CLP COP UYU DOP CUP PHP", "R$ reais:BRL", "RD$:DOP", "€ euro euros:EUR",
	"£:GBP EGP GIP FKP SHP LBP SYP SSP", "E£ £E ج.م:EGP", "¥:JPY CNY", "円 円也 JP¥ yen:JPY", "元 元整 圆 yuan:CNY TWD HKD", "RMB CN¥ 人民币:CNY",
	"₩ 원 원정 won:KRW KPW", "₹:INR", "Rs ₨ rupee rupees रू:INR PKR LKR NPR MUR SCR", "Rp rupiah:IDR", "RM:MYR", "₱:PHP", "฿ บาท baht:THB",
	"₫ đ vnđ đồng:VND", "kr:SEK NOK DKK ISK", "Dkr:DKK", "Nkr:NOK", "Skr:SEK", "Ikr:ISK", "zł:PLN", "Kč:CZK", "forint:HUF", "lei:RON MDL",
	"лв:BGN", "ден:MKD", "дин:RSD", "Lekë:ALL", "₽ руб:RUB", "₴ грн:UAH", "₺ TL:TRY", `₪ NIS ש"ח:ILS`, "Fr:CHF XOF XAF", "SFr:CHF",
	"FCFA CFA:XAF XOF", "CFPF FCFP:XPF", "₦:NGN", "₵ GH₵:GHS", "KSh:KES", "TSh:TZS", "USh:UGX", "Kz:AOA", "S/:PEN", "B/:PAB", "Bs:BOB VES",
	"₡:CRC", "₲ Gs:PYG", "₸:KZT", "₾:GEL", "₼:AZN", "֏:AMD", "₮:MNT", "₭:LAK", "៛:KHR", "৳ Tk:BDT", "؋:AFN",
	"ریال ريال:IRR SAR QAR OMR YER", "ر.س:SAR", "د.إ:AED", "د.ك:KWD", "د.ب:BHD", "ر.ع:OMR", "ر.ق:QAR", "د.أ:JOD", "د.ت:TND", "د.ج:DZD",
	"د.م:MAD", "د.ع:IQD", "ل.ل:LBP", "pound pounds:pound GBP",
}

// exactSigns are like signs, but hold only in this letter case. KGS is kilograms more often than it is a code.
var exactSigns = [...]string{"Ft:HUF foot", "KGS:kilogram KGS"}

// minorSigns follow an amount in hundredths.
var minorSigns = [...]string{"¢ cent cents centavos centimes céntimos:EUR BRL CHF ZAR PHP " + dollars, "pence:GBP", "øre öre:SEK NOK DKK", "paise:INR"}

// scaleWords follow an amount that is given in a power of ten.
var scaleWords = map[int8]string{
	3: "thousand tsd ribu rb тыс", 5: "lakh lakhs lac lacs", 6: "million millions millionen millones mio mn mln juta jt млн", 7: "crore crores",
	9: "billion bn milliard milliards milliarden mrd млрд", 12: "trillion",
}

const (
	dollars = "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU DOP CUP BSD BBD BZD BMD BND FJD GYD JMD KYD LRD NAD SBD SRD TTD XCD ZWL CVE MOP"
	// recentCodes are younger than the currency package's data.
	recentCodes = "MRU SLE STN UYW VED VES XCG ZWG"
	// caselessCodes are read in lower case too. Most others are also words: 2 cup, 3 pen.
	caselessCodes = "usd eur gbp jpy chf cad aud nzd cny inr idr sek nok dkk pln czk huf brl mxn sgd hkd krw zar aed"
	longestAffix  = 32 // bytes
)

// affix is what a word beside a number means.
type affix struct {
	unit  unit
	entry uint32 // credit, debit or 0
	exp   int8
	// isFiller marks a word that says nothing.
	isFiller bool
}

var (
	exactAffixes = map[string]affix{"M": {}} // as likely a million as a metre
	// affixes and moneyAffixes are in lower case. The latter hold only where the number is known to be money.
	affixes      = map[string]affix{"金": {isFiller: true}, "only": {isFiller: true}}
	moneyAffixes = map[string]affix{"k": {exp: 3}, "m": {exp: 6}, "mm": {exp: 6}, "b": {exp: 9}}

	signMeanings [][]unit
	// wholeCodes are the currencies that have no minor unit in use.
	isoCodes, wholeCodes trigramSet
	// prefixTrigrams has the words that can stand before a number.
	prefixTrigrams trigramSet
)

func init() {
	addCodes()
	addSigns(addMeasures())
	for exp, words := range scaleWords {
		addAffixes(affixes, words, affix{exp: exp})
	}
	addAffixes(affixes, "cr credit haben", affix{entry: credit})
	addAffixes(affixes, "dr debit soll", affix{entry: debit})
	addAffixes(exactAffixes, "DB", affix{entry: debit})
	addAffixes(affixes, "k€ t€ keur teur", affix{unit: codeUnit("EUR"), exp: 3})
	addAffixes(affixes, "m€ meur", affix{unit: codeUnit("EUR"), exp: 6})
	moneyAffixes["c"] = affixes["cent"]
	moneyAffixes["ct"] = affixes["cent"]
	moneyAffixes["p"] = affixes["pence"]
	moneyAffixes["ft"] = affixes["forint"]
	moneyAffixes["r"] = affix{unit: codeUnit("ZAR")}
}

func codeUnit(code string) unit { return unit(trigram(code)) }

func addAffixes(table map[string]affix, words string, meaning affix) {
	for word := range strings.FieldsSeq(words) {
		table[word] = meaning
		if meaning.canLead() {
			prefixTrigrams.add(word)
		}
	}
}

func addCodes() {
	for code := range strings.FieldsSeq(recentCodes) {
		isoCodes.add(code)
	}
	for all := currency.Query(currency.Historical, currency.NonTender); all.Next(); {
		code := all.Unit().String()
		isoCodes.add(code)
		if decimals, _ := currency.Standard.Rounding(all.Unit()); decimals == 0 {
			wholeCodes.add(code)
		}
	}
	wholeCodes.add("HUF") // so in CLDR since the currency package's data was taken
	prefixTrigrams = isoCodes
	for code := range strings.FieldsSeq(caselessCodes) {
		affixes[code] = affix{unit: codeUnit(code)}
	}
}

func addMeasures() (byName map[string]unit) {
	byName = map[string]unit{}
	for i, line := range measures {
		words := strings.Fields(line)
		meaning := affix{unit: firstMeasure + unit(i)}
		byName[words[0]] = meaning.unit
		for _, word := range words {
			if word == strings.ToLower(word) {
				affixes[word] = meaning
			} else {
				exactAffixes[word] = meaning
			}
		}
	}
	for name, word := range cldrWords("unit") {
		affixes[word] = affix{unit: byName[name]}
	}
	return byName
}

func addSigns(measureByName map[string]unit) {
	add := func(line string) (spellings string, sign unit) {
		spellings, names, _ := strings.Cut(line, ":")
		var meanings []unit
		for name := range strings.FieldsSeq(names) {
			meaning, isMeasure := measureByName[name]
			if !isMeasure {
				meaning = codeUnit(name)
			}
			meanings = append(meanings, meaning)
		}
		signMeanings = append(signMeanings, meanings)
		return spellings, firstSign + unit(len(signMeanings)-1)
	}
	for _, line := range signs {
		spellings, sign := add(line)
		addAffixes(affixes, strings.ToLower(spellings), affix{unit: sign})
	}
	for _, line := range exactSigns {
		spellings, sign := add(line)
		addAffixes(exactAffixes, spellings, affix{unit: sign})
	}
	for _, line := range minorSigns {
		spellings, sign := add(line)
		addAffixes(affixes, spellings, affix{unit: sign, exp: -2})
	}
}

// lookUpAffix returns what a word means, or the zero affix.
func lookUpAffix(word []byte, isMoney bool) affix {
	if len(word) > longestAffix {
		return affix{}
	}
	if len(word) == 3 && (word[0]|word[1]|word[2])&lowerBit == 0 && isoCodes.has(trigram(word)) && string(word) != "KGS" {
		return affix{unit: unit(trigram(word))}
	}
	var buf [2 * longestAffix]byte
	lower := appendLower(buf[:0], word)
	if isMoney && len(word) <= 2 && isLetter(word[0]) {
		if found, ok := moneyAffixes[string(lower)]; ok {
			return found
		}
	}
	if len(word) <= 3 && isLetter(word[0]) {
		if found, ok := exactAffixes[string(word)]; ok {
			return found
		}
	}
	if found, ok := affixes[string(lower)]; ok {
		return found
	}
	if r, size := utf8.DecodeRune(word); size == len(word) && unicode.Is(unicode.Sc, r) {
		return affix{unit: otherSign + unit(r)}
	}
	// A code and its symbol in one word, as in USD$.
	if len(word) > 3 && trigram(word) != 0 && !isLetter(word[3]) {
		code, sign := lookUpAffix(word[:3], false), lookUpAffix(word[3:], false)
		if code.unit != 0 && sign.unit >= firstSign && sign.exp == 0 && code.unit.fits(sign.unit) {
			return code
		}
	}
	return affix{}
}

// canLead reports whether the word can stand before the digits.
func (a affix) canLead() bool {
	return (a.unit == percent || !a.unit.isMeasure()) && (a.exp == 0 || a.exp > 0 && a.unit != 0)
}

func (u unit) isMeasure() bool { return u >= firstMeasure && u < firstSign }

func (u unit) isSign() bool { return u >= firstSign && u < otherSign }

func (u unit) isCurrency() bool {
	if u.isSign() {
		u = signMeanings[u-firstSign][0]
	}
	return u != 0 && !u.isMeasure()
}

// isWhole reports whether the unit is a currency, and none that it can mean has a minor unit in use.
func (u unit) isWhole() bool {
	if !u.isSign() {
		return u < firstMeasure && wholeCodes.has(uint32(u))
	}
	hasMinorUnit := func(meaning unit) bool { return meaning.isCurrency() && !meaning.isWhole() }
	return u.isCurrency() && !slices.ContainsFunc(signMeanings[u-firstSign], hasMinorUnit)
}

// fits reports whether two units, neither 0, can mean the same.
func (u unit) fits(other unit) bool {
	u, other = max(u, other), min(u, other)
	if u == other || !u.isSign() {
		return u == other
	}
	return slices.ContainsFunc(signMeanings[u-firstSign], other.fits)
}
