package reading

// Window reads a TempFile for one goroutine. It reads ahead for as long as extents are asked for in order.
type Window struct {
	File *TempFile

	held  []byte
	start int64 // of held in the file
	end   int64 // of the last extent
	ahead int64
}

// Read returns an extent, which is valid until the next call.
func (w *Window) Read(at Extent) ([]byte, error) {
	w.planAhead(at)
	if at.Offset < w.start || w.end > w.start+int64(len(w.held)) {
		size := max(at.Size, uint32(min(w.ahead, w.File.Size()-at.Offset)))
		held, err := w.File.Read(w.held[:0], Extent{at.Offset, size})
		if err != nil {
			w.held = nil
			return nil, err
		}
		w.held = held
		w.start = at.Offset
	}
	return w.held[at.Offset-w.start:][:at.Size:at.Size], nil
}

func (w *Window) planAhead(at Extent) {
	const (
		least = 4 << 10
		most  = 128 << 10
	)
	gap := at.Offset - w.end
	if gap < 0 || gap > 2*int64(at.Size) {
		w.ahead = 0
	} else {
		w.ahead = min(max(2*w.ahead, least), most)
	}
	w.end = at.Offset + int64(at.Size)
}
