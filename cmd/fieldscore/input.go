package main

import (
	"context"
	"errors"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/terminal"
)

// readingFlags say how to read an input. Each sets a member of the API's RecordsInput.
var readingFlags = []struct {
	name, member, usage string
	check               func(string) error
	repeatable          bool
}{
	{name: "id-key", member: "idKey", usage: "the `KEY` or column that holds a document's id"},
	{name: "values-at", member: "valuesAt", usage: "the `PATH` or column that holds the values, such as data or result.fields"},
	{name: "id-pattern", member: "idPattern", check: parses(regexp.Compile),
		usage: "a `REGEXP` whose first group takes the id from the file names and ids that it matches"},
	{name: "encoding", member: "encoding", check: checkEncoding,
		usage: "the `NAME` of the text encoding, if not UTF-8 or UTF-16 with a byte order mark"},
	{name: "map", member: "map", check: checkMapping, repeatable: true,
		usage: "read a name or path as another, given as `FROM=TO`; repeatable"},
	{name: "keys-as-rows", member: "keysAsRows", repeatable: true,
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

// input is a file to upload, and the API's input object that will name the upload.
type input struct {
	path   string
	object client.Vars
	// mayBeFolder is true of annotations and predictions.
	mayBeFolder bool
}

// plainFile returns a taxonomy or source file, or nil for an empty path.
func plainFile(path string) *input {
	if path == "" {
		return nil
	}
	return &input{path: path, object: client.Vars{}}
}

// records returns annotations or predictions with the flags that say how to read them, or nil for an empty path.
// A flag with the prefix wins over the one without, even if it is empty. An encoding is never shared, since text that
// is read in another file's encoding gives wrong letters and no error.
func records(cmd *cobra.Command, prefix, path string) *input {
	in := plainFile(path)
	if in == nil {
		return nil
	}
	in.mayBeFolder = true
	flags := cmd.Flags()
	for _, flag := range readingFlags {
		name := flag.name
		if flags.Changed(prefix+name) || name == "encoding" {
			name = prefix + name
		}
		if flag.repeatable {
			given, _ := flags.GetStringArray(name)
			in.object[flag.member] = nonEmpty(given)
		} else {
			in.object[flag.member] = optional(flags.Lookup(name).Value.String())
		}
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

// variable is the input as a GraphQL variable, which names the upload once that is done.
func (in *input) variable() any {
	if in == nil {
		return nil
	}
	return in.object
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
		if !in.mayBeFolder && isFolder(in.path) {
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
			in.object["upload"], err = s.api.Upload(ctx, file)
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
		progress.Done += file.Sent()
		progress.Total += file.Size
	}
	return progress
}

// commit is get for a mutation that reads an upload, with a progress bar.
func (s *session) commit(in *input, mutation string, vars client.Vars, path string, out any) error {
	if in != nil {
		defer stderr.Watch(s.ctx, func(ctx context.Context) terminal.Progress {
			var data struct{ UploadProgress terminal.Progress }
			// A failed poll only leaves the bar as it is; the mutation reports what is wrong.
			_ = s.api.Do(ctx, `query($id: ID!) { uploadProgress(id: $id) { stage done total } }`, client.Vars{"id": in.object["upload"]}, &data)
			return data.UploadProgress
		})()
	}
	return s.get(mutation, vars, path, out)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
