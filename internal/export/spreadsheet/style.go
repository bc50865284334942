package spreadsheet

import (
	"fmt"
	"strings"
)

// forms are the attributes of a style apart from its tone. A cell's style is numbered tone*len(forms) + form,
// and the same styles follow once more for prose.
var forms = [...]struct{ format, alignment string }{
	{`numFmtId="0"`, ""},
	{`numFmtId="2" applyNumberFormat="1"`, toTheRight}, // 0.00
	{`numFmtId="0" quotePrefix="1"`, ""},               // stays text when the cell is edited
	{`numFmtId="0"`, toTheRight},
}

const toTheRight = ` horizontal="right" indent="1"`

const stylesPerSet = int(tones) * len(forms)

func styleOf(cell Cell, prose bool) int {
	style := int(cell.tone) * len(forms)
	if prose {
		style += stylesPerSet
	}
	switch {
	case cell.decimal:
		return style + 1
	case cell.isNumber || cell.headsNumbers:
		return style + 3
	case startsFormula(cell.text):
		return style + 2
	}
	return style
}

var colours = [tones]struct{ text, fill string }{
	Plain:   {"000000", "FFFFFF"},
	Good:    {"14532D", "D1F2DC"},
	Fair:    {"713F12", "FDF0C2"},
	Poor:    {"7F1D1D", "FBD5D5"},
	Heading: {"1F2937", "E5E9F0"},
}

func styles() string {
	const builtInFills = 2 // the format reserves the first two
	var fonts, fills, cells, prose strings.Builder
	for tone := range tones {
		bold := ""
		wrap := ""
		fill := int(tone) + builtInFills
		switch tone {
		case Plain:
			fill = 0
		case Heading:
			bold = `<b/>`
			wrap = ` wrapText="1"`
		}
		fmt.Fprintf(&fonts, `<font>%s<sz val="11"/><color rgb="FF%s"/><name val="Calibri"/><family val="2"/></font>`, bold, colours[tone].text)
		fmt.Fprintf(&fills, `<fill><patternFill patternType="solid"><fgColor rgb="FF%s"/></patternFill></fill>`, colours[tone].fill)
		for _, form := range forms {
			const style = `<xf %s fontId="%d" fillId="%d" borderId="0" xfId="0" applyFont="1" applyFill="1" applyAlignment="1"><alignment vertical="top"%s/></xf>`
			fmt.Fprintf(&cells, style, form.format, tone, fill, form.alignment+wrap)
			fmt.Fprintf(&prose, style, form.format, tone, fill, ` horizontal="left" wrapText="1"`)
		}
	}
	return fmt.Sprintf(`<styleSheet xmlns="%s"><fonts count="%d">%s</fonts>`+
		`<fills count="%d"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>%s</fills>`+
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>`+
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>`+
		`<cellXfs count="%d">%s%s</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`,
		mainNamespace, tones, &fonts, tones+builtInFills, &fills, 2*stylesPerSet, &cells, &prose)
}
