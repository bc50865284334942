package main

import "io"

// csvPart passes on a CSV file as a part of a longer one, whose first column it may add.
type csvPart struct {
	out io.Writer
	// heading goes before the header, which is left out if there is none. cell goes before each other line.
	heading, cell string

	pastHeader, inLine, inQuotes bool
	buffer                       []byte
}

func (p *csvPart) Write(data []byte) (int, error) {
	p.buffer = p.buffer[:0]
	for _, b := range data {
		switch {
		case p.inLine:
		case p.pastHeader:
			p.buffer = append(p.buffer, p.cell...)
		default:
			p.buffer = append(p.buffer, p.heading...)
		}
		if p.pastHeader || p.heading != "" {
			p.buffer = append(p.buffer, b)
		}
		p.inQuotes = p.inQuotes != (b == '"')
		p.inLine = b != '\n' || p.inQuotes
		p.pastHeader = p.pastHeader || !p.inLine
	}
	_, err := p.out.Write(p.buffer)
	return len(data), err
}
