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
	percent   unit = 1 << 15
	firstSign unit = 1 << 16 // plus an index into signCodes
	otherSign unit = 1 << 24 // plus a currency symbol that the table lacks
)

// signs lists spellings, and after the colon the codes that use them. Letter case does not count.
var signs = [...]string{
	"$ ﹩:USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU DOP CUP BSD BBD BZD BMD BND FJD GYD JMD KYD LRD NAD SBD SRD TTD XCD ZWL CVE MOP",
	"US$ U$S $US:USD", "C$:CAD NIO", "CA$ CAN$ CDN$ $CA:CAD", "A$ AU$:AUD", "NZ$:NZD", "S$ SG$:SGD", "HK$:HKD", "NT$:TWD", "MX$ Mex$:MXN",
	"R$:BRL", "RD$:DOP", "€ euro euros:EUR", "£ ￡:GBP EGP GIP FKP SHP LBP SYP SSP", "¥ ￥:JPY CNY", "円 JP¥ yen:JPY", "元:CNY TWD HKD", "RMB CN¥:CNY",
	"₩ ￦ 원:KRW KPW", "₹:INR", "Rs ₨:INR PKR LKR NPR MUR SCR", "Rp:IDR", "RM:MYR", "₱:PHP", "฿ บาท:THB", "₫ đ:VND", "kr:SEK NOK DKK ISK",
	"zł:PLN", "Kč:CZK", "Ft:HUF", "lei:RON MDL", "лв:BGN", "₽ руб:RUB", "₴ грн:UAH", "₺ TL:TRY", "₪:ILS", "Fr:CHF XOF XAF", "SFr:CHF",
	"₦:NGN", "₵ GH₵:GHS", "KSh:KES", "S/:PEN", "₡:CRC", "₲:PYG", "₸:KZT", "₾:GEL", "₼:AZN", "֏:AMD", "₮:MNT", "₭:LAK", "៛:KHR", "৳:BDT",
	"﷼:IRR SAR QAR OMR YER", "ر.س:SAR", "د.إ:AED",
}

const (
	// recentCodes are younger than the currency package's data.
	recentCodes = "MRU SLE STN UYW VED VES XCG ZWG"
	// caselessCodes are read in lower case too. Most others are also words: 2 cup, 3 pen.
	caselessCodes = "usd eur gbp jpy chf cad aud nzd cny inr idr sek nok dkk pln czk huf brl mxn sgd hkd krw zar aed"
	longestSign   = 9 // bytes
)

var (
	signUnits              = map[string]unit{}
	signCodes              [len(signs)][]unit
	isoCodes, unitTrigrams trigramSet
)

func init() {
	codes := strings.Fields(recentCodes)
	for all := currency.Query(currency.Historical, currency.NonTender); all.Next(); {
		codes = append(codes, all.Unit().String())
	}
	for _, code := range codes {
		isoCodes.add(code)
	}
	unitTrigrams = isoCodes
	for code := range strings.FieldsSeq(caselessCodes) {
		signUnits[code] = unit(trigram(code))
	}
	for i, entry := range signs {
		spellings, users, _ := strings.Cut(entry, ":")
		for spelling := range strings.FieldsSeq(strings.ToLower(spellings)) {
			signUnits[spelling] = firstSign + unit(i)
			unitTrigrams.add(spelling)
		}
		for code := range strings.FieldsSeq(users) {
			signCodes[i] = append(signCodes[i], unit(trigram(code)))
		}
	}
}

// lookUpUnit returns the unit that word names, or 0.
func lookUpUnit(word []byte) unit {
	if len(word) == 1 && word[0] == '%' {
		return percent
	}
	if len(word) > longestSign {
		return 0
	}
	if n := trigram(word); n != 0 && len(word) == 3 && (word[0]|word[1]|word[2])&lowerBit == 0 && isoCodes.has(n) {
		return unit(n)
	}
	var buf [2 * longestSign]byte
	if u := signUnits[string(appendLower(buf[:0], word))]; u != 0 {
		return u
	}
	if r, size := utf8.DecodeRune(word); size == len(word) && unicode.Is(unicode.Sc, r) {
		return otherSign + unit(r)
	}
	// A code and its symbol in one word, as in USD$.
	if len(word) > 3 && trigram(word) != 0 {
		if code, sign := lookUpUnit(word[:3]), lookUpUnit(word[3:]); code != 0 && sign >= firstSign && code.fits(sign) {
			return code
		}
	}
	return 0
}

func appendLower(dst, word []byte) []byte {
	for len(word) > 0 {
		r, size := utf8.DecodeRune(word)
		dst, word = utf8.AppendRune(dst, unicode.ToLower(r)), word[size:]
	}
	return dst
}

func (u unit) isCurrency() bool { return u != 0 && u != percent }

// fits reports whether two units, neither 0, can mean the same.
func (u unit) fits(other unit) bool {
	if u < other {
		u, other = other, u
	}
	if u == other || u < firstSign || u >= otherSign {
		return u == other
	}
	return slices.ContainsFunc(signCodes[u-firstSign], other.fits)
}
