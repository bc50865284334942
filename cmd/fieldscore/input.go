package main

import (
	"context"
	"errors"
	"os"
	"regexp"
	"strings"

	"github.com/Khan/genqlient/graphql"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/terminal"
)

// readingFlags say how to read an input.
var readingFlags = []struct {
	name, usage string
	check       func(string) error
	repeatable  bool
}{
	{name: "id-key", usage: "the `KEY` or column that holds a document's id"},
	{name: "values-at", usage: "the `PATH` or column that holds the values, such as data or result.fields"},
	{name: "id-pattern", check: parses(regexp.Compile),
		usage: "a `REGEXP` whose first group takes the id from the file names and ids that it matches"},
	{name: "encoding", check: checkEncoding,
		usage: "the `NAME` of the text encoding, if not UTF-8 or UTF-16 with a byte order mark"},
	{name: "map", check: checkMapping, repeatable: true,
		usage: "read a name or path as another, given as `FROM=TO`; repeatable"},
	{name: "keys-as-rows", repeatable: true,
		usage: "read the object at this `PATH` as a table with a row for each key; \".\" is the top level; repeatable"},
}

func checkEncoding(name string) error {
	if _, err := htmlindex.Get(name); err != nil {
		return errors.New("it must be an encoding such as windows-1252, utf-16le or shift_jis")
	}
	return nil
}

func checkMapping(pair string) error {
	if !strings.Contains(pair, "=") {
		return errors.New("it must have the form FROM=TO")
	}
	return nil
}

// truthPrefix starts the flags that take the place of readingFlags for annotations.
const truthPrefix = "truth-"

func bindReading(cmd *cobra.Command, prefix string) {
	for _, flag := range readingFlags {
		usage := flag.usage
		if prefix != "" {
			usage = "--" + flag.name + " for the annotations alone, with this `" + strings.Split(usage, "`")[1] + "`"
		}
		if flag.repeatable {
			cmd.Flags().StringArray(prefix+flag.name, nil, usage)
		} else {
			cmd.Flags().String(prefix+flag.name, "", usage)
		}
		if flag.check != nil {
			checkFlag(cmd, prefix+flag.name, flag.check)
		}
	}
}

// bindAnnotationReading adds the flags that only annotations are read by.
func bindAnnotationReading(cmd *cobra.Command) {
	cmd.Flags().Bool(typesFromFolders, false, "give each annotation the name of its folder, or its sheet, as its document type")
	cmd.Flags().Bool(sourcesOnly, false, "take every file for a document to annotate, CSV and text too, and none for annotations")
}

const (
	typesFromFolders = "types-from-folders"
	sourcesOnly      = "sources-only"
)

// input is a file to upload. Its methods take nil for a file that was not given.
type input struct {
	path string
	// oneFile is set where a folder will not do.
	oneFile bool
	// reading is set for annotations and predictions.
	reading *client.RecordsInput
	// upload is the id that the server gave it.
	upload string
}

// taxonomyAt returns a taxonomy's file or folder, or nil for an empty path.
func taxonomyAt(path string) *input {
	if path == "" {
		return nil
	}
	return &input{path: path}
}

// records returns annotations or predictions with the flags that say how to read them, or nil for an empty path.
// A flag with the prefix wins over the one without, even if it is empty. An encoding is never shared, since text that
// is read in another file's encoding gives wrong letters and no error.
func records(cmd *cobra.Command, prefix, path string) *input {
	if path == "" {
		return nil
	}
	flags := cmd.Flags()
	chosen := func(name string) string {
		if flags.Changed(prefix+name) || name == "encoding" {
			return prefix + name
		}
		return name
	}
	text := func(name string) *string { return client.Optional(cmd.Flag(chosen(name)).Value.String()) }
	texts := func(name string) []string {
		all, _ := flags.GetStringArray(chosen(name))
		return nonEmpty(all)
	}
	return &input{path: path, reading: &client.RecordsInput{
		IdKey: text("id-key"), ValuesAt: text("values-at"), IdPattern: text("id-pattern"), Encoding: text("encoding"),
		Map: texts("map"), KeysAsRows: texts("keys-as-rows"),
	}}
}

// annotations is records for an input that is no prediction.
func annotations(cmd *cobra.Command, prefix, path string) *input {
	in := records(cmd, prefix, path)
	if in != nil {
		in.reading.TypesFromFolders, _ = cmd.Flags().GetBool(typesFromFolders)
		in.reading.SourcesOnly, _ = cmd.Flags().GetBool(sourcesOnly)
	}
	return in
}

func nonEmpty(texts []string) []string {
	kept := []string{}
	for _, text := range texts {
		if text != "" {
			kept = append(kept, text)
		}
	}
	return kept
}

func (in *input) records() *client.RecordsInput {
	if in == nil {
		return nil
	}
	in.reading.Upload = &in.upload
	return in.reading
}

func (in *input) taxonomy() *client.TaxonomyFile {
	if in == nil {
		return nil
	}
	return &client.TaxonomyFile{Upload: &in.upload}
}

// upload sends the inputs that are not nil, side by side. It finds a wrong path before it connects, and
// calls the checks, which can refuse the command, before it sends a byte.
func (s *session) upload(inputs []*input, checks ...func() error) error {
	files := map[*input]*client.File{}
	fromStdin := false
	for _, in := range inputs {
		if in == nil {
			continue
		}
		if in.path == client.Stdin && fromStdin {
			return usageError("only one input can come from standard input")
		}
		if in.oneFile && isFolder(in.path) {
			return usageError("%s is a folder, where one file is needed", in.path)
		}
		file, err := client.Open(in.path)
		if err != nil {
			return err
		}
		defer file.Close()
		files[in] = file
		fromStdin = fromStdin || in.path == client.Stdin
	}
	for _, check := range append(checks, s.connect) {
		if err := check(); err != nil {
			return err
		}
	}
	defer stderr.Watch(s.ctx, func(context.Context) terminal.Progress { return sent(files) })()
	group, ctx := errgroup.WithContext(s.ctx)
	for in, file := range files {
		group.Go(func() (err error) {
			linked := false
			if in.reading != nil {
				in.upload, linked = s.api.Link(ctx, file, s.connection.UploadDir)
			}
			if !linked {
				in.upload, err = s.api.Upload(ctx, file)
			}
			return err
		})
	}
	return group.Wait()
}

func sent(files map[*input]*client.File) terminal.Progress {
	progress := terminal.Progress{Stage: "Uploading"}
	for _, file := range files {
		if file.Size < 0 {
			return terminal.Progress{Stage: progress.Stage}
		}
		progress.Done += int(file.Sent())
		progress.Total += int(file.Size)
	}
	return progress
}

// reading returns a client for a mutation that reads an upload, which shows a progress bar meanwhile.
func (s *session) reading(in *input) graphql.Client {
	if in == nil {
		return s
	}
	return uploadReader{s, in.upload}
}

type uploadReader struct {
	s      *session
	upload string
}

func (r uploadReader) MakeRequest(ctx context.Context, request *graphql.Request, response *graphql.Response) error {
	defer stderr.Watch(ctx, func(ctx context.Context) terminal.Progress {
		// A failed poll only leaves the bar as it is; the mutation reports what is wrong.
		data, _ := client.UploadProgress(ctx, r.s, r.upload)
		return terminal.Progress(client.Value(data.UploadProgress))
	})()
	return r.s.MakeRequest(ctx, request, response)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
