package main

import (
	"os"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
)

// userWith returns a user of a server, who has these files.
func userWith(t *testing.T, server *apptest.Server, files map[string]string) *user {
	t.Helper()
	u := newUser(t, "FIELDSCORE_SERVER="+server.URL)
	u.writeAll(files)
	return u
}

func (u *user) writeAll(files map[string]string) {
	u.t.Helper()
	for name, content := range files {
		u.write(name, content)
	}
}

// TestFilesAsPeopleWriteThem scores each case of testdata/files.json. Its counts are the correct, incorrect, missed
// and extra values. An incomplete input must be refused, or be a failed extraction.
func TestFilesAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("testdata/files.json")
	if err != nil {
		t.Fatal(err)
	}
	type fileCase struct {
		Name, Why  string
		Args       []string
		Files      map[string]string
		Counts     [4]int
		Incomplete bool
	}
	server := apptest.Start(t)
	for _, c := range decode[[]fileCase](t, string(text)) {
		t.Run(c.Name, func(t *testing.T) {
			p := userWith(t, server, c.Files).start(append([]string{"eval", "--format", "json"}, c.Args...)...)
			if c.Incomplete {
				_ = p.Wait() // it may succeed or not
				failed := p.ProcessState.Success() && strings.Contains(p.out.String(), "FAILED_EXTRACTION")
				refused := p.ProcessState.ExitCode() == 1 && strings.Contains(p.errOut.String(), "incomplete")
				if !failed && !refused {
					t.Errorf("%s\n%s%s", c.Why, &p.out, &p.errOut)
				}
				return
			}
			want := outcomes{c.Counts[0], c.Counts[1], c.Counts[2], c.Counts[3]}
			if got := decode[exported](t, p.exits(0)).Run.Metrics; got != want {
				t.Errorf("%s\ngot %+v, want %+v", c.Why, got, want)
			}
		})
	}
}
