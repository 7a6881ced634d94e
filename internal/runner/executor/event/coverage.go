package event

import (
	"bytes"
	"compress/gzip"
)

// Coverage is what one test file covered.
type Coverage struct {
	Header
	File  string `json:"file"`
	Piece Piece  `json:"answer"`
}

// Piece is one line of JSON that only the PHP side reads. It is large, so it is gzipped as it arrives.
type Piece []byte

// UnmarshalJSON implements json.Unmarshaler.
func (p *Piece) UnmarshalJSON(text []byte) error {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	// Writes to memory do not fail.
	_, _ = writer.Write(text)
	_, _ = writer.Write([]byte("\n"))
	_ = writer.Close()
	*p = packed.Bytes()
	return nil
}

// Unmeasured says why there can be no coverage. The fault's type is "source" if the configuration names
// no file to measure, and "changed" if the file in its message has changed. Any other is the driver's.
type Unmeasured struct {
	Header
	WithFault
}
