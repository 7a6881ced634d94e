package worker

import (
	"bytes"
	"fmt"
	"io"
	"testing"
	"time"
)

func TestAGathererLosesNothingAsRushesComeAndGo(t *testing.T) {
	reader, writer, err := newGatherer()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = reader.Close() }()
	var sent bytes.Buffer
	go func() {
		for i := range 3 * 20 * minRush {
			_, _ = fmt.Fprintf(io.MultiWriter(&sent, writer), "event %060d\n", i)
			if i%(20*minRush) == 0 {
				time.Sleep(3 * gatherFor)
			}
		}
		_ = writer.Close()
	}()
	got, err := io.ReadAll(reader)
	if err != nil || !bytes.Equal(got, sent.Bytes()) {
		t.Fatalf("read %d of %d bytes: %v", len(got), sent.Len(), err)
	}
}
