package durability_test

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/fieldscore/fieldscore/internal/app"
	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/fault"
)

var (
	kills = flag.Int("kills", 10, "how often TestKill kills the server or its engine")
	seed  = flag.Uint64("seed", 1, "the seed of TestKill's changes and moments")
)

// serveVariable makes the test binary a server on the data folder that it names.
const serveVariable = "DURABILITY_TEST_SERVE"

// dieVariable has a number of SQL statements and of nanoseconds, after which that server kills itself.
const dieVariable = "DURABILITY_TEST_DIE"

func serveUntilKilled(dir string) {
	config := config.Server{Data: dir, Listen: "127.0.0.1:0", Log: os.Stderr, LogLevel: "error"}
	var statements int
	var delay time.Duration
	if _, err := fmt.Sscan(os.Getenv(dieVariable), &statements, &delay); err == nil {
		config.LogLevel = "debug"
		config.Log = afterStatements(statements, func() {
			time.AfterFunc(delay, func() { _ = syscall.Kill(os.Getpid(), syscall.SIGKILL) })
		})
	}
	a, err := app.Start(context.Background(), config)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(a.URL())
	_, _ = io.Copy(io.Discard, os.Stdin) // until the test is gone
	os.Exit(1)
}

// victim is a server in a process of its own.
type victim struct {
	apptest.Server
	dir     string
	process *exec.Cmd
	log     strings.Builder
}

func (v *victim) start(t *testing.T) {
	t.Helper()
	v.process = exec.Command(os.Args[0])
	v.process.Env, v.process.Stderr = append(os.Environ(), serveVariable+"="+v.dir), &v.log
	_, inErr := v.process.StdinPipe()
	out, outErr := v.process.StdoutPipe()
	if err := errors.Join(inErr, outErr, v.process.Start()); err != nil {
		t.Fatal(err)
	}
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatalf("the server did not start: %v", err)
	}
	v.URL = strings.TrimSpace(line)
}

func (v *victim) kill() {
	_ = v.process.Process.Kill()
	_ = v.process.Wait()
}

func (v *victim) killEngine(t *testing.T) {
	t.Helper()
	var pid int
	status, err := os.ReadFile(filepath.Join(v.dir, "fieldscore.db", "status"))
	if err == nil {
		_, err = fmt.Sscanf(string(status), "PID: %d", &pid)
	}
	if err == nil {
		err = syscall.Kill(pid, syscall.SIGKILL)
	}
	if err != nil {
		t.Error(err)
	}
}

// writer makes random changes to one node, one after the other.
type writer struct {
	node   string
	random *rand.Rand
	// acknowledged has the changes that the server has answered with success, and unanswered the one that it may have made.
	acknowledged []change
	unanswered   *change
}

