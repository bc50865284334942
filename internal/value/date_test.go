package value

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestDates(t *testing.T) {
	checkExamples(t, examples{
		name: "spellings", rule: Rule{Type: Date},
		same: []string{
			"2022-06-21|2022-06-21T00:00:00Z|2022/6/21|21-JUN-22|Jun. 21, 2022|21st June 2022|21.06.2022|6/21/2022|2022年6月21日|21/6/22|20220621|json:20220621",
			"2022-06-21|Tuesday, June 21st, 2022|the 21st of June 2022|21. Juni 2022|21 de junio de 2022|21JUN2022|2022년 6월 21일|２０２２－０６－２１|21 Jun '22|2022. 6. 21.",
			"2024-02-29|29 Feb 2024", "2000-02-29|29.02.00", "1969-01-31|31/01/69", "2068-01-31|31/01/68", "2022-03-01|1er mars 2022|1. MÄRZ 2022",
		},
		apart: []string{
			"2022-02-30|2022-03-02|2022/02/30|2022-02-28|30 Feb 2022", "1900-02-29|29 Feb 1900", "2022-06-21|2022-06-22|2021-06-21|21 June",
			"June 2022|2022-06-01|2022-06", "2022-06-21|2022-06/21|due 2022-06-21|2022-06-21 25:00", "2022-21-06|2022-06-21",
		},
	}, examples{
		name: "times", rule: Rule{Type: Date},
		same: []string{
			"2022-06-21|2022-06-21T14:30:00Z|2022-06-21 14:30|21 June 2022 at 2:30 PM|2022-06-21T14:30:00.250-07:00|2022-06-21T00:00:00|6/21/2022 2:30p.m. CEST",
			"2022-06-21T23:59:59-11:00|2022-06-21", "2022-06-21 12:15 am|2022-06-21 00:15",
		},
		apart: []string{"2022-06-21 14:30|2022-06-21 14:31|2022-06-21 2:30|2022-06-21 14:30:01", "2022-06-21T23:00:00-05:00|2022-06-22T04:00:00Z"},
	}, examples{
		name: "midnight and noon", rule: Rule{Type: Date},
		same: []string{
			"2023-05-17|2023-05-17 12:00 AM|2023-05-17 00:00|17/05/2023 0:00:00|May 17, 2023 at midnight|17 May 2023 12 am|17 May 2023, 12:00 midnight|2023年5月17日 午前0時",
			"2023-05-17 12:00 PM|2023-05-17 12:00|May 17, 2023 at noon|12 noon, 17 May 2023",
		},
		apart: []string{"2023-05-17 12:00 AM|2023-05-17 12:00 PM|2023-05-17 09:00", "2023-05-17 00:00|2023-05-17T12:00:00", "17.05.2023 00:00:00|17.05.2023 12:00:00"},
	}, examples{
		name: "times in other spellings", rule: Rule{Type: Date},
		same: []string{
			"2022-06-21 14:30|14:30 21/06/2022|Tue Jun 21 14:30:00 UTC 2022|21 juin 2022 à 14h30|21.06.2022 um 14:30 Uhr|2022年6月21日14時30分|2022. 6. 21. 오후 2:30|21/06/2022 2:30 p. m.",
			"2022-06-21 14:00|21 June 2022, 2 PM|21.06.2022, 14 Uhr|2022年6月21日 午後2時", "2022-06-21 14:30|14:30 JUN 21 2022|14:30-21/06/2022",
		},
		apart: []string{"21 June 2022, 2 PM|21 June 2022, 2 AM|21 June 2022, 2|21 June 2022 14:00 15:00|21 June 2022 14:00 am"},
	}, examples{
		name: "centuries", rule: Rule{Type: Date},
		same:  []string{"07/23/58|1958-07-23", "07/23/58|2058-07-23", "23 Jul 85|1985-07-23", "23 Jul 85|2085-07-23", "58年7月23日|1958-07-23"},
		apart: []string{"1958-07-23|2058-07-23|1858-07-23", "07/23/58|1858-07-23|2158-07-23|1959-07-23"},
	}, examples{
		name: "short dates", rule: Rule{Type: Date},
		same: []string{"17.4.23|17-4-23|2023-04-17|17 04 2023|2023 04 17", "1.2.10|1.02.10|2010-02-01", "99-11-28|1999-11-28"}, apart: []string{"1.2.3|2003-02-01"},
	}, examples{
		name: "ranges", rule: Rule{Type: Date},
		same: []string{"2024-10-21|Oct-21-24|21-Oct-24|Oct 21-2024|Oct 21, 24|Oct 21/24|21 Oct 24"},
		apart: []string{
			"2024-10-21|Oct 21-24|Oct 21 - 24|Oct. 21–24|October 21st-24th|Oct 21st, 24th|21-24 Oct|Oct 21 to 24|Oct 21-24, 2024|21.-24. Okt|10/21-24|21 Oct - 24 Oct",
		},
	}, examples{
		name: "words", rule: Rule{Type: Date},
		same: []string{
			"2016-08-12|the 12th day of August, 2016|this 12 day of August 2016|the twelfth day of August, 2016|August twelfth, 2016",
			"2008-11-21|21st day of November\n2008|twenty-first of November 2008", "2008-10-31|the thirty first day of October 2008",
			"2021-07-01|1º de julho de 2021|1° luglio 2021|1.º de julio del 2021|primero de julio de 2021|le 1er juillet 2021|quinta-feira, 1 de julho de 2021",
			"2024-05-06|Montag, den 6. Mai 2024|Mo., 06.05.24|lundi 6 mai 2024|maandag 6 mei 2024|Senin, 6 Mei 2024|6 May 2024 (Mon)|6 maja 2024 r.|6 мая 2024 г.|6 MAYIS 2024",
			"2024-05-06|2024. május 6., hétfő|6. toukokuuta 2024|6 ΜΑΙΟΥ 2024|6. května 2024",
			"2024-03-05|mar. 5 mars 2024|mar, 5 mar 2024|Mar 5 2024|mar 05.03.2024", "2024-02-05|5 fevrier 2024|5 FÉV 2024",
		},
		apart: []string{"2024-05-06|6 May June 2024|6 Monday May 2024|second May 6 2024"},
	}, examples{
		name: "eras", rule: Rule{Type: Date},
		same: []string{
			"2023-09-14|令和5年9月14日|令和５年９月１４日（木）|2023年9月14日(木)|2023年9月14日木曜日|R5.9.14|R05/09/14|R5年9月14日|㋿5年9月14日|民國112年9月14日",
			"2023-09-14|2023年9月14日 星期四|2023년 9월 14일 (목)|2023/09/14(木)", "2023-09-17|2023/09/17 日|2023年9月17日(日)|2023年9月17日 日曜日",
			"2019-05-01|令和元年5月1日", "2010-06-29|平成22 年06 月 29 日|H22.6.29", "1989-01-07|昭和64年1月7日",
		},
		apart: []string{"令和5年9月14日|平成5年9月14日|2005-09-14|令和0年9月14日|5年9月14日"},
	}, examples{
		name: "a spreadsheet's day numbers", rule: Rule{Type: Date},
		same: []string{
			"2024-03-15|45366|json:45366|45366.0|15 March 2024", "2024-03-15 18:00|45366.75|45366,75", "2024-03-15 08:00|45366.333333333336",
			"2024-03-16|45366.9999999999", "1927-05-18|10000", "2099-12-31|73050",
		},
		apart: []string{
			"2024-03-15|45367|45,366|45.366|045366|-45366|45366 days", "1905-07-16|2024", "1900-01-15|15", "2100-01-01|73051", "45366.75|2024-03-15 06:00",
		},
	}, examples{
		name: "options of other types", rule: with(Date, Options{Similarity: new(0.5), Tolerance: new(5.0), IgnorePunctuation: on}),
		apart: []string{"2022-06-21|2022-06-22", "2022-1-11|2022-11-1"},
	})
}

