package value

import (
	"fmt"
	"math/rand/v2"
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
			"2022-02-30|2022-03-02|2022/02/30|2022-02-28|30 Feb 2022", "1900-02-29|29 Feb 1900", "1.2.10|2010-02-01|1.02.10", "2022-06-21|2022-06-22|2021-06-21|21 June",
			"June 2022|2022-06-01|2022-06", "2022-06-21|2022-06/21|due 2022-06-21|2022-06-21 25:00", "2022-21-06|2022-06-21",
		},
	}, examples{
		name: "times", rule: Rule{Type: Date},
		same: []string{
			"2022-06-21|2022-06-21T14:30:00Z|2022-06-21 14:30|21 June 2022 at 2:30 PM|2022-06-21T14:30:00.250-07:00|2022-06-21T00:00|6/21/2022 2:30p.m. CEST",
			"2022-06-21T23:59:59-11:00|2022-06-21", "2022-06-21 12:00 AM|2022-06-21 09:00", "2022-06-21 12:15 am|2022-06-21 00:15",
		},
		apart: []string{"2022-06-21 14:30|2022-06-21 14:31|2022-06-21 2:30|2022-06-21 14:30:01", "2022-06-21T23:00:00-05:00|2022-06-22T04:00:00Z"},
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
	})
}

var (
	evidentLayouts = []string{
		time.DateOnly, time.RFC3339, time.RFC1123, time.RFC850, "2006/1/2", "02-Jan-06", "Jan. 2, 2006", "Monday, January 2 2006", "2006年1月2日", "20060102",
	}
	layoutsByOrder = map[string][]string{
		DayFirst:   append([]string{"02/01/2006", "2/1/06", "2.1.2006", "02-01-06"}, evidentLayouts...),
		MonthFirst: append([]string{"01/02/2006", "1/2/06", "1.2.2006", "01-02-06"}, evidentLayouts...),
	}
)

func TestDaysMatchInAnySpelling(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		order := pick(r, DayFirst, MonthFirst)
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
	} {
		f.Add(seed[0], seed[1])
	}
	dayFirst, matchers := NewMatcher(with(Date, Options{DateOrder: new(DayFirst)})), matchersOf(Date)
	f.Fuzz(func(t *testing.T, a, p string) {
		for _, m := range matchers {
			checkLaws(t, m, a, p)
		}
		s := new(Scratch)
		if d, ok := dayFirst.date(s, s.normalize(rawOf(a).Text)); ok && d.year != 0 {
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
