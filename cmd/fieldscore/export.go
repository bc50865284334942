package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/report"
)

func init() { register(groupManage, exportCommand) }

var (
	runFormats    = []string{"json", "csv", "documents", "results", "parquet", "xlsx", "predictions"}
	nodeFormats   = []string{"dataset", "dataset-zip", "taxonomy"}
	binaryFormats = []string{"parquet", "xlsx", "dataset-zip"}
	// formatOfExtension has no .jsonl, which could be predictions or the dataset.
	formatOfExtension = map[string]string{
		".json": "json", ".csv": "csv", ".parquet": "parquet", ".xlsx": "xlsx", ".zip": "dataset-zip", ".yaml": "taxonomy", ".yml": "taxonomy"}
)

func exportCommand(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write a run, the dataset or the taxonomy to a file",
		Long: `Writes a run, the dataset or the taxonomy to a file, which appears only once it
is whole. Only its owner can read it.

Of a run:
  json         the run and its fields
  csv          the field table
  documents    the document table, as CSV
  results      every scored value, as CSV
  parquet      every scored value, as Parquet
  xlsx         an Excel workbook with all tables
  predictions  the predictions, as JSON Lines that eval reads

Of the node, each in a form that fieldscore reads again:
  dataset      the documents, as JSON Lines
  dataset-zip  the documents with their source files
  taxonomy     the taxonomy, as YAML`,
		Example: `  fieldscore export --node invoices --output latest.xlsx
  fieldscore export --node invoices --run 2 --format results --output run2.csv
  fieldscore export --node invoices --format dataset > truth.jsonl`,
		Args: arguments(0, 0),
	}
	run := cmd.Flags().String("run", "", "the `RUN`: a number, a version such as v2, live or staging; by default the latest full run")
	only := onlyFlag(cmd)
	output := cmd.Flags().StringP("output", "o", "-", "the `FILE` to write; - is standard output")
	format := choiceFlag(cmd, "format", "", "what to write, if the file's extension does not say", slices.Concat(runFormats, nodeFormats)...)

	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		format := cmp.Or(*format, formatOfExtension[strings.ToLower(filepath.Ext(*output))])
		switch {
		case format == "":
			return usageError("say what to export with --format")
		case *run != "" && slices.Contains(nodeFormats, format):
			return usageError("--format %s exports the node as it is now, and takes no --run", format)
		case *output == "-" && stdout.Interactive && slices.Contains(binaryFormats, format):
			return usageError("--format %s is not text; name a file with --output", format)
		}
		url, err := exportURL(s, *run, format, only)
		if err != nil {
			return err
		}
		if *output == "-" {
			err = s.printExport(url)
		} else {
			err = writeFile(*output, func(w io.Writer) error { return s.api.Download(s.ctx, url, w) })
		}
		if err != nil || !strings.HasPrefix(format, "dataset") {
			return err
		}
		return s.describeExport(only)
	})
	return requireNode(cmd, cfg)
}

// describeExport says what an export of the dataset holds, so that drafts do not pass for ground truth.
func (s *session) describeExport(only *string) error {
	node, err := client.NodeOf(client.CountDocuments(s.ctx, s, s.node, only))
	if err == nil {
		d := node.Dataset
		stderr.Printf("Exported %s.", report.States(d.Full.TotalCount, d.Partial.TotalCount, d.Drafts.TotalCount, d.None.TotalCount))
	}
	return err
}

func exportURL(s *session, reference, format string, only *string) (string, error) {
	if slices.Contains(nodeFormats, format) {
		node, err := client.NodeOf(client.NodeExportURL(s.ctx, s, s.node, client.Enum[client.NodeExportFormat](format), only))
		return client.Value(node).ExportUrl, err
	}
	number, err := s.findRun(reference)
	if err != nil {
		return "", err
	}
	run, err := client.RunOf(client.NodeOf(client.RunExport(s.ctx, s, s.node, number, client.Enum[client.RunExportFormat](format), only)))
	return client.Value(run).ExportUrl, err
}

// printExport copies an export to standard output.
func (s *session) printExport(url string) error {
	return stdout.Data(func(w io.Writer) error { return s.api.Download(s.ctx, url, w) })
}

// writeFile replaces the file at path, once write has succeeded, with one that only its owner can read.
// A link is followed; a pipe or device is written as it is.
func writeFile(path string, write func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return unwritable(path, writeDevice(path, write))
	}
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	return unwritable(path, replaceFile(target, write))
}

func writeDevice(path string, write func(io.Writer) error) error {
	device, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer device.Close()
	return write(device)
}

func replaceFile(path string, write func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".fieldscore-") // with mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if err := write(file); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// unwritable names the user's file in an error of the temporary one.
func unwritable(path string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, failure.Err)
	}
	return err
}