// next returns a change that suits what the node has.
func (w *writer) next(ctx context.Context, api *client.Client) (change, error) {
	var data struct {
		ExtractNode *struct {
			Dataset struct {
				Documents struct{ Items []struct{ ID string } }
			}
			Runs struct {
				Items []struct {
					Number int
					Status string
				}
			}
		}
	}
	err := api.Do(ctx, `query($node: String!) { extractNode(name: $node) { dataset { documents { items { id } } } runs { items { number status } } } }`,
		vars{"node": w.node}, &data)
	random, n := w.random, w.node
	some := func() file { return invoices(random.Uint64(), 1, 40+random.IntN(300)) }
	if data.ExtractNode == nil || len(data.ExtractNode.Dataset.Documents.Items) < 20 {
		return evaluate(n, some(), some()), err
	}
	documents, runs := data.ExtractNode.Dataset.Documents.Items, data.ExtractNode.Runs.Items
	id := documents[random.IntN(len(documents))].ID
	if len(runs) > 3 {
		return mutation(n, deleteRun, runs[random.IntN(len(runs))].Number), nil
	}
	for _, run := range runs {
		if run.Status == "FAILED" { // after which it is as on a server that was never killed
			return mutation(n, resume+`(node: $node, number: %d) { number }`, run.Number), nil
		}
		if from := 1 + random.IntN(30); run.Status == "RUNNING" && from <= 12 {
			return addPredictions(n, run.Number, invoices(9, from*4, from*4+15)), nil
		} else if run.Status == "RUNNING" && from <= 15 {
			return mutation(n, `finishRun(node: $node, number: %d) { number }`, run.Number), nil
		}
	}
	switch choice := random.IntN(20); {
	case choice < 3:
		return evaluate(n, some(), some()), nil
	case choice < 6:
		return evaluate(n, nil, some()), nil
	case choice < 8:
		return mutation(n, `commitDataset(node: $node, annotations: {upload: $file}, overwriteCorrections: true) { added }`).with(some()), nil
	case choice < 10:
		return mutation(n, `correctAnnotation(node: $node, id: %q, path: "total", value: %d) { id }`, id, random.IntN(1000)), nil
	case choice < 12:
		return attach(n, id, noise(byte(random.Int()), 1+random.IntN(3<<20))), nil
	case choice < 14:
		return mutation(n, `tagDocuments(node: $node, ids: [%q], add: ["scan"]) { updated }`, id), nil
	case choice < 16:
		return mutation(n, `deleteDocuments(node: $node, ids: [%q]) { deleted }`, id), nil
	case choice < 17:
		return mutation(n, `setModelConfiguration(node: $node, model: {name: "m%d"}) { name }`, random.IntN(5)), nil
	case choice < 19:
		return mutation(n, startBatches), nil
	}
	return mutation(n, deleteNode), nil
}

const resume = "resumeRun"

// write goes on until a change fails, or stop is set. It tells took how long each change has taken, if it listens.
func (w *writer) write(t *testing.T, server string, stop *atomic.Bool, took chan<- time.Duration) {
	w.acknowledged, w.unanswered = nil, nil
	for !stop.Load() {
		c, err := w.next(t.Context(), client.New(server, ""))
		if err != nil {
			return
		}
		start := time.Now()
		err = c.send(t.Context(), server)
		select {
		case took <- time.Since(start):
		default:
		}
		answer, answered := errors.AsType[client.Error](err)
		switch {
		case err == nil && strings.HasPrefix(c.text, resume):
		case err == nil:
			w.acknowledged = append(w.acknowledged, c)
		case strings.HasPrefix(c.text, resume):
			return
		case !answered || strings.Contains(answer.Message, "whole or not at all"):
			w.unanswered = &c
			return
		case answer.Extensions.Code == fault.Unavailable:
			return
		case answer.Extensions.Code != fault.BadInput: // such as predictions only for deleted documents
			t.Errorf("%s: %s: %v", c.text, answer.Extensions.Code, err)
			return
		}
	}
}

