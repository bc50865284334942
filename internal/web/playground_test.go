package web_test

import "testing"

func TestToThePlaygroundAndBack(t *testing.T) {
	b := startBrowser(t)
	loadSmallNode(t, b.server)
	b.open("/run?node=small&filter=F1+%3C+60")
	for _, theme := range []string{"dark", "light"} {
		b.click("#theme")
		b.follow("#playground")
		b.waitForText(".graphiql-editor-tool", `"F1 < 60"`)
		b.waitFor(`document.body.classList.contains("graphiql-` + theme + `")`)
		b.follow("#back")
		b.expectTyped("#filter", "F1 < 60")
	}
}