func TestDateOrder(t *testing.T) {
	evident := []string{"13/04/2024|04/13/2024|2024-04-13", "04/04/2024|2024-04-04", "2024/03/04|4 March 2024"}
	checkExamples(t, examples{
		name: "unset", rule: Rule{Type: Date},
		same:  append(evident, "03/04/2024|3/4/2024|03-04-2024|3/4/24|03.04.2024", "03.04.2024|2024-04-03"),
		apart: []string{"03/04/2024|04/03/2024|2024-04-03|2024-03-04", "03.04.2024|2024-03-04|04/03/2024"},
	}, examples{
		name: "day first", rule: with(Date, Options{DateOrder: new(DayFirst)}),
		same: append(evident, "03/04/2024|2024-04-03|03.04.2024|3 April 2024"), apart: []string{"03/04/2024|2024-03-04", "03/04/2024|04/03/2024"},
	}, examples{
		name: "month first", rule: with(Date, Options{DateOrder: new(MonthFirst)}),
		same: append(evident, "03/04/2024|2024-03-04|03.04.2024|4 March 2024"), apart: []string{"03/04/2024|2024-04-03", "03/04/2024|04/03/2024"},
	}, examples{
		name: "year first", rule: with(Date, Options{DateOrder: new(YearFirst)}),
		same:  append(evident, "23-11-28|23.11.28|23/11/28|231128|2023-11-28|28 Nov 23", "24.1.5|2024-01-05", "11/28/23|2023-11-28"),
		apart: []string{"23-11-28|2028-11-23", "03/04/2024|2024-04-03|2024-03-04"},
	})
}

