package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
)

// paste runs a command that is refused, and again in a shell with the last line of the error.
func (u *user) paste(command string) (output, flags string) {
	u.t.Helper()
	refused := u.command("sh", "-c", command).start()
	refused.exits(exitError)
	_, flags, advised := strings.Cut(refused.errOut.String(), "To make the ids and keys meet, set:\n")
	if !advised {
		u.t.Fatalf("no flags are advised in: %s", &refused.errOut)
	}
	return u.command("sh", "-c", command+flags).start().exits(0), strings.TrimSpace(flags)
}

// said returns what a command that succeeds prints on both streams, unwrapped.
func (u *user) said(args ...string) string {
	u.t.Helper()
	p := u.start(args...)
	return strings.Join(strings.Fields(p.exits(0)+p.errOut.String()), " ")
}

const (
	valuesOfA = `{"vendor": "Birch Supply", "total": 59.25}`
	valuesOfB = `{"vendor": "Cedar Works", "total": 107.75}`
)

func twoRecords(form string) string {
	return fmt.Sprintf(form, "inv-1", valuesOfA) + "\n" + fmt.Sprintf(form, "inv-2", valuesOfB) + "\n"
}

func twoFiles(name, form string) map[string]string {
	return map[string]string{fmt.Sprintf(name, "inv-1"): fmt.Sprintf(form, valuesOfA), fmt.Sprintf(name, "inv-2"): fmt.Sprintf(form, valuesOfB)}
}

var plainRecords = twoRecords(`{"id": %q, "values": %s}`)

func TestAdvisedFlagsCanBePasted(t *testing.T) {
	t.Parallel()
	server := apptest.Start(t)
	out := func(content string) map[string]string { return map[string]string{"out": content} }
	for want, c := range map[string]struct {
		truth       string
		predictions map[string]string
	}{
		`--id-pattern '^(.*)_ocr_'`:                     {plainRecords, twoFiles("out/%s_ocr_m1.json", "%s")},
		`--id-pattern '([^/]+)/result\.json$'`:          {plainRecords, twoFiles("out/%s/result.json", "%s")},
		`--id-key scan --id-pattern '^(.*)\.jpg$'`:      {plainRecords, out(twoRecords(`{"scan": "%s.jpg", "values": %s}`))},
		`--id-key job.source --values-at result.fields`: {plainRecords, out(twoRecords(`{"id": "x%[1]sx", "job": {"source": %[1]q}, "result": {"fields": %s}}`))},
		`--truth-id-pattern '^(.*)\.pdf$'`:              {twoRecords(`{"id": "%s.pdf", "values": %s}`), out(plainRecords)},

		`--truth-id-pattern '^(.*)_gt$' --id-pattern '^(.*)_pred$'`: {
			twoRecords(`{"id": "%s_gt", "values": %s}`), out(twoRecords(`{"id": "%s_pred", "values": %s}`)),
		},
		`--truth-id-key Invoice --map 'vendor=It'\''s $(from)' --map 'total=Sum; "due"!'`: {
			`It's $(from),Invoice,"Sum; ""due""!"` + "\nBirch Supply,inv-1,59.25\nCedar Works,inv-2,107.75\n", out(plainRecords),
		},
	} {
		t.Run(want, func(t *testing.T) {
			u := userWith(t, server, map[string]string{"truth": c.truth})
			u.writeAll(c.predictions)
			output, flags := u.paste("fieldscore eval --truth truth out")
			contains(t, output, allCorrect)
			if flags != want {
				t.Errorf("the flags are %s", flags)
			}
		})
	}
}

