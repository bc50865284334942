package client

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
)

// Link is Upload without the copy, for a server on this machine that keeps its uploads in the folder dir. It reports
// false if the server cannot read the file where it lies, as when it is a pipe or the server has rights of its own.
func (c *Client) Link(ctx context.Context, f *File, dir string) (id string, linked bool) {
	info, err := f.file.Stat()
	if err != nil || dir == "" || f.Size < 0 && !f.folder {
		return "", false
	}
	// Names such as /dev/stdin would mean something else to the server.
	target, err := filepath.EvalSymlinks(f.Name)
	if err == nil {
		target, err = filepath.Abs(target)
	}
	link := filepath.Join(dir, rand.Text())
	if err != nil || os.Symlink(target, link) != nil {
		return "", false
	}
	defer os.Remove(link)
	query := url.Values{"name": {f.Name}, "link": {filepath.Base(link)}, "modified": {strconv.FormatInt(info.ModTime().UnixNano(), 10)}}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url+"/uploads/links?"+query.Encode(), nil)
	if err == nil {
		id, err = c.uploadID(request)
	}
	return id, err == nil
}
