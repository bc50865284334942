package extractor

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Job is the definition that a run extracts by.
type Job struct {
	Taxonomy *taxonomy.Index
	// Model overrides the extractor's own.
	Model    string
	Settings map[string]any
	// Resumed says that an earlier part of this run got answers, so the definition is known to be acceptable.
	Resumed bool
}

// protocol is one kind of endpoint, set up for one job.
type protocol interface {
	// request returns the body to post, or why the document cannot be sent.
	request(doc *record.Record, file *sourceFile) ([]byte, error)
	// answer reads a successful response. An answer that the model got wrong is a record with Error set;
	// an error means that the response is not of this protocol at all.
	answer(doc *record.Record, body string) (*record.Record, error)
}

// Check returns the error with which Run would refuse the job before any call.
func (e *Extractor) Check(job Job) error {
	_, err := e.prepare(job)
	return err
}

func (e *Extractor) prepare(job Job) (protocol, error) {
	if e.config.KeyEnv != "" && e.key == "" {
		// The variable is not named: an operator may have put the key itself there.
		return nil, fault.New(fault.Unavailable,
			"extractor %q has no key: the variable that its keyEnv names is not set in the server's environment", e.Name())
	}
	job.Model = cmp.Or(job.Model, e.config.Model)
	if e.config.Kind == KindOpenAI {
		return newChat(e, job)
	}
	return newPlain(job)
}

// Run extracts each document and emits its prediction, or a failed extraction with Error set, one at a time and in
// any order. A document's Source must stay usable until Run returns. An error means that the run cannot go on;
// the documents that were not emitted are then still to do.
func (e *Extractor) Run(ctx context.Context, job Job, documents iter.Seq2[*record.Record, error], emit func(*record.Record) error) error {
	protocol, err := e.prepare(job)
	if err != nil {
		return err
	}
	results := &triage{extractor: e, emit: emit, resumed: job.Resumed}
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
			own := &record.Record{ID: doc.ID, Text: doc.Text, URI: doc.URI, Source: doc.Source}
			group.Go(func() error {
				defer func() { <-e.slots }()
				prediction, err := e.extract(ctx, protocol, own)
				return results.add(own.ID, prediction, err)
			})
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return err
	}
	return results.finish()
}

// triage tells a document that keeps failing from an endpoint that does. A failure that could be either is held back
// until the endpoint answers another document. So an outage is not scored as the model's errors, and a resumed run
// tries those documents again.
type triage struct {
	extractor *Extractor
	emit      func(*record.Record) error
	resumed   bool

	mu       sync.Mutex
	answered bool
	held     []*record.Record
	last     *failure
	err      error
}

// failuresPastFirstWave is how many documents must fail in a row, beyond those that were in flight together.
const failuresPastFirstWave = 5

func (t *triage) add(id string, prediction *record.Record, err error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil {
		t.answered = true
		// An answer is paid for, so it is kept even if the run has just failed.
		if err := t.emit(prediction); err != nil {
			return err
		}
		if t.err != nil {
			return t.err
		}
		return t.release()
	}
	if t.err == nil {
		t.err = t.fail(id, err)
	}
	return t.err
}

func (t *triage) fail(id string, err error) error {
	f, ok := asFailure(err)
	if !ok {
		return err
	}
	failed := &record.Record{ID: id, Error: f.cause}
	switch {
	case f.blame == onEndpoint:
		return fault.New(fault.Unavailable, "extractor %q: %s", t.extractor.Name(), f.cause)
	// Without the second case, a long stretch of invalid documents would stop the run at each resumption.
	case f.blame == onDocument, f.blame == onRequest && t.resumed && !t.answered:
		return t.emit(failed)
	}
	t.held, t.last = append(t.held, failed), f
	if len(t.held) >= t.extractor.Concurrency()+failuresPastFirstWave {
		return t.outage()
	}
	return nil
}

func (t *triage) release() error {
	held := t.held
	t.held = nil
	for _, failed := range held {
		if err := t.emit(failed); err != nil {
			return err
		}
	}
	return nil
}

func (t *triage) finish() error {
	// What is left of a resumed run may be just the documents that always fail.
	if len(t.held) > 0 && !t.answered && (!t.resumed || t.last.closed) {
		return t.outage()
	}
	return t.release()
}

func (t *triage) outage() error {
	what, advice := "gave no answer", ""
	if len(t.held) > 1 {
		what = fmt.Sprintf("failed on %d documents in a row", len(t.held))
	}
	if t.last.blame == onRequest && t.answered {
		advice = " (mend the cause before resuming: documents that are turned down again then count as failed extractions)"
	}
	return fault.New(fault.Unavailable, "extractor %q %s: %s%s", t.extractor.Name(), what, t.last.cause, advice)
}