// TestKill compares a server that is killed again and again with a twin that gets only the changes that it acknowledged.
// A change that was refused must leave no trace, and one that got no answer must be there whole or not at all.
func TestKill(t *testing.T) {
	t.Parallel()
	twin, v := apptest.Start(t), &victim{dir: t.TempDir()}
	v.start(t)
	defer func() {
		if v.kill(); t.Failed() {
			t.Logf("the log of the server that was killed:\n%s", &v.log)
		}
	}()
	random := rand.New(rand.NewPCG(*seed, 0))
	writers := []*writer{{node: "a", random: rand.New(rand.NewPCG(*seed, 1))}, {node: "b", random: rand.New(rand.NewPCG(*seed, 2))}}
	var acknowledged, unanswered, landed int
	for round := range *kills {
		if round%5 == 4 {
			killInMigration(t, random)
			continue
		}
		var stop atomic.Bool
		var group sync.WaitGroup
		took := make(chan time.Duration)
		for _, w := range writers {
			group.Go(func() { w.write(t, v.URL, &stop, took) })
		}
		// The moment is counted in changes, so that a slow machine gets as far as a fast one.
		var last time.Duration
		for range 1 + random.IntN(12) {
			select {
			case last = <-took:
			case <-time.After(2 * time.Minute):
				t.Fatal("the server makes no changes")
			}
		}
		time.Sleep(time.Duration(random.Float64() * float64(last)))
		ofServer := random.IntN(2) == 0
		if stop.Store(true); ofServer {
			v.kill()
			group.Wait()
			v.start(t)
		} else {
			v.killEngine(t)
			group.Wait()
			eventually(t, "the engine is back", func() bool {
				return v.Do(t, `mutation { deleteExtractNode(node: "none") }`, nil).Code() == "NOT_FOUND"
			})
		}
		for _, w := range writers {
			apply(t, twin, w.acknowledged...)
			acknowledged += len(w.acknowledged)
			got := stateOf(t, &v.Server, w.node)
			diff := cmp.Diff(stateOf(t, twin, w.node), got)
			if w.unanswered != nil {
				unanswered++
				if diff != "" || finishedOnlyOn(t, &v.Server, twin, w.node) {
					landed++
					apply(t, twin, *w.unanswered)
					diff = cmp.Diff(stateOf(t, twin, w.node), got)
				}
			}
			if diff != "" {
				t.Fatalf("kill %d (of the server: %v), node %s (-twin +killed)\n%.4000s", round+1, ofServer, w.node, diff)
			}
			if ofServer && countRuns(t, &v.Server, w.node, "RUNNING") > 0 {
				t.Fatalf("kill %d left a run of node %s running", round+1, w.node)
			}
		}
	}
	t.Logf("%d kills, %d acknowledged changes, %d without an answer, of which %d were made", *kills, acknowledged, unanswered, landed)

	// What was half written is swept, and no more than that.
	for _, s := range []*apptest.Server{twin, &v.Server} {
		apply(t, s, evaluate("last", invoices(0, 1, 3), invoices(1, 1, 3)))
	}
	compareAll(t, twin)
	compareAll(t, &v.Server)
	want := statesOf(t, twin)
	v.kill()
	last := apptest.Start(t, apptest.WithOwnEngine(), func(c *config.Server) { c.Data = v.dir })
	tidy := connect(t, restoreInto(t, twin).Config().Database).rows()
	swept := connect(t, last.App.Engine().Options())
	eventually(t, fmt.Sprint("only the rows that are needed are left: ", tidy), func() bool { return swept.rows() == tidy })
	wantStates(t, last, want)
}

// finishedOnlyOn detects the one change that may alter no figure: the end of a run that had all its predictions.
func finishedOnlyOn(t *testing.T, s, twin *apptest.Server, node string) bool {
	return countRuns(t, s, node, "COMPLETED") > countRuns(t, twin, node, "COMPLETED")
}

func countRuns(t *testing.T, s *apptest.Server, node, status string) int {
	t.Helper()
	var data struct {
		ExtractNode struct{ Runs struct{ TotalCount int } }
	}
	s.Query(t, `query($node: String!) { extractNode(name: $node) { runs(status: [`+status+`]) { totalCount } } }`, vars{"node": node}, &data)
	return data.ExtractNode.Runs.TotalCount
}

// compareAll has every rescoring made, since a kill can come between a run and those that follow it.
func compareAll(t *testing.T, s *apptest.Server) {
	t.Helper()
	var data struct {
		ExtractNodes struct {
			Items []struct {
				Name string
				Runs struct{ Items []struct{ Number int } }
			}
		}
	}
	s.Query(t, `{ extractNodes { items { name runs(status: [COMPLETED]) { items { number } } } } }`, nil, &data)
	for _, node := range data.ExtractNodes.Items {
		for _, run := range node.Runs.Items {
			s.Query(t, `query($node: String!, $run: Int) { extractNode(name: $node) { runs(status: [COMPLETED]) { items { comparison(baseline: $run) { notes } } } } }`,
				vars{"node": node.Name, "run": run.Number}, nil)
		}
	}
}
