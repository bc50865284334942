package input

import (
	"bufio"
	"errors"
)

var errNotYet = errors.New("this form is not read yet")

type drafts struct{}

func idRank(string) int                                              { return 0 }
func isServiceKey([]byte) bool                                       { return false }
func (p *parser) serviceOf(view) error                               { return nil }
func (p *parser) serviceRecords(*document, view, naming) error       { return errNotYet }
func (l *loader) readDelimited(string, *bufio.Reader, charset) error { return errNotYet }
func (l *loader) readWorkbook(stream, []file) error                  { return errNotYet }
