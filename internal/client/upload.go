package client

import (
	"archive/zip"
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"

	"github.com/fieldscore/fieldscore/internal/input"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// File is something to upload: a file, a folder or standard input.
type File struct {
	// Name is what the server calls it in messages.
	Name string
	// Size is -1 where it is not known ahead.
	Size int64

	file   *os.File
	folder bool
}

// Open prepares a path for upload, so that a wrong one is found before any work starts.
func Open(name string) (*File, error) {
	if name == Stdin {
		return &File{Name: "standard input", Size: -1, file: os.Stdin}, nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, unreadable(name, err)
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(unreadable(name, err), file.Close())
	}
	f := &File{Name: filepath.Clean(name), Size: -1, file: file, folder: info.IsDir()}
	if info.Mode().IsRegular() && info.Size() > 0 {
		f.Size = info.Size()
	}
	return f, nil
}

// Close releases the file.
func (f *File) Close() error { return f.file.Close() }

// Sent returns how much of a file of known size has been uploaded, else 0. Asking the file's offset instead of
// counting reads lets the kernel copy the file straight to the socket.
func (f *File) Sent() int64 {
	if f.Size < 0 {
		return 0
	}
	offset, err := f.file.Seek(0, io.SeekCurrent)
	if err != nil {
		return f.Size // closed by the upload at its end
	}
	return offset
}

// Upload streams a file to the server and returns the id by which one mutation can commit it.
func (c *Client) Upload(ctx context.Context, f *File) (string, error) {
	var body io.Reader = f.file
	readErr := make(chan error, 1)
	if f.Size < 0 {
		body = Interruptible(ctx, func(w io.Writer) error {
			err := f.writeTo(w)
			if err != nil && !errors.Is(err, io.ErrClosedPipe) {
				readErr <- err
			}
			return err
		})
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url+"/uploads?name="+url.QueryEscape(f.Name), body)
	if err != nil {
		return "", err
	}
	request.ContentLength = f.Size
	request.Header.Set("Content-Type", "application/octet-stream")
	// A refusal for size or rights then arrives before the body is sent, not as a broken connection.
	request.Header.Set("Expect", "100-continue")
	id, err := c.uploadID(request)
	if err != nil {
		select {
		case err = <-readErr:
		default:
		}
	}
	return id, err
}

func (c *Client) uploadID(request *http.Request) (string, error) {
	answer, err := c.roundTrip(request)
	if err != nil {
		return "", err
	}
	defer answer.Body.Close()
	if answer.StatusCode/100 != 2 || mediaType(answer) != "application/json" {
		return "", c.refusal(answer)
	}
	var upload struct{ ID string }
	err = json.NewDecoder(answer.Body).Decode(&upload)
	return upload.ID, err
}

// Interruptible returns a reader of what write writes. It ends with ctx even while write is blocked, as on standard input.
func Interruptible(ctx context.Context, write func(io.Writer) error) io.ReadCloser {
	r, w := io.Pipe()
	go func() {
		defer context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })()
		w.CloseWithError(write(w))
	}()
	return r
}

func (f *File) writeTo(w io.Writer) error {
	if !f.folder {
		_, err := io.Copy(w, f.file)
		return err
	}
	names, err := input.Files(f.Name)
	if failure, is := errors.AsType[*fs.PathError](err); is {
		return unreadable(failure.Path, err)
	}
	buffered := bufio.NewWriterSize(w, 256<<10)
	folder := folderZip{root: f.Name, archive: zip.NewWriter(buffered), buffer: make([]byte, 64<<10)}
	for _, name := range names {
		if err := folder.add(name); err != nil {
			return err
		}
	}
	if err := folder.archive.Close(); err != nil {
		return err
	}
	return buffered.Flush()
}

// folderZip writes a folder as a zip without compression, which would cost more time than it saves.
type folderZip struct {
	root    string
	archive *zip.Writer
	buffer  []byte
}

func (z folderZip) add(name string) error {
	file, err := os.Open(filepath.Join(z.root, name))
	if err != nil {
		return unreadable(filepath.Join(z.root, name), err)
	}
	defer file.Close()
	member, err := z.archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
	if err == nil {
		// Hiding the file's WriteTo makes the copy use the shared buffer.
		_, err = io.CopyBuffer(member, struct{ io.Reader }{file}, z.buffer)
	}
	return err
}

func unreadable(name string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("cannot read %s: %w", name, err)
}
