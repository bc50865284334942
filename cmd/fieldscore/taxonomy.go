package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
)

func init() { register(groupScore, taxonomyCommand) }

func taxonomyCommand(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "taxonomy [FILE]",
		Short: "Print a taxonomy: converted, inferred or a node's",
		Long: `Prints a taxonomy as YAML that --taxonomy reads, and stores nothing.

FILE is a taxonomy in fieldscore's form, a JSON Schema or a UiPath IXP taxonomy.
With --truth, or a FILE that is plainly annotations (a folder, JSON Lines, CSV
and so on), the taxonomy is inferred. With --node, it is that node's.`,
		Example: `  fieldscore taxonomy --truth truth.jsonl > taxonomy.yaml
  fieldscore taxonomy invoice.schema.json
  fieldscore taxonomy --node invoices --version 2`,
		Args: arguments(0, 1),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	truth := flags.String("truth", "", "infer it from the annotations at this `PATH`")
	nodeFlag(cmd, cfg, "print that of the node of this `NAME`")
	version := flags.Int32("version", 0, "with --node, that of version `N` instead of the current one")
	ids := flags.Bool("ids", false, "with --node, print ids, so that a field that is renamed in the file keeps its history")
	bindReading(cmd, "")
	bindLimits(cmd, &cfg.Limits)

	cmd.RunE = action(cfg, func(s *session, args []string) (err error) {
		file := argument(args, 0)
		switch {
		case len(nonEmpty([]string{file, *truth, s.node})) != 1:
			return usageError("give one of FILE, --truth and --node")
		case s.node == "" && (*ids || *version != 0):
			return usageError("--version and --ids need --node")
		case file != "" && isAnnotations(file):
			*truth = file
		}
		s.keepNothing()
		var yaml string
		switch vars := (client.Vars{"version": *version, "ids": *ids}); {
		case flags.Changed("version"):
			err = s.get(`query($node: String!, $version: Int, $ids: Boolean!) {
				extractNode(name: $node) { version(number: $version) { definition { taxonomy { yaml(ids: $ids) } } } } }`,
				vars, "extractNode.version.definition.taxonomy.yaml", &yaml)
		case s.node != "":
			err = s.get(`query($node: String!, $ids: Boolean!) { extractNode(name: $node) { definition { taxonomy { yaml(ids: $ids) } } } }`,
				vars, "extractNode.definition.taxonomy.yaml", &yaml)
		case *truth != "":
			yaml, err = inferTaxonomy(s, records(cmd, "", *truth))
		default:
			yaml, err = convertTaxonomy(s, plainFile(file))
		}
		if err != nil {
			return err
		}
		return printData(yaml)
	})
	return cmd
}

// isAnnotations tells whether a path cannot be a taxonomy, by its kind or its name.
func isAnnotations(path string) bool {
	return isFolder(path) ||
		slices.Contains([]string{".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".zip", ".gz"}, strings.ToLower(filepath.Ext(path)))
}

func inferTaxonomy(s *session, annotations *input) (string, error) {
	if err := s.upload([]*input{annotations}); err != nil {
		return "", err
	}
	var report struct {
		Taxonomy struct{ YAML string }
		Notices  []string
	}
	err := s.commit(annotations, `mutation($records: RecordsInput!) { checkRecords(records: $records) { taxonomy { yaml } notices } }`,
		client.Vars{"records": annotations.variable()}, "checkRecords", &report)
	printNotes(report.Notices)
	return report.Taxonomy.YAML, err
}

func convertTaxonomy(s *session, file *input) (yaml string, err error) {
	if err := s.upload([]*input{file}); err != nil {
		return "", err
	}
	err = s.get(`query($file: TaxonomyFile!) { readTaxonomy(file: $file) { yaml } }`, client.Vars{"file": file.variable()}, "readTaxonomy.yaml", &yaml)
	if client.IsBadInput(err) && !strings.Contains(filepath.Ext(file.path), "ml") {
		err = fmt.Errorf("%w\nIf the file holds annotations, --truth infers a taxonomy from them", err)
	}
	return yaml, err
}

// fieldRule is how a field's values are read.
type fieldRule struct {
	Path, Type string
	Options    map[string]any
}

const (
	optionFields = `{ ignoreCase ignoreWhitespace ignorePunctuation emptyValues similarity tolerance relativeTolerance
		requireCurrency decimalSeparator dateOrder compareAs strictDigits remove valueAliases { value aliases } }`
	fieldRuleFields = `path type options ` + optionFields
)

// rule spells the type with the options that are set: `money (decimalSeparator ",")`.
func (f fieldRule) rule() string {
	var options []string
	for _, name := range slices.Sorted(maps.Keys(f.Options)) {
		switch value := f.Options[name].(type) {
		case nil:
		case string:
			options = append(options, fmt.Sprintf("%s %q", name, value))
		case []any:
			list, _ := json.Marshal(value) // it came as JSON
			options = append(options, name+" "+string(list))
		default:
			options = append(options, fmt.Sprint(name, " ", value))
		}
	}
	return words(f.Type) + when(len(options) > 0, " ("+joined(options...)+")")
}

// printInferred shows an inferred taxonomy in short, since its types decide what counts as correct.
func (s *session) printInferred(fields []fieldRule) {
	const shown = 30
	paths, source := map[string][]string{}, "--node"
	if !s.keeps() {
		source = "--truth"
	}
	for _, field := range fields {
		paths[field.rule()] = append(paths[field.rule()], field.Path)
	}
	stderr.Hang(2, plain("Inferred a taxonomy of "+counted(len(fields), "field")+"; 'fieldscore taxonomy "+source+"' prints it."))
	for _, rule := range slices.Sorted(maps.Keys(paths)) {
		names := paths[rule]
		if len(names) > shown {
			names = append(names[:shown], "and "+count(len(names)-shown)+" more")
		}
		stderr.Hang(4, plain("  "+rule+": "), faint(joined(names...)))
	}
	stderr.Print()
}
