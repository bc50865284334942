// Package npmcache keeps files of pinned npm packages in the user's cache folder.
// It fetches through the npm client, so the user's registry and proxy settings hold.
package npmcache

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/klauspost/compress/gzip"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// Package names one version of a package and the files that are wanted from it.
type Package struct {
	Name, Version string
	// Integrity is the tarball's digest as npm writes it ("sha512-…").
	// If it is empty, the only check is npm's own, against the registry's digest.
	Integrity string
	// Files are paths inside the package.
	Files []string
	// Purpose names the package for users, as in "fetching <Purpose>".
	Purpose string
}

func (p Package) String() string { return p.Name + "@" + p.Version }

// Fetch returns the folder that holds the package's files, and fetches them if this is their first use.
// Any number of processes may call it at once. It reports on progress, which may be nil.
func (p Package) Fetch(ctx context.Context, progress io.Writer) (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, strings.NewReplacer("@", "", "/", "-").Replace(p.Name)+"-"+p.Version)
	if p.presentIn(dir) {
		return dir, nil
	}
	if progress == nil {
		progress = io.Discard
	}
	err = p.install(ctx, dir, progress)
	switch {
	case err == nil:
		return dir, nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	}
	return "", fault.Wrap(err, fault.Unavailable, "cannot fetch %s (%s): %v", p.Purpose, p, err)
}

// Root returns the cache folder, in which others may keep what they can make again.
func Root() (string, error) {
	if dir := os.Getenv("FIELDSCORE_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fault.New(fault.Unavailable, "there is no cache folder (%v); name one in FIELDSCORE_CACHE", err)
	}
	return filepath.Join(dir, "fieldscore"), nil
}

func (p Package) presentIn(dir string) bool {
	return !slices.ContainsFunc(p.Files, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err != nil
	})
}

// install builds the folder beside its place and renames it, so that nobody sees half of it.
func (p Package) install(ctx context.Context, dir string, progress io.Writer) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	lock := flock.New(dir + ".lock")
	defer lock.Close()
	if free, _ := lock.TryLock(); !free {
		fmt.Fprintf(progress, "Waiting for another process to fetch %s\n", p.Purpose)
		if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
			return err
		}
	}
	if p.presentIn(dir) {
		return nil
	}

	work := dir + ".partial"
	if err := errors.Join(os.RemoveAll(work), os.RemoveAll(dir), os.Mkdir(work, 0o755)); err != nil {
		return err
	}
	defer os.RemoveAll(work)

	fmt.Fprintf(progress, "Fetching %s, once, into %s\n", p.Purpose, dir)
	if p.Integrity == "" {
		fmt.Fprintf(progress, "No digest is pinned for %s: only npm checks it, against the registry's.\n", p)
	}
	tarball, err := p.download(ctx, work, progress)
	if err != nil {
		return err
	}
	defer tarball.Close()
	if err := p.verify(tarball); err != nil {
		return err
	}
	files := filepath.Join(work, "files")
	if err := p.unpack(ctx, tarball, files, progress); err != nil {
		return err
	}
	return os.Rename(files, dir)
}

func (p Package) download(ctx context.Context, work string, progress io.Writer) (*os.File, error) {
	npm, err := exec.LookPath("npm")
	if err != nil {
		return nil, errors.New("npm is not installed; it comes with Node.js")
	}
	// npm's default retries would keep a user without network waiting for over a minute.
	cmd := exec.CommandContext(ctx, npm, "pack", p.String(), "--ignore-scripts", "--loglevel=error",
		"--fetch-retries=1", "--fetch-retry-mintimeout=1000")
	cmd.Dir = work
	cmd.WaitDelay = time.Second
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if err := spinWhile(progress, "downloading", cmd.Run); err != nil {
		firstLine, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
		return nil, fmt.Errorf("`npm pack %s` failed (%s); check the network, and npm's registry and proxy settings", p, firstLine)
	}
	// A scoped name loses its @ and / in the tarball's name, as it does in the folder's.
	return os.Open(filepath.Join(work, strings.TrimSuffix(filepath.Base(work), ".partial")+".tgz"))
}

func (p Package) verify(tarball io.Reader) error {
	if p.Integrity == "" {
		return nil
	}
	hash := sha512.New()
	if _, err := io.Copy(hash, tarball); err != nil {
		return err
	}
	if got := "sha512-" + base64.StdEncoding.EncodeToString(hash.Sum(nil)); got != p.Integrity {
		return fmt.Errorf("the registry sent a package with digest %s, not the pinned %s", got, p.Integrity)
	}
	return nil
}

func (p Package) unpack(ctx context.Context, tarball *os.File, dir string, progress io.Writer) error {
	size, err := tarball.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = tarball.Close() })()
	bar := newBar(progress, size, "unpacking", progressbar.OptionShowBytes(true))
	defer bar.Close()
	unzipped, err := gzip.NewReader(io.TeeReader(io.NewSectionReader(tarball, 0, size), bar))
	if err != nil {
		return err
	}
	archive := tar.NewReader(unzipped)
	for !p.presentIn(dir) {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("the package lacks one of %s", strings.Join(p.Files, ", "))
		} else if err != nil {
			return err
		}
		if name := strings.TrimPrefix(header.Name, "package/"); slices.Contains(p.Files, name) {
			if err := writeFile(filepath.Join(dir, name), archive); err != nil {
				return err
			}
		}
	}
	return nil
}

func writeFile(path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}

// spinWhile turns a spinner until work returns. The library's own timer for that races with closing the bar.
func spinWhile(w io.Writer, description string, work func() error) error {
	spinner := newBar(w, -1, description, progressbar.OptionSetSpinnerChangeInterval(0))
	defer spinner.Close()
	done := make(chan error)
	go func() { done <- work() }()
	for ticks := time.Tick(100 * time.Millisecond); ; {
		select {
		case err := <-done:
			return err
		case <-ticks:
			_ = spinner.Add(1)
		}
	}
}

// newBar draws on terminals only, so that logs hold no control characters.
func newBar(w io.Writer, total int64, description string, option progressbar.Option) *progressbar.ProgressBar {
	if file, ok := w.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		w = io.Discard
	}
	return progressbar.NewOptions64(total, option, progressbar.OptionSetWriter(w), progressbar.OptionSetDescription(description),
		progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(100*time.Millisecond))
}