func TestANodeRemembersHowFilesAreRead(t *testing.T) {
	t.Parallel()
	const remembered = "with what the node remembers from an earlier upload: "
	u := userWith(t, apptest.Start(t), map[string]string{"truth": plainRecords})
	renamed := func(files map[string]string) map[string]string {
		for name, content := range files {
			files[name] = swapped(content, "total", "Sum")
		}
		return files
	}
	u.writeAll(renamed(twoFiles("one/%s_ocr_m1.json", `{"data": %s}`)))
	u.writeAll(renamed(twoFiles("two/%s_ocr_m2.json", `{"data": %s}`)))
	u.writeAll(renamed(twoFiles("other-ids/m3 %s.json", `{"data": %s}`)))
	u.writeAll(map[string]string{
		"draft-too": twoRecords(`{"id": %q, "values": %s, "data": {"vendor": "a draft", "Sum": 0}}`),
		"sum-too":   swapped(plainRecords, `"total"`, `"Sum": 1, "total"`),
		"sum":       swapped(plainRecords, "total", "Sum"),
		"amount":    swapped(plainRecords, "total", "amount"),
		"broken":    `{"id": "inv-1", "values": {"total": NaN}}`,
		"answers":   twoRecords(`{"id": %q, "text": %q}`),
	})
	contains(t, u.said("eval", "--dry-run", "-n", "n", "--truth", "truth", "one"),
		"Ids paired 0 of 2", "2 of 2 ids and 2 of 2 keys would pair: --id-pattern '^(.*)_ocr_' --values-at data --map Sum=total")
	if nodes := u.run("node", "list", "--format", "json"); strings.Contains(nodes, `"n"`) {
		t.Errorf("a dry run made a node: %s", nodes)
	}
	u.paste("fieldscore eval -n n --truth truth one")
	readings := decode[[]struct{ ReadingID string }](t, u.run("node", "readings", "n", "--format", "json"))
	if len(readings) != 1 {
		t.Fatalf("flags that had no bearing on the annotations are remembered for them: %v", readings)
	}

	contains(t, u.said("eval", "-n", "n", "two"), allCorrect, remembered+"--id-pattern, --values-at, --map.")
	contains(t, u.said("runs", "start", "-n", "n", "sum"), allCorrect, remembered+"--map.")
	batches := strings.TrimSpace(u.run("runs", "start", "-n", "n", "--batches"))
	contains(t, u.said("runs", "add", "-n", "n", batches, "two"), remembered)
	contains(t, u.run("runs", "finish", "-n", "n", batches), allCorrect)
	output, _ := u.paste("fieldscore eval -n n other-ids")
	contains(t, output, allCorrect)
	for _, otherShape := range []string{"truth", "draft-too", "sum-too"} {
		said := u.said("eval", "-n", "n", otherShape)
		contains(t, said, allCorrect)
		if strings.Contains(said, remembered) {
			t.Errorf("%s was read by remembered settings", otherShape)
		}
	}
	contains(t, u.said("eval", "-n", "n", "amount"), "2 correct, 0 incorrect, 2 missed", "To score them, set: --map amount=total")
	contains(t, u.said("eval", "-n", "n", "answers"), "To score them, set: --values-at text")
	broken := u.start("eval", "-n", "n", "broken")
	broken.exits(exitError)
	contains(t, broken.errOut.String(), "JSON has no NaN")

	u.run("backup", "all.tar.zst")
	other := newUser(t, "FIELDSCORE_SERVER="+apptest.Start(t).URL)
	other.dir = u.dir
	other.run("restore", "all.tar.zst")
	contains(t, other.run("eval", "-n", "n", "two"), allCorrect)

	u.run("node", "forget-readings", "n", readings[0].ReadingID)
	contains(t, u.run("node", "readings", "n"), `predictions  --id-pattern '^m3 (.*)\.json$'`)
	u.start("eval", "-n", "n", "two").exits(exitError)
	u.start("node", "forget-readings", "n", readings[0].ReadingID).exits(exitError)
	u.run("node", "forget-readings", "n")
	contains(t, u.run("node", "readings", "n"), "remembers no reading settings")
}

