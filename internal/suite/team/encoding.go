package team

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"

	"probe/internal/base/bounded"
)

// summaryVersion is also that of the pack which a summary names. A run of another version is passed over.
const summaryVersion = 1

// The limits on what is decoded.
const (
	maxSummaryBytes = bounded.MiB
	maxPackBytes    = 64 * bounded.MiB
)

// encode gives the form in which summaries and packs travel: JSON, compressed with gzip.
func encode(value any) ([]byte, error) {
	var text bytes.Buffer
	compressor := gzip.NewWriter(&text)
	err := errors.Join(json.NewEncoder(compressor).Encode(value), compressor.Close())
	return text.Bytes(), err
}

func decode(encoded []byte, limit bounded.Limit, value any) error {
	compressed, err := gzip.NewReader(bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	text, err := limit.Read(compressed)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}
