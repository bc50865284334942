package extractor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Job is what all documents of a run are extracted with.
type Job struct {
	// Model overrides the extractor's own.
	Model    string
	Settings map[string]any
	// Prompt is the template of the system message, or empty for DefaultPrompt.
	Prompt string
	// PDF is the form in which an earlier part of the run sent PDFs, and so the form for the rest.
	PDF PDFForm
	// SentPDF, if set, is called with the form before the answer for a PDF is emitted, from any goroutine.
	SentPDF func(PDFForm)
}

// Document is all that an extractor sees of one, and so has no annotations.
type Document struct {
	ID, Text, URI string
	Source        *record.Source
	// Taxonomy has the fields to ask for. Documents that share an index share its prompt and schema.
	Taxonomy *taxonomy.Index
}

// protocol is one kind of endpoint, set up for one job. It is safe for concurrent use.
type protocol interface {
	// check says why the endpoint cannot be asked for a taxonomy's fields.
	check(*taxonomy.Index) error
	// request returns the body to post.
	request(ctx context.Context, doc Document, file *sourceFile) ([]byte, error)
	// answer reads a response with a status of success. What the model got wrong is a record with Error set.
	answer(doc Document, response *response) (*record.Record, *failure)
}

// Check returns the error with which Run would refuse the job, or documents of these taxonomies, without a call.
func (e *Extractor) Check(job Job, taxonomies ...*taxonomy.Index) error {
	protocol, err := e.prepare(job)
	if err != nil {
		return err
	}
	for _, ix := range taxonomies {
		if err := protocol.check(ix); err != nil {
			return err
		}
	}
	return nil
}

func (e *Extractor) prepare(job Job) (protocol, error) {
	if e.config.KeyEnv != "" && e.key == "" {
		// The variable is not named: an operator may have put the key itself there.
		return nil, fault.New(fault.Unavailable,
			"extractor %q has no key: the variable that its `keyEnv` names is not set in the server's environment", e.Name())
	}
	return e.protocolFor(job)
}

func (e *Extractor) protocolFor(job Job) (protocol, error) {
	job.Model = cmp.Or(job.Model, e.config.Model)
	if e.config.Kind == KindOpenAI {
		return newChat(e, job)
	}
	return newPlain(e, job), nil
}

// perTaxonomy makes something once for each taxonomy.
type perTaxonomy[T any] struct {
	build func(*taxonomy.Index) (T, error)
	built sync.Map
}

func (p *perTaxonomy[T]) get(ix *taxonomy.Index) (T, error) {
	once, _ := p.built.LoadOrStore(ix, sync.OnceValues(func() (T, error) { return p.build(ix) }))
	return once.(func() (T, error))()
}

func (p *perTaxonomy[T]) check(ix *taxonomy.Index) error {
	_, err := p.get(ix)
	return err
}

// Run extracts each document and emits its prediction, or a failed extraction with Error set, one at a time and in
// any order. A document's Source must stay usable until Run returns. A document that the model never answered is not
// emitted, and Run then returns an error that says why.
func (e *Extractor) Run(ctx context.Context, job Job, documents iter.Seq2[Document, error], emit func(*record.Record) error) error {
	protocol, err := e.prepare(job)
	if err != nil {
		return err
	}
	results := &tally{extractor: e, emit: emit}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		for doc, err := range documents {
			if err != nil {
				return err
			}
			select {
			case e.slots <- struct{}{}:
			case <-ctx.Done():
				return ctx.Err()
			}
			group.Go(func() error {
				defer func() { <-e.slots }()
				prediction, err := e.extract(ctx, protocol, doc)
				return results.add(doc.ID, prediction, err)
			})
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return err
	}
	return results.finish()
}

const (
	// failuresPastFirstWave is how many documents must fail in a row, beyond those that were in flight together,
	// for the run to give up on the rest.
	failuresPastFirstWave = 5
	// mostExamples is how many unanswered documents a run's error names.
	mostExamples = 3
)

// tally passes on the answers of a run, and counts the documents that got none.
type tally struct {
	extractor *Extractor
	emit      func(*record.Record) error

	mu         sync.Mutex
	unanswered int
	inARow     int
	examples   []string
}

func (t *tally) add(id string, prediction *record.Record, err error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil {
		t.inARow = 0
		return t.emit(prediction)
	}
	f, ok := errors.AsType[*failure](err)
	if !ok {
		return err
	}
	name := t.extractor.Name()
	if f.kind == fatal || f.kind == unreachable {
		return fault.New(fault.Unavailable, "extractor %q: %s", name, f.cause)
	}
	t.unanswered++
	if len(t.examples) < mostExamples {
		t.examples = append(t.examples, fmt.Sprintf("\nDocument %.200q: %s", id, f.cause))
	}
	if f.kind != unsendable {
		t.inARow++
	}
	if t.inARow >= t.extractor.Concurrency()+failuresPastFirstWave {
		return fault.New(fault.Unavailable, "extractor %q failed on %d documents in a row: %s", name, t.inARow, f.cause)
	}
	return nil
}

func (t *tally) finish() error {
	if t.unanswered == 0 {
		return nil
	}
	return fault.New(fault.Unavailable, "extractor %q left %s unanswered and unscored. Resume the run to try again, or finish it to count the values as missed.%s",
		t.extractor.Name(), format.Plural(t.unanswered, "document"), strings.Join(t.examples, ""))
}
