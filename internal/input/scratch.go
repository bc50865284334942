package input

import (
	"errors"
	"os"
	"slices"
	"syscall"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// scratch is a temporary file that is only appended to, and can be read at any time. Reads may run
// concurrently with each other, not with writes.
type scratch struct {
	file    *os.File
	written int64
	pending []byte
}

// extent is a part of a scratch file.
type extent struct {
	offset int64
	size   uint32
}

// tempError is a failure of our own temporary files, which is no problem of the input.
type tempError struct{ error }

func (e tempError) Unwrap() error { return e.error }

func tempFailure(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, syscall.ENOSPC):
		err = fault.Wrap(err, fault.StorageFull, "the disk that holds temporary files is full")
	}
	return tempError{err}
}

func newScratch(dir string) (*scratch, error) {
	file, err := os.CreateTemp(dir, "fieldscore-input-*")
	if err != nil {
		return nil, tempFailure(err)
	}
	// Where the system allows it, the name goes now, so that a killed process leaves nothing behind.
	_ = os.Remove(file.Name())
	return &scratch{file: file}, nil
}

func (s *scratch) size() int64 { return s.written + int64(len(s.pending)) }

// Write appends data. One write is never split between the file and the buffer.
func (s *scratch) Write(data []byte) (int, error) {
	const buffered = 256 << 10
	if s.pending = append(s.pending, data...); len(s.pending) < buffered {
		return len(data), nil
	}
	return len(data), s.flush()
}

func (s *scratch) flush() error {
	if _, err := s.file.WriteAt(s.pending, s.written); err != nil {
		return tempFailure(err)
	}
	s.written, s.pending = s.size(), s.pending[:0]
	return nil
}

func (s *scratch) add(data []byte) (extent, error) {
	at := extent{s.size(), uint32(len(data))}
	_, err := s.Write(data)
	return at, err
}

// read appends an extent to dst.
func (s *scratch) read(dst []byte, at extent) ([]byte, error) {
	start, size := len(dst), int(at.size)
	dst = slices.Grow(dst, size)[:start+size]
	onDisk := int(min(max(s.written-at.offset, 0), int64(size)))
	if onDisk < size {
		copy(dst[start+onDisk:], s.pending[at.offset+int64(onDisk)-s.written:])
	}
	_, err := s.file.ReadAt(dst[start:start+onDisk], at.offset)
	return dst, tempFailure(err)
}

func (s *scratch) Close() error {
	err := s.file.Close()
	_ = os.Remove(s.file.Name())
	return err
}
