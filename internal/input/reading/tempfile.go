package reading

import (
	"errors"
	"os"
	"slices"
	"syscall"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// TempFile is only appended to, and can be read at any time. Reads may run concurrently with each other, not
// with writes.
type TempFile struct {
	file    *os.File
	written int64
	pending []byte
}

// Extent is a part of a TempFile.
type Extent struct {
	Offset int64
	Size   uint32
}

// TempError is a failure of our own temporary files, which is no problem of the input.
type TempError struct{ error }

func (e TempError) Unwrap() error { return e.error }

// TempFailure marks an error, which may be nil, as a TempError.
func TempFailure(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, syscall.ENOSPC):
		err = fault.Wrap(err, fault.StorageFull, "the disk that holds temporary files is full")
	}
	return TempError{err}
}

// NewTempFile makes one in dir, or in the system's folder for temporary files if that is "".
func NewTempFile(dir string) (*TempFile, error) {
	file, err := os.CreateTemp(dir, "fieldscore-input-*")
	if err != nil {
		return nil, TempFailure(err)
	}
	// Where the system allows it, the name goes now, so that a killed process leaves nothing behind.
	_ = os.Remove(file.Name())
	return &TempFile{file: file}, nil
}

// Size returns how much was written.
func (t *TempFile) Size() int64 { return t.written + int64(len(t.pending)) }

// Write appends data. One write is never split between the file and the buffer.
func (t *TempFile) Write(data []byte) (int, error) {
	const buffered = 256 << 10
	t.pending = append(t.pending, data...)
	if len(t.pending) < buffered {
		return len(data), nil
	}
	return len(data), t.Flush()
}

// Flush writes what is buffered.
func (t *TempFile) Flush() error {
	if _, err := t.file.WriteAt(t.pending, t.written); err != nil {
		return TempFailure(err)
	}
	t.written = t.Size()
	t.pending = t.pending[:0]
	return nil
}

// Add is Write that says where the data went.
func (t *TempFile) Add(data []byte) (Extent, error) {
	at := Extent{t.Size(), uint32(len(data))}
	_, err := t.Write(data)
	return at, err
}

// Read appends an extent to dst.
func (t *TempFile) Read(dst []byte, at Extent) ([]byte, error) {
	start := len(dst)
	size := int(at.Size)
	dst = slices.Grow(dst, size)[:start+size]
	onDisk := int(min(max(t.written-at.Offset, 0), int64(size)))
	if onDisk < size {
		copy(dst[start+onDisk:], t.pending[at.Offset+int64(onDisk)-t.written:])
	}
	_, err := t.file.ReadAt(dst[start:start+onDisk], at.Offset)
	return dst, TempFailure(err)
}

// ReadAt reads what was flushed.
func (t *TempFile) ReadAt(p []byte, offset int64) (int, error) { return t.file.ReadAt(p, offset) }

// Close removes the file.
func (t *TempFile) Close() error {
	err := t.file.Close()
	_ = os.Remove(t.file.Name())
	return err
}
