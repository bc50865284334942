package value

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestProfiles(t *testing.T) {
	separated := func(kind Type, separator string) Rule { return with(kind, Options{DecimalSeparator: &separator}) }
	identifiers := with(Number, Options{StrictDigits: on})
	for values, want := range map[string]Rule{
		"| ":                              {Type: Text},
		"json:true|False| TRUE |":         {Type: Boolean},
		"true|false|maybe":                {Type: Text},
		"yes|no":                          {Type: Text},
		"0|1":                             {Type: Number},
		"json:1.5|json:2|n/a":             {Type: Number},
		"1|n/a":                           {Type: Text},
		"01234|12345|54321":               {Type: Text},
		"+49 30 123456|12345|54321":       {Type: Text},
		"０１２|12|13":                       {Type: Text},
		"5%|7%":                           {Type: Number},
		"$5|7":                            {Type: Money},
		"0.50|1,234":                      separated(Number, "."),
		"1,234,567|1.234":                 separated(Number, "."),
		"12,50 €|1.234":                   separated(Money, ","),
		"12,50|12.50":                     {Type: Number},
		"1.234|5.678":                     {Type: Number},
		"60.000|25,000|12.50":             separated(Number, "none"),
		"2022-06-21|21 June 2022|unknown": {Type: Date},
		"2022-06-21|unknown":              {Type: Text},
		"03/04/2024|05/06/2024":           {Type: Date},
		"03/04/2024|13/04/2024":           with(Date, Options{DateOrder: new(DayFirst)}),
		"03/04/2024|04/13/2024":           with(Date, Options{DateOrder: new(MonthFirst)}),
		"13/04/2024|04/13/2024":           {Type: Date},
		"20220621|20220622":               identifiers,
		"100200|731005|7":                 identifiers,
		"12|14|12G":                       identifiers,
		"12G|14L|12":                      {Type: Text},
		"1|12|5":                          {Type: Number},
		"100200|json:731005":              {Type: Number},
		"12 kg|500g|3 lbs":                {Type: Number},
		"75¢|40¢":                         {Type: Money},
		"Rp 64.000|Rp 18.500|500":         separated(Money, "none"),
		"1,50|2,50|3,50|4,50|5.50":        separated(Number, ","),
		"13/04/2024|14/04/2024|15/04/2024|16/04/2024|04/17/2024": with(Date, Options{DateOrder: new(DayFirst)}),
		"13/04/2024|14/04/2024|15/04/2024|04/17/2024":            {Type: Date},
		"令和5年9月14日|平成29年2月3日":                                    {Type: Date},
		"45366|45367|2024-03-15":                                 {Type: Number},
		"40-11-28|60-10-12":                                      {Type: Text},
		"1.2.10|1.2.11":                                          {Type: Text},
		"21 June|22 June":                                        {Type: Text},
	} {
		// However the values are shared out between two profiles, merging them gives the same.
		texts := strings.Split(values, "|")
		for split := range 1 << len(texts) {
			var parts [2]Profile
			count := 0
			for i, text := range texts {
				raw := rawOf(text)
				parts[split>>i&1].Add(raw.Text, raw.Kind)
				count += min(1, len(strings.TrimSpace(text)))
			}
			parts[0].Merge(&parts[1])
			if diff := cmp.Diff(want, parts[0].Rule()); diff != "" || parts[0].Values() != count {
				t.Errorf("%s: %d values\n%s", values, parts[0].Values(), diff)
				break
			}
		}
	}
}

func TestReadsAs(t *testing.T) {
	for kind, texts := range map[Type][2]string{
		Text: {"a", " "}, Choice: {"a", ""}, Number: {" 1,5 ", "1,5 x"}, Money: {"$5", "five"}, Date: {"21 June 2022", "21 June"}, Boolean: {"YES", "ja"},
	} {
		for i, text := range texts {
			if raw := rawOf(text); ReadsAs(kind, raw.Text, raw.Kind) != (i == 0) {
				t.Errorf("%q as %s: want %t", text, kind, i == 0)
			}
		}
	}
}