var (
	evidentLayouts = []string{
		time.DateOnly, time.RFC3339, time.RFC1123, time.RFC850, "2006/1/2", "02-Jan-06", "Jan. 2, 2006", "Monday, January 2 2006", "2006年1月2日", "20060102",
	}
	layoutsByOrder = map[string][]string{
		DayFirst:   append([]string{"02/01/2006", "2/1/06", "2.1.2006", "02-01-06", "2.1.06"}, evidentLayouts...),
		MonthFirst: append([]string{"01/02/2006", "1/2/06", "1.2.2006", "01-02-06", "1.2.06"}, evidentLayouts...),
		YearFirst:  append([]string{"06-01-02", "06.1.2", "060102"}, evidentLayouts...),
	}
)

func TestDaysMatchInAnySpelling(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		order := pick(r, DayFirst, MonthFirst, YearFirst)
		a := time.Date(1970, 1, 1+r.IntN(35000), 0, 0, 0, 0, time.UTC)
		p := pick(r, a, a, a.AddDate(0, 0, 1), a.AddDate(0, 1, 0), a.AddDate(1, 0, 0), time.Date(a.Year(), time.Month(a.Day()), int(a.Month()), 0, 0, 0, 0, time.UTC))
		textA, textP := a.Format(pick(r, layoutsByOrder[order]...)), p.Format(pick(r, layoutsByOrder[order]...))
		if got := matches(NewMatcher(with(Date, Options{DateOrder: &order})), textA, textP); got != a.Equal(p) {
			t.Fatalf("%s: %q against %q: match is %t", order, textA, textP, got)
		}
	}
}

func FuzzDate(f *testing.F) {
	for _, seed := range [][2]string{
		{"2022-06-21", "21st June 2022"}, {"03/04/2024", "04.03.24"}, {"2022年6月21日", "6月21日"}, {"2022-02-30", "1.2.10"}, {"20220621", "21-JUN-22"},
		{"2022-06-21T14:30:00.5+02:00", "Tue, Jun. 21, 2022 2:30 p.m. CEST"},
		{"令和元年5月1日(水) 午後2時30分", "R1.5.1"}, {"45366.75", "the twenty-first day of March 2024 at noon"}, {"Oct 21-24", "mar. 5 mars 58 14h30"},
	} {
		f.Add(seed[0], seed[1])
	}
	dayFirst, matchers := NewMatcher(with(Date, Options{DateOrder: new(DayFirst)})), matchersOf(Date)
	f.Fuzz(func(t *testing.T, a, p string) {
		for _, m := range matchers {
			checkLaws(t, m, a, p)
		}
		s := new(Scratch)
		if d := dayFirst.date(s, 0, s.normalize(rawOf(a).Text)); d != nil && d.year != 0 {
			written := fmt.Sprintf("%04d-%02d-%02d", d.year, d.month, d.day)
			if _, err := time.Parse(time.DateOnly, written); err != nil || !matches(dayFirst, a, written) || d.seconds >= 24*3600 {
				t.Errorf("%q reads as %s and %d seconds, which is no such day or does not match", a, written, d.seconds)
			}
		}
		for _, layout := range []string{time.DateOnly, "2006/1/2", "2/1/2006", "2 January 2006", "Jan 2, 2006"} {
			if day, err := time.Parse(layout, a); err == nil && day.Year() > 0 && len(a) <= longestDate && !matches(dayFirst, a, day.Format(time.DateOnly)) {
				t.Errorf("%q does not match %s", a, day)
			}
		}
	})
}

func TestEveryNameOfAMonthOrWeekdayCanBeRead(t *testing.T) {
	m := NewMatcher(Rule{Type: Date})
	for month, word := range cldrWords("month") {
		if !matches(m, "15 "+word+" 2024", "2024/"+month+"/15") || !matches(m, strings.ToUpper(word)+" 15, 2024", "2024/"+month+"/15") {
			t.Errorf("%q is not month %s", word, month)
		}
	}
	for _, word := range cldrWords("weekday") {
		if !matches(m, word+", 15 May 2024", "2024-05-15") {
			t.Errorf("%q is no weekday", word)
		}
	}
}
