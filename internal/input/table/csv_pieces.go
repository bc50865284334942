package table

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"sync"

	"github.com/fieldscore/fieldscore/internal/input/reading"
)

// pieceSize is about how much of a file one goroutine parses at a time. Tests lower it.
var pieceSize = 128 << 10

// csvPieces reads the lines of CSV in order, while the pieces that follow are parsed on other cores.
type csvPieces struct {
	text io.Reader
	// left is what was read past the last piece.
	left []byte
	open func(io.Reader) *csvFile
	// ahead starts with the piece that is being read.
	ahead []*piece
	lines int // before the text that is left
	// rest reads what is left once no more pieces can be cut: the end of the file, or a very long line and all after it.
	rest *csvFile
}

type piece struct {
	parsed sync.WaitGroup
	file   *csvFile
	text   []byte
	lines  []parsedLine
	taken  int
}

type parsedLine struct {
	line
	err error
}

// next is a lineReader.
func (c *csvPieces) next() (line, error) {
	const mostAhead = 8
	for len(c.ahead) == 0 || c.ahead[0].taken == len(c.ahead[0].lines) {
		spare := &piece{}
		if len(c.ahead) > 0 {
			spare = c.ahead[0]
			c.ahead = c.ahead[1:]
		}
		for c.rest == nil && len(c.ahead) < min(2*runtime.GOMAXPROCS(0), mostAhead) {
			c.cut(spare)
			spare = &piece{}
		}
		if len(c.ahead) == 0 {
			return c.rest.next()
		}
		c.ahead[0].parsed.Wait()
	}
	p := c.ahead[0]
	p.taken++
	return p.lines[p.taken-1].line, p.lines[p.taken-1].err
}

// cut fills a piece and starts to parse it, or else sets rest.
func (c *csvPieces) cut(p *piece) {
	read := bytes.NewBuffer(append(p.text[:0], c.left...))
	_, err := io.CopyN(read, c.text, int64(pieceSize))
	end := endOfLines(read.Bytes())
	if err != nil || end == 0 {
		more := c.text
		if err != nil {
			more = ended{err}
		}
		c.rest = c.open(io.MultiReader(read, more))
		c.rest.linesBefore = c.lines
		return
	}
	p.text = read.Next(end)
	c.left = append(c.left[:0], read.Bytes()...)
	file := c.open(bytes.NewReader(p.text))
	if p.file != nil {
		file.text = p.file.text[:0]
		file.cells = p.file.cells[:0]
	}
	file.keepsLines = true
	file.linesBefore = c.lines
	c.lines += bytes.Count(p.text, newline)
	p.file = file
	p.lines = p.lines[:0]
	p.taken = 0
	p.parsed.Go(func() {
		for ln, err := file.next(); !errors.Is(err, io.EOF); ln, err = file.next() {
			p.lines = append(p.lines, parsedLine{ln, err})
			if reading.IsLimit(err) {
				return
			}
		}
	})
	c.ahead = append(c.ahead, p)
}

// ended gives a reader's last error again.
type ended struct{ err error }

func (e ended) Read([]byte) (int, error) { return 0, e.err }

// endOfLines returns the end of the last line break that is outside quotes, or 0. A stray quote misleads it, but
// that fails the file in any case.
func endOfLines(text []byte) int {
	quote := []byte(`"`)
	quotes := bytes.Count(text, quote)
	for {
		at := bytes.LastIndexByte(text, '\n')
		quotes -= bytes.Count(text[at+1:], quote)
		if at < 0 || quotes%2 == 0 {
			return at + 1
		}
		text = text[:at]
	}
}
