package server_test

import (
	"crypto/rand"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fieldscore/fieldscore/graph"
	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/server"
)

const deleteNode = `mutation { deleteExtractNode(node: "n") }`

// startPost begins a request whose body the test writes. It returns once the server reads the body, or has answered.
func startPost(t *testing.T, s *apptest.Server, path string, start []byte) (io.WriteCloser, <-chan string) {
	t.Helper()
	body, sender := io.Pipe()
	t.Cleanup(func() { _ = sender.Close() })
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+path, body)
	request.Header.Set("Expect", "100-continue")
	answer := answerTo(&http.Client{Transport: &http.Transport{ExpectContinueTimeout: time.Minute}}, request)
	_, _ = sender.Write(start)
	return sender, answer
}

func TestStalledBodiesBlockNoWrites(t *testing.T) {
	s := apptest.Start(t)
	seed(t, s)
	backup := s.Get(t, "/backup")
	if _, answer := startPost(t, s, "/restore", backup[:1]); !strings.Contains(<-answer, "already has 1 node") {
		t.Error("a store that is not empty must refuse without waiting for the backup")
	}
	s.Query(t, deleteNode, nil, nil)

	startPost(t, s, "/uploads?name=a.jsonl", []byte("{"))
	half := len(backup) / 2
	slow, slowAnswer := startPost(t, s, "/restore", backup[:half])
	late, lateAnswer := startPost(t, s, "/restore", backup[:half])
	seed(t, s)
	s.Query(t, deleteNode, nil, nil)

	_, _ = slow.Write(backup[half:])
	_ = slow.Close()
	if got := <-slowAnswer; got != `{"nodes":1,"runs":1}`+"\n" {
		t.Errorf("the slow restore answered %s", got)
	}
	_, _ = late.Write(backup[half:])
	_ = late.Close()
	if got := <-lateAnswer; !strings.Contains(got, "already has 1 node") {
		t.Errorf("the restore that came second answered %s", got)
	}
}

// startDownload returns once a download has begun, and reads none of it.
func startDownload(t *testing.T, url string) io.Closer {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = response.Body.Close() })
	return response.Body
}

func TestRestoreBehindAStalledDownloadBlocksNoWrites(t *testing.T) {
	s := apptest.Start(t)
	seed(t, s)
	backup := s.Get(t, "/backup")
	large := make([]byte, 16<<20)
	_, _ = rand.Read(large)
	download := startDownload(t, s.URL+withSource(t, s, "d.pdf", string(large)))
	s.Query(t, deleteNode, nil, nil)

	sender, answer := startPost(t, s, "/restore", backup)
	_ = sender.Close()
	for range 10 {
		s.Query(t, `mutation { createExtractNode(name: "n") { name } deleteExtractNode(node: "n") }`, nil, nil)
	}
	_ = download.Close()
	if got := <-answer; !strings.Contains(got, `"nodes":1`) {
		t.Errorf("the restore answered %s", got)
	}
}

// serveEndlessExports returns the URL of an export that never ends, and the number of requests that hold the store.
func serveEndlessExports(t *testing.T, stallTime time.Duration) (string, *atomic.Int64) {
	t.Helper()
	s, err := server.Listen(server.Config{Listen: "127.0.0.1:0", Limits: server.Limits{StallTime: stallTime}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close(0) })
	holds := &atomic.Int64{}
	s.Serve(server.Backend{
		Schema: graph.NewSchema(nil),
		Hold: func() func() {
			holds.Add(1)
			return func() { holds.Add(-1) }
		},
		Exports: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.Copy(w, &endless{}) }),
	})
	return s.URL() + "/exports", holds
}

func TestStalledDownloadIsCutOff(t *testing.T) {
	url, holds := serveEndlessExports(t, 200*time.Millisecond)
	startDownload(t, url)
	eventually(t, "the download let go of the store", func() bool { return holds.Load() == 0 })
}

func TestStalledDownloadsGiveWay(t *testing.T) {
	url, holds := serveEndlessExports(t, 30*time.Second)
	for range 12 {
		startDownload(t, url)
		if n := holds.Load(); n > 8 {
			t.Fatalf("%d downloads run at once", n)
		}
	}
}
