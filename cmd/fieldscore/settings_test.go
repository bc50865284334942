package main

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/fault/faulttest"
)

func command(t *testing.T, path string) *cobra.Command {
	t.Helper()
	cmd, _, err := rootCommand().Find(strings.Fields(path))
	if err != nil {
		t.Fatal(err)
	}
	return cmd
}

var flagInText = regexp.MustCompile(`--([a-z][a-z-]*)`)

func TestNoMessageOutsideTheCommandsNamesAFlag(t *testing.T) {
	t.Parallel()
	root := rootCommand()
	for place, text := range faulttest.Texts(t, "../..") {
		for _, flag := range flagInText.FindAllStringSubmatch(text, -1) {
			isFlag := false
			walk(root, func(cmd *cobra.Command) { isFlag = isFlag || cmd.Flag(flag[1]) != nil })
			if isFlag {
				t.Errorf("%s names %s; name the setting in backquotes", place, flag[0])
			}
		}
	}
}

func TestEverySettingHasAFlagThatExists(t *testing.T) {
	t.Parallel()
	withoutFlag := map[string]string{
		"decimalSeparator": "a taxonomy file spells it so",
		"first":            "only a query has it",
		"metric":           "only a query has it",
		"eq":               "only a query has it",
		"isNull":           "only a query has it",
		"records":          "only a query has it",
		"upload":           "only a query has it",
		"authors":          "only the config file has it",
		"side":             "only the address of a page's image has it",
		"all":              "only compare names it, and has the flag",
	}
	advice := regexp.MustCompile(`^(?:'fieldscore ([a-z ]+) )?--([a-z-]+)'?$`)
	settings := faulttest.Settings(t, "../..")
	for key := range reflect.TypeFor[extractor.Config]().Fields() {
		withoutFlag[key.Tag.Get("yaml")] = "only an extractor in the config file has it"
	}
	walk(rootCommand(), func(cmd *cobra.Command) {
		for setting, place := range settings {
			said := wording{cmd: cmd}.flag(setting)
			parts := advice.FindStringSubmatch(said)
			switch {
			case said == "" && (withoutFlag[setting] != "" || cmd.Name() == "query"):
			case parts == nil:
				t.Errorf("%s has no words for the setting %s of %s", cmd.CommandPath(), setting, place)
			case parts[1] == "" && cmd.Flag(parts[2]) == nil, parts[1] != "" && command(t, parts[1]).Flag(parts[2]) == nil:
				t.Errorf("%s advises %s, which does not exist", cmd.CommandPath(), said)
			}
		}
	})
}

func TestSettingsInFlags(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		command       string
		served        bool
		message, want string
	}{
		{"eval", false, "`annotations`, `annotations.idKey`, `idKey`, `predictedOnly`", "--truth, --truth-id-key, --id-key, --subset"},
		{"dataset add", false, "`annotations.idKey`", "--id-key"},
		{"runs show", false, "`idKey`", "'fieldscore eval --id-key'"},
		{"eval", false, "`maxDepth`, `maxQueryCost`", "--max-depth, 'fieldscore serve --max-query-cost'"},
		{"eval", true, "`maxDepth`, `token`, `allowedHosts`", "'fieldscore serve --max-depth', --token, 'fieldscore serve --allowed-host'"},
		{"query", true, "`idKey`, `maxQueryCost`", "`idKey`, 'fieldscore serve --max-query-cost'"},
		{"eval", false, "the key \"`map`\"", "the key \"`map`\""},
	} {
		if got := (wording{command(t, c.command), c.served}).reword(c.message); got != c.want {
			t.Errorf("%s says %s, want %s", c.command, got, c.want)
		}
	}
}

func TestMessagesInMarkdownAndJSONNameFlags(t *testing.T) {
	t.Parallel()
	const record = `{"id": "a", "values": {"baseline": "x", "notices": "` + "`map`" + `"}}`
	server := apptest.Start(t, apptest.With(func(c *config.Server) { c.Limits.MaxDepth = 3 }))
	u := userWith(t, server, map[string]string{"truth": record, "deep": `{"id": "a", "values": {"a": {"b": {"c": {"d": {"e": 1}}}}}}`})

	report := u.start("eval", "-n", "n", "--truth", "truth", "--fail-on-regression", "--format", "markdown", "truth").exits(exitGate)
	contains(t, report, "or name a `--baseline`.", "| `baseline` | text |")
	contains(t, u.start("compare", "-n", "n", "--fail-on-regression", "--format", "json").exits(exitGate), `or name a --baseline."`)

	const unused = "These names of --map are not in the input"
	contains(t, u.run("check", "--predictions", "--map", "x=y", "--format", "json", "truth"), unused, "\"example\": \"`map`\"")
	contains(t, u.run("eval", "-n", "n", "--map", "x=y", "--format", "json", "truth"), unused)
	contains(t, u.run("runs", "show", "-n", "n", "--format", "json"), "These names of 'fieldscore eval --map'")

	refused := u.start("check", "deep")
	refused.exits(exitError)
	contains(t, refused.errOut.String(), "'fieldscore serve --max-depth' raises it")
}

func TestSettingAnOptionUndoesNoOtherEdit(t *testing.T) {
	t.Parallel()
	server := apptest.Start(t)
	u := userWith(t, server, nil)
	u.run("node", "create", "n", "--taxonomy", "taxonomy.yaml")
	target, _ := url.Parse(server.URL)

	for _, c := range []struct{ command, meanwhile, kept string }{
		{"node change-field n total --option ignoreCase=true", `{changeField: {path: "total", options: {tolerance: 7}}}`, "tolerance: 7"},
		{"node set-defaults n --option ignoreCase=true", `{defaults: {emptyValues: ["nil"]}}`, "emptyValues: [nil]"},
	} {
		// Someone else's edit lands just after the command has read the options.
		proxy := httputil.NewSingleHostReverseProxy(target)
		edited := false
		proxy.ModifyResponse = func(*http.Response) error {
			if !edited {
				edited = true
				server.Do(t, `mutation { editTaxonomy(node: "n", edits: [`+c.meanwhile+`]) { name } }`, nil)
			}
			return nil
		}
		between := httptest.NewServer(proxy)
		p := u.start(append(strings.Fields(c.command), "--server", between.URL)...)
		p.exits(exitError)
		between.Close()
		contains(t, p.errOut.String(), "the taxonomy has changed")
		u.run(strings.Fields(c.command)...)
		contains(t, u.run("taxonomy", "-n", "n"), c.kept, "ignoreCase: true")
	}
}
