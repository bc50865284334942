// Package export streams runs, datasets and taxonomies as files.
package export

import (
	"bufio"
	"context"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/fieldscore/fieldscore/internal/analysis"
	"github.com/fieldscore/fieldscore/internal/evaluation"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/server/respond"
	"github.com/fieldscore/fieldscore/internal/store"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

// subject is what a format is made from.
type subject int

const (
	ofNode subject = iota
	ofRun
	// ofFigures needs a run that has scored enough documents to show figures.
	ofFigures
	ofQuestion
	ofRuns
)

type fileFormat struct {
	subject   subject
	filters   bool
	suffix    string
	mediaType string
	write     func(*export, context.Context, io.Writer) error
}

const (
	csvType   = "text/csv; charset=utf-8"
	linesType = "application/jsonl; charset=utf-8"
	xlsxType  = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
)

var formats = map[string]fileFormat{
	"json":        {ofRun, true, ".json", respond.JSON, (*export).report},
	"csv":         {ofFigures, true, "-fields.csv", csvType, asCSV(fieldTable)},
	"documents":   {ofFigures, false, "-documents.csv", csvType, (*export).documentsAsCSV},
	"results":     {ofFigures, false, "-results.csv", csvType, (*export).resultsAsCSV},
	"parquet":     {ofFigures, false, "-results.parquet", "application/vnd.apache.parquet", (*export).parquet},
	"xlsx":        {ofFigures, false, ".xlsx", xlsxType, (*export).workbook},
	"breakdown":   {ofQuestion, true, "-breakdown.csv", csvType, (*export).breakdownTable},
	"values":      {ofRuns, false, "-values.csv", csvType, (*export).valueTable},
	"predictions": {ofRun, false, "-predictions.jsonl", linesType, (*export).predictions},
	"dataset":     {ofNode, false, "-dataset.jsonl", linesType, (*export).dataset},
	"dataset-zip": {ofNode, false, "-dataset.zip", "application/zip", (*export).datasetZip},
	"taxonomy":    {ofNode, false, "-taxonomy.yaml", "application/yaml; charset=utf-8", (*export).taxonomy},
}

// export is one request for a file.
type export struct {
	store  *store.Store
	format fileFormat
	node   *model.Node
	// A format has one of the next four, by its subject.
	documents query.DatasetView
	run       query.View
	runs      query.Views
	breakdown *analysis.Breakdown
	// columns are the figures of the breakdown, in place of the usual ones.
	columns []string
	// measure is a numeric dimension to sum up in each row of the breakdown, or empty.
	measure string
	// figures are those of the run as it is narrowed, and filter picks among its fields.
	figures  *model.Summary
	analysis *analysis.Run
	filter   *metric.Filter
}

// Handler serves GET /exports?node=NAME&run=N&format=F.
func Handler(svc *evaluation.Service) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e, err := parse(r.Context(), svc, r.URL.Query())
		if err != nil {
			respond.Error(w, r, err)
			return
		}
		w.Header().Set("Content-Type", e.format.mediaType)
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": e.fileName()}))
		if r.Method == http.MethodHead {
			return
		}
		body := &watched{Writer: w}
		switch err := e.write(r.Context(), body); {
		case err == nil:
		case !body.started:
			respond.Error(w, r, err)
		default:
			if !body.broken {
				_ = respond.Present(r.Context(), err) // for the log
			}
			// The status is sent, so only a broken connection can tell the client that the file is not whole.
			panic(http.ErrAbortHandler)
		}
	})
}

// watched notes whether a response has begun, and whether its client has gone.
type watched struct {
	io.Writer
	started, broken bool
}

func (w *watched) Write(b []byte) (int, error) {
	n, err := w.Writer.Write(b)
	w.started = true
	w.broken = err != nil
	return n, err
}

