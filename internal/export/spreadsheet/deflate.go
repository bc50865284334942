package spreadsheet

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/flate"
)

// deflater compresses pieces of a stream side by side. Each ends on a whole byte, so that they can simply be joined.
type deflater struct {
	out     io.Writer
	filling *piece
	pending []*piece
}

type piece struct {
	plain      []byte
	compressed bytes.Buffer
	compressor *flate.Writer
	done       chan error
}

const (
	pieceBytes    = 1 << 20
	piecesAtOnce  = 4
	deflateEffort = 2
)

func (d *deflater) Write(b []byte) (int, error) {
	if d.filling == nil {
		compressor, err := flate.NewWriter(nil, deflateEffort)
		if err != nil {
			return 0, err
		}
		d.filling = &piece{compressor: compressor, done: make(chan error, 1)}
	}
	d.filling.plain = append(d.filling.plain, b...)
	if len(d.filling.plain) < pieceBytes {
		return len(b), nil
	}
	d.start((*flate.Writer).Flush)
	if len(d.pending) < piecesAtOnce {
		return len(b), nil
	}
	d.filling = d.pending[0]
	return len(b), d.writeOldest()
}

// start compresses the piece that was being filled.
func (d *deflater) start(end func(*flate.Writer) error) {
	p := d.filling
	d.filling = nil
	d.pending = append(d.pending, p)
	go func() {
		p.compressor.Reset(&p.compressed)
		_, err := p.compressor.Write(p.plain)
		if err == nil {
			err = end(p.compressor)
		}
		p.done <- err
	}()
}

// writeOldest leaves that piece empty.
func (d *deflater) writeOldest() error {
	p := d.pending[0]
	d.pending = d.pending[1:]
	err := <-p.done
	if err == nil {
		_, err = p.compressed.WriteTo(d.out)
	}
	p.plain = p.plain[:0]
	return err
}

func (d *deflater) Close() error {
	_, err := d.Write(nil) // so that there is a last piece
	if err == nil {
		d.start((*flate.Writer).Close)
	}
	for len(d.pending) > 0 && err == nil {
		err = d.writeOldest()
	}
	return err
}
