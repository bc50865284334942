package evaluation

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/model"
)

// uploadLife is how long an upload waits for its mutation.
const uploadLife = time.Hour

type upload struct {
	id, name, path string
	size           int64
	expiry         atomic.Pointer[time.Timer]
	// holders counts those who must discard it before its file goes.
	holders atomic.Int32
}

// uploads holds the files that wait for a mutation, and the progress of those that one is reading.
type uploads struct {
	waiting  sync.Map // id to *upload
	progress sync.Map // id to *meter
}

func (s *Service) newUpload(name string) (*upload, error) {
	if s.Store.ReadOnly() {
		return nil, fault.New(fault.Forbidden, "this server is read-only; send files to the server that writes")
	}
	id := rand.Text()
	return &upload{id: id, name: cmp.Or(strings.ToValidUTF8(name, "?"), "-"), path: filepath.Join(s.tempDir, id)}, nil
}

func (s *Service) keepUpload(u *upload) string {
	u.holders.Add(1)
	u.expiry.Store(time.AfterFunc(uploadLife, func() { s.DiscardUpload(&u.id) }))
	s.uploads.waiting.Store(u.id, u)
	return u.id
}

// SaveUpload keeps a file until a mutation takes it by the returned id.
func (s *Service) SaveUpload(_ context.Context, name string, body io.Reader) (id string, err error) {
	u, err := s.newUpload(name)
	if err != nil {
		return "", err
	}
	file, err := os.OpenFile(u.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", diskFault(err)
	}
	// Hiding the file's ReadFrom makes the copy use the larger buffer.
	u.size, err = io.CopyBuffer(struct{ io.Writer }{file}, io.LimitReader(body, s.limits.MaxUploadBytes+1), make([]byte, 256<<10))
	err = errors.Join(err, file.Close())
	if err == nil && u.size > s.limits.MaxUploadBytes {
		err = fault.New(fault.LimitExceeded, "%s is larger than the limit of %s for an upload; `maxUploadSize` raises it",
			u.name, humanize.IBytes(uint64(s.limits.MaxUploadBytes)))
	}
	if err != nil {
		_ = os.Remove(u.path)
		return "", diskFault(err)
	}
	return s.keepUpload(u), nil
}

// LinkUpload is SaveUpload for a file or folder that is read where it lies. The caller has put a symbolic link to it
// among the server's temporary files, which only the owner of the data folder can do. Its time of modification shows
// that the link leads both of them to the same file.
func (s *Service) LinkUpload(name, link string, modified time.Time) (id string, err error) {
	u, err := s.newUpload(name)
	if err != nil {
		return "", err
	}
	refusal := fault.New(fault.NotFound, "the server cannot read that link; upload the file")
	link = filepath.Join(s.linkDir, filepath.Base(link))
	if _, err := os.Readlink(link); err != nil || s.linkDir == "" {
		return "", refusal
	}
	info, err := os.Stat(link)
	if err != nil || !info.ModTime().Equal(modified) || info.Size() > s.limits.MaxUploadBytes || !info.IsDir() && !info.Mode().IsRegular() {
		return "", refusal
	}
	file, err := os.Open(link)
	if err != nil || file.Close() != nil || os.Rename(link, u.path) != nil {
		return "", refusal
	}
	u.size = info.Size()
	return s.keepUpload(u), nil
}

// diskFault gives a full disk its code.
func diskFault(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fault.Wrap(err, fault.StorageFull, "the server's disk is full; nothing was changed. Free some space and try again")
	}
	return err
}

// DiscardUpload removes an upload that is still waiting. A nil id does nothing.
func (s *Service) DiscardUpload(id *string) {
	if id == nil {
		return
	}
	if u, err := s.uploads.take(*id); err == nil {
		s.uploads.discard(u)
	}
}

func (us *uploads) take(id string) (*upload, error) {
	u, found := us.waiting.LoadAndDelete(id)
	if !found {
		return nil, fault.New(fault.NotFound, "there is no upload %.100q; an upload serves one mutation, within an hour", id)
	}
	return u.(*upload), nil
}

// hold returns a waiting upload, or nil. Its file stays until the caller too has discarded it.
func (us *uploads) hold(id string) *upload {
	u, found := us.waiting.Load(id)
	if !found {
		return nil
	}
	u.(*upload).holders.Add(1)
	return u.(*upload)
}

func (*uploads) discard(u *upload) {
	if u.holders.Add(-1) == 0 {
		u.expiry.Load().Stop()
		_ = os.Remove(u.path) // Close removes the folder in any case
	}
}

// meter is the progress of one mutation or run.
type meter struct {
	stage       atomic.Pointer[string]
	done, total atomic.Int64
}

func (m *meter) begin(stage string, done, total int64) {
	m.stage.Store(&stage)
	m.done.Store(done)
	m.total.Store(total)
}

func (m *meter) read() *model.Progress {
	stage := m.stage.Load()
	if stage == nil {
		return nil
	}
	return &model.Progress{Stage: *stage, Done: m.done.Load(), Total: m.total.Load()}
}

// track returns a meter that UploadProgress shows under an upload's id until the edit ends.
func (s *Service) track(d *nodeEdit, id *string) *meter {
	m := &meter{}
	if id != nil {
		s.uploads.progress.Store(*id, m)
		d.afterwards(func(error) { s.uploads.progress.Delete(*id) })
	}
	return m
}

// UploadProgress returns how far the mutation that reads an upload has come, or nil.
func (s *Service) UploadProgress(id string) *model.Progress {
	if m, found := s.uploads.progress.Load(id); found {
		return m.(*meter).read()
	}
	return nil
}
