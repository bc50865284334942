package markdown

import "testing"

func TestCell(t *testing.T) {
	for text, want := range map[string]string{
		"":                     "",
		"total":                "`total`",
		"<b>@team</b> [a](b)":  "`<b>@team</b> [a](b)`",
		"a|b":                  "`a\\|b`",
		"``a` b":               "``` ``a` b ```",
		" a ":                  "`  a  `",
		"one\n\n# two\r\x1b[m": "`one  # two␍␛[m`",
	} {
		if got := Cell(text); got != want {
			t.Errorf("Cell(%q) = %q, want %q", text, got, want)
		}
	}
}
