package reading

// Problems is the cause of a report: what it lists.
type Problems []error

func (Problems) Error() string { return "the input has problems" }

// MissingID is an ErrNoID with what the record or the table has instead: some texts of each key.
type MissingID struct {
	Cause error
	Texts map[string][]string
	// OfTable says that it concerns all documents of a table, and not one record.
	OfTable bool
}

func (e *MissingID) Error() string { return e.Cause.Error() }

func (e *MissingID) Unwrap() error { return e.Cause }