func TestRememberedSettingsOfAnnotations(t *testing.T) {
	t.Parallel()
	u := userWith(t, apptest.Start(t), map[string]string{
		"first":     "Invoice,total\ninv-1.pdf,1\n",
		"more":      "Invoice,total\ninv-2.pdf,2\n",
		"broken":    "Invoice,total\ninv-3.pdf,3,3\n",
		"gap":       "id,Invoice,total\ninv-5,A-18,5\n,A-19,6\n",
		"gap.jsonl": `{"id": "inv-5", "Invoice": "A-18"}` + "\n" + `{"Invoice": "A-19"}`,
		"with-ids":  "id,Invoice,total\ninv-4,A-17,4\n",
		"lookalike": "id,total\ninv-1.pdf,5\ninv-2,2\n",
	})
	u.run("dataset", "add", "-n", "n", "--id-key", "Invoice", "--id-pattern", `^(.*)\.pdf$`, "first")
	contains(t, u.said("dataset", "add", "-n", "n", "more"), "1 added", "--id-key, --id-pattern.")
	broken := u.start("dataset", "add", "-n", "n", "broken")
	broken.exits(exitError)
	contains(t, broken.errOut.String(), "the line has 3 cells")
	for _, oneIDMissing := range []string{"gap", "gap.jsonl"} {
		u.start("dataset", "add", "-n", "n", oneIDMissing).exits(exitError)
	}
	u.run("dataset", "add", "-n", "n", "with-ids")
	contains(t, u.run("dataset", "add", "-n", "n", "lookalike"), "1 added")
	contains(t, u.run("dataset", "list", "-n", "n"), "inv-1 ", "inv-2 ", "inv-4 ", "inv-1.pdf ")
}

func TestLongListAsASheetWithItsOwnHeadings(t *testing.T) {
	t.Parallel()
	longlist := corpus(t, "longlist")
	lines := [][]string{strings.Split("Report,Return,State,Surcharge?,Total miles,Taxable miles,Taxable gallons,Tax-paid gallons,Net gallons,Rate,Tax due (credit),Interest,Amount due", ",")}
	keys := strings.Fields("schedule jurisdiction surcharge distance_miles taxable_distance_miles taxable_volume tax_paid_volume net_taxable_volume " +
		"tax_rate tax_due_credit interest_due total_due")
	files, _ := filepath.Glob(longlist("truth/*.json"))
	for _, file := range files {
		content, _ := os.ReadFile(file)
		for _, row := range decode[[]map[string]json.RawMessage](t, string(content)) {
			line := []string{strings.TrimSuffix(filepath.Base(file), ".json")}
			for _, key := range keys {
				line = append(line, strings.Trim(strings.TrimPrefix(string(row[key]), "null"), `"`))
			}
			lines = append(lines, line)
		}
	}
	var sheet strings.Builder
	if err := csv.NewWriter(&sheet).WriteAll(lines); err != nil {
		t.Fatal(err)
	}
	u := userWith(t, apptest.Start(t), map[string]string{"sheet.csv": sheet.String()})
	output, flags := u.paste("fieldscore eval -n n --truth sheet.csv " + longlist("run1"))
	contains(t, output, "32,261 correct, 181 incorrect, 0 missed, 42 extra")
	for i, key := range keys {
		contains(t, flags, "rows."+key+"=rows."+lines[0][i+1])
	}
	contains(t, u.run("eval", "-n", "n", longlist("run2")), "31,350 correct, 1,092 incorrect, 0 missed, 78 extra")
	contains(t, u.run("eval", "-n", "n", "--truth", "sheet.csv", longlist("run3")), "31,191 correct, 1,249 incorrect, 2 missed, 102 extra")
}

func TestDocuBenchNeedsItsPlaceOnce(t *testing.T) {
	t.Parallel()
	u := newUser(t, "FIELDSCORE_SERVER="+apptest.Start(t).URL)
	u.dir = corpus(t, "docubench")("")
	u.paste("fieldscore eval -n n --taxonomy schemas --truth labels results/claude")
	contains(t, u.run("eval", "-n", "n", "results/gpt"), "1,193 correct, 42 incorrect, 12 missed, 2 extra")
}