func (e *export) write(ctx context.Context, w io.Writer) error {
	buffer := bufio.NewWriterSize(w, 256<<10)
	if err := e.format.write(e, ctx, buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

func parse(ctx context.Context, svc *evaluation.Service, parameters url.Values) (_ *export, err error) {
	name := strings.ReplaceAll(strings.ToLower(parameters.Get("format")), "_", "-")
	chosen, known := formats[name]
	switch {
	case !known:
		names := slices.Sorted(maps.Keys(formats))
		return nil, fault.New(fault.BadInput, "the format %.200q is not one of %s%s", name, strings.Join(names, ", "), fault.DidYouMean(name, names))
	case parameters.Get("node") == "":
		return nil, fault.New(fault.BadInput, "name the node to export, as in /exports?node=NAME&run=1&format=json")
	case parameters.Get("filter") != "" && !chosen.filters:
		return nil, fault.New(fault.BadInput, "a filter picks fields in the formats json and csv, rows in breakdown, and nothing in %s", name)
	case parameters.Get("run") != "" && chosen.subject == ofNode:
		return nil, fault.New(fault.BadInput, "the format %s exports the node as it is now, and takes no run", name)
	case len(parameters["column"]) > maxColumns:
		return nil, fault.New(fault.LimitExceeded, "a breakdown has at most %d chosen columns", maxColumns)
	case parameters.Get("only") != "" && name == "taxonomy":
		return nil, fault.New(fault.BadInput, "a taxonomy has no documents for `only` to choose among")
	}
	e := &export{store: svc.Store, format: chosen, measure: parameters.Get("measure"), columns: parameters["column"]}
	e.node, err = svc.Node(ctx, parameters.Get("node"))
	if err != nil {
		return nil, err
	}
	switch chosen.subject {
	case ofNode:
		err = e.parseDocuments(ctx, parameters)
	case ofQuestion:
		var q analysis.Question
		q, err = question(parameters)
		if err == nil {
			e.breakdown, err = svc.Ask(e.node).Breakdown(ctx, q)
		}
	case ofRuns:
		err = e.parseValues(ctx, svc, parameters)
	default:
		err = e.parseRun(ctx, svc, parameters)
	}
	return e, err
}

func runNumber(text string) (int, error) {
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 {
		return 0, fault.New(fault.BadInput, "the run %.200q is not a number from 1", text)
	}
	return number, nil
}

func (e *export) parseRun(ctx context.Context, svc *evaluation.Service, parameters url.Values) (err error) {
	number := 0
	if text := parameters.Get("run"); text != "" {
		number, err = runNumber(text)
		if err != nil {
			return err
		}
	}
	node, run, err := svc.Run(ctx, e.node.Name, number)
	if err != nil {
		return err
	}
	if e.format.subject == ofFigures && !run.HasFigures() {
		return fault.New(fault.Conflict, "run %d has not completed and has scored %s; it has figures to export from %d on",
			run.Number, format.Plural(run.Summary.Documents, "document"), model.MinPartialDocuments)
	}
	e.node = node
	whole := query.Views{query.ViewOf(node, run)}
	e.filter, err = whole.ItemLanguage(false).Parse(parameters.Get("filter"))
	if err != nil {
		return err
	}
	only, err := e.store.ScopeOf(node, whole).Only(ctx, query.Choice{Only: new(parameters.Get("only"))})
	if err != nil {
		return err
	}
	e.run = whole[0].Narrow(only)
	e.analysis = svc.Ask(node).Analyse(e.run)
	e.figures, err = e.analysis.Figures(ctx)
	return err
}

// fileName keeps only the letters and digits of the node's name, which any file system and shell takes.
func (e *export) fileName() string {
	const longest = 50 // characters, of up to 4 bytes each
	words := strings.FieldsFunc(e.node.Name, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) && r != '_' })
	letters := []rune(strings.Join(words, "-"))
	name := string(letters[:min(len(letters), longest)])
	if name == "" {
		name = "node"
	}
	if e.run.Run != nil {
		name += "-run-" + strconv.Itoa(e.run.Number)
		if e.run.Status != model.Completed {
			name += "-partial"
		}
	}
	return name + e.format.suffix
}

func (e *export) parseDocuments(ctx context.Context, parameters url.Values) (err error) {
	e.documents = query.DatasetView{Dataset: e.node.Dataset, Search: input.NormalizeID(parameters.Get("search"))}
	for _, name := range parameters["annotation"] {
		state := record.Annotation(strings.ToUpper(name))
		if !slices.Contains([]record.Annotation{record.Full, record.Partial, record.Draft, record.None}, state) {
			return fault.New(fault.BadInput, "the annotation %.80q is not one of full, partial, draft, none", name)
		}
		e.documents.Annotations = append(e.documents.Annotations, state)
	}
	e.documents.Only, err = e.store.DatasetScope(e.node.Dataset, e.node.Definition.Index).Only(ctx, query.Choice{Only: new(parameters.Get("only"))})
	return err
}
