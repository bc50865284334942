package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/fault"
)

func init() { register(groupScore, taxonomyCommand) }

func taxonomyCommand(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "taxonomy [FILE]",
		Short: "Print a taxonomy: converted, inferred or a node's",
		Long: `Prints a taxonomy as YAML that --taxonomy reads, and stores nothing.

FILE is a taxonomy in fieldscore's form, a JSON Schema or a UiPath IXP taxonomy.
With --truth, or a FILE that is plainly annotations (a folder, JSON Lines, CSV
and so on), the taxonomy is inferred. With --node, it is that node's. A folder
or zip that has a taxonomy for each document type needs --taxonomy.`,
		Example: `  fieldscore taxonomy --truth truth.jsonl > taxonomy.yaml
  fieldscore taxonomy invoice.schema.json
  fieldscore taxonomy --taxonomy schemas/
  fieldscore taxonomy --node invoices --version 2`,
		Args: arguments(0, 1),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	truth := flags.String("truth", "", "infer it from the annotations at this `PATH`")
	converted := flags.String("taxonomy", "", "convert the file, folder or zip at this `PATH`")
	nodeFlag(cmd, cfg, "print that of the node of this `NAME`")
	version := flags.Int32("version", 0, "with --node, that of version `N` instead of the current one")
	ids := flags.Bool("ids", false, "with --node, print ids, so that a field that is renamed in the file keeps its history")
	bindReading(cmd, "")
	bindAnnotationReading(cmd)
	bindLimits(cmd, &cfg.Limits)

	cmd.RunE = action(cfg, func(s *session, args []string) (err error) {
		file := argument(args, 0)
		switch {
		case len(nonEmpty([]string{file, *truth, *converted, s.node})) != 1:
			return usageError("give one of FILE, --truth, --taxonomy and --node")
		case s.node == "" && (*ids || *version != 0):
			return usageError("--version and --ids need --node")
		case file != "" && isAnnotations(file):
			*truth = file
			if isFolder(file) || strings.EqualFold(filepath.Ext(file), ".zip") {
				s.print.Notes([]string{file + " is read as annotations. If it has a taxonomy for each document type, give it to --taxonomy."})
			}
		}
		s.keepNothing()
		var yaml string
		switch {
		case flags.Changed("version"):
			yaml, err = versionTaxonomy(s, int(*version), *ids)
		case s.node != "":
			yaml, err = nodeTaxonomy(s, *ids)
		case *truth != "":
			yaml, err = inferTaxonomy(s, annotations(cmd, "", *truth))
		default:
			yaml, err = convertTaxonomy(s, taxonomyAt(cmp.Or(file, *converted)))
		}
		if err != nil {
			return err
		}
		return s.print.Data(yaml)
	})
	return cmd
}

// isAnnotations tells whether a path cannot be a taxonomy, by its kind or its name.
func isAnnotations(path string) bool {
	return isFolder(path) ||
		slices.Contains([]string{".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".parquet", ".zip", ".gz"}, strings.ToLower(filepath.Ext(path)))
}

func versionTaxonomy(s *session, version int, ids bool) (string, error) {
	node, err := client.NodeOf(client.VersionTaxonomy(s.ctx, s, s.node, version, ids))
	if err != nil || node.Version == nil {
		return "", cmp.Or(err, s.lacks(fmt.Sprint("version ", version)))
	}
	return node.Version.Definition.Taxonomy.Yaml, nil
}

func nodeTaxonomy(s *session, ids bool) (string, error) {
	node, err := client.NodeOf(client.NodeTaxonomy(s.ctx, s, s.node, ids))
	return client.Value(node).Definition.Taxonomy.Yaml, err
}

func inferTaxonomy(s *session, annotations *input) (string, error) {
	if err := s.upload([]*input{annotations}); err != nil {
		return "", err
	}
	data, err := client.InferTaxonomy(s.ctx, s.reading(annotations), *annotations.records())
	s.print.Notes(data.CheckRecords.Notices)
	return data.CheckRecords.Taxonomy.Yaml, err
}

func convertTaxonomy(s *session, file *input) (string, error) {
	if err := s.upload([]*input{file}); err != nil {
		return "", err
	}
	data, err := client.ConvertTaxonomy(s.ctx, s, *file.taxonomy())
	if fault.Is(err, fault.BadInput) && !strings.Contains(filepath.Ext(file.path), "ml") {
		err = fmt.Errorf("%w\nIf the file holds annotations, --truth infers a taxonomy from them", err)
	}
	return data.ReadTaxonomy.Yaml, err
}

// matchingRules returns how the node's fields are read and compared.
func (s *session) matchingRules() (client.MatchingRules, error) {
	node, err := client.NodeOf(client.TaxonomyRules(s.ctx, s, s.node))
	return client.Value(node).Definition.Taxonomy, err
}

func (s *session) printInferred() error {
	rules, err := s.matchingRules()
	if err != nil || len(rules.Fields) == 0 { // source files alone give nothing to infer from
		return err
	}
	command := "fieldscore taxonomy --truth"
	if s.keeps() {
		command = "fieldscore taxonomy --node"
	}
	s.print.Inferred(rules, command)
	return nil
}
