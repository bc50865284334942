package value

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// dateWord is what a word in a date means. "mar" is both a month and a weekday.
type dateWord struct {
	month, day int8
	// isOrdinal marks the ending of "21st".
	isWeekday, isOrdinal, isFiller bool
}

const (
	// extraMonths and extraWeekdays are in use, though CLDR lacks them.
	extraMonths   = "fév:2 mrz:3 setiembre:9 agt:8 ags:8 nop:11 nopember:11 pebruari:2"
	extraWeekdays = "tues weds thur thurs sonnabend"
	ordinalEnds   = "st nd rd th er re ère e ème º ª ° o ro ero ste"
	fillerWords   = "the this day of on at t de del di do dia día días le à el il am den der um op tanggal tgl r roku г года року р"
	// ordinalDays run from 1. The rest of the month is made of them.
	ordinalDays = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth " +
		"fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
	firstDays = "premier primero primeiro primo"
)

// era is a count of years that starts anew.
type era struct {
	name, letter string
	yearZero     int
}

// eras are Japan's, and that of the Republic of China.
var eras = [...]era{
	{"令和", "R", 2018}, {"平成", "H", 1988}, {"昭和", "S", 1925}, {"大正", "T", 1911}, {"明治", "M", 1867},
	{"民國", "", 1911}, {"民国", "", 1911}, {"中華民國", "", 1911}, {"中华民国", "", 1911},
}

var (
	dateWords    = map[string]dateWord{}
	dateTrigrams trigramSet
)

func init() {
	for month, word := range cldrWords("month") {
		addMonth(word, month)
	}
	for entry := range strings.FieldsSeq(extraMonths) {
		word, month, _ := strings.Cut(entry, ":")
		addMonth(word, month)
	}
	asWeekday := func(w *dateWord) { w.isWeekday = true }
	for _, word := range cldrWords("weekday") {
		addDateWords(word, asWeekday)
	}
	addDateWords(extraWeekdays, asWeekday)
	for _, day := range "月火水木金土日" {
		addDateWords(strings.ReplaceAll("# #曜 #曜日", "#", string(day)), asWeekday)
	}
	for _, day := range "一二三四五六日天" {
		addDateWords(strings.ReplaceAll("# 星期# 周# 週#", "#", string(day)), asWeekday)
	}
	for _, day := range "월화수목금토일" {
		addDateWords(strings.ReplaceAll("# #요일", "#", string(day)), asWeekday)
	}
	addDateWords(ordinalEnds, func(w *dateWord) { w.isOrdinal = true })
	addDateWords(fillerWords, func(w *dateWord) { w.isFiller = true })
	for i, word := range strings.Fields(ordinalDays) {
		addDateWords(word, func(w *dateWord) { w.day = int8(i + 1) })
	}
	addDateWords("thirtieth", func(w *dateWord) { w.day = 30 })
	addDateWords(firstDays, func(w *dateWord) { w.day = 1 })
	for _, word := range []string{"twenty", "thirty", "midnight", "noon"} {
		dateTrigrams.add(word)
	}
}

func addMonth(word, month string) {
	number, _ := strconv.Atoi(month)
	addDateWords(word, func(w *dateWord) { w.month = int8(number) })
}

// addDateWords gives words a meaning, also as they are typed without accents.
func addDateWords(words string, mean func(*dateWord)) {
	for word := range strings.FieldsSeq(words) {
		for _, spelling := range [...]string{word, withoutAccents(word)} {
			meaning := dateWords[spelling]
			mean(&meaning)
			dateWords[spelling] = meaning
			dateTrigrams.add(spelling)
		}
	}
}

func withoutAccents(word string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Mn, r):
			return -1
		case r == 'ı': // its capital is I
			return 'i'
		}
		return r
	}, norm.NFD.String(word))
}
